"""DBSCAN over listed pairs, with one point enough for a cluster."""

import numpy as np

from novel2graph.ml.weights import Array


def run_dbscan(point_count: int, pairs: Array, distances: Array, radius: float) -> Array:
    """Return a cluster label for each of `point_count` points. Unlisted `pairs` are far apart.

    The labels equal those of scikit-learn's `DBSCAN(eps=radius, min_samples=1)`, whose import
    alone would take a quarter of a run.

    >>> run_dbscan(4, np.array([[0, 2], [1, 3]]), np.array([0.1, 0.9]), 0.5).tolist()
    [0, 1, 0, 2]
    """
    edges, roots = pairs[distances <= radius], np.arange(point_count)
    while len(edges := edges[roots[edges[:, 0]] != roots[edges[:, 1]]]):
        np.minimum.at(roots, roots[edges].max(axis=1), roots[edges].min(axis=1))
        while (roots[roots] != roots).any():
            roots = roots[roots]
    labels: Array = np.unique(roots, return_inverse=True)[1]
    return labels
