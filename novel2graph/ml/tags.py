"""Passages, and the BIO tags (B-PER, I-PER, O) that mark entity spans in them."""

from collections.abc import Sequence
from typing import NamedTuple

from novel2graph.model import Span

OUTSIDE = "O"


class Passage(NamedTuple):
    """A text and the character spans of its words."""

    text: str
    words: Sequence[Span]


class LabelledSpan(NamedTuple):
    words: range
    label: str


def decode_tags(tags: Sequence[str]) -> list[LabelledSpan]:
    """Return the entity spans in `tags`: BIO, IOB1, BIOES, BMES, BILOU or unprefixed labels.

    >>> decode_tags(["B-PER", "I-PER", "O"])
    [LabelledSpan(words=range(0, 2), label='PER')]
    """
    spans: list[LabelledSpan] = []
    open_label = None
    for index, tag in enumerate(tags):
        prefix, label = split_tag(tag)
        if label == open_label and prefix not in "BSU":
            spans[-1] = LabelledSpan(range(spans[-1].words.start, index + 1), label)
        elif tag != OUTSIDE:
            spans.append(LabelledSpan(range(index, index + 1), label))
        open_label = None if tag == OUTSIDE or prefix in "ELSU" else label
    return spans


def split_tag(tag: str) -> tuple[str, str]:
    return (tag[0], tag[2:]) if tag[1:2] in ("-", "_") else ("I", tag)
