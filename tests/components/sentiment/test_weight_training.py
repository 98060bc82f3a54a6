from dataclasses import replace

import pytest
from components.pipelines import ENGLISH

from novel2graph.components.cooccurrence import compute_cooccurrence
from novel2graph.components.sentiment.scoring import load_sentiment_weights
from novel2graph.training.annotations import Annotation
from novel2graph.training.colours import observe_book, train_weights

GENDERS = {"Ivy": "female", "Nora": "female", "Pell": "male", "Owen": "male", "Tom": "male"}
TEXT = (
    "Ivy was kind. Nora hugged Ivy.\n\nPell was cruel. Pell insulted Ivy.\n\nOwen met Tom.\n\n" * 10
)
TABLE = {
    "major": "ivy pell nora",
    "positive": "ivy",
    "negative": "pell",
    "mixed": "nora",
    "characters": {"ivy": "f: Ivy", "nora": "f: Nora", "pell": "m: Pell", "owen": "m: Owen"},
    "relations": {"allies": ["nora ivy"], "foes": ["pell ivy"]},
}


@pytest.fixture(scope="module")
def annotated(annotate_text):
    annotated = annotate_text(TEXT, GENDERS)
    return replace(annotated, relations=compute_cooccurrence(annotated))


def observe(annotated, book="a.txt", **table):
    return observe_book(ENGLISH, Annotation(TABLE | table | {"book": book}), annotated)


def test_labels_follow_annotation_and_skip_unannotated_characters(annotated):
    book = observe(annotated)
    assert dict(zip(annotated.characters_by_id, book.characters, strict=True)) == {
        "Ivy": "positive", "Pell": "negative", "Nora": "uncertain", "Owen": "harmless", "Tom": "",
    }  # fmt: skip
    pairs = ("+".join(sorted((r.source, r.target))) for r in annotated.relations)
    assert dict(zip(pairs, book.relations, strict=True)) == {
        "Ivy+Nora": "allies", "Ivy+Pell": "foes", "Owen+Tom": "",
    }  # fmt: skip


def test_training_writes_loadable_weights_and_held_out_scores(annotated, tmp_path):
    characters = TABLE["characters"] | {"tom": "m: Tom"}  # So that one tie is neutral.
    books = [observe(annotated, f"{n}.txt", characters=characters) for n in range(10)]
    train_weights(books, "en", tmp_path)
    scopes, word_model = load_sentiment_weights("en", tmp_path)
    red, blue = scopes["whole"]["characters_alone"]["words"]
    assert red < 0 < blue
    _, red_weights, _ = word_model.channels["learned_conduct"]
    assert red_weights[word_model.columns["cruel"]] > 0 > red_weights[word_model.columns["kind"]]
    assert "pell" not in word_model.vocabulary
    card = (tmp_path / "colours-en.md").read_text()
    assert "10 books" in card
    assert "`whole`, novels | 0.00 wrong colours a page; recall: negative 100%" in card


def test_released_colour_weights_in_user_directory_are_ignored(tmp_path):
    (tmp_path / "colours.npz").write_bytes(b"version 1")
    assert (
        load_sentiment_weights("en", tmp_path).scopes == load_sentiment_weights("en", None).scopes
    )
