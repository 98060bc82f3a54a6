"""The checks that each change must pass: a reply is untrusted input."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace as replace_fields

from novel2graph.languages.language import load_language
from novel2graph.lookup import normalise_name
from novel2graph.model import FAMILY_KINDS, Character, Span, Summary
from novel2graph.review import reply
from novel2graph.review.groups import get_name_words
from novel2graph.review.prompt import Passage, Prompt
from novel2graph.review.segments import clean_text

MIN_QUOTE_BYTES = 6  # Of letters: "my wife", or two Chinese characters.
MAX_CITATION_COUNT = 8
MAX_DESCRIPTION_LENGTH = 160
MAX_NAME_WORD_COUNT = 5
MAX_NON_CHARACTER_QUOTES = 20
# If this many changes fail, and this share of all, those that pass may have passed by chance.
MIN_UNRELIABLE_COUNT, MIN_UNRELIABLE_SHARE = 8, 2 / 3
_PERSON_COUNTS = {
    reply.Merge: range(2, 9),
    reply.Split: range(2, 3),
    reply.RelationChange: range(2, 3),
    reply.ColourChange: range(1, 3),
}
KINSHIP_KINDS = frozenset((*FAMILY_KINDS, "lover"))
# Additions and splits define new labels, and merges change whom a label means.
_VALIDATION_ORDER: dict[type, int] = {reply.Addition: 0, reply.Split: 0, reply.Merge: 1}
_CAPITALISED_RUN = re.compile(r"(?:\b(?:Mrs?|Ms|Dr)\. )?\b[A-ZÀ-Þ]\w+(?: [A-ZÀ-Þ]\w+)*")


class AcceptedChange(NamedTuple):
    """A change with the book's real names, the characters of its `who`, and its evidence.

    A character whom the summary lacks has no mentions, and its name as its id.
    """

    change: reply.Change
    characters: tuple[Character, ...]
    spans: tuple[Span, ...]


class ValidationResult(NamedTuple):
    accepted: list[AcceptedChange]
    dropped_counts: Counter[str]  # By reason.


class _InvalidChangeError(Exception):
    """Its message is the reason, as the run prints it after a count."""


def validate_changes(
    changes: Sequence[reply.Change | None], prompt: Prompt, summary: Summary
) -> ValidationResult:
    """Return those of `changes` that the passages of `prompt` support, and counts of the others."""
    validator = _Validator(prompt, summary, dict(prompt.characters))
    accepted, dropped_counts = [], Counter[str]()
    for change in sorted(changes, key=lambda c: _VALIDATION_ORDER.get(type(c), 2)):
        try:
            accepted.append(validator.validate_change(change))
        except _InvalidChangeError as error:
            dropped_counts[str(error)] += 1
    if dropped_counts.total() >= max(MIN_UNRELIABLE_COUNT, MIN_UNRELIABLE_SHARE * len(changes)):
        return ValidationResult(
            [], dropped_counts + Counter({"in an unreliable reply": len(accepted)})
        )
    return ValidationResult(accepted, dropped_counts)


@dataclass(frozen=True)
class _Validator:
    prompt: Prompt
    summary: Summary
    characters: dict[str, Character]  # By label. Accepted new characters are added.
    source_ids: dict[str, str] = field(default_factory=dict)  # Of those that were split off.
    merged: dict[str, dict[str, Character]] = field(default_factory=dict)  # By each member's id.

    def validate_change(self, change: reply.Change | None) -> AcceptedChange:
        if change is None or (
            self.prompt.is_spoiler_safe and isinstance(change, reply.Description)
        ):
            raise _InvalidChangeError("outside the schema")
        labels = [label.strip().upper() for label in change.who]
        is_distinct = len(set(labels)) == len(labels)
        if not is_distinct or len(labels) not in _PERSON_COUNTS.get(type(change), [1]):
            raise _InvalidChangeError("outside the schema")
        passages = self._find_cited_passages(change)
        new_characters = {}
        if isinstance(change, reply.Addition):
            new_characters[labels[0]] = self._find_missing_character(change, labels[0], passages)
        elif isinstance(change, reply.Split):
            names = self._find_aliases(change.names, self._get_character(labels[0]))
            change = replace_fields(change, names=names)
            if labels[1] not in self.characters:
                new_characters[labels[1]] = _create_character(names)
        characters = tuple(new_characters.get(x) or self._get_character(x) for x in labels)
        if isinstance(change, reply.Merge):  # One uncited member does not void the others' merge.
            cited = tuple(c for c in characters if any(self._is_involved(c, p) for p in passages))
            characters = cited if len(cited) > 1 else characters
        passages = self._select_relevant_passages(change, characters, passages)
        change = self._check_claim(change, characters, passages)
        self.characters.update(new_characters)
        if isinstance(change, reply.Split) and new_characters:
            self.source_ids[characters[1].id] = characters[0].id
        elif isinstance(change, reply.Merge):
            members = {member.id: member for c in characters for member in self._get_members(c)}
            self.merged.update(dict.fromkeys(members, members))
        return AcceptedChange(change, characters, tuple(passage.span for passage in passages))

    def _get_character(self, label: str) -> Character:
        if label not in self.characters:
            raise _InvalidChangeError("about nobody in the prompt")
        return self.characters[label]

    def _get_members(self, character: Character) -> list[Character]:
        """Return `character` and those that the accepted merges join it to."""
        return list(self.merged.get(character.id, {character.id: character}).values())

    def _find_cited_passages(self, change: reply.Change) -> list[Passage]:
        """Return the passages that `change` cites, the one that it quotes first."""
        numbers = list(dict.fromkeys(change.passages))[:MAX_CITATION_COUNT]
        passages = [self.prompt.passages[n] for n in numbers if n in self.prompt.passages]
        if not passages:
            raise _InvalidChangeError("with no passage")
        quote = _extract_letters(change.quote)
        passages.sort(key=lambda passage: quote not in _extract_letters(passage.text))
        is_short = len(quote.encode()) < MIN_QUOTE_BYTES
        if is_short or quote not in _extract_letters(passages[0].text):
            raise _InvalidChangeError("with a quote that its passages lack")
        return passages

    def _select_relevant_passages(
        self, change: reply.Change, characters: Sequence[Character], passages: Sequence[Passage]
    ) -> list[Passage]:
        """Return the `passages` that involve any of `characters`, if together they involve all."""
        involved = [{c.id for c in characters if self._is_involved(c, p)} for p in passages]
        relevant = [passage for passage, ids in zip(passages, involved, strict=True) if ids]
        is_denial = isinstance(change, reply.RelationChange) and not change.kinds
        if is_denial and any(self._is_relation_evidence(p, characters) for p in passages):
            return list(passages)  # An inferred relation rests on passages about other relatives.
        if len(set().union(*involved)) < len(characters):
            raise _InvalidChangeError("with passages about other people")
        return relevant

    def _is_involved(self, character: Character, passage: Passage) -> bool:
        # A name that several people share may be attributed to another of them.
        return any(
            not passage.character_ids.isdisjoint((member.id, self.source_ids.get(member.id)))
            or any(self._has_name(passage, alias) for alias in member.aliases)
            for member in self._get_members(character)
        )

    def _has_name(self, passage: Passage, alias: str) -> bool:
        """Return whether `passage` has `alias`, or its given name or surname alone or in plural."""
        replace_names = self.prompt.pseudonyms.replace_names
        name_words = load_language(self.summary.language).names.parse_name(alias).words
        parts = {replace_names(w) for w in alias.split() if normalise_name(w) in name_words}
        return bool(_find_phrase(replace_names(alias), passage.text)) or any(
            name in parts or name.removesuffix("s") in parts
            for name in _CAPITALISED_RUN.findall(passage.text)
        )

    def _is_relation_evidence(self, passage: Passage, characters: Sequence[Character]) -> bool:
        return any(
            start < passage.span.end and passage.span.start < end
            for relation in self.summary.relations
            if {relation.source, relation.target} == {character.id for character in characters}
            for kind in relation.kinds
            if kind in relation.evidence
            for start, end in relation.evidence[kind].passages
        )

    def _find_aliases(self, names: Sequence[str], *characters: Character) -> tuple[str, ...]:
        """Return the aliases of `characters` that the prompt shows as `names`."""
        aliases = {
            normalise_name(self.prompt.pseudonyms.replace_names(alias)): alias
            for character in characters
            for alias in character.aliases
        }
        found = [aliases[key] for key in map(normalise_name, names) if key in aliases]
        if not found:
            raise _InvalidChangeError("with a name that the character lacks")
        return tuple(dict.fromkeys(found))

    def _find_missing_character(
        self, change: reply.Addition, label: str, passages: Sequence[Passage]
    ) -> Character:
        if label in self.characters:
            raise _InvalidChangeError("outside the schema")
        shown_name = clean_text(change.name)
        matches = (_find_phrase(shown_name, passage.text, re.IGNORECASE) for passage in passages)
        # The name is taken from the book, not from the reply.
        name = self.prompt.pseudonyms.restore_names(next(filter(None, matches), ""))
        name = re.sub("^The ", "the ", name)
        if len(name) < 2 or len(name.split()) > MAX_NAME_WORD_COUNT or not self._is_name(name):
            raise _InvalidChangeError("with a name that is no person's in its passages")
        key = normalise_name(name)
        owners = (c for c in self.summary.characters if key in map(normalise_name, c.aliases))
        return next(owners, None) or _create_character([name])

    def _is_name(self, name: str) -> bool:
        """Return whether `name` ends in a noun for a person, or in a word mostly capitalised."""
        language, word = load_language(self.summary.language), name.split()[-1]
        if word.lower() in language.speech.noun_genders or word.lower() in language.kin.terms:
            return word.lower() not in language.speech.generic_nouns or " " in name
        if word.islower():
            return name.startswith("the ")
        lower_count = len(re.findall(rf"\b{re.escape(word.lower())}\b", self.summary.text))
        return word == word.lower() or lower_count < self.summary.text.count(word)

    def _check_claim(
        self, change: reply.Change, characters: Sequence[Character], passages: Sequence[Passage]
    ) -> reply.Change:
        """Return `change` with the book's names and plain text, unless the book contradicts it."""
        is_plausible = True
        match change:
            case reply.Renaming():
                (name,) = self._find_aliases([change.name], *self._get_members(characters[0]))
                return replace_fields(change, name=name)
            case reply.Description():
                text = clean_text(change.text)
                if not 0 < len(text) <= MAX_DESCRIPTION_LENGTH:
                    raise _InvalidChangeError("outside the schema")
                return replace_fields(change, text=text)
            case reply.Merge():
                members = (member for c in characters for member in self._get_members(c))
                is_plausible = not {"female", "male"} <= set(map(self._get_title_gender, members))
            case reply.GenderChange():
                is_plausible = self._get_title_gender(characters[0]) in ("unknown", change.gender)
            case reply.Removal():
                count = sum(quote.speaker == characters[0].id for quote in self.summary.quotes)
                name_count = sum(characters[0].aliases.values())
                is_plausible = min(count, name_count) <= MAX_NON_CHARACTER_QUOTES
            case reply.Split():
                is_plausible = len(change.names) < len(characters[0].aliases)
            case reply.RelationChange() if KINSHIP_KINDS.intersection(change.kinds):
                if not self._has_kinship_cue(characters, passages):
                    raise _InvalidChangeError("with no word of kinship in its passages")
        if not is_plausible:
            raise _InvalidChangeError("against the titles or speeches in the book")
        return change

    def _get_title_gender(self, character: Character) -> str:
        """Return the gender of a title such as "Mrs." in the main alias of `character`."""
        parts = load_language(self.summary.language).names.parse_name(
            next(iter(character.aliases), character.name)
        )
        return parts.gender if parts.rank in ("male", "married", "unmarried") else "unknown"

    def _has_kinship_cue(
        self,
        characters: Sequence[Character],
        passages: Sequence[Passage],
    ) -> bool:
        """Return whether `characters` share a name, or `passages` have a word of kinship."""
        one, other = (
            {word for member in members for word in get_name_words(self.summary, member)}
            for members in map(self._get_members, characters)
        )
        language = load_language(self.summary.language)
        terms = {word for word, term in language.kin.terms.items() if term.kind in KINSHIP_KINDS}
        terms.update(language.passages.relation_words if language.passages else ())
        text = " ".join(passage.text for passage in passages).lower()
        return bool(one & other) or any(_find_phrase(t, text) for t in terms if t in text)


def _create_character(names: Sequence[str]) -> Character:
    return Character(names[0], names[0], dict.fromkeys(names, 0), 0)


def _find_phrase(phrase: str, text: str, flags: int = 0) -> str:
    """Return the first occurrence of `phrase` in `text` that is not inside a word, or ""."""
    pattern = re.sub("['’]", "['’]", re.escape(phrase))
    match = re.search(rf"(?<![A-Za-z]){pattern}(?![A-Za-z])", text, flags)
    return match[0] if match else ""


def _extract_letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).casefold()
