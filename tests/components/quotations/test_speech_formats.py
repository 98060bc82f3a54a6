"""Speech without quotation marks: dash dialogue, messages, plays and screenplays."""

import re
from pathlib import Path

import pytest
from components.pipelines import ENGLISH
from components.scenes import annotate_paragraphs, attribute_speakers

from novel2graph.readers import book_from_text, read_book

FIXTURES = Path(__file__).parent / "fixtures"


def annotate_book(book):
    return ENGLISH.discourse.run(ENGLISH.resolve_entities(book))


def get_speeches(annotated):
    text = annotated.document.book.text
    return [(quote.speaker, text[quote.start : quote.end]) for quote in annotated.quotes]


@pytest.mark.parametrize("dash", ["\N{EM DASH}", "\N{EN DASH} ", "- ", "--"])
def test_dash_dialogue_has_all_37_speakers(dash):
    text = (FIXTURES / "dash-dialogue.txt").read_text(encoding="utf-8")
    expected = [
        re.findall("Ivy|Owen|Nora|Silas", line)[-1].lower()
        for line in text.splitlines()
        if line.startswith("—")
    ]
    annotated = annotate_book(book_from_text(text.replace("—", dash)))
    assert len(expected) == 37
    assert [quote.speaker for quote in annotated.quotes] == expected


@pytest.mark.parametrize(
    ("paragraph", "expected"),
    [
        ("—Come in, Tom, Ann says. Shut the door.", ["—Come in, Tom,", "Shut the door."]),
        ("—Come in —said Ann—. Shut the door.", ["—Come in", "Shut the door."]),
        ("— Come in — Ann whispered — and sit.", ["— Come in", "and sit."]),
        ("—Come in, said Ann, we are late.", ["—Come in,", "we are late."]),
        ("—No, Tom says it is shut, Ann admits.", ["—No, Tom says it is shut,"]),
        ("—Well, I said, go, Ann told him.", ["—Well, I said, go,"]),
        ('"Come in"—said Ann—"and sit."', ['"Come in"', '"and sit."']),
        ('"Are you in?" Ann wonders.', ['"Are you in?"']),
    ],
)
def test_tag_is_separated_from_speech(paragraph, expected):
    annotated = annotate_paragraphs("Tom knocked.", paragraph)
    assert get_speeches(annotated) == [("Ann", speech) for speech in expected]


@pytest.mark.parametrize("separator", ["\n\n", "\n"])
@pytest.mark.parametrize("label", ["{}:", "[10:42] {}:", "{} (9:05 PM):", "**{}:**"])
def test_messages_are_speech(label, separator):
    lines = [("Ann", "oh honey"), ("Tom", "dont"), ("Ann", "Call me"), ("Ann", "now")]
    log = separator.join(f"{label.format(name)} {body}" for name, body in lines)
    annotated = annotate_paragraphs('"Wait," said Owen.', log, "The phone went dark.")
    assert get_speeches(annotated) == [("Owen", '"Wait,"'), *lines]


def test_field_labels_are_not_messages():
    paragraphs = ["From: the bank", "Subject: rent", "Ann read it.", "Monday: rain all day."]
    assert attribute_speakers(*paragraphs) == []


def test_screenplay_has_its_own_cast():
    annotated = annotate_book(read_book(FIXTURES / "screenplay.txt"))
    assert {c.name for c in annotated.characters} == {"Alice", "Martin", "Nora", "Crane"}
    assert len(annotated.quotes) == 32
    assert get_speeches(annotated)[1:4] == [
        ("martin", "I know that it is. I have lost the rent."),
        ("alice", "Then we shall have to go to the town."),
        ("martin", "I will get my coat and my hat."),
    ]


def test_play_has_its_own_cast():
    scene = [
        "Enter Nurse and Lord Thorne.",
        "NURSE.\nBy Jupiter, the child is gone,\nOr Cupid has her.",
        "THORNE.\nThen ring the bell.",
        "LADY THORNE.\nBy morning she will come.",
        "ALL.\nAmen.",
        "[Exeunt.]",
    ]
    annotated = annotate_book(book_from_text("\n\n".join(scene * 3)))
    genders = {character.name: character.gender for character in annotated.characters}
    assert genders.keys() == {"Nurse", "Thorne", "Lady Thorne"}
    assert genders["Nurse"] == "female"
