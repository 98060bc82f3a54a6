"""End-to-end tests of `novel2graph train`."""

import json
import re
import shutil
from functools import partialmethod

import numpy as np
import pytest

from novel2graph.cli import main
from novel2graph.components.sentiment_models import load_head
from novel2graph.ml.encoders import OnnxEncoder, load_encoder
from novel2graph.ml.heads import Head
from novel2graph.training import heads
from novel2graph.training.rows import is_held_out

STORY = """Mr. Owen Pell came to the mill on Monday, and Miss Ivy Marsh opened the door.

"Come in," said Ivy. Owen was {}. He put down his hat.

"It is late," said Owen. Ivy went to the window, and Owen sat by the fire.

"Then stay," said Ivy. "I will," said Owen.
"""


def run_train(directory, task, rows, *options):
    (directory / "rows.csv").write_text(rows, encoding="utf-8")
    arguments = ["--data", str(directory / "rows.csv"), "--out", str(directory / "mine"), *options]
    return main(["train", task, *arguments])


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


@pytest.fixture(scope="module", autouse=True)
def share_encoder_outputs():
    """Encode each batch of the bundled rows once, since every training run reads them all."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(OnnxEncoder, "predict", partialmethod(OnnxEncoder.predict, outputs={}))
        yield


@pytest.fixture(scope="module")
def retrained_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("retrained")
    rows = "text,label\nzorbish,negative\nglimful,positive\nkind,negative\ncruel,neutral\n"
    assert run_train(directory, "sentiment", rows + "fond of eels,negative\n") == 0
    return directory / "mine"


def compute_node_colour(directory, word, *options):
    (directory / "story.txt").write_text(STORY.format(word), encoding="utf-8")
    command = [
        str(directory / "story.txt"),
        "--out",
        str(directory),
        "--format",
        "json",
        "--no-cache",
    ]
    assert main([*command, *options]) == 0
    characters = json.loads((directory / "story.json").read_bytes())["characters"]
    sentiment = next(c["sentiment"] for c in characters if "Owen" in c["aliases"]) or 0
    return "blue" if sentiment >= 0.1 else "red" if sentiment <= -0.1 else "grey"


@pytest.mark.parametrize(
    ("word", "before", "after"),
    [
        ("zorbish", "grey", "red"),
        ("a glimful man", "grey", "blue"),
        ("kind", "blue", "red"),
        ("cruel", "red", "grey"),
        ("honest, gentle, brave and zorbish", "blue", "red"),
        ("fond of eels", "blue", "red"),
    ],
)
def test_user_label_changes_node_colour(retrained_directory, tmp_path, word, before, after):
    assert compute_node_colour(tmp_path, word) == before
    assert compute_node_colour(tmp_path, word, "--classifiers", str(retrained_directory)) == after


def test_invalid_label_or_interrupt_leaves_weights_unchanged(
    retrained_directory, tmp_path, capsys, monkeypatch
):
    before = read_files(shutil.copytree(retrained_directory, tmp_path / "mine"))
    assert run_train(tmp_path, "sentiment", "text,label\nsly,negative\nbold,good\n") == 2
    assert "line 3: 'good' is not a label" in capsys.readouterr().err

    def interrupt_second_head(task, *arguments):
        if task == "relation":
            raise KeyboardInterrupt
        return heads.TrainingResult(
            "sentiment-en", Head.load(retrained_directory / "relation-en.npz"), None, {}
        )

    monkeypatch.setattr("novel2graph.training.retraining.train_head", interrupt_second_head)
    assert run_train(tmp_path, "sentiment", "sly,negative\n") == 130
    assert read_files(tmp_path / "mine") == before


def test_user_rows_accumulate_unless_fresh_and_scores_are_printed(tmp_path, capsys):
    def load_user_texts():
        return set(Head.load(tmp_path / "mine" / "gender-en.npz").user_labels_by_text)

    assert run_train(tmp_path, "gender", "quenna\n", "--label", "female") == 0
    scores = re.search(r"rows +([\d.]+)% +([\d.]+)%", capsys.readouterr().out)
    assert min(map(float, scores.groups())) > 80
    assert run_train(tmp_path, "gender", "quennor\n", "--label", "male") == 0
    assert load_user_texts() == {"quenna", "quennor"}
    assert run_train(tmp_path, "gender", "quennor\n", "--label", "male", "--fresh") == 0
    assert load_user_texts() == {"quennor"}


@pytest.mark.parametrize(("count", "scored"), [(9, False), (10, True)])
def test_user_rows_are_scored_only_above_minimum_count(tmp_path, capsys, count, scored):
    words = list(filter(is_held_out, (f"quenna{n}" for n in range(500))))[:count]
    assert run_train(tmp_path, "gender", "\n".join(words), "--label", "female") == 0
    output = capsys.readouterr().out
    assert (f"{count} of your rows" in output) == scored and "keep their labels" in output


def test_mixed_language_rows_require_language_option(tmp_path, capsys):
    assert run_train(tmp_path, "sentiment", "善良,positive\nsly,negative\n") == 2
    assert "--language" in capsys.readouterr().err


def test_head_for_custom_encoder_is_trained_once_and_cached(tmp_path, monkeypatch):
    minilm = load_encoder()

    class HalfDimensionEncoder:
        name, call_count = "halved", 0

        def encode(self, texts):
            self.call_count += 1
            vectors = minilm.encode(texts)[:, ::2]
            return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    monkeypatch.setenv("NOVEL2GRAPH_CACHE", str(tmp_path))
    encoder = HalfDimensionEncoder()
    load_head("gender", encoder, "en", None)
    head = load_head("gender", encoder, "en", None)
    assert (head.encoder, encoder.call_count) == ("halved", 1)
    assert head.predict_polarities(["the elderly duchess"], encoder)["the elderly duchess"] > 0.5


def test_chinese_rows_train_the_chinese_head(tmp_path):
    assert run_train(tmp_path, "gender", "text，label\n星姬，female\n") == 0
    assert Head.load(tmp_path / "mine" / "gender-zh.npz").user_labels_by_text == {"星姬": 0}
