"""The data with which the report writes a cast file and stores unsaved edits."""

import hashlib
from collections.abc import Mapping, Sequence

from novel2graph.corrections.parsing import FORMAT, SENTIMENT_WORDS
from novel2graph.languages.language import load_language
from novel2graph.lookup import CharacterIndex, normalise_name
from novel2graph.model import Character, Summary
from novel2graph.output.report.volume import Data


def add_editing_data(data: Data, summary: Summary, volumes: Sequence[Summary]) -> None:
    """Add to `data` the applied corrections of `summary` and cast file names for its people.

    The names must be unambiguous in all of `volumes`, which one cast file serves.
    """
    tables = [table for section in summary.corrections.values() for table in section]
    renames = {normalise_name(table["rename"]) for table in tables if "rename" in table}
    indices = [CharacterIndex(volume.characters) for volume in volumes]
    characters_by_volume = [{c.id: c for c in volume.characters} for volume in volumes]
    for person in data["volumes"][0]["people"]:
        parts = {
            index: characters[person["id"]]
            for index, characters in zip(indices, characters_by_volume, strict=True)
            if person["id"] in characters
        }
        # A name that a correction gave is unknown when mentions are reassigned.
        is_renamed = normalise_name(person["name"]) in renames
        person["references"] = _choose_references(parts, indices, not is_renamed)
        if (alias_references := _choose_references(parts, indices, False)) != person["references"]:
            person["aliasReferences"] = alias_references
        if is_renamed:
            person["isRenamed"] = True
    parse_name = load_language(summary.language).names.parse_name
    data |= {
        "castFormat": FORMAT,
        "sentiments": SENTIMENT_WORDS,
        "corrections": tables,
        "aliasGenders": {
            alias: gender
            for character in summary.characters
            for alias in character.aliases
            if (gender := parse_name(alias).gender) not in ("unknown", character.gender)
        },
        "titleDigest": _compute_digest([summary.title, summary.author]),
        "resultDigest": _compute_digest([len(data["volumes"]), tables, *map(_list_facts, volumes)]),
    }


def _choose_references(
    parts: Mapping[CharacterIndex, Character], indices: Sequence[CharacterIndex], use_name: bool
) -> list[str]:
    """Return names of one character, such that each volume in `parts` resolves one of them.

    None resolves to another character in `indices`. Unless `use_name`, they are aliases or the id.
    """
    references: list[str] = []
    for index, character in parts.items():
        if any(map(index.find_id, references)):
            continue
        aliases = sorted(character.aliases, key=lambda alias: alias != character.name)
        unambiguous_names = (
            name
            for name in ([character.name, *aliases] if use_name else aliases)
            if all(other.find_id(name) in (None, character.id) for other in indices)
        )
        references.append(next(unambiguous_names, character.id))
    return references


def _list_facts(summary: Summary) -> list[object]:
    """Return the values of `summary` on which the meaning of an edit depends."""
    return [
        summary.title,
        [
            (c.id, c.name, c.gender, sorted(c.aliases.items()), c.presence)
            for c in summary.characters
        ],
        [(r.source, r.target, r.kinds) for r in summary.relations if r.kinds],
    ]


def _compute_digest(values: list[object]) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:16]
