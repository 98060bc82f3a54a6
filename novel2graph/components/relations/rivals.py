"""Removal of the labels that give a character two spouses, or one relative under two names."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from novel2graph.components.relations.consistency import compute_priority
from novel2graph.components.relations.records import RelationPrediction, Triple
from novel2graph.components.relations.remarriage import MarriageHistory
from novel2graph.model import Character, Kind

MIN_DUPLICATE_PROBABILITY = 0.3  # That two characters are one person.


def drop_rivals(
    predictions: Iterable[RelationPrediction],
    history: MarriageHistory,
    characters: Mapping[str, Character],
) -> list[RelationPrediction]:
    """Return `predictions` with only the surer of each two that compete for one role.

    Two spouses compete unless `history` permits both. Other relatives do if they may be one person.
    """
    relatives: dict[tuple[str, Kind], list[str]] = defaultdict(list)
    dropped: set[Triple] = set()
    kept = []

    def is_rival(owner: str, kind: Kind, one: str, other: str) -> bool:
        is_duplicate = characters[one].doubtful_merges.get(other, 0) >= MIN_DUPLICATE_PROBABILITY
        return is_duplicate or (kind == "spouse" and not history.permits_spouses(owner, one, other))

    for prediction in sorted(predictions, key=lambda each: compute_priority(each, characters)):
        source, kind, target = triple = prediction.triple
        ends = (source, target), (target, source)
        if triple in dropped or any(
            is_rival(owner, kind, one, other)
            for owner, one in ends
            for other in relatives[owner, kind]
        ):
            # Or the pair would get the label that this kind backs off to.
            dropped.add(
                Triple.from_parts(source, "lover" if kind == "spouse" else "relative", target)
            )
        else:
            kept.append(prediction)
            for owner, relative in ends:
                relatives[owner, kind].append(relative)
    return kept
