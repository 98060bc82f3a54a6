"""Add the unnamed characters who speak and recur under one noun phrase: "the ferryman"."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from novel2graph.components.coreference.references import NO_INDEX, NOUN_FORMS, References
from novel2graph.components.quotations.turns import Turn
from novel2graph.document import NARRATION
from novel2graph.languages.language import load_language

MIN_TURN_COUNT, MIN_MENTION_COUNT = 2, 5
# A longer text has more strangers who share a noun, so both minimums grow with it.
TOKENS_PER_EXTRA_TURN, TOKENS_PER_EXTRA_MENTION = 30_000, 5_000
MAX_INDEFINITE_RATIO = 0.25  # Uses of "a doctor" for each "the doctor".
SCENE_RADIUS = 250  # Tokens.
MIN_SCENE_RATIO = 0.2  # Of a role's mentions, those that a name must be near to be its name.
MIN_TITLED_SCENE_RATIO = 0.05  # The same for a name whose title is the role.
MIN_SCENE_COUNT = 4
# Of those, the sentences and exchanges that have both. "The old man" needs more to be distinct.
MAX_CONTRAST_RATIO, MAX_GENERIC_CONTRAST_RATIO = 0.16, 0.3
# An epithet follows its bearer through the book, so half those ratios distinguish a role that is
# near a smaller share of the name's mentions.
MAX_LOCAL_SHARE = 0.2
MAX_TOKENS_PER_FIRST_PERSON = 400  # In a book that has a first-person narrator.
MAX_EXCHANGE_GAP = 30  # Tokens between two turns of one conversation.


class Role(NamedTuple):
    """The references at `indices` to one person, and their character if there is one yet."""

    name: str
    indices: list[int]
    character_index: int = NO_INDEX


@dataclass(frozen=True)
class RoleEvidence:
    """Decides whether a group of noun references is a character who has no name."""

    references: References
    turns: Sequence[Turn]

    @cached_property
    def tag_subjects(self) -> frozenset[int]:
        return frozenset(turn.subject for turn in self.turns)

    @cached_property
    def possessed_elder_terms(self) -> list[int]:
        """The indices of the nouns in "Ann's mother" and "my grandfather"."""
        terms = self.references.rules.elder_terms
        references = enumerate(self.references.all)
        return [index for index, r in references if r.possessor != NO_INDEX and r.word in terms]

    @cached_property
    def _present_names(self) -> list[int]:
        """The names that show a character to be in the scene: narrated, or vocative."""
        quote_indices = self.references.entities.document.quote_indices
        return [
            index
            for index, reference in enumerate(self.references.all)
            if reference.form == "name"
            and (
                reference.syntactic_role == "called"
                or quote_indices[reference.tokens.start] == NARRATION
            )
        ]

    @cached_property
    def _present_starts(self) -> list[int]:
        return [self.references.starts[index] for index in self._present_names]

    @property
    def min_mention_count(self) -> int:
        length = len(self.references.entities.document.words)
        return MIN_MENTION_COUNT + length // TOKENS_PER_EXTRA_MENTION

    def is_prominent(self, indices: Sequence[int]) -> bool:
        """Return whether the references at `indices` speak and recur."""
        length = len(self.references.entities.document.words)
        return (
            len(indices) >= self.min_mention_count
            and len(self.tag_subjects.intersection(indices))
            >= MIN_TURN_COUNT + length // TOKENS_PER_EXTRA_TURN
        )

    def find_possible_names(self, indices: Sequence[int]) -> list[int]:
        """Return the named characters whom the references at `indices` may denote.

        Such a character shares their scenes, and either has their noun as a title or apposition,
        or is never opposed to them in a sentence or an exchange.
        """
        references, characters = self.references, self.references.entities.characters
        role, has_title = references.all[indices[0]], references.rules.has_title
        scene_counts = Counter(
            character_index
            for index in indices
            for character_index in {
                references.all[i].character_index for i in self._find_near(index)
            }
        )
        contrast_counts = Counter(self._find_contrasts(indices))
        is_generic = role.form == "definite" and role.word in references.rules.generic_nouns
        max_ratio = MAX_GENERIC_CONTRAST_RATIO if is_generic else MAX_CONTRAST_RATIO
        appositions = set(self._find_appositions(indices))
        near = {name for index in indices for name in self._find_near(index)}
        near_counts = Counter(references.all[name].character_index for name in near)

        def get_max_ratio(index: int) -> float:
            is_local = near_counts[index] < MAX_LOCAL_SHARE * characters[index].mentions
            return max_ratio / 2 if is_local else max_ratio

        return [
            index
            for index, count in scene_counts.most_common()
            if {characters[index].gender, role.gender} != {"female", "male"}
            and (
                index in appositions
                or (
                    count >= MIN_TITLED_SCENE_RATIO * len(indices)
                    and any(has_title(role.word, alias) for alias in characters[index].aliases)
                )
                or (
                    not characters[index].narrator
                    and count >= max(MIN_SCENE_COUNT, MIN_SCENE_RATIO * len(indices))
                    and contrast_counts[index] <= get_max_ratio(index) * count
                )
            )
        ]

    def _find_near(self, index: int) -> list[int]:
        token, starts = self.references.starts[index], self._present_starts
        return self._present_names[
            bisect_left(starts, token - SCENE_RADIUS) : bisect_left(starts, token + SCENE_RADIUS)
        ]

    def _find_contrasts(self, indices: Sequence[int]) -> Iterator[int]:
        """Yield each character who shares a sentence or an exchange with one of `indices`."""
        references, document = self.references, self.references.entities.document
        for index in indices:
            sentence = document.get_sentence(references.starts[index])
            yield from {
                references.all[other].character_index
                for other in references.find_in_span(sentence)
                if document.quote_indices[references.starts[other]] == NARRATION
            }
        members = set(indices)
        for turn in self.turns:
            if turn.subject in members and turn.vocative != NO_INDEX:
                yield references.all[turn.vocative].character_index
        for first, second in pairwise(self.turns):
            subjects = {first.subject, second.subject} - {NO_INDEX}
            is_exchange = second.tokens.start - first.tokens.stop <= MAX_EXCHANGE_GAP
            if is_exchange and not members.isdisjoint(subjects):
                yield from (references.all[other].character_index for other in subjects - members)

    def _find_appositions(self, indices: Sequence[int]) -> Iterator[int]:
        """Yield the characters in apposition to the references at `indices`.

        Examples: "Ann, the cook, came" and "the cook, Ann, came".
        """
        references, words = self.references.all, self.references.entities.document.words
        for index in indices:
            for other in (index - 1, index + 1):
                if 0 <= other < len(references) and references[other].form == "name":
                    first, second = (references[i].tokens for i in sorted((index, other)))
                    if (
                        words[first.stop : second.start] == [","]
                        and words[second.stop : second.stop + 1] in ([","], ["."])
                        and references[other].syntactic_role != "called"
                    ):
                        yield references[other].character_index


def find_definite_roles(evidence: RoleEvidence) -> Iterator[Role]:
    """Yield each character in `evidence` known only by a noun.

    The narration calls them "the convict", "my convict" or "Mother".
    """
    references = evidence.references
    document, rules = references.entities.document, references.rules
    indices_by_phrase = defaultdict(list)
    indefinite_counts = Counter[tuple[str, ...]]()
    first_person_count = 0
    kinship_terms = load_language(document.book.language).kin.terms
    for index, (tokens, form, _, _, word, _, possessor) in enumerate(references.all):
        is_narrated = document.quote_indices[tokens.start] == NARRATION
        first_person_count += is_narrated and form == "i"
        if form not in NOUN_FORMS or not is_narrated:
            continue
        phrase = tuple(
            document.lower[tokens.start + rules.article_length * (form != "owned") : tokens.stop]
        )
        is_narrators = possessor != NO_INDEX and references.all[possessor].form == "i"
        if form == "indefinite":
            indefinite_counts[phrase] += 1
        elif form == "definite" or (
            is_narrators and word not in kinship_terms and word not in rules.relational_nouns
        ):
            indices_by_phrase[phrase].append(index)
        elif (
            form == "bare" and word in rules.elder_terms and document.words[tokens.start].istitle()
        ):
            indices_by_phrase[word,].append(index)
    for phrase, indices in indices_by_phrase.items():
        name = load_language(document.book.language).kin.separator.join(phrase)
        # Without articles, 祖父 in first-person narration is the narrator's, and has no other name.
        is_narrators_elder = (
            not rules.article_length
            and name in kinship_terms
            and rules.is_role_phrase(name)
            and len(indices) >= evidence.min_mention_count
            and first_person_count * MAX_TOKENS_PER_FIRST_PERSON >= len(document.words)
        )
        if is_narrators_elder or (
            phrase
            and (rules.is_role_phrase(name) or references.all[indices[0]].form == "bare")
            and evidence.is_prominent(indices)
            and indefinite_counts[phrase] <= MAX_INDEFINITE_RATIO * len(indices)
        ):
            if (namesake := _find_namesake(references, name)) != NO_INDEX:
                yield Role(name.title(), indices, namesake)
            elif is_narrators_elder or not evidence.find_possible_names(indices):
                yield Role(name.title(), indices)


def _find_namesake(references: References, phrase: str) -> int:
    """Return the only character whose every name is `phrase` after at most a title, or NO_INDEX.

    A book may capitalise a role only at times: "the ferryman" is then "the Ferryman".
    """
    parse_name = load_language(references.entities.document.book.language).names.parse_name

    def is_phrase(alias: str) -> bool:
        return phrase in (alias.lower(), " ".join(parse_name(alias).words).lower())

    indices = [
        index
        for index, character in enumerate(references.entities.characters)
        if character.aliases and all(map(is_phrase, character.aliases))
    ]
    return indices[0] if len(indices) == 1 else NO_INDEX
