import errno
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from cli.sample_books import HARBOUR, ORCHARD, SEQUEL, load_result
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph import summarise
from novel2graph.output.directory import NameAllocator, OutputDirectory
from novel2graph.result import to_json


def test_stems_that_differ_in_case_get_distinct_names(command):
    Path("other").mkdir()
    Path("other/Harbour.txt").write_text(ORCHARD)
    command("harbour.txt other --format json")
    assert load_result("harbour")["characters"][0]["name"] == "Ivy Pell"
    assert "Ivy Marsh" in [
        character["name"] for character in load_result("Harbour-2")["characters"]
    ]


def test_book_named_series_keeps_its_stem(command):
    Path("series.txt").write_text(SEQUEL)
    command("harbour.txt series.txt --format json")
    assert [chapter["title"] for chapter in load_result("series")["chapters"]] == [
        "Chapter 1",
        "Chapter 2",
    ]
    assert load_result("series-2")["characters"][0]["presence"][1] > 0


@settings(derandomize=True, max_examples=50, database=None)
@given(
    st.lists(st.sampled_from(["a", "A", "a-2", "é", "e\u0301", "", "book", "x" * 250]), max_size=8)
)
def test_allocated_names_are_unique(stems):
    allocated = NameAllocator().allocate_names(stems)
    assert len({name.casefold().replace("e\u0301", "é") for name in allocated}) == len(stems)
    assert all(0 < len(name) < 220 for name in allocated)
    if "a-2" in stems:
        assert allocated[stems.index("a-2")] == "a-2"


def test_output_never_replaces_input(command):
    page = "".join(f"<p>{paragraph}</p>" for paragraph in ORCHARD.split("\n\n"))
    Path("orchard.html").write_text(page)
    Path("link").symlink_to(".", target_is_directory=True)
    status, out, _ = command("harbour.txt orchard.html --out link --format html,txt")
    assert status == 0 and "orchard.graph.html" in out
    assert (Path("harbour.txt").read_text(), Path("orchard.html").read_text()) == (HARBOUR, page)
    assert "Ivy Pell" in Path("harbour.graph.txt").read_text()


def test_output_never_replaces_cast_file(command):
    Path("outputs").mkdir()
    Path("outputs/harbour.txt").write_text("Ivy Pell\n")
    command("harbour.txt --format txt --cast outputs/harbour.txt")
    assert Path("outputs/harbour.txt").read_text() == "Ivy Pell\n"


@pytest.mark.parametrize("out", ["harbour.txt", "harbour.txt/graphs"])
def test_unwritable_directory_fails_before_analysis(command, cache, out):
    status, _, err = command(f"harbour.txt --out {out}")
    assert status == 1 and err.count("\n") == 1 and "--out" in err
    assert not cache.exists()


def test_full_disk_keeps_previous_result(command, monkeypatch):
    def raise_disk_full(path, data):
        path.write_text("half")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    command("harbour.txt --format json")
    before = Path("outputs/harbour.json").read_bytes()
    monkeypatch.setattr(Path, "write_bytes", raise_disk_full)
    status, _, err = command("harbour.txt --format json --up-to 1")
    assert status == 1 and err.count("\n") == 1 and "No space left" in err
    assert [path.read_bytes() for path in Path("outputs").iterdir()] == [before]


def test_concurrent_writes_leave_one_complete_file():
    versions = [to_json(summarise("harbour.txt")) + b" " * 500_000 * n for n in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda data: OutputDirectory(Path("out")).write_files("book", {".json": data}),
                versions,
            )
        )
    (written,) = Path("out").iterdir()
    assert written.read_bytes() in versions
