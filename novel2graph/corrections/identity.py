"""Identity corrections, which reassign mentions before any later component runs."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from novel2graph.components.aliases.characters import count_mentions, create_id
from novel2graph.corrections.name_lists import check_list_lines
from novel2graph.corrections.records import CharacterFix, Corrections
from novel2graph.document import Document, EntitySpan, Mention, ResolvedEntities
from novel2graph.languages.language import load_language
from novel2graph.lookup import CharacterIndex, normalise_name
from novel2graph.model import Character
from novel2graph.readers.cutting import find_chapter_range


def correct_identities(entities: ResolvedEntities, corrections: Corrections) -> ResolvedEntities:
    """Return `entities` with the splits, merges, additions, genders and narrator of `corrections`.

    A name that the book lacks is ignored: it may belong to another volume or chapter.
    """
    fixes = corrections.characters
    if not fixes:
        return entities
    check_list_lines(entities, fixes)
    editor = _EntityEditor(entities, fixes)
    # Splits precede merges, until one splits the outcome of a merge: the rest apply in order.
    ordered_start = editor.find_first_split_of_merge(fixes)
    for fix in fixes[:ordered_start]:
        editor.apply_split(fix)
        editor.apply_chapter_split(fix)
    listed_ids = {editor.find_id(fix.name) for fix in fixes if fix.add}
    for index, fix in enumerate(fixes):
        if index >= ordered_start:
            editor.apply_split(fix)
            editor.apply_chapter_split(fix)
        editor.apply_merge(fix, listed_ids)
    corrected = editor.build_entities()
    characters = _mark_narrator(correct_genders(corrected.characters, corrections), fixes)
    return replace(corrected, characters=characters)


def correct_genders(
    characters: Sequence[Character], corrections: Corrections
) -> tuple[Character, ...]:
    """Return `characters` with the genders that `corrections` gives.

    It is applied before pronoun resolution, and again before kinship extraction.
    """
    if not any(fix.gender for fix in corrections.characters):
        return tuple(characters)
    index = CharacterIndex(characters)
    gender_by_id = {
        index.find_id(*fix.names): fix.gender for fix in corrections.characters if fix.gender
    }
    return tuple(
        replace(character, gender=gender_by_id.get(character.id, character.gender))
        for character in characters
    )


def _mark_narrator(
    characters: Sequence[Character], fixes: Sequence[CharacterFix]
) -> tuple[Character, ...]:
    index = CharacterIndex(characters)
    narrators = {index.find_id(*fix.names) for fix in fixes if fix.narrator}
    return tuple(replace(c, narrator=c.narrator or c.id in narrators) for c in characters)


class _EntityEditor:
    """A mutable copy of the mention-to-character assignment of `entities`."""

    def __init__(self, entities: ResolvedEntities, fixes: Sequence[CharacterFix]) -> None:
        self._entities = entities
        self._user_fixes = [fix for fix in fixes if not fix.reviewer]
        self._rules = load_language(entities.document.book.language).names
        self._characters = dict(entities.characters_by_id)
        self._id_by_span = {mention.tokens: mention.character for mention in entities.mentions}
        self._span_of = {token: tokens for tokens in self._id_by_span for token in tokens}
        self._index = CharacterIndex(entities.characters)
        self._merge_targets: dict[str, str] = {}
        self._reassigned_names: dict[str, str] = {}  # Character id by folded name.
        self._spans_by_name: defaultdict[str, list[range]] = defaultdict(list)
        for tokens in self._id_by_span:
            surface_form = self._rules.build_surface_form(entities.document, tokens)
            self._spans_by_name[normalise_name(surface_form)].append(tokens)
        self._phrase_spans = find_phrases(
            entities.document, (name for fix in fixes for name in fix.names)
        )

    def find_id(self, *names: str) -> str | None:
        candidate_ids = (
            self._reassigned_names.get(normalise_name(name)) or self._index.find_id(name)
            for name in names
        )
        return next((self._resolve_id(id_) for id_ in candidate_ids if id_), None)

    def find_first_split_of_merge(self, fixes: Sequence[CharacterFix]) -> int:
        """Return the index of the first of `fixes` that splits an earlier one's merge, or `len`."""
        merged_ids: set[str | None] = set()
        for index, fix in enumerate(fixes):
            source = fix.split_from or (fix.name if fix.split else None)
            if source and (id_ := self.find_id(source)) and id_ in merged_ids:
                return index
            if fix.merge or fix.aliases:
                merged_ids.update(map(self.find_id, (fix.name, *fix.merge)))
        return len(fixes)

    def apply_split(self, fix: CharacterFix) -> None:
        """Create a character for each name in `fix.split`, from this character's mentions of it."""
        id_ = self.find_id(*fix.names)
        for name in fix.split:
            own_spans = self._find_spans(id_)
            spans = [s for s in self._spans_by_name[normalise_name(name)] if s in own_spans]
            if spans and len(spans) < len(own_spans):
                self._assign_spans(name, spans, self._create_character(spans[0]))

    def apply_chapter_split(self, fix: CharacterFix) -> None:
        """Assign the mentions of `fix.split_from` in `fix.chapters` to the character `fix.name`."""
        if not (fix.split_from and fix.chapters and (source_id := self.find_id(fix.split_from))):
            return
        document = self._entities.document
        tokens = document.find_span_tokens(*find_chapter_range(document.book, *fix.chapters))
        spans = [span for span in self._find_spans(source_id) if span.start in tokens]
        if not spans:
            return
        id_ = self.find_id(fix.name)
        if id_ is None or id_ == source_id:
            id_ = self._create_character(spans[0], fix.name)
        self._assign_spans(fix.name, spans, id_)

    def apply_merge(self, fix: CharacterFix, listed_ids: set[str | None]) -> None:
        """Assign the names of `fix` to its character.

        A merged name brings its character's other aliases too, unless its id is in `listed_ids`.
        """
        id_ = self.find_id(fix.name, *fix.merge)
        moved_names = [
            *fix.aliases,
            *([fix.name] if fix.add and not self.find_id(fix.name) else []),
        ]
        for name in fix.merge:
            other_id = self.find_id(name)
            if other_id is None or (fix.add and other_id in listed_ids and other_id != id_):
                moved_names.append(name)
            elif (
                id_ and other_id != id_ and not (fix.reviewer and self._is_forbidden(id_, other_id))
            ):
                self._merge_targets[other_id] = id_
        for name in sorted(moved_names, key=lambda name: name != fix.name):
            if spans := self._find_occurrences(name, include_assigned=True):
                id_ = id_ or self._create_character(spans[0])
                self._assign_spans(name, spans, id_)
        if id_ and fix.add:
            for name in fix.names:
                self._assign_spans(None, self._find_occurrences(name, include_assigned=False), id_)

    def build_entities(self) -> ResolvedEntities:
        document = self._entities.document
        sorted_spans = sorted(self._id_by_span, key=lambda tokens: tokens.start)
        mentions = [
            Mention(tokens, self._resolve_id(self._id_by_span[tokens])) for tokens in sorted_spans
        ]
        other_names = [
            n for n in self._entities.spans if not any(t in self._span_of for t in n.tokens)
        ]
        names = [*other_names, *(EntitySpan(tokens, "PER") for tokens in sorted_spans)]
        characters = map(
            self._update_name, count_mentions(document, self._characters.values(), mentions)
        )
        return ResolvedEntities(
            document, sorted(names, key=lambda n: n.tokens.start), list(characters), mentions
        )

    def _is_forbidden(self, *ids: str) -> bool:
        """Return whether the user hides one of the two `ids`, or states that they differ."""
        for fix in self._user_fixes:
            others = set(ids) - set(map(self.find_id, fix.names))
            if len(others) == 1 and (fix.hide or others & set(map(self.find_id, fix.other_names))):
                return True
        return False

    def _find_spans(self, character_id: str | None) -> dict[range, None]:
        """Return the spans of `character_id` and of those merged into it, as an ordered set."""
        assignments = self._id_by_span.items()
        return {span: None for span, id_ in assignments if self._resolve_id(id_) == character_id}

    def _resolve_id(self, id_: str) -> str:
        while id_ in self._merge_targets:
            id_ = self._merge_targets[id_]
        return id_

    def _create_character(self, span: range, name: str | None = None) -> str:
        """Return the id of a new character mentioned at `span`, by default named as it is there."""
        surface_form = self._rules.build_surface_form(self._entities.document, span)
        name, gender = name or surface_form, self._rules.parse_name(surface_form).gender
        id_ = create_id(name, self._characters)
        self._characters[id_] = Character(id_, name, {}, 0, gender)
        return id_

    def _find_occurrences(self, name: str, include_assigned: bool) -> list[range]:
        """Return the occurrences of `name` that are not inside a longer name.

        Occurrences that are already assigned are included only if `include_assigned`.
        """

        def is_assignable(span: range) -> bool:
            overlapping = [self._span_of[token] for token in span if token in self._span_of]
            return all(
                include_assigned and span.start <= k.start and k.stop <= span.stop
                for k in overlapping
            )

        spans = [*self._spans_by_name[normalise_name(name)], *self._phrase_spans[name]]
        return list(filter(is_assignable, dict.fromkeys(spans)))

    def _assign_spans(self, name: str | None, spans: Iterable[range], id_: str) -> None:
        for span in spans:
            for overlapping in {self._span_of[token] for token in span if token in self._span_of}:
                del self._id_by_span[overlapping]
                for token in overlapping:
                    del self._span_of[token]
            self._id_by_span[span] = id_
            self._span_of.update(dict.fromkeys(span, span))
        if name:
            self._reassigned_names[normalise_name(name)] = id_

    def _update_name(self, character: Character) -> Character:
        """Return `character`, renamed to its most frequent alias if its name was reassigned."""
        if self.find_id(character.name) in (None, character.id):
            return character
        return replace(character, name=next(iter(character.aliases)))


