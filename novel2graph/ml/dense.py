"""The forward pass of a dense network, shared by every classifier, in NumPy and in JAX."""

from collections.abc import Sequence

import numpy as np

from novel2graph.ml.weights import Array

Layers = Sequence[tuple[Array, Array]]  # The weight matrix and the bias of each layer.


def compute_logits(inputs: Array, layers: Layers) -> Array:
    """Return the output of `layers` for `inputs`, with ReLU between consecutive layers."""
    (weights, bias), *later_layers = layers
    return apply_later_layers(inputs @ weights + bias, later_layers)


def apply_later_layers(activations: Array, layers: Layers) -> Array:
    """Return the logits that `layers` compute from the first layer's `activations`."""
    for weights, bias in layers:
        activations = activations.clip(min=0) @ weights + bias
    return activations


def compute_softmax(logits: Array) -> Array:
    """Return `logits` normalised to probabilities along the last axis."""
    exponentials = np.exp(logits - logits.max(axis=-1, keepdims=True))
    probabilities: Array = exponentials / exponentials.sum(axis=-1, keepdims=True)
    return probabilities
