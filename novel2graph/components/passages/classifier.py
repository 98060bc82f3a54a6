"""Inference with the passage model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from novel2graph.components.passages.candidates import Passage
from novel2graph.components.passages.markup import render_passage
from novel2graph.components.passages.schema import HEAD_COLUMNS, HEADS, SYMMETRIC_RELATIONS
from novel2graph.document import AnnotatedDocument
from novel2graph.files import CLASSIFIERS
from novel2graph.ml.encoders import OnnxTextModel, TextModel
from novel2graph.model import LanguageCode


class PassagePrediction(NamedTuple):
    """The calibrated `probabilities` of `passage`, by head and class (see `schema.HEADS`)."""

    passage: Passage
    probabilities: Mapping[str, Mapping[str, float]]

    def get_relation_probability(self, kind: str, source: str) -> float:
        """Return the probability that the passage, in any modality, makes `source` the `kind`."""
        label = kind if kind in SYMMETRIC_RELATIONS else f"{kind}:{self._get_side(source)}"
        return self.probabilities["relation"][label]

    def get_conduct(self, character: str) -> Mapping[str, float]:
        """Return the distribution over what the passage shows of `character`'s own conduct."""
        return self.probabilities[f"conduct:{self._get_side(character)}"]

    def get_feeling(self, character: str) -> Mapping[str, float]:
        """Return the distribution over `character`'s feeling towards the other character."""
        return self.probabilities[f"feeling:{self._get_side(character)}"]

    def _get_side(self, character: str) -> str:
        return {self.passage.a: "a", self.passage.b: "b"}[character]


def get_model_paths(language: LanguageCode, directory: Path) -> tuple[Path, Path]:
    """Return the paths of the ONNX model and the tokenizer for `language` in `directory`."""
    path = directory / f"passages-{language}.onnx"
    return path, path.with_suffix(".tokenizer.json")


@cache
def load_passage_model(language: LanguageCode) -> OnnxTextModel:
    """Return the bundled model of `language`."""
    return OnnxTextModel(*get_model_paths(language, CLASSIFIERS))


@dataclass(frozen=True, eq=False)
class PassageClassifier:
    """Scores passages on every head, with one encoder pass for each distinct input."""

    model: TextModel

    def classify_passages(
        self, annotated: AnnotatedDocument, passages: Sequence[Passage]
    ) -> list[PassagePrediction]:
        """Return a prediction for each of the `passages` of `annotated`, in their order."""
        texts = [render_passage(annotated, passage) for passage in passages]
        rows = self.model.predict(texts)
        return [
            PassagePrediction(passage, _split_heads(row))
            for passage, row in zip(passages, rows.tolist(), strict=True)
        ]


def _split_heads(row: Sequence[float]) -> dict[str, dict[str, float]]:
    return {
        head: dict(zip(labels, row[HEAD_COLUMNS[head]], strict=True))
        for head, labels in HEADS.items()
    }
