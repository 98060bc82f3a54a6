"""Selection of the characters and relations to draw, since a complete graph is unreadable."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from novel2graph.model import FAMILY_KINDS, Character, Relation, Summary, get_polarity

DEFAULT_CHARACTER_COUNT = 20
MIN_CHARACTER_COUNT = 8  # This many are drawn whatever their mention counts.
# Of the third character's mentions: the first may be inflated by a narrator's "I".
MIN_MENTION_RATIO = 0.05
LEAD_COUNT = 3  # The relations among the most mentioned characters are always drawn.
RELATIONS_PER_CHARACTER = 1.5


def select_characters(
    characters: Sequence[Character], top: int | None, relations: Sequence[Relation] = ()
) -> list[Character]:
    """Return the `top` characters, or else the main ones and those in a pinned relation."""
    if top is not None:
        return list(characters[:top])
    pinned_ids = {id_ for r in relations if r.pinned for id_ in _get_endpoints(r)}
    return [
        character
        for rank, character in enumerate(characters)
        if rank < MIN_CHARACTER_COUNT
        or character.id in pinned_ids
        or (
            rank < DEFAULT_CHARACTER_COUNT
            and character.mentions >= max(5, MIN_MENTION_RATIO * characters[2].mentions)
        )
    ]


def filter_relations(summary: Summary, characters: Sequence[Character]) -> list[Relation]:
    ids = {character.id for character in characters}
    return [
        relation
        for relation in summary.relations
        if relation.source in ids and relation.target in ids
    ]


def is_family(relation: Relation) -> bool:
    return any(kind in FAMILY_KINDS for kind in relation.kinds)


def select_relations(
    relations: Sequence[Relation], min_weight: float | None, lead_ids: Collection[str] = ()
) -> list[Relation]:
    """Return the subset of `relations` to draw, in the given order of descending weight.

    It includes every pinned relation and, without `min_weight`, every one between `lead_ids`.
    """
    if min_weight is not None:
        return [r for r in relations if r.weight >= min_weight or r.pinned]
    cooccurring = [relation for relation in relations if relation.weight > 0]
    node_count = len({id_ for relation in relations for id_ in _get_endpoints(relation)})
    lovers = [relation for relation in cooccurring if "lover" in relation.kinds]
    required = [*cooccurring[: max(3, node_count // 2)], *_build_family_forest(relations), *lovers]
    required += [
        r for r in relations if r.pinned or (r.source in lead_ids and r.target in lead_ids)
    ]
    selected = {
        _get_endpoints(relation)
        for relation in (*required, *_build_spanning_forest([*required, *cooccurring]))
    }
    for relation in _sort_by_salience(cooccurring):
        if len(selected) >= RELATIONS_PER_CHARACTER * node_count:
            break
        selected.add(_get_endpoints(relation))
    return [relation for relation in relations if _get_endpoints(relation) in selected]


def _get_endpoints(relation: Relation) -> tuple[str, str]:
    return relation.source, relation.target


def _build_spanning_forest(relations: Sequence[Relation]) -> Iterator[Relation]:
    """Yield the spanning forest of `relations` that Kruskal's algorithm builds in their order."""
    components: dict[str, set[str]] = {}
    for relation in relations:
        first, second = (
            components.setdefault(endpoint, {endpoint}) for endpoint in _get_endpoints(relation)
        )
        if first is not second:
            first |= second
            components.update(dict.fromkeys(second, first))
            yield relation


def _build_family_forest(relations: Sequence[Relation]) -> list[Relation]:
    """Return a spanning forest of the family `relations`: 6 edges for 7 relatives, not 21."""
    priority = {"spouse": 0, "parent": 1, "sibling": 1, "step-parent": 1, "guardian": 1}
    family = [relation for relation in relations if is_family(relation)]
    family.sort(key=lambda relation: min(priority.get(kind, 2) for kind in relation.kinds))
    return list(_build_spanning_forest(family))


def _sort_by_salience(relations: Sequence[Relation]) -> list[Relation]:
    """Return `relations` by weight normalised by both endpoints' strengths, which demotes hubs.

    Hostile relations are boosted. Family relations are halved, as the spanning forest has them.
    """
    strength: Counter[str] = Counter()
    for relation in relations:
        strength.update(dict.fromkeys(_get_endpoints(relation), relation.weight))

    def compute_salience(relation: Relation) -> float:
        salience: float = (
            relation.weight / (strength[relation.source] * strength[relation.target]) ** 0.35
        )
        return (
            salience
            * (1.5 if get_polarity(relation.sentiment) < 0 else 1)
            * (0.5 if is_family(relation) else 1)
        )

    return sorted(relations, key=compute_salience, reverse=True)
