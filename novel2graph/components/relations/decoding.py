"""From probabilities to labels: each has a passage or a chain of labels, or it backs off."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import compress

from novel2graph.components.relations.candidates import RelationCandidates
from novel2graph.components.relations.consistency import MIN_CONFIDENCE, decode_consistent
from novel2graph.components.relations.graph import HOUSEHOLD_RULES, KinshipGraph
from novel2graph.components.relations.records import (
    CLOSE_KINDS,
    MAX_CONFIDENCE,
    RelationPrediction,
    Triple,
)
from novel2graph.components.relations.rivals import drop_rivals
from novel2graph.model import FAMILY_KINDS, Character, Evidence, Kind, Span

Thresholds = Mapping[Kind, float]  # A kind that is not listed needs MIN_CONFIDENCE.
STATED_THRESHOLDS: Thresholds = {
    "parent": 0.7, "sibling": 0.7, "spouse": 0.7, "lover": 0.62, "grandparent": 0.7, "cousin": 0.8,
    "aunt-or-uncle": 0.88, "in-law": 0.85, "relative": 0.9,
}  # fmt: skip
INFERRED_THRESHOLDS: Thresholds = {"parent": 0.5, "sibling": 0.7, "in-law": 0.9}
SHORT_TEXT_INFERRED_THRESHOLD = 0.45  # A short text has little else to corroborate an inference.
HOUSEHOLD_THRESHOLD = 0.6
MIN_RELATIVE_CONFIDENCE = 0.9  # Of the sum over a pair's kinds, which overlap.
# The models learn from annotated characters, and overrate the ties of a novel's rarest ones.
MAX_RARE_MENTIONS, MIN_RARE_CONFIDENCE = 5, 0.9
MIN_REPEATED_STRENGTH, MIN_REPEATED_PROBABILITY = 2.0, 0.45  # A strength is a total of supports.
MIN_STEP_STRENGTH = 1.0
MAX_LOVER_SPOUSE_PROBABILITY = 0.9  # A likelier marriage with no passage leaves no label.
MIN_CORROBORATED_PROBABILITY = 0.2  # Where the two names confirm the statement.
_KIN_KINDS = frozenset[Kind](FAMILY_KINDS) - {"spouse", "former-spouse"}


def find_explicit_triples(
    candidates: RelationCandidates,
    probabilities: Mapping[Triple, float],
    is_corroborated: Callable[[Character, Kind, Character, bool], bool] = lambda *_: False,
) -> set[Triple]:
    """Return the triples of `candidates` for which one statement suffices: "her brother Sam".

    That holds in a short text. In a novel a true relation has more evidence, or names that confirm.
    """
    characters, is_spoken = candidates.characters, candidates.get_support_feature("is_spoken") > 0
    supports = zip(candidates.supports, is_spoken, strict=True)
    return {
        t
        for (t, *_), spoken in compress(supports, candidates.is_explicit)
        if candidates.is_short
        or (
            probabilities.get(t, 0) >= MIN_CORROBORATED_PROBABILITY
            and is_corroborated(characters[t.source], t.kind, characters[t.target], spoken)
        )
    }.intersection(candidates.triples)


def adjust_probabilities(
    candidates: RelationCandidates,
    probabilities: Mapping[Triple, float],
    explicit: Iterable[Triple],
    thresholds: Thresholds,
) -> dict[Triple, float]:
    """Return `probabilities` with the corrections that the linear models cannot make.

    The `explicit` triples, and the close ones with many supports, rise to their `thresholds`.
    """
    adjusted = dict(probabilities)
    totals: dict[Triple, float] = defaultdict(float)
    strengths = candidates.strengths.relation * candidates.reference_probabilities
    for support, strength in zip(candidates.supports, strengths.tolist(), strict=True):
        totals[support.triple] += strength
    repeated = [
        triple
        for triple, total in totals.items()
        if triple.kind in CLOSE_KINDS
        and total >= MIN_REPEATED_STRENGTH
        and probabilities.get(triple, 0) >= MIN_REPEATED_PROBABILITY
    ]
    for triple in (*explicit, *repeated):
        adjusted[triple] = max(adjusted.get(triple, 0), thresholds.get(triple.kind, MIN_CONFIDENCE))
    for triple, total in totals.items():
        # A stepmother is often called "mother", but a mother is never called "stepmother".
        if triple.kind == "step-parent" and total >= MIN_STEP_STRENGTH:
            parent = adjusted.pop(triple._replace(kind="parent"), 0)
            adjusted[triple] = max(adjusted.get(triple, 0), parent)
    return adjusted


def decode_relations(
    candidates: RelationCandidates,
    probabilities: Mapping[Triple, float],
    passages: Mapping[Triple, tuple[Span, ...]],
    thresholds: Thresholds = STATED_THRESHOLDS,
    inferred_thresholds: Thresholds = INFERRED_THRESHOLDS,
) -> list[RelationPrediction]:
    """Return the consistent labels that `probabilities` and the quotable `passages` allow."""
    characters = candidates.characters
    explicit = {each.triple for each in compress(candidates.supports, candidates.is_explicit)}

    def is_credible(triple: Triple, probability: float) -> bool:
        is_rare = min(characters[end].mentions for end in triple.pair) <= MAX_RARE_MENTIONS
        is_exempt = candidates.is_short or triple in explicit
        return not is_rare or is_exempt or probability >= MIN_RARE_CONFIDENCE

    def score_conclusion(conclusion: RelationPrediction) -> float:
        triple = conclusion.triple
        probability = probabilities.get(triple, conclusion.evidence.confidence)
        threshold = inferred_thresholds.get(triple.kind, MIN_CONFIDENCE)
        if candidates.is_short:
            threshold = SHORT_TEXT_INFERRED_THRESHOLD
        is_accepted = probability >= threshold and is_credible(triple, probability)
        return min(probability, MAX_CONFIDENCE) * is_accepted

    def decode_predictions(predictions: Sequence[RelationPrediction]) -> list[RelationPrediction]:
        kept = drop_rivals(predictions, candidates.history, characters)
        return decode_consistent(kept, characters, score_conclusion=score_conclusion)

    supported = [
        RelationPrediction(
            triple,
            Evidence(min(probability, MAX_CONFIDENCE), passages[triple]),
            triple in candidates.half_siblings,
        )
        for triple, probability in probabilities.items()
        if triple in passages and is_credible(triple, probability)
    ]
    stated = [
        _apply_divorce(each, passages)
        for each in supported
        if each.evidence.confidence >= thresholds.get(each.triple.kind, MIN_CONFIDENCE)
    ]
    stated += _back_off_to_relative(supported, probabilities)
    household = [
        each
        for each in _infer_household(decode_predictions(stated), candidates, probabilities)
        if is_credible(each.triple, each.evidence.confidence)
    ]
    return [
        each
        for each in decode_predictions([*stated, *household])
        if each.triple.kind != "lover"
        or probabilities.get(each.triple._replace(kind="spouse"), 0) < MAX_LOVER_SPOUSE_PROBABILITY
    ]


def _infer_household(
    accepted: Sequence[RelationPrediction],
    candidates: RelationCandidates,
    probabilities: Mapping[Triple, float],
) -> Iterator[RelationPrediction]:
    """Yield that a parent's spouse is a parent, and that two parents are married, where probable.

    `accepted` has the premises. Nothing follows for anyone who has remarried, or for a stepchild.
    """
    graph = KinshipGraph(HOUSEHOLD_RULES, accepted)
    steps = {support.triple for support in candidates.supports}
    for conclusions in graph.implied.values():
        for conclusion in conclusions[:1]:
            triple = conclusion.triple
            probability = min(probabilities.get(triple, 0), MAX_CONFIDENCE)
            people = {end for premise in conclusion.premises for end in premise.pair}
            if (
                probability >= HOUSEHOLD_THRESHOLD
                and triple not in graph.predictions
                and triple._replace(kind="step-parent") not in steps
                and people.isdisjoint(candidates.history.remarried)
            ):
                yield conclusion._replace(
                    evidence=Evidence(probability, conclusion.evidence.passages)
                )


def _back_off_to_relative(
    supported: list[RelationPrediction], probabilities: Mapping[Triple, float]
) -> Iterator[RelationPrediction]:
    """Yield a `relative` prediction for each pair in `supported` that is almost certainly kin.

    It has the passages of the pair's likeliest kind.
    """
    totals: dict[frozenset[str], float] = defaultdict(float)
    for triple, probability in probabilities.items():
        totals[triple.pair] += probability * (triple.kind in _KIN_KINDS)
    ascending = sorted(supported, key=lambda prediction: prediction.evidence.confidence)
    for pair, best in {p.triple.pair: p for p in ascending if p.triple.kind in _KIN_KINDS}.items():
        if totals[pair] >= MIN_RELATIVE_CONFIDENCE:
            yield RelationPrediction(
                Triple.from_parts(best.triple.source, "relative", best.triple.target),
                Evidence(min(totals[pair], MIN_RELATIVE_CONFIDENCE), best.evidence.passages),
            )


def _apply_divorce(
    prediction: RelationPrediction, passages: Mapping[Triple, tuple[Span, ...]]
) -> RelationPrediction:
    """Return a `spouse` prediction as `former-spouse` if `passages` state that."""
    divorce = prediction.triple._replace(kind="former-spouse")
    if prediction.triple.kind != "spouse" or divorce not in passages:
        return prediction
    return RelationPrediction(divorce, Evidence(prediction.evidence.confidence, passages[divorce]))
