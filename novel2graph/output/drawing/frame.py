"""The title, legend and character notes around a picture."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from novel2graph.languages.captions import load_captions
from novel2graph.languages.language import load_language
from novel2graph.model import Character, Locale, Relation, Summary, get_polarity
from novel2graph.output.descriptions import describe_characters, describe_cutoff
from novel2graph.output.drawing import symbols
from novel2graph.output.drawing.marks import (
    BACKGROUND_COLOUR,
    MUTED_COLOUR,
    RULE_COLOUR,
    Box,
    Line,
    Mark,
    Page,
    Shape,
    ShapeKind,
    Text,
)
from novel2graph.output.drawing.selection import is_family
from novel2graph.output.drawing.typography import (
    measure_text,
    sanitise_text,
    truncate_text,
    wrap_text,
)

MARGIN = 34.0
HEADER_HEIGHT = 108.0  # The title and the legend.
SMALL_FONT_SIZE = 7.5
_NOTE_HEIGHT = 36.0

Symbol = Callable[[complex], Sequence[Mark]]  # Returns the symbol's marks at a position.
LegendEntry = tuple[str, float, Symbol]  # A caption key, and the width of the symbol.


def _build_shape_entry(
    key: str,
    width: float,
    size: complex,
    form: ShapeKind,
    fill: str = BACKGROUND_COLOUR,
    outline: str = MUTED_COLOUR,
    stroke_width: float = 0.8,
) -> LegendEntry:
    return key, width, lambda position: [Shape(position, size, form, fill, outline, stroke_width)]


def build_line_entry(key: str, sentiment: float, dashed: bool = False) -> LegendEntry:
    """Return the legend entry for the caption `key`, with a line in the style of `sentiment`."""
    return key, 18, lambda position: [symbols.build_legend_line(position, sentiment, dashed)]


COLOUR_LEGEND: list[LegendEntry] = [
    ("positive", 9, lambda position: symbols.build_polarity_badge(position, 1)),
    ("negative", 9, lambda position: symbols.build_polarity_badge(position, -1)),
    _build_shape_entry(
        "unclear", 9, 8 + 8j, "circle", symbols.compute_fill_colour(0), symbols.GREY, 1.0
    ),
]


def build_heading(summary: Summary, details: Iterable[str | None], page_width: float) -> list[Mark]:
    title, max_width = summary.title, page_width - 2 * MARGIN
    size = next(
        (size for size in (24, 21, 18) if measure_text(title[:200], size, True) <= max_width), 15
    )
    subtitle = " · ".join(detail for detail in details if detail)
    lines = wrap_text(title, size, max_width, 2, bold=True)[::-1]
    # The cutoff comes first and in bold, so that a long subtitle cannot displace it.
    cutoff = truncate_text(
        describe_cutoff(summary.up_to, summary.locale), 9, max_width * 0.7, bold=True
    )
    indent = measure_text(cutoff, 9, True) + 10 if cutoff else 0
    return [
        *(Text(MARGIN + 46j - 18j * row, line, size, bold=True) for row, line in enumerate(lines)),
        *([Text(MARGIN + 68j, cutoff, 9, bold=True)] if cutoff else []),
        Text(
            MARGIN + indent + 68j, truncate_text(subtitle, 9, max_width - indent), 9, MUTED_COLOUR
        ),
    ]


def format_character_count(shown: int, summary: Summary) -> str:
    total = len(summary.characters)
    key = "shown" if shown < total else "one_shown" if total == 1 else "all_shown"
    return load_captions(summary.locale)[key].format(shown=shown, total=total)


def format_chapter_count(summary: Summary) -> str | None:
    """Return the chapter count of `summary`, or None if it is partial or has no headings."""
    chapters = summary.chapters
    first_part_title = load_language(summary.locale).headings.part_title.format(1)
    if summary.up_to or len(chapters) < 2 or chapters[0].title == first_part_title:
        return None
    return load_captions(summary.locale)["chapters"].format(count=len(chapters))


def add_footer(page: Page, text: str) -> Page:
    """Return `page` with `text` centred in its bottom margin."""
    position = complex(page.size.real / 2, page.size.imag - 22)
    return replace(page, marks=(*page.marks, Text(position, text, 7, MUTED_COLOUR, centred=True)))


def build_notice(message: str, page_size: complex) -> Text:
    return Text(page_size / 2 - 80j, message, 12, MUTED_COLOUR, centred=True)


def build_legend(rows: Sequence[Sequence[LegendEntry]], language: Locale) -> list[Mark]:
    marks: list[Mark] = []
    for number, row in enumerate(rows):
        position = complex(MARGIN, 85 + 14 * number)
        for key, symbol_width, symbol in row:
            caption = load_captions(language)[key]
            marks += symbol(position + symbol_width / 2)
            marks.append(Text(position + symbol_width + 4, caption, SMALL_FONT_SIZE, MUTED_COLOUR))
            position += symbol_width + 4 + measure_text(caption, SMALL_FONT_SIZE) + 12
    return marks


def list_character_legend(characters: Sequence[Character]) -> list[LegendEntry]:
    """Return the legend entries for colours, genders and the other symbols of `characters`."""
    entries = [
        *COLOUR_LEGEND,
        _build_shape_entry("female", 9, 8 + 8j, "circle"),
        _build_shape_entry("male", 9, 7.4 + 7.4j, "band"),
    ]
    if any(character.gender == "nonbinary" for character in characters):
        entries.append(_build_shape_entry("nonbinary", 10, 10 + 10j, "diamond"))
    if any(character.gender == "unknown" for character in characters):
        entries.append(_build_shape_entry("unknown", 9, 9 + 8j, "hexagon"))
    if any(character.narrator for character in characters):
        entries.append(("narrator", 10, _build_narrator_symbol))
    if any(character.newcomer for character in characters):
        entries.append(("newcomer", 10, lambda position: [symbols.build_star(position)]))
    return entries


def list_relation_legend(
    relations: Sequence[Relation], greyscale: bool = False
) -> list[LegendEntry]:
    entries = [
        build_line_entry("warm_signed" if greyscale else "warm", 0.8),
        build_line_entry("hostile", -0.8),
        build_line_entry("plain", 0),
    ]
    if any(map(is_family, relations)):
        entries.append(build_line_entry("family", 0, dashed=True))
    if any(is_family(relation) and get_polarity(relation.sentiment) < 0 for relation in relations):
        entries.append(build_line_entry("strained", -0.8, dashed=True))
    return [*entries, ("scales", -4, lambda position: [])]


def _build_narrator_symbol(position: complex) -> list[Mark]:
    return [
        Shape(position, size * (1 + 1j), "circle", BACKGROUND_COLOUR, MUTED_COLOUR, 0.7)
        for size in (10, 6)
    ]


def build_notes(summary: Summary, characters: Sequence[Character], box: Box) -> list[Mark]:
    """Return a short note on each of the first `characters`, in columns that fill `box`."""
    columns = int(box.size.real // 170)
    column_width = (box.size.real + 12) / columns
    positions = [
        box.corner + complex(column * column_width, 12 + row * _NOTE_HEIGHT)
        for row in range(int(box.size.imag // _NOTE_HEIGHT))
        for column in range(columns)
    ]
    marks: list[Mark] = [Line(((box.corner, box.corner + box.size.real),), RULE_COLOUR, 0.6)]
    descriptions = describe_characters(summary)
    for character, position in zip(characters, positions, strict=False):
        description = descriptions[character.id] or describe_companion(summary, character)
        marks += _build_note(summary, character, description, position, column_width - 12)
    return marks


def describe_companion(summary: Summary, character: Character) -> str:
    """Return a label that names the other end of the heaviest relation of `character`, or ""."""
    for relation in summary.relations:
        if relation.weight and character.id in (ends := (relation.source, relation.target)):
            other = next(c for c in summary.characters if c.id in ends and c.id != character.id)
            return load_captions(summary.locale)["mostly_with"].format(name=other.name)
    return ""


def _build_note(
    summary: Summary, character: Character, description: str, position: complex, max_width: float
) -> list[Mark]:
    translations = load_captions(summary.locale)
    name = truncate_text(character.name, 8.25, max_width, bold=True)
    marks: list[Mark] = [Text(position, name, 8.25, bold=True)]
    name_width = measure_text(name, 8.25, bold=True) + 4
    aliases = select_aliases(character)
    while aliases:
        alias_text = translations["also"].format(
            names=load_language(summary.locale).wording.comma.join(aliases)
        )
        if name_width + measure_text(alias_text, 6.75) <= max_width:
            marks.append(Text(position + name_width + 0.5j, alias_text, 6.75, MUTED_COLOUR))
            break
        aliases.pop()
    for row, line in enumerate(_fit_two_lines(description, max_width, summary.locale), 1):
        marks.append(Text(position + row * 9.6j + 0.8j, line, SMALL_FONT_SIZE, MUTED_COLOUR))
    return marks


def _fit_two_lines(description: str, max_width: float, language: Locale) -> list[str]:
    """Return `description` in two lines, dropping final clauses of its longest part to fit."""
    rules = load_language(language).wording
    parts = [part.split(rules.comma) for part in description.split(rules.semicolon)]
    while True:
        description = rules.semicolon.join(rules.comma.join(part) for part in parts)
        reducible = [part for part in parts if len(part) > 1]
        if len(wrap_text(description, SMALL_FONT_SIZE, max_width, 3)) < 3 or not (
            reducible or parts[1:]
        ):
            return wrap_text(description, SMALL_FONT_SIZE, max_width, 2)
        (max(reducible, key=lambda part: len("".join(part))) if reducible else parts).pop()


def select_aliases(character: Character) -> list[str]:
    """Return the frequent aliases of `character` that its name does not imply."""
    known = [character.name]
    min_count = max(2, sum(character.aliases.values()) / 100)
    for alias, count in sorted(character.aliases.items(), key=lambda item: -item[1]):
        last_word = alias.rpartition(" ")[2]
        if count >= min_count and not any(
            _has_word(name.lower(), last_word.lower()) or name in alias for name in known
        ):
            known.append(sanitise_text(alias))
    return known[1:4]


def _has_word(name: str, word: str) -> bool:
    return word in (name.split() if " " in name else name)
