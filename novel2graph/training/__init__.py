"""Training of every model in classifiers/."""
