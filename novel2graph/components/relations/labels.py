"""Conversion between predictions and the `kinds` of relations, and edits of those kinds."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from dataclasses import replace
from functools import partial

from novel2graph.components.relations.consistency import decode_consistent, score_by_premises
from novel2graph.components.relations.records import CLOSE_KINDS, RelationPrediction, Triple
from novel2graph.model import (
    DIRECTED_KINDS,
    FAMILY_KINDS,
    KINDS,
    Character,
    Evidence,
    Relation,
    Summary,
)


def reconcile_kinship(
    characters: Sequence[Character], relations: Sequence[Relation], fixed: Sequence[Relation]
) -> tuple[Relation, ...]:
    """Return `relations` with consistent kinds. A pair in `fixed` gets exactly its given kinds."""
    certain = extract_predictions(fixed)
    consistent = decode_consistent(
        extract_predictions(relations),
        {character.id: character for character in characters},
        certain,
        set(map(get_pair, fixed)),
        partial(_score_new_conclusion, {prediction.triple for prediction in certain}),
    )
    return merge_predictions(relations, consistent)


def inherit_kinship(volume: Summary, earlier: Sequence[Summary]) -> tuple[Relation, ...]:
    """Return the relations of `volume` with the family kinds that the `earlier` volumes give them.

    An inherited kind has no passage, as offsets refer to the text of one volume. Where volumes
    disagree the more confident kind remains, except that a divorce replaces a marriage.
    """
    characters = {character.id: character for character in volume.characters}
    own = extract_predictions(volume.relations)
    inherited = {
        triple: RelationPrediction(triple, Evidence(evidence.confidence))
        for summary in earlier
        for triple, evidence, *_ in extract_predictions(summary.relations)
        if triple.kind in FAMILY_KINDS and triple.pair <= characters.keys()
    }
    predictions = inherited | {prediction.triple: prediction for prediction in own}
    for triple in [triple for triple in predictions if triple.kind == "former-spouse"]:
        predictions.pop(triple._replace(kind="spouse"), None)
    new_triples = inherited.keys() - {prediction.triple for prediction in own}
    consistent = decode_consistent(
        predictions.values(),
        characters,
        score_conclusion=partial(_score_new_conclusion, new_triples),
    )
    return merge_predictions(volume.relations, consistent)


def _score_new_conclusion(new_triples: Set[Triple], conclusion: RelationPrediction) -> float:
    """Return 0 unless `conclusion` follows from `new_triples`: the model has judged the others."""
    return 0 if new_triples.isdisjoint(conclusion.premises) else score_by_premises(conclusion)


def get_pair(relation: Relation) -> frozenset[str]:
    return frozenset((relation.source, relation.target))


def extract_predictions(relations: Iterable[Relation]) -> list[RelationPrediction]:
    return [
        RelationPrediction(
            Triple.from_parts(relation.source, kind, relation.target),
            relation.evidence.get(kind, Evidence(1.0)),
        )
        for relation in relations
        for kind in relation.kinds
    ]


def merge_predictions(
    relations: Sequence[Relation], predictions: Iterable[RelationPrediction]
) -> tuple[Relation, ...]:
    by_pair: dict[frozenset[str], list[RelationPrediction]] = defaultdict(list)
    for prediction in sorted(
        predictions, key=lambda prediction: (KINDS.index(prediction.triple.kind), prediction.triple)
    ):
        by_pair[prediction.triple.pair].append(prediction)
    existing = [
        _label_relation(relation, by_pair.pop(get_pair(relation), [])) for relation in relations
    ]
    # Inferred distant relatives who never co-occur are omitted as noise.
    added = [
        _label_relation(Relation(first.triple.source, first.triple.target, 0), [first, *others])
        for first, *others in by_pair.values()
        if first.triple.kind in CLOSE_KINDS or not first.premises
    ]
    return tuple(relation for relation in existing + added if relation.weight or relation.kinds)


def _label_relation(relation: Relation, predictions: Sequence[RelationPrediction]) -> Relation:
    if not predictions and not relation.kinds:
        return relation
    directed = (
        prediction.triple for prediction in predictions if prediction.triple.kind in DIRECTED_KINDS
    )
    source, _, target = next(directed, (relation.source, None, relation.target))
    evidence = {key: value for key, value in relation.evidence.items() if key not in KINDS}
    for prediction in predictions:
        evidence[prediction.triple.kind] = Evidence(
            round(prediction.evidence.confidence, 3), prediction.evidence.passages
        )
    kinds = tuple(prediction.triple.kind for prediction in predictions)
    return replace(relation, source=source, target=target, kinds=kinds, evidence=evidence)
