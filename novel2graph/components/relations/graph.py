"""A graph of predicted relations, with inference over two-edge paths."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from math import prod

from novel2graph.components.relations.records import CLOSE_KINDS, RelationPrediction, Triple
from novel2graph.model import DIRECTED_KINDS, Evidence, Kind, Span

INFERENCE_DISCOUNT = 0.95  # The share of its premises' confidence that a conclusion keeps.
MAX_RELATIVES = 30  # Per role. More indicates a fraternity or a list of names.
MAX_CLOSE_CHAIN_LENGTH = 3  # Stated relations behind an inferred sibling or parent.
CHILD = "parent reversed"

# Maps (role of A to X, role of B to X) to the kind of A to B.
InferenceRules = Mapping[tuple[str, str], Kind]
STRICT_RULES: InferenceRules = {
    (CHILD, CHILD): "sibling",
    ("sibling", "sibling"): "sibling",
    ("parent", "sibling"): "parent",
    ("parent", CHILD): "grandparent",
    ("sibling", CHILD): "aunt-or-uncle",
    ("spouse", "aunt-or-uncle reversed"): "aunt-or-uncle",
    (CHILD, "aunt-or-uncle reversed"): "cousin",
    ("parent", "spouse"): "in-law",
    ("sibling", "spouse"): "in-law",
}
# These fail for step-parents and lovers.
HOUSEHOLD_RULES: InferenceRules = {("spouse", CHILD): "parent", ("parent", "parent"): "spouse"}
# The last three may fail for half-siblings.
HEURISTIC_RULES: InferenceRules = {
    **STRICT_RULES,
    **HOUSEHOLD_RULES,
    ("grandparent", "sibling"): "grandparent",
    ("aunt-or-uncle", "sibling"): "aunt-or-uncle",
    ("cousin", "sibling"): "cousin",
}


class KinshipGraph:
    def __init__(
        self, rules: InferenceRules, predictions: Iterable[RelationPrediction] = ()
    ) -> None:
        self.predictions: dict[Triple, RelationPrediction] = {}
        self.by_pair: dict[frozenset[str], list[RelationPrediction]] = defaultdict(list)
        self.implied: dict[frozenset[str], list[RelationPrediction]] = defaultdict(list)
        self._rules = rules
        self._relatives: dict[tuple[str, str], dict[str, RelationPrediction]] = defaultdict(dict)
        for prediction in predictions:
            self.add_prediction(prediction)

    def get_relatives(self, character_id: str, role: str) -> Mapping[str, RelationPrediction]:
        """Return the relatives of `character_id` in `role`: "parent", "spouse" or CHILD."""
        return self._relatives.get((character_id, role), {})

    def add_prediction(self, prediction: RelationPrediction) -> list[RelationPrediction]:
        """Add `prediction`, and return what it implies together with the earlier ones."""
        source, kind, target = prediction.triple
        reverse = f"{kind} reversed" if kind in DIRECTED_KINDS else kind
        conclusions: list[RelationPrediction] = []
        for character_id, role, shared in ((source, kind, target), (target, reverse, source)):
            conclusions += self._infer_conclusions(character_id, role, shared, prediction)
            self._relatives[shared, role][character_id] = prediction
        self.predictions[prediction.triple] = prediction
        self.by_pair[prediction.triple.pair].append(prediction)
        for conclusion in conclusions:
            self.implied[conclusion.triple.pair].append(conclusion)
        return conclusions

    def _infer_conclusions(
        self, character_id: str, role: str, shared: str, prediction: RelationPrediction
    ) -> Iterator[RelationPrediction]:
        for (first, second), kind in self._rules.items():
            if role not in (first, second):
                continue
            others = self.get_relatives(shared, second if role == first else first)
            for other, premise in islice(others.items(), MAX_RELATIVES):
                if other != character_id and _can_infer(kind, prediction, premise):
                    one, two = (character_id, other) if role == first else (other, character_id)
                    chain = (prediction, premise) if role == first else (premise, prediction)
                    yield _build_conclusion(Triple.from_parts(one, kind, two), chain)


def _can_infer(kind: Kind, *premises: RelationPrediction) -> bool:
    """Return whether `kind` may be inferred from `premises`.

    Half-siblings need not share a parent, and one error must not merge two families.
    """
    length = sum(len(premise.premises) or 1 for premise in premises)
    is_half = any(premise.is_half for premise in premises)
    return kind not in CLOSE_KINDS or (length <= MAX_CLOSE_CHAIN_LENGTH and not is_half)


def _build_conclusion(triple: Triple, chain: Sequence[RelationPrediction]) -> RelationPrediction:
    """Return `triple` with the first passage of each stated relation in `chain` as evidence."""
    passages: list[Span] = []
    premises: list[Triple] = []
    for link in chain:
        passages += link.evidence.passages if link.premises else link.evidence.passages[:1]
        premises += link.premises or [link.triple]
    confidence = INFERENCE_DISCOUNT * prod(link.evidence.confidence for link in chain)
    evidence = Evidence(confidence, tuple(dict.fromkeys(passages)))
    return RelationPrediction(triple, evidence, premises=tuple(premises))
