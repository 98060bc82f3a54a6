from dataclasses import replace

import pytest

from novel2graph.components.gender import GenderClassifier


@pytest.mark.parametrize(
    ("text", "name", "first", "expected"),
    [
        ("Zev was a clever girl.", "Zev", "unknown", "female"),
        ("Zev was a lady's man.", "Zev", "unknown", "male"),
        ("Zev shook her head. Zev took her leave.", "Zev", "unknown", "female"),
        ("The Fish-Footman bowed.", "Fish-Footman", "unknown", "male"),
        ("Zev was a doctor. Zev came in.", "Zev", "unknown", "unknown"),
        ("Mary King came in. " * 20, "Mary King", "female", "female"),
        ("Sam was a tomboy, and Sam was a good girl. " * 6, "Sam", "male", "female"),
        ("Ivy was a boy at heart.", "Ivy", "female", "female"),
    ],
)
def test_gender_is_predicted_from_text(annotate_text, models, text, name, first, expected):
    (character,) = GenderClassifier(models).run(annotate_text(text, {name: first}))
    assert character.gender == expected
    assert ("gender" in character.evidence) == (expected != "unknown")


def test_gender_has_passages_and_confidence_grows_with_evidence(annotate_text, models):
    text = "Zev came in. Zev was a widow. "
    (once,), (often,) = (
        GenderClassifier(models).run(annotate_text(text * n, {"Zev": "unknown"})) for n in (1, 9)
    )
    assert [text[a:b] for a, b in once.evidence["gender"].passages] == ["Zev was a widow."]
    assert 0.5 < once.evidence["gender"].confidence < often.evidence["gender"].confidence <= 1


def test_user_labelled_word_overrides_prior_gender(annotate_text, models):
    head = replace(
        models.gender,
        labels_by_text={**models.gender.labels_by_text, "quenna": 0},
        user_labels_by_text={"quenna": 0},
    )
    annotated = annotate_text("Quenna Tom came in.", {"Quenna Tom": "male"})
    assert GenderClassifier(models).run(annotated)[0].gender == "male"
    assert GenderClassifier(replace(models, gender=head)).run(annotated)[0].gender == "female"
