import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from cli.sample_books import (
    HARBOUR,
    ONE,
    ORCHARD,
    SEQUEL,
    TWO,
    load_result,
    read_files,
    replace_names,
)

import novel2graph
from novel2graph.batch.jobs import Job
from novel2graph.cli import draw
from novel2graph.settings import Settings


def list_names(result):
    return [character["name"] for character in result["characters"]]


def test_default_run_writes_four_formats_and_prints_table(command):
    status, out, err = command("harbour.txt")
    assert (status, err) == (0, "")
    assert sorted(read_files()) == ["harbour.html", "harbour.json", "harbour.pdf", "harbour.svg"]
    assert "3 chapters" in out and "Ivy Pell" in out and str(Path("outputs/harbour.pdf")) in out
    assert {"Ivy Pell", "Owen Finch", "Jasper Quill"} <= set(list_names(load_result("harbour")))


def test_offsets_index_the_txt_output(command):
    command("harbour.txt --format json,txt")
    text, found = read_files()["harbour.txt"].decode(), load_result("harbour")
    aliases = {character["id"]: character["aliases"] for character in found["characters"]}
    named = [entity for entity in found["entities"] if entity["character"]]
    assert len(named) == sum(sum(uses.values()) for uses in aliases.values()) > 30
    assert all(text[e["start"] : e["end"]] in aliases[e["character"]] for e in named)
    first = found["quotes"][0]
    assert text[first["start"] : first["end"]] == '"Good morning, Owen,"'
    assert first["speaker"] == "ivy-pell"


@pytest.mark.parametrize(("length", "is_reported"), [(10, False), (100, True)])
def test_skipped_share_over_two_percent_is_reported(command, length, is_reported):
    command("harbour.txt --format json")
    skipped = [{"start": 20, "end": 20 + length, "reason": "note"}]
    Path("noted.json").write_text(json.dumps(load_result("harbour") | {"skipped": skipped}))
    expected = f"{length / len(HARBOUR):.1%} of the text between the first and last chapter"
    assert (expected in command("noted.json --format json").err) == is_reported


def test_read_all_analyses_skipped_note(command):
    note = "Author's note: Thanks to my beta reader Agnes Rudd! Agnes Rudd read it twice."
    Path("harbour.txt").write_text(HARBOUR.replace("Chapter 2\n", f"Chapter 2\n\n{note}\n"))
    assert "--read-all" in command("harbour.txt --format json").err
    assert "Agnes Rudd" not in list_names(load_result("harbour"))
    assert command("harbour.txt --format json --read-all").err == ""
    assert "Agnes Rudd" in list_names(load_result("harbour"))
    assert novel2graph.summarise("harbour.txt", read_all=True).character("Agnes Rudd").mentions >= 2


def test_top_limits_pictures_but_not_json(command):
    command("harbour.txt --format json,dot --top 2")
    assert (
        b"Ivy Pell" in read_files()["harbour.dot"] and b"Crane" not in read_files()["harbour.dot"]
    )
    assert "Jasper Quill" in list_names(load_result("harbour"))


def test_result_records_engines(command):
    command("harbour.txt --format json --sentiment vader --ties window:9 --aliases plain")
    expected = {"ner": "builtin", "sentiment": "vader", "ties": "window:9", "aliases": "plain"}
    assert expected.items() <= load_result("harbour")["engines"].items()


def test_paper_method_settings_can_be_overridden():
    assert Settings.from_method("paper") == Settings(ner="stanza", encoder="use", aliases="plain")
    assert Settings.from_method("paper", ner="builtin", ties=None) == Settings(
        encoder="use", aliases="plain"
    )


@pytest.mark.parametrize(
    ("options", "expected_message"),
    [
        ("--format pfd", 'Did you mean "pdf"?'),
        ("--format ,", "Use pdf"),
        ("--top 0", "above zero"),
        ("--min-weight nan", "from zero up"),
        ("--ties window:x", "window:N"),
        ("--series --separate", "not allowed"),
        ("--encoding klingon", "no such encoding"),
        ("--classifiers nowhere", "novel2graph train"),
        ("--cast nowhere.toml", "novel2graph cast"),
        ("--ner-model folder", "--ner bert"),
        ("--encoder ./nowhere", "no such directory"),
        ("--up-to 9", "3"),
        ("--colour blue", "--help"),
        ("--upto 2", "Did you mean --up-to?"),
        ("--output=there", "Did you mean --out?"),
        ("-o there", "Did you mean --out?"),
    ],
)
def test_usage_error_is_one_line_and_writes_nothing(command, options, expected_message):
    status, out, err = command(f"harbour.txt {options}")
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert expected_message in err
    assert not Path("outputs").exists()


