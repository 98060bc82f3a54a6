"""The disk cache. Each key is a digest of all the inputs of its value."""
