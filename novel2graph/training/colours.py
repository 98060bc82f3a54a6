"""Fit the sentiment weights to the annotated casts of the training books."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import get_args

import numpy as np

from novel2graph.components.sentiment.description import describe_document
from novel2graph.components.sentiment.mention_forms import FORM_CHANNELS
from novel2graph.components.sentiment.observations import observe_document
from novel2graph.components.sentiment.scoring import (
    NEUTRAL,
    STAGES,
    StageWeights,
    compute_stage_features,
    format_weights_name,
    predict_probabilities,
)
from novel2graph.components.sentiment.word_model import WordModel
from novel2graph.document import AnnotatedDocument
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array, ModelCard, save_weights
from novel2graph.model import LanguageCode
from novel2graph.pipeline import Pipeline
from novel2graph.training.annotations import Annotation, load_annotations
from novel2graph.training.colour_labels import (
    LabelledBook,
    Sample,
    TrainingSet,
    label_book,
    score_pages,
)
from novel2graph.training.colour_words import fit_word_models
from novel2graph.training.corpus import TrainingBook, map_books
from novel2graph.training.fitting import fit_standardised

ANNOTATION_DIRECTORIES = ("stories", "tales", "deeds", "novels", "chinese", "chinese-stories")
L2_PENALTY = 80.0  # On standardised features.
MIN_FEATURE_SCALE = 0.1
MIN_LISTED_LOGIT = 0.4  # In the model card.
FOLD_COUNT = 5
OPENING_SHARES = (0.15, 0.4)
STORY_WEIGHT = 3.0
CHINESE_WEIGHT = 4.0  # Of a Chinese book in the Chinese model, which learns from English too.
# A partial story is judged by what it has shown, not by how much or where someone appears.
# The passages of a whole book are no sample of those that its opening would give.
PARTIAL_EXCLUSIONS = (
    "prominence", "is_lead", "lead_", "shared_", "passages", "deed_", *FORM_CHANNELS,
)  # fmt: skip
# Chinese has no word regression, and no rules for the forms of a name.
CHINESE_EXCLUSIONS = ("learned_", "formal", "pitied", "perceives", "coordination", "deed_")
# These and the deeds have an `_if_short` weight. The others would fit the training stories' style.
GENERAL_SHORT_FEATURES = {
    "bias", "prominence", "lead_cooccurrence", "is_lead", "discussed", "vocative", "ending",
    "long_speech", "speaks", "graded_words", "unkind_words", "passages",
}  # fmt: skip


def train_colour_models(corpus: Path, output_directory: Path) -> None:
    """Write the weights of both languages, from the annotated books in `corpus`."""
    annotations = load_annotations(*ANNOTATION_DIRECTORIES)
    books = list(map_books(_read_book, annotations, corpus, output_directory))
    for language in get_args(LanguageCode):
        train_weights(books, language, output_directory)


def _read_book(source: TrainingBook) -> LabelledBook:
    return observe_book(source.pipeline, source.annotation, source.annotate_book())


def observe_book(
    pipeline: Pipeline, annotation: Annotation, annotated: AnnotatedDocument
) -> LabelledBook:
    described = describe_document(annotated, pipeline.heads)
    observations = observe_document(described, pipeline.passages).observations
    return label_book(annotation, annotated, observations)


def train_weights(
    books: Sequence[LabelledBook], language: LanguageCode, output_directory: Path
) -> None:
    """Write the weights of `language`, with their cross-validated scores in the card."""
    books = [book for book in books if book.language in ("en", language)]
    folds = np.unique([book.group for book in books], return_inverse=True)[1] % FOLD_COUNT
    # The last subset has every book. The regressions learn from the held-out scores of the others.
    subsets = [folds != fold for fold in range(FOLD_COUNT + 1)]
    models = (
        fit_word_models(books, subsets) if language == "en" else [WordModel([], {})] * len(subsets)
    )
    scopes, scores = {}, {}
    for scope in ("whole", "partial"):
        examples = build_training_set(books, folds, models, language, is_partial=scope == "partial")
        scopes[scope], _ = fit_stages(examples)
        held_out = cross_validate(examples)
        for subset in sorted(set(examples.subsets)):
            if language == "en" or "Chinese" in subset:
                scores[f"`{scope}`, {subset}"] = score_pages(examples, held_out, subset)
    card = ModelCard(
        "Colours a character or a tie red, blue or grey.",
        "Multinomial logistic regressions with a neutral class, over counts of kind and unkind "
        "words, the forms of mentions and the passage model's scores. In English they also weigh "
        "words of deeds (`deed_`) and a ridge regression over common words (`learned_`). A weight "
        "that ends in `_if_short` is added in a short text. They see no name. The `whole` "
        "weights read a finished story, and the `partial` ones what `--up-to` leaves. The first "
        "pass of `whole` has these main logits for red and blue. "
        f"Characters: {_format_weights(scopes['whole'][STAGES[0]])}. "
        f"Ties: {_format_weights(scopes['whole'][STAGES[1]])}.",
        f"The main characters and ties of {len(books)} books, model-labelled in "
        f"`training_data/annotations/`. Scores are from {FOLD_COUNT} folds of books. An opening is "
        "judged by the labels of its whole book.",
        scores,
    )
    path = output_directory / f"{format_weights_name(language)}.npz"
    save_weights(
        path, {"scopes": scopes, "vocabulary": models[-1].vocabulary}, models[-1].channels, card
    )


def build_training_set(
    books: Sequence[LabelledBook],
    folds: Array,
    word_models: Sequence[WordModel],
    language: LanguageCode,
    *,
    is_partial: bool,
) -> TrainingSet:
    """Return the examples of one scope. If `is_partial`, include the openings of the novels."""
    samples = []
    for book, fold in zip(books, folds.tolist(), strict=True):
        subset, weight = ("stories", STORY_WEIGHT) if book.is_story else ("novels", 1.0)
        if (directory := Path(book.group).parent.name) in ("tales", "deeds"):
            subset = directory
        if language == "zh" and subset == "deeds":  # Only English has the words of their deeds.
            continue
        if book.language == "zh":
            subset, weight = f"Chinese {subset}", CHINESE_WEIGHT
        observations = book.observations.select_opening(1) if is_partial else book.observations
        sample = Sample(
            book._replace(observations=observations), subset, weight, fold, word_models[fold]
        )
        samples.append(sample)
        for share in OPENING_SHARES if is_partial and not book.is_story else ():
            opening = book._replace(observations=observations.select_opening(share))
            samples.append(sample._replace(book=opening, subset=f"first {share:.0%} of {subset}"))

    def is_included(feature: str) -> bool:
        name, is_short, _ = feature.partition("_if_short")
        if is_short and name not in GENERAL_SHORT_FEATURES and not name.startswith("deed_"):
            return False
        is_absent = language == "zh" and feature.startswith(CHINESE_EXCLUSIONS)
        return not is_absent and not (is_partial and feature.startswith(PARTIAL_EXCLUSIONS))

    return TrainingSet.from_samples(samples, is_included)


def fit_stages(
    examples: TrainingSet, held_out_fold: int | None = None
) -> tuple[dict[str, StageWeights], dict[str, Array]]:
    """Return the weights of each stage, fitted without `held_out_fold`, and its probabilities."""
    weights: dict[str, StageWeights] = {}
    probabilities: dict[str, Array] = {}
    for stage in STAGES:
        labels = examples.get_labels(stage)
        features = compute_stage_features(examples.graph, stage, probabilities)
        is_training = examples.folds[labels.samples] != held_out_fold
        weights[stage] = _fit_regression(features, labels.classes, labels.weights * is_training)
        probabilities[stage] = predict_probabilities(
            examples.graph, stage, features, weights[stage]
        )
    return weights, probabilities


def cross_validate(examples: TrainingSet) -> dict[str, Array]:
    """Return each stage's probabilities for `examples`, from weights fitted without their book."""
    folds = [fit_stages(examples, fold)[1] for fold in range(FOLD_COUNT)]
    return {
        stage: np.choose(
            examples.folds[examples.get_labels(stage).samples],
            [probabilities[stage] for probabilities in folds],
        )
        for stage in STAGES
    }


