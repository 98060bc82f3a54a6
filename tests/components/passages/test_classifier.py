import pytest
from components.pipelines import ENGLISH
from components.scenes import GENDERS_BY_NAME, annotate_paragraphs

from novel2graph.components.passages.candidates import PassageSelector


def classify_text(text, find_passages):
    annotated = annotate_paragraphs(text)
    passages = find_passages(PassageSelector(annotated, GENDERS_BY_NAME))
    return ENGLISH.passages.classify_passages(annotated, passages)


def get_best_label(distribution):
    return max(distribution, key=distribution.get)


@pytest.mark.parametrize(
    ("text", "kind", "source"),
    [
        ("Ivy walked home with her brother Tom.", "sibling", "Tom"),
        ("Mrs. Pell wrote to her son Owen.", "parent", "Mrs. Pell"),
        ("Owen looked up at his wife, Nora.", "spouse", "Nora"),
        ("Ann went to stay with her uncle Silas.", "aunt-or-uncle", "Silas"),
    ],
)
def test_stated_relation_is_predicted_with_its_direction(text, kind, source):
    [prediction] = classify_text(text, PassageSelector.find_relation_passages)
    relations = prediction.probabilities["relation"]
    assert prediction.get_relation_probability(kind, source) == max(relations.values())
    assert get_best_label(prediction.probabilities["modality"]) == "fact"


def test_kinship_word_about_a_third_party_states_no_relation():
    text = '"How is your mother, Tom?" said Ivy.'
    [prediction] = classify_text(text, PassageSelector.find_relation_passages)
    assert get_best_label(prediction.probabilities["relation"]) == "none"


def test_proposal_is_not_a_fact():
    text = '"Will you marry me, Ivy?" said Tom.'
    [prediction] = classify_text(text, PassageSelector.find_relation_passages)
    assert get_best_label(prediction.probabilities["modality"]) == "wished"


def test_victim_is_neutral_and_the_aggressor_is_hostile():
    text = "Silas sneered at Ann and struck her brutally."
    [prediction] = classify_text(text, PassageSelector.find_conduct_passages)
    assert get_best_label(prediction.get_conduct("Silas")) in ("villainous", "unpleasant")
    assert get_best_label(prediction.get_conduct("Ann")) == "neutral"
    assert get_best_label(prediction.get_feeling("Silas")) == "hostile"


@pytest.mark.parametrize(
    ("text", "expected"), [("Owen was a clergyman.", "yes"), ("Owen sent for the doctor.", "no")]
)
def test_role_is_accepted_only_for_its_holder(text, expected):
    [prediction] = classify_text(text, PassageSelector.find_role_passages)
    assert get_best_label(prediction.probabilities["role"]) == expected


def test_predictions_are_distributions_that_do_not_depend_on_the_order():
    annotated = annotate_paragraphs("Ivy met her son Tom.", "Ann met her aunt Nora.")
    passages = PassageSelector(annotated, GENDERS_BY_NAME).find_relation_passages()
    predictions = ENGLISH.passages.classify_passages(annotated, passages)
    assert ENGLISH.passages.classify_passages(annotated, passages[::-1]) == predictions[::-1]
    for distribution in predictions[0].probabilities.values():
        assert sum(distribution.values()) == pytest.approx(1, abs=1e-5)


def test_no_passages_give_no_predictions():
    assert classify_text("Ivy went out.", PassageSelector.find_relation_passages) == []
