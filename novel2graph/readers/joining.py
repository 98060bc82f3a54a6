"""Reading of one book that is stored as a file for each chapter."""

from collections import Counter
from dataclasses import replace
from itertools import accumulate, pairwise

from novel2graph.errors import prefix_errors
from novel2graph.languages.detection import detect_language
from novel2graph.languages.headings import HeadingRules
from novel2graph.languages.language import load_language
from novel2graph.model import Book, Chapter, SkippedRange, Span
from novel2graph.readers import limits
from novel2graph.readers.book import build_book
from novel2graph.readers.formats import read_draft
from novel2graph.readers.sources import Source
from novel2graph.readers.title_page import derive_title_from_stem

_FILE_SEPARATOR = "\n\n"


def read_joined_book(source: Source, encoding: str | None, read_all: bool) -> Book:
    """Return the book made of `source.parts`, each of which gives at least one chapter.

    Each part is parsed alone, so a note that ends one file cannot extend into the next.
    """
    drafts = []
    for part in source.parts:
        content = part.read()
        with prefix_errors(part.name):
            drafts.append(read_draft(content, part.suffix, encoding))
    text = _FILE_SEPARATOR.join(draft.text for draft in drafts)
    with prefix_errors(source.name):
        limits.check_limit(len(text), limits.MAX_TEXT_LENGTH, "characters")
        language = detect_language(text.strip())  # One short chapter may be too little for this.
    books = []
    for part, draft in zip(source.parts, drafts, strict=True):
        with prefix_errors(part.name):
            books.append(build_book(draft, part.stem, language, read_all=read_all))

    rules = load_language(language).headings
    title_counts = Counter(book.title for book in books)
    offsets = accumulate((len(book.text + _FILE_SEPARATOR) for book in books), initial=0)
    headings: list[tuple[str, int]] = []
    paragraphs: list[Span] = []
    skipped: list[SkippedRange] = []
    for part, book, offset in zip(source.parts, books, offsets, strict=False):
        # A title that several files share is the book's, from their metadata.
        title = book.title if title_counts[book.title] == 1 else None
        part_headings = _list_headings(book, title, derive_title_from_stem(part.stem, rules), rules)
        headings += [(heading, start + offset) for heading, start in part_headings]
        paragraphs += [Span(start + offset, end + offset) for start, end in book.paragraphs]
        skipped += [r._replace(start=r.start + offset, end=r.end + offset) for r in book.skipped]
    story_end = len(text) - len(books[-1].text) + books[-1].chapters[-1].end
    return replace(
        books[0],
        title=derive_title_from_stem(source.stem, rules),
        author=next((book.author for book in books if book.author), None),
        text=_FILE_SEPARATOR.join(book.text for book in books),
        chapters=tuple(
            Chapter(title, start, end)
            for (title, start), (_, end) in pairwise([*headings, ("", story_end)])
        ),
        paragraphs=tuple(paragraphs),
        skipped=tuple(skipped),
        has_synthetic_chapters=False,
    )


def _list_headings(
    book: Book, title: str | None, file_title: str, rules: HeadingRules
) -> list[tuple[str, int]]:
    """Return the title and start offset of each chapter of the file `book`.

    "Chapter 2.md" headed "The Mill" gives "Chapter 2: The Mill", so that --up-to finds its number.
    """
    is_numbered = any(rules.chapter.fullmatch(chapter.title) for chapter in book.chapters)
    if rules.chapter.fullmatch(file_title) and not is_numbered:
        return [(file_title if title in (None, file_title) else f"{file_title}: {title}", 0)]
    if book.has_synthetic_chapters:
        return [(title or file_title, 0)]
    return [(chapter.title, chapter.start) for chapter in book.chapters]
