"""The passages that the report and `who` quote."""

from dataclasses import replace

import pytest

from novel2graph.cli.profile import format_profile
from novel2graph.corrections.redaction import hide_characters
from novel2graph.model import (
    Chapter,
    Character,
    Entity,
    Episode,
    Evidence,
    Quote,
    Relation,
    Span,
    Summary,
)
from novel2graph.output.excerpts import extract_excerpt
from novel2graph.result import from_json, to_json
from novel2graph.series.overview import combine_volumes

TEXT = 'Pell came in. He was _cruel_, and he knew it. "You brute," said Ivy.'


def find_span(text):
    return Span(TEXT.index(text), TEXT.index(text) + len(text))


def build_evidence(text):
    return Evidence(0.9, (find_span(text),))


PELL = Character(
    "pell", "Mr. Pell", {"Pell": 1}, 4, traits=("cruel",),
    evidence={"trait:cruel": build_evidence("cruel")},
)  # fmt: skip
IVY = Character("ivy", "Ivy", {"Ivy": 1}, 1, occupation="Pell's clerk")
RELATION = Relation(
    "pell", "ivy", 1, -0.5, episodes=(Episode(0, 1, -0.5),),
    evidence={"turn:0": build_evidence("brute")},
)  # fmt: skip
SUMMARY = Summary(
    "A test", None, "en", {}, (Chapter("One", 0, len(TEXT)),), (PELL, IVY), (RELATION,),
    entities=(Entity(*find_span("Pell"), "PER", "pell"), Entity(*find_span("Ivy"), "PER", "ivy")),
    quotes=(Quote(*find_span('"You brute,"'), "ivy", "pell"),),
    references=tuple(Entity(*find_span(word), "PER", "pell") for word in ("He", "he", "You")),
    text=TEXT,
)  # fmt: skip


def test_first_pronoun_of_unnamed_character_is_glossed():
    expected = "Described as cruel\n    > He [Mr. Pell] was cruel, and he knew it.\n"
    assert expected in format_profile(SUMMARY, "pell")


def test_pronoun_of_named_character_is_marked_without_gloss():
    pieces = extract_excerpt(SUMMARY, find_span("in. He was"), "en").pieces
    assert [(p.text, p.needs_name) for p in pieces if p.character] == [
        ("Pell", False), ("He", False), ("he", False),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("speaker", "hearer", "expected"),
    [("ivy", "pell", "Ivy to Mr. Pell"), ("ivy", None, "Ivy speaking"), (None, "pell", "")],
)
def test_speaker_is_named(speaker, hearer, expected):
    quote = replace(SUMMARY.quotes[0], speaker=speaker, hearer=hearer)
    summary = replace(SUMMARY, quotes=(quote,))
    assert extract_excerpt(summary, find_span("brute"), "en").speakers == expected
    assert extract_excerpt(summary, find_span("cruel"), "en").speakers == ""


def test_turn_is_printed_with_its_passage():
    expected = 'Turns hostile: One\n    > "You [Mr. Pell] brute," said Ivy. [Ivy to Mr. Pell]'
    assert expected in format_profile(SUMMARY, "ivy")


def test_hidden_character_is_absent_from_occupations_and_references():
    hidden = hide_characters(SUMMARY, {"pell"}, [])
    assert b"pell" not in to_json(hidden).lower()


def test_references_survive_json_and_series():
    assert from_json(to_json(SUMMARY), TEXT) == SUMMARY
    series = combine_volumes([SUMMARY, SUMMARY])
    assert [series.text[r.start : r.end] for r in series.references] == ["He", "he", "You"] * 2
