from collections import Counter
from itertools import combinations

import pytest
from components.scenes import annotate_paragraphs
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.aliases.characters import count_mentions
from novel2graph.components.cooccurrence import MAX_NEIGHBOURS, compute_cooccurrence
from novel2graph.components.tokenization import tokenize_book
from novel2graph.document import AnnotatedDocument, Mention
from novel2graph.errors import UsageError
from novel2graph.model import Character
from novel2graph.readers import book_from_text

NAMES = ["Ann", "Tom", "Ivy", "Owen"]
SENTENCE = st.lists(st.sampled_from([*NAMES, "ran", "and", "far"]), min_size=1, max_size=6)
BOOK = st.lists(st.lists(SENTENCE, min_size=1, max_size=3), min_size=1, max_size=4)


def compute_weights(annotated, rule="scene"):
    return {
        frozenset([r.source, r.target]): r.weight for r in compute_cooccurrence(annotated, rule)
    }


def make_pair(first, other):
    return frozenset([first, other])


def test_weights_rank_dialogue_then_narration_then_quoted_mention():
    annotated = annotate_paragraphs(
        '"Silas is a rogue, and Silas knows it," said Ann.',
        '"Silas always was," said Tom.',
        "Owen helped Ivy over the stile.",
    )
    weights = compute_weights(annotated)
    assert weights[make_pair("Ann", "Tom")] == 2
    assert weights[make_pair("Owen", "Ivy")] == 0.5
    assert weights[make_pair("Ann", "Silas")] == 0.1


def test_possessor_gets_indirect_weight():
    assert compute_weights(annotate_paragraphs("Ann sold Tom's boat.")) == {
        make_pair("Ann", "Tom"): 0.05
    }


def test_episodes_split_relation_weight_by_chapter():
    annotated = annotate_paragraphs(
        "CHAPTER I", "Ann met Tom.", "CHAPTER II", "Tom met Ann.", "Ann left Tom."
    )
    (relation,) = compute_cooccurrence(annotated, "sentence")
    assert [(e.chapter, e.weight) for e in relation.episodes] == [(0, 1), (1, 2)]
    assert relation.weight == 3


@pytest.mark.parametrize("rule", ["scenes", "window", "window:0", "window:-3", "window:x"])
def test_an_unknown_rule_is_a_usage_error(rule):
    with pytest.raises(UsageError, match="window:N"):
        compute_cooccurrence(annotate_paragraphs("Ann met Tom."), rule)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(BOOK, st.integers(1, 8))
def test_unit_and_window_rules_match_brute_force_count(book, size):
    book = [[["Then", *words, "today"] for words in paragraph] for paragraph in book]
    annotated = annotate_paragraphs(
        *(" ".join(" ".join(s) + "." for s in paragraph) for paragraph in book)
    )
    units = {
        "sentence": [sentence for paragraph in book for sentence in paragraph],
        "paragraph": [[word for s in paragraph for word in s] for paragraph in book],
    }
    for rule, texts in units.items():
        pairs = (p for text in texts for p in combinations(set(text) & set(NAMES), 2))
        assert compute_weights(annotated, rule) == Counter(map(frozenset, pairs))
    words = [word for sentence in units["sentence"] for word in sentence]
    assert compute_weights(annotated, f"window:{size}") == Counter(
        make_pair(word, other)
        for token_index, word in enumerate(words)
        for other in NAMES
        if word in NAMES
        and other != word
        and other in words[max(0, token_index - size) : token_index]
    )


@pytest.mark.parametrize("rule", ["scene", "sentence", "paragraph", "window:100000"])
def test_relation_count_is_linear_in_name_list_length(rule):
    names = [f"Name{index}" for index in range(300)]
    document = tokenize_book(book_from_text(" ".join(names), title="Roll"))
    mentions = [
        Mention(range(token_index, token_index + 1), name) for token_index, name in enumerate(names)
    ]
    characters = count_mentions(
        document, [Character(name, name, {}, 0) for name in names], mentions
    )
    relations = compute_cooccurrence(
        AnnotatedDocument(document, [], characters, mentions, []), rule
    )
    assert len(names) < len(relations) <= MAX_NEIGHBOURS * len(names)
