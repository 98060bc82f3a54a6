from dataclasses import replace
from itertools import pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.errors import BookError
from novel2graph.readers import book_from_text, cut_book

LINES = [
    "Chapter 1", "CHAPTER II. The Mill", "Chapter 3", "Letter 1", "I", "II", "1", "2",
    "3. Salt", "0", "# Salt",
    "BOOK ONE", "Part 2", "Prologue", "Epilogue", "Contents", "PREFACE", "NOTES", "THE END", "by",
    "Ann Lee", "THE MILL", "Home Again", "* * *", "[Illustration: a", "]", "[1] A note.", "MARA.",
    "Mara ran.", "“Stop,” said Owen.", "It was a long way to the mill and they", "walked on. " * 30,
    "*** START OF THE PROJECT GUTENBERG EBOOK ***", "*** END OF THE PROJECT GUTENBERG EBOOK ***",
    "第一回 渡口", "第二章", "卷一", "明远笑道：“你来了。”" * 9, "<h1>", "</h1>", "<p>", "<br>",
    "<pre>",
]  # fmt: skip
GAPS = ["\n\n", "\n\n", "\n\n\n\n", "\n", "\r\n  ", " "]
fragments = st.tuples(st.sampled_from(LINES) | st.text(max_size=4), st.sampled_from(GAPS)).map(
    "".join
)
texts = st.lists(fragments, max_size=25).map("".join)
seeded_settings = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def assert_valid_offsets(book):
    assert book.chapters
    assert book.paragraphs
    assert all(a.end == b.start for a, b in pairwise(book.chapters))
    assert all(0 <= chapter.start < chapter.end <= len(book.text) for chapter in book.chapters)
    assert all(a.end <= b.start for a, b in pairwise(book.paragraphs))
    for start, end in book.paragraphs:
        assert book.text[start:end] == book.text[start:end].strip() != ""
        assert any(chapter.start <= start and end <= chapter.end for chapter in book.chapters)


@seeded_settings
@given(texts, st.sampled_from([".txt", ".html", ".md"]))
def test_offsets_are_in_range_and_in_order(sample, text, suffix):
    try:
        book = sample.read_content(text, suffix, "utf-8")
    except BookError:
        return
    assert_valid_offsets(book)
    cut = cut_book(book, "100%")
    assert_valid_offsets(cut)
    assert all(
        actual in (original, " ") for actual, original in zip(cut.text, book.text, strict=False)
    )
    assert all(cut.text[start:end] == book.text[start:end] for start, end in cut.paragraphs)


@seeded_settings
@given(
    st.lists(st.integers(1, 4), min_size=1, max_size=6),
    st.sampled_from(["Chapter {}", "{}"]),
    st.data(),
)
def test_chapters_are_counted_and_truncated_exactly(sample, lengths, heading, data):
    chapters = [
        "\n\n".join([heading.format(number), *sample.paragraphs[:length], ""])
        for number, length in enumerate(lengths, 1)
    ]
    book = book_from_text("".join(chapters))
    assert [book.text[chapter.start : chapter.end] for chapter in book.chapters] == chapters
    read_count = data.draw(st.integers(1, len(chapters)))
    truncated = replace(cut_book(book, str(read_count)), up_to=None)
    assert truncated == book_from_text("".join(chapters[:read_count]))
