"""Named entity recognition, built in or through Stanza or a Hugging Face tagger."""
