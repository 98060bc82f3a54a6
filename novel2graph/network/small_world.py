"""A network against random ones in which everyone keeps their number of ties."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from novel2graph.network.matrix import (
    SEED,
    Integers,
    Matrix,
    degrees,
    local_clustering,
    mean,
    steps_from,
    symmetric,
    ties,
)

RANDOM_GRAPHS = 10
SHUFFLES = 20  # Between two graphs, each tie is offered a swap this many times.
MOST_SOURCES = 100  # A random graph's path length is estimated from this many characters.


class RandomGraph(NamedTuple):
    graph: int
    clustering: float | None
    path_length: float | None


def random_graphs(weights: Matrix) -> list[RandomGraph]:
    tied = np.flatnonzero(degrees(weights))
    if not len(tied):
        return []
    random = np.random.default_rng(SEED)
    rows = []
    for number, graph in enumerate(configuration_graphs(weights, random), 1):
        steps = steps_from(_across_degrees(tied, weights, random), graph)
        rows.append(RandomGraph(number, mean(local_clustering(graph)), mean(steps[steps > 0])))
    return rows


def _across_degrees(nodes: Integers, weights: Matrix, random: np.random.Generator) -> Integers:
    """A sample with its fair share of hubs, whose paths are much the shortest."""
    count = min(len(nodes), MOST_SOURCES)
    ranked = nodes[np.argsort(degrees(weights)[nodes], kind="stable")]
    return ranked[((np.arange(count) + random.random()) * len(nodes) / count).astype(np.int64)]


def configuration_graphs(weights: Matrix, random: np.random.Generator) -> Iterator[Matrix]:
    """Simple graphs with exactly the same degrees.

    They are made by swapping ends. Matching loose ends at random and erasing the doubles, as
    networkx does, would rob the heroes of many of their ties.
    """
    size = weights.shape[0]
    ends = np.array(ties(weights)[:2])
    for number in range(RANDOM_GRAPHS):
        for _ in range(SHUFFLES if number else 3 * SHUFFLES):
            ends = _swap_ends(ends, size, random)
        yield symmetric(ends[0], ends[1], np.ones(ends.shape[1]), size)


def _swap_ends(ends: Integers, size: int, random: np.random.Generator) -> Integers:
    """Pair the ties off, and turn a-b, c-d into a-d, c-b wherever that makes no loop or double."""
    count, half = ends.shape[1], ends.shape[1] // 2
    ends = ends[:, random.permutation(count)]
    ends = np.where(random.random(count) < 0.5, ends, ends[::-1])
    offered = np.array([ends[0, : 2 * half], np.roll(ends[1, : 2 * half], half)])
    both = np.hstack([offered, ends])
    keys = np.minimum(*both) * size + np.maximum(*both)
    _, which, copies = np.unique(keys, return_inverse=True, return_counts=True)
    free = (copies[which[: 2 * half]] == 1) & (offered[0] != offered[1])
    swapped = np.flatnonzero(np.tile(free[:half] & free[half:], 2))
    ends[:, swapped] = offered[:, swapped]
    return ends
