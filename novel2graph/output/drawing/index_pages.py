"""The alphabetical who's who of a guide, in two columns."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

from novel2graph.languages.captions import load_captions
from novel2graph.languages.language import load_language
from novel2graph.lookup import compute_search_key
from novel2graph.model import Character, Locale, Summary, get_polarity
from novel2graph.output.descriptions import describe_characters
from novel2graph.output.drawing import frame, symbols
from novel2graph.output.drawing.frame import MARGIN
from novel2graph.output.drawing.marks import MUTED_COLOUR, RULE_COLOUR, Line, Mark, Page, Text
from novel2graph.output.drawing.typography import measure_text, truncate_text, wrap_text
from novel2graph.output.excerpts import Excerpt, cite_position, extract_excerpt, find_first_mention

MAX_ENTRY_COUNT = 60  # Besides the characters who are drawn.
MIN_MENTION_COUNT = 5
MAX_QUOTATION_LINE_COUNT = 3
MAX_QUOTATION_LENGTHS = {"en": 170, "zh": 80}  # The characters that fit those lines.
_TOP, _BOTTOM_MARGIN, _GUTTER, _INDENT = 104.0, 46.0, 22.0, 16.0
_NAME_SIZE, _TEXT_SIZE, _QUOTATION_SIZE = 9.5, 8.5, 7.75
_LEADING, _ENTRY_GAP = 1.3, 7.0


class _Entry(NamedTuple):
    """`marks` are relative to the entry's top left corner."""

    sort_key: str
    marks: Sequence[Text | frame.Symbol]
    height: float


def build_index_pages(
    overview: Summary, volumes: Sequence[Summary], drawn_ids: Collection[str], size: complex
) -> list[Page]:
    """Return pages of `size` for the main characters of `overview` and those in `drawn_ids`.

    `volumes` supply the first appearances. For a single book it is `[overview]`.
    """
    characters = [
        character
        for rank, character in enumerate(overview.characters)
        if character.id in drawn_ids
        or (rank < MAX_ENTRY_COUNT and character.mentions >= MIN_MENTION_COUNT)
    ]
    width = (size.real - 2 * MARGIN - _GUTTER) / 2
    entries = sorted(_build_entries(overview, volumes, characters, width), key=lambda e: e.sort_key)
    columns = _fill_columns(entries, size.imag - _TOP - _BOTTOM_MARGIN)
    details = [
        overview.author,
        load_captions(overview.locale)["index"],
        frame.format_character_count(len(characters), overview),
    ]
    header = frame.build_heading(overview, details, size.real)
    header += frame.build_legend([frame.COLOUR_LEGEND[:2]], overview.locale)
    corner = complex(MARGIN, _TOP)
    header.append(Line(((corner - 8j, corner - 8j + size.real - 2 * MARGIN),), RULE_COLOUR, 0.6))
    pages = []
    for left, right in batched(columns, 2, strict=True):
        marks = (*_place_column(left, corner), *_place_column(right, corner + width + _GUTTER))
        pages.append(Page(overview.title, size, (*header, *marks)))
    return pages


def format_index_name(name: str, language: Locale) -> str:
    """Return `name` with the word first under which a reader would look for it.

    >>> [format_index_name(n, "en") for n in ("Mr. Pell", "Lady Ann de Vere", "the Cook", "Ivy")]
    ['Pell, Mr.', 'de Vere, Lady Ann', 'Cook, the', 'Ivy']
    """
    words = name.split()
    if language != "en" or len(words) < 2:
        return name
    if words[0].lower() == "the":
        return f"{' '.join(words[1:])}, the"
    parts = load_language(language).names.parse_name(name)
    has_suffix = "of" in words or "the" in words or parts.generation or len(parts.surname) == 1
    if has_suffix or name.endswith(".") or not (parts.surname or parts.title):
        return name
    start = next((n for n, word in enumerate(words) if n and word.islower()), len(words) - 1)
    return f"{' '.join(words[start:])}, {' '.join(words[:start])}"


def _compute_sort_key(heading: str, language: Locale) -> str:
    """Return the key that orders `heading` word by word, and a Chinese one by its pinyin."""
    if language.startswith("zh"):
        from pypinyin import lazy_pinyin

        # Each character follows its syllable, so that the bearers of one surname are adjacent.
        return " ".join(map("!".join, zip(lazy_pinyin(heading, errors=list), heading, strict=True)))
    return "  ".join(" ".join(map(compute_search_key, p.split())) for p in heading.split(","))


