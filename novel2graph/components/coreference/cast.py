"""Complete the characters of alias resolution with what only the discourse shows."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from statistics import mode
from typing import Literal

from novel2graph.components.aliases.characters import count_mentions, create_id
from novel2graph.components.coreference.narrator import (
    find_references_and_turns,
    merge_narrator_aliases,
)
from novel2graph.components.coreference.references import NO_INDEX, Reference
from novel2graph.components.coreference.relatives import Relative, find_relatives
from novel2graph.components.coreference.role_characters import RoleEvidence, find_definite_roles
from novel2graph.components.coreference.singular_they import mark_nonbinary_characters
from novel2graph.components.coreference.spoken_relatives import find_spoken_relatives
from novel2graph.document import Mention, ResolvedEntities
from novel2graph.languages.language import load_language
from novel2graph.model import Character


def complete_characters(entities: ResolvedEntities) -> ResolvedEntities:
    """Return `entities` with nonbinary genders, one narrator for all their names, and roles."""
    entities = _add_relative_names(entities)
    return _add_role_characters(merge_narrator_aliases(mark_nonbinary_characters(entities)))


def _add_relative_names(entities: ResolvedEntities) -> ResolvedEntities:
    """Return `entities` with the mentions that the language's `find_relative_names` yields."""
    rules = load_language(entities.document.book.language).names
    if not (added := list(rules.find_relative_names(entities))):
        return entities
    mentions = sorted([*entities.mentions, *added], key=lambda mention: mention.tokens.start)
    counted = count_mentions(entities.document, entities.characters, mentions)
    return replace(entities, characters=counted, mentions=mentions)


def _add_role_characters(entities: ResolvedEntities) -> ResolvedEntities:
    """Return `entities` with mentions for "the ferryman" and for the narrator's "my mother"."""
    evidence = RoleEvidence(*find_references_and_turns(entities))
    references = evidence.references
    characters = dict(entities.characters_by_id)
    added: dict[range, Mention] = {}

    def add_character(name: str, reference: Reference) -> str:
        id_ = create_id(name, characters)
        characters[id_] = Character(id_, name, {}, 0, reference.gender)
        return id_

    def add_mentions(indices: Iterable[int], id_: str, kind: Literal["name", "role"]) -> None:
        for reference in (references.all[index] for index in indices):
            own_kind = "name" if reference.form == "name" else kind
            added[reference.tokens] = Mention(reference.tokens, id_, own_kind)

    for name, indices, character_index in find_definite_roles(evidence):
        if character_index == NO_INDEX:
            add_mentions(indices, add_character(name, references.all[indices[0]]), "name")
        else:
            add_mentions(indices, entities.characters[character_index].id, "name")

    def add_relative(relative: Relative) -> None:
        if relative.character_index == NO_INDEX:
            name = _name_relative(evidence, relative)
            id_ = add_character(name, references.all[relative.indices[0]])
        else:
            id_ = entities.characters[relative.character_index].id
            names = (characters[id_].name, *characters[id_].aliases)
            proper_names = (n for n in names if n.lower() not in references.rules.elder_terms)
            characters[id_] = replace(characters[id_], name=next(proper_names, names[0]))
        add_mentions(relative.indices, id_, "role")

    for relative in find_relatives(evidence):
        add_relative(relative)
    added |= _reassign_spoken_terms(entities, added)
    for relative in find_spoken_relatives(evidence):
        add_relative(relative)
    if not added:
        return entities
    all_mentions = {mention.tokens: mention for mention in entities.mentions} | added
    mentions = sorted(all_mentions.values(), key=lambda mention: mention.tokens.start)
    counted = count_mentions(entities.document, characters.values(), mentions)
    return replace(entities, characters=counted, mentions=mentions)


def _name_relative(evidence: RoleEvidence, relative: Relative) -> str:
    """Return a name for `relative`: "Mother", or "Ann's Mom" unless Ann is the only narrator."""
    references = evidence.references
    characters = references.entities.characters
    term = mode(references.all[index].word for index in relative.indices).title()
    narrators = [index for index, character in enumerate(characters) if character.narrator]
    return term if narrators == [relative.child] else f"{characters[relative.child].name}'s {term}"


def _reassign_spoken_terms(
    entities: ResolvedEntities, added: Mapping[range, Mention]
) -> dict[range, Mention]:
    """Return each quoted "Mom", resolved as the narrated "Mom" of its chapter in `added`."""
    get_chapter_index = entities.document.get_chapter_index
    terms = load_language(entities.document.book.language).speech.elder_terms
    new_ids: defaultdict[str, dict[int, str]] = defaultdict(dict)
    for mention in entities.mentions:
        if new := added.get(mention.tokens):
            new_ids[mention.character][get_chapter_index(mention.tokens.start)] = new.character
    reassigned = {}
    for mention in entities.mentions:
        tokens, ids = mention.tokens, new_ids.get(mention.character)
        is_term = len(tokens) == 1 and entities.document.lower[tokens.start] in terms
        if ids and is_term and tokens not in added:
            id_ = ids.get(get_chapter_index(tokens.start)) or mode(ids.values())
            reassigned[tokens] = mention._replace(character=id_)
    return reassigned
