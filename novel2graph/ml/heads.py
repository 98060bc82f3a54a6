"""Classification heads over encoder vectors. Keras trains them; NumPy runs inference."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np

from novel2graph.errors import UsageError
from novel2graph.ml.dense import compute_logits, compute_softmax
from novel2graph.ml.encoders import Encoder
from novel2graph.ml.weights import Array, ModelCard, load_weights, save_weights
from novel2graph.model import LanguageCode

Task = Literal["sentiment", "relation", "gender"]
# For each task, polarity is P(first label) - P(second label).
LABELS: dict[Task, tuple[str, str, str]] = {
    "sentiment": ("positive", "negative", "neutral"),
    "relation": ("positive", "negative", "neutral"),
    "gender": ("female", "male", "unknown"),
}
LABEL_POLARITIES = np.array([1, -1, 0], np.float32)
NEUTRAL = 2
MAX_UNSEEN_TEXTS = 2000  # Per book and task, to bound the encoding time.
HEADER_KEYS = ("encoder", "labels", "known", "taught", "traits")
LAYER_KEYS = ("hidden", "hidden_bias", "output", "output_bias")


def format_head_name(task: Task, language: LanguageCode) -> str:
    return f"{task}-{language}"


def select_most_frequent(texts: Iterable[str]) -> list[str]:
    return [text for text, _ in Counter(texts).most_common(MAX_UNSEEN_TEXTS)]


@dataclass(frozen=True, eq=False)
class Head:
    """A classifier and its training examples, as `{lowercase text: label index}`.

    An example's label overrides the classifier and needs no encoder. The second mapping holds
    only the user's examples; `traits` lists the examples that are character-trait adjectives.
    """

    encoder: str
    labels: Sequence[str]
    layers: Sequence[Array]
    labels_by_text: Mapping[str, int]
    user_labels_by_text: Mapping[str, int]
    traits: Sequence[str]

    def predict_probabilities(self, vectors: Array) -> Array:
        hidden, hidden_bias, output, output_bias = self.layers
        layers = [(hidden, hidden_bias), (output, output_bias)]
        return compute_softmax(compute_logits(vectors, layers))

    def predict_polarities(self, texts: Sequence[str], encoder: Encoder) -> dict[str, float]:
        """Return the polarity of each lowercase text: 1 is positive or female, -1 the opposite.

        Of the `texts` that are not examples, the most frequent are encoded; the rest get 0.
        """
        polarities = {
            text: float(LABEL_POLARITIES[self.labels_by_text.get(text, NEUTRAL)]) for text in texts
        }
        if unseen_texts := select_most_frequent(
            text for text in texts if text not in self.labels_by_text
        ):
            predictions = (
                self.predict_probabilities(encoder.encode(unseen_texts)) @ LABEL_POLARITIES
            )
            polarities.update(zip(unseen_texts, predictions.tolist(), strict=True))
        return polarities

    def save(self, path: Path, card: ModelCard) -> None:
        values = (
            self.encoder,
            self.labels,
            self.labels_by_text,
            self.user_labels_by_text,
            self.traits,
        )
        header = dict(zip(HEADER_KEYS, values, strict=True))
        save_weights(path, header, dict(zip(LAYER_KEYS, self.layers, strict=True)), card)

    @classmethod
    def load(cls, path: Path) -> Self:
        header, arrays = load_weights(path)
        try:
            layers = [arrays[name] for name in LAYER_KEYS]
            encoder, labels, *examples = (header[key] for key in HEADER_KEYS)
            return cls(encoder, labels, layers, *examples)
        except KeyError as error:
            raise UsageError(
                f"{path} holds another kind of classifier. Make it again with `novel2graph train`."
            ) from error
