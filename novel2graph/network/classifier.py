"""Cross-validated classification of books' labels from their network measures."""

import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from novel2graph.network.matrix import SEED, Floats, round_significant
from novel2graph.network.measures import Measures
from novel2graph.network.nearest_books import build_feature_matrix

MIN_BOOKS_PER_LABEL = 3
MAX_FOLD_COUNT = 5
SHRINKAGE = 0.2  # The measures are strongly correlated, and a label may have few books.
PERMUTATION_COUNT, LARGE_PERMUTATION_COUNT, MAX_SMALL_CORPUS_SIZE = 99, 49, 1_000


class ClassifierScore(NamedTuple):
    """Cross-validation scores. `p` is the permutation test's p-value."""

    books: int
    labels: int
    folds: int
    accuracy: float
    balanced_accuracy: float
    chance: float
    p: float
    shuffles: int


class LabelPrediction(NamedTuple):
    """An out-of-fold prediction for one book."""

    book: str
    label: str
    predicted: str


def predict_labels(
    names: Sequence[str], books: Sequence[Measures], labels: Sequence[str | None]
) -> tuple[ClassifierScore | None, list[LabelPrediction]]:
    """Return the cross-validation score and the predictions of `labels` from `books`.

    Labels with fewer than three books are excluded. The score is None if under two labels remain.
    """
    counts = Counter(labels)
    labels_by_index = {
        index: label
        for index, label in enumerate(labels)
        if label and counts[label] >= MIN_BOOKS_PER_LABEL
    }
    classes, targets = np.unique(list(labels_by_index.values()), return_inverse=True)
    if len(classes) < 2:
        return None, []
    feature_matrix = build_feature_matrix([books[index] for index in labels_by_index])
    fold_count = min(MAX_FOLD_COUNT, int(np.bincount(targets).min()))
    predictions = _predict_out_of_fold(feature_matrix, targets, fold_count)
    score = _compute_balanced_accuracy(targets, predictions)

    generator = np.random.default_rng(SEED)
    is_small = len(targets) <= MAX_SMALL_CORPUS_SIZE
    permutation_count = PERMUTATION_COUNT if is_small else LARGE_PERMUTATION_COUNT
    exceedance_count = 0
    for _ in range(permutation_count):
        permuted = generator.permutation(targets)
        permuted_predictions = _predict_out_of_fold(feature_matrix, permuted, fold_count)
        exceedance_count += _compute_balanced_accuracy(permuted, permuted_predictions) >= score
    accuracy = round_significant((predictions == targets).mean())
    p = round_significant((exceedance_count + 1) / (permutation_count + 1))
    return (
        ClassifierScore(
            len(labels_by_index),
            len(classes),
            fold_count,
            accuracy,
            score,
            round_significant(1 / len(classes)),
            p,
            permutation_count,
        ),
        [
            LabelPrediction(names[index], labels_by_index[index], str(classes[prediction]))
            for index, prediction in zip(labels_by_index, predictions, strict=True)
        ],
    )


def _predict_out_of_fold(
    feature_matrix: Floats, targets: NDArray[Any], fold_count: int
) -> NDArray[Any]:
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
    from sklearn.impute import SimpleImputer
    from sklearn.model_selection import StratifiedKFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    equal_priors = np.full(targets.max() + 1, 1 / (targets.max() + 1))
    model = make_pipeline(
        SimpleImputer(keep_empty_features=True),
        StandardScaler(),
        LinearDiscriminantAnalysis("lsqr", SHRINKAGE, equal_priors),
    )
    splits = StratifiedKFold(fold_count, shuffle=True, random_state=SEED)
    # scikit-learn warns of a regression target when there are few samples per class.
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        return np.asarray(cross_val_predict(model, feature_matrix, targets, cv=splits))


def _compute_balanced_accuracy(targets: NDArray[Any], predictions: NDArray[Any]) -> float:
    return round_significant(
        (np.bincount(targets, predictions == targets) / np.bincount(targets)).mean()
    )
