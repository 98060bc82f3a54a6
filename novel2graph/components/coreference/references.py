"""The names, pronouns and nouns that refer to one person, with their syntactic roles."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import NamedTuple

from novel2graph.components.coreference.singular_they import find_singular_they
from novel2graph.document import Document, ResolvedEntities
from novel2graph.languages.language import load_language
from novel2graph.languages.speech import Phrase, ReferenceForm, SpeechRules, SyntacticRole
from novel2graph.model import Gender

NO_INDEX = -1
NOUN_FORMS: tuple[ReferenceForm, ...] = ("definite", "owned", "indefinite", "bare")


class Reference(NamedTuple):
    """A referring expression. `character_index` is known at this stage only for a name.

    `possessor` indexes the references: in "her father" it is the index of "her".
    """

    tokens: range
    form: ReferenceForm
    syntactic_role: SyntacticRole
    gender: Gender
    word: str
    character_index: int = NO_INDEX
    possessor: int = NO_INDEX


@dataclass(frozen=True, eq=False)
class References:
    entities: ResolvedEntities
    rules: SpeechRules
    all: Sequence[Reference]

    @cached_property
    def starts(self) -> list[int]:
        return [reference.tokens.start for reference in self.all]

    @cached_property
    def nested_indices(self) -> list[int]:
        """The indices of the references inside a quotation that is nested in another."""
        document = self.entities.document
        indices: list[int] = []
        all_marks = document.find_tokens(self.rules.nested_quote_marks)
        for quote in document.quotes:
            start, stop = (bisect_left(all_marks, n) for n in (quote.start + 1, quote.stop - 1))
            marks = all_marks[start:stop]
            # An unpaired mark is more often an apostrophe (goin') than a nested quotation.
            if marks[:1] == [quote.start + 1]:
                marks.append(quote.stop)
            for opening, closing in zip(marks[::2], marks[1::2], strict=False):
                indices += self.find_in_span(range(opening, closing))
        return indices

    @cached_property
    def surname_groups(self) -> list[list[int]]:
        """For each character, the others who share a surname, the most mentioned first."""
        characters = self.entities.characters
        parse_name = load_language(self.entities.document.book.language).names.parse_name
        surnames = [{parse_name(alias).surname for alias in c.aliases} - {""} for c in characters]
        bearers = defaultdict(set)
        for index, names in enumerate(surnames):
            for surname in names:
                bearers[surname].add(index)
        return [
            sorted(
                set().union(*(bearers[surname] for surname in names)) - {index},
                key=lambda other: (-characters[other].mentions, other),
            )
            for index, names in enumerate(surnames)
        ]

    def find_in_span(self, tokens: range) -> range:
        return range(bisect_left(self.starts, tokens.start), bisect_left(self.starts, tokens.stop))


def is_role_match(references: References, word: str, possessor: int, character_index: int) -> bool:
    """Return whether the noun `word` fits a name of the character: "the doctor", "her mother"."""
    if character_index <= NO_INDEX or character_index == possessor:
        return False
    characters, rules = references.entities.characters, references.rules
    names = characters[character_index].aliases
    if possessor == NO_INDEX:
        return any(rules.has_title(word, name) for name in names)
    return character_index in references.surname_groups[possessor] and any(
        rules.is_compatible_relative(word, alias, name)
        for alias in characters[possessor].aliases
        for name in names
    )


def find_references(entities: ResolvedEntities) -> References:
    rules = load_language(entities.document.book.language).speech
    get_syntactic_role = _cache_syntactic_roles(entities.document)
    all_references: list[Reference] = []
    for (tokens, form, gender, word, start), character_index in _collect_phrases(entities, rules):
        possessor = NO_INDEX
        if (
            form == "owned"
            and all_references
            and all_references[-1].syntactic_role == "owner"
            and all_references[-1].tokens.stop >= start
        ):
            possessor, start = len(all_references) - 1, all_references[-1].tokens.start
        syntactic_role = get_syntactic_role(range(start, tokens.stop), form)
        all_references.append(
            Reference(tokens, form, syntactic_role, gender, word, character_index, possessor)
        )
    return References(entities, rules, all_references)


@lru_cache(maxsize=1)  # The references are found again after each change to the characters.
def _cache_syntactic_roles(document: Document) -> Callable[[range, ReferenceForm], SyntacticRole]:
    rules = load_language(document.book.language).speech
    return cache(partial(rules.get_syntactic_role, document))


def _collect_phrases(entities: ResolvedEntities, rules: SpeechRules) -> list[tuple[Phrase, int]]:
    """Return the names in `entities` and other phrases in text order, with character indices."""
    document, named = entities.document, entities.mentions_by_token
    indices_by_id = {character.id: index for index, character in enumerate(entities.characters)}
    phrases = [
        (phrase, NO_INDEX)
        for phrase in (*rules.find_phrases(document), *find_singular_they(entities))
        # In "her sister Jane" the name stands for both.
        if not (phrase.form in NOUN_FORMS and phrase.tokens.stop in named)
        and named.keys().isdisjoint(phrase.tokens)
    ]
    for tokens, character, _, _ in entities.mentions:
        word = " ".join(document.lower[tokens.start : tokens.stop])
        gender, start = (
            entities.characters_by_id[character].gender,
            rules.find_phrase_start(document, tokens),
        )
        phrases.append((Phrase(tokens, "name", gender, word, start), indices_by_id[character]))
    return sorted(phrases, key=lambda pair: pair[0].tokens.start)
