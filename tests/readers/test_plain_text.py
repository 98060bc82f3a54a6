import textwrap
import unicodedata

import pytest

from novel2graph.readers import book_from_text

HEADER = (
    "The Project Gutenberg eBook of The Mill Key\n\n"
    "Title: THE KEY OF THE MILL\n\nAuthor: Ann Lee\n\n"
    "*** START OF THE PROJECT GUTENBERG EBOOK THE MILL KEY ***\n\nProduced by Tom Hale\n\n"
)
FOOTER = "*** END OF THE PROJECT GUTENBERG EBOOK THE MILL KEY ***\n\nWrite to Greg Nash for more.\n"


def wrap_text(text, lines="\n", paragraphs="\n\n", indent="", width=60):
    blocks = (textwrap.wrap(block, width, initial_indent=indent) for block in text.split("\n\n"))
    return paragraphs.join(lines.join(block) for block in blocks)


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"lines": "\r\n", "paragraphs": "\r\n\r\n"},
        {"lines": "\r", "paragraphs": "\r\r"},
        {"lines": " \n", "paragraphs": "\n \xa0\n"},
        {"lines": "\n\n", "paragraphs": "\n\n\n\n"},
        {"lines": "\n\n", "paragraphs": "\n\n", "indent": "\t"},
        {"paragraphs": "\n", "indent": "    "},
        {"paragraphs": "\n", "width": 72},
        {"width": 999},
        {"width": 999, "paragraphs": "\n"},
        {"width": 999, "paragraphs": "\n\n\n\n", "indent": "\t"},
    ],
    ids=str,
)
def test_every_layout_gives_the_same_paragraphs(sample, layout):
    book = sample.read_content(wrap_text(sample.build_text(), **layout))
    assert sample.list_paragraphs(book) == sample.paragraphs
    assert len(book.chapters) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_common_encodings_are_detected(sample, encoding):
    assert sample.read_content(sample.build_text().encode(encoding)).text == sample.build_text()


def test_explicit_encoding_overrides_detection(sample):
    data = sample.build_text().encode("mac-roman")
    assert sample.read_content(data, encoding="mac-roman").text == sample.build_text()


def test_text_is_normalised_to_nfc_without_soft_hyphens(sample):
    full_text = HEADER + sample.build_text() + FOOTER
    saved = (
        unicodedata.normalize("NFD", full_text).replace("Mara", "Ma\xadra").replace("\n", "\r\n")
    )
    book = sample.read_content(saved)
    assert book.text == full_text
    assert sample.list_paragraphs(book) == sample.paragraphs
    assert (book.title, book.author, book.language) == ("The Key of the Mill", "Ann Lee", "en")


def test_concatenated_books_with_licences_are_all_read(sample):
    book = book_from_text(
        (HEADER.replace("Produced by Tom Hale", "") + sample.build_text() + FOOTER) * 3
    )
    assert sample.list_paragraphs(book) == sample.paragraphs * 3
    assert len(book.chapters) == 9


@pytest.mark.parametrize(
    "heading",
    [
        lambda n, title: f"{n}. {title}",
        lambda n, title: "I" * n,
        lambda n, title: f"{'I' * n}.\n\n{title.upper()}",
        lambda n, title: f"{n}\n\nI Go to Sea",
        lambda n, title: f"Chapter the {['First', 'Second', 'Third'][n - 1]}",
        lambda n, title: f"{['ONE', 'TWO', 'THREE'][n - 1]}",
        lambda n, title: f"        CHAPTER {'I' * n}.\n        {title}",
        lambda n, title: f"CHAPTER {n}\n\nConclusion",
        lambda n, title: f"CHAPTER {n}\n\nIntroduction",
        lambda n, title: f"Chapter Twenty-{['One', 'Two', 'Three'][n - 1]}: {title}",
        lambda n, title: f"{n + 3}. {title}",
        lambda n, title: f"## Chapter {n}",
        lambda n, title: f"_Chap. {n}._",
        lambda n, title: f"- {n} -",
        lambda n, title: ["Chapter 1", "II", "3. Home Again"][n - 1],
        lambda n, title: title,
        lambda n, title: f"\n\n{title.upper()}",
    ],
)
def test_each_style_of_heading_gives_one_chapter_each(sample, heading):
    book = book_from_text(sample.build_text(heading))
    assert len(book.chapters) == 3
    assert sample.list_paragraphs(book) == sample.paragraphs


@pytest.mark.parametrize(
    "front",
    [
        "CONTENTS\n\nChapter 1\nChapter 2\nChapter 3",
        "Contents\n\nChapter 1\n\nChapter 2\n\nChapter 3\n\nEpilogue",
        "Chapter 1\n\nThe Ferry\n\nChapter 2\n\nThe Salt Road\n\nChapter 3\n\nHome Again",
        "Contents\n\nI. The Ferry . . . . 1\nII. Salt . . . . 9\n\nFor Edna Moss, who waited.",
        "Chapter 1\n\nChapter 2\n\nChapter 3\n\nEDITOR'S PREFACE\n\n" + "Edna Moss was born. " * 99,
        "PART ONE\n\nChapter 1\nChapter 2\n\nPART TWO\n\nChapter 3",
        "Copyright 1999 by Ann Lee. All rights reserved.\n\nFor Edna Moss, who waited.",
    ],
    ids=lambda front: front[:30],
)
def test_front_matter_adds_no_chapter_and_no_story(sample, front):
    book = book_from_text(f"THE MILL KEY\n\nby Ann Lee\n\n{front}\n\n{sample.build_text()}")
    assert sample.list_titles(book) == ["Chapter 1", "Chapter 2", "Chapter 3"]
    assert sample.list_paragraphs(book) == sample.paragraphs
    assert (book.title, book.author) == ("The Mill Key", "Ann Lee")