def _build_entries(
    overview: Summary, volumes: Sequence[Summary], characters: Sequence[Character], width: float
) -> Iterator[_Entry]:
    """Yield an entry for each of `characters`, and cross-references from their aliases."""
    language = overview.locale
    captions, rules = load_captions(language), load_language(language).wording
    descriptions = describe_characters(overview)
    name_size = _NAME_SIZE * (1.25 if language.startswith("zh") else 1)  # Chinese has no bold.
    for character in characters:
        heading = format_index_name(character.name, language)
        aliases = frame.select_aliases(character)
        description = descriptions[character.id] or frame.describe_companion(overview, character)
        citation, quotation = _describe_first_appearance(volumes, character.id)
        alias_text = captions["also"].format(names=rules.list_comma.join(aliases))
        paragraphs = [
            (Text(0, heading, name_size, bold=True), 2),
            (Text(0, alias_text if aliases else "", _TEXT_SIZE, MUTED_COLOUR), 2),
            (Text(0, description[:1].upper() + description[1:], _TEXT_SIZE), 5),
            (Text(0, citation, _QUOTATION_SIZE), 2),
            (Text(0, quotation, _QUOTATION_SIZE, MUTED_COLOUR), MAX_QUOTATION_LINE_COUNT),
        ]
        marks: list[Text | frame.Symbol] = []
        height = 0.0
        for text, max_lines in paragraphs:
            size = text.font_size
            for line in wrap_text(text.string, size, width - _INDENT, max_lines, text.bold):
                position = complex(_INDENT, height + size * _LEADING / 2)
                marks.append(replace(text, string=line, position=position))
                height += size * _LEADING
        if polarity := get_polarity(character.sentiment):
            marks.append(_build_badge(polarity, name_size))
        yield _Entry(_compute_sort_key(heading, language), marks, height + _ENTRY_GAP)
        prefix_length = 1 if language.startswith("zh") else 3
        for alias in (format_index_name(alias, language) for alias in aliases):
            if alias[:prefix_length].lower() != heading[:prefix_length].lower():
                yield _build_cross_reference(alias, heading, language, width)


def _build_badge(polarity: int, name_size: float) -> frame.Symbol:
    offset = complex(symbols.BADGE_RADIUS, name_size * _LEADING / 2)
    return lambda corner: symbols.build_polarity_badge(corner + offset, polarity)


def _build_cross_reference(alias: str, heading: str, language: Locale, width: float) -> _Entry:
    name = truncate_text(alias, _TEXT_SIZE, width / 2, bold=True)
    start = complex(_INDENT, _TEXT_SIZE * _LEADING / 2)
    end = start + measure_text(name, _TEXT_SIZE, bold=True) + 5
    target = load_captions(language)["see"].format(name=heading)
    marks = [
        Text(start, name, _TEXT_SIZE, bold=True),
        Text(end, truncate_text(target, _TEXT_SIZE, width - end.real), _TEXT_SIZE, MUTED_COLOUR),
    ]
    return _Entry(_compute_sort_key(alias, language), marks, _TEXT_SIZE * _LEADING + _ENTRY_GAP)


def _describe_first_appearance(volumes: Sequence[Summary], character_id: str) -> tuple[str, str]:
    """Return the citation and the text of the first mention of `character_id`. Each may be ""."""
    for volume in volumes:
        if mention := find_first_mention(volume, character_id):
            citation = cite_position(volume, mention.start, volume.locale, len(volumes) > 1)
            excerpt = extract_excerpt(
                volume, mention, volume.locale, MAX_QUOTATION_LENGTHS[volume.language]
            )
            return (
                citation and load_captions(volume.locale)["first_named"].format(position=citation),
                _format_quotation(excerpt) if excerpt else "",
            )
    return "", ""


def _format_quotation(excerpt: Excerpt) -> str:
    """Return the text of `excerpt`, with the mark that an unclosed quotation lacks."""
    text = re.sub(r"[,;:，；：]…$", "…", "".join(piece.text for piece in excerpt.pieces))
    marks = re.findall("[“”]", text)
    return "“" * (marks[:1] == ["”"]) + text + "”" * (marks[-1:] == ["“"])


def _fill_columns(entries: Sequence[_Entry], max_height: float) -> list[list[_Entry]]:
    """Return `entries` in an even number of columns, of which the last two are balanced."""
    columns: list[list[_Entry]] = []
    for entry in entries:
        if not columns or _sum_heights([*columns[-1], entry]) > max_height + _ENTRY_GAP:
            columns.append([])
        columns[-1].append(entry)
    if len(columns) % 2:
        columns.append([])
    while columns and _sum_heights(columns[-2][:-1]) >= _sum_heights(
        columns[-2][-1:] + columns[-1]
    ):
        columns[-1].insert(0, columns[-2].pop())
    return columns


def _sum_heights(entries: Sequence[_Entry]) -> float:
    return sum(entry.height for entry in entries)


def _place_column(entries: Sequence[_Entry], corner: complex) -> Iterator[Mark]:
    for entry in entries:
        for mark in entry.marks:
            if isinstance(mark, Text):
                yield replace(mark, position=corner + mark.position)
            else:
                yield from mark(corner)
        corner += 1j * entry.height
