"""Link prediction: non-adjacent pairs of characters with common neighbours."""

from collections.abc import Mapping
from heapq import nlargest
from itertools import combinations
from typing import NamedTuple

import networkx as nx

from novel2graph.network.matrix import round_significant

MAX_PREDICTED_EDGES = 20
MAX_CANDIDATE_NODES = 500  # Only the nodes of highest degree are paired, to bound the cost.


class PredictedEdge(NamedTuple):
    """A predicted edge. `kinds` is non-empty for relatives who never co-occur."""

    source: str
    target: str
    source_name: str
    target_name: str
    score: float
    shared_neighbours: int
    kinds: str


def predict_edges(graph: nx.Graph, kinds: Mapping[frozenset[str], str]) -> list[PredictedEdge]:
    """Return the non-adjacent pairs of `graph` with the highest resource allocation index."""
    hubs = set(nlargest(MAX_CANDIDATE_NODES, graph, key=graph.degree))
    neighbours = {node: set(graph[node]) for node in graph if node in hubs}
    pairs = [
        (a, b)
        for a, b in combinations(neighbours, 2)
        if b not in neighbours[a] and not neighbours[a].isdisjoint(neighbours[b])
    ]
    scores = nx.resource_allocation_index(graph, pairs)
    return [
        PredictedEdge(
            a,
            b,
            graph.nodes[a]["label"],
            graph.nodes[b]["label"],
            round_significant(score),
            len(neighbours[a] & neighbours[b]),
            kinds.get(frozenset((a, b)), ""),
        )
        for a, b, score in nlargest(MAX_PREDICTED_EDGES, scores, key=lambda row: round(row[2], 9))
    ]
