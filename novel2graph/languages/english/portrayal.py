"""Extraction of descriptive phrases from English sentences."""

from collections.abc import Callable, Iterator, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

from novel2graph.document import Document
from novel2graph.languages import load_word_list, load_word_table
from novel2graph.languages.english.occupations import find_phrase_subjects, format_occupation
from novel2graph.languages.language import load_language
from novel2graph.languages.passages import read_graded_classes
from novel2graph.languages.portrayal import PortrayalRules, Slot, Traits

MAX_PHRASE_LENGTH = 10  # Tokens.
MAX_PRECEDING_LENGTH, MAX_NOUN_PHRASE_LENGTH = 3, 4
MAX_NEGATION_SCOPE = 4


def _load_word_classes(*classes: str) -> frozenset[str]:
    return frozenset(
        word
        for word, *word_classes in load_word_table("en", "portrayal")
        if set(word_classes) & {*classes}
    )


_BE, _NEGATIONS, _DETERMINERS = (
    _load_word_classes("be"),
    _load_word_classes("negation"),
    _load_word_classes("determiner"),
)
_POSSESSIVES, _OBJECTS, _PREPOSITIONS = (
    _load_word_classes("owner"),
    _load_word_classes("object"),
    _load_word_classes("preposition"),
)
_SUBJECTS = _load_word_classes("pronoun")
_ADJECTIVES = _load_word_classes("adjective")
_CONNECTIVES = _load_word_classes("joint") | {"that", "who"}
_BEFORE_VERB = _load_word_classes("auxiliary", "adverb", "negation")
_FUNCTION_WORDS = load_word_list("en", "portrayal") - _load_word_classes("opinion", "adjective")
_OPINION_VERBS = _load_word_classes("opinion")
_SPEECH_VERBS = load_word_list("en", "speech_verbs")


def _is_content_word(word: str) -> bool:
    return word[:1].isalpha() and word not in _FUNCTION_WORDS


def _is_verb(word: str) -> bool:
    return word in _SPEECH_VERBS or (
        word.endswith(("ed", "ing")) and "-" not in word and word not in _ADJECTIVES
    )


def _advance_while(
    tokens: NDArray[Any], limits: NDArray[Any], is_accepted: Callable[[NDArray[Any]], NDArray[Any]]
) -> NDArray[Any]:
    """Return `tokens`, each incremented up to its limit while it `is_accepted`."""
    while (is_moving := (tokens < limits) & is_accepted(tokens)).any():
        tokens = tokens + is_moving
    return tokens


