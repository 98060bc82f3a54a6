"""Reader for the Project Dialogism Novel Corpus (PDNC): the quotations of whole novels.

A novel is `NAME.txt`, with `NAME.characters.csv` and `NAME.quotations.csv` beside it.
"""

import csv
from ast import literal_eval
from pathlib import Path
from typing import NamedTuple

from novel2graph.errors import UsageError
from novel2graph.model import Span

ATTRIBUTION = "the Project Dialogism Novel Corpus (Vishnubhotla, Hammond and Hirst 2022; CC BY 4.0)"


class LabelledPerson(NamedTuple):
    name: str
    aliases: list[str]
    gender: str  # "F", "M", or another letter if it is unknown.
    is_minor: bool


class LabelledQuotation(NamedTuple):
    """One speech, which tags may split into several `spans`. A person is given by main name."""

    spans: list[Span]
    speaker: str
    addressees: list[str]
    mentions: list[tuple[Span, str]]  # The expressions in it that refer to one person.


def list_novels(directory: Path) -> list[Path]:
    novels = sorted(directory.glob("*.txt"))
    if not novels:
        raise UsageError(f"{directory} has no *.txt. It must hold the novels of PDNC.")
    return novels


def read_people(novel: Path) -> list[LabelledPerson]:
    """Return the people of `novel`. "Name - Story" and "Name - External" share the name "Name"."""
    return [
        LabelledPerson(
            row["Main Name"].partition(" - ")[0],
            [row["Main Name"], *sorted(literal_eval(row["Aliases"]))],
            row["Gender"],
            row["Category"] == "minor",
        )
        for row in _read_rows(novel.with_suffix(".characters.csv"))
    ]


def read_quotations(novel: Path) -> list[LabelledQuotation]:
    main_names = {alias: person.name for person in read_people(novel) for alias in person.aliases}

    def get_main_name(alias: str) -> str:
        return main_names.get(alias, alias)

    def parse_row(row: dict[str, str]) -> LabelledQuotation:
        columns = (literal_eval(row[f"mention{name}List"]) for name in ("Spans", "Entities"))
        mentions = [
            (Span(*span), get_main_name(people[0]))
            for spans, referents in zip(*columns, strict=False)
            if len(spans) == len(referents)  # They differ in a few faulty rows.
            for span, people in zip(spans, referents, strict=True)
            if len(people) == 1
        ]
        return LabelledQuotation(
            [Span(*span) for span in literal_eval(row["quoteByteSpans"])],
            get_main_name(row["speaker"]),
            list(map(get_main_name, literal_eval(row["addressees"]))),
            mentions,
        )

    return list(map(parse_row, _read_rows(novel.with_suffix(".quotations.csv"))))


def _read_rows(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