def test_invalid_books_are_reported_and_others_processed(command):
    Path("empty.txt").touch()
    Path("binary.txt").write_bytes(bytes(range(256)) * 20)
    Path("nobody.txt").write_text("It rained all day, and the river rose over the fields.\n" * 40)
    status, _, err = command(
        "binary.txt empty.txt harbour.txt missing.txt nobody.txt --format json"
    )
    *lines, failure_count = err.splitlines()
    assert status == 1 and failure_count == "4 of 5 books failed."
    assert [line.split(": ")[1] for line in lines] == [
        "binary.txt", "empty.txt", "missing.txt", "nobody.txt",
    ]  # fmt: skip
    assert "no characters" in lines[3]
    assert list(read_files()) == ["harbour.json"]


def test_exception_in_one_book_does_not_stop_run(command, monkeypatch):
    run = Job.run
    monkeypatch.setattr(
        Job, "run", lambda job, progress: run(job) if job.source.stem != "a" else 1 / 0
    )
    Path("a.txt").write_text(ORCHARD)
    status, _, err = command("a.txt harbour.txt --format json --no-cache")
    assert status == 1 and "a.txt: an unexpected fault (ZeroDivisionError" in err
    assert list(read_files()) == ["harbour.json"]


def test_large_run_lists_failures_at_end(command):
    status, _, err = command("harbour.txt --format json", *(f"lost{n}.txt" for n in range(12)))
    listed = err.partition("12 of 13 books failed:\n")[2].splitlines()
    assert status == 1 and len(listed) == 12 and listed[-1].startswith("  lost11.txt: no such file")


def test_books_with_same_cast_are_linked_in_natural_order(command):
    Path("book10.txt").write_text(HARBOUR)
    Path("book2.txt").write_text(SEQUEL)
    _, out, _ = command("book*.txt --format json")
    assert "Linked 2 books as a series" in out
    assert [chapter["title"].lower() for chapter in load_result("series")["chapters"]] == [
        "book 2",
        "book 10",
    ]
    assert [c["name"] for c in load_result("book10")["characters"] if c["newcomer"]] == [
        "Jasper Quill"
    ]


def test_shared_given_name_links_books_only_with_series_option(command):
    Path("orchard.txt").write_text(ORCHARD)
    assert "Not a series" in command("harbour.txt orchard.txt --format json").out
    assert "series.json" not in read_files()
    command("harbour.txt orchard.txt --format json --series")
    assert "series.json" in read_files()


def test_separate_disables_linking(command):
    Path("sequel.txt").write_text(SEQUEL)
    command("harbour.txt sequel.txt --format dot --separate")
    assert sorted(read_files()) == ["harbour.dot", "sequel.dot"]


def test_new_volume_changes_no_earlier_output(command):
    for number, text in enumerate([ONE + TWO, SEQUEL, HARBOUR]):
        Path(f"v{number}.txt").write_text(text)
    command("v0.txt v1.txt --format json,svg --out two")
    command("v0.txt v1.txt v2.txt --format json,svg --out three")
    earlier = {name: data for name, data in read_files("two").items() if name.startswith("v")}
    assert len(earlier) == 4 and earlier.items() <= read_files("three").items()


def test_up_to_result_does_not_depend_on_later_chapters(command):
    formats = "--format json,svg,dot,html,gexf,graphml,csv,txt"
    command("harbour.txt --format json --out whole")  # Later chapters are in the cache.
    assert command(f"harbour.txt --up-to 2 {formats} --out cut").status == 0
    Path("harbour.txt").write_text(ONE + TWO + "Chapter 3\n\nOwen cheated Ivy, and she hated him.")
    command(f"harbour.txt --up-to 2 {formats} --out other")
    assert read_files("cut") == read_files("other")
    for spoiler in (b"Jasper", b"Silas", b"Chapter 3"):
        assert spoiler in read_files("whole")["harbour.json"]
        assert not any(spoiler in data for data in read_files("cut").values())


def test_up_to_omits_table_of_contents_from_outputs(command):
    contents = "Contents\n\nChapter 1. Morning\n\nChapter 2. Noon\n\nChapter 3. Unmasked\n\n"
    Path("harbour.txt").write_text(contents + HARBOUR)
    command("harbour.txt --up-to 2 --format json,svg,dot,html,gexf,graphml,csv,txt --out cut")
    assert len(read_files("cut")) == 12
    assert not any(b"Unmasked" in data for data in read_files("cut").values())
    assert read_files("cut")["harbour.txt"].endswith((ONE + TWO).encode())
    assert len(read_files("cut")["harbour.txt"]) == len(contents + ONE + TWO)


