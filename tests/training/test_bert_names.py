import argparse
import shutil

import pytest

from novel2graph.cli import train_names as command
from novel2graph.components.ner.bert import BertRecognizer
from novel2graph.components.tokenization import tokenize_book
from novel2graph.errors import SetupError, UsageError
from novel2graph.ml.tagger import Tagger
from novel2graph.readers import book_from_text
from novel2graph.training import fine_tuning
from novel2graph.training.bert_names import train_names
from novel2graph.training.bio import read_bio
from novel2graph.training.fine_tuning import TrainingConfig

pytestmark = pytest.mark.extras


def run_command(*arguments):
    parser = argparse.ArgumentParser()
    command.add_arguments(parser)
    return command.run_command(parser.parse_args(map(str, arguments)))


def parse_f1(group, table):
    (row,) = (line for line in table.splitlines() if line.startswith(f"| {group}"))
    return float(row.split("|")[4])


def test_training_reports_scores_for_both_corpora(untrained_bert, corpora, tmp_path, capsys):
    evaluation_path, output_directory = tmp_path / "other.bio", tmp_path / "out"
    evaluation_path.write_text("Ivy B-PERSON\nmet O\nMara B-SHIP\nin O\nTarnwick B-GPE\n. O\n")
    data = ["--data", corpora / "en.bio", "--eval", evaluation_path, "--out", output_directory]
    assert (
        run_command(*data, "--model", untrained_bert, "--epochs", 30, "--learning-rate", 0.005) == 0
    )
    output = capsys.readouterr().out
    held_out_table, evaluation_table = output.split(str(evaluation_path))
    assert "last tenth of en.bio (25 sentences)" in held_out_table
    assert parse_f1("all", held_out_table) == parse_f1("seen", held_out_table) == 100
    assert (
        parse_f1("GPE", evaluation_table),
        parse_f1("SHIP", evaluation_table),
        parse_f1("all", evaluation_table),
    ) == (100, 0, 66.7)
    assert output in (output_directory / "README.md").read_text("utf-8")
    assert not list(output_directory.glob("*.pt"))


def test_resumed_run_matches_uninterrupted_run(untrained_bert, corpora, tmp_path, monkeypatch):
    def interrupt_at_step_5(message):
        if message.startswith("Step 5 "):
            raise KeyboardInterrupt

    monkeypatch.setattr(fine_tuning, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    data, config, messages = corpora / "en.bio", TrainingConfig(str(untrained_bert), 3, 0.005), []
    train_names(data, [], config, tmp_path / "uninterrupted", print)
    with pytest.raises(KeyboardInterrupt):
        train_names(data, [], config, tmp_path / "resumed", interrupt_at_step_5)
    with pytest.raises(UsageError, match="other data or options"):
        train_names(data, [], TrainingConfig(str(untrained_bert), 4), tmp_path / "resumed", print)
    train_names(data, [], config, tmp_path / "resumed", messages.append)
    assert "from step 6 " in messages[0]
    uninterrupted, resumed = (
        (tmp_path / run_name / "model.safetensors") for run_name in ("uninterrupted", "resumed")
    )
    assert uninterrupted.read_bytes() == resumed.read_bytes()


def test_frozen_layers_are_unchanged(untrained_bert, corpora, tmp_path):
    train_names(
        corpora / "en.bio", [], TrainingConfig(str(untrained_bert), 1, 0.01, 1), tmp_path, print
    )
    before, after = (
        Tagger.load(str(directory)).model.bert.state_dict()
        for directory in (untrained_bert, tmp_path)
    )
    changed = {name for name in before if not before[name].equal(after[name])}
    assert changed and all(name.startswith("encoder.layer.1.") for name in changed)


@pytest.mark.parametrize("name", ["README.md", "config.json"])
def test_unrelated_files_in_output_directory_are_not_overwritten(
    untrained_bert, corpora, tmp_path, name
):
    (tmp_path / name).write_text("mine")
    with pytest.raises(UsageError, match="would overwrite"):
        run_command("--data", corpora / "en.bio", "--model", untrained_bert, "--out", tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("length", [1, 27, 28, 29, 30, 51, 200])
def test_every_word_of_a_long_passage_is_tagged_once(untrained_bert, tmp_path, length):
    words = (["Tarnwick", "met", "Mr.", "Pell"] * length)[:length]
    (tmp_path / "long.bio").write_text("".join(f"{word} B-PER\n" for word in words))
    tagger = Tagger.load(str(untrained_bert))
    windows = tagger.split_windows([read_bio(tmp_path / "long.bio")[0].passage])
    word_starts = [
        (window.token_ids[token], [*covered])
        for window in windows
        for token, covered in window.word_ranges.items()
    ]
    first_tokens = [tagger.tokenizer(word)["input_ids"][1] for word in words]
    assert word_starts == [(token, [index]) for index, token in enumerate(first_tokens)]
    assert max(len(window.token_ids) for window in windows) <= 32


def test_model_without_person_label_is_rejected(untrained_bert):
    with pytest.raises(UsageError, match="no label for people"):
        BertRecognizer("en", str(untrained_bert)).find_entities(
            tokenize_book(book_from_text("Ivy met Mara."))
        )


@pytest.mark.parametrize("missing_file", ["tokenizer.json", "model.safetensors", "config.json"])
def test_incomplete_model_is_rejected(bert_directory, tmp_path, missing_file):
    copy = shutil.copytree(bert_directory / "en", tmp_path / "copy")
    (copy / missing_file).unlink()
    assert (
        BertRecognizer("en", str(copy)).name
        != BertRecognizer("en", str(bert_directory / "en")).name
    )
    with pytest.raises(SetupError, match="does not hold a whole model"):
        Tagger.load(str(copy))


@pytest.mark.parametrize("model", ["./my-names", "my-names", "a/b/c"])
def test_missing_directory_is_not_treated_as_hub_name(model):
    with pytest.raises(UsageError, match="no such directory"):
        BertRecognizer("en", model)


def test_chinese_has_no_default_model():
    with pytest.raises(UsageError, match="--ner-model"):
        BertRecognizer("zh")
