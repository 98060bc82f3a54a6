from dataclasses import replace

import pytest

from novel2graph.components.relations.candidates import RelationCandidates
from novel2graph.components.relations.decoding import decode_relations
from novel2graph.components.relations.records import Triple
from novel2graph.components.relations.remarriage import MarriageHistory
from novel2graph.model import Character, Span

GENDERS = {"Ann": "female", "Ivy": "female", "Owen": "male", "Tom": "male"}
CHARACTERS = {name: Character(name, name, {name: 9}, 9, gender) for name, gender in GENDERS.items()}


def decode_rows(*rows, characters=CHARACTERS, **history):
    """Decode rows of (triple, probability, offset of its passage or None) to passage offsets."""
    probabilities, passages = {}, {}
    for text, probability, offset in rows:
        triple = Triple.from_parts(*text.split())
        if probability is not None:
            probabilities[triple] = probability
        if offset is not None:
            passages[triple] = (Span(offset, offset + 1),)
    candidates = RelationCandidates(characters, [], {}, [], {}, None, MarriageHistory(**history))
    return {
        " ".join(prediction.triple): [span.start for span in prediction.evidence.passages]
        for prediction in decode_relations(candidates, probabilities, passages)
    }


def test_a_label_needs_a_passage():
    assert decode_rows(("Ivy spouse Owen", 0.99, None)) == {}
    assert decode_rows(("Ivy spouse Owen", 0.99, 10)) == {"Ivy spouse Owen": [10]}


def test_a_derived_label_has_the_passages_of_its_chain():
    actual = decode_rows(("Ann sibling Owen", 0.99, 10), ("Owen parent Ivy", 0.99, 20))
    assert actual["Ann aunt-or-uncle Ivy"] == [10, 20]


def test_a_derived_label_that_the_model_doubts_is_dropped():
    rows = [("Ann sibling Owen", 0.99, 10), ("Owen parent Ivy", 0.99, 20)]
    assert "Ann aunt-or-uncle Ivy" not in decode_rows(*rows, ("Ann aunt-or-uncle Ivy", 0.2, None))


def test_a_fathers_wife_is_the_mother_only_if_probable_and_his_first():
    rows = [("Ann spouse Owen", 0.99, 10), ("Owen parent Ivy", 0.99, 20)]
    probable = ("Ann parent Ivy", 0.95, None)
    assert decode_rows(*rows, probable)["Ann parent Ivy"] == [10, 20]
    assert "Ann parent Ivy" not in decode_rows(*rows)
    assert "Ann parent Ivy" not in decode_rows(*rows, probable, remarried={"Owen"})


@pytest.mark.parametrize(
    ("history", "has_both"),
    [
        ({}, False),
        ({"dead": {"Ann"}, "needs_both": True}, False),
        ({"dead": {"Ann"}, "remarried": {"Owen"}, "needs_both": True}, True),
        ({"dead": {"Owen"}}, False),
        ({"dead": {"Ann"}}, True),
        ({"remarried": {"Owen"}}, True),
    ],
)
def test_two_spouses_need_evidence_of_two_marriages(history, has_both):
    rows = [
        ("Ivy spouse Owen", 0.99, 10),
        ("Ann spouse Owen", 0.9, 20),
        ("Ann lover Owen", 0.8, 30),
    ]
    expected = {"Ivy spouse Owen", "Ann spouse Owen"} if has_both else {"Ivy spouse Owen"}
    assert decode_rows(*rows, **history).keys() == expected


def test_a_probable_duplicate_is_not_a_second_sibling():
    characters = CHARACTERS | {"Ann": replace(CHARACTERS["Ann"], doubtful_merges={"Ivy": 0.4})}
    rows = [("Ivy sibling Tom", 0.99, 10), ("Ann sibling Tom", 0.9, 20)]
    assert decode_rows(*rows, characters=characters).keys() == {"Ivy sibling Tom"}


def test_a_rare_character_needs_a_higher_probability():
    characters = CHARACTERS | {"Tom": replace(CHARACTERS["Tom"], mentions=2)}
    assert not decode_rows(("Ivy spouse Tom", 0.8, 10), characters=characters)
    assert decode_rows(("Ivy spouse Tom", 0.95, 10), characters=characters)


def test_a_married_couple_with_no_passage_is_not_labelled_as_lovers():
    assert decode_rows(("Ivy spouse Owen", 0.98, None), ("Ivy lover Owen", 0.98, 20)) == {}


def test_a_doubtful_marriage_backs_off_to_lover():
    actual = decode_rows(("Ivy spouse Owen", 0.5, 10), ("Ivy lover Owen", 0.95, 20))
    assert actual == {"Ivy lover Owen": [20]}


def test_a_doubtful_kind_backs_off_to_relative():
    rows = [("Owen parent Tom", 0.55, 10), ("Owen aunt-or-uncle Tom", 0.44, 20)]
    assert decode_rows(*rows) == {"Owen relative Tom": [10]}
    assert decode_rows(rows[0]) == {}


def test_a_stated_divorce_replaces_the_marriage():
    actual = decode_rows(("Ivy spouse Owen", 0.95, 10), ("Ivy former-spouse Owen", None, 20))
    assert actual == {"Ivy former-spouse Owen": [20]}
