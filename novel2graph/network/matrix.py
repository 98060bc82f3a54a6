"""Sparse adjacency matrices, and the operations on them that are slow in networkx."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csgraph, csr_array

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Matrix = Any  # A symmetric scipy.sparse.csr_array with an empty diagonal.

SEED = 0
_MAX_BATCH_CELLS = 2_000_000  # Bounds the memory of all-pairs computations.


class Network(NamedTuple):
    """An adjacency matrix. Row i of `weights` is the character `ids[i]`."""

    ids: list[str]
    names: list[str]
    weights: Matrix

    @classmethod
    def from_graph(cls, graph: nx.Graph) -> Network:
        rows = {node: row for row, node in enumerate(graph)}
        edges = [(rows[a], rows[b], weight) for a, b, weight in graph.edges(data="weight")]
        sources, targets, weights = np.array(edges, dtype=float).reshape(-1, 3).T
        names = [name for _, name in graph.nodes(data="label")]
        return cls(list(rows), names, build_symmetric_matrix(sources, targets, weights, len(rows)))


def build_symmetric_matrix(
    sources: NDArray[Any], targets: NDArray[Any], weights: Floats, node_count: int
) -> Matrix:
    rows = np.r_[sources, targets].astype(np.int32)
    columns = np.r_[targets, sources].astype(np.int32)
    return csr_array((np.r_[weights, weights], (rows, columns)), shape=(node_count, node_count))


def compute_degrees(weights: Matrix) -> Integers:
    return np.asarray(np.diff(weights.indptr), dtype=np.int64)


def compute_weighted_degrees(weights: Matrix) -> Floats:
    """Return the row sums of `weights`."""
    return np.asarray(weights.sum(axis=1), dtype=np.float64)


def list_arcs(weights: Matrix) -> tuple[Integers, Integers]:
    """Return the source and target indices of every edge of `weights`, once in each direction."""
    sources = np.repeat(np.arange(weights.shape[0]), compute_degrees(weights))
    return sources, weights.indices.astype(np.int64)


def list_edges(weights: Matrix) -> tuple[Integers, Integers, Floats]:
    """Return the source index, target index and weight of every undirected edge of `weights`."""
    sources, targets = list_arcs(weights)
    is_upper_triangle = sources < targets
    return sources[is_upper_triangle], targets[is_upper_triangle], weights.data[is_upper_triangle]


def batch_rows(rows: Integers, weights: Matrix) -> Iterator[Integers]:
    """Yield `rows` in batches small enough for a dense array over all arcs or nodes."""
    batch_size = max(1, _MAX_BATCH_CELLS // max(1, weights.nnz, weights.shape[0]))
    return (rows[start : start + batch_size] for start in range(0, len(rows), batch_size))


def compute_distances(sources: Integers, weights: Matrix) -> NDArray[np.int32]:
    """Return the unweighted distance from each of `sources` to each node, or -1 if unreachable."""
    distances = csgraph.dijkstra(weights, indices=sources, unweighted=True)
    return np.where(np.isinf(distances), -1, distances).astype(np.int32)


def compute_local_clustering(weights: Matrix) -> Floats:
    """Return the clustering coefficient of each node of `weights`, or NaN below degree 2."""
    triangles = np.array(list(nx.triangles(nx.from_scipy_sparse_array(weights)).values()))
    triplets = compute_degrees(weights) * (compute_degrees(weights) - 1)
    return np.where(triplets > 0, 2 * triangles / np.maximum(triplets, 1), np.nan)


def compute_mean(values: ArrayLike | Sequence[float | None]) -> float | None:
    """Return the rounded mean of `values` without NaN and None, or None if none remain."""
    array = np.asarray(values, dtype=np.float64)
    valid_values = array[~np.isnan(array)]
    return round_significant(valid_values.mean()) if len(valid_values) else None


def round_significant(number: Any) -> float:
    """Round `number` to six significant digits, so that float error affects no output or order."""
    return float(f"{round(float(number), 12):.6g}") + 0.0


def compute_ratio(numerator: float | None, denominator: float | None) -> float | None:
    if numerator is None or not denominator:
        return None
    return round_significant(numerator / denominator)
