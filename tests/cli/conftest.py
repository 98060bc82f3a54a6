from pathlib import Path
from typing import NamedTuple

import pytest
from cli.sample_books import HARBOUR

from novel2graph.cli import main


class CommandResult(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def enter_working_directory(tmp_path, monkeypatch):
    """Change to a temporary directory that holds only harbour.txt."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NOVEL2GRAPH_DEBUG", raising=False)
    Path("harbour.txt").write_text(HARBOUR, encoding="utf-8")


@pytest.fixture(name="cache")
def create_empty_cache(create_cache_directory, monkeypatch):
    """Return the `books` directory of a cache that no other test has used."""
    directory = create_cache_directory()
    monkeypatch.setenv("NOVEL2GRAPH_CACHE", str(directory))
    return directory / "books"


@pytest.fixture(name="command")
def build_command_runner(capsys):
    """Return a function that runs a command line in this process, by default with `--jobs 1`."""

    def run_command(line, *arguments):
        needs_jobs = line and "--jobs" not in line and not line.startswith(("train", "cache"))
        status = main([*line.split(), *map(str, arguments), *["--jobs", "1"] * bool(needs_jobs)])
        result = CommandResult(status, *capsys.readouterr())
        assert "Traceback" not in result.err
        return result

    return run_command
