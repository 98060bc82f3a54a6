"""Node positions for the sociogram.

Graphviz's engines draw the heaviest edges shortest, run edges through nodes and ignore the page
size. Here stress majorisation (Gansner, Koren and North 2004) computes many layouts at once, and
the one with the fewest crossings is refined node by node against a readability cost.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from novel2graph.output.drawing.symbols import Points

FloatArray = NDArray[np.float64]

MAX_RESTARTS = 48
MAX_SWEEPS = 14
MAX_MOVES = 1600
INITIAL_TEMPERATURE = 1.5  # Noise lets early moves escape local minima.
CROSSING_COST = 3.0  # Two adjacent nodes have a crowding cost of about 1.
RELATIVE_GAP = 0.8  # In node spacings. A wider gap between close relatives is penalised.
RELATIVE_COST = 5.0
CANDIDATES_PER_MOVE = 40
MIN_CLEARANCE = 9.0  # Between a node and a passing edge.


class Edge(NamedTuple):
    """An edge between two node indices. `relative_weight` is its weight over the maximum."""

    source: int
    target: int
    relative_weight: float
    min_length: float  # The shortest length that fits its label.


@dataclass(frozen=True)
class LayoutProblem:
    """`anchors` are positions in earlier books, as fractions of the width and height of `size`.

    `relatives` are the pairs of node indices to keep close, whether or not an edge joins them.
    """

    size: complex
    radii: tuple[float, ...]
    edges: tuple[Edge, ...]
    anchors: tuple[complex | None, ...]
    relatives: tuple[tuple[int, int], ...] = ()


@lru_cache(maxsize=256)
def compute_layout(problem: LayoutProblem) -> tuple[complex, ...]:
    """Return the centre of each node of `problem`. It is cached, so formats share one layout."""
    if len(problem.radii) < 2:
        return (problem.size / 2,) * len(problem.radii)
    optimizer = _LayoutOptimizer(problem)
    return tuple(optimizer.refine_layout(optimizer.compute_initial_layout()).tolist())


class _Incidence(NamedTuple):
    """The indices and constants of one node's cost, which do not change between moves."""

    neighbours: NDArray[np.intp]
    other_sources: NDArray[np.intp]  # The endpoints of the edges that are not incident.
    other_targets: NDArray[np.intp]
    relatives: NDArray[np.intp]
    ideal_lengths: FloatArray
    min_lengths: FloatArray
    stiffness: FloatArray
    clearances: FloatArray  # Of each node from each incident edge; 0 for the edge's own ends.


def _project_points(points: Points, start: Points, end: Points) -> tuple[FloatArray, FloatArray]:
    """Return the signed distance of `points` from each line, and that from the segment.

    The second is infinite beyond the ends of the segment, where node spacing applies instead.
    """
    direction = end - start
    length = np.abs(direction) + 1e-9
    offset = (points - start) * (direction.conj() / length)
    is_beside = (offset.real > 0) & (offset.real < length)
    return offset.imag, np.where(is_beside, np.abs(offset.imag), np.inf)


def _is_crossing(a: Points, b: Points, c: Points, d: Points) -> NDArray[np.bool_]:
    """Return whether the segments `a`-`b` and `c`-`d` cross, other than at a shared endpoint."""
    ab, cd, ac = (b - a).conj(), (d - c).conj(), c - a
    sides_of_ab = (ab * ac).imag * (ab * (d - a)).imag
    sides_of_cd = (cd * -ac).imag * (cd * (b - c)).imag
    crossing: NDArray[np.bool_] = (sides_of_ab < -1e-3) & (sides_of_cd < -1e-3)
    return crossing


