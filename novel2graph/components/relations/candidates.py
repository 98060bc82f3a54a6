"""All that scoring and decoding need of a book: candidate triples, features and supports."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import compress

import numpy as np

from novel2graph.components.passages.classifier import PassageClassifier
from novel2graph.components.relations.features import PairFeatureExtractor
from novel2graph.components.relations.mentions import find_relation_mentions
from novel2graph.components.relations.phrases import find_phrases
from novel2graph.components.relations.records import (
    COUPLE_KINDS,
    UNANNOTATED_KINDS,
    Triple,
    build_arrays,
)
from novel2graph.components.relations.remarriage import MarriageHistory, find_marriage_history
from novel2graph.components.relations.statements import (
    parse_statements,
    select_passages,
)
from novel2graph.components.relations.supports import (
    Support,
    SupportCollector,
    SupportStrengths,
    compute_strengths,
)
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.kin import DIALOGUE_CONSTRUCTIONS
from novel2graph.languages.language import load_language
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import FeatureArrays, Features
from novel2graph.ml.weights import Array
from novel2graph.model import Character

MAX_MAIN_CHARACTERS = 60  # The others have only the relations that a pattern matches.
MIN_EXPLICIT_SCORE, MIN_EXPLICIT_STRENGTH = 0.6, 0.5
MIN_EXPLICIT_PROBABILITY = 0.5  # Of the passage model, for a same-gender couple.


@dataclass(frozen=True, eq=False)
class RelationCandidates:
    """`features` has a row for each of `triples`, and `support_features` for each of `supports`.

    An absent feature is zero. `ending_start` is the first token of the book's ending, if any.
    """

    characters: Mapping[str, Character]
    triples: Sequence[Triple]
    features: FeatureArrays
    supports: Sequence[Support]
    support_features: FeatureArrays
    ending_start: int | None = None
    history: MarriageHistory = MarriageHistory()  # noqa: RUF009

    @cached_property
    def strengths(self) -> SupportStrengths:
        return compute_strengths(self.supports, self.support_features)

    @cached_property
    def reference_probabilities(self) -> Array:
        """For each support, the probability that its two characters are resolved correctly."""
        return np.maximum(*map(self.get_support_feature, ("reference", "passage_reference")))

    @cached_property
    def explicit_scores(self) -> Array:
        """For each unhedged statement, its score times the probability of its references."""
        get_column = self.get_support_feature
        certainty = np.where(get_column("unambiguous_count") == 2, 1, get_column("reference"))
        scores: Array = get_column("statement") * certainty * (self.strengths.relation > 0)
        return scores

    @cached_property
    def is_explicit(self) -> Array:
        """For each support, whether it is a statement that the passage model does not doubt.

        A narrator's "Mom" is as good as a statement.
        """
        get_column, strengths = self.get_support_feature, self.strengths.relation
        is_stated = (self.explicit_scores >= MIN_EXPLICIT_SCORE) & (
            strengths >= MIN_EXPLICIT_STRENGTH
        )
        is_named = (get_column("term_in_name") == 2) & (
            get_column("title") > get_column("is_spoken")
        )
        is_explicit: Array = is_stated | is_named & (strengths > 0)
        return is_explicit

    @cached_property
    def is_short(self) -> bool:
        return bool(np.any(self.features.get("is_short_text", False)))

    @cached_property
    def half_siblings(self) -> set[Triple]:
        return self.find_supported_triples("term_flag=half")

    def get_support_feature(self, name: str) -> Array:
        return self.support_features.get(name, np.zeros(len(self.supports), np.float32))

    def find_supported_triples(self, feature: str) -> set[Triple]:
        """Return the triples that have a support with a non-zero `feature`."""
        return {each.triple for each in compress(self.supports, self.get_support_feature(feature))}


def build_candidates(
    annotated: AnnotatedDocument,
    sentence_classifier: FeatureClassifier,
    passage_classifier: PassageClassifier,
) -> RelationCandidates:
    """Return the stated triples of `annotated`, and the circumstantial ones of main characters."""
    rules = load_language(annotated.document.book.language).kin
    ranked = nlargest(MAX_MAIN_CHARACTERS, annotated.characters, key=lambda c: c.mentions)
    ranks = {character.id: rank for rank, character in enumerate(ranked)}
    phrases = find_phrases(annotated, rules)
    extractor = PairFeatureExtractor(annotated, phrases, ranks)
    mentions = find_relation_mentions(
        annotated, phrases, extractor.surnames, sentence_classifier, rules
    )
    passages = select_passages(annotated, ranks, phrases, mentions, extractor.ending_start)
    predictions = passage_classifier.classify_passages(annotated, passages)
    statements = list(parse_statements(annotated, predictions))

    # A name that is merely near a term makes no candidate, unless it is alone, new or recurrent.
    nearby_totals: dict[Triple, float] = defaultdict(float)
    for mention in mentions:
        if mention.construction == "nearby" and mention.triple.pair <= ranks.keys():
            nearby_totals[mention.triple] += mention.score + mention.introduction
    triples = {
        *(mention.triple for mention in mentions if mention.construction != "nearby"),
        *(statement.triple for statement in statements),
        *(triple for triple, total in nearby_totals.items() if total >= 1),
        *(triple for triple in extractor.generate_candidates() if triple.pair <= ranks.keys()),
    }
    rows = SupportCollector(annotated, phrases, mentions, passages).collect_rows(
        [mention for mention in mentions if mention.triple in triples], statements
    )
    clergy = extractor.surnames.clergy
    stated = {s.triple for s, row in rows.items() if _is_explicit(s.triple, row, clergy)}
    triples = {
        triple
        for triple in triples.union(support.triple for support in rows)
        if triple.kind != "former-spouse"
        and _is_possible(annotated, triple, triple in stated, clergy)
    }
    rows = {support: row for support, row in rows.items() if support.triple in triples}
    fitted = sorted(triple for triple in triples if triple.kind not in UNANNOTATED_KINDS)
    return RelationCandidates(
        annotated.characters_by_id,
        fitted,
        extractor.compute_features(fitted),
        list(rows),
        build_arrays(list(rows.values())),
        extractor.ending_start,
        find_marriage_history(annotated, phrases, rules),
    )


def _is_explicit(triple: Triple, row: Features, clergy: frozenset[str]) -> bool:
    """Return whether the support `row` states `triple`. A priest's "my son" misleads the model."""
    return any(name in row for name in ("statement", *DIALOGUE_CONSTRUCTIONS)) or (
        clergy.isdisjoint(triple.pair)
        and row.get("passage_relation", 0) * row.get("passage_fact", 0) >= MIN_EXPLICIT_PROBABILITY
    )


def _is_possible(
    annotated: AnnotatedDocument, triple: Triple, is_stated: bool, clergy: frozenset[str]
) -> bool:
    """Return whether `triple` is valid. A same-gender couple, or a priest's, needs `is_stated`."""
    source, target = (annotated.characters_by_id[end] for end in (triple.source, triple.target))
    is_unusual = not clergy.isdisjoint(triple.pair) or (
        triple.kind in COUPLE_KINDS and source.gender == target.gender != "unknown"
    )
    rules = load_language(annotated.document.book.language).kin
    return (is_stated or not is_unusual) and rules.is_possible(
        source, triple.kind, target, is_stated
    )
