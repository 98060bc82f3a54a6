"""Fit a `TreeEnsemble` with LightGBM, with cross-validation by book."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from novel2graph.ml.features import FeatureArrays, stack_features
from novel2graph.ml.trees import TreeEnsemble
from novel2graph.ml.weights import Array


class Examples(NamedTuple):
    """`rows` has a column for each of `names`. `targets` are probabilities from 0 to 1."""

    names: Sequence[str]
    rows: Array
    targets: Array
    weights: Array

    @classmethod
    def concatenate(cls, parts: Sequence[Examples]) -> Examples:
        return cls(parts[0].names, *map(np.concatenate, list(zip(*parts, strict=True))[1:]))

    @classmethod
    def from_features(cls, features: FeatureArrays, targets: Array, weights: Array) -> Examples:
        """Return the examples whose `weights` are not 0."""
        names, is_kept = list(features), weights > 0
        rows = stack_features(features, names).T[is_kept]
        return cls(names, rows, targets[is_kept], weights[is_kept])


@dataclass(frozen=True, eq=False)
class CrossValidation:
    """`models[n]` was fitted by `fit` to the `examples` whose entry in `folds` is not n."""

    examples: Sequence[Examples]
    folds: Sequence[int]
    models: Sequence[TreeEnsemble]
    fit: Callable[[Sequence[Examples]], TreeEnsemble]

    def predict(self, fold: int, features: FeatureArrays) -> Array:
        """Return the probabilities for `features` of a book in `fold`."""
        return self.models[fold].predict_probability(features)

    def fit_all(self) -> TreeEnsemble:
        return self.fit(self.examples)

    def compute_scores(self) -> dict[str, str]:
        """Return the scores of the held-out predictions, for a model card."""
        pairs = zip(self.folds, self.examples, strict=True)
        predicted = np.concatenate([self.models[n].predict_rows(each.rows) for n, each in pairs])
        return score_predictions(self.examples, predicted, len(self.models))


def score_predictions(
    examples: Sequence[Examples], predicted: Array, fold_count: int
) -> dict[str, str]:
    """Return the scores of the probabilities `predicted` for `examples`, for a model card."""
    from sklearn.metrics import average_precision_score

    targets = np.concatenate([each.targets for each in examples])
    weights = np.concatenate([each.weights for each in examples])
    precision = average_precision_score(targets > 0, predicted, sample_weight=weights)
    bins = (predicted * 10).astype(int)
    error = abs(np.bincount(bins, weights * (predicted - targets))).sum() / weights.sum()
    return {
        "Examples": f"{np.count_nonzero(weights):,}",
        f"Average precision, {fold_count} folds of books": f"{precision:.1%}",
        "Expected calibration error, likewise": f"{error:.1%}",
    }


def cross_validate(
    examples: Sequence[Examples], folds: Sequence[int], **options: Any
) -> CrossValidation:
    """Return a model for each of `folds`, fitted with `options` to the other folds' `examples`."""

    def fit(subset: Sequence[Examples]) -> TreeEnsemble:
        return fit_trees(subset, **options)

    models = [
        fit([each for each, own in zip(examples, folds, strict=True) if own != fold])
        for fold in range(max(folds) + 1)
    ]
    return CrossValidation(examples, folds, models, fit)


def fit_trees(
    examples: Sequence[Examples],
    *,
    tree_count: int = 200,
    depth: int = 6,
    monotonic: Mapping[str, int] | None = None,
    features: Container[str] | None = None,
    **parameters: Any,
) -> TreeEnsemble:
    """Return seeded trees that minimise the cross-entropy of `examples`, and so are calibrated.

    `monotonic` gives the direction, 1 or -1, in which a feature must move the probability.
    `features` names the only columns to use. `parameters` override LightGBM's.
    """
    import lightgbm

    names, rows, targets, weights = Examples.concatenate(examples)
    if features is not None:
        rows = rows * [name in features for name in names]  # A constant column is never split.
    defaults = {
        "objective": "cross_entropy",
        "learning_rate": 14 / tree_count,
        "max_depth": depth,
        "num_leaves": 2 ** (depth - 1),
        "min_data_in_leaf": 20,
        "feature_fraction": 0.25,
        "lambda_l2": 5,
        "max_bin": 47,
        "monotone_constraints": [(monotonic or {}).get(name, 0) for name in names],
        "deterministic": True,
        "force_col_wise": True,
        "seed": 0,
        "verbose": -1,
    }
    dataset = lightgbm.Dataset(rows, targets, weight=weights)
    trees = lightgbm.train(defaults | parameters, dataset, tree_count).dump_model()["tree_info"]
    split_features = np.zeros((len(trees), 2**depth - 1), np.int16)
    thresholds = np.zeros(split_features.shape, np.float32)
    leaves = np.zeros((len(trees), 2**depth), np.float32)

    def copy_node(tree: int, index: int, node: dict[str, Any]) -> None:
        """Copy `node` and its descendants to `index` of `tree`.

        A leaf above the last level is copied to both of its children.
        """
        if index >= 2**depth - 1:
            leaves[tree, index - 2**depth + 1] = node["leaf_value"]
            return
        split_features[tree, index] = node.get("split_feature", 0)
        thresholds[tree, index] = node.get("threshold", 0)
        copy_node(tree, 2 * index + 1, node.get("left_child", node))
        copy_node(tree, 2 * index + 2, node.get("right_child", node))

    for tree, structure in enumerate(trees):
        copy_node(tree, 0, structure["tree_structure"])
    return TreeEnsemble(names, split_features, thresholds, leaves)
