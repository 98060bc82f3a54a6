"""Fit the model that says whether a recurring string of a Chinese book names a person."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np

from novel2graph.components.ner.tagger import (
    MIN_POOLED_COUNT,
    PERSON_MODEL_NAME,
    TAGGER_NAME,
    find_occurrences,
)
from novel2graph.components.tokenization import tokenize_book
from novel2graph.document import Document
from novel2graph.ml.convolution import ConvolutionalTagger
from novel2graph.ml.weights import ModelCard, find_weights
from novel2graph.training.annotations import Annotation, assign_folds, load_annotations
from novel2graph.training.boosting import Examples, cross_validate
from novel2graph.training.chinese_aliases import truncate_book
from novel2graph.training.chinese_texts import label_paragraphs, list_labels

FOLD_COUNT = 3
NAME_LIKE_WEIGHT = 0.1  # Of an unlisted string that may well be a minor character's name.
MONOTONIC = dict.fromkeys(
    ("pooled_probability", "mean_probability", "max_probability", "speech_share", "PER_share"), 1
)


def train_person_model(corpus: Path, output_directory: Path) -> None:
    annotations = load_annotations("chinese", "chinese-stories")
    documents = ((a, tokenize_book(truncate_book(a.read_book(corpus)))) for a in annotations)
    fit_person_model(documents, output_directory)


def fit_person_model(documents: Iterable[tuple[Annotation, Document]], directory: Path) -> None:
    """Write to `directory` the model for the tagger that is there."""
    tagger = ConvolutionalTagger.load(find_weights(TAGGER_NAME, directory))
    examples = {each: _label_strings(document, each, tagger) for each, document in documents}
    folds = assign_folds(list(examples), FOLD_COUNT)
    fitted = cross_validate(
        list(examples.values()),
        folds,
        tree_count=120,
        depth=5,
        monotonic=MONOTONIC,
        feature_fraction=0.5,
    )
    card = ModelCard(
        "Says whether a recurring string of a Chinese book names a person.",
        f"Gradient-boosted trees over its spelling, its speech tags and `{TAGGER_NAME}`'s scores.",
        f"{len(examples)} books and stories with model-labelled names in "
        "`training_data/annotations/`. The tagger saw most of them, with other names.",
        fitted.compute_scores(),
    )
    fitted.fit_all().save(directory / f"{PERSON_MODEL_NAME}.npz", card)


def _label_strings(
    document: Document, annotation: Annotation, tagger: ConvolutionalTagger
) -> Examples:
    strings, features, indices, starts, stops, *_ = find_occurrences(document, tagger)
    listed = list_labels(annotation)
    labels = np.array([listed.get(string, "text") for string in strings])
    pieces = list(chain.from_iterable(label_paragraphs(document, annotation)))
    in_name = np.repeat([p.label == "PER" for p in pieces], [len(p.text) for p in pieces])
    overlaps = np.bincount(indices, in_name[starts] | in_name[stops - 1], len(strings))
    is_name_like = (features["pooled_probability"] > 0.3) | (
        (features["surname_kind"] == 2) & (features["is_dictionary_word"] == 0)
    )
    is_doubtful = (labels == "text") & is_name_like & (overlaps < features["count"] / 2)
    weights = np.where(is_doubtful, NAME_LIKE_WEIGHT, 1) * np.log1p(features["count"]) / 2
    weights *= (labels != "unknown") & (features["count"] >= MIN_POOLED_COUNT)
    return Examples.from_features(features, (labels == "PER").astype(float), weights)
