from dataclasses import replace

import pytest
from components.pipelines import (
    classify_sentiment,
)

from novel2graph.components.sentiment.baseline import VaderSentimentClassifier
from novel2graph.ml.heads import NEUTRAL
from novel2graph.model import MIN_POLAR_SENTIMENT

GENDERS = {"Ivy": "female", "Pell": "male", "Nora": "female", "Grace": "female"}
THREE_CHARACTER_TEXT = """Ivy was kind and honest. Ivy comforted the cook and smiled warmly.

Pell was a cruel, greedy man. Pell sneered at the cook.

"Get out, you wretch," snarled Pell.

"I hate you, Pell, you brute," said Ivy.

Nora hugged Ivy. Ivy thanked Nora, and Nora kissed Ivy fondly.
"""


def get_colour(sentiment):
    if sentiment is None or abs(sentiment) < MIN_POLAR_SENTIMENT:
        return "grey"
    return "blue" if sentiment > 0 else "red"


@pytest.fixture
def classify(annotate_text, models):
    def classify_text(text, models=models, classifier=None):
        annotated = annotate_text(text, GENDERS)
        characters, relations = classify_sentiment(annotated, models, classifier)
        pairs = {"+".join(sorted((r.source, r.target))): r for r in relations}
        return {character.id: character for character in characters} | pairs

    return classify_text


def test_characters_and_relations_get_expected_polarity(classify):
    actual = classify(THREE_CHARACTER_TEXT)
    colours = {
        key: get_colour(actual[key].sentiment) for key in ("Ivy", "Pell", "Ivy+Nora", "Ivy+Pell")
    }
    assert colours == {"Ivy": "blue", "Pell": "red", "Ivy+Nora": "blue", "Ivy+Pell": "red"}


def test_sentiment_has_evidence_passages(classify):
    actual = classify(THREE_CHARACTER_TEXT)
    evidence = actual["Pell"].evidence["sentiment"]
    assert THREE_CHARACTER_TEXT[slice(*evidence.passages[0])] == "Pell was a cruel, greedy man."
    assert 0.7 < evidence.confidence <= 1
    assert (
        "fondly"
        in THREE_CHARACTER_TEXT[slice(*actual["Ivy+Nora"].evidence["sentiment"].passages[0])]
    )


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Pell was cruel.", "red"),
        ("Pell was generous.", "blue"),
        ("Pell was rude and lazy.", "red"),
        ("Pell was not honest, nor was he kind.", "red"),
        ("Pell was never cruel, and never mean.", "blue"),
        ('"Come here," sneered Pell.', "red"),
        ("Pell robbed the widow and tormented the cat.", "red"),
        ("Pell was a kind of clerk.", "grey"),
        ("Pell was tall, and he was a baker.", "grey"),
        ("Pell was poor, sad and frightened.", "grey"),
        ("Pell was cruelly robbed. The wicked thieves tormented Pell.", "grey"),
    ],
)
def test_sentence_sets_character_polarity(classify, sentence, expected):
    assert get_colour(classify(sentence)["Pell"].sentiment) == expected


def test_patient_of_negative_verb_is_not_negative(classify):
    actual = classify("Pell cruelly whipped Ivy. Ivy fled from the wicked Pell. Ivy wept.\n\n" * 5)
    assert get_colour(actual["Pell"].sentiment) == "red"
    assert get_colour(actual["Ivy"].sentiment) != "red"


def test_praised_swindler_is_red_and_gruff_helper_is_not(classify):
    text = """Ivy wondered how she would pay the rent. She had saved all winter.

Pell was a charming man, and everyone admired him. He smiled pleasantly at Ivy.

"My dear child, leave your savings with me, and do not worry about the papers, for it is a mere
formality, and I ask nothing at all for myself," said Pell.

Nora scowled and grumbled about the mud. She was strict, and nobody liked her.

"Show me the receipt, Ivy," snapped Nora. She sat up all night over the figures.

Pell had forged the receipt. He had embezzled the money. He fled by the night train, and he was
arrested at the port.

Ivy thanked Nora. Nora sniffed, and she made tea for Ivy. Ivy and Nora sat by the fire."""
    actual = classify(text)
    assert get_colour(actual["Pell"].sentiment) == "red"
    assert get_colour(actual["Nora"].sentiment) != "red"


def test_a_name_has_no_sentiment_and_without_evidence_there_is_none(classify):
    actual = classify("Grace opened the door. Grace met Pell there.\n\n" * 5)
    assert [actual[key].sentiment for key in ("Grace", "Pell", "Grace+Pell")] == [None] * 3
    assert "sentiment" not in actual["Grace"].evidence


