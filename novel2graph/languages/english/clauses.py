"""English pronouns and person nouns, and their syntactic roles, found without a parser."""

from collections.abc import Iterator
from functools import lru_cache
from typing import cast

from novel2graph.document import NARRATION, Document
from novel2graph.languages import load_word_table
from novel2graph.languages.english.quotations import MARK_STYLES
from novel2graph.languages.speech import Phrase, ReferenceForm, SyntacticRole
from novel2graph.model import Gender

WORD_CLASSES = {row[0]: row[1] for row in load_word_table("en", "clause_words")}
VERBS = {row[0]: row[1:] for row in load_word_table("en", "speech_verbs")}
NOUNS = {word: cast(Gender, gender) for word, gender in load_word_table("en", "person_nouns")}
PRONOUNS = {
    word: (cast(ReferenceForm, form), cast(Gender, gender), part)
    for word, form, gender, part in load_word_table("en", "pronouns")
}
THEY_CASES = {
    "they": "subject", "them": "object", "their": "owner", "theirs": "oblique", "themself": "self"
}  # fmt: skip
POSSESSIVES = frozenset(["my", "your", "his", "her", "thy", "our", "their", "'s"])
# After "Ann,", these open a relative clause or continue a list.
NON_VOCATIVE_FOLLOWERS = frozenset(["who", "whom", "whose", "mr.", "mrs.", "miss"])
MAX_MODIFIERS = 3


@lru_cache(maxsize=1)  # Called for narrator name merging and again for attribution.
def find_phrases(document: Document) -> tuple[Phrase, ...]:
    return tuple(_generate_phrases(document))


def _generate_phrases(document: Document) -> Iterator[Phrase]:
    lower = document.lower
    nouns: dict[str, Gender] = dict.fromkeys(_find_tag_subject_nouns(document), "unknown")
    nouns |= NOUNS
    for token_index in document.find_tokens(PRONOUNS.keys() | nouns):
        word = lower[token_index]
        if word in PRONOUNS:
            form, gender, _ = PRONOUNS[word]
            yield Phrase(range(token_index, token_index + 1), form, gender, word, token_index)
        elif _get_word(document, token_index, 1) not in nouns:
            start, form = _find_determiner(document, token_index)
            if form != "bare" or word in NOUNS:
                first = start + (form == "owned")
                yield Phrase(range(first, token_index + 1), form, nouns[word], word, start)


def find_phrase_start(document: Document, name: range) -> int:
    before = _get_word(document, name.start, -1)
    if before in NOUNS or before == "the" or WORD_CLASSES.get(before) == "endearment":
        start, _ = _find_determiner(document, name.start - (before in NOUNS))
        return min(start, name.start - 1)
    return name.start


def get_syntactic_role(document: Document, tokens: range, form: ReferenceForm) -> SyntacticRole:
    before, after = _get_word(document, tokens.start, -1), _get_word(document, tokens.stop - 1, 1)
    if form in ("i", "you", "third"):
        word = document.lower[tokens.start]
        case = THEY_CASES.get(word) or PRONOUNS[word][2]
        if word == "her" and _is_content_word(after):
            return "owner"
        if case == "subject":
            return "inner" if WORD_CLASSES.get(before) == "lesser" else "subject"
        if case == "object":
            return _get_prepositional_role(before) or "object"
        if case != "any":
            return cast(SyntacticRole, case)
    elif after == "'s":
        return "owner"
    elif document.quote_indices[tokens.start] != NARRATION and (
        vocative := _get_vocative_role(document, tokens, form)
    ):
        return vocative
    return (
        _get_prepositional_role(before)
        or _get_subject_role(document, tokens, before, after)
        or "object"
    )


def _get_word(document: Document, token_index: int, step: int) -> str:
    """Return the word at `token_index` + `step`, or "." if that is outside the paragraph."""
    neighbour, paragraphs = token_index + step, document.paragraph_indices
    if 0 <= neighbour < len(paragraphs) and paragraphs[neighbour] == paragraphs[token_index]:
        return document.lower[neighbour]
    return "."


def _is_content_word(word: str) -> bool:
    is_closed_class = word in WORD_CLASSES and WORD_CLASSES[word] != "endearment"
    return word[0].isalnum() and not (is_closed_class or word in POSSESSIVES or word in PRONOUNS)


def _is_verb(word: str) -> bool:
    return word.endswith("ed") or word in VERBS or WORD_CLASSES.get(word) in ("auxiliary", "past")


def _find_tag_subject_nouns(document: Document) -> Iterator[str]:
    """Yield the subject nouns of speech tags in `document`: “Tickets,” said the ferrywoman."""
    for quote in document.quotes:
        match document.lower[quote.stop : quote.stop + 4]:
            case [verb, "the" | "my", noun, after] if verb in VERBS and not _is_content_word(after):
                if _is_content_word(noun) and not noun.endswith("ly"):
                    yield noun


def _find_determiner(document: Document, noun: int) -> tuple[int, ReferenceForm]:
    for distance in range(1, MAX_MODIFIERS + 2):
        word = _get_word(document, noun, -distance)
        if word in POSSESSIVES:
            return noun - distance, "owned"
        if (kind := WORD_CLASSES.get(word)) in ("definite", "indefinite"):
            return noun - distance, cast(ReferenceForm, kind)
        if not _is_content_word(word) or word in VERBS or word in NOUNS:
            break
    return noun, "bare"


def _get_prepositional_role(before: str) -> SyntacticRole | None:
    kind = WORD_CLASSES.get(before)
    return "goal" if kind == "goal" else "oblique" if kind == "preposition" else None


def _get_subject_role(
    document: Document, tokens: range, before: str, after: str
) -> SyntacticRole | None:
    """Return the subject role of `tokens`, or None if they are not a subject.

    Examples: Ann left. Then Ann, tired, left. “Go,” said Ann. He knew Ann had left.
    """
    if WORD_CLASSES.get(before) == "lesser":
        return "inner"
    if not before[0].isalnum() or WORD_CLASSES.get(before) == "joint":
        return "subject" if after[0].isalnum() or (after == "," and before != "and") else None
    second_before = _get_word(document, tokens.start, -2)
    if (before in VERBS and not second_before[0].isalnum()) or (
        second_before in MARK_STYLES and _is_verb(before)
    ):
        return "subject"
    if _is_verb(after):
        return "inner" if _is_verb(before) else "subject"
    return None


def _get_vocative_role(
    document: Document, tokens: range, form: ReferenceForm
) -> SyntacticRole | None:
    """Return the vocative role of `tokens`, or None: “Come, my dear Ann.” “Ann, come.” “Ann!”"""
    if form in ("definite", "indefinite") or _get_word(document, tokens.stop - 1, 1)[0].isalnum():
        return None
    if document.lower[tokens.start] in POSSESSIVES and document.lower[tokens.start] != "my":
        return None
    start = tokens.start
    while WORD_CLASSES.get(_get_word(document, start, -1)) == "endearment":
        start -= 1
    before, after = _get_word(document, start, -1), _get_word(document, tokens.stop - 1, 1)
    if before[0].isalnum():
        return None
    second_after = _get_word(document, tokens.stop - 1, 2)
    if after == "," and (
        second_after in NON_VOCATIVE_FOLLOWERS or not (second_after[0].isalnum() or before == ",")
    ):
        return "exclaimed"
    has_greeting = not {"dear", "dearest", "oh"}.isdisjoint(document.lower[start : tokens.stop])
    return "called" if "," in (before, after) or has_greeting else "exclaimed"
