"""Ochiai similarity and agglomerative clustering of the main characters."""

from typing import NamedTuple

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from novel2graph.network.communities import compute_modularity
from novel2graph.network.matrix import (
    Floats,
    Integers,
    Network,
    compute_weighted_degrees,
    list_edges,
    round_significant,
)

MAX_AUTOMATIC_GROUP_COUNT = 8


class Similarity(NamedTuple):
    source: str
    target: str
    weight: float
    ochiai: float


class Merge(NamedTuple):
    """One dendrogram node. `left` and `right` are a character id or an earlier `step`."""

    step: int
    left: str | int
    right: str | int
    ochiai: float
    size: int


class Clustering(NamedTuple):
    groups: dict[str, int]
    similarities: list[Similarity]
    merges: list[Merge]


def cluster_main_characters(
    network: Network, character_count: int, group_count: int | None = None
) -> Clustering:
    """Cluster the `character_count` nodes of highest weighted degree by average linkage.

    If `group_count` is None, the count from 2 to 8 with the highest modularity is used.
    """
    weighted_degrees = compute_weighted_degrees(network.weights)
    main_rows = np.argsort(-weighted_degrees, kind="stable")[
        : min(character_count, np.count_nonzero(weighted_degrees))
    ]
    if len(main_rows) < 2:
        return Clustering({}, [], [])
    ids = [network.ids[row] for row in main_rows]
    weights = network.weights[main_rows][:, main_rows].sorted_indices()
    subgraph_degrees = compute_weighted_degrees(weights)
    norms = np.sqrt(np.where(subgraph_degrees > 0, subgraph_degrees, 1))
    ochiai = (weights.toarray() / np.outer(norms, norms)).clip(0, 1)
    tree = hierarchy.linkage(squareform(1 - ochiai, checks=False), "average")
    _sort_children(tree)
    candidate_counts = [group_count] if group_count else range(2, MAX_AUTOMATIC_GROUP_COUNT + 1)
    cuts = [_cut_tree(tree, group_count) for group_count in candidate_counts]
    labels = max(cuts, key=lambda cut: compute_modularity(weights, cut) or 0)

    node_ids: list[str | int] = [*ids, *range(1, len(ids))]
    similarities = [
        Similarity(ids[a], ids[b], round_significant(weight), round_significant(ochiai[a, b]))
        for a, b, weight in zip(*list_edges(weights), strict=True)
    ]
    return Clustering(
        dict(zip(ids, labels.tolist(), strict=True)),
        sorted(similarities, key=lambda pair: -pair.ochiai),
        [
            Merge(
                step,
                node_ids[int(left)],
                node_ids[int(right)],
                round_significant(1 - distance),
                int(leaf_count),
            )
            for step, (left, right, distance, leaf_count) in enumerate(tree, 1)
        ],
    )


def _sort_children(tree: Floats) -> None:
    """Reorder each merge of `tree` in place so that its left child has the lowest leaf index."""
    min_leaf_indices = list(range(len(tree) + 1))
    for merge in tree:
        merge[:2] = sorted(merge[:2], key=lambda child: min_leaf_indices[int(child)])
        min_leaf_indices.append(min_leaf_indices[int(merge[0])])


def _cut_tree(tree: Floats, group_count: int) -> Integers:
    """Return the leaf labels that cut `tree` into `group_count` groups, numbered in leaf order.

    SciPy's `fcluster` cuts at a height, so it returns too few groups where heights are equal.
    """
    leaf_count = len(tree) + 1
    labels = np.arange(leaf_count)
    for step, pair in enumerate(tree[: max(0, leaf_count - group_count), :2]):
        labels[(labels == pair[0]) | (labels == pair[1])] = leaf_count + step
    ordered_labels = dict.fromkeys(labels[hierarchy.leaves_list(tree)].tolist())
    numbers = {label: number for number, label in enumerate(ordered_labels, 1)}
    return np.array([numbers[label] for label in labels.tolist()])
