"""Votes by explicit words, which override the fitted model where it has seen nothing like them.

A vote is a weight for each class, relative to 1 for the model's probabilities.
"""

from collections.abc import Mapping

import numpy as np

from novel2graph.components.sentiment.counts import PolarityCounts
from novel2graph.ml.weights import Array

USER_WORD_WEIGHT = 100.0  # Of a user-labelled word in a direct span, relative to a shipped one.
TOKENS_PER_PSEUDOMENTION = 30  # So that beyond a few paragraphs only a user's words have a vote.
FEW_LINES_TOKEN_COUNT = 100
MAX_NEUTRAL_VOTE = 10.0
MAX_NEUTRAL_DENSITY = 0.6  # The net count of words for each mention whose vote equals the model's.


def compute_votes(
    channels: Mapping[str, PolarityCounts], mentions: Array, token_count: int
) -> Array:
    """Return a negative, a neutral and a positive row, for subjects with `mentions`.

    A user's words count as far as they outweigh the others. Any words count if a short text says
    little else of the subject: "Pell was cruel."
    """
    size = len(mentions)
    words = channels["words"].sum_by_subject(size)
    user_words = channels["user_words"].sum_by_subject(size, USER_WORD_WEIGHT)
    exposure = mentions + 1 + token_count / TOKENS_PER_PSEUDOMENTION
    density = (words - words[::-1]).clip(min=0) / exposure
    positive, negative = np.where(
        user_words.any(axis=0),
        user_words**2 / (words.sum(axis=0) ** 2 + 1),
        (density / MAX_NEUTRAL_DENSITY) ** 4,
    )
    # The model has seen no text of a few lines. There, unanimous words decide, or else grey.
    weight = min(MAX_NEUTRAL_VOTE, (FEW_LINES_TOKEN_COUNT / max(token_count, 1)) ** 8)
    kind, unkind = 3 * weight * words * (words[::-1] == 0) * ~user_words.any(axis=0)
    return np.array([negative + unkind, np.full(size, weight), positive + kind])
