import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.descriptors import MentionTable

TRAITS = {"kind", "brave", "sly", "wicked", "hardened"}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Pell had always been very kind to the cook.", {"is": "kind"}),
        ("Pell was a kind, brave man, though poor.", {"is": "a kind, brave man"}),
        ("Pell, a sly fellow, came in.", {"is": "a sly fellow"}),
        ("Pell, who was sly, came in.", {"is": "sly"}),
        ("Pell was hardened.", {"is": "hardened"}),
        ("That wretch Pell laughed.", {"called": "wretch", "does": "laughed"}),
        ("Then the wicked Pell laughed.", {"called": "wicked", "does": "laughed"}),
        ("The town thought Pell sly.", {"undergoes": "The town thought", "is": "sly"}),
        ("Pell's cold eyes were shut.", {"has": "cold eyes"}),
        ("Pell kicked the dog when it barked.", {"does": "kicked the dog"}),
        ("Pell was kicking the dog.", {"does": "kicking the dog"}),
        ("Pell was cruelly robbed by thieves.", {"undergoes": "cruelly robbed"}),
        ("The thieves hated Pell.", {"undergoes": "The thieves hated"}),
    ],
)
def test_each_phrase_has_its_slot(annotate_text, sentence, expected):
    annotated = annotate_text(sentence, {"Pell": "male"})
    table = MentionTable.from_document(annotated, TRAITS)
    assert {
        slot: annotated.document.get_text(tokens)
        for slot in table.phrases
        for index, tokens in table.find_phrases(slot)
        if index == 0
    } == expected


def test_a_speech_tag_stops_at_the_quotation_marks(annotate_text):
    annotated = annotate_text('"Go away," said Pell coldly, "and stay away."', {"Pell": "male"})
    table = MentionTable.from_document(annotated, TRAITS)
    assert table.is_speech_tag[0]
    assert annotated.document.get_text(range(*table.windows[:, 0])) == "said Pell coldly,"


WORDS = ["Pell", "Pell's", "he", "her", "you", "was", "not", "kindly", "sly", "the", ",", ".", '"']


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.sampled_from(WORDS), max_size=14))
def test_phrases_stay_within_mention_window(annotate_text, words):
    annotated = annotate_text(" ".join(["So", "Pell", *words]), {"Pell": "male"})
    table = MentionTable.from_document(annotated, TRAITS)
    assert annotated.mentions
    for index, tokens in table.find_phrases(*table.phrases):
        window = range(*table.windows[:, index])
        assert set(tokens) <= set(window) - set(annotated.mentions[index].tokens)
