"""Simulated errors of the components that run before the linker.

The linker is fitted to many draws of these, so it does not depend on the errors of one version.
"""

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from novel2graph.model import Gender, Kind, Relation
from novel2graph.training.series_volumes import DraftVolume, replace_word

ERROR_RATE = 0.04  # Of each error that has no rate of its own.
ALIAS_DROPOUT_RATE, KIND_DROPOUT_RATE = 0.08, 0.3
SPLIT_RATE, RARE_ALIAS_SPLIT_RATE, DUPLICATE_RATE = 0.2, 0.2, 0.1
MAX_RARE_COUNT = 3
MAX_MISGENDERED_MENTION_COUNT = 60
TITLES = ("Captain", "Dr.", "Uncle", "Professor", "Lord", "Colonel")
_WRONG_KINDS: Sequence[Kind] = ("parent", "sibling", "spouse")


def add_errors(draft: DraftVolume, rng: random.Random) -> None:
    """Add wrong and missing aliases, genders and kinds to `draft`, and split some characters."""
    _move_aliases(draft, rng)
    for id_, character in list(draft.characters.items()):
        aliases = {a: n for a, n in character.aliases.items() if rng.random() > ALIAS_DROPOUT_RATE}
        if rng.random() < ERROR_RATE:
            aliases = replace_word(aliases, "Mr", rng.choice(TITLES))
        draft.set_aliases(id_, aliases or character.aliases)
        _split_character(draft, id_, rng)
    for id_, character in draft.characters.items():
        if character.mentions < MAX_MISGENDERED_MENTION_COUNT and rng.random() < 3 * ERROR_RATE:
            opposite: Gender = "male" if character.gender == "female" else "female"
            genders: tuple[Gender, Gender] = ("unknown", opposite)
            draft.characters[id_] = replace(character, gender=rng.choices(genders, (3, 1))[0])
    for key, relation in draft.relations.items():
        if relation.kinds and rng.random() < ERROR_RATE:
            source, target = rng.sample((relation.source, relation.target), 2)
            draft.set_kind(source, rng.choice(_WRONG_KINDS), target)
        elif relation.kinds and rng.random() < KIND_DROPOUT_RATE:
            draft.relations[key] = replace(relation, kinds=())


def _move_aliases(draft: DraftVolume, rng: random.Random) -> None:
    """Give some characters in `draft` a few uses of an alias of a relative or companion."""
    for relation in draft.relations.values():
        pair = [draft.characters.get(id_) for id_ in (relation.source, relation.target)]
        donor, recipient = rng.sample(pair, 2)
        rate = 2 * ERROR_RATE if relation.kinds else ERROR_RATE / 4
        if donor and recipient and donor.aliases and rng.random() < rate:
            count = sum(recipient.aliases.values()) * rng.random() / 5
            if count >= 1 and donor.gender == recipient.gender:
                added = {rng.choice(sorted(donor.aliases)): rng.choice((1, int(count)))}
                draft.set_aliases(recipient.id, {**added, **recipient.aliases})


def _split_character(draft: DraftVolume, id_: str, rng: random.Random) -> None:
    """Move some aliases of `id_`, or one or two uses of an alias, to characters of their own."""
    aliases = Counter(draft.characters[id_].aliases)
    for alias, count in aliases.most_common()[1:]:
        if rng.random() < (RARE_ALIAS_SPLIT_RATE if count <= MAX_RARE_COUNT else SPLIT_RATE):
            _add_fragment(draft, id_, {alias: aliases.pop(alias)}, aliases.total())
    if aliases.total() > 4 * MAX_RARE_COUNT and rng.random() < DUPLICATE_RATE:
        _add_fragment(draft, id_, {rng.choice(sorted(aliases)): rng.randint(1, 2)}, aliases.total())
    draft.set_aliases(id_, aliases)


def _add_fragment(
    draft: DraftVolume, id_: str, aliases: Mapping[str, int], retained_count: int
) -> None:
    """Add a second character for the person `id_`, with a share of the mentions and relations."""
    character, fragment_id = draft.characters[id_], f"{id_}/{len(draft.characters)}"
    count = sum(aliases.values())
    share = count / (count + retained_count)
    draft.people[fragment_id] = draft.people[id_]
    draft.characters[fragment_id] = replace(
        character, id=fragment_id, aliases=aliases, mentions=2 * count - 1, narrator=False
    )
    for key, relation in list(draft.relations.items()) if count > MAX_RARE_COUNT else ():
        if id_ in key:
            source, target = (
                fragment_id if end == id_ else end for end in (relation.source, relation.target)
            )
            draft.relations[frozenset((source, target))] = replace(
                relation,
                source=source,
                target=target,
                weight=int(relation.weight * share),
                kinds=relation.kinds * (share > 0.1),
            )
    draft.relations[frozenset((id_, fragment_id))] = Relation(id_, fragment_id, count // 5)
