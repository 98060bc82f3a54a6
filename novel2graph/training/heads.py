"""Training of the sentiment, relation and gender heads, as in the NOVEL2GRAPH paper."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from novel2graph.errors import SetupError
from novel2graph.extras import require_extra, select_keras_backend
from novel2graph.files import TRAINING_DATA
from novel2graph.ml.encoders import Encoder, load_encoder
from novel2graph.ml.heads import LABEL_POLARITIES, LABELS, Head, Task, format_head_name
from novel2graph.ml.weights import Array, ModelCard, find_weights
from novel2graph.model import LanguageCode
from novel2graph.training.rows import Row, is_held_out, list_bundled_files, read_bundled_rows

HIDDEN_UNITS, EPOCHS, BATCH_SIZE = 256, 10, 32
STEPS_PER_EXECUTION = 16  # Batches per jax call, because the call overhead exceeds the computation.
USER_ROW_WEIGHT = 5.0
MIN_SCORED_ROWS = 10  # Accuracy on fewer rows is too noisy to report.
PURPOSES: dict[Task, str] = {
    "sentiment": "Whether a word or phrase speaks well or ill of the person it describes.",
    "relation": "Whether a word or phrase shows goodwill or ill will between two people.",
    "gender": "Whether a word or phrase refers to someone as female or as male.",
}
Scores = dict[str, tuple[float | None, float]]  # measure -> (before, after), from 0 to 1


@dataclass(frozen=True)
class TrainingResult:
    """A trained head with its model card and scores, not yet saved."""

    name: str
    head: Head
    card: ModelCard
    scores: Scores

    def save(self, output_directory: Path) -> Path:
        self.head.save(path := output_directory / f"{self.name}.npz", self.card)
        return path


def train_all_heads(output_directory: Path) -> None:
    """Train every bundled head on `training_data/` and save it in `output_directory`."""
    languages: tuple[LanguageCode, ...] = ("en", "zh")
    for language in languages:
        for task in LABELS:
            if list_bundled_files(task, language):
                train_head(task, language, load_encoder(None, language)).save(output_directory)


def train_head(
    task: Task,
    language: LanguageCode,
    encoder: Encoder,
    rows: Sequence[Row] = (),
    directory: Path | None = None,
) -> TrainingResult:
    """Train a head on the bundled rows, the user rows of the head in `directory`, and `rows`.

    If a text has conflicting labels, the later source takes precedence.
    """
    require_extra("train", f"training the {task} classifier for the encoder {encoder.name}")
    name, labels = format_head_name(task, language), LABELS[task]
    previous_head = Head.load(path) if (path := find_weights(name, directory)).exists() else None
    bundled_labels = _index_labels(read_bundled_rows(task, language, labels), labels)
    if not bundled_labels:
        raise SetupError(f"{TRAINING_DATA / language} has no {task} rows. Reinstall novel2graph.")
    supplied_labels = {
        **(previous_head.user_labels_by_text if previous_head and directory else {}),
        **_index_labels(rows, labels),
    }
    user_labels = {
        text: label for text, label in supplied_labels.items() if bundled_labels.get(text) != label
    }
    all_labels = bundled_labels | user_labels

    vectors, label_ids = encoder.encode(list(all_labels)), np.array(list(all_labels.values()))
    held_out = np.array([is_held_out(text) for text in all_labels])
    is_user_row = np.array([text in user_labels for text in all_labels])
    weights = np.where(is_user_row, USER_ROW_WEIGHT, 1.0)
    layers = _fit_layers(vectors[~held_out], label_ids[~held_out], weights[~held_out], len(labels))
    adjectives = (
        _index_labels(read_bundled_rows(f"{task}-adjectives", language, labels), labels)
        | user_labels
    )
    traits = [
        text for text, label in adjectives.items() if LABEL_POLARITIES[label] and " " not in text
    ]
    head = Head(encoder.name, labels, layers, all_labels, user_labels, traits)

    def compute_accuracy(model: Head, mask: Array) -> float:
        return float(
            np.mean(model.predict_probabilities(vectors[mask]).argmax(1) == label_ids[mask])
        )

    baseline = previous_head if previous_head and previous_head.encoder == encoder.name else None
    scores: Scores = {}
    for subset_name, mask in (("rows", held_out), ("of your rows", held_out & is_user_row)):
        if mask.sum() >= MIN_SCORED_ROWS:
            before = compute_accuracy(baseline, mask) if baseline else None
            scores[f"{mask.sum()} {subset_name}"] = (before, compute_accuracy(head, mask))
    return TrainingResult(name, head, _build_model_card(task, language, head, scores), scores)


def _index_labels(rows: Sequence[Row], labels: Sequence[str]) -> dict[str, int]:
    return {row.text.lower().replace("’", "'"): labels.index(row.label) for row in rows}


def _fit_layers(vectors: Array, label_ids: Array, weights: Array, class_count: int) -> list[Array]:
    select_keras_backend()
    import keras

    keras.utils.set_random_seed(0)
    dimension = vectors.shape[1]
    model = keras.Sequential(
        [
            keras.Input((dimension,)),
            keras.layers.Dense(HIDDEN_UNITS, activation="relu"),
            keras.layers.Dense(class_count, activation="softmax"),
        ]
    )
    model.compile(
        optimizer="adam", loss="categorical_crossentropy", steps_per_execution=STEPS_PER_EXECUTION
    )
    # Repeat a few rows to fill the last call, as each new shape would be compiled again.
    order = np.resize(
        np.arange(len(vectors)), len(vectors) + -len(vectors) % (STEPS_PER_EXECUTION * BATCH_SIZE)
    )
    targets = np.eye(class_count, dtype=np.float32)[label_ids]
    model.fit(
        vectors[order],
        targets[order],
        sample_weight=weights[order],
        epochs=EPOCHS,
        batch_size=BATCH_SIZE,
        verbose=0,
    )
    layers: list[Array] = model.get_weights()
    return layers


def _build_model_card(task: Task, language: LanguageCode, head: Head, scores: Scores) -> ModelCard:
    files = ", ".join(f"`{path.name}`" for path in list_bundled_files(task, language))
    return ModelCard(
        PURPOSES[task],
        f"Vectors of the encoder `{head.encoder}` feed {HIDDEN_UNITS} dense units and a softmax, "
        f"trained in Keras with Adam for {EPOCHS} epochs in batches of {BATCH_SIZE}. "
        "A tenth of the rows is held out of the network. "
        "In use, a text that is one of the rows keeps its label.",
        f"{len(head.labels_by_text):,} rows, {len(head.user_labels_by_text):,} of them "
        "the user's. The rest are from "
        f"`training_data/{language}/` ({files}), whose README gives their origin: they are "
        "model-labelled, or from VADER's lexicon (Hutto and Gilbert 2014, MIT licence) where the "
        "file's name says so.",
        {f"Accuracy on {test} held out": f"{after:.1%}" for test, (_, after) in scores.items()},
    )