def test_page_states_cutoff_but_not_synthetic_chapters(command):
    command("harbour.txt --up-to 2 --format dot")
    assert b"Up to the end of Chapter 2" in read_files("outputs")["harbour.dot"]
    Path("harbour.txt").write_text(HARBOUR.replace("Chapter", "It was day") * 30)
    command("harbour.txt --format dot")
    assert b"chapters" not in read_files("outputs")["harbour.dot"]


def test_up_to_cuts_only_the_last_book(command):
    Path("sequel.txt").write_text(SEQUEL)
    command("harbour.txt sequel.txt --up-to 1 --format json")
    assert [len(load_result(stem)["chapters"]) for stem in ("harbour", "sequel")] == [3, 1]


def test_json_result_is_redrawn_without_book(command):
    command("harbour.txt --format json,svg")
    command("outputs/harbour.json --format json,svg --out again")
    assert read_files("again") == read_files()


def test_interrupt_keeps_completed_outputs(command, monkeypatch):
    def interrupt_second_book(summary, *rest):
        if "Hugh Dale" in [character.name for character in summary.characters]:
            raise KeyboardInterrupt
        return render_formats(summary, *rest)

    render_formats = draw.render_formats
    monkeypatch.setattr(draw, "render_formats", interrupt_second_book)
    Path("orchard.txt").write_text(ORCHARD)
    status, _, err = command("harbour.txt orchard.txt --format json")
    assert status == 130 and err.startswith("Interrupted")
    assert list(read_files()) == ["harbour.json"] and "Ivy Pell" in list_names(
        load_result("harbour")
    )


def test_output_is_independent_of_locale_hash_seed_and_jobs(command):
    Path("pré.txt").write_text(replace_names(ORCHARD, Hugh="Zoë"), encoding="utf-8")
    options = "harbour.txt pré.txt --format json,dot,svg --no-cache"
    command(f"{options} --out here")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    process = subprocess.run(
        [sys.executable, "-m", "novel2graph", *options.split(), "--jobs", "2"],
        env=os.environ | ascii_only | {"PYTHONHASHSEED": "7"},
        capture_output=True,
    )
    assert (process.returncode, process.stderr) == (0, b"")
    assert read_files() == read_files("here") and "Zoë".encode() in read_files()["pré.svg"]


def test_no_network_access_after_model_download(command, monkeypatch):
    command("harbour.txt --format json")
    attempts = []
    monkeypatch.setattr("socket.socket.connect", lambda *call: attempts.append(call))
    monkeypatch.setattr("socket.getaddrinfo", lambda *call, **_: attempts.append(call))
    monkeypatch.setattr(
        "novel2graph.pipeline.load_pipeline", novel2graph.pipeline.load_pipeline.__wrapped__
    )
    assert command("harbour.txt --no-cache").status == 0
    assert attempts == []


def list_imported_modules(arguments):
    script = "import sys; from novel2graph.cli import main; main(sys.argv[1:]); print(*sys.modules)"
    process = subprocess.run(
        [sys.executable, "-c", script, *arguments.split()], capture_output=True
    )
    return set(process.stdout.decode().splitlines()[-1].split())


@pytest.mark.parametrize("topic", ["", "who"])
def test_help_command_equals_help_option(command, topic):
    assert command(f"help {topic}") == command(f"{topic} --help")


def test_help_imports_no_slow_library():
    assert not list_imported_modules("--help") & {"numpy", "pygraphviz", "networkx", "chardet"}


def test_cached_book_loads_no_model(command):
    command("harbour.txt --format json")
    assert "onnxruntime" not in list_imported_modules("harbour.txt --top 3")


def test_default_run_imports_no_slow_library(command):
    command("harbour.txt --format json")  # Downloads the encoder, if no earlier test has.
    slow = {"sklearn", "scipy", "networkx", "matplotlib", "huggingface_hub"}
    assert not list_imported_modules("harbour.txt --no-cache") & slow


def test_mistyped_command_or_empty_path_is_usage_error(command):
    status, _, err = command("anlyse harbour.txt")
    assert status == 2 and 'Did you mean "analyse"?' in err
    assert command("--format json", "").status == 2


def test_version_and_usage_are_printed(command):
    assert command("--version")[:2] == (0, f"novel2graph {novel2graph.__version__}\n")
    status, _, err = command("")
    assert status == 2 and "novel2graph who" in err
