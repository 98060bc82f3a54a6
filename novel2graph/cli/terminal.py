"""Terminal output: progress and errors on stderr, results on stdout."""

import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, get_args

from novel2graph.model import Character, Summary, get_polarity
from novel2graph.output.descriptions import describe_cutoff
from novel2graph.progress import Stage

MAX_TABLE_ROWS = 8
MAX_ALIASES = 3
_SENTIMENT_LABELS = {1: "positive", 0: "unclear", -1: "negative"}
# Book text must not inject escape sequences.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def print_stdout(text: str = "") -> None:
    try:
        print(_CONTROL_CHARACTERS.sub(" ", text), flush=True)
    except BrokenPipeError:
        discard_output()


def print_stderr(text: str) -> None:
    print(_CONTROL_CHARACTERS.sub(" ", text), file=sys.stderr, flush=True)


def discard_output() -> None:
    """Redirect stdout to the null device, so that the run continues after a broken pipe."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


class ProgressBar:
    """A progress bar, shown only if stderr is a terminal."""

    def __init__(self, book_count: int) -> None:
        self._book_count = book_count
        self._done_count = 0
        self._bar: Any = None
        if sys.stderr.isatty():
            from tqdm import tqdm

            layout = "{desc:22} {percentage:3.0f}% |{bar:30}| {elapsed}"
            self._bar = tqdm(total=book_count, leave=False, bar_format=layout, mininterval=0)
            self._update_display(0, "reading")

    def set_stage(self, stage: Stage) -> None:
        stages = get_args(Stage)
        self._update_display(stages.index(stage) / len(stages), stage)

    def advance_book(self) -> None:
        self._done_count = min(self._done_count + 1, self._book_count)
        self._update_display(0, "")

    @contextmanager
    def suspend_display(self) -> Iterator[None]:
        """Clear the bar for the duration of the block, so that the block can print."""
        if self._bar is not None:
            self._bar.clear()
        yield
        if self._bar is not None:
            self._bar.refresh()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
            self._bar = None

    def _update_display(self, fraction: float, stage: str) -> None:
        if self._bar is not None:
            count = f"{self._done_count}/{self._book_count} books " if self._book_count > 1 else ""
            self._bar.n = min(self._done_count + fraction, self._book_count)
            self._bar.set_description_str(count + stage)


def format_heading(summary: Summary) -> str:
    author = f", by {summary.author}" if summary.author else ""
    extent = describe_cutoff(summary.up_to, "en") or format_count(len(summary.chapters), "chapter")
    return (
        f"{summary.title}{author}: {extent}, {format_count(len(summary.characters), 'character')}"
    )


def format_character_table(summary: Summary) -> str:
    rows = [_format_row(character) for character in summary.characters[:MAX_TABLE_ROWS]]
    return _align_columns([("Character", "Mentions", "Gender", "Portrayed", "Also called"), *rows])


def format_count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _format_row(character: Character) -> tuple[str, ...]:
    tags = " (narrator)" * character.narrator + " (new)" * character.newcomer
    aliases = [alias for alias in character.aliases if alias != character.name]
    return (
        character.name + tags,
        f"{character.mentions:>8,}",
        character.gender,
        _SENTIMENT_LABELS[get_polarity(character.sentiment)],
        ", ".join(aliases[:MAX_ALIASES]),
    )


def _align_columns(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(_compute_display_width, column)) for column in zip(*rows, strict=True)]
    lines = (
        "".join(
            "  " + cell + " " * (w - _compute_display_width(cell))
            for cell, w in zip(row, widths, strict=True)
        )
        for row in rows
    )
    return "\n".join(line.rstrip() for line in lines)


def _compute_display_width(text: str) -> int:
    """Return the number of terminal columns of `text`. A wide character takes two."""
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in text)
