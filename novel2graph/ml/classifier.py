"""A small dense network over named features."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from pathlib import Path
from typing import Self

import numpy as np

from novel2graph.ml.dense import Layers, apply_later_layers, compute_softmax
from novel2graph.ml.features import (
    FeatureArrays,
    Features,
    check_features,
    get_template,
)
from novel2graph.ml.weights import Array, ModelCard, load_weights, save_weights

BATCH_SIZE = 512  # rows
MAX_BATCH_ELEMENTS = 4096  # Of one feature array.


@dataclass(frozen=True, eq=False, repr=False)
class FeatureClassifier:
    """`columns` gives the row of each feature in the first weight matrix.

    A feature whose template has no weight is an error, unless `has_open_vocabulary`: then the
    features are word patterns, or the weights predate some of them.
    """

    columns: Mapping[str, int]
    labels: Sequence[str]
    layers: Layers
    has_open_vocabulary: bool = False
    name: str = "in memory"

    def predict_probabilities(self, rows: Sequence[Features]) -> Array:
        """Return a row of probabilities for each of `rows`, with a column for each label."""
        (weights, bias), *later_layers = self.layers
        # A sparse product without SciPy, whose import a run from the cache has no other need for.
        activations = np.zeros((len(rows), weights.shape[1]), np.float32)
        for start in range(0, len(rows), BATCH_SIZE):
            batch = rows[start : start + BATCH_SIZE]
            self.check_templates(chain.from_iterable(batch))
            values, indices, pointers = encode_rows(batch, self.columns)
            if len(filled := np.flatnonzero(np.diff(pointers))):
                products = weights[indices] * values[:, None]
                activations[start + filled] = np.add.reduceat(products, pointers[filled])
        return compute_softmax(apply_later_layers(activations + bias, later_layers))

    def predict_probability(self, rows: Sequence[Features], label: str) -> Array:
        """Return the probability of `label` for each of `rows`."""
        return self.predict_probabilities(rows)[:, self.labels.index(label)]

    def compute_logits(self, features: FeatureArrays) -> Array:
        """Return logits in the broadcast shape of `features`, with a last axis for the labels.

        The arrays of `features` have the same number of axes, and the same length on the first.
        """
        computed = features.keys() & self.columns if self.has_open_vocabulary else features.keys()
        check_features(self.name, computed, self.columns)
        names_by_shape = defaultdict(list)
        for name in self.columns:
            names_by_shape[features[name].shape].append(name)
        shape = np.broadcast_shapes(*names_by_shape)
        (weights, bias), *later_layers = self.layers
        # A feature that all candidates share is multiplied once, before it is broadcast.
        groups = [
            (weights[[self.columns[name] for name in names]].T, names)
            for _, names in sorted(names_by_shape.items(), key=lambda item: math.prod(item[0]))
        ]
        # Each batch is transposed, so that the long axis is contiguous, and fits the cache.
        logits = np.empty((len(self.labels), *shape[::-1]), np.float32)
        batch_size = MAX_BATCH_ELEMENTS // math.prod(shape[1:])
        for start in range(0, shape[0], batch_size):
            rows = slice(start, start + batch_size)
            activations = bias.reshape(-1, *[1] * len(shape))
            for group_weights, names in groups:
                stacked = np.array([features[name][rows].T for name in names], np.float32)
                products = group_weights @ stacked.reshape(len(names), -1)
                products = products.reshape(-1, *stacked.shape[1:])
                activations = np.add(products, activations, out=products)
            outputs = apply_later_layers(activations.reshape(len(bias), -1).T, later_layers)
            logits[..., rows] = outputs.T.reshape(-1, *activations.shape[1:])
        return logits.T

    def compute_one_hot_logits(self, columns: Array) -> Array:
        """Return the logits of each row of `columns`, which lists the features with the value 1."""
        (weights, bias), *later_layers = self.layers
        return apply_later_layers(sum((weights[each] for each in columns.T), bias), later_layers)

    def check_templates(self, features: Iterable[str]) -> None:
        """Raise SetupError if the template of any of `features` has no weight."""
        if not self.has_open_vocabulary:
            templates = set(map(get_template, set(features)))
            check_features(self.name, templates, templates & self._templates)

    def save(self, path: Path, card: ModelCard) -> None:
        arrays: dict[str, Array] = {}
        for depth, (weights, bias) in enumerate(self.layers):
            arrays |= {f"weights{depth}": weights, f"bias{depth}": bias}
        header = {
            "features": list(self.columns),
            "labels": self.labels,
            "open_vocabulary": self.has_open_vocabulary,
        }
        save_weights(path, header, arrays, card)

    @classmethod
    def load(cls, path: Path) -> Self:
        header, arrays = load_weights(path)
        layers = [(arrays[f"weights{n}"], arrays[f"bias{n}"]) for n in range(len(arrays) // 2)]
        columns = index_features(header["features"])
        return cls(columns, header["labels"], layers, header["open_vocabulary"], path.stem)

    @cached_property
    def _templates(self) -> frozenset[str]:
        return frozenset(map(get_template, self.columns))

    def __repr__(self) -> str:
        """Return a digest of the weights, from which cache keys are derived."""
        digest = hashlib.sha256(b"".join(a.tobytes() for layer in self.layers for a in layer))
        return f"FeatureClassifier({self.name}, {digest.hexdigest()[:16]})"


def index_features(names: Sequence[str]) -> dict[str, int]:
    return {name: column for column, name in enumerate(names)}


def encode_rows(rows: Sequence[Features], columns: Mapping[str, int]) -> tuple[Array, Array, Array]:
    """Return the values, column indices and row pointers of `rows` as a CSR matrix holds them."""
    indices = np.fromiter(map(columns.get, chain.from_iterable(rows), repeat(-1)), np.int32)
    values = np.fromiter(chain.from_iterable(row.values() for row in rows), np.float32)
    values[indices < 0] = 0
    return values, indices.clip(0), np.cumsum([0, *map(len, rows)])
