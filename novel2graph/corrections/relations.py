"""Corrections of relations: their kinds, sentiment and visibility."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from novel2graph.corrections.records import RelationFix
from novel2graph.model import TURN_PREFIX, Evidence, Relation, Summary


def correct_relations(
    summary: Summary, fixes: Iterable[RelationFix], find_id: Callable[[str], str | None]
) -> Summary:
    """Return `summary` with `fixes` applied in order. `find_id` resolves their names."""
    matches: list[tuple[Relation, RelationFix]] = []
    for fix in fixes:
        source, target = map(find_id, fix.between)
        if source and target and source != target:
            matches.append((Relation(source, target, 0), fix))
    if not matches:
        return summary
    from novel2graph.components.relations.labels import get_pair, reconcile_kinship

    relations = summary.relations
    for is_reviewed in (True, False):  # The user's kinds displace a reviewer's that conflict.
        fixed = {
            get_pair(blank): replace(
                blank,
                kinds=fix.kinds,
                evidence=dict.fromkeys(fix.kinds, Evidence(1.0, fix.passages)),
            )
            for blank, fix in matches
            if fix.kinds is not None and bool(fix.reviewer) == is_reviewed
        }
        if fixed:
            relations = reconcile_kinship(summary.characters, relations, list(fixed.values()))
    by_pair = {get_pair(relation): relation for relation in relations}
    is_hidden = {}
    for blank, fix in matches:
        pair = get_pair(blank)
        if fix.sentiment is not None and (pair in by_pair or not fix.reviewer):
            evidence = Evidence(1.0, fix.passages)
            by_pair[pair] = _set_sentiment(by_pair.get(pair, blank), fix.sentiment, evidence)
        if relation := by_pair.get(pair):
            reviewed = fix.update_reviewed(
                relation.reviewed, kinds=fix.kinds, sentiment=fix.sentiment
            )
            by_pair[pair] = replace(relation, reviewed=reviewed)
        is_pinned = fix.show or (not fix.reviewer and (fix.kinds or fix.sentiment is not None))
        if is_pinned:
            by_pair[pair] = replace(by_pair.get(pair, blank), pinned=True)
        if is_pinned or fix.hide is not None:
            is_hidden[pair] = bool(fix.hide)
    visible = (relation for pair, relation in by_pair.items() if not is_hidden.get(pair))
    return replace(summary, relations=tuple(visible))


def _set_sentiment(relation: Relation, sentiment: float, evidence: Evidence) -> Relation:
    """Return `relation` with `sentiment`, also in its episodes, which the report's slider uses."""
    other_evidence = {c: e for c, e in relation.evidence.items() if not c.startswith(TURN_PREFIX)}
    return replace(
        relation,
        sentiment=sentiment,
        episodes=tuple(replace(episode, sentiment=sentiment) for episode in relation.episodes),
        evidence={**other_evidence, "sentiment": evidence},
    )
