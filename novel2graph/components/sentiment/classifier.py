"""The sentiment classifier for characters and relations."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from novel2graph.components.component import Component
from novel2graph.components.passages.classifier import PassageClassifier
from novel2graph.components.sentiment.claims import Claim
from novel2graph.components.sentiment.counts import PolarityCounts
from novel2graph.components.sentiment.decoding import (
    CHARACTER_THRESHOLDS,
    RELATION_THRESHOLDS,
    Thresholds,
    compute_support,
    decode_sentiments,
    is_doubtful_hostility,
    round_sentiment,
)
from novel2graph.components.sentiment.description import DescribedDocument
from novel2graph.components.sentiment.episodes import (
    Timeline,
    clear_sentiment,
    decode_episodes,
    find_chapters,
    find_turns,
    score_episodes,
)
from novel2graph.components.sentiment.features import SHORT_TEXT_LENGTH, FeatureGraph
from novel2graph.components.sentiment.observations import SentimentCandidates, observe_document
from novel2graph.components.sentiment.scoring import (
    NEUTRAL,
    STAGES,
    SentimentWeights,
    compute_stage_features,
    predict_probabilities,
)
from novel2graph.components.sentiment.triggers import Triggers
from novel2graph.document import AnnotatedDocument, Document
from novel2graph.ml.weights import Array
from novel2graph.model import TURN_PREFIX, Character, Evidence, Relation, Span, get_polarity

PAGE_SIZES = {1: 20, 2: 30}  # The characters and the pairs of a default page.
TURN_CONFIDENCE = 0.5  # Turns are not calibrated, as no annotation lists them.


@dataclass(frozen=True)
class SentimentClassifier(
    Component[DescribedDocument, SentimentCandidates, Mapping[str, Array], AnnotatedDocument]
):
    """Sets the sentiment of each character, relation and episode."""

    weights: SentimentWeights
    passages: PassageClassifier

    def generate_candidates(self, described: DescribedDocument) -> SentimentCandidates:
        return observe_document(described, self.passages)

    def score_candidates(
        self, described: DescribedDocument, candidates: SentimentCandidates
    ) -> Mapping[str, Array]:
        """Return the class probabilities of `candidates` at each stage."""
        graph = FeatureGraph.from_observations(candidates.observations, self.weights.word_model)
        weights = self.weights.scopes["partial" if candidates.observations.is_partial else "whole"]
        scores: dict[str, Array] = {}
        for stage in STAGES:
            features = compute_stage_features(graph, stage, scores)
            scores[stage] = predict_probabilities(graph, stage, features, weights[stage])
        return scores

    def decode(
        self,
        described: DescribedDocument,
        candidates: SentimentCandidates,
        scores: Mapping[str, Array],
    ) -> AnnotatedDocument:
        annotated, document = described.annotated, described.annotated.document
        observations, is_partial = candidates.observations, candidates.observations.is_partial
        characters = _decode_subjects(
            annotated.characters,
            observations.characters,
            scores["characters"],
            CHARACTER_THRESHOLDS,
            is_partial,
        )
        relations = _decode_subjects(
            annotated.relations,
            observations.relations,
            scores["relations"],
            RELATION_THRESHOLDS,
            is_partial,
        )
        timelines = score_episodes(annotated, observations)
        chapter_count = len(document.book.chapters)
        relations = [
            decode_episodes(relation, timeline, chapter_count)
            for relation, timeline in zip(relations, timelines, strict=True)
        ]

        # A subject's index is its rank by weight, so the claims on the page come first.
        claims = [
            *_list_claims(document, characters, candidates.character_triggers, []),
            *_list_claims(document, relations, candidates.relation_triggers, timelines),
        ]
        claims.sort(key=lambda entry: entry[0] / PAGE_SIZES[len(entry[2].characters)])
        found = candidates.verifier.find_evidence([claim for *_, claim in claims])
        for (index, key, claim), passages in zip(claims, found, strict=True):
            if len(claim.characters) == 1:
                characters[index] = _attach_passages(characters[index], key, passages)
            else:
                relations[index] = _attach_passages(relations[index], key, passages)
        relations = [
            clear_sentiment(relation, chapter_count)
            if is_doubtful_hostility(relation, observations.token_count < SHORT_TEXT_LENGTH)
            else relation
            for relation in relations
        ]
        return replace(annotated, characters=characters, relations=relations)


def _decode_subjects[Subject: (Character, Relation)](
    subjects: Sequence[Subject],
    channels: Mapping[str, PolarityCounts],
    probabilities: Array,
    thresholds: Thresholds,
    is_partial: bool,
) -> list[Subject]:
    """Return `subjects` with their sentiments. Grey is no claim, and so has no evidence."""
    sentiments = decode_sentiments(
        probabilities,
        compute_support(channels, len(subjects), is_partial),
        thresholds.adjust_to_scope(is_partial),
    )
    results = []
    for index, subject in enumerate(subjects):
        sentiment, evidence = round_sentiment(sentiments[index]), dict(subject.evidence)
        if polarity := get_polarity(sentiment):
            evidence["sentiment"] = Evidence(
                round(float(probabilities[NEUTRAL + polarity, index]), 2)
            )
        results.append(replace(subject, sentiment=sentiment, evidence=evidence))
    return results


def _list_claims(
    document: Document,
    subjects: Sequence[Character | Relation],
    triggers: Triggers,
    timelines: Sequence[Timeline],
) -> Iterator[tuple[int, str, Claim]]:
    """Yield the index in `subjects`, the evidence key and the claim of each colour and turn."""
    triggers = triggers.select_rows(np.argsort(triggers.subjects, kind="stable"))
    bounds = np.searchsorted(triggers.subjects, np.arange(len(subjects) + 1))
    for index in np.flatnonzero(np.diff(bounds)).tolist():
        subject, own = subjects[index], triggers.select_rows(np.arange(*bounds[index : index + 2]))
        ids = (subject.id,) if isinstance(subject, Character) else (subject.source, subject.target)
        if polarity := get_polarity(subject.sentiment):
            yield (
                index,
                "sentiment",
                Claim(ids, polarity, own.select_rows(own.polarities == polarity)),
            )
        if isinstance(subject, Relation):
            for turn in find_turns(subject.episodes, timelines[index]):
                first, last = (subject.episodes[turn.indices[n]].chapter for n in (0, -1))
                chapters = find_chapters(document, own.tokens)
                rows = (own.polarities == turn.polarity) & (first <= chapters) & (chapters <= last)
                claim = Claim(ids, turn.polarity, own.select_rows(rows), is_local=True)
                yield index, f"{TURN_PREFIX}{first}", claim


def _attach_passages[Subject: (Character, Relation)](
    subject: Subject, key: str, passages: tuple[Span, ...]
) -> Subject:
    """Return `subject` with `passages` under `key`. A turn without any is not claimed."""
    if not passages:
        return subject
    evidence = replace(subject.evidence.get(key, Evidence(TURN_CONFIDENCE)), passages=passages)
    return replace(subject, evidence={**subject.evidence, key: evidence})
