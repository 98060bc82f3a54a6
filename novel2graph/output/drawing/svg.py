"""The SVG writer."""

from collections.abc import Iterable
from html import escape

from novel2graph.output.drawing.marks import BACKGROUND_COLOUR, Page, Text
from novel2graph.output.drawing.primitives import (
    BASELINE_OFFSET,
    DASH_LENGTH,
    VectorPath,
    build_groups,
)
from novel2graph.output.drawing.typography import WEB_FONT, build_font_face_css, sanitise_text


def render_svg(page: Page) -> bytes:
    """Return `page` as a standalone SVG file, with its title and the Western Latin fonts."""
    title = escape(sanitise_text(page.title))
    head = f"<style>{build_font_face_css()}</style>\n<title>{title}</title>\n"
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{build_svg_element(page, head)}'.encode()


def build_svg_element(page: Page, head: str = "") -> str:
    """Return `page` as an `<svg>` element whose first children are the markup `head`."""
    width, height = page.size.real, page.size.imag
    corners = _format_points([0, width, page.size, height * 1j])
    groups = (
        f'<g class="{group.css_class}">'
        f"{''.join([*map(_format_path, group.paths), *map(_format_text, group.texts)])}</g>\n"
        for group in build_groups(page)
    )
    return (
        f'<svg font-family="{WEB_FONT}" text-rendering="geometricPrecision" '
        f'width="{page.paper_size[0]}pt" '
        f'height="{page.paper_size[1]}pt" viewBox="0 0 {width:.2f} {height:.2f}" '
        f'xmlns="http://www.w3.org/2000/svg">\n{head}<g class="graph">\n'
        f'<polygon fill="{BACKGROUND_COLOUR}" points="{corners}"/>\n{"".join(groups)}</g>\n</svg>\n'
    )


def _format_path(path: VectorPath) -> str:
    commands = "".join(command + _format_points(points) for command, points in path.segments)
    style = f'fill="{path.fill or "none"}"'
    if path.stroke:
        style += f' stroke="{path.stroke}" stroke-width="{path.stroke_width:.2f}"'
    if path.dashed:
        style += f' stroke-dasharray="{DASH_LENGTH}"'
    return f'<path {style} d="{commands}"/>'


def _format_text(text: Text) -> str:
    baseline = text.position.imag + BASELINE_OFFSET * text.font_size
    style = ' text-anchor="middle"' * text.centred + ' font-weight="600"' * text.bold
    return (
        f'<text x="{text.position.real:.2f}" y="{baseline:.2f}" font-size="{text.font_size:.2f}" '
        f'fill="{text.text_colour}"{style}>{escape(sanitise_text(text.string))}</text>'
    )


def _format_points(points: Iterable[complex]) -> str:
    return " ".join(f"{point.real:.2f},{point.imag:.2f}" for point in points)
