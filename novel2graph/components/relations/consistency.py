"""Greedy decoding of a consistent set of relations, including those that they imply."""

from collections.abc import Callable, Collection, Iterable, Mapping
from heapq import heappop, heappush
from itertools import count

from novel2graph.components.relations.graph import STRICT_RULES, KinshipGraph
from novel2graph.components.relations.records import (
    RelationPrediction,
    Triple,
)
from novel2graph.model import FAMILY_KINDS, Character, Evidence

MIN_CONFIDENCE = 0.75
MENTION_SMOOTHING = 3  # The mention count at which a prediction ranks at half its confidence.


def score_by_premises(conclusion: RelationPrediction) -> float:
    """Return the confidence of `conclusion`, or 0 if that is below `MIN_CONFIDENCE`."""
    return conclusion.evidence.confidence * (conclusion.evidence.confidence >= MIN_CONFIDENCE)


def decode_consistent(
    predictions: Iterable[RelationPrediction],
    characters: Mapping[str, Character],
    certain: Iterable[RelationPrediction] = (),
    closed: Collection[frozenset[str]] = (),
    score_conclusion: Callable[[RelationPrediction], float] = score_by_premises,
) -> list[RelationPrediction]:
    """Return a consistent subset of `predictions` and its inferences, most confident first.

    All of `certain` are accepted. Nothing is added to a pair in `closed`. An inference is dropped
    if `score_conclusion` returns 0.
    """
    graph = KinshipGraph(STRICT_RULES)
    queue: list[tuple[tuple[int, float, Triple], int, RelationPrediction]] = []
    sequence = count()

    def enqueue_prediction(prediction: RelationPrediction) -> None:
        if prediction.triple.pair not in closed:
            heappush(queue, (compute_priority(prediction, characters), next(sequence), prediction))

    def accept_prediction(prediction: RelationPrediction) -> None:
        for conclusion in graph.add_prediction(prediction):
            evidence = Evidence(score_conclusion(conclusion), conclusion.evidence.passages)
            # A direct prediction has better passages.
            if conclusion.triple not in predicted and evidence.confidence > 0:
                enqueue_prediction(conclusion._replace(evidence=evidence))

    predicted = {prediction.triple: prediction for prediction in predictions}
    for prediction in predicted.values():
        enqueue_prediction(prediction)
    for prediction in certain:
        accept_prediction(prediction)
    while queue:
        prediction = heappop(queue)[-1]
        if prediction.triple not in graph.predictions and _is_consistent(
            prediction, graph, characters
        ):
            accept_prediction(prediction)
    return list(graph.predictions.values())


def compute_priority(
    prediction: RelationPrediction, characters: Mapping[str, Character]
) -> tuple[int, float, Triple]:
    """Return the sort key of `prediction`. Specific kinds are first: married lovers are spouses.

    A rarely mentioned character is often an unmerged alias, so it ranks lower.
    """
    mentions = min(characters[character_id].mentions for character_id in prediction.triple.pair)
    rank = prediction.evidence.confidence * mentions / (mentions + MENTION_SMOOTHING)
    kind = prediction.triple.kind
    return (kind not in FAMILY_KINDS) + 2 * (kind == "relative"), -rank, prediction.triple


def _is_consistent(
    prediction: RelationPrediction, graph: KinshipGraph, characters: Mapping[str, Character]
) -> bool:
    source, kind, target = triple = prediction.triple
    implied = graph.implied[triple.pair] if kind != "relative" else []
    if any(triple.conflicts_with(known.triple) for known in graph.by_pair[triple.pair] + implied):
        return False
    if kind == "parent":
        others = graph.get_relatives(target, kind).values()
        is_possible = all(
            _can_share_child(prediction, other, graph, characters) for other in others
        )
        return len(others) < 2 and is_possible and not _is_descendant(graph, source, target)
    return kind != "sibling" or not (
        _is_descendant(graph, source, target) or _is_descendant(graph, target, source)
    )


def _can_share_child(
    one: RelationPrediction,
    other: RelationPrediction,
    graph: KinshipGraph,
    characters: Mapping[str, Character],
) -> bool:
    """Return whether the `parent` predictions `one` and `other` can both hold.

    Two mothers or two fathers must be married, or be stated by one passage.
    """
    parents = one.triple.source, other.triple.source
    return (
        {characters[parent].gender for parent in parents} not in ({"female"}, {"male"})
        or parents[0] in graph.get_relatives(parents[1], "spouse")
        or (not one.premises and one.evidence.passages[:1] == other.evidence.passages[:1] != ())
    )


def _is_descendant(graph: KinshipGraph, character_id: str, ancestor: str) -> bool:
    seen: set[str] = set()
    stack = list(graph.get_relatives(character_id, "parent"))
    while stack:
        elder = stack.pop()
        if elder not in seen:
            seen.add(elder)
            stack += [*graph.get_relatives(elder, "parent"), *graph.get_relatives(elder, "sibling")]
    return ancestor in seen
