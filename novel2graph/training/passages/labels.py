"""The labelled passages of `training_data/passages/`, which hold offsets and no book text."""

import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from novel2graph.components.passages.markup import Marker, apply_markers
from novel2graph.components.passages.schema import TASK_HEADS
from novel2graph.errors import UsageError
from novel2graph.model import Span
from novel2graph.training.passages.examples import Example
from novel2graph.training.passages.templates import Templates, Term

HELD_OUT_MODULUS = 6


class LabelledPassage(NamedTuple):
    """One row of a task's table. `checksum` is that of the `span` of the `book`'s text."""

    task: str
    book: str
    span: Span
    checksum: str
    markers: tuple[Marker, ...]
    labels: Mapping[str, str]

    @classmethod
    def from_line(cls, task: str, line: str) -> Self:
        book, start, end, checksum, marker_field, label_field = line.split("\t")
        span = Span(int(start), int(end))
        markers = tuple(
            Marker(span.start + int(left), span.start + int(right), text)
            for left, right, text in (item.split(":") for item in marker_field.split("|"))
        )
        return cls(task, book, span, checksum, markers, parse_labels(label_field))

    def to_line(self) -> str:
        offset = self.span.start
        markers = "|".join(f"{m.start - offset}:{m.end - offset}:{m.text}" for m in self.markers)
        labels = " ".join(f"{head}={label}" for head, label in self.labels.items()) or "default"
        return "\t".join([self.book, *map(str, self.span), self.checksum, markers, labels])

    def to_example(self, book_text: str) -> Example:
        if compute_checksum(book_text, self.span) != self.checksum:
            raise UsageError(
                f"{self.book} differs from the labelled edition at offset {self.span.start}."
            )
        return Example(self.task, apply_markers(book_text, self.span, self.markers), self.labels)


def compute_checksum(book_text: str, span: Span) -> str:
    return f"{zlib.crc32(book_text[span.start : span.end].encode()):08x}"


def is_held_out(book: str) -> bool:
    """Return whether `book` is kept out of training, for calibration and scoring."""
    return zlib.crc32(book.encode()) % HELD_OUT_MODULUS == 0


def parse_labels(field: str) -> dict[str, str]:
    """Return the label of each head in `field`, such as "relation=spouse modality=wished"."""
    return dict(item.split("=") for item in field.split() if item != "default")


def read_labelled_passages(directory: Path) -> Iterator[LabelledPassage]:
    """Yield the rows of the task tables in `directory`."""
    for task in TASK_HEADS:
        for line in _read_rows(directory / f"{task}.tsv"):
            yield LabelledPassage.from_line(task, line)


def read_templates(directory: Path) -> Templates:
    """Return the templates and terms in `directory`."""
    sentences = (line.split("\t") for line in _read_rows(directory / "templates.tsv"))
    terms = (line.split("\t") for line in _read_rows(directory / "terms.tsv"))
    return Templates(
        [Example(task, text, parse_labels(labels)) for task, text, labels in sentences],
        [
            Term(word, gender, parse_labels(labels))
            for labels, gender, words in terms
            for word in words.split()
        ],
    )


def _read_rows(path: Path) -> list[str]:
    """Return the lines of the table `path` after its header. A language may lack a table."""
    return path.read_text(encoding="utf-8").splitlines()[1:] if path.exists() else []
