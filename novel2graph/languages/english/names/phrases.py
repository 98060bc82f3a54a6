"""Capitalised phrase detection, which excludes sentence-initial common words."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from novel2graph.document import Document
from novel2graph.languages import load_word_list
from novel2graph.languages.english.names.parts import (
    GIVEN_NAMES,
    PERSON_WORDS,
    RANK_INITIALS,
    TITLES,
    is_title_modifier,
    normalise_word,
)
from novel2graph.languages.names import Lexicon

MAX_PHRASE_TOKENS = 7
_ELIDED_PARTICLE = re.compile(r"(?:[dl]'|(?:al|el|de)-)[A-ZÀ-Þ]")
_CAPITAL_FORCING_MARKS = frozenset([*"\"“”‘'’`«„([:—!?.", "..."])
_PARTICLES = load_word_list("en", "particles")
_LEADING_PARTICLES = ("de", "du", "van", "von")
_OPENERS = load_word_list("en", "openers")
_NOUNS_BEFORE_OF = (
    load_word_list("en", "place_words") | load_word_list("en", "group_words") | set(PERSON_WORDS)
)
_CLOSING_QUOTES = {"“": "”", "‘": "’", '"': '"', "'": "'"}
MAX_NICKNAME_TOKENS = 3
_SETTING_PREPOSITIONS = frozenset(
    "in on at by last next that this every one until till since during before after".split()
)
_ENDEARMENT_SURNAMES = ("darling", "dear")
_NON_NAME_LETTERS = frozenset(["I", "O", "A"])


def build_surface_form(document: Document, tokens: range) -> str:
    """Return the surface form of `tokens`, with upper-case words in title case."""
    surface_form = ""
    for index in tokens:
        word = document.words[index]
        needs_space = surface_form and (
            document.starts[index] > document.ends[index - 1] or surface_form.endswith(".")
        )
        surface_form += " " * bool(needs_space) + (word.title() if _is_uppercase(word) else word)
    return surface_form


def _is_uppercase(word: str) -> bool:
    if word in RANK_INITIALS:
        return False
    return word.isupper() and len(word.rstrip(".")) > 1 and not re.fullmatch("[IVX]+", word)


def _is_time_or_location(word: str) -> bool:
    is_listed = word in load_word_list("en", "calendar") or word in load_word_list("en", "places")
    return is_listed and word not in GIVEN_NAMES


class Capitalisation:
    """Capitalisation statistics of a document, and the phrases that they delimit."""

    def __init__(self, document: Document, lexicon: Lexicon) -> None:
        self.document, self.lexicon = document, lexicon
        self.counts = Counter(document.words)
        words, lower = document.words, document.lower
        capitalised = {w for w in self.counts if w[0].isupper() or _ELIDED_PARTICLE.match(w)}
        capitalised -= _NON_NAME_LETTERS
        self.tokens = [index for index, word in enumerate(words) if word in capitalised]
        starts = {sentence.start for sentence in document.sentences}
        # At these indices any word would be capitalised, so the case is uninformative.
        self.forced_indices = {
            index
            for index in self.tokens
            if index in starts
            or words[index - 1] in _CAPITAL_FORCING_MARKS
            or _is_uppercase(words[index])
        }
        unforced_indices = [index for index in self.tokens if index not in self.forced_indices]
        self.unforced_counts = Counter(lower[index] for index in unforced_indices)
        self.unforced_bigrams = {tuple(lower[index : index + 2]) for index in unforced_indices}
        # The capitalised bigrams that occur other than after "In", "Last" and the like.
        self.free_bigrams = {
            tuple(lower[index : index + 2])
            for index in self.tokens
            if lower[index - 1] not in _SETTING_PREPOSITIONS
        }
        self.epithet_counts = Counter(
            (lower[index - 2], lower[index])
            for index in unforced_indices
            if lower[index - 1] == "the"
        )

    def is_common_word(self, word: str) -> bool:
        """Return whether `word` is a common word, which the document mostly has in lower case."""
        if self.counts[word]:
            return self.counts[word] > self.unforced_counts[word] / 4
        return not self.unforced_counts[word] and self.lexicon.get(word, 0) > 0.5

    def find_phrases(self) -> Iterator[range]:
        for run in self._find_runs():
            if self._is_label(run):
                run = run[2:]
            split_indices = [index for index in run[1:] if self._starts_new_name(index, run)]
            for start, stop in pairwise([run.start, *split_indices, run.stop]):
                phrase = self._trim_phrase(range(start, stop))
                is_bare_rank = len(phrase) == 1 and self.document.words[phrase[0]] in RANK_INITIALS
                if 0 < len(phrase) <= MAX_PHRASE_TOKENS and not is_bare_rank:
                    yield phrase

    def _is_label(self, run: range) -> bool:
        """Return whether `run` starts with a noun and a letter: Plan B, Room X."""
        if len(run) < 2 or len(self.document.words[run[1]].rstrip(".")) > 1:
            return False
        word = self.document.lower[run.start]
        is_personal = (
            word in TITLES or word in GIVEN_NAMES or word in PERSON_WORDS or word in _OPENERS
        )
        return self.lexicon.get(word, 0) > 0.9 and not is_personal and self.counts[word] < 30

    def _find_runs(self) -> Iterator[range]:
        words, sentence_indices = self.document.words, self.document.sentence_indices
        start = last = -1
        for index in self.tokens:
            if index <= last:
                continue
            if (
                last < 0
                or sentence_indices[index] != sentence_indices[last]
                or not self._is_same_phrase(last, index)
            ):
                if last >= 0:
                    yield range(start, last + 1)
                particle_indices = (
                    n for n in (index - 2, index - 1) if n >= 0 and words[n] in _LEADING_PARTICLES
                )
                start = next(
                    (n for n in particle_indices if _PARTICLES.issuperset(words[n:index])), index
                )
            last = self._skip_quoted_nickname(index)
        if last >= 0:
            yield range(start, last + 1)

    def _skip_quoted_nickname(self, index: int) -> int:
        """Return the index of Marsh if `index` is Owen in Owen “Big Tack” Marsh, else `index`."""
        window = self.document.words[index + 1 : index + MAX_NICKNAME_TOKENS + 4]
        closing_quote = _CLOSING_QUOTES.get(window[0]) if window else None
        if closing_quote not in window[2:-1]:
            return index
        length = window.index(closing_quote, 2)
        end = index + length + 2
        is_capitalised = all(
            word[0].isupper() or word == "the" for word in (*window[1:length], window[length + 1])
        )
        first_word, last_word = self.document.lower[index], self.document.lower[end]
        is_named = (
            first_word in GIVEN_NAMES or first_word in TITLES or index not in self.forced_indices
        )
        is_name = (
            is_capitalised
            and (is_named or not self.is_common_word(first_word))
            and last_word not in (*_OPENERS, "i")
            and self.document.ends[index] < self.document.starts[index + 1]
            and self.document.sentence_indices[index] == self.document.sentence_indices[end]
        )
        return end if is_name else index

    def _is_same_phrase(self, last: int, index: int) -> bool:
        if index - last > 3:
            return False
        words, lower = self.document.words, self.document.lower
        between = lower[last + 1 : index]
        if lower[last] == "mis" and between in (["'"], ["’"]):
            return True
        if words[last] in RANK_INITIALS and not between:
            return True
        if between in (["of"], ["of", "the"]):  # the Duke of Kent, but not Ann of Kent
            title = TITLES.get(lower[last])
            return title.rank == "noble" if title else lower[last] in _NOUNS_BEFORE_OF
        if between == ["the"]:  # Eric the Red, but not "told Ann the Hatter was mad"
            epithet = (
                2 * self.epithet_counts[lower[last], lower[index]]
                > self.unforced_counts[lower[index]]
            )
            return epithet and not self.is_common_word(lower[last])
        if len(words[last]) == 2 and words[last][1] == "." and self.counts[lower[index]] > 20:
            return False  # It was Mr. B. That was all.
        same_case = (
            _is_uppercase(words[last]) == _is_uppercase(words[index])
            or "." in words[last] + words[index]
        )
        return _PARTICLES.issuperset(between) and same_case

    def _starts_new_name(self, index: int, run: range) -> bool:
        """Return whether a new name starts at `index` in `run`: "On Monday Mr. Pell came"."""
        lower = self.document.lower
        follows_setting = index == run.start + 1 and _is_time_or_location(
            normalise_word(lower[index - 1])
        )
        if (
            follows_setting
            and normalise_word(lower[index]) in GIVEN_NAMES
            and self.unforced_counts[lower[index - 1]] > 3
        ):
            return True
        if self._follows_setting(index):
            return True
        if (
            lower[index] in _OPENERS
            and self.document.words[index][0].isupper()
            and lower[index] != "the"
        ):
            # "Ivy And Owen" is two names, but Mrs. Darling and Dr. No are one each.
            is_surname = (
                normalise_word(lower[index - 1]) in TITLES or lower[index] in _ENDEARMENT_SURNAMES
            )
            is_quoted = self.document.words[index - 1] in _CLOSING_QUOTES
            is_last = index == run[-1] and not _is_uppercase(self.document.words[index])
            return not (is_quoted or (is_surname and is_last))
        if index == run[-1]:
            return False
        title = TITLES.get(lower[index].rstrip("."))
        if not title or len(lower[index].rstrip(".")) == 1 or lower[index + 1] == "of":
            return False
        previous = normalise_word(lower[index - 1])
        return not (
            previous in TITLES
            or previous in ("the", "le", "la", *_CLOSING_QUOTES)
            or is_title_modifier(previous, normalise_word(lower[index]))
        )

    def _follows_setting(self, index: int) -> bool:
        """Return whether `index` follows a time or place: "In June Martin married"."""
        lower = self.document.lower
        if not 2 <= index < len(lower) - 1:
            return False
        setting, word = lower[index - 1 : index + 1]
        calendar = load_word_list("en", "calendar")
        is_clause_start = index - 2 in self.forced_indices or lower[index - 3] in (
            ",",
            ";",
            "and",
            "but",
            "that",
        )
        return (
            lower[index - 2] in _SETTING_PREPOSITIONS
            and (setting in calendar or setting in load_word_list("en", "places"))
            and is_clause_start
            and (setting, word) not in self.free_bigrams
            and word not in calendar
            and word not in load_word_list("en", "place_words")
            and (normalise_word(word) in GIVEN_NAMES or word not in self.lexicon)
            and lower[index + 1].isalpha()
        )

    def _trim_phrase(self, phrase: range) -> range:
        """Return `phrase` without leading common words ("Hence Cecil") or trailing particles."""
        lower = self.document.lower
        while phrase and (
            lower[phrase.start] in _OPENERS
            or lower[phrase.start] == "of"
            or (phrase.start in self.forced_indices and self._is_opener(phrase))
        ):
            phrase = phrase[1:]
        while phrase and self.document.words[phrase[-1]] in ("of", "the", *_PARTICLES):
            phrase = phrase[:-1]
        return phrase

    def _is_opener(self, phrase: range) -> bool:
        word, *rest = self.document.lower[phrase.start : phrase.start + 2]
        if len(phrase) == 1:
            if self.counts[word] or not self.is_common_word(word):
                return self.counts[word] > 20 * self.unforced_counts[word]
            precedes_verb = bool(rest) and (
                rest[0] in load_word_list("en", "saying") or rest[0].endswith("ed")
            )
            return word not in GIVEN_NAMES and not precedes_verb
        if self.document.words[phrase.start] in RANK_INITIALS or rest[0] in _CLOSING_QUOTES:
            return False
        if word.rstrip(".") in TITLES or (word, *rest) in self.unforced_bigrams:
            return False
        return self.is_common_word(word) and not (
            normalise_word(word) in GIVEN_NAMES and self.counts[word] < 9
        )
