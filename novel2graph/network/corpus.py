"""Corpus-level statistics, computed from one row of measures per book."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from novel2graph.network import comparison
from novel2graph.network.classifier import (
    MIN_BOOKS_PER_LABEL,
    ClassifierScore,
    LabelPrediction,
    predict_labels,
)
from novel2graph.network.comparison import MeasureComparison
from novel2graph.network.measures import Measures
from novel2graph.network.nearest_books import BookNeighbour, find_nearest_books

BOOK_COLUMNS = ("book", "title", "author", "label", *Measures._fields)


class CorpusEntry(NamedTuple):
    book: str
    title: str
    author: str | None
    label: str | None
    measures: Measures


@dataclass(frozen=True)
class Corpus:
    """The corpus result tables. `notes` explain each exclusion and each skipped computation."""

    entries: list[CorpusEntry] = field(repr=False)
    alike: list[BookNeighbour] = field(repr=False)
    comparison: list[MeasureComparison] = field(repr=False)
    classifier: ClassifierScore | None
    predictions: list[LabelPrediction] = field(repr=False)
    notes: list[str]

    @property
    def books(self) -> list[dict[str, Any]]:
        """The corpus table: a row for each book, with a column for each measure."""
        return [dict(zip(BOOK_COLUMNS, (*e[:-1], *e.measures), strict=True)) for e in self.entries]

    def select_measures(self, label: str) -> list[Measures]:
        return [entry.measures for entry in self.entries if entry.label == label]


def analyse_corpus(
    entries: Sequence[CorpusEntry], compare: tuple[str, str] | None = None
) -> Corpus:
    """Return the nearest neighbours, group comparison and classifier score for `entries`.

    `compare` names two labels. It defaults to the labels of `entries` if there are exactly two.
    """
    names, measures = [e.book for e in entries], [e.measures for e in entries]
    label_counts = Counter(entry.label for entry in entries if entry.label)
    if compare is None and len(label_counts) == 2:
        compare = min(label_counts), max(label_counts)
    differences = []
    if compare and all(label_counts[label] for label in compare):
        a, b = ([e.measures for e in entries if e.label == label] for label in compare)
        differences = comparison.compare_groups(a, b, compare)
    score, predictions = predict_labels(names, measures, [entry.label for entry in entries])

    notes = [
        f'"{label}" labels {"only one book" if label_counts[label] else "no book"}, '
        "too few to compare."
        for label in compare or ()
        if label_counts[label] < 2
    ]
    if label_counts and (unlabelled_books := [entry.book for entry in entries if not entry.label]):
        notes.append(
            f"books with no label: {len(unlabelled_books)}, such as {unlabelled_books[0]}."
        )
    if label_counts and score is None:
        notes.append(
            f"the classifier needs two labels, each with {MIN_BOOKS_PER_LABEL} books or more."
        )
    elif score and (excluded_count := label_counts.total() - score.books):
        notes.append(
            f"books left out of the classifier, as their label is too rare: {excluded_count}."
        )
    return Corpus(
        list(entries), find_nearest_books(names, measures), differences, score, predictions, notes
    )
