"""The annotated colours of a book's main characters and ties, and the scores against them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from novel2graph.components.sentiment.decoding import (
    CHARACTER_THRESHOLDS,
    RELATION_THRESHOLDS,
    compute_support,
    decode_sentiments,
)
from novel2graph.components.sentiment.features import FeatureGraph
from novel2graph.components.sentiment.observations import Observations
from novel2graph.components.sentiment.scoring import NEGATIVE, NEUTRAL, POSITIVE
from novel2graph.components.sentiment.word_model import WordModel
from novel2graph.document import AnnotatedDocument
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array
from novel2graph.model import MIN_POLAR_SENTIMENT, LanguageCode
from novel2graph.training.annotations import Annotation

PAGE_CHARACTER_COUNT, PAGE_RELATION_COUNT = 20, 30
# Readers would differ on a mixed character, and a tie that is not listed may still have a colour.
UNCERTAIN_WEIGHT = 0.15
LABELS = {"negative": NEGATIVE, "positive": POSITIVE, "foes": NEGATIVE, "allies": POSITIVE}


class LabelledBook(NamedTuple):
    """`characters` and `relations` have the annotation's label for each subject.

    A label is a key of LABELS, "harmless", "uncertain", or "" for a subject that is not judged.
    `major_characters` and `major_relations` mark those that count towards recall.
    """

    observations: Observations
    language: LanguageCode
    group: str
    is_story: bool
    characters: Sequence[str]
    relations: Sequence[str]
    major_characters: Sequence[bool]
    major_relations: Sequence[bool]


def label_book(
    annotation: Annotation, annotated: AnnotatedDocument, observations: Observations
) -> LabelledBook:
    table, rows = annotation.table, annotation.table.get("relations", {})
    page = annotated.characters[:PAGE_CHARACTER_COUNT]
    people = {c.id: person for c in page if (person := annotation.find_person(c))}
    first_ids = {person: id_ for id_, person in reversed(people.items())}
    major_ids = {first_ids.get(person) for person in table.get("major", "").split()}
    person_labels = {
        person: "uncertain" if key == "mixed" else key
        for key in ("positive", "negative", "mixed")
        for person in table.get(key, "").split()
    }
    pair_labels = {
        frozenset(pair): "allies"
        for row in rows.get("allies", [])
        for pair in combinations(row.split(), 2)
    }
    for first, *others in map(str.split, rows.get("foes", [])):
        pair_labels |= {frozenset((first, other)): "foes" for other in others}
    ids = [character.id for character in annotated.characters]
    pairs = [{relation.source, relation.target} for relation in annotated.relations]
    return LabelledBook(
        observations,
        annotated.document.book.language,
        annotation.group,
        annotation.book.startswith("stories/"),
        [person_labels.get(people[id_], "harmless") if id_ in people else "" for id_ in ids],
        [
            pair_labels.get(frozenset(map(people.__getitem__, pair)), "uncertain")
            if pair <= people.keys()
            else ""
            for pair in pairs
        ],
        [id_ in major_ids for id_ in ids],
        [pair <= major_ids for pair in pairs],
    )


def encode_labels(labels: Sequence[str]) -> tuple[Array, Array]:
    """Return the class and the training weight of each of the `labels` of a LabelledBook."""
    weights = [{"": 0, "uncertain": UNCERTAIN_WEIGHT}.get(label, 1) for label in labels]
    return np.array([LABELS.get(label, NEUTRAL) for label in labels], int), np.array(weights, float)


class Sample(NamedTuple):
    """A book or its opening. `word_model` was fitted without the books of its `fold`."""

    book: LabelledBook
    subset: str
    weight: float
    fold: int
    word_model: WordModel


class Labels(NamedTuple):
    """A row for each character, or each relation, of all samples. `samples` is its sample index."""

    names: Array
    classes: Array
    weights: Array
    samples: Array
    is_major: Array
    is_on_page: Array
    support: Array


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Books or openings (samples) joined as one graph. `folds` and `subsets` have one for each."""

    graph: FeatureGraph
    characters: Labels
    relations: Labels
    folds: Array
    subsets: Sequence[str]
    is_partial: bool

    @classmethod
    def from_samples(cls, samples: Sequence[Sample], is_included: Callable[[str], bool]) -> Self:
        """Return `samples` with the features that `is_included`."""
        books, subsets, weights, folds, word_models = zip(*samples, strict=True)
        graphs = [
            FeatureGraph.from_observations(book.observations, word_model)
            for book, word_model in zip(books, word_models, strict=True)
        ]
        offsets = np.cumsum([0, *(book.observations.character_count for book in books)])

        def join_features(parts: Sequence[FeatureArrays]) -> FeatureArrays:
            names = filter(is_included, parts[0])
            return {name: np.concatenate([part[name] for part in parts]) for name in names}

        def join_labels(subject: str, page_size: int) -> Labels:
            parts = []
            for index, (book, weight) in enumerate(zip(books, weights, strict=True)):
                names = np.array(getattr(book, subject), str)
                is_judged = names != ""
                classes, label_weights = encode_labels(names.tolist())
                parts.append(
                    Labels(
                        names,
                        classes,
                        weight * label_weights,
                        np.full(len(names), index),
                        np.array(getattr(book, f"major_{subject}"), bool),
                        is_judged & (is_judged.cumsum() <= page_size),
                        compute_support(
                            getattr(book.observations, subject),
                            len(names),
                            book.observations.is_partial,
                        ).T,
                    )
                )
            return Labels(*map(np.concatenate, zip(*parts, strict=True)))

        graph = FeatureGraph(
            join_features([graph.characters for graph in graphs]),
            join_features([graph.relations for graph in graphs]),
            np.hstack([g.endpoints + offset for g, offset in zip(graphs, offsets, strict=False)]),
            np.concatenate([graph.relation_weights for graph in graphs]),
            np.hstack([graph.character_votes for graph in graphs]),
            np.hstack([graph.relation_votes for graph in graphs]),
        )
        return cls(
            graph,
            join_labels("characters", PAGE_CHARACTER_COUNT),
            join_labels("relations", PAGE_RELATION_COUNT),
            np.array(folds),
            subsets,
            books[0].observations.is_partial,
        )

    def get_labels(self, stage: str) -> Labels:
        return self.characters if "characters" in stage else self.relations


def score_pages(examples: TrainingSet, probabilities: Mapping[str, Array], subset: str) -> str:
    """Return the wrong colours a page in `subset`, and each recall among the majors."""
    is_selected = np.array(examples.subsets) == subset
    mistake_count, recalls = 0, {}
    for stage, thresholds in (
        ("characters", CHARACTER_THRESHOLDS),
        ("relations", RELATION_THRESHOLDS),
    ):
        labels = examples.get_labels(stage)
        sentiments = decode_sentiments(
            probabilities[stage], labels.support.T, thresholds.adjust_to_scope(examples.is_partial)
        )
        signs = np.where(abs(sentiments) >= MIN_POLAR_SENTIMENT, np.sign(sentiments), 0)
        expected, rows = labels.classes - NEUTRAL, is_selected[labels.samples]
        is_wrong = (signs * expected < 0) | ((signs < 0) & (labels.names == "harmless"))
        mistake_count += (is_wrong & rows & labels.is_on_page).sum()
        for name in LABELS:
            if (is_expected := rows & labels.is_major & (labels.names == name)).any():
                recalls[name] = (signs == expected)[is_expected].mean()
    shares = ", ".join(f"{name} {recall:.0%}" for name, recall in recalls.items())
    return f"{mistake_count / is_selected.sum():.2f} wrong colours a page; recall: {shares}"
