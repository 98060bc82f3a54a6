"""Fit the models of traits and occupations to the labels in `training_data/attributes/`."""

import csv
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from novel2graph.components.attributes import occupations, traits
from novel2graph.components.attributes.classifier import (
    ATTRIBUTES,
    TRUE_LABEL,
    Attribute,
    find_candidates,
)
from novel2graph.components.sentiment.description import describe_document
from novel2graph.document import AnnotatedDocument
from novel2graph.files import TRAINING_DATA
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import Features
from novel2graph.ml.weights import Array, ModelCard
from novel2graph.model import LanguageCode
from novel2graph.pipeline import Pipeline
from novel2graph.training.annotations import Annotation, load_annotations
from novel2graph.training.corpus import TrainingBook, map_books
from novel2graph.training.fitting import fit_classifier

FOLD_COUNT = 5
L2_PENALTY = 1.0
MIN_VALUE_COUNT = 3  # Of the statements of a word, for it to have a weight.
ANNOTATION_DIRECTORIES: Mapping[LanguageCode, tuple[str, ...]] = {
    "en": ("stories", "novels"),
    "zh": ("chinese-stories", "chinese"),
}
THRESHOLDS = {"traits": traits.MIN_PROBABILITY, "occupations": occupations.MIN_PROBABILITY}


class Example(NamedTuple):
    """A statement that gives `value` to `person` in `book`. `group` decides its fold."""

    attribute: Attribute
    group: str
    book: str
    person: str
    value: str
    features: Features
    is_true: bool


@cache
def load_labels(attribute: Attribute) -> Mapping[tuple[str, str, str], bool]:
    """Return whether each labelled book, person and value of `attribute` is true."""
    with (TRAINING_DATA / "attributes" / f"{attribute}.tsv").open(encoding="utf-8") as file:
        return {
            (row["book"], row["person"], label[1:]): label.startswith("+")
            for row in csv.DictReader(file, delimiter="\t")
            for label in row["labels"].split()
        }


def train_attribute_models(corpus: Path, output_directory: Path) -> None:
    """Write the weights of each language, from the annotated books in `corpus`."""
    for language, directories in ANNOTATION_DIRECTORIES.items():
        books = map_books(_read_book, load_annotations(*directories), corpus, output_directory)
        train_weights([each for examples in books for each in examples], language, output_directory)


def _read_book(source: TrainingBook) -> list[Example]:
    return find_examples(source.pipeline, source.annotation, source.annotate_book())


def find_examples(
    pipeline: Pipeline, annotation: Annotation, annotated: AnnotatedDocument
) -> list[Example]:
    """Return the statements in `annotated` that have a label."""
    described, examples = describe_document(annotated, pipeline.heads), []
    for attribute, candidates in find_candidates(described, pipeline.passages).items():
        for statement, _, features in candidates:
            character = annotated.characters_by_id[statement.mention.character]
            key = (annotation.book, annotation.find_person(character) or "", statement.value)
            if (is_true := load_labels(attribute).get(key)) is not None:
                examples.append(Example(attribute, annotation.group, *key, features, is_true))
    return examples


def train_weights(
    examples: Sequence[Example], language: LanguageCode, output_directory: Path
) -> None:
    """Write a model for each attribute of `examples`, with its cross-validated scores."""
    for attribute in ATTRIBUTES[language]:
        own = [example for example in examples if example.attribute == attribute]
        card = ModelCard(
            f"Says whether a statement gives a character one of their real {attribute}.",
            "A logistic regression over the passage model's score, the construction, the kind of "
            "mention, and how often the rest of the book agrees. It sees no name.",
            f"{len(own):,} statements in {len({example.book for example in own})} books, "
            f"model-labelled in `training_data/attributes/`. Scores are from {FOLD_COUNT} folds of "
            "books, and count each claim once.",
            _score_claims(own, _cross_validate(own), THRESHOLDS[attribute]),
        )
        _fit_model(own).save(output_directory / f"{attribute}-{language}.npz", card)


def _fit_model(examples: Sequence[Example]) -> FeatureClassifier:
    counts = Counter((each.book, each.person, each.value) for each in examples)
    return fit_classifier(
        [each.features for each in examples],
        [str(each.is_true) for each in examples],
        weights=[counts[each.book, each.person, each.value] ** -0.5 for each in examples],
        penalty=L2_PENALTY,
        min_count=MIN_VALUE_COUNT,
    )


def _cross_validate(examples: Sequence[Example]) -> Array:
    """Return the probability of each of `examples`, from a model fitted without its group."""
    folds = np.unique([each.group for each in examples], return_inverse=True)[1] % FOLD_COUNT
    probabilities = np.zeros(len(examples))
    for fold in range(FOLD_COUNT):
        model = _fit_model([examples[index] for index in np.flatnonzero(folds != fold).tolist()])
        rows = [examples[index].features for index in np.flatnonzero(folds == fold).tolist()]
        probabilities[folds == fold] = model.predict_probability(rows, TRUE_LABEL)
    return probabilities


def _score_claims(
    examples: Sequence[Example], probabilities: Array, threshold: float
) -> dict[str, str]:
    """Return the scores of the claims of `examples` whose `probabilities` reach `threshold`."""
    best: dict[tuple[str, ...], tuple[float, bool]] = {}
    for each, probability in zip(examples, probabilities.tolist(), strict=True):
        # A person has several traits, but only their likeliest occupation is printed.
        key = (each.book, each.person, each.value if each.attribute == "traits" else "")
        best[key] = max(best.get(key, (0, False)), (probability, each.is_true))
    accepted = [is_true for probability, is_true in best.values() if probability >= threshold]
    true_count = sum(is_true for _, is_true in best.values())
    return {
        "Precision without a threshold": f"{true_count / len(best):.0%} of {len(best):,}",
        f"Precision at {threshold}": f"{sum(accepted) / len(accepted):.0%} of {len(accepted):,}",
        f"Recall at {threshold}": f"{sum(accepted) / true_count:.0%}",
    }
