"""The component that gives each character their traits and occupation."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from novel2graph.components.attributes.occupations import (
    attach_occupations,
    find_occupation_candidates,
)
from novel2graph.components.attributes.statements import (
    Candidate,
    ScoredStatement,
    StatementFeatureExtractor,
)
from novel2graph.components.attributes.traits import attach_traits, find_trait_candidates
from novel2graph.components.passages.classifier import PassageClassifier
from novel2graph.components.sentiment.description import DescribedDocument
from novel2graph.document import AnnotatedDocument
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.model import LanguageCode

type Attribute = Literal["traits", "occupations"]
# Those that have a fitted model. Chinese has no trait labels.
ATTRIBUTES: Mapping[LanguageCode, tuple[Attribute, ...]] = {
    "en": ("traits", "occupations"),
    "zh": ("occupations",),
}
TRUE_LABEL = "True"


def find_candidates(
    described: DescribedDocument, passages: PassageClassifier
) -> dict[Attribute, list[Candidate]]:
    """Return the statements of each attribute in `described` that `passages` has read."""
    extractor = StatementFeatureExtractor(described.annotated, passages)
    finders = {
        "traits": lambda: find_trait_candidates(described, extractor),
        "occupations": lambda: find_occupation_candidates(extractor),
    }
    language = described.annotated.document.book.language
    return {attribute: finders[attribute]() for attribute in ATTRIBUTES[language]}


@dataclass(frozen=True, eq=False)
class AttributeClassifier:
    """Scores statements with `models`. Without one for traits, these are unverified."""

    passages: PassageClassifier
    models: Mapping[Attribute, FeatureClassifier]

    def run(self, described: DescribedDocument, annotated: AnnotatedDocument) -> AnnotatedDocument:
        """Return `annotated`, which has the colours of `described`, with its attributes."""
        scored: dict[Attribute, list[ScoredStatement]] = {}
        for attribute, candidates in find_candidates(described, self.passages).items():
            rows = [candidate.features for candidate in candidates]
            probabilities = self.models[attribute].predict_probability(rows, TRUE_LABEL).tolist()
            scored[attribute] = [
                ScoredStatement(candidate.statement, candidate.tokens, probability)
                for candidate, probability in zip(candidates, probabilities, strict=True)
            ]
        annotated = attach_traits(described, annotated, scored.get("traits"))
        return attach_occupations(annotated, scored["occupations"])
