"""Graph-level network measures. docs/analysis.md defines each."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csgraph

from novel2graph.network.communities import compute_modularity
from novel2graph.network.matrix import (
    Integers,
    Matrix,
    compute_degrees,
    compute_local_clustering,
    compute_mean,
    compute_ratio,
    compute_weighted_degrees,
    round_significant,
)
from novel2graph.network.small_world import RandomGraphMeasures


class Measures(NamedTuple):
    """Graph-level measures. An undefined one, such as an edgeless graph's diameter, is None."""

    nodes: int
    edges: int
    mean_degree: float | None
    weighted_degree: float | None
    diameter: int | None
    density: float | None
    modularity: float | None
    communities: int
    components: int
    isolates: int
    clustering: float | None
    path_length: float | None
    deepest_core: int
    degree_exponent: float | None
    degree_fit_r2: float | None
    random_clustering: float | None
    random_path_length: float | None
    small_world: float | None


class DegreeCount(NamedTuple):
    degree: int
    characters: int
    share: float
    fitted_share: float | None


class PathCount(NamedTuple):
    steps: int
    pairs: int
    share: float


class _LinearFit(NamedTuple):
    slope: float
    intercept: float
    r2: float | None


def compute_measures(
    weights: Matrix,
    communities: Integers,
    deepest_core: int,
    lengths: Mapping[int, int],
    baselines: Sequence[RandomGraphMeasures],
) -> Measures:
    nodes, degree = weights.shape[0], compute_degrees(weights)
    clustering = compute_mean(compute_local_clustering(weights))
    path_length = compute_ratio(
        sum(length * pairs for length, pairs in lengths.items()), sum(lengths.values())
    )
    random_clustering = compute_mean([graph.clustering for graph in baselines])
    random_path_length = compute_mean([graph.path_length for graph in baselines])
    fit = _fit_power_law(degree)
    return Measures(
        nodes=nodes,
        edges=weights.nnz // 2,
        mean_degree=compute_mean(degree),
        weighted_degree=compute_mean(compute_weighted_degrees(weights)),
        diameter=max(lengths, default=None),
        density=compute_ratio(weights.nnz, nodes * (nodes - 1)),
        modularity=compute_modularity(weights, communities),
        communities=int(communities.max(initial=0)),
        components=int(csgraph.connected_components(weights, directed=False)[0]),
        isolates=int((degree == 0).sum()),
        clustering=clustering,
        path_length=path_length,
        deepest_core=deepest_core,
        degree_exponent=round_significant(-fit.slope) if fit else None,
        degree_fit_r2=fit.r2 if fit else None,
        random_clustering=random_clustering,
        random_path_length=random_path_length,
        small_world=compute_ratio(
            compute_ratio(clustering, random_clustering),
            compute_ratio(path_length, random_path_length),
        ),
    )


def compute_degree_distribution(weights: Matrix) -> list[DegreeCount]:
    degree = compute_degrees(weights)
    fit = _fit_power_law(degree)
    return [
        DegreeCount(
            int(k),
            int(count),
            round_significant(count / len(degree)),
            round_significant(np.exp(fit.intercept + fit.slope * np.log(k))) if fit and k else None,
        )
        for k, count in zip(*np.unique(degree, return_counts=True), strict=True)
    ]


def compute_path_distribution(lengths: Mapping[int, int]) -> list[PathCount]:
    total = sum(lengths.values())
    return [
        PathCount(steps, pairs, round_significant(pairs / total))
        for steps, pairs in lengths.items()
    ]


def _fit_power_law(degree: Integers) -> _LinearFit | None:
    """Return the least-squares fit of log frequency on log `degree`, given 3 distinct values."""
    values, counts = np.unique(degree[degree > 0], return_counts=True)
    if len(values) < 3:
        return None
    x, y = np.log(values), np.log(counts / len(degree))
    slope, intercept = np.polyfit(x, y, 1)
    r2 = round_significant(np.corrcoef(x, y)[0, 1] ** 2) if counts.min() < counts.max() else None
    return _LinearFit(slope, intercept, r2)
