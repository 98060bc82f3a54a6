"""Contract tests for entity recognizers. The optional engines run on tiny models."""

from itertools import pairwise

import pytest

from novel2graph.components.ner.bert import BertRecognizer
from novel2graph.components.ner.stanza import StanzaRecognizer
from novel2graph.components.tokenization import tokenize_book
from novel2graph.readers import book_from_text

ENGINES = [pytest.param(name, marks=pytest.mark.extras) for name in ("stanza", "bert")]
STORY = (
    "Mara Voss met Mr. Pell in Tarnwick. Ivy thanked Mrs. Pell on Monday.\n\n"
    "Owen took _Mara's_ hand. Hush, said Ivy to Owen\nPell.\n\n* * *\n\n"
    "Mrs. Pell met   Mara in Tarnwick.\n\n"
)
PEOPLE = ["Mara Voss", "Mr. Pell", "Ivy", "Mrs. Pell", "Owen", "Mara", "Ivy", "Owen\nPell"]
CHINESE_STORY = "沈青禾在云州遇见陆远。陆远看着沈姑娘。\n\n"


def create_recognizer(request, language):
    if request.param == "stanza":
        return StanzaRecognizer(language, request.getfixturevalue("stanza_directory"))
    if request.param == "bert":
        return BertRecognizer(language, str(request.getfixturevalue("bert_directory") / language))
    from novel2graph.components.ner.builtin import BuiltinRecognizer

    return BuiltinRecognizer.load(language)


@pytest.fixture(scope="module", params=["builtin", *ENGINES])
def recognizer(request):
    return create_recognizer(request, "en")


@pytest.fixture(scope="module", params=ENGINES)
def chinese_recognizer(request):
    return create_recognizer(request, "zh")


def find_surface_forms(text, recognizer, kind="PER"):
    document = tokenize_book(book_from_text(text, title="Trial"))
    spans = [
        document.get_span(name.tokens)
        for name in recognizer.find_entities(document)
        if name.type == kind
    ]
    return [document.book.text[start:end] for start, end in spans]


def test_recognizer_name_identifies_engine(recognizer):
    assert recognizer.name.startswith(("builtin", "stanza-", "bert-"))


def test_person_spans_include_titles_with_exact_offsets(recognizer):
    assert find_surface_forms(STORY * 3, recognizer) == [*PEOPLE, "Mrs. Pell", "Mara"] * 3


def test_locations_exclude_weekdays(recognizer):
    assert find_surface_forms(STORY * 3, recognizer, "LOC") == ["Tarnwick"] * 6


@pytest.mark.parametrize(
    "text", [STORY, "Owen 🙂 met\tZoë\u00a0Pell \x96 <Ivy> R&D\u200b \ufffd in İzmir. \x01 Mr."]
)
def test_spans_are_sorted_disjoint_within_sentences_and_deterministic(recognizer, text):
    document = tokenize_book(book_from_text(STORY + text, title="Trial"))
    entities = recognizer.find_entities(document)
    assert entities and list(entities) == list(recognizer.find_entities(document))
    assert all(a.tokens.stop <= b.tokens.start for a, b in pairwise(entities))
    assert all(name.tokens[-1] in document.get_sentence(name.tokens[0]) for name in entities)
    assert {name.type for name in entities} <= {"PER", "LOC", "ORG"}


def test_text_without_names_yields_no_entities(recognizer):
    assert find_surface_forms("hand in hand.", recognizer) == []


def test_long_document_is_not_truncated(recognizer):
    text = "Ivy met Mara in Tarnwick.\n\n" * 1100 + "Ivy thanked Mr. Pell on Monday."
    assert find_surface_forms(text, recognizer) == ["Ivy", "Mara"] * 1100 + ["Ivy", "Mr. Pell"]


def test_chinese_spans_include_trailing_title(chinese_recognizer):
    assert (
        find_surface_forms(CHINESE_STORY * 3, chinese_recognizer)
        == ["沈青禾", "陆远", "陆远", "沈姑娘"] * 3
    )
    assert find_surface_forms(CHINESE_STORY, chinese_recognizer, "LOC") == ["云州"]