def _fit_regression(features: FeatureArrays, classes: Array, weights: Array) -> StageWeights:
    """Return the logits of each of `features` for red and blue, relative to the neutral class."""
    is_labelled = weights > 0
    names = [name for name in features if name != "bias"]
    matrix = np.column_stack([features[name][is_labelled] for name in names])
    classifier = fit_standardised(
        matrix,
        names,
        classes[is_labelled].astype(str),
        scales=matrix.std(axis=0).clip(min=MIN_FEATURE_SCALE),
        weights=weights[is_labelled],
        penalty=L2_PENALTY,
    )
    ((coefficients, bias),) = classifier.layers
    logits = np.vstack([bias, coefficients[[classifier.columns[name] for name in names]]])
    logits = np.delete(logits - logits[:, [NEUTRAL]], NEUTRAL, axis=1)
    return dict(zip(["bias", *names], logits.astype(float).round(3).tolist(), strict=True))


def _format_weights(weights: Mapping[str, Sequence[float]]) -> str:
    """Return the red and blue logits of the features in `weights` that have a large one."""
    large = {
        name: pair for name, pair in weights.items() if max(map(abs, pair)) >= MIN_LISTED_LOGIT
    }
    return ", ".join(f"`{name}` {red:+.1f} {blue:+.1f}" for name, (red, blue) in large.items())
