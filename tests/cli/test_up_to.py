"""Which book `--up-to` cuts, and what it leaves in the output directory."""

from pathlib import Path

import pytest
from cli.sample_books import FIXTURES, HARBOUR, ORCHARD, SEQUEL, load_result, read_files

import novel2graph


def list_spoiler_files():
    return [name for name, content in read_files().items() if b"Jasper" in content]


def test_last_typed_book_is_cut(command):
    order = FIXTURES / "order"
    command("--up-to 1 --format json", order / "winter.txt", order / "spring.txt")
    assert [len(load_result(stem)["chapters"]) for stem in ("winter", "spring")] == [3, 1]


@pytest.mark.parametrize("subcommand", ["--format dot", "analyse --format csv"])
def test_all_earlier_formats_are_rewritten(command, subcommand):
    Path("first.txt").write_text(SEQUEL)
    books = "first.txt harbour.txt --series"
    command(f"{books} --format svg,json,gexf,csv,txt")
    command(f"analyse {books} --format json,graphml")
    whole_files = read_files()
    assert {"series.svg", "harbour.analysis/analysis.json"} <= set(list_spoiler_files())
    assert command(f"{subcommand} {books} --up-to 1").status == 0
    assert list_spoiler_files() == []
    assert whole_files.keys() <= read_files().keys()
    assert read_files()["first.svg"] == whole_files["first.svg"]


def test_results_save_rewrites_earlier_formats():
    Path("first.txt").write_text(SEQUEL)
    books = ["first.txt", "harbour.txt"]
    novel2graph.summarise_all(books).save(formats="json,csv")
    paths = novel2graph.summarise_all(books, up_to=2).save(formats="json")
    assert Path("outputs/series.csv") in paths and list_spoiler_files() == []


def test_output_that_would_be_empty_is_removed(command):
    Path("outputs/harbour.analysis").mkdir(parents=True)
    figure = novel2graph.analyse("harbour.txt").draw("change")
    Path("outputs/harbour.analysis/change.svg").write_bytes(figure)
    assert "removed" in command("harbour.txt --format json --up-to 1").err
    assert "harbour.analysis/change.svg" not in read_files()


def test_series_that_is_no_longer_linked_is_removed(command):
    Path("orchard.txt").write_text(ORCHARD)
    command("orchard.txt harbour.txt --series --format json,csv")
    err = command("harbour.txt --format json --up-to 2").err
    assert "series.csv may cover the whole book" in err
    command("orchard.txt harbour.txt --format json --up-to 2")
    assert list_spoiler_files() == []


def test_read_all_reads_front_matter_but_not_contents(command):
    contents = "Contents\n\nChapter 1\n\nChapter 2\n\nChapter 3: Jasper Returns\n\n"
    preface = "Preface\n\nThis tale was told to me by a sailor, long ago, in a northern port.\n\n"
    story = HARBOUR.replace("Chapter 3", "Chapter 3: Jasper Returns")
    Path("book.txt").write_text(contents + preface + story + "Afterword\n\nJasper drowned.\n")
    assert command("book.txt --read-all --up-to 2 --format json,txt,csv").status == 0
    assert list_spoiler_files() == [] and b"a sailor" in read_files()["book.txt"]


def test_phrase_cutoff_is_stated_in_every_export(command):
    assert command("harbour.txt --format csv").status == 0
    for _ in range(2):  # The second run replaces the files of the first.
        result = command("harbour.txt --format gexf,graphml,csv --up-to", "where is the boat")
        assert (result.status, result.err) == (0, "")
    files = read_files()
    assert len(files) == 7 and list_spoiler_files() == []
    assert all("Up to “Where is the boat”".encode() in content for content in files.values())
