"""The passage model's scores on held-out examples."""

from collections.abc import Sequence

import numpy as np

from novel2graph.components.passages.schema import HEAD_COLUMNS, HEADS, OUTPUTS
from novel2graph.ml.weights import Array

CALIBRATION_BIN_COUNT = 10
# Each measure's head, and its positive classes as groups whose members need not be told apart.
_MEASURES = {
    "Relation and direction": ("relation", [[label] for label in HEADS["relation"][1:]]),
    "Wished, denied or figurative": ("modality", [["wished", "denied", "figurative"]]),
    "Villainous or unpleasant conduct": ("conduct", [["villainous", "unpleasant"]]),
    "Good conduct": ("conduct", [["good"]]),
    "Hostile feeling, and whose": ("feeling", [["hostile"]]),
    "Warm feeling, and whose": ("feeling", [["warm"]]),
    "Lasting trait": ("trait", [["lasting"]]),
    "Role": ("role", [["yes"]]),
}


def score_predictions(probabilities: Array, targets: Array) -> dict[str, str]:
    """Return each measure's scores for `probabilities`, which like `targets` is over `OUTPUTS`."""
    scores = {}
    for measure, (prefix, groups) in _MEASURES.items():
        predicted, expected = [], []
        for head in (head for head in HEADS if head.startswith(prefix)):
            rows = targets[:, HEAD_COLUMNS[head]].any(1)
            for group in groups:
                columns = [OUTPUTS.index((head, label)) for label in group]
                predicted.append(probabilities[rows][:, columns].sum(1))
                expected.append(targets[rows][:, columns].any(1))
        if any(map(len, expected)):  # A language may lack a task.
            scores[measure] = _format_scores(predicted, expected)
    return scores


def _format_scores(predicted: Sequence[Array], expected: Sequence[Array]) -> str:
    from sklearn.metrics import average_precision_score

    probabilities, is_positive = np.concatenate(predicted), np.concatenate(expected)
    is_accepted = probabilities >= 0.5
    hit_count = (is_accepted & is_positive).sum()
    # The calibration error omits the lowest bin, whose easy negatives would hide it.
    bins = (probabilities * CALIBRATION_BIN_COUNT).astype(int)
    gaps = np.abs(np.bincount(bins, probabilities - is_positive))[1:]
    return (
        f"precision {hit_count / max(1, is_accepted.sum()):.0%}, "
        f"recall {hit_count / max(1, is_positive.sum()):.0%} of {is_positive.sum()}, "
        f"average precision {average_precision_score(is_positive, probabilities):.0%}, "
        f"calibration error {gaps.sum() / max(1, (bins > 0).sum()):.2f}"
    )
