import pytest
from components.scenes import GENDERS_BY_NAME, annotate_paragraphs
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.passages.candidates import (
    MAX_PASSAGE_LENGTH,
    Passage,
    PassageSelector,
    limit_passages,
)


def build_selector(*paragraphs, characters=GENDERS_BY_NAME):
    return PassageSelector(annotate_paragraphs(*paragraphs), characters)


def describe_passages(selector, passages):
    return [(p.a, p.b, selector.annotated.document.get_text(p.tokens)) for p in passages]


def test_relation_passage_is_the_sentence_with_the_kinship_word():
    sentence = "At the station Ivy met her brother Tom."
    selector = build_selector(f"It rained all day. {sentence} The train was late.")
    passages = selector.find_relation_passages()
    assert describe_passages(selector, passages) == [("Ivy", "Tom", sentence)]


def test_relation_passage_includes_the_adjacent_sentence_that_names_a_character():
    text = "Ivy opened the door to Tom. A brother was always welcome in that house."
    selector = build_selector(text)
    assert describe_passages(selector, selector.find_relation_passages()) == [("Ivy", "Tom", text)]


def test_kinship_word_about_a_third_party_has_a_low_priority():
    selector = build_selector(
        '"Tom, the train took my sister away," said Ivy.',
        '"Tom, the train took my sister Nora away," said Ivy.',
    )
    unnamed, *named = selector.find_relation_passages()
    best = max(named, key=lambda passage: passage.priority)
    assert {best.a, best.b} == {"Ivy", "Nora"}
    assert best.priority > unnamed.priority


def test_selector_ignores_characters_that_were_not_requested():
    selector = build_selector("Ivy met her brother Tom.", characters={"Ivy", "Nora"})
    assert selector.find_relation_passages() == []


def test_long_sentence_is_cropped_at_clauses_but_quoted_whole():
    filler = "the wind blew over the long grey marsh, " * 8
    text = f"All night {filler}and Ivy waited for her brother Tom, {filler}until dawn."
    selector = build_selector(text)
    [passage] = selector.find_relation_passages()
    document = selector.annotated.document
    assert len(passage.tokens) <= MAX_PASSAGE_LENGTH
    assert document.words[passage.tokens.start - 1] == document.words[passage.tokens.stop] == ","
    assert document.book.text[slice(*passage.get_sentence_span(document))] == text


def test_conduct_priority_follows_the_strength_of_the_words():
    selector = build_selector("Silas sneered cruelly at Ann.", "Owen thanked Nora.")
    strong, weak = selector.find_conduct_passages()
    assert (strong.a, strong.b, weak.a, weak.b) == ("Silas", "Ann", "Owen", "Nora")
    assert strong.priority > weak.priority


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Owen was a retired army surgeon who hated noise.", "a retired army surgeon"),
        ("Ann, housekeeper at the hall, came in.", "housekeeper at the hall"),
        ("Tom became captain of a whaler.", "captain of a whaler"),
        ("Nora was the cook in those days.", "the cook"),
    ],
)
def test_role_phrase_includes_modifiers_and_complement(text, expected):
    selector = build_selector(text)
    [passage] = selector.find_role_passages()
    assert selector.annotated.document.get_text(passage.attribute) == expected


def test_owner_of_a_role_is_not_a_candidate_for_it():
    assert build_selector("Owen sat down.", "His valet came in.").find_role_passages() == []


def test_limit_keeps_a_minor_pair_beside_a_frequent_one():
    frequent = [Passage(range(t, t + 1), "Ivy", "Tom", t, priority=1) for t in range(10)]
    minor = Passage(range(20, 21), "Ann", "Owen", 20, priority=0.6)
    assert limit_passages([minor, *frequent], 3) == [*frequent[:2], minor]


WORDS = 'Ivy Tom Ann her he I you brother wife cruel kind a doctor of , . " said went'.split()


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS), max_size=120))
def test_every_passage_contains_its_trigger_and_attribute(words):
    selector = build_selector(" ".join(["Ivy came to the house and", *words]))
    for passage in (
        *selector.find_relation_passages(),
        *selector.find_conduct_passages(),
        *selector.find_trait_passages({"kind"}),
        *selector.find_role_passages(),
    ):
        assert {passage.trigger, *(passage.attribute or ())} <= set(passage.tokens)
        assert passage.a != passage.b
