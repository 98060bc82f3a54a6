"""Gradient-boosted trees over named features. LightGBM fits them, and NumPy evaluates them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from novel2graph.ml.features import FeatureArrays, check_features, stack_features
from novel2graph.ml.weights import Array, ModelCard, load_weights, save_weights

BATCH_SIZE = 512  # Rows, so that the node indices of a batch stay in the processor's cache.


@dataclass(frozen=True, eq=False, repr=False)
class TreeEnsemble:
    """A binary classifier of complete trees, each a row of the three arrays in heap order.

    Node n sends a row to node 2n + 1 if its feature `split_features[n]` is at most `thresholds[n]`,
    and to 2n + 2 otherwise. Nodes count from 0. The logit is the sum of the `leaves` reached.
    With `is_feature_subset`, the model was fitted to only some of the features that are computed.
    """

    features: Sequence[str]
    split_features: Array
    thresholds: Array
    leaves: Array
    name: str = "in memory"
    is_feature_subset: bool = False

    def predict_probability(self, features: FeatureArrays) -> Array:
        """Return the probability of the positive class for each row of `features`."""
        computed = features.keys() & self.features if self.is_feature_subset else features.keys()
        check_features(self.name, computed, self.features)
        return self.predict_rows(stack_features(features, self.features).T)

    def predict_rows(self, rows: Array) -> Array:
        """Return the probability for each of `rows`, whose columns are `self.features`."""
        rows = np.ascontiguousarray(rows)
        starts = range(0, len(rows), BATCH_SIZE)
        logits = [self._compute_logits(rows[start : start + BATCH_SIZE]) for start in starts]
        probabilities: Array = 1 / (1 + np.exp(-np.concatenate([np.empty(0), *logits])))
        return probabilities

    def _compute_logits(self, rows: Array) -> Array:
        tree_count, split_count = self.thresholds.shape
        trees = np.arange(tree_count)
        row_offsets = np.arange(len(rows))[:, None] * rows.shape[1]
        nodes = np.zeros((len(rows), tree_count), np.intp)
        for _ in range(split_count.bit_length()):
            splits = nodes + trees * split_count
            values = rows.take(self.split_features.take(splits) + row_offsets)
            nodes = 2 * nodes + 1 + (values > self.thresholds.take(splits))
        logits: Array = self.leaves[trees, nodes - split_count].sum(axis=1, dtype=float)
        return logits

    def save(self, path: Path, card: ModelCard) -> None:
        arrays = {name: getattr(self, name) for name in ("split_features", "thresholds", "leaves")}
        header = {"features": list(self.features), "feature_subset": self.is_feature_subset}
        save_weights(path, header, arrays, card)

    @classmethod
    def load(cls, path: Path) -> Self:
        header, arrays = load_weights(path)
        is_subset = header.get("feature_subset", False)
        return cls(header["features"], **arrays, name=path.stem, is_feature_subset=is_subset)

    def __repr__(self) -> str:
        """Return a digest of the weights, from which cache keys are derived."""
        digest = hashlib.sha256(self.thresholds.tobytes() + self.leaves.tobytes())
        return f"TreeEnsemble({self.name}, {digest.hexdigest()[:16]})"
