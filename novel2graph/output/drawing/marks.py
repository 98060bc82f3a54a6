"""The marks of a page. Lengths are in points; a position is `x + y * 1j`, from the top left."""

from dataclasses import dataclass
from typing import Literal

ShapeKind = Literal["circle", "square", "diamond", "hexagon", "star", "band"]
Polyline = tuple[complex, ...]

A4 = 595 + 842j
TEXT_COLOUR = "#1b1f24"
MUTED_COLOUR = "#59616b"
RULE_COLOUR = "#d5d9de"
BACKGROUND_COLOUR = "#ffffff"


@dataclass(frozen=True, slots=True)
class Shape:
    """A filled outline with centred `text_lines`. `character` is the id of its character."""

    position: complex
    size: complex
    form: ShapeKind
    fill: str
    outline: str
    stroke_width: float = 1.0
    text_lines: tuple[str, ...] = ()
    font_size: float = 9.0
    text_colour: str = TEXT_COLOUR
    character: str | None = None


@dataclass(frozen=True, slots=True)
class Line:
    """Polylines, with an arrowhead at `arrow_tip`.

    There are several where the line is interrupted by a label or by another line.
    """

    polylines: tuple[Polyline, ...]
    colour: str
    stroke_width: float = 1.0
    dashed: bool = False
    arrow_tip: complex | None = None
    label: str = ""
    label_position: complex = 0j
    characters: tuple[str, str] | None = None
    text_colour: str = MUTED_COLOUR


@dataclass(frozen=True, slots=True)
class Text:
    """One line of text. `position` is the middle of its left edge, or its centre if `centred`."""

    position: complex
    string: str
    font_size: float
    text_colour: str = TEXT_COLOUR
    bold: bool = False
    centred: bool = False


Mark = Shape | Line | Text


@dataclass(frozen=True, slots=True)
class Box:
    corner: complex
    size: complex


@dataclass(frozen=True, slots=True)
class Page:
    """Marks in painting order, except that all shapes are painted over all lines.

    The paper has `scale` points for each unit of `size` and of the marks.
    """

    title: str
    size: complex
    marks: tuple[Mark, ...]
    scale: float = 1.0

    @property
    def paper_size(self) -> tuple[int, int]:
        return round(self.size.real * self.scale), round(self.size.imag * self.scale)
