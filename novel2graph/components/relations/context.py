"""Second-pass features, computed from the first-pass predictions for related pairs.

Two characters are more probably siblings if they probably share a mother.
"""

from collections.abc import Iterable, Mapping
from math import log

from novel2graph.components.relations.candidates import RelationCandidates
from novel2graph.components.relations.graph import (
    CHILD,
    HEURISTIC_RULES,
    STRICT_RULES,
    KinshipGraph,
)
from novel2graph.components.relations.records import (
    COUPLE_KINDS,
    FeatureItems,
    RelationPrediction,
    Triple,
)
from novel2graph.model import DIRECTED_KINDS, Evidence

MIN_CONTEXT_CONFIDENCE = 0.1  # Weaker first-pass predictions are ignored.
MIN_IMPLIED_CONFIDENCE = 0.2  # Weaker conclusions are not candidates.


class ContextFeatures:
    def __init__(
        self, probabilities: Mapping[Triple, float], candidates: RelationCandidates
    ) -> None:
        half_siblings = candidates.half_siblings
        plausible = [
            RelationPrediction(triple, Evidence(probability), triple in half_siblings)
            for triple, probability in probabilities.items()
            if probability >= MIN_CONTEXT_CONFIDENCE
        ]
        plausible.sort(key=lambda prediction: -prediction.evidence.confidence)
        self._probabilities = probabilities
        self._graph = KinshipGraph(HEURISTIC_RULES, plausible)
        self._strict_graph = KinshipGraph(STRICT_RULES, plausible)
        self._characters = candidates.characters
        self._history = candidates.history

    def get_implied_triples(self) -> set[Triple]:
        return {
            conclusion.triple
            for conclusions in self._graph.implied.values()
            for conclusion in conclusions
            if conclusion.evidence.confidence >= MIN_IMPLIED_CONFIDENCE
        }

    def compute_features(self, triple: Triple) -> FeatureItems:
        source, kind, target = triple
        probability = self._probabilities.get(triple, 0)
        implied = self._graph.implied[triple.pair]
        supporting = [each.evidence.confidence for each in implied if each.triple == triple]
        strict = (each for each in self._strict_graph.implied[triple.pair] if each.triple == triple)
        yield "first_pass_probability", probability
        yield "first_pass_logit", log((probability + 0.01) / (1.01 - probability)) / 4
        yield "max_supporting_inference", max(supporting, default=0)
        yield "supporting_inference_total", sum(supporting)
        yield "max_strict_inference", _get_max_confidence(strict)
        yield "max_direct_or_inferred_probability", max([probability, *supporting])
        for name, others in (
            ("inference", implied),
            ("prediction", self._graph.by_pair[triple.pair]),
        ):
            conflict = _get_max_confidence(
                other
                for other in others
                if triple.conflicts_with(other.triple)
                and not (kind in COUPLE_KINDS and other.triple.kind in COUPLE_KINDS)
            )
            yield f"max_conflicting_{name}", conflict
            yield f"conflicting_{name}_margin", max([probability, *supporting]) - conflict
        for couple_kind in COUPLE_KINDS:
            couple = Triple.from_parts(source, couple_kind, target)
            yield f"{couple_kind}_probability", self._probabilities.get(couple, 0)
        yield from self._compute_rival_features(triple, probability)
        if kind in COUPLE_KINDS:
            yield (
                "max_exclusive_spouse",
                _get_max_confidence(
                    prediction
                    for end, partner in ((source, target), (target, source))
                    for rival, prediction in self._graph.get_relatives(end, "spouse").items()
                    if rival != partner and not self._history.permits_spouses(end, partner, rival)
                ),
            )
        # Whoever has a spouse or a child is an adult, and whoever has a parent may be young.
        for role in ("spouse", "parent", CHILD):
            values = [self._get_rival_confidence(end, role, triple) for end in (source, target)]
            ends = values if kind in DIRECTED_KINDS else sorted(values)
            names = (f"{end}_other_{role.replace(' ', '_')}" for end in ("first", "second"))
            yield from zip(names, ends, strict=True)

    def _compute_rival_features(self, triple: Triple, probability: float) -> FeatureItems:
        """Yield the confidence of same-gender rivals for the role of each argument of `triple`."""
        source, kind, target = triple
        reverse = f"{kind} reversed" if kind in DIRECTED_KINDS else kind
        rivals = [
            self._get_rival_confidence(target, kind, triple, source),
            self._get_rival_confidence(source, reverse, triple, target),
        ]
        if kind not in DIRECTED_KINDS:
            rivals.sort(reverse=True)
        for end, rival in zip(("first", "second"), rivals, strict=True):
            yield f"{end}_rival_confidence", rival
            yield f"{end}_rival_margin", probability - rival

    def _get_rival_confidence(
        self, owner: str, role: str, triple: Triple, same_gender_as: str | None = None
    ) -> float:
        gender = same_gender_as and self._characters[same_gender_as].gender
        return _get_max_confidence(
            prediction
            for relative, prediction in self._graph.get_relatives(owner, role).items()
            if relative not in (triple.source, triple.target)
            and gender in (None, self._characters[relative].gender)
        )


def _get_max_confidence(predictions: Iterable[RelationPrediction]) -> float:
    return max((prediction.evidence.confidence for prediction in predictions), default=0)
