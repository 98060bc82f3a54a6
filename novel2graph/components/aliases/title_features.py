"""Features for a language whose people often go by a surname and a title: 王公子 for 王平.

Such a name means the bearer of the surname who is in the scene.
"""

from functools import cache

import numpy as np

from novel2graph.components.aliases.clusters import Clusters
from novel2graph.ml.weights import Array

MAX_BEARER_DISTANCE = 1500  # tokens


def compare_bearers(clusters: Clusters, pairs: Array) -> dict[str, Array]:
    """Return how far each end of `pairs` is the other's nearest and main bearer of its surname."""

    @cache
    def get_starts(cluster: int) -> Array:
        indices = clusters.member_indices[cluster]
        return np.sort(np.concatenate([clusters.form_starts[index] for index in indices]))

    signs, shares = clusters.gender_signs, dict[tuple[int, int], Array]()
    for cluster in np.unique(pairs).tolist():
        bearers = [
            other
            for surname in list(clusters.surnames[cluster])[:1]
            for other in clusters.by_word[surname]
            if other != cluster
            and signs[cluster] * signs[other] >= 0
            and (other < cluster or clusters.given_names[other])  # Lesser titles are no rivals.
            and not (clusters.given_names[cluster] and clusters.given_names[other])
        ]
        if bearers:
            window = get_starts(cluster) + np.array([[-MAX_BEARER_DISTANCE], [MAX_BEARER_DISTANCE]])
            rows = np.array([get_starts(other).searchsorted(window) for other in bearers])
            counts = rows[:, 1] - rows[:, 0]
            local = (counts / counts.sum(axis=0).clip(min=1)).mean(axis=1)
            sizes = np.array([len(get_starts(other)) for other in bearers])
            rows = np.column_stack([local, local / (local.sum() + 0.01), sizes / sizes.sum()])
            shares |= {(cluster, other): row for other, row in zip(bearers, rows, strict=True)}
    missing = np.zeros(3)
    values = [
        np.maximum(shares.get((one, other), missing), shares.get((other, one), missing))
        for one, other in pairs.tolist()
    ]
    names = ("local_bearer_share", "relative_bearer_share", "overall_bearer_share")
    return dict(zip(names, np.reshape(values, (-1, len(names))).T, strict=True))