class _PhraseParser:
    """Parses the `windows` of all `mentions` at once. An array has a column for each mention."""

    def __init__(
        self, document: Document, mentions: NDArray[Any], windows: NDArray[Any], traits: Traits
    ) -> None:
        self._ids_by_word, ids = document.word_ids
        self._ids = np.r_[ids, [len(self._ids_by_word)] * 2]  # An ID that matches no word.
        (self._starts, self._stops), (self._first, self._last) = mentions, windows
        self._is_trait = self._compile_test(traits.__contains__)
        self._is_content = self._compile_test(_is_content_word)
        self._is_alpha = self._compile_test(str.isalpha)
        self._is_adverb = self._compile_test(lambda word: word.endswith("ly"))
        self._ends_in_letter = self._compile_test(lambda word: word[-1].isalpha())

    def find_phrases(self) -> dict[Slot, NDArray[Any]]:
        starts, stops, is_in = self._starts, self._stops, self._is_in
        is_word, has_next = stops - starts == 1, stops < self._last
        epithets = np.where(is_word & is_in(starts, _FUNCTION_WORDS), starts, self._find_epithets())
        is_her = is_word & is_in(starts, {"her"})
        is_genitive = has_next & is_in(stops, {"'s"}) & ~(is_word & is_in(starts, {"he", "she"}))
        is_owner = is_genitive | (is_word & is_in(starts, _POSSESSIVES))
        is_owner |= is_her & has_next & self._is_content(stops)
        is_judged = (epithets > self._first) & is_in(epithets - 1, _OPINION_VERBS)
        is_object = is_her | (is_word & is_in(starts, _OBJECTS))
        is_object = ~is_owner & (is_object | self._follows_verb(epithets, is_judged))
        nouns = self._find_content_words(stops + is_genitive)
        is_insult = ~is_owner & ~is_object & is_word & self._is_insult(nouns)
        is_subject = ~(is_owner | is_object | is_insult)
        predicates, is_action, is_passive = self._parse_predicates()
        opinions = self._find_clauses(stops, _PREPOSITIONS)  # "thought him RUDE"
        descriptions = predicates * (is_subject & ~is_action & ~is_passive)
        phrases: dict[Slot, NDArray[Any]] = {
            "called": np.where(is_insult, nouns, [epithets, starts]),
            "is": np.where(is_object, opinions * is_judged, descriptions),
            "has": nouns * is_owner,
            "does": predicates * (is_subject & is_action),
            "undergoes": np.where(
                is_object,
                self._find_preceding_verbs(epithets),
                predicates * (is_subject & is_passive),
            ),
        }
        return {slot: bounds * (bounds[1] > bounds[0]) for slot, bounds in phrases.items()}

    def _compile_test(
        self, predicate: Callable[[str], bool]
    ) -> Callable[[NDArray[Any]], NDArray[Any]]:
        """Return a function from token indices to `predicate` of their lower-case forms."""
        results = np.append(np.fromiter(map(predicate, self._ids_by_word), bool), False)
        return lambda tokens: results[self._ids[tokens]]

    def _is_in(self, tokens: NDArray[Any], words: Set[str]) -> NDArray[Any]:
        results = np.zeros(len(self._ids_by_word) + 1, bool)
        results[[self._ids_by_word[word] for word in words if word in self._ids_by_word]] = True
        return np.asarray(results[self._ids[tokens]])

    def _extend_left(
        self, starts: NDArray[Any], is_accepted: Callable[[NDArray[Any]], NDArray[Any]]
    ) -> NDArray[Any]:
        limits = np.maximum(self._first, starts - MAX_PRECEDING_LENGTH)
        return -_advance_while(-starts, -limits, lambda negated: is_accepted(-negated - 1))

    def _find_epithets(self) -> NDArray[Any]:
        """Return the first modifiers: "my DEAR Ivy", "that WICKED Pell", not "hated Pell"."""
        is_verb = self._compile_test(_is_verb)

        def follows_determiner(tokens: NDArray[Any]) -> NDArray[Any]:
            return np.asarray((tokens > self._first) & self._is_in(tokens - 1, _DETERMINERS))

        def is_modifier(tokens: NDArray[Any]) -> NDArray[Any]:
            is_adverb = self._is_adverb(tokens) & ~self._is_trait(tokens)
            is_finite_verb = is_verb(tokens) & ~follows_determiner(tokens)
            return np.asarray(self._is_content(tokens) & ~is_adverb & ~is_finite_verb)

        starts = self._extend_left(self._starts, is_modifier)
        is_whole = follows_determiner(starts) | self._starts_clause(starts)
        has_trait = (starts < self._starts) & self._is_trait(self._starts - 1)
        return np.where(is_whole, starts, self._starts - has_trait)

    def _starts_clause(self, tokens: NDArray[Any]) -> NDArray[Any]:
        return np.asarray((tokens == self._first) | ~self._is_alpha(tokens - 1))

    def _follows_verb(self, starts: NDArray[Any], is_judged: NDArray[Any]) -> NDArray[Any]:
        """Return whether `starts` begin objects: "hated Pell", "fond of Pell", not "said Pell"."""
        before = starts - 1
        is_governing = self._is_content(before) & ~self._is_adverb(before)
        is_governing |= self._is_in(before, _PREPOSITIONS)
        is_governing &= (starts > self._first) & ~self._is_in(before, _SPEECH_VERBS)
        return np.asarray((is_judged | is_governing) & ~self._is_in(starts, _SUBJECTS))

    def _find_preceding_verbs(self, starts: NDArray[Any]) -> NDArray[Any]:
        starts_with_letter = self._compile_test(lambda word: word[0].isalpha())
        return np.array([self._extend_left(starts, starts_with_letter), starts])

    def _is_insult(self, nouns: NDArray[Any]) -> NDArray[Any]:
        """Return whether `nouns` complete a verbless vocative: "You brute!", "you dear thing,"."""
        is_you = self._is_in(self._starts, {"you"}) & self._starts_clause(self._starts)
        ends_clause = (nouns[1] == self._last) | ~self._is_alpha(nouns[1])
        return np.asarray(is_you & (nouns[1] > nouns[0]) & ends_clause)

    def _find_content_words(self, starts: NDArray[Any]) -> NDArray[Any]:
        limits = np.minimum(self._last, starts + MAX_NOUN_PHRASE_LENGTH)
        stops = _advance_while(
            starts, limits, lambda tokens: self._is_content(tokens) | self._is_in(tokens, {"and"})
        )
        return np.array([starts, stops])

    def _parse_predicates(self) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
        """Return the predicate after each mention, whether it is an action, and whether passive.

        The others describe the subject: "Pell was KIND", "Pell, A KIND MAN".
        """
        has_comma = (self._stops + 1 < self._last) & self._is_in(self._stops, {","})
        starts, copulas = self._stops + has_comma, _BE | {"'s"}
        is_apposition = has_comma & self._is_in(starts, {"a", "an", "the", "that"})
        is_auxiliary = self._compile_test((copulas | _BEFORE_VERB).__contains__)
        is_copula = self._compile_test(copulas.__contains__)
        verbs = np.where(is_apposition, starts, _advance_while(starts, self._last, is_auxiliary))
        has_copula = _advance_while(starts, verbs, lambda tokens: ~is_copula(tokens)) < verbs
        is_progressive = self._compile_test(lambda word: word.endswith("ing"))(verbs)
        is_action = ~is_apposition & (~has_copula | (is_progressive & ~self._is_trait(verbs)))
        # "was robbed" and "was cruelly beaten", but not "was wicked"
        heads = verbs + self._is_adverb(verbs)
        is_participle = self._compile_test(lambda w: w.endswith(("ed", "en")) and "-" not in w)
        is_passive = ~is_apposition & ~is_action & is_participle(heads) & ~self._is_trait(heads)
        clauses = np.select(
            [is_action, is_apposition | is_passive],
            [self._find_clauses(verbs, frozenset()), self._find_clauses(verbs, _PREPOSITIONS)],
            self._find_clauses(verbs, _PREPOSITIONS - {"as"}),
        )
        return clauses, is_action, is_passive

    def _find_clauses(self, starts: NDArray[Any], stop_words: frozenset[str]) -> NDArray[Any]:
        """Return the spans from `starts` to a clause boundary or one of `stop_words`.

        The commas of a list are included: "kind, brave man".
        """
        limits = np.minimum(self._last, starts + MAX_PHRASE_LENGTH)
        is_boundary = self._compile_test((stop_words | _CONNECTIVES).__contains__)

        def is_inside(tokens: NDArray[Any]) -> NDArray[Any]:
            precedes_trait = (tokens + 1 < limits) & self._is_trait(tokens + 1)
            is_list_comma = self._is_in(tokens, {","}) & precedes_trait
            return np.asarray(~is_boundary(tokens) & (self._ends_in_letter(tokens) | is_list_comma))

        return np.array([starts, _advance_while(starts, limits, is_inside)])


