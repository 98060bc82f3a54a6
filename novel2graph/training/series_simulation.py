"""Simulated series: a novel cut into volumes, with cast turnover, name changes and namesakes."""

import random
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from novel2graph.languages.english.names import parts
from novel2graph.model import Character, Relation
from novel2graph.series.profiles import build_profiles
from novel2graph.training.series_errors import add_errors
from novel2graph.training.series_volumes import (
    SECTION_COUNT,
    AnnotatedNovel,
    DraftVolume,
    Volume,
    build_draft,
    replace_word,
)

MAX_CHARACTER_COUNT = 45
NAMESAKE_RATE = 0.25  # Of newcomers, who take an earlier character's given name.
CHARACTERS_PER_HEIR = 20
DRIFT_RATE = 0.12  # Of characters who take a title, and of those who lose prominence.
MIN_REDUCED_COUNT = 10  # Names that remain to a character who loses prominence.
MARRIAGE_RATE = 0.3
_ADULT_TITLES = (("Mr.", "Uncle"), ("Mrs.", "Aunt"))

parse_name = cache(parts.parse_name)


def simulate_series(
    novel: AnnotatedNovel, unrelated: Sequence[AnnotatedNovel], rng: random.Random
) -> list[Volume]:
    """Return two or three volumes from the sections of `novel`, with extras from `unrelated`."""
    volume_count = rng.choice((2, 2, 3))
    cuts = [0, *sorted(rng.sample(range(1, SECTION_COUNT), volume_count - 1)), SECTION_COUNT]
    size = rng.choice((3, 12, MAX_CHARACTER_COUNT, MAX_CHARACTER_COUNT))
    drafts = [build_draft(novel, range(*cuts[n : n + 2]), size) for n in range(volume_count)]
    *earlier, last = drafts
    turnover = rng.random() * 0.7
    for id_ in list(last.characters):
        if rng.random() < turnover:
            for draft in earlier if rng.random() < 0.6 else [last]:
                draft.characters.pop(id_, None)
    for number, (draft, other) in enumerate(zip(drafts, unrelated, strict=False)):
        if size == MAX_CHARACTER_COUNT and rng.random() < 0.6:
            sections = range(rng.randint(1, SECTION_COUNT))
            extras = build_draft(other, sections, size, f"unrelated{number}/")
            draft.characters |= extras.characters
            draft.relations |= extras.relations
            draft.people |= extras.people
    _add_drift(last, rng)
    for draft in drafts:
        _reduce_prominence(draft, rng)
    _add_namesakes(earlier, last, rng)
    for _ in range(1 + size // CHARACTERS_PER_HEIR):
        _add_heir(earlier, last, rng)
    _add_marriages(earlier[-1], last, rng)
    for draft in drafts:
        add_errors(draft, rng)
    return [draft.to_volume() for draft in drafts]


def simulate_results(series: Sequence[AnnotatedNovel], rng: random.Random) -> list[Volume]:
    """Return a volume for each novel of a real `series`, with simulated errors."""
    drafts = [build_draft(n, range(SECTION_COUNT), 2 * MAX_CHARACTER_COUNT) for n in series]
    for draft in drafts:
        add_errors(draft, rng)
    return [draft.to_volume() for draft in drafts]


def _add_drift(draft: DraftVolume, rng: random.Random) -> None:
    """Change the companions and titles in `draft`, as the years between books do."""
    dropout_rate = rng.choice((0, 0.5, 0.9))
    for key, relation in draft.relations.items():
        if rng.random() < dropout_rate:
            draft.relations[key] = Relation(
                relation.source, relation.target, 0, kinds=relation.kinds
            )
    for id_, character in draft.characters.items():
        aliases = dict(character.aliases)
        if (given := _find_name_part(character, "given").title()) and rng.random() < DRIFT_RATE:
            title = rng.choice(_ADULT_TITLES[character.gender == "female"])
            count = aliases.pop(given, 0)
            if retained_count := int(count * rng.choice((0, 0.2, 0.5))):
                aliases[given] = retained_count
            aliases[f"{title} {given}"] = max(1, count - retained_count)
        draft.set_aliases(id_, aliases)


def _reduce_prominence(draft: DraftVolume, rng: random.Random) -> None:
    """Scale down the counts of some characters in `draft`, as for a child or a former lead."""
    for id_, character in draft.characters.items():
        if rng.random() < DRIFT_RATE:
            name_count = sum(character.aliases.values()) or 1
            scale = min(1, max(rng.choice((0.03, 0.1, 0.3)), MIN_REDUCED_COUNT / name_count))
            if aliases := {a: n for a, c in character.aliases.items() if (n := round(c * scale))}:
                mentions = 1 + int(character.mentions * scale)
                draft.characters[id_] = replace(character, aliases=aliases, mentions=mentions)


def _add_namesakes(earlier: Sequence[DraftVolume], last: DraftVolume, rng: random.Random) -> None:
    """Give some new characters in `last` the given name of a usually minor one in `earlier`."""
    old = {id_: character for draft in earlier for id_, character in draft.characters.items()}
    given_names = {
        id_: sorted({parse_name(alias).given for alias in character.aliases} - {""})
        for id_, character in old.items()
    }
    for new in list(last.characters.values()):
        donors = [c for c in old.values() if c.gender == new.gender and given_names[c.id]]
        rate = NAMESAKE_RATE * min(1, len(old) / CHARACTERS_PER_HEIR)
        if new.id not in old and donors and rng.random() < rate:
            [donor] = rng.choices(donors, [(20 + donor.mentions) ** -0.5 for donor in donors])
            name = rng.choice(given_names[donor.id])
            if donor.mentions > new.mentions and rng.random() < 0.5:  # A middle name.
                count = 1 + int(sum(new.aliases.values()) * rng.random())
                last.set_aliases(new.id, {**new.aliases, name.title(): count})
            else:
                last.replace_word(new.id, _find_name_part(new, "given"), name)
            if rng.random() < 0.5:
                last.characters.pop(donor.id, None)


def _add_heir(earlier: Sequence[DraftVolume], last: DraftVolume, rng: random.Random) -> None:
    """Make a character of `last` the successor to the title or the name of an earlier one."""
    previous = earlier[-1]
    if not previous.characters:
        return
    profiles = build_profiles(previous.to_volume().summary)
    role = rng.choice(("spouse", "sibling", None))
    elder_ids = [id_ for id_, profile in profiles.items() if role and profile.find_role_ids(role)]
    elder = previous.characters[rng.choice(elder_ids or list(profiles))]
    heirs = [c for c in last.characters.values() if c.gender == elder.gender and c.id != elder.id]
    if not heirs or elder.narrator:
        return
    heir = rng.choice(heirs)
    given, surname = _find_name_part(heir, "given"), _find_name_part(elder, "surname")
    titled = {a: n for a, n in elder.aliases.items() if (p := parse_name(a)).title and not p.given}
    roles = profiles[elder.id].roles
    parent_ids = [
        id_
        for id_, kinds in roles.items()
        if kinds & {"spouse", "lover", "sibling"} and id_ in last.characters and id_ != heir.id
    ]
    if role and parent_ids:  # A child named after a parent, an uncle or an aunt.
        parent_id = rng.choice(parent_ids)
        is_nephew = "sibling" in roles[parent_id]
        aliases = {
            alias: count
            for alias, count in elder.aliases.items()
            if not (is_nephew and alias.lower() != parse_name(alias).given)
        }
        if not aliases:
            return
        last.set_aliases(heir.id, aliases)
        last.set_kind(parent_id, "parent", heir.id)
        for draft in earlier:
            draft.characters.pop(heir.id, None)
    elif given and titled and (heir.id in previous.characters or profiles[elder.id].given_names):
        for draft in (*earlier, last):
            draft.replace_word(heir.id, _find_name_part(heir, "surname"), surname)
        own = last.characters[heir.id].aliases
        scale = rng.choice((0.05, 0.3, 1))
        kept = {a: 1 + int(n * scale) for a, n in own.items() if parse_name(a).given}
        if surname and rng.random() < 0.4:
            kept = {f"{given} {surname}".title(): rng.randint(2, 9)}
        last.set_aliases(heir.id, kept | dict.fromkeys(titled, max(own.values())))
        previous.set_kind(elder.id, "parent", heir.id)
    elif (name := _find_name_part(elder, "given").title()) and rng.random() < 0.1:
        for draft, id_, numeral in ((previous, elder.id, "II"), (last, heir.id, "III")):
            count = sum(draft.characters[id_].aliases.values()) or 1
            draft.set_aliases(id_, {name: rng.randint(1, count), f"{name} {numeral}": count})
    else:
        return
    last.characters.pop(elder.id, None)


def _add_marriages(previous: DraftVolume, last: DraftVolume, rng: random.Random) -> None:
    """Give some women of `last` a name of their partner in `previous`."""
    for old in build_profiles(previous.to_volume().summary).values():
        bride = last.characters.get(old.id)
        if bride and old.partner_names and old.given_names and rng.random() < MARRIAGE_RATE:
            surname = rng.choice(sorted(old.partner_names))
            maiden_name = _find_name_part(bride, "surname")
            unmarried = {a: n for a, n in bride.aliases.items() if not parse_name(a).title}
            aliases = replace_word(unmarried, maiden_name, surname) if maiden_name else unmarried
            count = 1 + int(sum(aliases.values()) * rng.choice((0, 0.1, 1, 5)))
            married = {f"Mrs. {surname.title()}": count}
            last.set_aliases(bride.id, married if rng.random() < 0.3 else {**aliases, **married})


def _find_name_part(character: Character, part: str) -> str:
    """Return the most used "given" or "surname" of `character`, or "" if it has none."""
    aliases = sorted(character.aliases, key=lambda alias: -character.aliases[alias])
    return next(filter(None, (getattr(parse_name(alias), part) for alias in aliases)), "")
