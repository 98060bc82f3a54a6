from dataclasses import replace

import numpy as np
import pytest
from components.pipelines import ENGLISH

from novel2graph.components.aliases.second_pass import CharacterMerger, build_character_pairs
from novel2graph.corrections.merging import align_entities, apply_merged_ids
from novel2graph.readers import book_from_text

SCENE = """\
"Come here, Wren," said Owen.

"I am coming," said Ivy, and she ran down the hill.

"Is the boat in, Wren?" asked Owen.

"Not yet," said Ivy.

Ivy's mother Nora stood at the gate.

"Where is Ivy?" asked Nora.

"She is here," said the Rector. Owen nodded, and the Rector went in.

"""


@pytest.fixture(scope="module")
def annotated():
    """The scene, with a character for each name and every merge in doubt."""
    recognized = ENGLISH.recognize_entities(book_from_text(SCENE * 6))
    resolver = replace(ENGLISH.aliases, min_main_probability=1)
    document = ENGLISH.discourse.run(resolver.run(recognized))
    ids = document.characters_by_id.keys()
    assert ids == {"ivy", "wren", "owen", "nora", "rector"}
    characters = [
        replace(c, doubtful_merges=dict.fromkeys(ids - {c.id}, 0.4)) for c in document.characters
    ]
    return replace(document, characters=characters)


def list_pairs(candidates):
    return [{candidates.characters[index].id for index in pair} for pair in candidates.pairs]


def decode_scores(annotated, *scored_pairs):
    candidates = build_character_pairs(annotated)
    scores = np.zeros(len(candidates.pairs))
    for pair, score in scored_pairs:
        scores[list_pairs(candidates).index(pair)] = score
    return CharacterMerger.load().decode(annotated, candidates, scores)


def test_name_that_another_answers_to_is_the_likeliest_merge(annotated):
    candidates = build_character_pairs(annotated)
    scores = ENGLISH.merger.score_candidates(annotated, candidates)
    assert list_pairs(candidates)[scores.argmax()] == {"ivy", "wren"}
    assert ENGLISH.merger.run(annotated) == {"wren": "ivy"}


def test_stated_relative_is_counted(annotated):
    candidates = build_character_pairs(annotated)
    counts = np.expm1(candidates.features["log_own_relative_count"])
    assert counts[list_pairs(candidates).index({"ivy", "nora"})] == pytest.approx(6)
    assert counts.sum() == pytest.approx(6)


def test_one_name_does_not_link_two_characters(annotated):
    merges = decode_scores(annotated, ({"wren", "ivy"}, 0.9), ({"wren", "owen"}, 0.8))
    assert merges == {"wren": "ivy"}


def test_merged_character_is_not_named_by_a_role(annotated):
    characters = sorted(annotated.characters, key=lambda character: character.id != "rector")
    merges = decode_scores(replace(annotated, characters=characters), ({"rector", "owen"}, 0.9))
    assert merges == {"rector": "owen"}


def test_merged_entities_are_recounted(annotated):
    merged = align_entities(annotated, apply_merged_ids(annotated, annotated, {"wren": "ivy"}))
    assert "wren" not in merged.characters_by_id
    assert merged.characters_by_id["ivy"].aliases == {"Ivy": 24, "Wren": 12}


def test_text_without_characters_has_no_merges():
    entities = ENGLISH.resolve_entities(book_from_text("It was raining, and the river rose."))
    assert ENGLISH.merger.run(ENGLISH.discourse.run(entities)) == {}