def test_uniformly_positive_text_stays_positive(classify):
    actual = classify("Ivy was kind, gentle and brave. Nora was honest. Pell was loyal.\n\n" * 40)
    assert {get_colour(actual[name].sentiment) for name in ("Ivy", "Nora", "Pell")} == {"blue"}


def test_encoder_scores_unseen_word(classify, models):
    assert "treacherously-minded" not in models.sentiment.labels_by_text
    assert get_colour(classify("Pell was treacherously-minded. " * 3)["Pell"].sentiment) == "red"


def test_episode_sentiment_changes_by_chapter(classify):
    quarrel = "Ivy glared at Pell. Pell insulted Ivy, and Ivy hated Pell bitterly.\n\n" * 3
    peace = "Pell comforted Ivy. Ivy smiled at Pell and thanked Pell warmly.\n\n" * 3
    parts = [quarrel, quarrel, peace, peace]
    text = "".join(f"Chapter {n}\n\n{part}" for n, part in enumerate(parts, 1))
    episodes = classify(text)["Ivy+Pell"].episodes
    assert [get_colour(episode.sentiment) for episode in episodes] == ["red", "red", "blue", "blue"]
    passage = classify(text)["Ivy+Pell"].evidence["turn:2"].passages[0]
    assert text[slice(*passage)] in peace


def test_traits_exclude_self_descriptions_and_negations(classify):
    text = (
        "Ivy was witty and tall. Ivy was lively. Dear Ivy was witty. Ivy was not patient.\n\n"
        '"I am modest," said Ivy.'
    )
    assert classify(text)["Ivy"].traits == ("witty", "lively")


def test_trait_has_its_passage_and_a_possessed_noun_is_no_trait(classify):
    text = "Ivy had a cold. Ivy was a generous woman.\n\nNora's pleasant garden lay beyond."
    actual = classify(text)
    (passage,) = actual["Ivy"].evidence["trait:generous"].passages
    assert "Ivy was a generous woman." in text[slice(*passage)]
    assert actual["Nora"].traits == ()


def test_colour_and_trait_can_share_a_passage(classify):
    text = "Ivy was a sensible woman. " * 3
    (passage, *_) = classify(text)["Ivy"].evidence["sentiment"].passages
    assert "Ivy was a sensible woman." in text[slice(*passage)]


def test_the_baseline_scores_the_words_nearby(classify):
    text = "Ivy was terribly hurt and afraid.\n\nPell doesn’t like Nora."
    actual = classify(text, classifier=VaderSentimentClassifier())
    assert get_colour(actual["Ivy"].sentiment) == get_colour(actual["Nora+Pell"].sentiment) == "red"
    assert actual["Nora+Pell"].episodes[0].sentiment == actual["Nora+Pell"].sentiment
    assert text[slice(*actual["Ivy"].evidence["sentiment"].passages[0])].startswith("Ivy was")


def test_text_without_characters_yields_no_results(classify):
    assert classify("It rained, and the kind sun came out.") == {}


def test_few_mixed_words_are_neutral(classify):
    actual = classify(
        "Pell was kind. Pell was rude. Pell was honest. Pell was lazy. Pell was vain."
    )
    assert get_colour(actual["Pell"].sentiment) == "grey"


def test_user_row_overrides_lexicon_grade(classify, models):
    row = {"sneered": NEUTRAL}
    heads = {
        task: replace(head, labels_by_text={**head.labels_by_text, **row}, user_labels_by_text=row)
        for task, head in (("sentiment", models.sentiment), ("relation", models.relation))
    }
    text = "Pell sneered at Nora. " * 5
    assert get_colour(classify(text)["Nora+Pell"].sentiment) == "red"
    assert classify(text, replace(models, **heads))["Nora+Pell"].sentiment is None


def test_dialogue_sets_relation_sentiment(classify):
    actual = classify('"I despise you, Pell," said Ivy.\n\n"I loathe you, Ivy," said Pell.\n\n' * 3)
    assert get_colour(actual["Ivy+Pell"].sentiment) == "red"


def test_user_word_affects_only_described_character(classify, models):
    head, row = models.sentiment, {"zorbish": 0}
    user_models = replace(
        models,
        sentiment=replace(
            head, labels_by_text={**head.labels_by_text, **row}, user_labels_by_text=row
        ),
    )
    parts = ["Pell was cruel. " * 5 + "Pell was zorbish.", "Ivy was kind. Ivy was honest."]
    text = "".join(f"Chapter {n}\n\n{part}\n\n" for n, part in enumerate(parts, 1))
    actual = classify(text, user_models)
    assert get_colour(classify(text)["Pell"].sentiment) == "red"
    assert get_colour(actual["Pell"].sentiment) == get_colour(actual["Ivy"].sentiment) == "blue"
