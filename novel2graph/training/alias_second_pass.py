"""Fit the second pass of alias resolution to the errors that the first makes on unseen books."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from novel2graph.components.aliases.resolver import AliasResolver
from novel2graph.components.aliases.second_pass import (
    FIRST_PASS_FEATURE,
    MODEL_NAME,
    CharacterPairs,
    build_character_pairs,
)
from novel2graph.components.coreference.cast import complete_characters
from novel2graph.components.quotations.label_characters import add_label_characters
from novel2graph.ml.classifier import FeatureClassifier, index_features
from novel2graph.ml.dense import compute_logits, compute_softmax
from novel2graph.ml.weights import ModelCard
from novel2graph.training.aliases import compare_people
from novel2graph.training.annotations import Annotation, assign_folds, load_annotations
from novel2graph.training.boosting import Examples, score_predictions
from novel2graph.training.corpus import TrainingBook, map_books
from novel2graph.training.fitting import fit_matrix

FOLD_COUNT = 5
MAX_BOOK_SIZE = 700_000  # Bytes. A longer book costs more time for no more main characters.
PENALTY = 50  # L2, on standardised features.
FIRST_PASS_SCALE = 4  # The weight of the first pass is penalised less.


def train_merger(
    corpus: Path, output_directory: Path, held_out_resolvers: Mapping[str, AliasResolver]
) -> None:
    """Write the model. `held_out_resolvers` has for each book a first pass not fitted to it."""
    annotations = [
        annotation
        for annotation in load_annotations("novels", "stories")
        if annotation.find_book(corpus).stat().st_size <= MAX_BOOK_SIZE
    ]
    books = map_books(
        partial(_read_examples, held_out_resolvers), annotations, corpus, output_directory
    )
    examples = zip(annotations, books, strict=True)
    save_model({annotation: each for annotation, each in examples if each}, output_directory)


def _read_examples(resolvers: Mapping[str, AliasResolver], source: TrainingBook) -> Examples | None:
    pipeline, resolver = source.pipeline, resolvers[source.annotation.book]
    entities = add_label_characters(resolver.run(pipeline.recognize_entities(source.book)))
    candidates = build_character_pairs(pipeline.discourse.run(complete_characters(entities)))
    return label_pairs(source.annotation, candidates) if candidates.features else None


def label_pairs(annotation: Annotation, candidates: CharacterPairs) -> Examples:
    """Return the rows of `candidates`, weighted by the less mentioned character's names."""
    people = [annotation.match_person(character.aliases) for character in candidates.characters]
    shares, weights = compare_people(annotation, people, candidates.pairs)
    weights *= candidates.features["smaller_log_names"] / 2
    return Examples.from_features(candidates.features, np.ceil(shares), weights)


def fit_model(examples: Sequence[Examples]) -> FeatureClassifier:
    """Return a logistic regression, which suits so few positive `examples` better than trees."""
    names, rows, targets, weights = Examples.concatenate(examples)
    means, scales = rows.mean(axis=0), rows.std(axis=0) + 1e-3
    scales[names.index(FIRST_PASS_FEATURE)] /= FIRST_PASS_SCALE
    model = fit_matrix(
        (rows - means) / scales,
        index_features(names),
        np.where(targets, "same", "other"),
        weights=weights,
        penalty=PENALTY,
    )
    ((standardised, bias),) = model.layers
    slopes = standardised / scales[:, None]
    return replace(model, layers=[(slopes, bias - means @ slopes)])


def save_model(examples: Mapping[Annotation, Examples], output_directory: Path) -> None:
    books, folds = list(examples.values()), assign_folds(list(examples), FOLD_COUNT)
    models = [
        fit_model([each for each, own in zip(books, folds, strict=True) if own != fold])
        for fold in range(FOLD_COUNT)
    ]
    logits = [compute_logits(b.rows, models[n].layers) for b, n in zip(books, folds, strict=True)]
    probabilities = compute_softmax(np.concatenate(logits))[:, 1]
    card = ModelCard(
        "Says whether two main characters are one person, once speakers and pronouns are known.",
        "Logistic regression.",
        f"The doubtful merges of {len(examples)} books with model-labelled casts in "
        "`training_data/annotations/`, from a first pass that was not fitted to them.",
        score_predictions(books, probabilities, FOLD_COUNT),
    )
    fit_model(books).save(output_directory / f"{MODEL_NAME}.npz", card)
