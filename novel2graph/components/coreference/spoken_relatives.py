"""Resolve "Mom" and "Dad" relative to the family of whoever says it."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from statistics import mode

from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.components.coreference.relatives import (
    Relative,
    find_stated_names,
    is_possible_relative,
)
from novel2graph.components.coreference.role_characters import (
    MAX_EXCHANGE_GAP,
    SCENE_RADIUS,
    RoleEvidence,
)
from novel2graph.languages.language import load_language

MIN_USE_COUNT = 2  # Of a family's uses of the term, for it to have a relative of its own.
MIN_ANSWER_COUNT, MIN_ANSWER_SHARE = 2, 0.6  # Of the tagged turns next to the term as a vocative.


def find_spoken_relatives(evidence: RoleEvidence) -> Iterator[Relative]:
    """Yield the uses in `evidence` of a name that is a kinship term and needs another character.

    That is the named person whom a family means by it, or a new one if another family uses it too.
    A narrator's family is left to `find_relatives`.
    """
    references = evidence.references
    characters, relations = references.entities.characters, references.rules.elder_terms
    indices_by_relation = defaultdict(list)
    for index, reference in enumerate(references.all):
        if reference.form == "name" and reference.word in relations:
            indices_by_relation[relations[reference.word]].append(index)
    has_narrator = any(character.narrator for character in characters)
    for relation, indices in indices_by_relation.items():
        speakers = {index: _get_tagged_speaker(evidence, index) for index in indices}
        attributed = {index: speaker for index, speaker in speakers.items() if speaker != NO_INDEX}
        families = _group_families(evidence, attributed)
        uses = _assign_uses(evidence, list(attributed) if has_narrator else indices, attributed)
        yield from _resolve_families(evidence, relation, families, uses)


def _resolve_families(
    evidence: RoleEvidence, relation: str, families: Sequence[set[int]], uses: Mapping[int, int]
) -> Iterator[Relative]:
    """Yield the `relation` of each of `families`. `uses` has the speaker of each reference."""
    references, characters = evidence.references, evidence.references.entities.characters
    owners, unnamed = [], []  # The owners keep the character that the term has so far.
    for family in families:
        indices = [index for index, speaker in uses.items() if speaker in family]
        relative = Relative(mode(uses[index] for index in indices), relation, indices)
        if any(characters[member].narrator for member in family):
            owners.append(family)
        elif (named := _find_named_relative(evidence, family, relation, indices)) == NO_INDEX:
            unnamed.append((family, relative))
        else:
            yield relative._replace(character_index=named)
            if any(references.all[index].character_index == named for index in indices):
                owners.append(family)
    for family, relative in unnamed:
        if not owners:
            owners.append(family)
        elif len(relative.indices) >= MIN_USE_COUNT and all(
            _is_unrelated(evidence, family, owner, relation) for owner in owners
        ):
            yield relative


def _find_turn_index(evidence: RoleEvidence, index: int) -> int:
    """Return the index of the turn that quotes the reference at `index`, or NO_INDEX."""
    references, turns = evidence.references, evidence.turns
    token = references.starts[index]
    turn_index = bisect_left(turns, token, key=lambda turn: turn.tokens.stop)
    quote = references.entities.document.quote_indices[token]
    return turn_index if turn_index < len(turns) and quote in turns[turn_index].quotes else NO_INDEX


def _get_tagged_speaker(evidence: RoleEvidence, index: int) -> int:
    """Return the character in the tag of the turn that quotes `index`, or NO_INDEX."""
    turn_index = _find_turn_index(evidence, index)
    subject = NO_INDEX if turn_index == NO_INDEX else evidence.turns[turn_index].subject
    is_named = (
        subject != NO_INDEX
        and evidence.references.all[subject].word not in evidence.references.rules.elder_terms
    )
    return evidence.references.all[subject].character_index if is_named else NO_INDEX


def _group_families(evidence: RoleEvidence, speakers: Mapping[int, int]) -> list[set[int]]:
    """Return `speakers` grouped by surname and by use of the term in one scene.

    A narrator's family comes first, and then those with the most uses.
    """
    references, counts = evidence.references, Counter(speakers.values())
    get_chapter_index = references.entities.document.get_chapter_index
    pairs = {(one, other) for one in counts for other in references.surname_groups[one]}
    for first, second in pairwise(speakers):
        start, stop = references.starts[first], references.starts[second]
        one, other = speakers[first], speakers[second]
        is_one_scene = stop - start <= SCENE_RADIUS and get_chapter_index(
            start
        ) == get_chapter_index(stop)
        if is_one_scene and not _have_other_surnames(evidence, {one}, {other}):
            pairs.add((one, other))
    families = {speaker: frozenset([speaker]) for speaker in counts}
    for one, other in pairs:
        if other in families:
            families |= dict.fromkeys(joined := families[one] | families[other], joined)
    characters = references.entities.characters
    return sorted(
        map(set, dict.fromkeys(families.values())),
        key=lambda family: (
            not any(characters[n].narrator for n in family),
            -sum(counts[n] for n in family),
        ),
    )


def _assign_uses(
    evidence: RoleEvidence, indices: Sequence[int], speakers: Mapping[int, int]
) -> dict[int, int]:
    """Map each of `indices` to the speaker of the nearest attributed use, in its chapter if any."""
    starts, attributed = evidence.references.starts, list(speakers)
    get_chapter_index = evidence.references.entities.document.get_chapter_index
    uses = {}
    for index in indices if attributed else ():
        offset, token = bisect_left(attributed, index), starts[index]
        _, _, nearest = min(
            (get_chapter_index(starts[n]) != get_chapter_index(token), abs(starts[n] - token), n)
            for n in attributed[max(0, offset - 1) : offset + 1]
        )
        uses[index] = speakers[nearest]
    return uses


def _find_possessed_terms(evidence: RoleEvidence, family: set[int], relation: str) -> list[int]:
    """Return the indices of each "Ann's mother" whose possessor is in `family`."""
    references = evidence.references
    return [
        index
        for index in evidence.possessed_elder_terms
        if references.rules.elder_terms[references.all[index].word] == relation
        and references.all[references.all[index].possessor].character_index in family
    ]


def _find_named_relative(
    evidence: RoleEvidence, family: set[int], relation: str, indices: Sequence[int]
) -> int:
    """Return who is stated to be the `relation` of `family`, or who answers to `indices`."""
    references, turns = evidence.references, evidence.turns

    def is_possible(character: int) -> bool:
        return character not in family and is_possible_relative(references, character, relation)

    stated = find_stated_names(references, _find_possessed_terms(evidence, family, relation))
    if names := list(filter(is_possible, stated)):
        return mode(names)
    answers = set()
    for index in indices:
        current = _find_turn_index(evidence, index)
        if current != NO_INDEX and references.all[index].syntactic_role in ("called", "exclaimed"):
            for first, second in pairwise(turns[max(0, current - 1) : current + 2]):
                if second.tokens.start - first.tokens.stop <= MAX_EXCHANGE_GAP:
                    answers.add((first if second is turns[current] else second).subject)
    subjects = [references.all[index] for index in sorted(answers - {NO_INDEX})]
    votes = Counter(
        NO_INDEX if subject.word in references.rules.elder_terms else subject.character_index
        for subject in subjects
        if subject.form != "third"
    )
    for character, count in votes.most_common(1):
        if count >= max(MIN_ANSWER_COUNT, MIN_ANSWER_SHARE * votes.total()) and is_possible(
            character
        ):
            return character
    return NO_INDEX


def _is_unrelated(evidence: RoleEvidence, one: set[int], other: set[int], relation: str) -> bool:
    """Return whether the families `one` and `other` differ in surname or in possessed terms.

    An example of the latter is "Ann's mom" and "Tom's mom".
    """
    return _have_other_surnames(evidence, one, other) or all(
        _find_possessed_terms(evidence, family, relation) for family in (one, other)
    )


def _have_other_surnames(evidence: RoleEvidence, one: set[int], other: set[int]) -> bool:
    """Return whether character sets `one` and `other` both have full names but share no surname."""
    entities = evidence.references.entities
    parse_name = load_language(entities.document.book.language).names.parse_name
    first, second = (
        {
            parts.surname
            for index in indices
            for parts in map(parse_name, entities.characters[index].aliases)
            if len(parts.words) > 1
        }
        for indices in (one, other)
    )
    return bool(first and second) and first.isdisjoint(second)
