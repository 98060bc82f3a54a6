"""A page as paths and text, which the SVG and PDF writers serialise alike."""

import cmath
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from novel2graph.output.drawing.marks import Line, Page, Shape, Text
from novel2graph.output.drawing.routing import LABEL_FONT_SIZE
from novel2graph.output.drawing.symbols import MAX_CORNER_RADIUS
from novel2graph.output.drawing.typography import LINE_HEIGHT

DASH_LENGTH = 6
BASELINE_OFFSET = 0.33  # In ems, from the vertical centre of a line of text.
_BEZIER_ARC_RATIO = 0.5523  # Control point distance of a quarter circle, in radii.
# Vertices within the square from -1 - 1j to 1 + 1j.
_UNIT_POLYGONS: dict[str, Sequence[complex]] = {
    "band": (-1 - 1j, 1 - 1j, 1 + 1j, -1 + 1j),
    "diamond": (1, 1j, -1, -1j),
    "hexagon": (1, 0.5 + 1j, -0.5 + 1j, -1, -0.5 - 1j, 0.5 - 1j),
    "star": (
        -1j, 0.236 - 0.236j, 1 - 0.236j, 0.382 + 0.236j, 0.618 + 1j,
        0.528j, -0.618 + 1j, -0.382 + 0.236j, -1 - 0.236j, -0.236 - 0.236j,
    ),
}  # fmt: skip

# An SVG path command (move, line, cubic curve or close) and its points.
Segment = tuple[Literal["M", "L", "C", "Z"], Sequence[complex]]


class VectorPath(NamedTuple):
    segments: Sequence[Segment]
    fill: str | None = None
    stroke: str | None = None
    stroke_width: float = 0
    dashed: bool = False


class Group(NamedTuple):
    """The primitives of one mark. The report's styles and scripts select by `css_class`."""

    css_class: str
    paths: Sequence[VectorPath]
    texts: Sequence[Text]


def build_groups(page: Page) -> Iterator[Group]:
    """Yield a group for each mark of `page` in painting order: lines, then shapes and text."""
    lines = [mark for mark in page.marks if isinstance(mark, Line)]
    yield from map(_build_line_group, sorted(lines, key=lambda line: bool(line.characters)))
    for mark in page.marks:
        if isinstance(mark, Shape):
            yield _build_shape_group(mark)
        elif isinstance(mark, Text):
            yield Group("node caption", [], [mark])


def _build_line_group(line: Line) -> Group:
    segments = [segment for stroke in line.polylines for segment in _build_polyline(stroke)]
    paths = [VectorPath(segments, None, line.colour, line.stroke_width, line.dashed)]
    if line.arrow_tip is not None:
        axis = cmath.rect(
            4.2 + 2 * line.stroke_width, cmath.phase(line.polylines[-1][-1] - line.arrow_tip)
        )
        corners = [line.arrow_tip + axis * offset for offset in (0, 1 + 0.35j, 1 - 0.35j)]
        paths.append(VectorPath([*_build_polyline(corners), ("Z", ())], line.colour))
    labels = [
        Text(line.label_position, line.label, LABEL_FONT_SIZE, line.text_colour, centred=True)
    ]
    return Group("edge tie" if line.characters else "edge", paths, labels if line.label else [])


def _build_shape_group(shape: Shape) -> Group:
    segments: list[Segment] = [*_build_contour(shape), ("Z", ())]
    path = VectorPath(
        segments, shape.fill, shape.outline if shape.stroke_width else None, shape.stroke_width
    )
    line_step = 1j * LINE_HEIGHT * shape.font_size
    first_line = shape.position - line_step * (len(shape.text_lines) - 1) / 2
    texts = [
        Text(first_line + row * line_step, line, shape.font_size, shape.text_colour, centred=True)
        for row, line in enumerate(shape.text_lines)
    ]
    return Group("node character" if shape.character else "node", [path], texts)


def _build_contour(shape: Shape) -> list[Segment]:
    if shape.form == "circle":
        return _build_rounded_square(shape, shape.size.real / 2)
    if shape.form == "square":
        return _build_rounded_square(shape, min(MAX_CORNER_RADIUS, shape.size.real / 3))
    x_scale, y_scale = shape.size.real / 2, shape.size.imag / 2
    vertices = _UNIT_POLYGONS[shape.form]
    return _build_polyline(
        [shape.position + complex(v.real * x_scale, v.imag * y_scale) for v in vertices]
    )


def _build_rounded_square(shape: Shape, radius: float) -> list[Segment]:
    half_side, handle = shape.size.real / 2, radius * (1 - _BEZIER_ARC_RATIO)
    corner = half_side * (1 + 1j)
    arc = [corner - radius * 1j, corner - handle * 1j, corner - handle, corner - radius]
    segments: list[Segment] = []
    for rotation in (1, 1j, -1, -1j):
        start, *controls = (shape.position + point * rotation for point in arc)
        segments += [("L" if segments else "M", [start]), ("C", controls)]
    return segments


def _build_polyline(points: Sequence[complex]) -> list[Segment]:
    return [("L" if index else "M", [point]) for index, point in enumerate(points)]
