"""The sentiment of a relation in each chapter, consistent with its sentiment for the book."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

import numpy as np

from novel2graph.components.sentiment.counts import compute_log_odds
from novel2graph.components.sentiment.decoding import (
    MAX_GREY_SENTIMENT,
    MIN_COLOURED_SENTIMENT,
    round_sentiment,
)
from novel2graph.components.sentiment.observations import Observations
from novel2graph.components.sentiment.votes import USER_WORD_WEIGHT
from novel2graph.document import AnnotatedDocument, Document
from novel2graph.ml.weights import Array
from novel2graph.model import Episode, Relation, get_polarity

HALF_LIFE_SHARE = 0.05  # A span's weight in other chapters halves over this share of the book.
MAX_HALF_LIFE = 6.0  # Chapters.
LOGIT_SCALE = 2.5  # The sum of log-odds that is drawn as tanh(1).
MIN_LONG_CHAPTER_COUNT = 10  # With fewer, the last chapter alone may change a relation's colour.
MIN_RUN_COUNT = 3.0  # The net count of words that a run against the book's polarity needs.
ADJUSTMENT_STRENGTHS = np.linspace(0, 1, 41)[:, None]
LATE_STRENGTHS = ADJUSTMENT_STRENGTHS**4


class Timeline(NamedTuple):
    """For each episode of a relation, a score from -1 to 1 and its chapter's net count of words."""

    scores: list[float]
    net_counts: list[float]


class Run(NamedTuple):
    """Consecutive episodes, by index, with one `polarity`, and whether enough words have it."""

    polarity: int
    indices: list[int]
    has_support: bool


def find_chapters(document: Document, tokens: Array) -> Array:
    """Return the chapter index of each of `tokens`."""
    starts = (chapter.start for chapter in document.book.chapters[1:])
    return np.searchsorted([bisect_left(document.starts, s) for s in starts], tokens, "right")


def score_episodes(annotated: AnnotatedDocument, observations: Observations) -> list[Timeline]:
    """Return the timeline of each relation in `annotated`. A score depends on nearby chapters."""
    chapter_count = len(annotated.document.book.chapters)
    half_life = min(MAX_HALF_LIFE, HALF_LIFE_SHARE * chapter_count)
    offsets = np.arange(-int(4 * half_life), int(4 * half_life) + 1)
    kernel, stride = 0.5 ** (abs(offsets) / half_life), chapter_count + len(offsets)
    relations = annotated.relations
    keys = np.array([n * stride + e.chapter for n, r in enumerate(relations) for e in r.episodes])

    def sum_chapters(name: str, first: int, last: int) -> Array:
        """Return channel `name` in the chapters at offsets `first` to `last` from each episode."""
        counts = observations.relations[name]
        chapters = find_chapters(annotated.document, counts.starts)
        row_keys = counts.subjects * np.int64(stride) + chapters
        order = np.argsort(row_keys, kind="stable")
        cumulative = np.c_[[0, 0], np.array([counts.positive, counts.negative])[:, order]].cumsum(1)
        bounds = np.searchsorted(row_keys[order], keys[:, None] + np.arange(first, last + 2))
        return np.asarray(np.diff(cumulative.take(bounds, axis=1)))

    logits = np.zeros(len(keys))
    for name in ("words", "graded_words"):
        totals = sum_chapters(name, offsets[0], offsets[-1]) @ kernel
        logits += compute_log_odds(totals, observations.relations[name])
    own = sum_chapters("words", 0, 0) + USER_WORD_WEIGHT * sum_chapters("user_words", 0, 0)
    scores, net_counts = np.tanh(logits / LOGIT_SCALE).tolist(), (own[0] - own[1])[:, 0].tolist()
    bounds = pairwise(accumulate((len(relation.episodes) for relation in relations), initial=0))
    return [Timeline(scores[start:stop], net_counts[start:stop]) for start, stop in bounds]


def decode_episodes(relation: Relation, timeline: Timeline, chapter_count: int) -> Relation:
    """Return `relation` with the scores of `timeline`, adjusted to agree with its sentiment."""
    if relation.sentiment is None:
        return relation
    polarity, scores = get_polarity(relation.sentiment), np.array(timeline.scores)
    for run in _find_runs(timeline.scores, timeline.net_counts):
        if run.polarity != polarity and not run.has_support:
            scores[run.indices] = 0
    episodes = align_episodes(relation.episodes, scores, polarity, chapter_count)
    return replace(relation, episodes=episodes)


def align_episodes(
    episodes: Sequence[Episode], scores: Array, polarity: int, chapter_count: int
) -> tuple[Episode, ...]:
    """Return `episodes` with `scores`, adjusted so that their weighted mean has `polarity`."""
    weights = np.array([[episode.weight for episode in episodes]], float)
    if chapter_count >= MIN_LONG_CHAPTER_COUNT:  # The slider's last step but one.
        weights = np.r_[weights, weights * [e.chapter < chapter_count - 1 for e in episodes]]
    scores = align_scores(scores, weights[weights.any(axis=1)], polarity)
    return tuple(
        Episode(episode.chapter, episode.weight, round_sentiment(score))
        for episode, score in zip(episodes, scores.tolist(), strict=True)
    )


def clear_sentiment(relation: Relation, chapter_count: int) -> Relation:
    """Return `relation` as grey, with its episodes adjusted to agree."""
    scores = np.array([episode.sentiment or 0 for episode in relation.episodes], float)
    return replace(
        relation,
        sentiment=0.0,
        episodes=align_episodes(relation.episodes, scores, 0, chapter_count),
        evidence={key: each for key, each in relation.evidence.items() if key != "sentiment"},
    )


def find_turns(episodes: Sequence[Episode], timeline: Timeline) -> Iterator[Run]:
    """Yield each supported run of `episodes` that reverses the supported run before it."""
    runs = _find_runs([episode.sentiment for episode in episodes], timeline.net_counts)
    for previous, run in pairwise(run for run in runs if run.has_support):
        if run.polarity != previous.polarity:
            yield run


def align_scores(scores: Array, weights: Array, polarity: int) -> Array:
    """Return the least adjusted `scores` whose mean under each row of `weights` has `polarity`.

    The scores against the adjustment's direction change last, so that a turn survives.

    >>> align_scores(np.array([-0.6, 0.6]), np.ones((1, 2)), 1).round(1).tolist()
    [-0.4, 0.8]
    """
    weights = weights / weights.sum(axis=1, keepdims=True)
    changes_first = scores * (polarity or np.sign((weights @ scores).sum())) >= 0
    strengths = np.where(changes_first, ADJUSTMENT_STRENGTHS, LATE_STRENGTHS)
    adjusted = scores + strengths * (polarity - scores)
    means = adjusted @ weights.T
    agrees = (
        means * polarity >= MIN_COLOURED_SENTIMENT if polarity else abs(means) <= MAX_GREY_SENTIMENT
    )
    return np.asarray(adjusted[agrees.all(axis=1).argmax()])


def _find_runs(scores: Sequence[float | None], net_counts: Sequence[float]) -> Iterator[Run]:
    polarities = list(map(get_polarity, scores))
    polar_indices = (index for index, polarity in enumerate(polarities) if polarity)
    for polarity, group in groupby(polar_indices, key=polarities.__getitem__):
        indices = list(group)
        net_count = sum(net_counts[indices[0] : indices[-1] + 1])
        yield Run(polarity, indices, polarity * net_count >= MIN_RUN_COUNT)
