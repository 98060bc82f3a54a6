"""The true and the arguable relations of an annotated book, with all that they imply."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations, product

from novel2graph.components.relations.records import UNANNOTATED_KINDS, Triple
from novel2graph.model import DIRECTED_KINDS, FAMILY_KINDS, Character
from novel2graph.training.annotations import Annotation

Pairs = set[tuple[str, str]]


class RelationLabels:
    """Judges triples of `characters` against `annotation`, which is a closed world."""

    def __init__(self, annotation: Annotation, characters: Iterable[Character]) -> None:
        listed, arguable = (annotation.table.get(key, {}) for key in ("relations", "arguable"))
        self._true = derive_relations([listed])
        self._arguable = derive_relations([listed, arguable])
        self._arguable["parent"] |= self._arguable["step-parent"] - self._true["step-parent"]
        narrators = frozenset(annotation.table.get("narrator", "").split())
        self._people = {
            character.id: annotation.match_person(character.aliases)
            or (narrators if character.narrator else frozenset())
            for character in characters
        }

    def get_label(self, triple: Triple) -> bool | None:
        """Return whether `triple` is true, or None if it is arguable or not annotated."""
        if triple.kind in UNANNOTATED_KINDS:
            return None
        pairs = set(product(self._people[triple.source], self._people[triple.target]))
        if not pairs.isdisjoint(self._true[triple.kind]):
            return True
        return False if pairs and pairs.isdisjoint(self._arguable[triple.kind]) else None


def derive_relations(tables: Iterable[Mapping[str, Sequence[str]]]) -> defaultdict[str, Pairs]:
    """Return the ordered pairs of each kind that the annotation `tables` list or imply.

    Spouses are also lovers, and all family are also relatives: the kinds that labels back off to.

    >>> derive_relations([{"parent": ["ann ivy", "bess ann"]}])["grandparent"]
    {('bess', 'ivy')}
    """
    pairs = defaultdict[str, Pairs](set)
    for kind, rows in (item for table in tables for item in table.items()):
        for first, *others in map(str.split, rows):
            row = set(product([first], others))
            if kind == "sibling":
                row = set(permutations([first, *others], 2))
            pairs[kind] |= row if kind in DIRECTED_KINDS else _symmetrise(row)
    spouses = pairs["spouse"]
    pairs["step-parent"] |= _compose(spouses, pairs["parent"]) - pairs["parent"]
    parents = pairs["parent"] | pairs["step-parent"]
    children = {(child, parent) for parent, child in parents}
    pairs["sibling"] |= _compose(children, parents)
    siblings = pairs["sibling"]
    pairs["grandparent"] |= _compose(parents, parents)
    aunts = pairs["aunt-or-uncle"] | _compose(siblings, parents)
    aunts |= _compose(aunts, siblings)
    pairs["aunt-or-uncle"] = aunts | _compose(spouses, aunts)
    pairs["cousin"] |= _symmetrise(_compose(children, aunts))
    pairs["in-law"] |= _symmetrise(
        _compose(parents | siblings | _compose(spouses, siblings), spouses)
    )
    pairs["lover"] |= spouses
    pairs["relative"] = _symmetrise({pair for kind in FAMILY_KINDS for pair in pairs[kind]})
    alter_egos = pairs["alter-ego"]
    for kind, own in pairs.items():
        extended = own | _compose(alter_egos, own)
        pairs[kind] = extended | _compose(extended, alter_egos)
    return pairs


def _symmetrise(pairs: Pairs) -> Pairs:
    return pairs | {(second, first) for first, second in pairs}


def _compose(left: Pairs, right: Pairs) -> Pairs:
    return {(a, d) for (a, b), (c, d) in product(left, right) if b == c and a != d}
