"""Conversion of a `Draft` of any format into a `Book`."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from novel2graph.errors import BookError
from novel2graph.languages.detection import detect_language
from novel2graph.languages.headings import HeadingRules
from novel2graph.languages.language import load_language
from novel2graph.model import Book, LanguageCode, SkippedRange, Span
from novel2graph.readers import skipped
from novel2graph.readers.author_notes import find_note_blocks, split_note_lines
from novel2graph.readers.chapters import build_chapters, build_synthetic_chapters
from novel2graph.readers.content import ContentClassifier
from novel2graph.readers.divisions import find_divisions
from novel2graph.readers.draft import Block, Draft
from novel2graph.readers.gutenberg import find_licence_spans
from novel2graph.readers.headings import Outline
from novel2graph.readers.licences import find_licence_blocks
from novel2graph.readers.paragraphs import find_paragraphs, split_long_paragraph
from novel2graph.readers.paratext import demote_story_headings, find_paratext_blocks
from novel2graph.readers.plays import join_speaker_labels
from novel2graph.readers.title_page import derive_title_from_stem, read_title_page

_LINE_GROUP = re.compile(r"\S(?:.*\S)?(?:[^\S\n]*+\n[^\S\n]*+\S(?:.*\S)?)*+")
_SEPARATOR = re.compile(r"(?:[\W_]|xXx|XxX|oOo|OoO|o0o)++")
_MAX_VERSE_LENGTH = 1500  # Characters. Line breaks in a shorter block are a poem's or an address's.
_MIN_CASE_SAMPLE_LENGTH = 200


def build_book(
    draft: Draft, stem: str, language: LanguageCode | None = None, read_all: bool = False
) -> Book:
    """Return the book in `draft`. The file name `stem` is the fallback for its title.

    `language` is detected if it is None. With `read_all`, only headings and separators are skipped.
    """
    text = draft.text
    if not text.strip():
        raise BookError("it is empty. Check that it was saved or downloaded whole.")
    labelled = [SkippedRange(*span, skipped.LICENCE) for span in find_licence_spans(text)]
    visible = _mask_ranges(text, labelled)
    language = language or detect_language(visible.strip())
    _check_letter_case(visible, language)
    rules = load_language(language).headings
    insertions = [
        SkippedRange(*match.span(), skipped.AUTHOR_NOTE if match.lastgroup else skipped.INSERTION)
        for match in rules.insertion.finditer(visible)
    ]
    visible = _mask_ranges(visible, insertions)
    labelled += insertions
    labelled += (
        SkippedRange(b.start, b.end, b.skip_reason) for b in draft.blocks or () if b.skip_reason
    )

    classifier = ContentClassifier(visible, load_language(language).paratext)
    candidates = split_note_lines(visible, _find_blocks(draft, visible, rules), classifier.rules)
    blocks = list(_drop_separators(visible, candidates))
    outline = Outline(text, join_speaker_labels(text, blocks, rules), rules, classifier)
    for reason, find_indices in (
        (skipped.LICENCE, find_licence_blocks),
        (skipped.AUTHOR_NOTE, find_note_blocks),
    ):
        if indices := find_indices(outline):
            labelled += _label_blocks(outline, dict.fromkeys(indices, reason))
            blocks = [block for index, block in enumerate(outline.blocks) if index not in indices]
            outline = Outline(text, blocks, rules, classifier)

    demote_story_headings(outline)
    divisions = find_divisions(outline)
    page = read_title_page(draft, outline, divisions)
    paratext = find_paratext_blocks(outline, divisions, page.block_count)
    chapters, paragraphs, reasons = build_chapters(outline, divisions, paratext)
    book = Book(
        title=page.title or derive_title_from_stem(stem, rules),
        author=page.author,
        language=language,
        text=text,
        chapters=chapters,
        paragraphs=paragraphs,
        skipped=skipped.find_skipped_ranges(
            text, paragraphs, [*labelled, *_label_blocks(outline, reasons)]
        ),
        has_synthetic_chapters=chapters == build_synthetic_chapters(text, paragraphs, rules),
    )
    book = _include_paratext(book, rules) if read_all else book
    if not book.paragraphs:
        raise BookError("it holds no story. Check that it is the right file.")
    return book


def _check_letter_case(text: str, language: LanguageCode) -> None:
    """Raise BookError if English `text` is all upper case, since names are found by capitals."""
    is_upper_case = text.count("e") * 20 < text.count("E")
    if language == "en" and len(text) > _MIN_CASE_SAMPLE_LENGTH and is_upper_case:
        raise BookError(
            "it is written in capitals only, so names cannot be told from other words. "
            "Use a copy in ordinary upper and lower case."
        )


def _include_paratext(book: Book, rules: HeadingRules) -> Book:
    """Return `book` with its paratext as paragraphs, inside the same chapters."""
    paragraphs, remaining = list(book.paragraphs), []
    for start, end, reason in book.skipped:
        if reason in (skipped.HEADING, skipped.SEPARATOR):
            remaining.append(SkippedRange(start, end, reason))
            continue
        for span in find_paragraphs(book.text[start:end], rules):
            paragraphs += split_long_paragraph(
                book.text, Span(start + span.start, start + span.end)
            )
    paragraphs.sort()
    chapters = list(book.chapters or build_synthetic_chapters(book.text, paragraphs, rules))
    if chapters:
        chapters[0] = replace(chapters[0], start=min(chapters[0].start, paragraphs[0].start))
        chapters[-1] = replace(chapters[-1], end=max(chapters[-1].end, paragraphs[-1].end))
    return replace(
        book,
        chapters=tuple(chapters),
        paragraphs=tuple(paragraphs),
        skipped=skipped.find_skipped_ranges(book.text, paragraphs, remaining),
    )


def _label_blocks(outline: Outline, reasons: dict[int, str]) -> list[SkippedRange]:
    blocks = outline.blocks
    return [SkippedRange(blocks[i].start, blocks[i].end, reason) for i, reason in reasons.items()]


def _mask_ranges(text: str, ranges: Iterable[SkippedRange]) -> str:
    """Return `text` with newlines in place of `ranges`, which preserves every offset."""
    pieces, offset = [], 0
    for start, end, _ in ranges:
        pieces += [text[offset:start], "\n" * (end - start)]
        offset = end
    return "".join([*pieces, text[offset:]])


def _find_blocks(draft: Draft, visible: str, rules: HeadingRules) -> Iterator[Block]:
    """Yield the paragraphs and headings of `draft` that `visible` does not mask."""
    if draft.blocks is None:
        offset = 0
        for start, end in find_paragraphs(visible, rules):
            yield Block(start, end, follows_separator=bool(visible[offset:start].strip()))
            offset = end
        return
    for block in draft.blocks:
        if block.skip_reason:
            continue
        text = visible[block.start : block.end]
        is_long = len(text) > min(_MAX_VERSE_LENGTH, len(visible) / 4)
        if not block.level and "\n" in text and is_long:
            spans = find_paragraphs(text, rules)
        else:
            spans = [Span(*match.span()) for match in _LINE_GROUP.finditer(text)]
        for start, end in spans:
            yield block._replace(start=block.start + start, end=block.start + end)


def _drop_separators(text: str, blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield `blocks` without scene separators, which set `follows_separator` on the next block."""
    follows_separator = False
    for block in blocks:
        is_separator = bool(_SEPARATOR.fullmatch(text, block.start, block.end))
        if not is_separator:
            yield block._replace(follows_separator=True) if follows_separator else block
        follows_separator = is_separator
