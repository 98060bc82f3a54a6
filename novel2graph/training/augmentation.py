"""Variants of an annotated novel: a short opening, and a longer one that may have other names."""

import random
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from novel2graph.languages.english.names.parts import GIVEN_NAMES, parse_name
from novel2graph.languages.language import load_language
from novel2graph.model import Book
from novel2graph.readers import book_from_text
from novel2graph.training.annotations import Annotation

SHORT_LENGTHS = (2_000, 6_000, 15_000, 25_000)  # characters
LONG_LENGTHS = (40_000, 60_000, 100_000)
RENAMED_SHARE = 0.4
_SYLLABLES = (
    "a ba bo chu da di el fa gar ha i ja ka ken ki lu ma min mo na ngo nu o pri ra ro sa shi ta "
    "thu un va vren wu xi ya yo zan"
).split()


def generate_variants(book: Book, annotation: Annotation) -> Iterator[tuple[Book, Annotation]]:
    """Yield seeded variants of `book`, each with its annotation."""
    generator = random.Random(annotation.book)
    if len(book.text) < max(LONG_LENGTHS):
        return
    yield _truncate_book(book, generator.choice(SHORT_LENGTHS)), annotation
    opening = _truncate_book(book, generator.choice(LONG_LENGTHS))
    if book.language != "en" or generator.random() >= RENAMED_SHARE:
        yield opening, annotation
        return
    text = "\n\n".join(book.text[start:end] for start, end in opening.paragraphs)
    replacements = _draw_replacements(annotation, generator)
    rename = partial(
        re.sub, r"\b[A-Z]\w+", lambda match: replacements.get(match[0].lower(), match[0])
    )
    table: dict[str, Any] = dict(annotation.table)
    table["characters"] = {person: rename(row) for person, row in table["characters"].items()}
    table["non_characters"] = rename(table.get("non_characters", ""))
    yield book_from_text(rename(text)), Annotation(table)


def invent_name(generator: random.Random) -> str:
    return "".join(generator.choices(_SYLLABLES, k=generator.randint(2, 3))).title()


def _truncate_book(book: Book, length: int) -> Book:
    end = book.paragraphs[0].start + length
    paragraphs = tuple(span for span in book.paragraphs if span.start < end)
    return replace(book, paragraphs=paragraphs)


def _draw_replacements(annotation: Annotation, generator: random.Random) -> dict[str, str]:
    """Return a listed or an invented name for each word of the names in `annotation`.

    A word keeps its spelling if that links it to another, as a nickname's does.
    """
    parsed = [parse_name(name) for names in annotation.names.values() for name in names]
    words = {word for parts in parsed if not parts.epithet for word in parts.words}
    list_formal_names = load_language("en").names.find_formal_names
    linked = {
        word
        for one in words
        for other in words - {one}
        if other in list_formal_names(one) or one[:3] == other[:3]
        for word in (one, other)
    }
    replacements: dict[str, str] = {}
    for word in sorted(words - linked):
        name = invent_name(generator).lower()
        if word in GIVEN_NAMES and generator.random() < 0.5:
            name = generator.choice([n for n, g in GIVEN_NAMES.items() if g == GIVEN_NAMES[word]])
        if name not in words and name.title() not in replacements.values():
            replacements[word] = name.title()
    return replacements
