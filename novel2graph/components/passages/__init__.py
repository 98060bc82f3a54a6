"""The passage model: what one or two sentences state about one or two characters."""
