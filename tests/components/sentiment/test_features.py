from dataclasses import replace

import numpy as np
import pytest
from components.pipelines import ENGLISH
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.cooccurrence import compute_cooccurrence
from novel2graph.components.sentiment.counts import PolaritySums, SubjectSpans
from novel2graph.components.sentiment.description import describe_document
from novel2graph.components.sentiment.features import FeatureGraph
from novel2graph.components.sentiment.observations import observe_document
from novel2graph.components.sentiment.scoring import load_sentiment_weights
from novel2graph.languages.language import load_language

GENDERS = {"Ivy": "female", "Nora": "female", "Owen": "male", "Mr. Pell": "male"}
FILLER = "\n\n" + "The rain fell on the roofs of the town. " * 6 + "\n\n"


@pytest.fixture
def compute_features(annotate_text, models):
    """Return a function from scenes to {character or pair: {feature: value}}."""

    def compute(*scenes, is_partial=False):
        annotated = annotate_text(FILLER.join(scenes), GENDERS)
        annotated = replace(annotated, relations=compute_cooccurrence(annotated))
        observations, *_ = observe_document(describe_document(annotated, models), ENGLISH.passages)
        graph = FeatureGraph.from_observations(
            replace(observations, is_partial=is_partial), ENGLISH.sentiment.weights.word_model
        )
        pairs = ["+".join(sorted((r.source, r.target))) for r in annotated.relations]
        return {
            key: {name: values[index] for name, values in features.items()}
            for keys, features in (
                (annotated.characters_by_id, graph.characters),
                (pairs, graph.relations),
            )
            for index, key in enumerate(keys)
        }

    return compute


@pytest.mark.parametrize(
    ("feature", "higher", "lower"),
    [
        ("pitied", "Poor Ivy sat down.", "Nora sat down."),
        ("prominence", "Ivy sat down. Ivy stood up.", "Nora sat down."),
        ("scene", "Ivy sat down.", "There was a cruel murder. Nora sat down."),
        ("graded_window", "Ivy wept and trembled.", "Nora bowed with a bland air."),
        ("graded_undergoes", "They comforted Ivy.", "They loathed Nora."),
        ("perceives", "Ivy wondered about it.", "Nora sat down."),
        ("discussed", '"Ivy is out," said Owen.', "Nora sat down."),
        ("deed_wrong_action", "Ivy forged the will.", "Nora was swindled."),
        ("deed_wrong_action", "Ivy stole the ring.", "Nora never stole the ring."),
        ("deed_wrong_action", "Ivy came and robbed the till.", "Nora saw that Owen robbed it."),
        ("deed_exposed_predicate", "Ivy was arrested.", "Nora sat down."),
        ("deed_gruff_predicate", "Ivy grumbled.", "Nora sat down."),
        ("passages", "Ivy sneered and was cruel to the cook.", "Nora was cruelly robbed."),
    ],
)
def test_scene_changes_character_feature(compute_features, feature, higher, lower):
    actual = compute_features(*[higher, lower] * 10)
    assert actual["Ivy"][feature] > actual["Nora"][feature] + 0.1


def test_word_model_has_no_weight_for_gender_race_or_disability():
    vocabulary = set(ENGLISH.sentiment.weights.word_model.vocabulary)
    assert "cruel" in vocabulary
    assert vocabulary.isdisjoint({"he", "she", "black", "jew", "foreign", "lame"})


def test_coordinated_mentions_are_counted(compute_features):
    actual = compute_features(*["Ivy and Nora went out.", "Owen saw Mr. Pell go out."] * 5)
    assert actual["Ivy+Nora"]["coordination"] > 1
    assert actual["Mr. Pell+Owen"]["coordination"] == 0


def test_late_words_outweigh_early_words_only_in_a_whole_story(compute_features):
    scenes = (
        ["Ivy was rude. Nora was kind."] * 20 + [""] * 300 + ["Ivy was kind. Nora was rude."] * 20
    )
    whole, partial = (compute_features(*scenes, is_partial=flag) for flag in (False, True))
    assert whole["Ivy"]["words"] > whole["Nora"]["words"] + 1
    assert partial["Ivy"]["words"] == pytest.approx(partial["Nora"]["words"])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_partial_story_is_not_judged_by_prominence(language):
    weights = load_sentiment_weights(language, None).scopes
    assert "prominence" in weights["whole"]["characters"]
    assert not any("prominence" in stage for stage in weights["partial"].values())


@pytest.mark.parametrize(
    ("name", "formal"),
    [("Mr. Pell", True), ("Lord Pell", True), ("Ivy", False), ("Aunt Ivy", False)],
)
def test_formal_names_are_detected(name, formal):
    assert load_language("en").portrayal.is_formal(name) is formal


@settings(max_examples=50, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([-1.0, 0.0, 0.5]), min_size=12, max_size=12),
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 12), st.integers(0, 12))),
)
def test_span_counts_equal_brute_force_sums(values, rows):
    columns = np.array(rows, int).reshape(-1, 3).T
    spans = {"kind": SubjectSpans.from_bounds(columns[0], columns[1:])}
    expected = np.zeros((2, 3))
    for subject, start, stop in rows:
        for value in values[start:stop]:
            expected[int(value < 0), subject] += abs(value)
    counts = PolaritySums(np.array(values)).count_spans(spans, {"kind": 1})
    assert counts.sum_by_subject(3).tolist() == expected.tolist()
