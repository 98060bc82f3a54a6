"""Sentiment classification of characters and relations, which sets their colours."""
