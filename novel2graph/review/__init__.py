"""A language model's review of a summary. See docs/review.md.

`prompt` renders the cast and the passages that `selection` chose. `reply` parses the answer,
`validation` drops each change that its passages do not support, and `conversion` turns the others
into ordinary corrections. Only `client` uses the network.
"""
