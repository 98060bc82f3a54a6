"""How well predicted probabilities match the observed accuracy."""

import numpy as np

from novel2graph.ml.weights import Array

BIN_COUNT = 10


def compute_calibration_error(probabilities: Array, is_correct: Array) -> float:
    """Return the expected calibration error of `probabilities` (Naeini, Cooper, Hauskrecht 2015).

    >>> compute_calibration_error(np.array([0.75, 0.75]), np.array([True, False]))
    0.25
    """
    bins = (probabilities * BIN_COUNT).astype(int).clip(max=BIN_COUNT - 1)
    return float(abs(np.bincount(bins, probabilities - is_correct)).sum() / len(probabilities))


def describe_accuracy(probabilities: Array, correct: Array) -> str:
    """Return the accuracy and calibration of each row's best column, given the `correct` mask."""
    rows, best = np.arange(len(probabilities)), probabilities.argmax(axis=1)
    is_correct = correct[rows, best]
    error = compute_calibration_error(probabilities[rows, best], is_correct)
    return f"{is_correct.mean():.1%} of {len(rows):,}; calibration error {error:.1%}"
