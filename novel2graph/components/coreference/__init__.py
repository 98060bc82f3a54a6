"""Coreference: resolve pronouns, role nouns and the narrator to characters."""
