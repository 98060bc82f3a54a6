"""Symbols for characters and sentiment. Each colour has a redundant cue for greyscale printing."""

import numpy as np
from numpy.typing import NDArray

from novel2graph.model import Character, Gender, get_polarity
from novel2graph.output.drawing.marks import (
    BACKGROUND_COLOUR,
    MUTED_COLOUR,
    Line,
    Mark,
    Shape,
    ShapeKind,
)
from novel2graph.output.drawing.typography import wrap_name

Points = NDArray[np.complex128]

BLUE, RED, GREY, GOLD = "#2166ac", "#b2182b", "#8a9199", "#e39b0b"
FORMS: dict[Gender, ShapeKind] = {
    "female": "circle",
    "male": "square",
    "nonbinary": "diamond",
    "unknown": "hexagon",
}
# Width and height at radius 1, chosen for about equal areas.
_SIZES: dict[ShapeKind, complex] = {
    "circle": 2 + 2j,
    "square": 1.8 + 1.8j,
    "diamond": 2.5 + 2.5j,
    "hexagon": 2.2 + 1.905j,
}
MAX_CORNER_RADIUS = 12.0  # As in Graphviz. A small square's is a third of its side.
BADGE_RADIUS = 4.3
NARRATOR_RING_WIDTH = 3.0
MAX_NAME_RADIUS_RATIO = 0.92  # The fraction of a radius that a name may fill, less 2 pt.


def get_sentiment_colour(sentiment: float | None) -> str:
    return (GREY, BLUE, RED)[get_polarity(sentiment)]


def tint_colour(colour: str, strength: float) -> str:
    """Return `colour` blended with white. A `strength` of 1 leaves it unchanged."""
    channels = (round(255 + (channel - 255) * strength) for channel in bytes.fromhex(colour[1:]))
    return "#" + bytes(channels).hex()


def compute_fill_colour(sentiment: float | None) -> str:
    strength = 0.16 + 0.28 * abs(sentiment or 0) if get_polarity(sentiment) else 0.13
    return tint_colour(get_sentiment_colour(sentiment), strength)


def compute_line_colour(sentiment: float | None) -> str:
    strength = 0.6 + 0.28 * abs(sentiment or 0) if get_polarity(sentiment) else 0.68
    return tint_colour(get_sentiment_colour(sentiment), strength)


def compute_signed_distance(points: Points, form: ShapeKind, radius: float) -> NDArray[np.float64]:
    """Return the signed distance of `points` from a shape centred on the origin."""
    x, y = np.abs(points.real), np.abs(points.imag)
    half = _SIZES[form] * radius / 2
    distance: NDArray[np.float64]
    if form == "square":
        corner = min(MAX_CORNER_RADIUS, half.real * 2 / 3)
        x, y = x - half.real + corner, y - half.real + corner
        distance = np.hypot(x.clip(0), y.clip(0)) + np.maximum(x, y).clip(None, 0) - corner
    elif form == "diamond":
        distance = 0.707 * (x + y - half.real)
    elif form == "hexagon":
        distance = np.maximum(y, 0.866 * x + y / 2) - half.imag
    else:
        distance = np.hypot(x, y) - radius
    return distance


def find_boundary_point(form: ShapeKind, radius: float, direction: complex) -> complex:
    """Return where a ray from the centre in `direction` leaves the shape."""
    ray: Points = (
        np.linspace(0.8, 1.3, 51, dtype=np.complex128) * radius * direction / abs(direction)
    )
    return complex(ray[np.abs(compute_signed_distance(ray, form, radius)).argmin()])


def compute_name_font_size(name: str, radius: float) -> float:
    """Return the font size, in steps of 0.75 pt, at which `name` fits a node of `radius`."""
    max_size = (MAX_NAME_RADIUS_RATIO * radius - 2) / wrap_name(name)[1]
    cjk_scale = 1.2 if max(name, default="") >= "\u3400" else 1.0
    return max(3.0, min(max_size, cjk_scale * (3.2 + 0.225 * radius)) // 0.75 * 0.75)


def build_character_marks(
    character: Character,
    position: complex,
    radius: float,
    badge_directions: tuple[complex, complex],
) -> list[Mark]:
    """Return the node and badges of `character`. `badge_directions` are two free directions."""
    form, outline_colour = FORMS[character.gender], get_sentiment_colour(character.sentiment)
    marks: list[Mark] = []
    if character.narrator:
        size = _SIZES[form] * (radius + NARRATOR_RING_WIDTH)
        marks.append(Shape(position, size, form, BACKGROUND_COLOUR, outline_colour))
    body = Shape(
        position,
        _SIZES[form] * radius,
        form,
        compute_fill_colour(character.sentiment),
        outline_colour,
        stroke_width=1.2,
        text_lines=wrap_name(character.name)[0],
        font_size=compute_name_font_size(character.name, radius),
        character=character.id,
    )
    marks.append(body)
    if polarity := get_polarity(character.sentiment):
        offset = find_boundary_point(form, radius + 1.5, badge_directions[0])
        marks += build_polarity_badge(position + offset, polarity)
    if character.newcomer:
        marks.append(
            build_star(position + find_boundary_point(form, radius + 2, badge_directions[1]))
        )
    return marks


def build_polarity_badge(
    position: complex, polarity: int, radius: float = BADGE_RADIUS
) -> list[Mark]:
    """Return a disc with a plus sign if `polarity` is positive, or else a minus sign."""
    bars = [1.1 + 0.26j, 0.26 + 1.1j] if polarity > 0 else [1.1 + 0.26j]
    colour, scale = get_sentiment_colour(polarity), min(radius, 5)
    disc = Shape(position, radius * (2 + 2j), "circle", colour, BACKGROUND_COLOUR, stroke_width=0.8)
    return [disc, *(build_band(position, bar * scale, BACKGROUND_COLOUR) for bar in bars)]


def build_band(position: complex, size: complex, colour: str) -> Shape:
    """Return a rectangle of `size` that is filled with `colour` and has no outline."""
    return Shape(position, size, "band", colour, colour, stroke_width=0)


def build_star(position: complex) -> Shape:
    return Shape(position, 12.6 + 12j, "star", GOLD, BACKGROUND_COLOUR, stroke_width=0.6)


def build_zigzag(points: Points, stroke_width: float) -> Points:
    """Return `points` as a zigzag, the genogram symbol for hostility."""
    arc_lengths = np.concatenate([[0], np.abs(np.diff(points)).cumsum()])
    vertex_count = max(3, round(arc_lengths[-1] / (3.6 + 0.9 * stroke_width)))
    steps = np.linspace(0, arc_lengths[-1], vertex_count + 1)
    centreline = np.interp(steps, arc_lengths, points)
    tangent = np.gradient(centreline)
    amplitude = (0.9 + 0.25 * stroke_width) * (-1.0) ** np.arange(vertex_count + 1)
    amplitude[[0, -1]] = 0
    vertices: Points = centreline + 1j * amplitude * tangent / np.abs(tangent)
    return vertices


def build_legend_line(position: complex, sentiment: float | None, dashed: bool = False) -> Line:
    """Return a short line for the legend, centred on `position`."""
    points = np.array([position - 9, position + 9])
    polyline = build_zigzag(points, 0.4) if get_polarity(sentiment) < 0 and not dashed else points
    colour = MUTED_COLOUR if dashed and not sentiment else compute_line_colour(sentiment)
    return Line((tuple(polyline),), colour, 1.5, dashed)
