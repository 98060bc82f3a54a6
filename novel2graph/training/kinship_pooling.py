"""Fit the three models of the relation scorer, each to held-out predictions of the one before."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple, get_args

import numpy as np

from novel2graph.components.relations.records import Triple
from novel2graph.components.relations.scoring import (
    MODEL_NAMES,
    add_context,
    add_support_features,
    build_matrix,
    predict_rows,
)
from novel2graph.languages.language import load_language
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import FeatureArrays, get_template
from novel2graph.ml.weights import Array, ModelCard
from novel2graph.model import LanguageCode
from novel2graph.pipeline import Pipeline
from novel2graph.settings import Settings
from novel2graph.training.annotations import assign_folds, load_annotations
from novel2graph.training.corpus import TrainingBook, map_books
from novel2graph.training.fitting import fit_standardised
from novel2graph.training.kinship_samples import Sample, generate_samples
from novel2graph.training.kinship_vignettes import generate_vignette_samples

FOLD_COUNT = 4
MIN_FEATURE_BOOKS = 10  # A rarer feature is dropped.
L2_PENALTY = 12.0
# The rows with each of these features are frequent enough for their own weights.
CONDITIONS = ("kind=spouse", "kind=lover", "kind=parent", "kind=sibling", "is_short_text")
CONDITION_SCALE = 0.6  # Below 1, so that those weights are penalised more than shared ones.
SHORT_BOOK_WEIGHT = 4  # Few annotated books are short.
CHINESE_WEIGHT = 4  # Of a Chinese book in the Chinese models, which learn from English too.
PURPOSES = (
    "Says whether the relation that one sentence suggests is true.",
    "Says whether two people have a relation of one kind, from all of a book's evidence.",
    "Says the same, given also what the pair model predicts for their relatives.",
)


class FittedStage(NamedTuple):
    """`predictions` has an array for each sample, from a model that did not see its book."""

    model: FeatureClassifier
    predictions: Sequence[Array]
    scores: dict[str, str]


class _Table(NamedTuple):
    """One sample's `features` and `weights`, with a row for each of `triples`."""

    triples: Sequence[Triple]
    features: FeatureArrays
    weights: Array


def train_scorer(corpus: Path, output_directory: Path) -> None:
    annotations = load_annotations("novels", "stories", "chinese", "chinese-stories")
    books = map_books(_read_samples, annotations, corpus, output_directory)
    samples = [sample for book in books for sample in book]
    samples += generate_vignette_samples(Pipeline(Settings(classifiers=output_directory), "en"))
    for language in get_args(LanguageCode):
        save_models(fit_models(samples, language), samples, language, output_directory)


def _read_samples(source: TrainingBook) -> list[Sample]:
    return list(generate_samples(source.annotation, source.annotate_book(), source.pipeline))


def fit_models(samples: Sequence[Sample], language: LanguageCode) -> list[FittedStage]:
    """Return the stages of `MODEL_NAMES`. No feature is lexical, so all `samples` serve."""
    samples = [_select_features(sample, language) for sample in samples]
    stages = [_fit_stage(samples, list(map(_tabulate_supports, samples)), ())]
    for add_features in (add_support_features, add_context):
        samples = [
            replace(sample, candidates=add_features(sample.candidates, predictions))
            for sample, predictions in zip(samples, stages[-1].predictions, strict=True)
        ]
        stages.append(_fit_stage(samples, list(map(_tabulate_triples, samples)), CONDITIONS))
    return stages


def save_models(
    stages: Sequence[FittedStage],
    samples: Sequence[Sample],
    language: LanguageCode,
    output_directory: Path,
) -> None:
    data = (
        f"{sum(not sample.is_excerpt for sample in samples)} books and vignettes with "
        "model-labelled families in `training_data/`, and excerpts of the novels."
    )
    method = "Logistic regression over counts and passage scores. It sees no name."
    for name, purpose, stage in zip(MODEL_NAMES, PURPOSES, stages, strict=True):
        card = ModelCard(purpose, method, data, stage.scores)
        stage.model.save(output_directory / f"{name}-{language}.npz", card)


