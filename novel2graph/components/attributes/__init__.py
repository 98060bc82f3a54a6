"""The occupation and the traits of each character, with the passages that state them."""