def find_phrases(document: Document, phrases: Iterable[str]) -> defaultdict[str, list[range]]:
    """Return the token ranges of each of `phrases` in `document`, in one pass.

    "the Cook" does not match "the cook".
    """
    phrases_by_key = defaultdict(list)
    for phrase in dict.fromkeys(phrases):
        phrases_by_key[_normalise_phrase(phrase)].append(phrase)
    prefixes = {key[:length] for key in phrases_by_key for length in range(1, len(key) + 1)}
    key_by_word = {word: _normalise_phrase(word) or word for word in set(document.lower)}
    spans_by_phrase = defaultdict(list)
    for start in document.find_tokens(
        {word for word, key in key_by_word.items() if key in prefixes}
    ):
        key, stop = "", start
        paragraph_stop = document.paragraphs[document.paragraph_indices[start]].stop
        while (
            stop < paragraph_stop and (key := key + key_by_word[document.lower[stop]]) in prefixes
        ):
            stop += 1
            for phrase in phrases_by_key.get(key, ()):
                if _matches_case(phrase, document.get_text(range(start, stop))):
                    spans_by_phrase[phrase].append(range(start, stop))
    return spans_by_phrase


def _normalise_phrase(text: str) -> str:
    return normalise_name(text).replace(" ", "")


def _matches_case(phrase: str, occurrence: str) -> bool:
    """Return whether `occurrence` is capitalised where `phrase` is.

    Only the last word is compared, since a leading "The" may be typed either way.
    """
    return not phrase.split()[-1][0].isupper() or not occurrence.split()[-1].islower()
