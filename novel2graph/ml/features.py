"""Named features, and the check that they match the weights of a model.

A feature is named `template` or `template=value`. The templates are fixed by the code, so one with
no weight is a fault. The values come from the text, so an unseen value has zero weight.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from novel2graph.errors import SetupError
from novel2graph.ml.weights import Array

Features = Mapping[str, float]  # One candidate. An absent feature is zero.
FeatureArrays = Mapping[str, Array]  # Many candidates. The arrays broadcast to one shape.


def get_template(feature: str) -> str:
    """Return the part of `feature` before its value.

    >>> get_template("suffix=ing")
    'suffix'
    """
    return feature.partition("=")[0]


def check_features(model: str, computed: Collection[str], weighted: Collection[str]) -> None:
    """Raise SetupError unless `computed` and `weighted` hold the same feature names."""
    if mismatched := sorted(set(computed) ^ set(weighted)):
        cause = "has no weight for" if mismatched[0] in computed else "expects the missing"
        raise SetupError(
            f"the classifier {model} {cause} feature {mismatched[0]!r} "
            f"({len(mismatched)} mismatched in all). Train it again with `novel2graph train`."
        )


def stack_features(features: FeatureArrays, names: Sequence[str]) -> Array:
    """Return the arrays of `features` in the order of `names`, stacked on a new first axis."""
    shape = np.broadcast_shapes(*{array.shape for array in features.values()})
    stacked = np.empty((len(names), *shape), np.float32)
    for row, name in zip(stacked, names, strict=True):
        row[...] = features[name]
    return stacked
