from dataclasses import replace

import pytest

from novel2graph.errors import UsageError
from novel2graph.model import Cutoff, SkippedRange
from novel2graph.readers import book_from_text, cut_book


@pytest.mark.parametrize("up_to", ["2", "II", "two", "Chapter 2"])
def test_cut_equals_truncated_file(sample, up_to):
    front_matter = "Contents\n\nChapter 1\n\nChapter 2\n\nChapter 3\n\nPrologue\n\n"
    text = front_matter + "It rained.\n\n" + sample.build_text() + "THE END\n"
    cut = cut_book(book_from_text(text), up_to)
    truncated = book_from_text(text[: text.rindex("Chapter 3")])
    assert (cut.chapters, cut.paragraphs) == (truncated.chapters, truncated.paragraphs)
    assert cut.up_to == Cutoff(chapter="Chapter 2")
    start = truncated.chapters[0].start
    assert cut.text[:start].isspace() and cut.text[start:] == truncated.text[start:]
    assert sample.list_titles(cut) == ["Prologue", "Chapter 1", "Chapter 2"]


@pytest.mark.parametrize("up_to", ["1", "3", "4"])
def test_front_matter_and_contents_are_blanked(sample, up_to):
    front_matter = "Introduction\n\nThe reader will be sorry when Owen drowns at the end.\n\n"
    contents = "CONTENTS\n\nThe Calm\n\nOwen Drowns\n\n"
    body = sample.build_text()
    text = f"{front_matter}{contents}BOOK ONE\n\n{body}{contents}BOOK TWO\n\n{body}"
    whole = book_from_text(text)
    cut = cut_book(whole, up_to)
    assert "drowns" not in cut.text.lower()
    assert sample.list_paragraphs(cut) == sample.list_paragraphs(whole)[: len(cut.paragraphs)]
    assert cut.text[cut.chapters[-1].start :].startswith(("BOOK", "Chapter"))


def test_next_chapter_link_is_blanked(sample):
    text = sample.build_text().replace("Chapter 3", "Next chapter: Owen Drowns\n\nChapter 3")
    assert "Drowns" not in cut_book(book_from_text(text), "2").text


def test_chapter_is_selected_by_title(sample):
    book = book_from_text("Prologue\n\nIt rained.\n\n" + sample.build_text())
    assert sample.list_paragraphs(cut_book(book, "prologue")) == ("It rained.",)


def test_letters_before_chapter_one_are_not_counted(sample):
    book = book_from_text(
        "Letter 1\n\nCome soon.\n\nLetter 2\n\nCome now.\n\n" + sample.build_text()
    )
    assert sample.list_titles(cut_book(book, "1")) == ["Letter 1", "Letter 2", "Chapter 1"]


def test_restarting_numbers_are_counted_consecutively(sample):
    book = book_from_text(
        f"BOOK ONE\n\n{sample.build_text()}BOOK TWO--the Wreck\n\n{sample.build_text()}"
    )
    assert "Wreck" not in cut_book(book, "3").text
    assert sample.list_titles(cut_book(book, "4"))[-1] == "Book Two, Chapter 1"
    assert cut_book(book, "Book Two, Chapter 1") == cut_book(book, "4")


def test_chapter_is_selected_by_printed_number(sample):
    book = book_from_text(sample.build_text(lambda n, title: f"Chapter {n + 10}"))
    assert sample.list_titles(cut_book(book, "12")) == ["Chapter 11", "Chapter 12"]


@pytest.mark.parametrize("separator", ["\n\n", " "])
def test_percentage_cuts_book_without_headings(sample, separator):
    text = separator.join(sample.paragraphs * 100)
    cut = cut_book(book_from_text(text), "40%")
    assert 0.38 < len(cut.text) / len(text) <= 0.401
    assert cut == replace(book_from_text(text[: len(cut.text)]), up_to=Cutoff(percent=40))
    assert sample.list_titles(cut) == ["Part 1", "Part 2"]


def test_cut_at_end_returns_whole_book(sample):
    book = book_from_text(sample.build_text())
    assert cut_book(book, "100%") == cut_book(book, "3") == book


@pytest.mark.parametrize("up_to", ["0", "4", "-1", "soon", "", "0%", "101%", "nan%", "1%"])
def test_invalid_position_is_refused(sample, up_to):
    with pytest.raises(UsageError, match="--up-to"):
        cut_book(book_from_text(sample.build_text()), up_to)


@pytest.mark.parametrize("up_to", ["2", "II", "Chapter 2", "Part 2"])
def test_synthetic_part_number_is_refused_with_its_percentage(sample, up_to):
    book = book_from_text("\n\n".join(sample.paragraphs * 100))
    assert len(book.chapters) == 5
    with pytest.raises(UsageError, match=r"no chapter headings.*--up-to 40% reads 2 of 5"):
        cut_book(book, up_to)


def test_short_text_without_headings_is_not_chapter_one(sample):
    with pytest.raises(UsageError, match=r"no chapter headings.*40%"):
        cut_book(book_from_text("\n\n".join(sample.paragraphs)), "1")


def test_chapter_before_a_missing_heading_is_refused(sample):
    body = "\n\n".join(sample.paragraphs) + "\n\n"
    text = "".join(f"Chapter {number}\n\n{body}" for number in range(1, 7))
    book = book_from_text(text.replace("Chapter 3\n\n", ""))
    with pytest.raises(UsageError, match="no heading was found for chapter 3"):
        cut_book(book, "2")
    assert len(cut_book(book, "3").paragraphs) == 3 * len(sample.paragraphs)


def test_skipped_ranges_are_blanked_and_clipped(sample):
    book = book_from_text(sample.build_text())
    note = book.paragraphs[1]
    book = replace(
        book,
        paragraphs=tuple(paragraph for paragraph in book.paragraphs if paragraph != note),
        skipped=tuple(sorted([*book.skipped, SkippedRange(*note, "note")])),
    )
    cut = cut_book(book, "2")
    assert "You are early" not in cut.text
    assert SkippedRange(*note, "note") in cut.skipped
    assert max(skipped.end for skipped in cut.skipped) <= len(cut.text) == book.chapters[1].end


def test_only_chapter_of_a_long_book_is_refused(sample):
    book = book_from_text("Chapter 1\n\n" + "\n\n".join(sample.paragraphs * 100))
    with pytest.raises(UsageError, match="Give a percentage"):
        cut_book(book, "1")


def test_first_chapter_without_a_heading_is_chapter_one(sample):
    opening = sample.paragraphs * 5
    text = "\n\n".join([*opening, sample.build_text(lambda number, _: f"Chapter {number + 1}")])
    assert sample.list_paragraphs(cut_book(book_from_text(text), "1")) == opening
