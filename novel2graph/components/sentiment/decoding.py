"""Decoding of class probabilities as a sentiment from -1 to 1, which is grey unless likely."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from novel2graph.components.sentiment.counts import PolarityCounts, compute_log_odds
from novel2graph.components.sentiment.scoring import NEGATIVE, POSITIVE
from novel2graph.ml.weights import Array
from novel2graph.model import Relation, get_polarity

# No decoded magnitude lies between these, so that a mean over chapters keeps its colour.
MAX_GREY_SENTIMENT, MIN_COLOURED_SENTIMENT = 0.04, 0.2
MIN_PARTIAL_NEGATIVE = 0.4  # An opening has less evidence, and more false alarms.
MIN_UNQUOTED_HOSTILITY = 0.5  # Below it, most red relations without a passage are not foes.
MIN_SHORT_TEXT_HOSTILITY = 0.9  # The same in a short text, where the model is overconfident.
MIN_NEGATIVE_WITHOUT_DEED = 0.7  # From this probability, unkind words suffice for red.
MIN_SUPPORT = 0.5  # The count of words of its own sign that a colour needs.


class Thresholds(NamedTuple):
    """The probability that each colour needs, and the highest ratio of red to blue for blue."""

    negative: float
    positive: float
    max_negative_ratio: float

    def adjust_to_scope(self, is_partial: bool) -> Thresholds:
        """Return these thresholds, with a higher one for red if the story `is_partial`."""
        return self._replace(negative=MIN_PARTIAL_NEGATIVE) if is_partial else self


# Chosen by cross-validation. Much of the neutral class is mixed, for which red is no error.
CHARACTER_THRESHOLDS = Thresholds(negative=0.36, positive=0.42, max_negative_ratio=0.2)
RELATION_THRESHOLDS = Thresholds(negative=0.34, positive=0.42, max_negative_ratio=0.2)


def compute_support(channels: Mapping[str, PolarityCounts], size: int, is_partial: bool) -> Array:
    """Return the support for blue, that for red, and the unkind words, for each of `size` subjects.

    In a whole story with a "wrongdoing" channel, only a deed supports red: being disliked does not.
    Elsewhere graded words count for red only by their excess over the kind ones, since a victim too
    is near "fled" and "whipped". If `is_partial`, blue needs more kind words than is usual in the
    book: most stories end well, and the model would otherwise presume so.
    """
    words, graded = (channels[name].sum_by_subject(size) for name in ("words", "graded_words"))
    is_above_average = compute_log_odds(words, channels["words"]) > 0
    positive = np.maximum(words[0], graded[0])
    unkind = negative = np.maximum(words[1], graded[1] - graded[0])
    if "wrongdoing" in channels and not is_partial:
        negative = channels["wrongdoing"].sum_by_subject(size)[1]
    return np.array([positive * (is_above_average | (not is_partial)), negative, unkind])


def decode_sentiments(probabilities: Array, support: Array, thresholds: Thresholds) -> Array:
    """Return each subject's sentiment, or NaN without `support`."""
    negative, positive = probabilities[NEGATIVE], probabilities[POSITIVE]
    has_support = support >= MIN_SUPPORT
    has_support[1] |= has_support[2] & (negative >= MIN_NEGATIVE_WITHOUT_DEED)
    is_uncontested = negative <= thresholds.max_negative_ratio * positive
    sentiments = MAX_GREY_SENTIMENT * (positive - negative)
    for sign, own, threshold, is_allowed in (
        (1, positive, thresholds.positive, has_support[0] & is_uncontested),
        (-1, negative, thresholds.negative, has_support[1] & (negative > positive)),
    ):
        is_likely = is_allowed & (own >= threshold)
        magnitudes = np.interp(own, (threshold, 1), (MIN_COLOURED_SENTIMENT, 1))
        sentiments = np.where(is_likely, sign * magnitudes, sentiments)
    return np.where(has_support.any(axis=0), sentiments, np.nan)


def is_doubtful_hostility(relation: Relation, is_short: bool = False) -> bool:
    """Return whether `relation` is red, though that is neither likely nor shown by a passage."""
    if get_polarity(relation.sentiment) >= 0:
        return False
    evidence = relation.evidence["sentiment"]
    threshold = MIN_SHORT_TEXT_HOSTILITY if is_short else MIN_UNQUOTED_HOSTILITY
    return not evidence.passages and evidence.confidence < threshold


def round_sentiment(sentiment: float) -> float | None:
    return None if math.isnan(sentiment) else round(float(sentiment), 2) + 0.0  # Never "-0.0".
