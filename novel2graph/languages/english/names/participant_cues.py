"""Features that separate an English participant's name from a place, thing or allusion."""

import re
from collections.abc import Iterator

from novel2graph.document import Document
from novel2graph.languages import load_word_list
from novel2graph.languages.english.names.parts import ANIMAL_WORDS, normalise_word
from novel2graph.languages.names import ContextCue, LexicalCue

_WORDS_BEFORE: dict[ContextCue, str] = {
    "after_definite_article": "the",
    "after_quantifier": "a an two three some many several these those every any no all other",
    "after_possessive": "my his her our your their 's",
    "after_locative": "at in into inside near through aboard on",
    "after_directional": "to from towards toward",
    "after_of": "of",
    "after_with": "with",
    "after_simile": "like as than read",
    "exclaimed": "by thank o oh good great",
}
_CUES_BEFORE = {word: cue for cue, words in _WORDS_BEFORE.items() for word in words.split()}
_VERBS = frozenset("had would could did came went took sat stood felt knew thought saw".split())
_FUNCTION_WORDS = frozenset(
    "and or but to in at on of for with by from as that the a an is was has will".split()
)
_PLURAL_TITLES = ("misses ", "messrs ", "messieurs ", "mesdames ", "mm ", "captains ", "lords ")
_PLURAL_ENDING = re.compile(r"(?:[^s]s|men|folk)$")


def find_context_cues(document: Document, span: range) -> Iterator[ContextCue]:
    """Yield the cues in the words around `span`."""
    before, farther = (document.lower[span.start - n] if span.start >= n else "." for n in (1, 2))
    after, beyond, *_ = *document.lower[span.stop : span.stop + 2], ".", "."
    if before in _CUES_BEFORE:
        yield _CUES_BEFORE[before]
    if before == "the" and farther in _CUES_BEFORE and farther != "the":
        yield _CUES_BEFORE[farther]
    if after == "'s":
        yield "possessive"
    elif _is_speaker(document, span):
        yield "speaks"
    elif after in _VERBS or after.endswith("ed"):
        yield "before_verb"
    elif (beyond if after == "," else after) in ("who", "whom", "whose", "himself", "herself"):
        yield "before_person_relative"
    elif after.isalpha() and after not in _FUNCTION_WORDS and before in ("the", "a", "an"):
        yield "before_noun"
    start, end = document.get_span(span)
    if (
        document.book.text[start - 1 : start] in "_*“‘"
        and document.book.text[end : end + 1] in "_*”’"
    ):
        yield "is_emphasised"


def _is_speaker(document: Document, span: range) -> bool:
    """Return whether `span` is beside a speech verb in its own clause: "said the Key"."""
    quote = document.quote_indices[span.start]
    start = span.start - (document.lower[span.start - 1] == "the")
    around = (max(0, start - 1), *range(span.stop, min(span.stop + 2, len(document.words))))
    return any(
        document.lower[token] in load_word_list("en", "saying")
        and document.quote_indices[token] == quote
        and document.words[token - 1] != ","
        for token in around
    )


def find_lexical_cues(name: str) -> set[LexicalCue]:
    """Return what the word lists say of `name`."""
    key = " ".join(map(normalise_word, name.split()))
    last = key.rpartition(" ")[2]
    flags: dict[LexicalCue, bool] = {
        "is_stop_name": key in load_word_list("en", "not_people") or key.startswith(_PLURAL_TITLES),
        "is_kin_word": key in load_word_list("en", "kin_names"),
        "is_animal": last in ANIMAL_WORDS,
        "is_plural": bool(_PLURAL_ENDING.search(last)),
        "is_place_word": key in load_word_list("en", "places")
        or last in load_word_list("en", "place_words"),
        "is_demonym": not load_word_list("en", "peoples").isdisjoint(
            [last, last.removesuffix("s")]
        ),
    }
    return {cue for cue, is_set in flags.items() if is_set}
