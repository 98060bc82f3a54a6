"""The annotated Chinese books as pieces of labelled text."""

import random
import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from novel2graph.document import Document
from novel2graph.languages.chinese.clauses import NOUNS
from novel2graph.languages.chinese.names.parts import (
    parse_name,
)
from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.languages.chinese.vocabulary import build_alternation
from novel2graph.training.annotations import Annotation, split_names

# "word" is known to be no name, "text" is not listed, and "unknown" is left out of the loss.
Label = Literal["PER", "LOC", "ORG", "word", "text", "unknown"]
_KEYS: dict[str, Label] = {
    "non_characters": "word",
    "minor_characters": "PER",
    "places": "LOC",
    "organisations": "ORG",
}


class Piece(NamedTuple):
    text: str
    label: Label


def list_labels(annotation: Annotation) -> dict[str, Label]:
    """Return the label of each string of `annotation`, in simplified script."""
    labels = {
        simplify_text(name): label
        for key, label in _KEYS.items()
        for name in split_names(annotation.table.get(key, ""))
    }
    for name in (simplify_text(name) for names in annotation.names.values() for name in names):
        is_noun = name in NOUNS or not parse_name(name).words
        labels[name] = "unknown" if is_noun else "PER"
    return {name: label for name, label in labels.items() if len(name) > 1}


def label_paragraphs(document: Document, annotation: Annotation) -> list[list[Piece]]:
    """Return each paragraph of `document`, cut at the strings that `annotation` lists."""
    labels = list_labels(annotation)
    pattern = re.compile(f"({build_alternation(labels)})")
    paragraphs = []
    for tokens in document.paragraphs:
        parts = pattern.split("".join(document.words[tokens.start : tokens.stop]))
        paragraphs.append([Piece(part, labels.get(part, "text")) for part in parts if part])
    return paragraphs


def sample_extract(
    paragraphs: Sequence[list[Piece]], length: int, generator: random.Random
) -> Sequence[list[Piece]]:
    """Return consecutive `paragraphs` of about `length` characters."""
    ends = list(accumulate(sum(len(piece.text) for piece in pieces) for pieces in paragraphs))
    start = generator.randrange(max(1, ends[-1] - length))
    return paragraphs[bisect_left(ends, start) : bisect_left(ends, start + length) + 1]
