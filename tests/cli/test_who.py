from dataclasses import replace

import pytest

from novel2graph.cli import main
from novel2graph.cli.matches import format_matches
from novel2graph.cli.profile import format_profile
from novel2graph.model import Chapter, Character, Entity, Evidence, Relation, Span, Summary

OPENING = """Chapter 1

Elizabeth Pell, the daughter of Mr. Pell, kept the ferry. Elizabeth Pell was lively and kind.

"Is the boat ready, Lizzy?" said Mr. Pell.

"Yes, Papa," said Elizabeth.

"Then call the others, Lizzy," said Mr. Pell.

Elizabeth ran up the bank with her sister Nora. Nora laughed.

"Wait for me, Lizzy," said Nora.

"Be quick, Nora," said Elizabeth.

"""
ENDING = """Chapter 2

Owen Finch came to the ferry in May. Owen Finch was a miller.

"Good morning," said Owen.

"Good morning, Owen," said Elizabeth.

In the autumn Owen married Elizabeth.
"""


@pytest.fixture(scope="module", name="book")
def write_book(tmp_path_factory):
    path = tmp_path_factory.mktemp("who") / "ferry.txt"
    path.write_text(OPENING + ENDING, encoding="utf-8")
    return str(path)


def test_who_prints_kinship_aliases_first_mention_and_evidence(book, capsys):
    assert main(["who", "lizzy", book]) == 0
    first, *rest = capsys.readouterr().out.splitlines()
    assert first.startswith("Elizabeth Pell: daughter of Mr. Pell, wife of Owen Finch, sister of N")
    text = "\n".join(rest)
    assert "Lizzy (3)" in text
    assert "First named in Chapter 1" in text
    assert "Mr. Pell: father (" in text
    assert "> In the autumn Owen married Elizabeth. [Chapter 2]" in text


def test_who_quotes_no_overlapping_passages():
    text = "Ann smiled. Ann thanked Bob and Cy."
    characters = tuple(Character(name, name, {name: 1}, 1) for name in ("Ann", "Bob", "Cy"))
    relations = tuple(
        Relation("Ann", other, 1, 0.5, evidence={"sentiment": Evidence(1, (Span(start, 35),))})
        for other, start in (("Bob", 0), ("Cy", 12))
    )
    summary = Summary("Thanks", None, "en", {}, (), characters, relations, (), (), text)
    assert format_profile(summary, "Ann").count("thanked") == 1


def test_who_omits_text_after_up_to(book, capsys):
    assert main(["who", "Lizzy", book, "--up-to", "1"]) == 0
    output = capsys.readouterr().out
    assert "daughter of Mr. Pell" in output
    assert "Owen" not in output


def test_who_reads_json_result_without_quotations(book, tmp_path, capsys):
    assert main([book, "--format", "json", "--out", str(tmp_path)]) == 0
    capsys.readouterr()
    assert main(["who", "Nora", str(tmp_path / "ferry.json")]) == 0
    output = capsys.readouterr().out
    assert "sister of Elizabeth Pell" in output
    assert ">" not in output


@pytest.mark.parametrize(
    ("name", "expected_message"),
    [("Lizy", 'Did you mean "Lizzy"?'), ("Zoltan", "novel2graph cast"), (" ", "name is empty")],
)
def test_unknown_name_is_usage_error_with_suggestion(book, capsys, name, expected_message):
    assert main(["who", name, book]) == 2
    output = capsys.readouterr()
    assert expected_message in output.err
    assert not output.out


def test_missing_book_is_reported_instead_of_unknown_name(tmp_path, capsys):
    assert main(["who", "Lizzy", str(tmp_path / "lost.txt")]) == 1
    stderr = capsys.readouterr().err
    assert "lost.txt" in stderr
    assert "nobody" not in stderr


def test_who_lists_every_match(book, capsys):
    assert main(["who", "pell", book]) == 0
    profile, others = capsys.readouterr().out.split('"pell" also matches\n')
    assert profile.startswith("Elizabeth Pell") and others.startswith("  Mr. Pell (")


def test_who_finds_a_place_and_people_of_any_volume():
    text = "Ann rode to _Mill Lane_. Bob waved."
    first = Summary(
        "One",
        None,
        "en",
        {},
        (Chapter("I", 0, 25), Chapter("II", 25, 35)),
        (Character("a", "Ann", {"Ann": 1}, 1),),
        (),
        (Entity(0, 3, "PER", "a"), Entity(13, 22, "LOC")),
        (),
        text,
    )
    second = replace(
        first, title="Two", characters=(Character("a", "Mrs. Roe", {"Mrs. Roe": 1}, 1),)
    )
    place = format_matches("mill lane", [first, second])
    assert place.startswith("Mill Lane: a place") and "Named near Ann (1)" in place
    assert "> Ann rode to Mill Lane. [Two, Chapter I]" in place
    person = format_matches("Roe", [first, second])
    assert "In One: 1 mention" in person and "In Two: 1 mention" in person
