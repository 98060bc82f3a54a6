"""The features of a pair of clusters that come from how each meets all the other clusters."""

from collections.abc import Iterator

import numpy as np

from novel2graph.components.aliases.clusters import SPAN_KEY_STRIDE, Clusters
from novel2graph.components.aliases.usage import Usage
from novel2graph.components.aliases.word_cues import ROLE_COUNTS
from novel2graph.ml.weights import Array

COMPANION_COUNT = 30
CONFLICTS = ("listed", "alternates", "addresses", "speaks_of")  # One person does none of these.
_SENTENCE = ("close", "same_narrated_sentence", "same_quoted_sentence", "wed")
_GROUPS = {
    "answers": ("answers", "may_answer"),
    "conflict": CONFLICTS,
    "sentence": _SENTENCE,
    "topic": ("same_topic", "same_quotation", "repeated_vocative", "speaks_again"),
}


def compare_networks(clusters: Clusters, pairs: Array) -> Iterator[tuple[str, Array]]:
    """Yield the features of `pairs` by name."""
    usage = clusters.usage
    is_loop = usage.pairs[:, 0] == usage.pairs[:, 1]
    for group, names in _GROUPS.items():
        # How the pair compares with each end's best partner, and with each end's own repetitions.
        counts = usage.sum_cooccurrences(names)
        best, own = np.zeros((2, len(usage.counts)))
        # `ufunc.at` is fast only for one axis and one dtype.
        np.maximum.at(best, usage.pairs[~is_loop].ravel(), counts[~is_loop].repeat(2).astype(float))
        own[usage.pairs[is_loop, 0]] = counts[is_loop]
        shared = usage.sum_cooccurrences(names, pairs)
        for side, ends in zip(("larger", "smaller"), pairs.T, strict=True):
            yield f"{side}_{group}_to_best", shared / (best[ends] + 2)
        yield f"{group}_to_own", (shared + 0.5) / (2 * np.sqrt(own[pairs].prod(axis=1)) + 2)
    same, other = (usage.sum_cooccurrences(n, pairs) for n in (("answers",), CONFLICTS))
    yield "answers_to_conflicts", np.log((same + 1) / (other + 1))

    meetings = _tabulate_meetings(usage, (*CONFLICTS, *_SENTENCE, "alternate_vocatives"))
    is_other = (np.arange(COMPANION_COUNT) != pairs[:, :, None]).all(axis=1)
    larger, smaller = (meetings[ends] * is_other for ends in pairs.T)
    totals = [each.sum(axis=1) + 2 for each in (larger, smaller)]
    yield "partner_similarity", np.sqrt(larger * smaller).sum(axis=1) / np.sqrt(np.prod(totals, 0))
    # "Ivy" is likelier to be "Mrs. Pell" if she is much with the other Pells, above all a man.
    is_kin = _tabulate_surnames(clusters)
    is_male = np.zeros(COMPANION_COUNT)
    is_male[: len(usage.counts)] = clusters.gender_signs[:COMPANION_COUNT] < 0
    sides = zip(("larger", "smaller"), (larger, smaller), totals, pairs.T[::-1], strict=True)
    shares = []
    for side, own_meetings, total, other_ends in sides:
        with_kin = own_meetings * is_kin[other_ends] / total[:, None]
        shares.append((with_kin * is_male).max(axis=1))
        yield f"{side}_family_share", with_kin.sum(axis=1)
    is_wife = usage.get_counts("rank_married", "rank_noble") / usage.get_counts("mentions")
    is_wife = (is_wife * (clusters.gender_signs > 0))[pairs[:, ::-1]]
    yield "husband_share", (np.column_stack(shares) * is_wife).max(axis=1)
    yield "role_divergence", _compare_roles(usage, pairs)
    yield from _compare_introductions(clusters, pairs)


def _tabulate_meetings(usage: Usage, names: tuple[str, ...]) -> Array:
    """Return how often each cluster meets each main cluster in the ways `names`."""
    meetings = np.zeros((len(usage.counts), COMPANION_COUNT + 1), np.float32)
    for one, other in usage.pairs.T, usage.pairs.T[::-1]:
        meetings[one, other.clip(max=COMPANION_COUNT)] = usage.sum_cooccurrences(names)
    return meetings[:, :-1]


def _tabulate_surnames(clusters: Clusters) -> Array:
    """Return whether each main cluster bears the usual surname of each of `clusters`."""
    table = np.zeros((len(clusters.members), COMPANION_COUNT), bool)
    for row, surnames in zip(table, clusters.surnames, strict=True):
        if surnames:
            bearers = clusters.by_word[max(surnames, key=surnames.__getitem__)]
            row[[n for n in bearers if n < COMPANION_COUNT]] = True
    return table


def _compare_roles(usage: Usage, pairs: Array) -> Array:
    """Return the chi-squared statistic of the kinship and address words of each of `pairs`."""
    counts = np.column_stack([usage.get_counts(name) for name in ROLE_COUNTS])[pairs]
    exposures = usage.get_counts("narrated", "tag")[pairs] + 0.1
    expected = counts.sum(axis=1) * (exposures[:, :1] / exposures.sum(axis=1, keepdims=True))
    variances = expected * (exposures[:, 1:] / exposures.sum(axis=1, keepdims=True))
    return np.asarray(((counts[:, 0] - expected) ** 2 / (variances + 0.5)).sum(axis=1))


def _compare_introductions(clusters: Clusters, pairs: Array) -> Iterator[tuple[str, Array]]:
    """Yield the distance from the first span of each cluster in `pairs` to the other cluster.

    A new alias follows a name.
    """
    offsets = np.arange(len(clusters.members)) * SPAN_KEY_STRIDE
    firsts = clusters.span_keys[clusters.span_keys.searchsorted(offsets)] - offsets
    keys = np.concatenate([[-SPAN_KEY_STRIDE], clusters.span_keys, [np.iinfo(np.int64).max]])
    gaps = firsts[pairs[:, 1]] - firsts[pairs[:, 0]]
    yield "introduction_gap", np.sign(gaps) * np.log1p(abs(gaps))
    for side, (ends, others) in ("larger", pairs.T), ("smaller", pairs.T[::-1]):
        queries = offsets[others] + firsts[ends]
        rows = np.searchsorted(keys, queries)
        distances = np.minimum(keys[rows] - queries, queries - keys[rows - 1])
        yield f"{side}_introduction_distance", np.log1p(distances)
