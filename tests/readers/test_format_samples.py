"""Variants of `format_samples/base.txt`, as applications and websites save them."""

from pathlib import Path

import pytest

from novel2graph.errors import BookError
from novel2graph.readers import cut_book, read_book

SAMPLES = Path(__file__).parent / "format_samples"


@pytest.fixture(scope="module")
def base_story(sample):
    return sample.list_paragraphs(read_book(SAMPLES / "base.txt"))


@pytest.mark.parametrize(
    ("filename", "chapter_count"),
    [
        ("ao3-chapter-notes.html", 3),
        ("ao3-epub.epub", 3),
        ("ao3-oneshot.html", 1),
        ("docx-autonumbered-empty-headings.docx", 3),
        ("fb2.fb2", 3),
        ("front-matter-spaced-key.md", 3),
        ("obsidian-comment.md", 3),
        ("scene-break-dashes.md", 3),
    ],
)
def test_story_equals_plain_text(sample, base_story, filename, chapter_count):
    book = read_book(SAMPLES / filename)
    assert sample.list_paragraphs(book) == base_story
    assert len(book.chapters) == chapter_count


@pytest.mark.parametrize(
    ("filename", "author"),
    [
        ("ao3-chapter-notes.html", "Inkpen"),
        ("ao3-epub.epub", "Inkpen"),
        ("ao3-oneshot.html", "Inkpen"),
        ("fb2.fb2", "Jane Doe"),
        ("front-matter-spaced-key.md", None),
    ],
)
def test_title_and_author_are_read(filename, author):
    book = read_book(SAMPLES / filename)
    assert (book.title, book.author) == ("The Salt Road", author)


def test_angle_brackets_stay_text(sample, base_story):
    story = sample.list_paragraphs(read_book(SAMPLES / "angle-bracket-title.md"))
    assert tuple(text.removeprefix("<Title of the song here> ") for text in story) == base_story


def test_chapter_notes_are_skipped_and_reported(sample):
    book = read_book(SAMPLES / "fanfic-chapter-notes.epub")
    notes = "".join(book.text[a:b] for a, b, reason in book.skipped if reason == "author's note")
    assert len(book.chapters) == 5
    for word in ("Marguerite", "Desmond", "Chapter End Notes"):
        assert notes.count(word) == book.text.count(word) > 0


def test_automatic_chapter_number_is_a_cutoff(sample, base_story):
    book = read_book(SAMPLES / "docx-autonumbered-empty-headings.docx")
    assert sample.list_paragraphs(cut_book(book, "1")) == base_story[:6]


def test_hidden_docx_text_is_excluded(sample, base_story):
    assert sample.list_paragraphs(read_book(SAMPLES / "docx-hidden-text.docx")) == (
        *base_story,
        'Later, Captain Inserted came in. "Hello," said Captain Inserted.',
        '"No," said Mr. Struck. Mr. Struck went home.',  # Word displays strikethrough text.
        "She spoke to Nora Bell again.",
    )


def test_pdf_with_invalid_title_is_read(sample):
    assert sample.list_paragraphs(read_book(SAMPLES / "pdf-title-with-lone-surrogate.pdf")) == (
        "Anna Pell met Tom Sayle at the mill, and Anna Pell said good morning.",
    )


def test_odt_without_a_body_is_refused():
    with pytest.raises(BookError, match="OpenDocument file without a text body"):
        read_book(SAMPLES / "odt.odt")