@pytest.mark.parametrize(
    "back",
    [
        "THE END\n\nPrinted by Tom Hale and Sons.",
        "About the Author\n\nAnn Lee lives by the sea.",
        "Transcriber's Notes:\n\nTom Hale mended the spelling.",
        "[Illustration: Edna Moss\n\nat the gate [1]]\n\n[Footnote 1: So says Tom Hale.]",
        "[1] So says Tom Hale.",
        "Next chapter: Tom Hale Drowns\n\nPrevious chapter: The Ferry\n\nNext Chapter »",
    ],
)
def test_back_matter_captions_and_notes_are_not_story(sample, back):
    assert sample.list_paragraphs(book_from_text(sample.build_text() + back)) == sample.paragraphs


def test_footnote_number_is_removed_from_title(sample):
    book = book_from_text(sample.build_text(lambda n, title: f"Chapter {n}. {title} [{n + 5}]"))
    assert sample.list_titles(book)[1] == "Chapter 2. The Salt Road"


def test_story_before_the_first_chapter_is_kept(sample):
    opening = "We sat round the fire while Edna Moss told us what follows. " * 9
    book = book_from_text(
        f"{opening}\n\nPrologue\n\nIt rained.\n\n{sample.build_text()}Epilogue\n\nIt stopped."
    )
    assert sample.list_titles(book) == [
        "Opening",
        "Prologue",
        "Chapter 1",
        "Chapter 2",
        "Chapter 3",
        "Epilogue",
    ]
    assert sample.list_paragraphs(book) == (
        opening.strip(),
        "It rained.",
        *sample.paragraphs,
        "It stopped.",
    )


def test_volumes_may_restart_their_numbering(sample):
    book = book_from_text(f"VOLUME I\n\n{sample.build_text()}VOLUME II\n\n{sample.build_text()}")
    assert sample.list_titles(book)[2:4] == ["Volume I, Chapter 3", "Volume II, Chapter 1"]
    assert book.text[book.chapters[3].start :].startswith("VOLUME II")


def test_subsections_and_quoted_letters_are_not_chapters(sample):
    inner = (
        "I\n\nIt rained.\n\nII\n\nLetter 1\n\nCome soon.\n\nIII\n\nIt stopped.\n\nIV\n\nThey left."
    )
    book = book_from_text(sample.build_text(lambda n, title: f"CHAPTER {'I' * n}\n\n{inner}"))
    assert sample.list_titles(book) == ["Chapter I", "Chapter II", "Chapter III"]


@pytest.mark.parametrize(
    "line",
    ["Chapter two was dull.", "Part one, she thought, was done.", "“TOM!”", "I ran.", "Two."],
)
def test_sentence_is_not_a_heading(sample, line):
    book = book_from_text(
        sample.build_text().replace("Owen said nothing.", f"{line}\n\nOwen left.")
    )
    assert len(book.chapters) == 3
    assert line in sample.list_paragraphs(book)


@pytest.mark.parametrize(
    "text",
    [
        "Mara ran.\nOwen hid.",
        "Mara!\n\nShe ran.",
        "By then Mara was gone.",
        "Chapter 1. Mara ran off.",
    ],
)
def test_short_text_is_read_from_first_word(sample, text):
    assert " ".join(sample.list_paragraphs(book_from_text(text))) == " ".join(text.split())


def test_single_line_book_is_split_into_equal_parts_between_quotations(sample):
    text = " ".join(sample.paragraphs * 100)
    book = book_from_text(text)
    assert " ".join(sample.list_paragraphs(book)) == text
    assert all(piece.count("“") == piece.count("”") for piece in sample.list_paragraphs(book))
    sizes = [chapter.end - chapter.start for chapter in book.chapters]
    assert sample.list_titles(book) == [f"Part {n}" for n in range(1, 6)]
    assert max(sizes) < 1.2 * min(sizes)


def test_text_without_punctuation_is_split_at_spaces(sample):
    text = "and then they walked on " * 3000
    fragments = sample.list_paragraphs(book_from_text(text))
    assert len(fragments) == 3
    assert " ".join(fragments) == text.strip()


@pytest.mark.parametrize("after_label", [" ", "\n", "\n\n"])
def test_speaker_labels_are_merged_with_speeches(sample, after_label):
    speeches = ["MARA. Who goes there?\nSpeak up.", "OWEN. A friend.\nPut down the lamp."] * 3
    scene = "\n\n".join(speech.replace(". ", f".{after_label}", 1) for speech in speeches)
    book = book_from_text("".join(f"ACT {act}\n\nSCENE I.\n\n{scene}\n\n" for act in ["I", "II"]))
    assert sample.list_titles(book) == ["Act I, Scene I", "Act II, Scene I"]
    assert (
        sample.list_paragraphs(book) == tuple(" ".join(speech.split()) for speech in speeches) * 2
    )


@pytest.mark.parametrize(
    ("page", "title", "author"),
    [
        ("O'HARA'S WAR OF THE ROSES\n\nBY\n\nANN MCKAY.", "O'Hara's War of the Roses", "Ann McKay"),
        ("Salt, by Ann Lee", "Salt", "Ann Lee"),
        ("Death by Water", "Death by Water", None),
        ("HENRY VIII\n\nAnn Lee", "Henry VIII", "Ann Lee"),
        ("Salt\n\nSecond Edition", "Salt", None),
        ("", "Untitled", None),
    ],
)
def test_title_and_author_are_parsed_from_title_page(sample, page, title, author):
    book = book_from_text(f"{page}\n\n{sample.build_text()}")
    assert (book.title, book.author) == (title, author)
