"""The chart of which characters appear in which volume of a series."""

from collections.abc import Sequence

from novel2graph.languages.captions import load_captions
from novel2graph.model import Character, Summary, get_polarity
from novel2graph.output.drawing import frame, symbols
from novel2graph.output.drawing.frame import HEADER_HEIGHT, MARGIN
from novel2graph.output.drawing.marks import MUTED_COLOUR, Mark, Page, Shape, Text
from novel2graph.output.drawing.paper import get_layout_size
from novel2graph.output.drawing.typography import truncate_text
from novel2graph.output.options import PictureOptions

DEFAULT_ROW_COUNT = 36
_NAME_COLUMN_WIDTH = 140.0
MIN_CELL_SIZE = 15 + 14j
_STRIPE_COLOUR = "#f4f5f7"


def build_appearances_page(
    books: Sequence[Summary], overview: Summary, options: PictureOptions
) -> Page:
    translations = load_captions(overview.locale)
    characters = _select_rows(books, overview, options.top or DEFAULT_ROW_COUNT)
    paper = get_layout_size(options)
    top = HEADER_HEIGHT + 11 * -(-len(books) // 2) + 22
    margins = complex(2 * MARGIN + _NAME_COLUMN_WIDTH, top + MARGIN)
    size = complex(
        max(paper.real, margins.real + MIN_CELL_SIZE.real * len(books)),
        max(paper.imag, margins.imag + MIN_CELL_SIZE.imag * len(characters)),
    )
    table_size = size - margins
    cell = complex(table_size.real / len(books), min(30, table_size.imag / max(1, len(characters))))
    details = [translations["appearances"], frame.format_character_count(len(characters), overview)]
    marks = frame.build_heading(overview, details, size.real)
    marks += frame.build_legend(
        [[*frame.COLOUR_LEGEND, ("dot_area", -4, lambda position: [])]], overview.locale
    )
    marks += _build_volume_list(books, size.real)
    columns = [
        MARGIN + _NAME_COLUMN_WIDTH + (number + 0.5) * cell.real for number in range(len(books))
    ]
    for number, x in enumerate(columns, 1):
        marks.append(Text(complex(x, top - 9), str(number), 9, bold=True, centred=True))
    characters_by_volume = [
        {character.id: character for character in book.characters} for book in books
    ]
    max_mention_counts = [
        max([1, *(character.mentions for character in book.characters)]) for book in books
    ]
    for row, row_character in enumerate(characters):
        y = 1j * (top + (row + 0.5) * cell.imag)
        if row % 2 == 0:
            band = complex(size.real - 2 * MARGIN, cell.imag)
            marks.append(symbols.build_band(size.real / 2 + y, band, _STRIPE_COLOUR))
        marks.append(
            Text(MARGIN + 5 + y, truncate_text(row_character.name, 9, _NAME_COLUMN_WIDTH - 8), 9)
        )
        for x, by_id, max_count in zip(
            columns, characters_by_volume, max_mention_counts, strict=True
        ):
            if character := by_id.get(row_character.id):
                diameter = (min(cell.real, cell.imag) - 1) * (character.mentions / max_count) ** 0.5
                marks += _build_dot(x + y, character, max(3.0, diameter))
    return Page(overview.title, size, tuple(marks))


def _select_rows(books: Sequence[Summary], overview: Summary, max_count: int) -> list[Character]:
    """Return the `max_count` highest-ranked characters over `books`, by first appearance."""
    rank_score: dict[str, float] = {}
    first_volume: dict[str, int] = {}
    for number, book in enumerate(books):
        for rank, character in enumerate(book.characters):
            rank_score[character.id] = rank_score.get(character.id, 0) + 1 / (rank + 2)
            first_volume.setdefault(character.id, number)
    ranked = sorted(overview.characters, key=lambda character: -rank_score[character.id])
    return sorted(ranked[:max_count], key=lambda character: first_volume[character.id])


def _build_volume_list(books: Sequence[Summary], page_width: float) -> list[Mark]:
    rows, column = -(-len(books) // 2), page_width / 2 - MARGIN
    marks: list[Mark] = []
    for number, book in enumerate(books):
        position = complex(MARGIN + number // rows * column, HEADER_HEIGHT + number % rows * 11)
        marks.append(Text(position, str(number + 1), 8.25, bold=True))
        marks.append(
            Text(position + 16, truncate_text(book.title, 8.25, column - 24), 8.25, MUTED_COLOUR)
        )
    return marks


def _build_dot(position: complex, character: Character, diameter: float) -> list[Mark]:
    """Return a dot in the colour of `character`, with its sign inside or, if too small, beside."""
    polarity = get_polarity(character.sentiment)
    if polarity and diameter >= 7:
        return symbols.build_polarity_badge(position, polarity, diameter / 2)
    colour = symbols.get_sentiment_colour(character.sentiment)
    fill = colour if polarity else symbols.compute_fill_colour(0)
    dot = Shape(position, diameter * (1 + 1j), "circle", fill, colour, 0.6)
    bars = {1: [3.5 + 1j, 1 + 3.5j], 0: [], -1: [3.5 + 1j]}[polarity]
    centre = position + diameter / 2 + 3.5
    return [dot, *(symbols.build_band(centre, bar, colour) for bar in bars)]
