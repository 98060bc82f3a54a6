"""Family relations arranged as a pedigree of generations, households and branches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from novel2graph.model import Kind, Relation

# Generations from source to target, with the most reliable kinds first.
_GENERATION_OFFSETS: dict[Kind, int] = {
    "spouse": 0, "parent": 1, "sibling": 0, "former-spouse": 0, "step-parent": 1, "guardian": 1,
    "aunt-or-uncle": 1, "grandparent": 2, "cousin": 0, "in-law": 0, "relative": 0,
}  # fmt: skip
_ALWAYS_DRAWN: tuple[Kind, ...] = ("spouse", "former-spouse", "parent", "sibling", "guardian")
_DISTANT: tuple[Kind, ...] = ("cousin", "in-law", "relative")  # These never merge large trees.


@dataclass(frozen=True, slots=True)
class Branch:
    """A bracket over `members`, attached to `heads`: two parents, one, or none.

    `relation` is set where the bracket means anything but children of the same parents.
    """

    heads: tuple[str, ...]
    members: tuple[str, ...]
    relation: Relation | None = None


@dataclass(frozen=True, slots=True)
class Pedigree:
    """One connected family. A household is people joined by marriage or by a child.

    `undrawn` has the relations that contradict the generations, and distant ones to other families.
    """

    generations: dict[str, int]
    households: tuple[tuple[str, ...], ...]
    marriages: tuple[tuple[str, str], ...]
    unmarried_parents: tuple[tuple[str, str], ...]  # Parents of one child, not known to be married.
    branches: tuple[Branch, ...]
    undrawn: tuple[Relation, ...]


def build_pedigrees(people: Sequence[str], relations: Sequence[Relation]) -> list[Pedigree]:
    """Return the families among `people`, in the order of their first members."""
    typed_relations = [
        replace(relation, kinds=(kind,))
        for kind in _GENERATION_OFFSETS
        for relation in relations
        if kind in relation.kinds
    ]
    family = {person: {person} for person in people}
    level = dict.fromkeys(people, 0)
    kept: list[Relation] = []
    distant: dict[frozenset[str], Relation] = {}
    for relation in typed_relations:
        source_family, target_family = family[relation.source], family[relation.target]
        if (
            source_family is not target_family
            and relation.kinds[0] in _DISTANT
            and min(len(source_family), len(target_family)) > 2
        ):
            distant.setdefault(frozenset(source_family | target_family), relation)
            continue
        if source_family is not target_family:
            offset = _GENERATION_OFFSETS[relation.kinds[0]]
            shift = level[relation.source] + offset - level[relation.target]
            level.update({person: level[person] + shift for person in target_family})
            source_family |= target_family
            family.update(dict.fromkeys(target_family, source_family))
        # An aunt or cousin relation is implied if the two are already connected.
        if source_family is not target_family or relation.kinds[0] in _ALWAYS_DRAWN:
            kept.append(relation)
    groups: dict[str, list[str]] = defaultdict(list)
    for person in people:
        groups[min(family[person])].append(person)
    kept += distant.values()
    return [
        _build_pedigree(group, [relation for relation in kept if relation.source in group], level)
        for group in groups.values()
        if len(group) > 1
    ]


def _build_pedigree(
    people: list[str], relations: list[Relation], level: dict[str, int]
) -> Pedigree:
    top_level = min(level[person] for person in people)
    by_kind: dict[Kind, list[Relation]] = defaultdict(list)
    undrawn: list[Relation] = []
    for relation in relations:
        kind, offset = relation.kinds[0], level[relation.target] - level[relation.source]
        fits = offset == _GENERATION_OFFSETS[kind] and relation.target in people
        (by_kind[kind] if fits else undrawn).append(relation)
    marriages = tuple((relation.source, relation.target) for relation in by_kind.pop("spouse", []))
    branches = _build_descent_branches(by_kind.pop("parent", []), marriages)
    married = set(map(frozenset, marriages))
    unmarried_parents = tuple(
        (branch.heads[0], branch.heads[1])
        for branch in branches
        if branch.heads[1:] and frozenset(branch.heads) not in married
    )
    branches += _build_sibling_branches(by_kind.pop("sibling", []), branches, people)
    for kind, others in by_kind.items():
        branches += [
            Branch((relation.source,), (relation.target,), relation)
            if _GENERATION_OFFSETS[kind]
            else Branch((), (relation.source, relation.target), relation)
            for relation in others
        ]
    return Pedigree(
        {person: level[person] - top_level for person in people},
        tuple(_build_chains(people, marriages + unmarried_parents)),
        marriages,
        unmarried_parents,
        tuple(branches),
        tuple(undrawn),
    )


def _build_chains(people: Sequence[str], pairs: Sequence[tuple[str, str]]) -> list[tuple[str, ...]]:
    """Return the components of `pairs` as chains, with a twice-married person in the middle."""
    partners: dict[str, list[str]] = {person: [] for person in people}
    for first, second in pairs:
        partners[first].append(second)
        partners[second].append(first)

    def build_chain(person: str) -> tuple[str, ...]:
        if person not in partners:
            return ()
        return (
            person,
            *(other for partner in partners.pop(person) for other in build_chain(partner)),
        )

    ends_first = sorted(people, key=lambda person: len(partners[person]))
    return [group for person in ends_first if (group := build_chain(person))]


def _build_descent_branches(
    relations: Sequence[Relation], marriages: Sequence[tuple[str, str]]
) -> list[Branch]:
    parents: dict[str, list[str]] = defaultdict(list)
    for relation in relations:
        parents[relation.target].append(relation.source)
    children: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for child, known_parents in parents.items():
        couple = next(
            (pair for pair in marriages if set(pair) <= set(known_parents)),
            tuple(sorted(known_parents[:2])),
        )
        for heads in [couple, *((parent,) for parent in known_parents if parent not in couple)]:
            children[heads].append(child)
    return [Branch(heads, tuple(members)) for heads, members in children.items() if heads]


def _build_sibling_branches(
    relations: Sequence[Relation], descents: Sequence[Branch], people: Sequence[str]
) -> list[Branch]:
    """Return branches for the siblings who share no parent in `descents`."""
    children: dict[str, set[str]] = defaultdict(set)
    for branch in descents:
        for parent in branch.heads:
            children[parent].update(branch.members)
    pairs = [
        (relation.source, relation.target)
        for relation in relations
        if not any({relation.source, relation.target} <= siblings for siblings in children.values())
    ]
    return [Branch((), group) for group in _build_chains(people, pairs) if len(group) > 1]
