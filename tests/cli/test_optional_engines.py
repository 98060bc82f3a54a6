"""End-to-end CLI tests of the optional engines, with tiny models."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from cli.sample_books import load_result, read_files

from novel2graph.components.ner.stanza import StanzaRecognizer
from novel2graph.errors import SetupError

pytestmark = pytest.mark.extras

STORY = (
    "Mara Voss met Ivy in Tarnwick. Ivy thanked Mara Voss on Monday.\n\n"
    "Hush, said Ivy to Mr. Pell. Mr. Pell took Mrs. Pell's hand.\n\n"
    "Mrs. Pell and Ivy crossed the Sull.\n\n"
) * 4


@pytest.fixture(name="summarise_story")
def build_story_summariser(command):
    Path("story.txt").write_text(STORY, encoding="utf-8")

    def summarise_story(*options):
        assert command("story.txt --format json", *options).status == 0
        return load_result("story")

    return summarise_story


def list_aliases(result):
    return sorted(sorted(character["aliases"]) for character in result["characters"])


def test_stanza_engine_runs_with_default_options(summarise_story, stanza_directory):
    result = summarise_story("--ner", "stanza", "--ner-model", stanza_directory)
    assert result["engines"]["ner"].startswith("stanza-")
    assert list_aliases(result) == [["Ivy"], ["Mara Voss"], ["Mr. Pell"], ["Mrs. Pell"]]
    locations = {STORY[e["start"] : e["end"]] for e in result["entities"] if e["type"] == "LOC"}
    assert locations == {"Tarnwick", "Sull"}


def test_paper_method_trains_and_caches_use_heads(
    summarise_story, stanza_directory, use_directory, cache
):
    paper_options = [
        "--method",
        "paper",
        "--ner-model",
        stanza_directory,
        "--encoder",
        f"use:{use_directory}",
    ]
    process = subprocess.run(
        [sys.executable, "-m", "novel2graph", "story.txt", *paper_options],
        capture_output=True,
        encoding="utf-8",
    )
    assert process.returncode == 0 and "leaked" not in process.stderr, process.stderr
    assert b"Ivy" in read_files()["story.svg"]
    result = load_result("story")
    assert result["engines"]["ner"].startswith("stanza-")
    assert result["engines"]["encoder"].startswith("use-")
    # String distance alone merges "Mr. Pell" and "Mrs. Pell".
    assert list_aliases(result) == [["Ivy"], ["Mara Voss"], ["Mr. Pell", "Mrs. Pell"]]
    head_mtimes = {path: path.stat().st_mtime_ns for path in cache.parent.rglob("*.npz")}
    assert head_mtimes

    overridden = summarise_story(*paper_options, "--aliases", "parts")
    assert ["Mrs. Pell"] in list_aliases(overridden)
    assert {path: path.stat().st_mtime_ns for path in head_mtimes} == head_mtimes


def test_train_names_writes_a_model_and_prints_scores(command, untrained_bert, corpora):
    options = ["--data", corpora / "en.bio", "--model", untrained_bert]
    assert "unseen in training" in command("train names --epochs 1 --out names", *options).out
    assert Path("names/model.safetensors").is_file()


def test_fine_tuned_model_runs_as_ner_engine(summarise_story, bert_directory):
    result = summarise_story("--ner", "bert", "--ner-model", bert_directory / "en")
    assert result["engines"]["ner"].startswith("bert-")
    assert list_aliases(result) == [["Ivy"], ["Mara Voss"], ["Mr. Pell"], ["Mrs. Pell"]]


def test_missing_stanza_language_reports_download_command(stanza_directory, tmp_path):
    copy = shutil.copytree(stanza_directory, tmp_path / "copy", ignore=lambda *_: ["zh-hans"])
    with pytest.raises(SetupError, match=r"Run: python -c .*stanza\.download\('zh-hans', '.*copy'"):
        StanzaRecognizer("zh", copy)
