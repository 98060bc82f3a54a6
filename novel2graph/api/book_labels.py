"""Class labels of books, from a CSV file, a mapping or an attribute of each book."""

import csv
import io
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import dropwhile
from pathlib import Path, PurePath
from typing import Self

from novel2graph.errors import UsageError
from novel2graph.files import decode_bytes
from novel2graph.lookup import normalise_name
from novel2graph.model import Summary

LABEL_ATTRIBUTES = ("author", "language", "folder")


@dataclass(frozen=True)
class BookLabels:
    """Book labels: `given` by path, file name, stem or title, or else the value of `attribute`."""

    by_book: Mapping[str, str] = field(default_factory=dict)
    attribute: str | None = None

    @classmethod
    def from_options(cls, labels: Path | Mapping[str, str] | None, by: str | None) -> Self:
        """Return the labels in column `by` of `labels`, or without `labels` the attribute `by`."""
        if labels is None:
            if by is not None and by not in LABEL_ATTRIBUTES:
                raise UsageError(
                    f"--by {by}: use {', '.join(LABEL_ATTRIBUTES)}, or a column of a --labels file."
                )
            return cls(attribute=by)
        given = _read_labels(labels, by) if isinstance(labels, Path) else labels
        return cls({_normalise_key(str(book)): str(label) for book, label in given.items()})

    def find_label(self, name: str, stem: str, summary: Summary) -> str | None:
        if self.attribute == "folder":
            return Path(name).absolute().parent.name or None
        if self.attribute:
            return summary.author if self.attribute == "author" else summary.language
        parts = PurePath(name).parts
        path_suffixes = ("/".join(parts[start:]) for start in range(len(parts)))
        keys = map(_normalise_key, (name, *path_suffixes, stem, summary.title))
        return next((self.by_book[key] for key in keys if key in self.by_book), None)

    def check_comparison(self, compare: tuple[str, str] | None) -> None:
        """Raise UsageError unless `compare` is None or two distinct, known labels."""
        if compare is None:
            return
        if len(compare) != 2 or compare[0] == compare[1]:
            raise UsageError("--compare needs two different labels.")
        if not self.by_book and not self.attribute:
            raise UsageError("--compare needs labels. Add --labels FILE or --by folder.")
        known_labels = sorted(set(self.by_book.values()))
        for label in compare:
            if self.by_book and label not in known_labels:
                raise UsageError(
                    f"--compare {label}: no such label. Use {', '.join(known_labels[:12])}."
                )


def _read_labels(path: Path, column: str | None) -> dict[str, str]:
    """Return the labels in `column` of `path`, by book. "Gothic" and "gothic." are one label."""
    (_, header), *rows = _read_rows(path)
    columns = [name.casefold() for name in header]
    label_column = column.casefold() if column else "label"
    if column and label_column not in columns:
        raise UsageError(f"--by {column}: {path} has no such column. It has {', '.join(header)}.")
    book = columns.index("book")
    label = columns.index(label_column) if label_column in columns else int(book == 0)
    labels: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for line, row in rows:
        if len(row) <= max(book, label) or not (row[book] and row[label]) or row == header:
            continue
        given = spellings.setdefault(normalise_name(row[label]), row[label])
        if labels.setdefault(_normalise_key(row[book]), given) != given:
            raise UsageError(f"{path}, line {line}: {row[book]} has another label above. Keep one.")
    if not labels:
        raise UsageError(f"{path} labels no book. Write one book,label on each line.")
    return labels


def _read_rows(path: Path) -> list[tuple[int, list[str]]]:
    """Return the numbered rows of `path` from its header on. Delimiters are "," ";" or tab."""
    try:
        text = unicodedata.normalize("NFC", decode_bytes(path.read_bytes()))
        for delimiter in ",;\t":
            reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter)
            rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
            if table := list(dropwhile(lambda numbered: not _is_header(numbered[1]), rows)):
                return table
    except OSError as error:
        raise UsageError(f"--labels {path}: {error.strerror}. Check the path.") from error
    except (UnicodeError, csv.Error) as error:
        raise UsageError(f"--labels {path}: it is not CSV. Save it as CSV in UTF-8.") from error
    raise UsageError(f"{path} needs a first line that names its columns, such as book,label.")


def _is_header(cells: list[str]) -> bool:
    return len(cells) > 1 and "book" in map(str.casefold, cells)


def _normalise_key(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold().replace("\\", "/")
