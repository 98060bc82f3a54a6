"""The context model, and its self-supervised recipe."""

import numpy as np
import pytest
from components.pipelines import ENGLISH
from components.scenes import annotate_paragraphs, build_entities, get_resolved_mentions

from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.context_model import ContextModel
from novel2graph.components.coreference.narrator import find_references_and_turns
from novel2graph.components.coreference.pronouns import find_antecedents
from novel2graph.training import pronoun_context


def build_discourse(text):
    return Discourse(*find_references_and_turns(build_entities(text)))


def compute_probabilities(model, discourse, anaphors, candidates):
    vectors = model.encode_references(discourse)
    return model.compute_features(discourse, vectors, anaphors, candidates)["context_probability"]


def test_vectors_depend_on_neither_name_nor_gender():
    female, male = (
        ENGLISH.context_model.encode_references(build_discourse(text))
        for text in (
            "Ann met the countess. She told her sister, and blamed herself.",
            "Tom met the earl. He told his brother, and blamed himself.",
        )
    )
    assert np.array_equal(female, male)


def test_probabilities_sum_to_one_and_skip_padding():
    discourse = build_discourse("She left. Ann met Nora, and she took her hand.")
    antecedents = find_antecedents(discourse)
    probabilities = compute_probabilities(ENGLISH.context_model, discourse, *antecedents)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert not probabilities[~antecedents.allowed].any()


@pytest.mark.parametrize(
    "sentence",
    [
        '"Come in," said Ann, taking her husband by the arm.',
        "Nora waved to Ann, who looked up at her husband.",
        "Ann came home to her sister.",
    ],
)
def test_possessor_of_kinship_term_is_the_subject_of_its_clause(sentence):
    annotated = annotate_paragraphs("Nora had been waiting since noon.", sentence)
    assert ("her", "Ann") in get_resolved_mentions(annotated)


def test_recipe_learns_from_gender_alone_which_verb_selects_the_object(tmp_path):
    generator = np.random.default_rng(0)
    people = [("Ann", "she"), ("Tom", "he")]
    sentences = []
    for order, is_object in generator.integers(2, size=(80, 2)):
        subject, object_ = people[order], people[1 - order]
        verb, (_, pronoun) = ("thanked", object_) if is_object else ("amused", subject)
        sentences.append(
            f"{subject[0]} {verb} {object_[0]} because {pronoun} sang as {pronoun} rowed."
        )
    sample = pronoun_context.build_sample(build_discourse(" ".join(sentences)))
    pronoun_context.save_model([sample] * 100, tmp_path)

    model = ContextModel.load(tmp_path / "pronoun-context-en.npz")
    discourse = build_discourse(
        "Ann thanked Nora because she sang. Nora amused Ann because she sang."
    )
    candidates = np.array([[-1, 0, 1], [-1, 3, 4]])
    probabilities = compute_probabilities(model, discourse, np.array([2, 5]), candidates)
    assert probabilities[:, 1:].argmax(axis=1).tolist() == [1, 0]
