"""Reading of a file into a `Book`: its text, and the offsets of its chapters and paragraphs."""

import os
from dataclasses import replace

from novel2graph.errors import prefix_errors
from novel2graph.files import check_encoding
from novel2graph.model import Book
from novel2graph.readers.book import build_book
from novel2graph.readers.cutting import cut_book
from novel2graph.readers.draft import Draft, normalise_text
from novel2graph.readers.formats import read_draft
from novel2graph.readers.joining import read_joined_book
from novel2graph.readers.skipped import compute_skipped_share
from novel2graph.readers.sources import Source, find_sources

__all__ = [
    "Source",
    "book_from_text",
    "compute_skipped_share",
    "cut_book",
    "find_sources",
    "read_book",
]


def read_book(
    source: Source | str | os.PathLike[str], encoding: str | None = None, read_all: bool = False
) -> Book:
    """Return the book in `source`, of any format. `encoding` overrides detection for text formats.

    With `read_all`, front matter, back matter and notes are analysed too.

    Raises BookError, whose one line names the file, the cause and the remedy.
    """
    check_encoding(encoding)
    source = Source.from_argument(source)
    if source.parts:
        return read_joined_book(source, encoding, read_all)
    data = source.read()
    with prefix_errors(source.name):
        return build_book(read_draft(data, source.suffix, encoding), source.stem, read_all=read_all)


def book_from_text(text: str, title: str | None = None) -> Book:
    """Return the book in `text`, parsed as plain text. `title` overrides the detected title.

    >>> book_from_text("Chapter 1\\n\\nAnn ran.\\n\\nChapter 2\\n\\nTom hid.").chapters[1]
    Chapter(title='Chapter 2', start=21, end=40)
    """
    with prefix_errors(title or "the text"):
        book = build_book(Draft(normalise_text(text)), "")
    return replace(book, title=title) if title else book
