"""Cutting a book at a phrase."""

import pytest

from novel2graph.errors import UsageError
from novel2graph.readers import book_from_text, cut_book

BOOK = book_from_text("""Chapter 1: The Old Mill Road

Ivy came down to the quay. “I don’t _know_, Mr. Pell--truly,” she
said to the ferry-
man at the café. Then the boat sank.

It rained all day.

Chapter 2: The Wreck

It rained all day. They left by the old mill road, and she said no more.
""")


@pytest.mark.parametrize(
    "phrase",
    [
        '"I don\'t know, Mr. Pell - truly," she said',
        "i dont know mr pell",
        "TRULY—SHE SAID\r\nTO THE FERRYMAN",
        "...man at the cafe...",
        "the quay. I don't",
    ],
)
def test_typed_phrase_cuts_after_its_sentence(phrase):
    cut = cut_book(BOOK, phrase)
    assert cut.text.endswith("at the café.") and cut.paragraphs[-1].end == len(cut.text)
    assert len(cut.chapters) == 1 and cut.up_to.phrase and 0 < cut.up_to.percent < 100


def test_phrase_may_cross_paragraphs():
    assert cut_book(BOOK, "boat sank. It rained").text.endswith("sank.\n\nIt rained all day.")


def test_chapter_name_outranks_phrase():
    assert cut_book(BOOK, "the old mill road") == cut_book(BOOK, "1")


@pytest.mark.parametrize(
    ("phrase", "expected_message"),
    [
        ("it rained all day", "occurs 2 times"),
        ("he said no more", "no such phrase"),
        ("boat sank", "3 or more words"),
    ],
)
def test_ambiguous_absent_or_short_phrase_is_refused(phrase, expected_message):
    with pytest.raises(UsageError, match=expected_message) as raised:
        cut_book(BOOK, phrase)
    assert "Wreck" not in str(raised.value)


@pytest.mark.parametrize("phrase", ["你来得真早", "道:「你來得"])
def test_chinese_phrase_matches_either_script(phrase):
    book = book_from_text("林小梅笑道：“你来得真早。”周大川走了。\n" + "他们回到家里。\n" * 9)
    assert cut_book(book, phrase).text.endswith("真早。”")
