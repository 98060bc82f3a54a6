"""A convolutional tagger of characters. One forward pass serves NumPy and, in training, PyTorch."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from novel2graph.ml.dense import compute_softmax
from novel2graph.ml.weights import Array, ModelCard, load_weights, save_weights
from novel2graph.threads import map_in_threads

DILATIONS = (1, 1, 2, 4)
CONTEXT_LENGTH = sum(DILATIONS)  # Characters that an output sees on each side.
BATCH_LENGTH = 1024  # Characters, so that the activations stay in the processor's cache.


def compute_tag_logits(
    weights: Mapping[str, Array], characters: Array, word_tags: Array, statistics: Array
) -> Array:
    """Return the logits of all but the first and last `CONTEXT_LENGTH` positions.

    `characters` and `word_tags` are rows of the embedding tables, and `statistics` is real-valued.
    """
    states = weights["characters"][characters]
    states += weights["word_tags"][word_tags]
    states += statistics @ weights["statistics"]
    for kernel, bias, step in zip(weights["kernels"], weights["biases"], DILATIONS, strict=True):
        centre = states[step:-step]
        update, right = states[: -2 * step] @ kernel[0], states[2 * step :] @ kernel[2]
        update += centre @ kernel[1]
        right += bias
        update += right
        states = update.clip(min=0)
        states += centre
    logits: Array = states @ weights["output"] + weights["output_bias"]
    return logits


def index_characters(vocabulary: str, code_points: Array) -> Array:
    """Return the position in `vocabulary` of each of `code_points`, or 0 for an unknown one."""
    rows = np.zeros(0x110000, np.int32)
    rows[list(map(ord, vocabulary))] = np.arange(len(vocabulary))
    return np.asarray(rows[code_points])


@dataclass(frozen=True, eq=False, repr=False)
class ConvolutionalTagger:
    """Residual dilated convolutions. `vocabulary` has the character of each embedding row."""

    vocabulary: str
    weights: Mapping[str, Array]

    def predict_probabilities(
        self, code_points: Array, word_tags: Array, statistics: Array
    ) -> Array:
        """Return a row of tag probabilities for each of `code_points`."""
        margin = (CONTEXT_LENGTH, CONTEXT_LENGTH)
        characters = np.pad(code_points, margin, constant_values=ord("。"))
        inputs = (
            index_characters(self.vocabulary, characters),
            np.pad(word_tags, margin),
            np.pad(statistics, (margin, (0, 0))),
        )

        def predict_batch(start: int) -> Array:
            batch = (array[start : start + BATCH_LENGTH + sum(margin)] for array in inputs)
            # In column order, NumPy reduces over the few tags several times faster.
            return compute_softmax(np.asfortranarray(compute_tag_logits(self.weights, *batch)))

        shape = len(code_points), len(self.weights["output_bias"])
        probabilities = np.empty(shape, np.float32, order="F")
        starts = range(0, len(code_points), BATCH_LENGTH)
        for start, rows in zip(starts, map_in_threads(predict_batch, starts), strict=True):
            probabilities[start : start + BATCH_LENGTH] = rows
        return probabilities

    def save(self, path: Path, card: ModelCard) -> None:
        arrays = {name: array.astype(np.float16) for name, array in self.weights.items()}
        save_weights(path, {"vocabulary": self.vocabulary}, arrays, card)

    @classmethod
    def load(cls, path: Path) -> Self:
        header, arrays = load_weights(path)
        return cls(header["vocabulary"], {name: a.astype(np.float32) for name, a in arrays.items()})

    def __repr__(self) -> str:
        """Return a digest of the weights, from which cache keys are derived."""
        digest = hashlib.sha256(b"".join(array.tobytes() for array in self.weights.values()))
        return f"ConvolutionalTagger({digest.hexdigest()[:16]})"
