"""The two trainers of a `FeatureClassifier`: on labelled rows, and on a differentiable loss."""

import warnings
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from novel2graph.ml.classifier import FeatureClassifier, encode_rows, index_features
from novel2graph.ml.dense import Layers, compute_logits
from novel2graph.ml.features import Features
from novel2graph.ml.weights import Array

LEARNING_RATE = 0.005
# Features stacked on the first axis, and the arrays that the loss needs beside the logits.
TrainingBatch = tuple[Array, Any]


def fit_classifier(
    rows: Sequence[Features],
    labels: Sequence[str],
    *,
    weights: Sequence[float] | None = None,
    hidden_size: int = 0,
    penalty: float = 1.0,
    epochs: int = 20,
    min_count: int = 1,
    has_open_vocabulary: bool = False,
) -> FeatureClassifier:
    """Return a logistic regression or, given `hidden_size`, a seeded perceptron.

    `penalty` is L2. A feature value in fewer than `min_count` of `rows` is dropped.
    """
    from scipy.sparse import csr_matrix

    counts = Counter(name for row in rows for name in row)
    columns = index_features(
        [
            name
            for name, count in sorted(counts.items())
            if count >= min_count or not (has_open_vocabulary or "=" in name)
        ]
    )
    return fit_matrix(
        csr_matrix(encode_rows(rows, columns), shape=(len(rows), len(columns))),
        columns,
        labels,
        weights=weights,
        hidden_size=hidden_size,
        penalty=penalty,
        epochs=epochs,
        has_open_vocabulary=has_open_vocabulary,
    )


def fit_matrix(
    matrix: Any,
    columns: Mapping[str, int],
    labels: Sequence[str] | Array,
    *,
    weights: Sequence[float] | Array | None = None,
    hidden_size: int = 0,
    penalty: float = 1.0,
    epochs: int = 20,
    batch_size: int | str = "auto",
    has_open_vocabulary: bool = False,
) -> FeatureClassifier:
    """Return the model of `fit_classifier` for a dense or sparse `matrix` with `columns`."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.linear_model import LogisticRegression
    from sklearn.neural_network import MLPClassifier

    model = (
        MLPClassifier(
            (hidden_size,),
            alpha=penalty,
            max_iter=epochs,
            batch_size=batch_size,
            learning_rate_init=0.003,
            random_state=0,
        )
        if hidden_size
        else LogisticRegression(alpha=penalty, max_iter=500)
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(matrix, labels, sample_weight=weights)
    layers = (
        list(zip(model.coefs_, model.intercepts_, strict=True))
        if hidden_size
        else [(model.coef_.T, model.intercept_)]
    )
    if len(model.classes_) == 2:  # scikit-learn gives one logit for two classes.
        last, bias = layers[-1]
        layers[-1] = (np.hstack([0 * last, last]), np.hstack([0 * bias, bias]))
    classes = [str(label) for label in model.classes_]
    return FeatureClassifier(columns, classes, _to_float32(layers), has_open_vocabulary)


def fit_standardised(
    rows: Array,
    names: Sequence[str],
    labels: Sequence[str] | Array,
    *,
    scales: Array,
    weights: Array | None = None,
    penalty: float = 1.0,
    has_open_vocabulary: bool = False,
) -> FeatureClassifier:
    """Return a logistic regression whose `penalty` applies to `(rows - mean) / scales`.

    The transformation is folded into the weights, so the model takes `rows` as they are.
    """
    means = rows.mean(axis=0)
    model = fit_matrix(
        (rows - means) / scales,
        index_features(names),
        labels,
        weights=weights,
        penalty=penalty,
        has_open_vocabulary=has_open_vocabulary,
    )
    ((standardised, bias),) = model.layers
    slopes = standardised / scales[:, None]
    return replace(model, layers=_to_float32([(slopes, bias - means @ slopes)]))


def fit_to_loss(
    batches: Sequence[TrainingBatch],
    compute_loss: Callable[[Array, Any], Array],
    features: Sequence[str],
    labels: Sequence[str],
    *,
    hidden_size: int,
    epochs: int,
    weight_decay: float,
) -> FeatureClassifier:
    """Return a perceptron that minimises `compute_loss(logits, targets)` over `batches`.

    It suits labels that are only partly known.
    """
    generator = np.random.default_rng(0)
    shapes = [(len(features), hidden_size), (hidden_size, len(labels))]
    layers = _to_float32([(generator.normal(0, 0.1, s), np.zeros(s[1])) for s in shapes])

    def compute_batch_loss(layers: Layers, batch: TrainingBatch) -> Array:
        stacked, targets = batch
        inputs = stacked.astype(np.float32).transpose(*range(1, stacked.ndim), 0)
        return compute_loss(compute_logits(inputs, layers), targets)

    layers = minimise_loss(
        layers, compute_batch_loss, batches, epochs=epochs, weight_decay=weight_decay
    )
    return FeatureClassifier(index_features(features), list(labels), layers)


def minimise_loss[Parameters, Batch](
    parameters: Parameters,
    compute_loss: Callable[[Parameters, Batch], Array],
    batches: Sequence[Batch],
    *,
    epochs: int,
    weight_decay: float,
    learning_rate: float = LEARNING_RATE,
) -> Parameters:
    """Return the tree of arrays `parameters`, fitted to `compute_loss` over `batches`.

    The optimiser is seeded AdamW, with a `learning_rate` that falls linearly to zero. JAX compiles
    once for each batch shape, so pad to a few shapes.
    """
    import jax
    import optax

    generator = np.random.default_rng(0)
    order = np.concatenate([generator.permutation(len(batches)) for _ in range(epochs)])
    schedule = optax.linear_schedule(learning_rate, 0, len(order))
    optimizer = optax.adamw(schedule, eps=1e-6, weight_decay=weight_decay)

    def apply_step(parameters: Parameters, state: Any, batch: Batch) -> tuple[Parameters, Any]:
        gradients = jax.grad(compute_loss)(parameters, batch)
        updates, state = optimizer.update(gradients, state, parameters)
        return optax.apply_updates(parameters, updates), state

    state, apply_compiled_step = optimizer.init(parameters), jax.jit(apply_step)
    for index in order:
        parameters, state = apply_compiled_step(parameters, state, batches[index])
    fitted: Parameters = jax.tree.map(np.asarray, parameters)
    return fitted


def pad_axis(array: Array, axis: int, multiple: int, value: float = 0) -> Array:
    """Return `array` with `axis` extended by `value` to a length that `multiple` divides."""
    widths = [(0, -size % multiple * (n == axis)) for n, size in enumerate(array.shape)]
    return np.pad(array, widths, constant_values=value)


def _to_float32(layers: Layers) -> Layers:
    return [(np.asarray(w, np.float32), np.asarray(b, np.float32)) for w, b in layers]
