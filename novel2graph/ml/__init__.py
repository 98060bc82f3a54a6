"""Encoders and the small classifiers that the components use."""
