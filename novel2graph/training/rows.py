"""Readers for labelled training rows: the bundled files, and a user's CSV file or word list."""

import csv
import io
import re
import unicodedata
import zlib
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from novel2graph.errors import UsageError
from novel2graph.files import TRAINING_DATA, decode_bytes
from novel2graph.model import LanguageCode

DELIMITERS = ",;\t|，"
HEADINGS = ("text", "word", "words", "adjective", "adjectives", "phrase", "sentence")
HELD_OUT_MODULUS = 10

_INVISIBLE = re.compile("[\0\u00ad\u200b\ufeff]")
_Table = list[tuple[int, list[str]]]  # Each row's line number and cells.


class Row(NamedTuple):
    text: str
    label: str


def list_bundled_files(name: str, language: LanguageCode) -> list[Path]:
    """Return the paths of the bundled CSV files for `name` and `language`.

    They are `<name>.csv` and every `<name>-*.csv` in `training_data/<language>`.
    """
    directory = TRAINING_DATA / language
    return sorted([*directory.glob(f"{name}.csv"), *directory.glob(f"{name}-*.csv")])


def read_bundled_rows(name: str, language: LanguageCode, labels: Collection[str]) -> list[Row]:
    return [row for path in list_bundled_files(name, language) for row in read_rows(path, labels)]


def is_held_out(text: str) -> bool:
    """Return whether `text` is in the test split, which is the same 10% in every training run."""
    return zlib.crc32(text.lower().encode()) % HELD_OUT_MODULUS == 0


def read_rows(path: Path, labels: Collection[str], label: str | None = None) -> list[Row]:
    """Return the `text,label` rows of the CSV file `path`, or its list entries with `label`."""
    if label is not None and label.lower() not in labels:
        raise UsageError(f"--label {label} is not a label here. Use {_format_choices(labels)}.")
    text = _read_text(path)
    try:
        rows = list(
            _parse_list_rows(text, label.lower(), labels, path)
            if label
            else _parse_csv_rows(text, labels, path)
        )
    except csv.Error as error:
        raise UsageError(f"{path} is not CSV ({error}). Check its quotation marks.") from error
    if not rows:
        raise UsageError(f"{path} has no rows. Write one `text,label` on each line.")
    return rows


def _read_text(path: Path) -> str:
    try:
        return unicodedata.normalize("NFC", decode_bytes(path.read_bytes()))
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise UsageError(f"{path} is not a text file. Save it as CSV in UTF-8.") from error


def _normalise_cell(cell: str) -> str:
    return " ".join(_INVISIBLE.sub("", cell).split())


def _parse_table(text: str, delimiter: str) -> _Table:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    table, line = [], 1
    for row in reader:
        cells = [_normalise_cell(cell) for cell in row]
        if any(cells) and not cells[0].startswith(("#", "sep=")):
            table.append((line, cells))
        line = reader.line_num + 1
    return table


def _detect_table(text: str, labels: Collection[str]) -> _Table:
    """Return `text` parsed with the delimiter that yields the most cells equal to a label."""
    expected_cells = {"label", *labels}
    return max(
        (_parse_table(text, delimiter) for delimiter in DELIMITERS),
        key=lambda table: sum(
            cell.lower() in expected_cells for _, cells in table for cell in cells
        ),
    )


def _detect_columns(table: _Table, labels: Collection[str]) -> tuple[int, int, _Table] | None:
    """Return the text column index, the label column index and the data rows of `table`."""
    for index, (_, cells) in enumerate(table):
        names = [cell.lower() for cell in cells]
        if "label" in names and sum(map(bool, names)) > 1:
            label = names.index("label")
            text = names.index("text") if "text" in names else _find_text_column(names, label)
            return text, label, [row for row in table[index + 1 :] if row[1] != cells]
        label_columns = [column for column, name in enumerate(names) if name in labels]
        if label_columns and sum(map(bool, names)) > 1:
            # An unlabelled first line may be a header; a later one is an error.
            return (
                _find_text_column(names, label_columns[-1]),
                label_columns[-1],
                table[min(index, _has_header(table)) :],
            )
    return None


def _has_header(table: _Table) -> bool:
    return any(cell.lower() in HEADINGS for cell in table[0][1])


def _find_text_column(cells: Sequence[str], label: int) -> int:
    return next(column for column, cell in enumerate(cells) if cell and column != label)


def _parse_csv_rows(text: str, labels: Collection[str], path: Path) -> Iterator[Row]:
    table = _detect_table(text, labels)
    columns = _detect_columns(table, labels)
    if columns is None:
        if table:
            raise UsageError(
                f"{path}, line {table[0][0]}: no label. Write `text,label` rows with "
                f"{_format_choices(labels)}, or give a plain list its label with --label."
            )
        return
    text_column, label_column, body = columns
    seen: dict[str, tuple[int, str]] = {}
    for line, cells in body:
        padded = cells + [""] * max(text_column, label_column)
        row = Row(padded[text_column], padded[label_column].lower().rstrip("."))
        if row.label not in labels:
            raise UsageError(
                f"{path}, line {line}: {padded[label_column]!r} is not a label. "
                f"Use {_format_choices(labels)}, and put text with commas in quotation marks."
            )
        if not row.text:
            raise UsageError(f"{path}, line {line}: a label has no text. Add it or delete the row.")
        first_line, first_label = seen.setdefault(row.text.lower(), (line, row.label))
        if first_label != row.label:
            raise UsageError(
                f"{path}, line {line}: {row.text!r} is {row.label} here and {first_label} on "
                f"line {first_line}. Keep one of them."
            )
        yield row


def _parse_list_rows(text: str, label: str, labels: Collection[str], path: Path) -> Iterator[Row]:
    if _detect_columns(_detect_table(text, labels), labels):
        raise UsageError(f"{path} has labels of its own. Leave out --label.")
    entries = [_normalise_cell(line).rstrip(DELIMITERS).strip('"') for line in text.splitlines()]
    for index, entry in enumerate(entries):
        if entry and not entry.startswith("#") and not (index == 0 and entry.lower() in HEADINGS):
            words = [word.strip(' "') for word in re.split("[,;，、]", entry) if word.strip(' "')]
            is_word_list = all(re.fullmatch(r"[\w'’-]+", word) for word in words)
            yield from (Row(text, label) for text in (words if is_word_list else [entry]))


def _format_choices(labels: Collection[str]) -> str:
    *first, last = sorted(labels)
    return f"{', '.join(first)} or {last}"
