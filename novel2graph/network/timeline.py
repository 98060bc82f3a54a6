"""Time series of network metrics by chapter. Chapters are numbered from 1."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import networkx as nx
import numpy as np

from novel2graph.network.centrality import compute_pagerank
from novel2graph.network.communities import detect_communities
from novel2graph.network.graphs import LIST_SEPARATOR
from novel2graph.network.matrix import (
    Network,
    compute_ratio,
    round_significant,
)

MAX_CHANGE_POINTS = 5
MAX_PERIOD_COUNT = 12
MAX_CHANGE_POINT_NAMES = 3
MIN_OVERLAP = 0.25  # A community with less overlap with all earlier ones gets a new label.

Shares = Mapping[str, float]
EdgeWeights = Counter[tuple[str, str]]


class ChapterMeasures(NamedTuple):
    chapter: int
    title: str
    nodes: int
    edges: int
    weight: float
    density: float | None
    newcomers: int
    change: float | None


class Importance(NamedTuple):
    chapter: int
    id: str
    name: str
    mentions: int
    degree: int
    share: float
    pagerank: float


class ChangePoint(NamedTuple):
    """A change point. `rising` and `falling` name those whose weight share changes most."""

    chapter: int
    title: str
    change: float
    rising: str
    falling: str


class Membership(NamedTuple):
    first_chapter: int
    last_chapter: int
    id: str
    name: str
    community: int
    share: float


def compute_importance(chapters: Sequence[nx.Graph]) -> Iterator[Importance]:
    for number, graph in enumerate(chapters, 1):
        degree_sum, pageranks = 2 * graph.size("weight") or 1, compute_pagerank(graph)
        for node, attributes in graph.nodes(data=True):
            yield Importance(
                number,
                node,
                attributes["label"],
                attributes["mentions"],
                graph.degree(node),
                round_significant(graph.degree(node, "weight") / degree_sum),
                round_significant(pageranks[node]),
            )


def compute_chapter_measures(chapters: Sequence[nx.Graph]) -> Iterator[ChapterMeasures]:
    seen_ids: set[str] = set()
    edge_weights = [_collect_edge_weights(graph) for graph in chapters]
    for index, graph in enumerate(chapters):
        nodes, edges, newcomers = len(graph), len(edge_weights[index]), len(graph.nodes - seen_ids)
        seen_ids.update(graph)
        yield ChapterMeasures(
            index + 1,
            graph.name,
            nodes,
            edges,
            round_significant(edge_weights[index].total()),
            compute_ratio(2 * edges, nodes * (nodes - 1)),
            newcomers,
            _compute_change(*_sum_adjacent_windows(index, edge_weights)),
        )


def compute_window_size(chapter_count: int) -> int:
    """Return the number of chapters compared on each side, which grows with `chapter_count`."""
    return min(math.ceil(chapter_count / 15), 40)


def find_change_points(
    chapters: Sequence[nx.Graph], measures: Sequence[ChapterMeasures], names: Mapping[str, str]
) -> list[ChangePoint]:
    """Return the `chapters` at the highest local maxima of change, a minimum distance apart."""
    edge_weights = [_collect_edge_weights(graph) for graph in chapters]
    min_distance = max(compute_window_size(len(edge_weights)), len(edge_weights) // 20)
    change_points: list[ChangePoint] = []
    for row in sorted(measures, key=lambda row: -(row.change or 0)):
        if not row.change or len(change_points) == MAX_CHANGE_POINTS:
            break
        adjacent_rows = measures[max(0, row.chapter - 2) : row.chapter + 1]
        is_peak = all(row.change >= (other.change or 0) for other in adjacent_rows)
        if is_peak and all(
            abs(row.chapter - turn.chapter) > min_distance for turn in change_points
        ):
            before, after = map(
                _compute_weight_shares, _sum_adjacent_windows(row.chapter - 1, edge_weights)
            )
            rising = _format_top_gains(before, after, names)
            falling = _format_top_gains(after, before, names)
            change_points.append(ChangePoint(row.chapter, row.title, row.change, rising, falling))
    return change_points


def track_communities(
    chapters: Sequence[nx.Graph], names: Mapping[str, str]
) -> Iterator[Membership]:
    """Yield the Louvain communities of `chapters` in up to 12 periods, with matched labels."""
    last_members: dict[int, Shares] = {}
    period_count = min(len(chapters), MAX_PERIOD_COUNT) or 1
    for period in np.array_split(np.arange(len(chapters)), period_count):
        edge_weights = _sum_edge_weights(
            _collect_edge_weights(chapters[i]) for i in period.tolist()
        )
        if not edge_weights:
            continue
        span, shares = (
            (int(period[0]) + 1, int(period[-1]) + 1),
            _compute_weight_shares(edge_weights),
        )
        communities = [
            {id_: shares[id_] for id_ in ids} for ids in _detect_period_communities(edge_weights)
        ]
        labels = _match_communities(communities, last_members)
        for label, members in zip(labels, communities, strict=True):
            last_members[label] = members
            for id_ in sorted(members, key=lambda id_: -round_significant(shares[id_])):
                yield Membership(*span, id_, names[id_], label, round_significant(shares[id_]))


def _detect_period_communities(edge_weights: EdgeWeights) -> list[list[str]]:
    graph = nx.Graph()
    graph.add_weighted_edges_from((*pair, weight) for pair, weight in edge_weights.items())
    network = Network.from_graph(graph)
    labels = detect_communities(network.weights)
    return [
        [network.ids[row] for row in np.flatnonzero(labels == label)]
        for label in range(1, labels.max() + 1)
    ]


def _match_communities(
    communities: Sequence[Shares], last_members: Mapping[int, Shares]
) -> list[int]:
    """Return a label for each of `communities`: its best match in `last_members`, or a new one."""
    previous_memberships = defaultdict(list)
    for label, members in last_members.items():
        for character_id, fraction in _normalise_shares(members):
            previous_memberships[character_id].append((label, fraction))
    overlaps: defaultdict[tuple[int, int], float] = defaultdict(float)
    for index, members in enumerate(communities):
        for character_id, fraction in _normalise_shares(members):
            for label, previous_fraction in previous_memberships[character_id]:
                overlaps[index, label] += min(fraction, previous_fraction)
    labels: dict[int, int] = {}
    for index, label in sorted(overlaps, key=lambda pair: -round_significant(overlaps[pair])):
        is_free = index not in labels and label not in labels.values()
        if is_free and round_significant(overlaps[index, label]) >= MIN_OVERLAP:
            labels[index] = label
    new_labels = count(len(last_members) + 1)
    return [labels.get(index) or next(new_labels) for index in range(len(communities))]


def _normalise_shares(members: Shares) -> list[tuple[str, float]]:
    total = sum(members.values())
    return [(character_id, share / total) for character_id, share in members.items()]


def _collect_edge_weights(graph: nx.Graph) -> EdgeWeights:
    return Counter({(min(a, b), max(a, b)): weight for a, b, weight in graph.edges(data="weight")})


def _sum_edge_weights(counters: Iterable[EdgeWeights]) -> EdgeWeights:
    total: EdgeWeights = Counter()
    for counter in counters:
        total.update(counter)
    return total


def _sum_adjacent_windows(
    index: int, edge_weights: Sequence[EdgeWeights]
) -> tuple[EdgeWeights, EdgeWeights]:
    """Return the summed edge weights of the windows before and from chapter `index`.

    Both are empty near either end of the book, where a truncated window would inflate the change.
    """
    window_size = compute_window_size(len(edge_weights))
    if not window_size <= index <= len(edge_weights) - window_size:
        return Counter(), Counter()
    before, after = (
        edge_weights[index - window_size : index],
        edge_weights[index : index + window_size],
    )
    return _sum_edge_weights(before), _sum_edge_weights(after)


def _compute_change(before: EdgeWeights, after: EdgeWeights) -> float | None:
    """Return the total variation distance between the edge weights `before` and `after`."""
    if not before or not after:
        return None
    total_before, total_after = before.total(), after.total()
    overlap = sum(min(w / total_before, after[pair] / total_after) for pair, w in before.items())
    return round_significant(1 - overlap)


def _compute_weight_shares(edge_weights: EdgeWeights) -> Shares:
    shares: dict[str, float] = {}
    total = 2 * edge_weights.total()
    for pair, weight in edge_weights.items():
        for character_id in pair:
            shares[character_id] = shares.get(character_id, 0) + weight / total
    return shares


def _format_top_gains(before: Shares, after: Shares, names: Mapping[str, str]) -> str:
    gains = {id_: round_significant(share - before.get(id_, 0)) for id_, share in after.items()}
    top_ids = sorted(gains, key=lambda id_: -gains[id_])[:MAX_CHANGE_POINT_NAMES]
    return LIST_SEPARATOR.join(names[id_] for id_ in top_ids if gains[id_] > 0)
