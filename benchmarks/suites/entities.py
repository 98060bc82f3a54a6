"""F1 on exact spans in Dekker et al.'s first chapters. A leading "the" counts on neither side."""

from collections.abc import Iterator
from pathlib import Path

from novel2graph.model import Summary
from suites import Score


def find_books(data: Path) -> list[Path]:
    return sorted(data.glob("chapters/*.txt"))


def score_book(data: Path, book: Path, summary: Summary) -> Iterator[Score]:
    text = book.read_text(encoding="utf-8")

    def strip_article(start: int, end: int) -> tuple[int, int]:
        return (start + 4 if text[start : start + 4].lower() == "the " else start), end

    rows = [row.split("\t") for row in book.with_suffix(".spans.tsv").read_text().splitlines()]
    for entity_type in ("PER", "LOC"):
        gold = {
            strip_article(int(start), int(end))
            for start, end, type_ in rows
            if type_ == entity_type
        }
        predicted = {
            strip_article(e.start, e.end) for e in summary.entities if e.type == entity_type
        }
        errors = ", ".join(sorted({text[start:end] for start, end in gold ^ predicted}))
        yield Score(entity_type, 2 * len(gold & predicted), len(gold) + len(predicted), errors)
