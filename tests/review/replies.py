"""Helpers that write a reply from the text of a prompt alone, as a model does."""

import json
import re


class PromptReader:
    def __init__(self, text):
        self.text = text
        self.id = re.search(r'"id": "(\w+)"', text)[1]
        self.labels = {
            name: label
            for label, aliases in re.findall(r"(?m)^(C\d+) \|.*\| (.*)", text)
            for name in re.findall(r"(\w[^,]*) \d+", aliases)
        }
        self.passages = {int(n): t for n, t in re.findall(r"(?m)^\[(\d+)\] [^:]*: (.*)", text)}

    def find_passage(self, phrase):
        return next(number for number, text in self.passages.items() if phrase in text)

    def build_change(self, who, quote, *other_phrases, **fields):
        """Return an entry about the characters `who` that cites the passage of each phrase."""
        return {
            "who": [self.labels.get(name, name) for name in who],
            "passages": [self.find_passage(phrase) for phrase in (quote, *other_phrases)],
            "quote": quote,
            **fields,
        }

    def format_reply(self, **sections):
        return json.dumps({"id": self.id, "merges": [], **sections}, ensure_ascii=False, indent=1)
