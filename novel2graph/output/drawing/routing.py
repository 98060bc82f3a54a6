"""Edge routing between nodes, and label placement."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from novel2graph.model import DIRECTED_KINDS, Relation, get_polarity
from novel2graph.output.drawing import symbols
from novel2graph.output.drawing.layout import FloatArray
from novel2graph.output.drawing.marks import Box, Line, Polyline, ShapeKind
from novel2graph.output.drawing.selection import is_family
from novel2graph.output.drawing.symbols import Points
from novel2graph.output.drawing.typography import measure_text

Label = tuple[complex, complex]  # Centre and size.

LABEL_FONT_SIZE = 7.5
_BENDS = np.array([0, 0.08, -0.08, 0.16, -0.16, 0.26, -0.26, 0.38, -0.38, 0.52, -0.52])


@dataclass(frozen=True, slots=True)
class NodeGeometry:
    position: complex
    radius: float
    form: ShapeKind


@dataclass(frozen=True, slots=True)
class Route:
    """The path of an edge. `points` run from boundary to boundary, about 1 pt apart."""

    relation: Relation
    points: Points
    stroke_width: float
    label: str


def compute_stroke_width(relative_weight: float) -> float:
    return 0.9 + 5.6 * relative_weight


def measure_label(label: str) -> complex:
    """Return the size of `label`, with padding."""
    return complex(measure_text(label, LABEL_FONT_SIZE) + 5, LABEL_FONT_SIZE + 3.5)


def sample_curve(start: complex, end: complex, bend: float | FloatArray, steps: int) -> Points:
    """Return `steps` points of a parabola whose control point is offset by `bend` x its length."""
    t = np.linspace(0, 1, steps)
    points: Points = start + (end - start) * (t + 2j * bend * t * (1 - t))
    return points


def select_bend(
    start: NodeGeometry, end: NodeGeometry, nodes: Sequence[NodeGeometry], box: Box
) -> float:
    """Return the smallest bend with which the edge clears the other `nodes` and stays in `box`."""
    others = [node for node in nodes if node is not start and node is not end]
    centres = np.array([node.position for node in others])
    clearances = np.array([1.08 * node.radius + 4 for node in others])
    curves = sample_curve(start.position, end.position, _BENDS[:, None], 32)
    overlap = (clearances - np.abs(curves[:, :, None] - centres).min(1)).clip(0).sum(1)
    outside_distance = (
        _compute_box_distance(curves, box.corner + box.size / 2, box.size).max(1).clip(0)
    )
    return float(_BENDS[(overlap + 10 * outside_distance + 8 * np.abs(_BENDS)).argmin()])


def trace_edge(start: NodeGeometry, end: NodeGeometry, bend: float) -> Points:
    points = sample_curve(
        start.position, end.position, bend, max(8, int(abs(end.position - start.position)))
    )
    is_outside = [
        symbols.compute_signed_distance(points - node.position, node.form, node.radius) > 0
        for node in (start, end)
    ]
    between = points[is_outside[0] & is_outside[1]]
    return between if len(between) > 1 else points


def build_edge_lines(
    routes: Sequence[Route], nodes: Sequence[NodeGeometry], box: Box
) -> list[Line]:
    """Return a line for each of `routes`, with its label in a gap of the line or else beside it.

    Other lines are interrupted for a label too. Only nodes and labels can displace it.
    """
    placed_labels: list[Label] = []
    positions: dict[int, complex] = {}
    # Short edges have the fewest candidates, so they are placed first.
    for index in sorted(range(len(routes)), key=lambda index: len(routes[index].points)):
        route = routes[index]
        label_position = (
            _place_label(route, routes, nodes, placed_labels, box) if route.label else None
        )
        if label_position is not None:
            positions[index] = label_position
            placed_labels.append((label_position, measure_label(route.label)))
    return [
        _build_line(route, positions.get(index), placed_labels)
        for index, route in enumerate(routes)
    ]


def find_badge_directions(node: NodeGeometry, lines: Sequence[Line]) -> tuple[complex, complex]:
    """Return two directions for badges on `node`: top right and top left, unless lines are near."""
    obstacle_points = [point for line in lines for point in _list_obstacle_points(line)]
    obstacles = np.array([*obstacle_points, 1e6j]) - node.position
    directions = np.exp(2j * np.pi * np.arange(32) / 32)
    selected = []
    for preferred in (1 - 1j, -1 - 1j):
        clearance = np.abs(directions[:, None] * node.radius * 1.08 - obstacles).min(1).clip(0, 13)
        selected.append(
            complex(directions[(clearance - np.abs(np.angle(directions / preferred))).argmax()])
        )
        obstacles = np.append(obstacles, selected[-1] * node.radius)
    return selected[0], selected[1]


def _list_obstacle_points(line: Line) -> list[complex]:
    half = measure_label(line.label).real / 2
    label = [line.label_position + step * half for step in (-1, 0, 1)] if line.label else []
    return [line.polylines[0][0], line.arrow_tip or line.polylines[-1][-1], *label]


def _compute_box_distance(
    points: Points, centre: complex | Points, size: complex | Points
) -> FloatArray:
    """Return the distance of `points` from the rectangle at `centre`, negative inside it."""
    offset = points - centre
    outside_distance: FloatArray = np.maximum(
        np.abs(offset.real) - size.real / 2, np.abs(offset.imag) - size.imag / 2
    )
    return outside_distance


def _compute_label_distance(
    points: Points, labels: Sequence[Label], padding: complex = 0
) -> FloatArray:
    """Return the distance of each point from the nearest of `labels`, enlarged by `padding`."""
    centres, sizes = np.array(labels, dtype=complex).reshape(-1, 2).T
    distances = _compute_box_distance(points, centres[:, None], sizes[:, None] + padding)
    nearest: FloatArray = distances.min(0, initial=np.inf)
    return nearest


def _place_label(
    route: Route,
    routes: Sequence[Route],
    nodes: Sequence[NodeGeometry],
    placed_labels: Sequence[Label],
    box: Box,
) -> complex | None:
    size, points = measure_label(route.label), route.points
    fractions = np.linspace(0.1, 0.9, 33)
    middles = points[(fractions * (len(points) - 1)).astype(int)]
    normal = 1j * (points[-1] - points[0]) / abs(points[-1] - points[0])
    side_offset = (
        abs(normal.real) * size.real + abs(normal.imag) * size.imag + route.stroke_width
    ) / 2 + 1
    candidates = np.concatenate(
        [middles, middles + normal * side_offset, middles - normal * side_offset]
    )
    cost = np.tile(np.abs(fractions - 0.5), 3) + np.repeat([0, 0.7, 0.7], len(fractions))
    end_margins = [5, 5 + _compute_arrow_length(route)]
    end_clearance = _compute_box_distance(points[[0, -1]], middles[:, None], size) - end_margins
    cost[: len(fractions)][end_clearance.min(1) < 0] = np.inf
    edge_clearance = _compute_edge_clearance(
        candidates, size, [other for other in routes if other is not route]
    )
    cost += 2 * (edge_clearance < 0) - 0.025 * edge_clearance.clip(None, 12)
    cost[_is_blocked(candidates, size, nodes, placed_labels, box)] = np.inf
    return complex(candidates[cost.argmin()]) if np.isfinite(cost.min()) else None


def _compute_edge_clearance(
    candidates: Points, size: complex, routes: Sequence[Route]
) -> FloatArray:
    edge_points = np.concatenate([[], *(route.points for route in routes)])[::2]
    stroke_widths = np.repeat(
        [route.stroke_width for route in routes], [len(route.points) for route in routes]
    )[::2]
    is_near = np.abs(edge_points - candidates[::6, None]).min(0) < size.real + 30
    distances = (
        _compute_box_distance(edge_points[is_near], candidates[:, None], size)
        - 0.75 * stroke_widths[is_near]
    )
    clearance: FloatArray = distances.min(1, initial=np.inf)
    return clearance


def _is_blocked(
    candidates: Points,
    size: complex,
    nodes: Sequence[NodeGeometry],
    placed_labels: Sequence[Label],
    box: Box,
) -> NDArray[np.bool_]:
    """Return whether a label at each of `candidates` would touch a node, label or margin."""
    blocked = _compute_box_distance(candidates, box.corner + box.size / 2, box.size - size) > 0
    corners = np.array([x * size.real + 1j * y * size.imag for x in (-1, 0, 1) for y in (-1, 1)])
    distances = np.abs(candidates[:, None] - [node.position for node in nodes]).min(0)
    for node, distance in zip(nodes, distances, strict=True):
        if distance < 1.3 * node.radius + size.real / 2 + size.imag:
            corner_offsets = candidates[:, None] + corners / 2 - node.position
            blocked |= (
                symbols.compute_signed_distance(corner_offsets, node.form, node.radius).min(1) < 0
            )
    blocked |= _compute_label_distance(candidates, placed_labels, size) < 2
    return blocked


def _compute_arrow_length(route: Route) -> int:
    is_directed = route.label and any(kind in DIRECTED_KINDS for kind in route.relation.kinds[:1])
    return int(5 + 1.4 * route.stroke_width) if is_directed and len(route.points) > 24 else 0


def _build_line(route: Route, label_position: complex | None, labels: Sequence[Label]) -> Line:
    arrow = _compute_arrow_length(route)
    points = route.points[: len(route.points) - arrow]
    is_visible = _compute_label_distance(points, labels) >= route.stroke_width / 3
    runs = np.split(np.arange(len(points)), np.flatnonzero(np.diff(is_visible)) + 1)
    visible_runs = [points[run] for run in runs if is_visible[run[0]] and len(run) > 1] or [points]
    return Line(
        tuple(_build_polyline(run_points, route) for run_points in visible_runs),
        symbols.compute_line_colour(route.relation.sentiment),
        route.stroke_width,
        dashed=is_family(route.relation),
        arrow_tip=complex(route.points[-1]) if arrow and is_visible[-1] else None,
        label="" if label_position is None else route.label,
        label_position=label_position or 0j,
        characters=(route.relation.source, route.relation.target),
    )


def _build_polyline(points: Points, route: Route) -> Polyline:
    if get_polarity(route.relation.sentiment) < 0 and not is_family(route.relation):
        return tuple(symbols.build_zigzag(points, route.stroke_width).tolist())
    straight = abs(((points[len(points) // 2] - points[0]) / (points[-1] - points[0])).imag) < 1e-6
    indices = np.linspace(0, len(points) - 1, 2 if straight else 2 + len(points) // 8).astype(int)
    return tuple(points[indices].tolist())
