"""Channels from the passage model, which reads the worst sentences about the likely villains."""

from collections.abc import Mapping, Sequence
from itertools import islice

import numpy as np

from novel2graph.components.descriptors import stack_ranges
from novel2graph.components.sentiment.claims import Claim, ClaimVerifier
from novel2graph.components.sentiment.counts import PolarityCounts, compute_log_odds
from novel2graph.components.sentiment.triggers import Triggers

MAX_CHARACTER_PASSAGE_COUNT, MAX_RELATION_PASSAGE_COUNT = 36, 16  # In one book.
MAX_SUBJECT_COUNT = 25
MAX_SUBJECT_PASSAGE_COUNT = 4
COUNT_FACTORS = {"en": 1, "zh": 2}  # Chinese has no word model, and depends more on passages.
SUSPICION_SCALE = 1.5  # Of the log-odds of a subject's graded words, in a trigger's priority.


def count_negative_passages(
    verifier: ClaimVerifier,
    subjects: Sequence[tuple[str, ...]],
    triggers: Triggers,
    channels: Mapping[str, PolarityCounts],
    max_count: int,
) -> PolarityCounts:
    """Return the probability of bad conduct or hostility in about `max_count` passages.

    `subjects` has the character IDs of each subject of `triggers` and of the lexical `channels`.
    """
    factor = COUNT_FACTORS[verifier.annotated.document.book.language]
    graded = channels["graded_words"]
    log_odds = compute_log_odds(graded.sum_by_subject(len(subjects)), graded)
    claims = [
        Claim(ids, -1, triggers.select_rows((triggers.subjects == n) & (triggers.polarities < 0)))
        for n, ids in enumerate(subjects[:MAX_SUBJECT_COUNT])
    ]
    priorities = [
        (-score / (1 + np.exp(SUSPICION_SCALE * log_odds[index])), index)
        for index, claim in enumerate(claims)
        for score in claim.triggers.scores[: factor * MAX_SUBJECT_PASSAGE_COUNT]
    ]
    selected = sorted(priorities)[: factor * max_count]
    quotas = np.bincount([index for _, index in selected], None, len(claims))
    rows = [
        (index, passage)
        for index, claim in enumerate(claims)
        for passage in islice(verifier.generate_passages(claim), quotas[index])
    ]
    verifier.classify_passages([passage for _, passage in rows])
    starts, stops = stack_ranges(passage.tokens for _, passage in rows)
    return PolarityCounts(
        np.array([index for index, _ in rows], int),
        starts,
        stops,
        np.zeros(len(rows)),
        np.array([claims[n].get_probability(verifier.predictions[passage]) for n, passage in rows]),
    )
