"""Resolve "Mom" and "my father" in first-person narration relative to the narrator."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import mode
from typing import NamedTuple

from novel2graph.components.coreference.references import NO_INDEX, References
from novel2graph.components.coreference.role_characters import RoleEvidence
from novel2graph.document import NARRATION

MIN_SPLIT_COUNT = 3  # Narrated uses of "Mom" by one narrator, for it to be another person.
MAX_NAME_GAP = 4  # Tokens between a kinship term and its name: "my mom's name is Ann".


class Relative(NamedTuple):
    """The references to one `relation` of the character `child`, and their character if any."""

    child: int
    relation: str
    indices: list[int]
    character_index: int = NO_INDEX


def find_relatives(evidence: RoleEvidence) -> Iterator[Relative]:
    """Yield each narrator's parents and grandparents in `evidence` that need another character."""
    references = evidence.references
    groups = _group_references(references)
    owned_terms: set[int] = set()
    for (narrator, relation), indices in sorted(groups.items(), key=lambda item: -len(item[1])):
        terms = Counter(references.all[index].character_index for index in indices)
        del terms[NO_INDEX]
        if (named := _find_named_relative(evidence, narrator, relation, indices)) != NO_INDEX:
            yield Relative(narrator, relation, indices, named)
        elif terms:
            ((term, count),) = terms.most_common(1)
            is_other = (
                term in owned_terms and count >= MIN_SPLIT_COUNT and not _has_siblings(references)
            )
            owned_terms.add(term)
            yield Relative(narrator, relation, indices, NO_INDEX if is_other else term)
        elif evidence.is_prominent(indices) and not evidence.find_possible_names(indices):
            yield Relative(narrator, relation, indices)


def _find_narrator_pronouns(references: References) -> list[int]:
    return [
        index
        for index, reference in enumerate(references.all)
        if reference.form == "i" and reference.character_index != NO_INDEX
    ]


def _group_references(references: References) -> Mapping[tuple[int, str], list[int]]:
    """Return the indices of narrated "my mother" or "Mom" `references` by narrator and relation."""
    document, relations = references.entities.document, references.rules.elder_terms
    pronouns = _find_narrator_pronouns(references)
    groups = defaultdict(list)
    for index, reference in enumerate(references.all if pronouns else ()):
        token = reference.tokens.start
        if reference.word not in relations or document.quote_indices[token] != NARRATION:
            continue
        if reference.form == "owned":
            owner = reference.possessor
            if owner == NO_INDEX or references.all[owner].form != "i" or len(reference.tokens) > 1:
                continue
        elif reference.form in ("name", "bare") and document.words[token].istitle():
            position = bisect_left(pronouns, index)
            owner = min(
                pronouns[max(0, position - 1) : position + 1],
                key=lambda other: (
                    document.get_chapter_index(references.starts[other])
                    != document.get_chapter_index(token)
                ),
            )
        else:
            continue
        if (narrator := references.all[owner].character_index) != NO_INDEX:
            groups[narrator, relations[reference.word]].append(index)
    return groups


def _find_named_relative(
    evidence: RoleEvidence, narrator: int, relation: str, indices: Sequence[int]
) -> int:
    """Return the character whom the text names as that `relation` of `narrator`, or NO_INDEX."""
    references = evidence.references
    candidates = [
        *find_stated_names(references, indices),
        *_find_addressed_narrators(evidence, narrator, relation),
    ]
    possible = [
        n for n in candidates if n != narrator and is_possible_relative(references, n, relation)
    ]
    return mode(possible or [NO_INDEX])


def is_possible_relative(references: References, character_index: int, relation: str) -> bool:
    """Return whether the character has the gender of `relation`, and a name that is not a term."""
    if character_index == NO_INDEX:
        return False
    character, rules = references.entities.characters[character_index], references.rules
    has_gender = character.gender in (rules.noun_genders[relation], "unknown")
    return has_gender and any(a.lower() not in rules.elder_terms for a in character.aliases)


def find_stated_names(references: References, indices: Sequence[int]) -> Iterator[int]:
    """Yield each character whose name is stated after a reference in `indices`.

    Examples: "my mother, Ann," and "Mom's name is Ann".
    """
    document = references.entities.document
    for index in indices:
        term = references.all[index].tokens
        for name in references.all[index + 1 : index + 2]:
            if name.form == "name" and name.tokens.start - term.stop <= MAX_NAME_GAP:
                between = " ".join(document.lower[term.stop : name.tokens.start])
                after = document.lower[name.tokens.stop : name.tokens.stop + 2]
                is_apposition = (
                    between == ","
                    and references.all[index].form == "owned"
                    and after[:1] in ([","], ["."])
                    and not _is_list(references, index + 1)
                )
                if is_apposition or between in references.rules.naming_phrases:
                    yield name.character_index


def _is_list(references: References, index: int) -> bool:
    """Return whether another reference follows that at `index`: "my mother, Ann, and I"."""
    stop = references.all[index].tokens.stop
    return references.entities.document.words[stop] == "," and bool(
        references.find_in_span(range(stop, stop + 3))
    )


def _find_addressed_narrators(evidence: RoleEvidence, speaker: int, relation: str) -> Iterator[int]:
    """Yield the narrator of each chapter where `speaker` says "Mom" with no mother narrated."""
    references, document = evidence.references, evidence.references.entities.document
    relations = references.rules.elder_terms
    chapter_indices = {
        document.get_chapter_index(turn.tokens.start)
        for turn in evidence.turns
        if turn.subject != NO_INDEX
        and references.all[turn.subject].form == "name"
        and references.all[turn.subject].character_index == speaker
        and any(
            relations.get(references.all[index].word) == relation
            and references.all[index].syntactic_role in ("called", "exclaimed")
            for index in references.find_in_span(turn.tokens)
        )
    }
    narrators = {}
    for reference in references.all if chapter_indices else ():
        if document.quote_indices[reference.tokens.start] == NARRATION:
            chapter_index = document.get_chapter_index(reference.tokens.start)
            if relations.get(reference.word) == relation:
                chapter_indices.discard(chapter_index)
            elif reference.form == "i":
                narrators[chapter_index] = reference.character_index
    yield from (narrators[index] for index in sorted(chapter_indices) if index in narrators)


def _has_siblings(references: References) -> bool:
    """Return whether `references` suggest that the narrators share parents.

    Examples: "our mother", "my sister Ann".
    """
    document, characters = references.entities.document, references.entities.characters
    return any(
        references.rules.is_sibling_cue(document, reference.tokens)
        for reference in references.all
        if reference.word in references.rules.elder_terms
        or (reference.form == "name" and characters[reference.character_index].narrator)
    )
