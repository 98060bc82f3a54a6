"""CSV for Excel and pandas, in which text never becomes a formula or a missing value."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

# In much of Europe a spreadsheet also starts a new cell at a semicolon.
_FORMULA_START = re.compile(r"(?:^|(?<=[;\t\r\n]))(?=[\s\"]*[=+\-@＝＋－＠])|^(?=[\t\r])")
# The default `na_values` of pandas.read_csv, which apply to quoted cells too.
_MISSING_VALUE_MARKERS = frozenset({
    "#N/A", "#N/A N/A", "#NA", "1.#IND", "1.#QNAN", "<NA>", "N/A", "NA", "NULL", "NaN", "None",
    "n/a", "nan", "null",
})  # fmt: skip


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Return `header` and `rows` in UTF-8 with the byte-order mark that Excel requires.

    None is an empty cell. Text such as `=Sum` or `NA` gets a leading apostrophe.
    """
    output = io.StringIO()
    csv.writer(output).writerows(map(_escape_cell, row) for row in (header, *rows))
    return output.getvalue().encode("utf-8-sig", errors="replace")


def _escape_cell(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    text = cell.replace("\0", "")
    return f"'{text}" if text in _MISSING_VALUE_MARKERS else _FORMULA_START.sub("'", text)
