"""Relation extraction components: the default model and the paper's baseline."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from novel2graph.components.component import Component
from novel2graph.components.passages.classifier import PassageClassifier
from novel2graph.components.relations.baseline import (
    MentionPair,
    build_bag_of_words,
    find_mention_pairs,
    select_best_labels,
)
from novel2graph.components.relations.candidates import RelationCandidates, build_candidates
from novel2graph.components.relations.decoding import (
    INFERRED_THRESHOLDS,
    STATED_THRESHOLDS,
    Thresholds,
    adjust_probabilities,
    decode_relations,
    find_explicit_triples,
)
from novel2graph.components.relations.evidence import quote_supports, select_supports
from novel2graph.components.relations.labels import get_pair, merge_predictions
from novel2graph.components.relations.records import CLOSE_KINDS, Triple
from novel2graph.components.relations.scoring import RelationScorer
from novel2graph.components.relations.sentences import mask_mentions
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.language import load_language
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.weights import Array
from novel2graph.model import (
    Kind,
    LanguageCode,
    get_polarity,
)

# For stated and for inferred triples. Chinese has fewer cues, so few probabilities are high.
THRESHOLDS: Mapping[LanguageCode, tuple[Thresholds, Thresholds]] = {
    "en": (STATED_THRESHOLDS, INFERRED_THRESHOLDS),
    "zh": (
        {**STATED_THRESHOLDS, **dict.fromkeys([*CLOSE_KINDS, "lover"], 0.5)},
        {**INFERRED_THRESHOLDS, "sibling": 0.5},
    ),
}
MAX_SHORT_TEXT_THRESHOLD = 0.8
MIN_QUOTED_PROBABILITY = 0.3  # A less probable triple gives no label, even as `relative`.
# "My dear friend" may be sarcastic, so these kinds must agree with the pair's sentiment.
_KIND_POLARITY: dict[Kind, int] = {"friend": 1, "enemy": -1}


@dataclass(frozen=True)
class RelationExtractor(
    Component[AnnotatedDocument, RelationCandidates, Mapping[Triple, float], AnnotatedDocument]
):
    """Sets the `kinds` of each relation, and adds relatives who never co-occur."""

    sentence_classifier: FeatureClassifier
    passage_classifier: PassageClassifier
    scorer: RelationScorer

    def generate_candidates(self, annotated: AnnotatedDocument) -> RelationCandidates:
        return build_candidates(annotated, self.sentence_classifier, self.passage_classifier)

    def score_candidates(
        self, annotated: AnnotatedDocument, candidates: RelationCandidates
    ) -> Mapping[Triple, float]:
        return self.scorer.predict_probabilities(candidates)

    def decode(
        self,
        annotated: AnnotatedDocument,
        candidates: RelationCandidates,
        scores: Mapping[Triple, float],
    ) -> AnnotatedDocument:
        polarities = {
            get_pair(relation): get_polarity(relation.sentiment)
            for relation in annotated.relations
            if relation.sentiment is not None
        }
        probabilities = {
            triple: probability
            for triple, probability in scores.items()
            if triple.kind not in _KIND_POLARITY
            or polarities.get(triple.pair) in (None, _KIND_POLARITY[triple.kind])
        }
        language = annotated.document.book.language
        thresholds, inferred = THRESHOLDS[language]
        if candidates.is_short:
            thresholds = {kind: min(x, MAX_SHORT_TEXT_THRESHOLD) for kind, x in thresholds.items()}
        is_corroborated = load_language(language).kin.is_corroborated
        explicit = find_explicit_triples(candidates, probabilities, is_corroborated)
        probabilities = adjust_probabilities(candidates, probabilities, explicit, thresholds)
        plausible = {t: p for t, p in probabilities.items() if p >= MIN_QUOTED_PROBABILITY}
        passages = {
            triple: quote_supports(annotated, supports)
            for triple, supports in select_supports(candidates, plausible).items()
        }
        predictions = decode_relations(candidates, probabilities, passages, thresholds, inferred)
        return replace(annotated, relations=merge_predictions(annotated.relations, predictions))


@dataclass(frozen=True)
class BayesRelationExtractor(
    Component[AnnotatedDocument, Sequence[MentionPair], Array, AnnotatedDocument]
):
    """The paper's method: naive Bayes over each sentence that names two characters."""

    classifier: FeatureClassifier

    def generate_candidates(self, annotated: AnnotatedDocument) -> Sequence[MentionPair]:
        return find_mention_pairs(annotated)

    def score_candidates(
        self, annotated: AnnotatedDocument, candidates: Sequence[MentionPair]
    ) -> Array:
        rules = load_language(annotated.document.book.language).kin
        rows = [build_bag_of_words(mask_mentions(annotated, *pair, rules)) for pair in candidates]
        return self.classifier.predict_probabilities(rows)

    def decode(
        self, annotated: AnnotatedDocument, candidates: Sequence[MentionPair], scores: Array
    ) -> AnnotatedDocument:
        predictions = select_best_labels(annotated, candidates, scores, self.classifier.labels)
        return replace(annotated, relations=merge_predictions(annotated.relations, predictions))
