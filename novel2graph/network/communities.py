"""Seeded Louvain communities."""

import networkx as nx
import numpy as np

from novel2graph.network.matrix import (
    SEED,
    Integers,
    Matrix,
    compute_weighted_degrees,
    list_edges,
    round_significant,
)

# Integer weights with this sum make Louvain's floating-point gains exact. Otherwise
# rounding errors can cause an infinite loop between two moves of equal gain.
_INTEGER_WEIGHT_SUM = 2**24


def detect_communities(weights: Matrix) -> Integers:
    """Return a community for each node of `weights`: from 1 by total weight, 0 for an isolate."""
    labels = np.zeros(weights.shape[0], dtype=np.int64)
    sources, targets, edge_weights = list_edges(weights)
    if not len(edge_weights):
        return labels
    cumulative_weights = np.cumsum(edge_weights)
    integer_weights = np.diff(
        np.rint(cumulative_weights / cumulative_weights[-1] * _INTEGER_WEIGHT_SUM), prepend=0
    )
    graph = nx.Graph()
    graph.add_weighted_edges_from(
        zip(sources.tolist(), targets.tolist(), integer_weights.tolist(), strict=True)
    )
    communities = [
        sorted(members) for members in nx.community.louvain_communities(graph, seed=SEED)
    ]
    weighted_degrees = compute_weighted_degrees(weights)
    communities.sort(
        key=lambda members: (-round_significant(weighted_degrees[members].sum()), members[0])
    )
    for label, members in enumerate(communities, 1):
        labels[members] = label
    return labels


def compute_modularity(weights: Matrix, labels: Integers) -> float | None:
    """Return the weighted modularity of the partition `labels`, or None if there is no edge."""
    if not weights.nnz:
        return None
    partition = nx.utils.groups(dict(enumerate(labels.tolist()))).values()
    graph = nx.from_scipy_sparse_array(weights)
    return round_significant(nx.community.modularity(graph, partition))
