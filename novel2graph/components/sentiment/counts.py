"""Positive and negative counts over token spans, for characters or for pairs."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple, Self

import numpy as np

from novel2graph.ml.weights import Array

WORD_PSEUDOCOUNT = 10.0
DEFAULT_POSITIVE_SHARE = 0.6  # Prose is biased positive, so this share is neutral.
BOOK_ADAPTATION = 0.6  # Towards the book's share. Below 1, so that positive books stay positive.


class SubjectSpans(NamedTuple):
    """Token spans, each about the character or pair whose index is in `subjects`."""

    subjects: Array
    starts: Array
    stops: Array

    @classmethod
    def from_bounds(cls, subjects: Array, bounds: Array, is_selected: Array | bool = True) -> Self:
        """Return the non-empty columns of `bounds` that are selected and have a subject."""
        rows = is_selected & (subjects >= 0) & (bounds[1] > bounds[0])
        return cls(subjects[rows], bounds[0][rows], bounds[1][rows])

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def select_opening(self, stop: int) -> Self:
        """Return the spans that end by the token index `stop`."""
        return type(self)(*(column[self.stops <= stop] for column in self))


class PolarityCounts(NamedTuple):
    """One channel of evidence: a row for each token span about the character or pair `subjects`."""

    subjects: Array
    starts: Array
    stops: Array
    positive: Array
    negative: Array

    @classmethod
    def from_flags(cls, spans: SubjectSpans, is_positive: Array) -> Self:
        """Return a count of 1 for each of `spans`: positive if `is_positive`, or else negative."""
        return cls(*spans, is_positive.astype(np.float32), (~is_positive).astype(np.float32))

    @classmethod
    def concatenate(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def select_rows(self, rows: Array) -> Self:
        """Return the rows that the mask or indices `rows` select."""
        return type(self)(*(column[rows] for column in self))

    def sum_by_subject(self, size: int, weights: Array | float = 1) -> Array:
        """Return a row of positive and a row of negative totals, for `size` subjects."""
        columns = (self.positive, self.negative)
        return np.array([np.bincount(self.subjects, c * weights, size) for c in columns], float)


class PolaritySums:
    """Prefix sums of the positive and of the negative token `values`."""

    def __init__(self, values: Array) -> None:
        tokens = np.flatnonzero(values != 0)
        lengths = np.diff(tokens, prepend=-1, append=len(values))
        self._ranks = np.repeat(np.arange(len(lengths)), lengths)  # Of the next polar token.
        self._sums = np.zeros((2, len(lengths)))
        np.outer([1, -1], values[tokens]).clip(min=0).cumsum(axis=1, out=self._sums[:, 1:])

    def count_spans(
        self, spans: Mapping[str, SubjectSpans], weights: Mapping[str, float]
    ) -> PolarityCounts:
        """Return the sums over the `spans` of each kind in `weights` that have a polar token."""
        parts = []
        for kind, weight in weights.items():
            first, last = self._ranks[spans[kind].starts], self._ranks[spans[kind].stops]
            rows = np.flatnonzero(last > first)
            sums = self._sums.take(last[rows], axis=1) - self._sums.take(first[rows], axis=1)
            bounds = (column[rows] for column in spans[kind])
            parts.append(PolarityCounts(*bounds, *(weight * sums).astype(np.float32)))
        return PolarityCounts.concatenate(parts)


def compute_log_odds(totals: Array, book: PolarityCounts, *, is_form: bool = False) -> Array:
    """Return the smoothed log-odds of the positive to the negative row of `totals`.

    Zero is at the positive share of `book` if `is_form`. For words it is at a neutral share, which
    is adapted to that of `book`.
    """
    pseudocount = WORD_PSEUDOCOUNT
    positive, total = book.positive.sum(), book.positive.sum() + book.negative.sum()
    if is_form:
        share = (positive + 1) / (total + 2)
        pseudocount = 1 / min(share, 1 - share)
    else:
        excess = (positive - DEFAULT_POSITIVE_SHARE * total) / (total + 4 * pseudocount)
        share = DEFAULT_POSITIVE_SHARE + BOOK_ADAPTATION * excess
    smoothed = np.log1p(totals / (pseudocount * np.array([[share], [1 - share]])))
    return np.asarray(smoothed[0] - smoothed[1])


def expand_ranges(starts: Array, stops: Array) -> tuple[Array, Array]:
    """Return the range index and the value of each member of the ranges from `starts` to `stops`.

    >>> [each.tolist() for each in expand_ranges(np.array([4, 0]), np.array([6, 1]))]
    [[0, 0, 1], [4, 5, 0]]
    """
    lengths = stops - starts
    indices = np.repeat(np.arange(len(starts)), lengths)
    return indices, np.arange(len(indices)) + (stops - lengths.cumsum())[indices]


def remove_overlaps(groups: Array, bounds: Array) -> Array:
    """Return `bounds`, with each span starting after the earlier spans of its group.

    >>> remove_overlaps(np.array([0, 1, 0]), np.array([[0, 2, 3], [5, 6, 8]])).tolist()
    [[0, 2, 5], [5, 6, 8]]
    """
    order = np.argsort(groups, kind="stable")
    offsets = groups[order] * (bounds.max(initial=0) + 1)
    previous_stops = np.maximum.accumulate(bounds[1, order] + offsets)[:-1] - offsets[1:]
    trimmed = bounds.copy()
    trimmed[0, order[1:]] = np.maximum(bounds[0, order[1:]], previous_stops)
    return trimmed
