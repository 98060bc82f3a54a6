"""Counts of the kinship, address and naming words around the names of a book.

A mother and her daughter share a surname, but only one has a husband, and only one says "mamma".
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from novel2graph.document import NARRATION, Document
from novel2graph.languages.language import load_language
from novel2graph.ml.weights import Array

MAX_OWNER_DISTANCE = 30  # Tokens from a name to "her mother".
# A name is in plain narration, in a speech tag, a vocative, or elsewhere in a quotation.
VOICES = ("narrated", "tag", "vocative", "quoted")
NARRATED, TAG, VOCATIVE, QUOTED = range(4)
_OWNED = ("husband", "wife", "parent", "child", "sibling")
_ADDRESSED = ("parent", "youth", "superior")
ROLE_COUNTS = (
    *(f"has_{role}" for role in _OWNED),
    *(f"{verb}_{role}" for role in _ADDRESSED for verb in ("calls", "called")),
    "is_youth",
)


class Spans(NamedTuple):
    """All spans in order, with the index of the form, the turn and the voice of each."""

    starts: Array
    stops: Array
    owners: Array
    turns: Array
    voices: Array

    def list_neighbours(self, max_rank_gap: int, max_distance: int) -> tuple[Array, Array]:
        """Return the indices of each two spans within `max_rank_gap` spans and `max_distance`."""
        count = len(self.starts)
        first = np.repeat(np.arange(count), max_rank_gap)
        second = first + np.tile(np.arange(1, max_rank_gap + 1), count)
        first, second = first[second < count], second[second < count]
        is_near = self.starts[second] - self.starts[first] <= max_distance
        return first[is_near], second[is_near]


def find_cue_tokens(document: Document, cue: str) -> Array:
    """Return the sorted tokens of `document` whose word is in the class `cue`."""
    words = load_language(document.book.language).names.cue_words.get(cue, ())
    return np.sort(np.array([t for w in words for t in document.token_indices.get(w, ())], int))


def find_role_owners(document: Document, spans: Spans, turns: Array) -> Iterator[tuple[str, Array]]:
    """Yield each of `ROLE_COUNTS` with the form of each instance. `turns` is indexed by token."""
    rules = load_language(document.book.language).names
    is_tag = spans.voices == TAG
    speakers = dict(zip(spans.turns[is_tag].tolist(), spans.owners[is_tag].tolist(), strict=True))

    def select_tokens(cue: str, determiners: str) -> Array:
        words = rules.cue_words.get(determiners, ())
        tokens = find_cue_tokens(document, cue).tolist()
        return np.array([t for t in tokens if document.lower[t - 1] in words], int)

    def find_antecedents(tokens: Array) -> Array:
        """Return the form of the last name before each of `tokens`, where both are narrated."""
        tokens = tokens[[document.quote_indices[t] == NARRATION for t in tokens.tolist()]]
        rows = np.searchsorted(spans.starts, tokens) - 1
        tokens, rows = tokens[rows >= 0], rows[rows >= 0]
        is_near = tokens - spans.stops[rows] <= MAX_OWNER_DISTANCE
        return np.asarray(spans.owners[rows[is_near & (spans.voices[rows] <= TAG)]])

    for role in _OWNED:
        yield f"has_{role}", find_antecedents(select_tokens(role, "possessive"))
        yield f"has_{role}", _look_up(speakers, turns[select_tokens(role, "own")])
    yield "is_youth", find_antecedents(select_tokens("youth", "article"))
    for role in _ADDRESSED:
        vocatives = [
            token
            for token in find_cue_tokens(document, role).tolist()
            if document.quote_indices[token] != NARRATION
            and rules.is_vocative(document, range(token, token + 1))
        ]
        yield f"calls_{role}", _look_up(speakers, turns[vocatives])
        for offset in (-1, 1):
            yield f"called_{role}", _look_up(speakers, turns[vocatives] + offset)


def _look_up(speakers: Mapping[int, int], turns: Array) -> Array:
    return np.array([speakers[turn] for turn in turns.tolist() if turn in speakers], int)