def find_negated(document: Document) -> Iterator[int]:
    lower = document.lower
    for index in document.find_tokens(_NEGATIONS):
        if lower[index + 1 : index + 2] not in (["only"], ["doubt"]):
            for governed in range(index + 1, min(len(lower), index + 1 + MAX_NEGATION_SCOPE)):
                if not lower[governed][-1].isalpha() or lower[governed] in ("but", "and"):
                    break
                yield governed


def find_words(document: Document, tokens: range) -> list[range]:
    return [range(index, index + 1) for index in tokens if _is_content_word(document.lower[index])]


def is_formal(name: str) -> bool:
    parts = load_language("en").names.parse_name(name)
    return bool(parts.title) and parts.rank != "kin" and bool(parts.surname or not parts.given)


RULES = PortrayalRules(
    find_words,
    lambda *arguments: _PhraseParser(*arguments).find_phrases(),
    find_negated,
    load_word_list("en", "mild"),
    grades={word: float(grade) for word, grade in load_word_table("en", "grades")},
    deed_words=read_graded_classes("en", "deeds"),
    pity_words=frozenset({"poor"}),
    perception_verbs=load_word_list("en", "perception_verbs"),
    conjunctions=frozenset({"and"}),
    is_formal=is_formal,
    hedges=load_word_list("en", "hedges"),
    occupation_fields={
        word: frozenset(words.split())
        for _, words in load_word_table("en", "occupation_fields")
        for word in words.split()
    },
    figurative_occupations=load_word_list("en", "figurative_occupations"),
    find_phrase_subjects=find_phrase_subjects,
    format_occupation=format_occupation,
)
