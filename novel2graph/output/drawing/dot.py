"""The DOT writer. Every position is fixed."""

from collections.abc import Sequence
from itertools import pairwise

import graphviz

from novel2graph.output.drawing.marks import (
    BACKGROUND_COLOUR,
    Line,
    Page,
    Polyline,
    Shape,
    Text,
)
from novel2graph.output.drawing.routing import LABEL_FONT_SIZE
from novel2graph.output.drawing.typography import measure_text, sanitise_text

# Pango reads a name as a list of families; the last comma keeps "Bold" from being read as a style.
REGULAR = "Inter,Noto Sans CJK SC,"
BOLD = "Inter Semi Bold,Inter,Noto Sans CJK SC,"
_SHAPES = {
    "circle": "ellipse",
    "square": "box",
    "diamond": "diamond",
    "hexagon": "hexagon",
    "star": "star",
    "band": "box",
}


def write_dot(page: Page) -> str:
    """Return `page` as DOT. Characters are the nodes p0, p1, ... and other marks m0, m1, ..."""
    size, (width, height) = page.size, page.paper_size
    graph = graphviz.Digraph(
        "page",
        comment="Everything is placed already. Draw it with: neato -n2 -Tpdf",
        graph_attr={
            "charset": "UTF-8",
            "layout": "nop2",
            "notranslate": "true",
            "viewport": f"{width},{height},{page.scale:.4g},{_format_point(size / 2, size)}",
            "margin": "0",
            "pad": "0",
            "bgcolor": BACKGROUND_COLOUR,
            "outputorder": "edgesfirst",
        },
        node_attr={"fontname": REGULAR, "fixedsize": "shape", "margin": "0", "label": ""},
        edge_attr={
            "fontname": REGULAR,
            "fontsize": str(LABEL_FONT_SIZE),
            "arrowsize": "0.42",
        },
    )
    # Edges are painted in tail order, so lines without endpoints lie beneath relations.
    graph.node("lines", shape="point", style="invis", pos=_format_point(size / 2, size))
    character_ids = [
        mark.character for mark in page.marks if isinstance(mark, Shape) and mark.character
    ]
    names = {key: f"p{index}" for index, key in enumerate(character_ids)}
    for index, mark in enumerate(page.marks):
        if isinstance(mark, Shape):
            graph.node(names.get(mark.character or "", f"m{index}"), **_format_shape(mark, size))
        elif isinstance(mark, Text):
            graph.node(f"m{index}", **_format_text(mark, size))
    for mark in page.marks:
        if isinstance(mark, Line):
            ends = [names[key] for key in mark.characters] if mark.characters else ["lines"] * 2
            graph.edge(*ends, **_format_line(mark, size))
    return str(graph.source)


def _format_shape(shape: Shape, page_size: complex) -> dict[str, str]:
    attributes = {
        "pos": _format_point(shape.position, page_size),
        "shape": _SHAPES[shape.form],
        "style": "filled,rounded" if shape.form == "square" else "filled",
        "width": f"{shape.size.real / 72:.4f}",
        "height": f"{shape.size.imag / 72:.4f}",
        "fillcolor": shape.fill,
        "color": shape.outline if shape.stroke_width else "transparent",
        "penwidth": f"{shape.stroke_width:.2f}",
    }
    if shape.text_lines:
        attributes["label"] = _format_label(shape.text_lines)
        attributes["fontsize"] = f"{shape.font_size:.2f}"
        attributes["fontcolor"] = shape.text_colour
    if shape.character:
        attributes["class"] = "character"
    return attributes


def _format_text(text: Text, page_size: complex) -> dict[str, str]:
    # Graphviz aligns text within a box, and warns if the box is too small.
    box_width = 3 * measure_text(text.string, text.font_size, text.bold) + 20
    return {
        "label": _format_label([text.string], "" if text.centred else r"\l"),
        "pos": _format_point(text.position + (0 if text.centred else box_width / 2), page_size),
        "shape": "none",
        "fixedsize": "true",
        "width": f"{box_width / 72:.4f}",
        "height": "1",
        "fontname": BOLD if text.bold else REGULAR,
        "fontsize": f"{text.font_size:.2f}",
        "fontcolor": text.text_colour,
        "class": "caption",
    }


def _format_line(line: Line, page_size: complex) -> dict[str, str]:
    splines = [_format_spline(polyline, page_size) for polyline in line.polylines]
    if line.arrow_tip is not None:
        splines[-1] = f"e,{_format_point(line.arrow_tip, page_size)} {splines[-1]}"
    attributes = {
        "pos": ";".join(splines),
        "color": line.colour,
        "penwidth": f"{line.stroke_width:.2f}",
    }
    if line.arrow_tip is None:
        attributes["dir"] = "none"
    if line.dashed:
        attributes["style"] = "dashed"
    if line.label:
        attributes["label"] = _format_label([line.label])
        attributes["fontcolor"] = line.text_colour
        attributes["lp"] = _format_point(line.label_position, page_size)
    if line.characters:
        attributes["class"] = "tie"
    return attributes


def _format_spline(polyline: Polyline, page_size: complex) -> str:
    """Return `polyline` as the cubic Bézier control points of a Graphviz `pos`."""
    points = [polyline[0]]
    for start, end in pairwise(polyline):
        points += [start, end, end]
    return " ".join(_format_point(point, page_size) for point in points)


def _format_point(point: complex, page_size: complex) -> str:
    return f"{point.real:.2f},{page_size.imag - point.imag:.2f}"


def _format_label(lines: Sequence[str], end: str = "") -> str:
    """Return `lines` as a label, without blank ones: Graphviz may crash if one comes first."""
    text = r"\n".join(filter(None, map(_escape_label, lines)))
    label: str = graphviz.nohtml(text and text + end)
    return label


def _escape_label(text: str) -> str:
    """Return `text` with the backslashes and entities escaped that Graphviz would interpret."""
    return sanitise_text(text).replace("\\", "\\\\").replace("&", "&amp;")
