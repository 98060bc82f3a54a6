"""Retrain one of the classifiers with a user's rows."""

import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from novel2graph.errors import UsageError
from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.ml.encoders import load_encoder
from novel2graph.ml.heads import LABELS, Task
from novel2graph.model import LanguageCode
from novel2graph.training import kinship
from novel2graph.training.heads import train_head
from novel2graph.training.rows import Row

# Character and relation sentiment share a vocabulary, so the same rows train both heads.
HEADS: dict[str, tuple[Task, ...]] = {"sentiment": ("sentiment", "relation"), "gender": ("gender",)}
_HAN = re.compile("[\u3400-\u9fff]")


def get_task_labels(task: str) -> Collection[str]:
    return LABELS[HEADS[task][0]] if task in HEADS else kinship.LABELS


def retrain_classifiers(
    task: str,
    rows: Sequence[Row],
    output_directory: Path,
    language: LanguageCode | None = None,
    encoder: str | None = None,
    *,
    fresh: bool = False,
) -> Mapping[str, tuple[float | None, float]]:
    """Save retrained classifiers in `output_directory`; return held-out scores before and after.

    Unless `fresh`, the user rows of the classifiers already in `output_directory` are retained.
    """
    language = language or _detect_language(rows)
    previous_directory = None if fresh else output_directory
    if task not in HEADS:
        return kinship.retrain(rows, language, output_directory, previous_directory)
    if language == "zh":  # Books are read as simplified, whatever their script.
        rows = [Row(simplify_text(row.text), row.label) for row in rows]
    sentence_encoder = load_encoder(encoder, language)
    # Nothing is written until every head is trained.
    results = [
        train_head(head, language, sentence_encoder, rows, previous_directory)
        for head in HEADS[task]
    ]
    for result in results:
        result.save(output_directory)
    return {
        f"{result.name}, {test}": score
        for result in results
        for test, score in result.scores.items()
    }


def _detect_language(rows: Sequence[Row]) -> LanguageCode:
    chinese_rows = [row for row in rows if _HAN.search(row.text)]
    if 0 < len(chinese_rows) < len(rows):
        raise UsageError(
            f"the rows mix Chinese ({chinese_rows[0].text}) with other text. "
            "Train each language from its own file, or choose one with --language."
        )
    return "zh" if chinese_rows else "en"
