"""Assign, mention by mention, a surface form that several characters bear."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from novel2graph.components.aliases.clusters import SPAN_KEY_STRIDE, Clusters
from novel2graph.components.aliases.pair_features import FormPairs
from novel2graph.ml.weights import Array

MIN_RIVAL_PROBABILITY = 0.05  # Of a pair of forms, for one's cluster to compete for the other.
MIN_BEARER_PROBABILITY = 0.4
MAX_RIVAL_COUNT = 4
# A character's mentions cluster at several scales. These are the half-widths, in tokens, of a
# kernel density estimate, and their shares. The rest is uniform over the book.
KERNELS = ((60, 0.2), (400, 0.35), (3000, 0.3))
EM_ITERATIONS = 8


class Rivalry(NamedTuple):
    """The cluster `rival` may also bear the form `form`, which is in another cluster."""

    form: int
    rival: int
    form_score: float


def find_rivalries(clusters: Clusters, form_pairs: FormPairs, form_scores: Array) -> list[Rivalry]:
    """Return, for each form, the other `clusters` with a form that may name the same person."""
    labels, signs = clusters.labels.tolist(), clusters.gender_signs.tolist()
    best: defaultdict[int, dict[int, float]] = defaultdict(dict)
    is_likely = form_scores >= MIN_RIVAL_PROBABILITY
    for pair, score in zip(
        form_pairs.pairs[is_likely].tolist(), form_scores[is_likely].tolist(), strict=True
    ):
        for form, other in pair, pair[::-1]:
            parts, rival = clusters.forms[form].parts, labels[other]
            is_opposite = parts.title and signs[rival] * signs[labels[form]] < 0
            if rival != labels[form] and not is_opposite:
                best[form][rival] = max(score, best[form].get(rival, 0))
    return [
        Rivalry(form, rival, scores[rival])
        for form, scores in best.items()
        for rival in sorted(scores, key=lambda rival: -scores[rival])[:MAX_RIVAL_COUNT]
    ]


def compute_rivalry_features(
    clusters: Clusters, rivalries: Sequence[Rivalry], token_count: int
) -> dict[str, Array]:
    """Return the features for predicting whether each rival in `rivalries` bears the form."""
    sizes, rows = clusters.usage.get_counts("mentions"), []
    forms, rivals = np.array([each[:2] for each in rivalries], int).reshape(-1, 2).T
    candidates = np.array([clusters.labels[forms], rivals])
    densities, span_counts = _estimate_densities(clusters, forms, candidates, token_count)
    shares = _estimate_shares(densities, span_counts)
    mixture = (shares.repeat(span_counts, axis=1) * densities).sum(axis=0)
    gains, log_densities = _sum_by_form(
        np.log([mixture / densities[0], densities[1] * token_count]), span_counts
    )
    estimates = np.array([shares[1], gains, log_densities / span_counts]).T.tolist()
    for (index, rival, score), estimate in zip(rivalries, estimates, strict=True):
        form, owner = clusters.forms[index], clusters.labels[index]
        containing = [
            sum(
                len(other.spans)
                for other in clusters.members[cluster]
                if other is not form and set(form.parts.words) <= set(other.parts.words)
            )
            for cluster in (owner, rival)
        ]
        rows.append(
            (
                score,
                *estimate,
                len(form.spans),
                sizes[owner] - len(form.spans),
                sizes[rival],
                *containing,
                np.log(token_count),
                len(form.parts.words),
                bool(form.parts.title),
                bool(form.parts.given),
                clusters.gender_signs[owner] * clusters.gender_signs[rival],
                any(form.parts.title == other.parts.title for other in clusters.members[rival]),
            )
        )
    columns = (
        "form_score", "rival_share", "likelihood_gain", "rival_density", "form_mentions",
        "owner_mentions", "rival_mentions", "owner_containing_mentions",
        "rival_containing_mentions", "log_token_count",
        "word_count", "has_title", "has_given", "gender_agreement",
        "rival_has_title",
    )  # fmt: skip
    return dict(zip(columns, np.array(rows, np.float32).reshape(-1, len(columns)).T, strict=True))


def assign_mentions(
    clusters: Clusters, rivalries: Sequence[Rivalry], probabilities: Array, token_count: int
) -> Iterator[tuple[range, int]]:
    """Yield each span with its cluster: the locally likeliest of `clusters` that bear its form."""
    bearers = [[owner] for owner in clusters.labels.tolist()]
    for rivalry, probability in zip(rivalries, probabilities.tolist(), strict=True):
        if probability >= MIN_BEARER_PROBABILITY:
            bearers[rivalry.form].append(rivalry.rival)
    for index, (form, candidates) in enumerate(zip(clusters.forms, bearers, strict=True)):
        choices = [0] * len(form.spans)
        if len(candidates) > 1:
            densities, span_counts = _estimate_densities(
                clusters, np.array([index]), np.array(candidates)[:, None], token_count
            )
            choices = (_estimate_shares(densities, span_counts) * densities).argmax(axis=0).tolist()
        yield from ((span, candidates[n]) for span, n in zip(form.spans, choices, strict=True))


def _estimate_densities(
    clusters: Clusters, forms: Array, candidates: Array, token_count: int
) -> tuple[Array, Array]:
    """Return the density of clusters at each span of `forms`, and the span count of each form.

    `candidates` has a column of clusters for each form, whose own spans add to no density.
    """
    starts = [clusters.form_starts[form] for form in forms.tolist()]
    positions = np.concatenate([np.empty(0, int), *starts])
    span_counts = np.array(list(map(len, starts)), int)
    forms, candidates = forms.repeat(span_counts), candidates.repeat(span_counts, axis=1)
    is_owner = candidates == clusters.labels[forms]

    def count_other_spans(width: int) -> Array:
        bounds = positions - width, positions + width
        own = _count_keys(clusters.form_span_keys, forms, *bounds)
        return np.asarray(_count_keys(clusters.span_keys, candidates, *bounds) - is_owner * own)

    totals, densities = count_other_spans(token_count), np.zeros(candidates.shape)
    for width, share in KERNELS:
        densities += share * count_other_spans(width) / min(2 * width, token_count) / (totals + 1)
    densities += (1 - sum(s for _, s in KERNELS) * totals / (totals + 1)) / token_count
    return densities, span_counts


def _count_keys(keys: Array, groups: Array, starts: Array, stops: Array) -> Array:
    """Return the number of `keys` of each of `groups` with a token from `starts` up to `stops`."""
    offsets = groups * SPAN_KEY_STRIDE
    return np.asarray(keys.searchsorted(offsets + stops) - keys.searchsorted(offsets + starts))


def _estimate_shares(densities: Array, span_counts: Array) -> Array:
    """Return the mixture weights of the rows of `densities` for each form, by EM."""
    shares = np.full((len(densities), len(span_counts)), 1 / len(densities))
    for _ in range(EM_ITERATIONS):
        joint = shares.repeat(span_counts, axis=1) * densities
        counts = _sum_by_form(joint / joint.sum(axis=0), span_counts) + 0.5
        shares = counts / counts.sum(axis=0)
    return shares


def _sum_by_form(values: Array, span_counts: Array) -> Array:
    return np.asarray(np.add.reduceat(values, span_counts.cumsum() - span_counts, axis=1))
