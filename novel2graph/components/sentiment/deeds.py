"""Features for what each character does, whatever the book says of them.

A short text shows its villain by a deed ("forged") or its outcome ("arrested"), and often praises
them until then. It may call an upright character sour and strict.
"""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from novel2graph.components.sentiment.counts import PolarityCounts, PolaritySums, SubjectSpans
from novel2graph.components.sentiment.description import DescribedDocument
from novel2graph.languages.language import load_language
from novel2graph.ml.weights import Array

# The span kind of a subject's own clauses for each class. Being robbed is no wrongdoing.
DEED_CLASSES = {
    "wrong": "action",
    "exposed": "predicate",
    "charm": "predicate",
    "gruff": "predicate",
}
CHARACTER_KINDS = ("action", "predicate", "window", "speech")
RELATION_KINDS = ("calls", "manner", "speaks_of", "together")
MIN_WRONGDOING_GRADE, MAX_GRADE = 2, 3
PSEUDOCOUNT = 0.7


class DeedSpans(NamedTuple):
    """`grades` has a row of token grades for each of DEED_CLASSES, to count over the spans."""

    grades: Array
    characters: Mapping[str, SubjectSpans]
    relations: Mapping[str, SubjectSpans]

    @classmethod
    def from_document(
        cls,
        described: DescribedDocument,
        character_spans: Mapping[str, SubjectSpans],
        relation_spans: Mapping[str, SubjectSpans],
    ) -> Self:
        """Return the deeds of `described`, except names, negated words and the user's words."""
        document = described.annotated.document
        ids_by_word, ids = document.word_ids
        lexicon = load_language(document.book.language).portrayal.deed_words
        grades = np.zeros((len(DEED_CLASSES), len(ids_by_word)), np.int8)
        for row, name in zip(grades, DEED_CLASSES, strict=True):
            for word in lexicon.get(name, {}).keys() & ids_by_word.keys():
                row[ids_by_word[word]] = lexicon[name][word]
        grades = grades.take(ids, axis=1)
        for polarity in described.polarities:
            grades *= ~(polarity.is_name | polarity.is_negated | polarity.is_user_row)
        interactions = SubjectSpans.concatenate(relation_spans[kind] for kind in RELATION_KINDS)
        characters = {kind: character_spans[kind] for kind in CHARACTER_KINDS}
        return cls(grades, characters, {"interaction": interactions})

    def select_opening(self, stop: int) -> Self:
        """Return the deeds before the token index `stop`."""
        characters, relations = (
            {kind: each.select_opening(stop) for kind, each in spans.items()}
            for spans in (self.characters, self.relations)
        )
        return type(self)(self.grades[:, :stop], characters, relations)

    def count_wrongdoing(self) -> PolarityCounts:
        """Return, as negative counts, the sure words of each character's wrongs and exposure."""
        rows = dict(zip(DEED_CLASSES, self.grades, strict=True))
        return PolarityCounts.concatenate(
            PolaritySums(np.where(rows[name] >= MIN_WRONGDOING_GRADE, -1, 0)).count_spans(
                self.characters, {DEED_CLASSES[name]: 1}
            )
            for name in ("wrong", "exposed")
        )

    def compute_features(
        self, character_count: int, relation_count: int
    ) -> tuple[dict[str, Array], dict[str, Array]]:
        """Return the features of the characters and of the relations.

        Each is the log ratio of a class's count in a subject's spans to the book's rate.
        """
        sums = np.zeros((len(self.grades), self.grades.shape[1] + 1), np.int32)
        np.square(self.grades).cumsum(axis=1, dtype=np.int32, out=sums[:, 1:])
        rates, smoothing = sums[:, -1] / sums.shape[1], PSEUDOCOUNT * MAX_GRADE**2

        def compute_ratios(spans: Mapping[str, SubjectSpans], size: int) -> dict[str, Array]:
            features = {}
            for kind, (subjects, starts, stops) in spans.items():
                lengths = np.bincount(subjects, stops - starts, size)
                for name, row, rate in zip(DEED_CLASSES, sums, rates, strict=True):
                    if kind in DEED_CLASSES.values() and kind != DEED_CLASSES[name]:
                        continue
                    counts = np.bincount(subjects, row[stops] - row[starts], size)
                    ratios = (counts + smoothing) / (rate * lengths + smoothing)
                    features[f"deed_{name}_{kind}"] = np.log(ratios)
            return features

        return (
            compute_ratios(self.characters, character_count),
            compute_ratios(self.relations, relation_count),
        )