class _LayoutOptimizer:
    def __init__(self, problem: LayoutProblem) -> None:
        self.size = problem.size
        self.radii = np.array(problem.radii)
        self.node_count = len(self.radii)
        self.spacing = (self.size.real * self.size.imag / max(self.node_count, 5)) ** 0.5
        self.rng = np.random.default_rng(0)
        edges = np.array(problem.edges, dtype=float).reshape(-1, 4)
        self.source, self.target = edges[:, 0].astype(int), edges[:, 1].astype(int)
        self.relative_weight, self.min_length = edges[:, 2], edges[:, 3]
        self.ideal_length = np.maximum(
            self.min_length + 8, self.spacing * (0.42 + 0.4 * self.relative_weight)
        )
        self.is_relative = np.zeros((self.node_count,) * 2, dtype=bool)
        for first, second in problem.relatives:
            self.is_relative[first, second] = self.is_relative[second, first] = True
        self.is_anchored = np.array([anchor is not None for anchor in problem.anchors])
        # Large nodes stay closest to their anchors, where readers look for them.
        self.anchor_weight = (
            2 + 10 * ((self.radii - self.radii.min()) / (np.ptp(self.radii) + 1)) ** 0.5
        )
        anchors = np.array([anchor or 0j for anchor in problem.anchors])
        self.anchors = anchors.real * self.size.real + 1j * anchors.imag * self.size.imag

    def compute_initial_layout(self) -> Points:
        """Return the stress layout with the fewest crossings, stretched over the area."""
        ideal = self._compute_path_lengths()
        stress_weights = 1 / (ideal + np.eye(self.node_count)) ** 2 - np.eye(self.node_count)
        restart_count = max(
            1, min(MAX_RESTARTS, 60_000 // (self.node_count**2 + len(self.source) ** 2 // 2))
        )
        positions = self._sample_noise((restart_count, self.node_count)) * self.spacing
        for _ in range(30):
            offsets = positions[:, :, None] - positions[:, None, :]
            repulsion = (offsets * (stress_weights * ideal / (np.abs(offsets) + 1e-6))).sum(2)
            positions = (
                (positions[:, None, :] * stress_weights).sum(2) + repulsion
            ) / stress_weights.sum(1)
            positions = np.where(self.is_anchored, self.anchors, positions)
        if not self.is_anchored.any():
            positions = self._stretch_to_borders(positions)
        a, b = positions[:, self.source, None], positions[:, self.target, None]
        crossing_counts = _is_crossing(a, b, a.swapaxes(1, 2), b.swapaxes(1, 2)).sum((1, 2))
        best: Points = self._clip_to_area(positions[crossing_counts.argmin()], self.radii)
        return best

    def refine_layout(self, positions: Points) -> Points:
        """Return `positions` after annealed sweeps that move each node to its best candidate."""
        sweeps = min(MAX_SWEEPS, max(4, MAX_MOVES // self.node_count))
        candidate_count = (
            CANDIDATES_PER_MOVE if len(self.source) < 200 else CANDIDATES_PER_MOVE // 4
        )
        incidences = [self._build_incidence(node) for node in range(self.node_count)]
        shape = (self.node_count, candidate_count)
        for sweep in range(sweeps):
            step_size = self.spacing * 0.9 * 0.1 ** (sweep / sweeps)
            steps = self._sample_noise(shape) * step_size
            steps[:, 0] = 0
            steps[:, 1::4] *= 1.5 * self.spacing / step_size
            # A node moves only in its own turn, so a sweep's candidates are known in advance.
            candidates = self._clip_to_area(positions[:, None] + steps, self.radii[:, None])
            temperature = INITIAL_TEMPERATURE * (1 - sweep / sweeps) ** 3
            costs = self._compute_position_cost(candidates)
            costs -= temperature * self.rng.gumbel(size=shape)
            for node, incidence in enumerate(incidences):
                costs[node] += self._compute_spacing_cost(
                    positions, node, candidates[node], incidence
                )
                costs[node] += self._compute_overlap_cost(
                    positions, node, candidates[node], incidence
                )
                positions[node] = candidates[node, costs[node].argmin()]
        if self.is_anchored.sum() > self.node_count / 2:
            return positions
        if self.node_count > 5:
            return self._stretch_to_borders(positions)
        return self._centre_layout(positions)

    def _build_incidence(self, node: int) -> _Incidence:
        is_incident = (self.source == node) | (self.target == node)
        neighbours = (self.source + self.target - node)[is_incident]
        clearances = np.tile(self.radii + MIN_CLEARANCE, (len(neighbours), 1))
        clearances[:, node] = clearances[np.arange(len(neighbours)), neighbours] = 0
        return _Incidence(
            neighbours,
            self.source[~is_incident],
            self.target[~is_incident],
            np.flatnonzero(self.is_relative[node]),
            self.ideal_length[is_incident],
            self.min_length[is_incident],
            (0.55 + self.relative_weight[is_incident]) / self.spacing**2,
            clearances,
        )

    def _compute_spacing_cost(
        self, positions: Points, node: int, candidates: Points, incidence: _Incidence
    ) -> FloatArray:
        """Return the cost of crowding, edge lengths and distant relatives at `candidates`."""
        gaps = np.abs(candidates[:, None] - positions) - (self.radii + self.radii[node])
        gaps[:, node] = np.inf
        nearness = 0.9 * self.spacing / (np.maximum(gaps, 0) + 0.55 * self.spacing)
        cost: FloatArray = (nearness * nearness * nearness + np.maximum(16 - gaps, 0)).sum(1)
        lengths = gaps[:, incidence.neighbours]
        strain = (lengths - incidence.ideal_lengths) ** 2 * incidence.stiffness
        cost += (strain + 0.2 * np.maximum(incidence.min_lengths - lengths, 0)).sum(1)
        if relative_count := len(incidence.relatives):
            excess = np.maximum(gaps[:, incidence.relatives] / self.spacing - RELATIVE_GAP, 0)
            cost += RELATIVE_COST / relative_count**0.5 * (excess**2).sum(1)
        return cost

    def _compute_overlap_cost(
        self, positions: Points, node: int, candidates: Points, incidence: _Incidence
    ) -> FloatArray:
        """Return the cost of edge crossings and node-edge overlaps at `candidates`."""
        sources, targets, count = incidence.other_sources, incidence.other_targets, len(candidates)
        neighbours = positions[incidence.neighbours]
        # Axes: each candidate and then each neighbour; other edge.
        point_sides, point_distances = _project_points(
            np.concatenate([candidates, neighbours])[:, None],
            positions[sources],
            positions[targets],
        )
        # Axes: candidate; incident edge; node.
        node_sides, node_distances = _project_points(
            positions, candidates[:, None, None], neighbours[:, None]
        )
        is_crossing = (node_sides[:, :, sources] * node_sides[:, :, targets] < -1e-3) & (
            point_sides[:count, None] * point_sides[count:] < -1e-3
        )
        node_overlap = np.maximum(self.radii[node] + MIN_CLEARANCE - point_distances[:count], 0)
        edge_overlap = np.maximum(incidence.clearances - node_distances, 0)
        depth = np.sqrt(node_overlap).sum(1) + np.sqrt(edge_overlap).sum((1, 2))
        cost: FloatArray = CROSSING_COST * is_crossing.sum((1, 2)) + 1.3 * depth
        return cost

    def _compute_position_cost(self, candidates: Points) -> FloatArray:
        """Return the cost of leaving an anchor, and of lining up along the margins.

        `candidates` has a row for each node.
        """
        middle, radii = candidates - self.size / 2, self.radii[:, None]
        x, y = self.size.real / 2 - np.abs(middle.real), self.size.imag / 2 - np.abs(middle.imag)
        drift = (np.abs(candidates - self.anchors[:, None]) / self.spacing) ** 2
        cost: FloatArray = 0.7 * (np.exp((radii - x) / 30) + np.exp((radii - y) / 30))
        cost += (self.anchor_weight * self.is_anchored)[:, None] * drift
        return cost

    def _compute_path_lengths(self) -> FloatArray:
        lengths = np.full((self.node_count, self.node_count), np.inf)
        direct = self.ideal_length + self.radii[self.source] + self.radii[self.target]
        lengths[self.source, self.target] = lengths[self.target, self.source] = direct
        adjacent = RELATIVE_GAP * self.spacing + self.radii + self.radii[:, None]
        lengths = np.where(self.is_relative, np.minimum(lengths, adjacent), lengths)
        np.fill_diagonal(lengths, 0)
        for via in range(self.node_count):
            lengths = np.minimum(lengths, lengths[:, via, None] + lengths[via])
        capped: FloatArray = np.minimum(lengths, abs(self.size) * 0.7)
        return capped

    def _sample_noise(self, shape: tuple[int, ...]) -> Points:
        noise: Points = self.rng.normal(size=shape) + 1j * self.rng.normal(size=shape)
        return noise

    def _clip_to_area(self, positions: Points, radii: FloatArray) -> Points:
        x = positions.real.clip(radii, self.size.real - radii)
        clipped: Points = x + 1j * positions.imag.clip(radii, self.size.imag - radii)
        return clipped

    def _stretch_to_borders(self, positions: Points) -> Points:
        """Return `positions` scaled to touch all four borders."""

        def scale_axis(values: FloatArray, length: float) -> FloatArray:
            low = values.min(-1, keepdims=True)
            fraction = (values - low) / (values.max(-1, keepdims=True) - low + 1e-9)
            start = self.radii[values.argmin(-1)][..., None]
            end = length - self.radii[values.argmax(-1)][..., None]
            scaled: FloatArray = start + fraction * (end - start)
            return scaled

        x, y = (
            scale_axis(positions.real, self.size.real),
            scale_axis(positions.imag, self.size.imag),
        )
        return self._clip_to_area(x + 1j * y, self.radii)

    def _centre_layout(self, positions: Points) -> Points:
        x, y = positions.real, positions.imag
        middle = complex(
            (x - self.radii).min() + (x + self.radii).max(),
            (y - self.radii).min() + (y + self.radii).max(),
        )
        return positions + (self.size - middle) / 2
