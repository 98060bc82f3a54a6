"""Text measurement, wrapping and truncation in the bundled fonts."""

import base64
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any, NamedTuple

FONT_DIRECTORY = Path(__file__).parent.parent / "fonts"
LINE_HEIGHT = 1.25
WEB_FONT = "'Novel2graph Inter',Inter,Helvetica,Arial,'Noto Sans CJK SC',sans-serif"
MAX_NAME_LENGTH = 44
# A line may end after a space or a hyphen, or next to a Chinese character (not before a comma).
_UNBREAKABLE_SEGMENT = re.compile(r"(?:[\u3400-\u9fff]|[^\s\u3400-\u9fff-]+|-)[-，、；。]* ?")


class Glyph(NamedTuple):
    font_name: str
    code_point: int
    width: float  # In ems.


@cache
def load_font(name: str) -> Any:
    """Return the bundled font `name` ("regular", "bold" or "chinese") as a HarfBuzz font."""
    import uharfbuzz

    return uharfbuzz.Font(uharfbuzz.Face((FONT_DIRECTORY / f"{name}.ttf").read_bytes()))


@cache
def get_glyph(character: str, bold: bool) -> Glyph:
    """Return the glyph of `character` from the first bundled font that has it, or else a box."""
    for name in ("bold" if bold else "regular", "chinese"):
        font = load_font(name)
        if glyph_id := font.get_nominal_glyph(ord(character)):
            return Glyph(name, ord(character), font.get_glyph_h_advance(glyph_id) / font.face.upem)
    return get_glyph("□", bold)


def sanitise_text(text: str) -> str:
    """Return `text` on one line, without the control characters that no format can hold."""
    single_line = " ".join(text.split())
    if single_line.isprintable():
        return single_line
    invisible_categories = ("Cc", "Cf", "Cs")
    return "".join(
        character
        for character in single_line
        if unicodedata.category(character) not in invisible_categories
        and character not in "\ufffe\uffff"
    )


@lru_cache(maxsize=4096)
def measure_text(text: str, font_size: float, bold: bool = False) -> float:
    """Return the advance width of `text` in points. The fonts have no kerning or ligatures."""
    return font_size * sum(get_glyph(character, bold).width for character in text)


def truncate_text(text: str, font_size: float, max_width: float, bold: bool = False) -> str:
    text = sanitise_text(text)
    if measure_text(text, font_size, bold) <= max_width:
        return text
    text = text[: int(4 * max_width / font_size)]  # No glyph is narrower than 0.25 em.
    while text and measure_text(text + "…", font_size, bold) > max_width:
        text = text[:-1]
    return text.rstrip(" ,;") + "…"


def wrap_text(
    text: str, font_size: float, max_width: float, max_lines: int, bold: bool = False
) -> list[str]:
    """Return `text` as at most `max_lines` lines of `max_width`, the last truncated if needed."""
    lines = [""]
    for segment in _UNBREAKABLE_SEGMENT.findall(sanitise_text(text)):
        is_full = (
            lines[-1] and measure_text((lines[-1] + segment).rstrip(), font_size, bold) > max_width
        )
        if is_full and len(lines) < max_lines:
            lines.append("")
        lines[-1] += segment
    return [truncate_text(line, font_size, max_width, bold) for line in lines if line]


@lru_cache(maxsize=4096)
def wrap_name(name: str) -> tuple[tuple[str, ...], float]:
    """Return `name` in the lines that fit the smallest circle, and its radius in ems.

    >>> wrap_name("Mrs. Ada Whitlock")[0]
    ('Mrs. Ada', 'Whitlock')
    """
    name = sanitise_text(name)
    if len(name) > MAX_NAME_LENGTH:
        name = name[: MAX_NAME_LENGTH - 1] + "…"
    # Each line is penalised: "Ann Lee" reads best on one or two.
    best = min(
        _iterate_line_breaks(name),
        key=lambda lines: _compute_enclosing_radius(lines) + 0.3 * len(lines),
    )
    return best, _compute_enclosing_radius(best)


def _iterate_line_breaks(name: str) -> Iterator[tuple[str, ...]]:
    yield (name,)
    if len(name) < 4:
        return
    segments = [
        word[start : start + 18]
        for word in _UNBREAKABLE_SEGMENT.findall(name)
        for start in range(0, len(word), 18)
    ]
    for count in (1, 2, 3) if len(segments) < 14 else (2,):
        for break_indices in combinations(range(1, len(segments)), count):
            ranges = pairwise((0, *break_indices, len(segments)))
            yield tuple("".join(segments[start:end]).strip() for start, end in ranges)


def _compute_enclosing_radius(lines: tuple[str, ...]) -> float:
    middle = (len(lines) - 1) / 2
    return max(
        abs(complex(measure_text(line, 100) / 200, abs(row - middle) * LINE_HEIGHT + 0.42))
        for row, line in enumerate(lines)
    )


@cache
def build_font_face_css() -> str:
    """Return CSS that embeds the Western Latin fonts, so that a browser needs none installed."""
    return "".join(
        f"@font-face{{font-family:'Novel2graph Inter';font-weight:{weight};src:url(data:font/woff2;"
        f"base64,{base64.b64encode((FONT_DIRECTORY / name).read_bytes()).decode()})}}"
        for name, weight in [("regular.woff2", 400), ("bold.woff2", 600)]
    )