def _select_features(sample: Sample, language: LanguageCode) -> Sample:
    """Return `sample` with its weight for `language`, and only the features that it has."""
    ignored, candidates = load_language(language).kin.ignored_features, sample.candidates
    features = {n: x for n, x in candidates.features.items() if get_template(n) not in ignored}
    weight = (
        CHINESE_WEIGHT
        if language == "zh" and sample.annotation.book in _list_chinese_books()
        else 1
    )
    return replace(sample, candidates=replace(candidates, features=features), weight=weight)


@cache
def _list_chinese_books() -> frozenset[str]:
    return frozenset(each.book for each in load_annotations("chinese", "chinese-stories"))


def _tabulate_supports(sample: Sample) -> _Table:
    """Return the supports of `sample`, weighted so that no triple or excerpt is counted often."""
    triples = [support.triple for support in sample.candidates.supports]
    counts = Counter(triples)
    weights = np.array([counts[triple] ** -0.5 * (not sample.is_excerpt) for triple in triples])
    return _Table(triples, sample.candidates.support_features, weights)


def _tabulate_triples(sample: Sample) -> _Table:
    triples, features = sample.candidates.triples, sample.candidates.features
    weight = SHORT_BOOK_WEIGHT if features["is_short_book"].any() else 1
    return _Table(triples, features, np.full(len(triples), weight))


def _fit_stage(
    samples: Sequence[Sample], tables: Sequence[_Table], conditions: Sequence[str]
) -> FittedStage:
    """Return a model of the labelled rows of `tables`, with separate weights for `conditions`."""
    from sklearn.metrics import average_precision_score

    pairs = list(zip(samples, tables, strict=True))
    counts = Counter(name for s, table in pairs if not s.is_excerpt for name in table.features)
    names = sorted(name for name, count in counts.items() if count >= MIN_FEATURE_BOOKS)
    conditions = [condition for condition in conditions if condition in names]
    sizes = [len(table.triples) for table in tables]
    rows = np.concatenate([build_matrix(t.features, names, len(t.triples)) for t in tables])
    labels = [sample.get_label(triple) for sample, table in pairs for triple in table.triples]
    targets = np.array(labels, bool)
    weights = np.concatenate([sample.weight * table.weights for sample, table in pairs])
    weights = weights * [label is not None for label in labels]
    folds = np.repeat(assign_folds([sample.annotation for sample in samples], FOLD_COUNT), sizes)

    def fit_rows(is_selected: Array) -> FeatureClassifier:
        return _fit_conjoined(
            rows[is_selected], targets[is_selected], weights[is_selected], names, conditions
        )

    is_used, predicted = weights > 0, np.zeros(len(rows), np.float32)
    for fold in range(FOLD_COUNT):
        is_test = folds == fold
        predicted[is_test] = predict_rows(fit_rows(is_used & ~is_test), rows[is_test])
    errors = np.bincount((predicted * 10).astype(int), weights * (predicted - targets))
    error = abs(errors).sum() / weights.sum()
    precision = average_precision_score(targets, predicted, sample_weight=weights)
    scores = {
        "Examples": f"{is_used.sum():,}",
        f"Average precision, {FOLD_COUNT} folds of books": f"{precision:.1%}",
        "Expected calibration error, likewise": f"{error:.1%}",
    }
    return FittedStage(fit_rows(is_used), np.split(predicted, np.cumsum(sizes)[:-1]), scores)


def _fit_conjoined(
    rows: Array, targets: Array, weights: Array, names: Sequence[str], conditions: Sequence[str]
) -> FeatureClassifier:
    """Return a model of `rows` with a block of weights for each of `conditions`."""
    means, deviations = rows.mean(axis=0), rows.std(axis=0) + 0.1
    columns = list(map(names.index, conditions))
    blocks = ((rows - means) * (rows[:, [column]] > 0) for column in columns)
    model = fit_standardised(
        np.hstack([rows, *blocks]),
        [*names, *(f"{name}&{condition}" for condition in conditions for name in names)],
        np.where(targets, "true", "false"),
        scales=np.concatenate([deviations, *[deviations / CONDITION_SCALE] * len(conditions)]),
        weights=weights,
        penalty=L2_PENALTY,
        has_open_vocabulary=True,
    )
    # The centring of a block becomes a weight of its condition, whose value is log1p(1).
    ((slopes, _),) = model.layers
    offsets = slopes[len(names) :, 1].reshape(-1, len(names)) @ means
    slopes[columns, 1] -= offsets / np.log1p(1)
    return model
