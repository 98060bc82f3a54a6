"""A linear model over the words near a character or between two, fitted to annotated casts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np

from novel2graph.components.sentiment.counts import SubjectSpans, expand_ranges
from novel2graph.components.sentiment.description import DescribedDocument
from novel2graph.ml.weights import Array

# The span kinds that each channel reads.
CHARACTER_CHANNELS = {
    "learned_conduct": ("described", "addressed", "feature", "manner", "conduct"),
    "learned_window": ("window",),
}
RELATION_CHANNELS = {"learned_interaction": ("calls", "manner", "speaks_of", "together")}
NORM_SMOOTHING = 300.0  # Added to a squared norm, so that a few words give a small score.
BASELINE_COUNT = 20  # The first subjects, whose mean is the author's baseline.
BASELINE_SMOOTHING = 2


class SparseRows(NamedTuple):
    """A matrix in coordinate format, with a row for each subject and a column for each word."""

    rows: Array
    columns: Array
    values: Array


class WordSpans(NamedTuple):
    """The spans of each channel. `word_indices` has each token's index in `words`, or -1."""

    words: Sequence[str]
    word_indices: Array
    channels: Mapping[str, SubjectSpans]

    @classmethod
    def from_document(
        cls,
        described: DescribedDocument,
        character_spans: Mapping[str, SubjectSpans],
        relation_spans: Mapping[str, SubjectSpans],
    ) -> Self:
        """Return the words of `described`, except names and those that the user labelled."""
        annotated = described.annotated
        words, indices = annotated.document.word_ids
        indices = indices.astype(np.int32)
        for polarity in described.polarities:
            indices[polarity.is_name | polarity.is_user_row] = -1
        channels = {
            name: SubjectSpans.concatenate(spans[kind] for kind in kinds)
            for spans, kinds_by_name in (
                (character_spans, CHARACTER_CHANNELS),
                (relation_spans, RELATION_CHANNELS),
            )
            for name, kinds in kinds_by_name.items()
        }
        return cls(list(words), indices, channels)

    def select_opening(self, stop: int) -> Self:
        """Return the spans that end by the token index `stop`."""
        channels = {name: spans.select_opening(stop) for name, spans in self.channels.items()}
        return self._replace(channels=channels)

    def count_words(self, channel: str, columns: Mapping[str, int]) -> SparseRows:
        """Return how often each word of `columns` occurs in each subject's spans of `channel`."""
        subjects, starts, stops = self.channels[channel]
        span_indices, tokens = expand_ranges(starts, stops)
        word_columns = np.array([*map(columns.get, self.words, repeat(-1)), -1])
        token_columns = word_columns[self.word_indices[tokens]]
        keys = subjects[span_indices] * len(columns) + token_columns
        keys, counts = np.unique(keys[token_columns >= 0], return_counts=True)
        return SparseRows(*np.divmod(keys, len(columns)), counts)


@dataclass(frozen=True, eq=False)
class WordModel:
    """Each of `channels` has three rows over `vocabulary`: IDF, red weight and blue weight."""

    vocabulary: Sequence[str]
    channels: Mapping[str, Array]

    @cached_property
    def columns(self) -> dict[str, int]:
        return {word: column for column, word in enumerate(self.vocabulary)}

    def compute_features(
        self, spans: WordSpans, channels: Mapping[str, object], size: int
    ) -> dict[str, Array]:
        """Return a red and a blue score of `size` subjects, for those of `channels` it has."""
        features = {}
        for name in channels.keys() & self.channels.keys():
            idf, *weights = self.channels[name].astype(float)
            rows, columns, values = normalize_counts(spans.count_words(name, self.columns), idf)
            for colour, row in zip(("red", "blue"), weights, strict=True):
                scores = np.bincount(rows, values * row[columns], size)
                features[f"{name}_{colour}"] = subtract_baseline(scores)
        return features


def normalize_counts(counts: SparseRows, idf: Array) -> SparseRows:
    """Return `counts` as sublinear TF-IDF values, with a norm below 1 in each row."""
    values = np.log1p(counts.values) * idf[counts.columns]
    norms = np.sqrt(np.bincount(counts.rows, values**2) + NORM_SMOOTHING)
    return counts._replace(values=values / norms[counts.rows])


def subtract_baseline(values: Array) -> Array:
    """Return `values`, which has a row for each subject, less the mean of the first rows."""
    first = values[:BASELINE_COUNT]
    return np.asarray(values - first.sum(axis=0) / (len(first) + BASELINE_SMOOTHING))
