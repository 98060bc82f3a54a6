"""The built-in entity recogniser, which types each phrase once from all its occurrences.

The context classifier scores the tokens around each occurrence. The type classifier combines
those scores with the phrase's spelling features.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from math import log1p
from pathlib import Path
from typing import Protocol, Self, cast

import numpy as np

from novel2graph.components.component import Component
from novel2graph.document import Document, EntitySpan
from novel2graph.languages.language import load_language
from novel2graph.languages.names import Candidate, Features, Lexicon
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.weights import Array, find_weights, load_weights
from novel2graph.model import EntityType, LanguageCode

NOT_A_NAME = "other"
MAX_CONTEXTS_PER_NAME = 60
MIN_NAME_WORD_PROBABILITY = 0.2  # For "Pell" in a book that has an "Owen Pell".


class EntityRecognizer(Protocol):
    @property
    def name(self) -> str: ...

    def find_entities(self, document: Document) -> list[EntitySpan]:
        """Return the ordered, non-overlapping entity spans of `document`, titles included."""


@dataclass(frozen=True)
class BuiltinRecognizer(Component[Document, Mapping[str, Candidate], Array, list[EntitySpan]]):
    """Types each phrase with `type_classifier`, from the scores of `context_classifier`."""

    lexicon: Lexicon = field(repr=False)
    context_classifier: FeatureClassifier
    type_classifier: FeatureClassifier
    name = "builtin"

    @classmethod
    def load(cls, language: LanguageCode, directory: Path | None = None) -> Self:
        lexicon = {}
        if (path := find_weights(f"lexicon-{language}", directory)).exists():  # Not for Chinese.
            header, arrays = load_weights(path)
            lexicon = dict(zip(header["words"], arrays["shares"].tolist(), strict=True))
        return cls(
            lexicon,
            FeatureClassifier.load(find_weights(f"name-contexts-{language}", directory)),
            FeatureClassifier.load(find_weights(f"names-{language}", directory)),
        )

    def find_entities(self, document: Document) -> list[EntitySpan]:
        return self.run(document)

    def generate_candidates(self, document: Document) -> Mapping[str, Candidate]:
        return load_language(document.book.language).names.generate_candidates(
            document, self.lexicon
        )

    def score_candidates(self, document: Document, candidates: Mapping[str, Candidate]) -> Array:
        rows = (
            build_feature_rows(document, candidates, self.context_classifier) if candidates else []
        )
        return self.type_classifier.predict_probabilities(rows)

    def decode(
        self, document: Document, candidates: Mapping[str, Candidate], scores: Array
    ) -> list[EntitySpan]:
        names: list[EntitySpan] = []
        ambiguous_names: list[EntitySpan] = []
        labels = self._decode_labels(candidates, scores)
        for key, candidate in candidates.items():
            if (label := labels[key]) != NOT_A_NAME:
                for span in candidate.spans:
                    name = EntitySpan(span, cast(EntityType, label))
                    (ambiguous_names if span.start in candidate.doubtful else names).append(name)
        classifier = self.context_classifier
        probabilities = _score_contexts(
            document, [name.tokens for name in ambiguous_names], classifier
        )
        is_name = probabilities[:, classifier.labels.index(NOT_A_NAME)] < 0.5
        names += compress(ambiguous_names, is_name)
        return load_language(document.book.language).names.resolve_overlaps(document, names)

    def _decode_labels(self, candidates: Mapping[str, Candidate], scores: Array) -> dict[str, str]:
        """Return the labels of `candidates`, with a lower threshold for a word of a full name."""
        classes = self.type_classifier.labels
        labels = {
            key: "PER" if candidate.is_person else classes[row.argmax()]
            for (key, candidate), row in zip(candidates.items(), scores, strict=True)
        }
        name_words = {word for key in labels if labels[key] == "PER" for word in key.split()}
        for key, row in zip(candidates, scores, strict=True):
            is_plausible = row[classes.index("PER")] >= MIN_NAME_WORD_PROBABILITY
            if labels[key] == NOT_A_NAME and key in name_words and is_plausible:
                labels[key] = "PER"
        return labels


def build_feature_rows(
    document: Document, candidates: Mapping[str, Candidate], classifier: FeatureClassifier
) -> list[Features]:
    """Return a feature row for each of `candidates`.

    A row adds the pooled context probabilities of the candidate, and of those that share its last
    word, to its own features.
    """
    samples = [_sample_spans(candidate) for candidate in candidates.values()]
    probabilities = _score_contexts(
        document, [span for sample in samples for span in sample], classifier
    )
    candidate_scores = np.split(probabilities, np.cumsum([len(sample) for sample in samples])[:-1])
    totals = [scores.sum(axis=0) for scores in candidate_scores]
    totals_by_word: defaultdict[str, Array] = defaultdict(lambda: np.zeros(len(classifier.labels)))
    for key, total in zip(candidates, totals, strict=True):
        for word in dict.fromkeys(key.split()):
            totals_by_word[word] += total

    rows = []
    for (key, candidate), scores, total in zip(
        candidates.items(), candidate_scores, totals, strict=True
    ):
        count_scale = log1p(len(scores)) / 2
        shared_total = totals_by_word[key.rpartition(" ")[2]] - total
        statistics = {
            "mean_context_probability": total / len(scores),
            "count_scaled_context_probability": total / len(scores) * count_scale,
            "max_context_probability": scores.max(axis=0),
            "mean_context_log_probability": np.log(scores + 0.01).mean(axis=0) / 3,
            "shared_word_probability": shared_total / (shared_total.sum() + 1),
        }
        rows.append(
            candidate.features
            | {
                f"{statistic}={label}": value
                for statistic, values in statistics.items()
                for label, value in zip(classifier.labels, values.tolist(), strict=True)
            }
        )
    return rows


def _sample_spans(candidate: Candidate) -> Sequence[range]:
    unambiguous = [
        span for span in candidate.spans if span.start not in candidate.doubtful
    ] or candidate.spans
    return unambiguous[:: 1 + len(unambiguous) // MAX_CONTEXTS_PER_NAME]


def _score_contexts(
    document: Document, spans: Sequence[range], classifier: FeatureClassifier
) -> Array:
    context = load_language(document.book.language).names.compute_context_features
    return classifier.predict_probabilities([context(document, span) for span in spans])
