"""Detect two narrators who alternate without headings: each names the other, and never themself."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise

MAX_CANDIDATES = 10
MIN_CHANGE_COUNT = 3
MIN_EXCLUSIVE_RATIO = 0.8  # Of the segments, those whose narration names only one of the two.
MAX_OWN_NAME_RATIO = 0.1  # A narrator's own name, for each use of the other's.


def find_alternating_narrators(
    name_counts: Sequence[Counter[int]], votes: Sequence[Mapping[int, float]]
) -> dict[int, int]:
    """Return the narrator by segment index, or nothing if no two characters alternate.

    `name_counts` has the narrated names of each segment, and `votes` its names addressed to "I".
    """
    totals = sum(name_counts, Counter[int]())
    best: dict[int, int] = {}
    best_score = 0.0
    for pair in combinations([index for index, _ in totals.most_common(MAX_CANDIDATES)], 2):
        narrators = {
            index: narrator
            for index, counts in enumerate(name_counts)
            for narrator, other in (pair, pair[::-1])
            if counts[narrator] < MAX_OWN_NAME_RATIO * counts[other]
        }
        change_count = sum(first != second for first, second in pairwise(narrators.values()))
        if (
            len(narrators) >= MIN_EXCLUSIVE_RATIO * len(name_counts)
            and change_count >= MIN_CHANGE_COUNT
            and (score := _score_address(narrators, votes)) > best_score
        ):
            best, best_score = narrators, score
    return best


def _score_address(narrators: Mapping[int, int], votes: Sequence[Mapping[int, float]]) -> float:
    """Return the `votes` for `narrators` in their own segments, or 0 if a rival has more.

    One narrator who visits two friends in turn is addressed by a third name.
    """
    own_votes, rival_votes = 0.0, defaultdict[int, float](float)
    for index, narrator in narrators.items():
        for character_index, vote in votes[index].items():
            if character_index == narrator:
                own_votes += max(0, vote)
            else:
                rival_votes[character_index] += vote
    return own_votes if own_votes >= max([1, *rival_votes.values()]) else 0
