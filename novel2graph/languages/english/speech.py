"""English rules for speech tags, letters and title nouns."""

import re
from collections.abc import Iterator
from typing import cast

from novel2graph.document import Document
from novel2graph.languages import load_word_list, load_word_table
from novel2graph.languages.english.clauses import (
    NOUNS,
    VERBS,
    WORD_CLASSES,
    find_phrase_start,
    find_phrases,
    get_syntactic_role,
)
from novel2graph.languages.english.quotations import MARK_STYLES
from novel2graph.languages.english.singular_they import find_next_pronoun
from novel2graph.languages.speech import SpeechRules
from novel2graph.model import Gender

TITLES = {variant: canonical for variant, canonical, *_ in load_word_table("en", "titles")}
TITLES_BY_KINSHIP_TERM = {
    noun: titles.split() for noun, titles in load_word_table("en", "relative_titles")
}
TITLE_GENDERS: dict[str, Gender] = {
    variant: cast(Gender, gender)
    for variant, _, _, gender in load_word_table("en", "titles")
    if gender != "unknown"
} | {"mx": "nonbinary"}


def _load_signs(expected: str) -> frozenset[str]:
    rows = load_word_table("en", "speech_signs")
    return frozenset(word for word, category in rows if category == expected)


ANSWER_WORDS, CONTINUATION_WORDS, CLOSING_WORDS = map(
    _load_signs, ("answer", "addition", "farewell")
)
INTRODUCTION_PATTERN = re.compile(
    r"""\b(?:my\ name\ (?:is|'s|was) | (?:call|called|calls|named|christened)\ (?:me|myself)
      | i\ am | my\ (?:\w+\ )?name\ of
      | i\ (?:(?!s?he\ |they\ |who\ )\S+\ )*(?:assumed|adopted|took|went\ by)
        \ the\ (?:\w+\ and\ )?(?:name|title)\ of)(?:\ [“‘"'])?$""",
    re.VERBOSE,
)
MAX_INTRODUCTION_LENGTH = 30  # Tokens
NAMING_PHRASES = frozenset(
    [
        "'s name is",
        "'s name was",
        "'s real name is",
        "is called",
        "was called",
        "is named",
        "was named",
    ]
)
ELDER_TERMS = {
    term: relation
    for term, relation, _ in load_word_table("en", "kin_names")
    if relation in ("mother", "father", "grandmother", "grandfather")
}
CAPTION_PATTERN = re.compile(
    r"""(?P<before>[^,:;]+?)['’]s\ (?:journal|diary|narrative|story|pov|point\ of\ view)
      \W*(?:continued\W*)?$
    | (?:extract\w*\ from\ )?(?:the\ )?(?:letter,|letter\ from|(?:journal|diary|narrative)\ of)
      \ (?P<after>.+?)(?:\ to\ .*|\W*)$
    | (?P<sender>[^,:;]+?)(?:,?\ in\ continuation\b|(?-i:\ TO\ [A-Z]))""",
    re.IGNORECASE | re.VERBOSE,
)
LETTER_TITLE_PATTERN = re.compile(r"\bletter [\dIVXLC]+\b", re.IGNORECASE)
MAX_VERB_DISTANCE = 6  # Tokens after a quotation: “Who?” Mrs. Ivy Pell at last asked.
MAX_GREETING_LENGTH = 7
MAX_CLOSING_LENGTH = 16


def find_trailing_tag(document: Document, narration: range) -> range:
    """Return the tag that opens `narration`, or an empty range.

    Tags: “Go,” Ann smiled. “Who?” Ann asked. Not a tag: “Go.” Ann asked for tea.
    """
    clause = range(
        narration.start, min(narration.stop, document.get_sentence(narration.start).stop)
    )
    last, opening = document.words[narration.start - 1], document.words[narration.start]
    ending = document.words[narration.start - 2] if last in MARK_STYLES else last
    has_verb = any(
        document.lower[token_index] in VERBS for token_index in clause[:MAX_VERB_DISTANCE]
    )
    is_same_sentence = opening.islower() or opening in (",", "—")
    if has_verb:
        return clause if is_same_sentence or ending != "." else range(0)
    is_new_clause = opening == "—" or WORD_CLASSES.get(opening) in ("joint", "lesser")
    return clause if (is_same_sentence or ending == ",") and not is_new_clause else range(0)


def find_leading_tag(document: Document, narration: range) -> range:
    """Return the tag that ends `narration`, or an empty range: Ann turned and said, “Go.”"""
    last = narration[-1]
    clause = range(max(narration.start, document.get_sentence(last).start), narration.stop)
    if document.words[last] in ".!?":
        return range(0)
    verbs = [token_index for token_index in clause if document.lower[token_index] in VERBS]
    return range(clause.start, verbs[-1] + 1) if verbs else range(0)


def find_tag_types(document: Document, tag: range) -> Iterator[str]:
    words = document.lower[tag.start : tag.stop]
    for word, after in zip(words, [*words[1:], ""], strict=True):
        yield from VERBS.get(word, ())
        if (word, after) == ("went", "on") or word == "again":
            yield "resume"
        if word == "to" and after in ("himself", "herself", "myself"):
            yield "aside"


def find_speech_acts(document: Document, turn: range) -> Iterator[str]:
    first = next(
        (token_index for token_index in turn if document.words[token_index][0].isalnum()),
        turn.start,
    )
    ending = document.words[max(turn.start, turn.stop - 2) : turn.stop]
    if "?" in ending:
        yield "question"
    if "—" in ending or "..." in ending:
        yield "interruption"
    if document.lower[first] in ANSWER_WORDS:
        yield "answer"
    if document.lower[first] in CONTINUATION_WORDS or document.words[first].islower():
        yield "continuation"


def has_title(noun: str, name: str) -> bool:
    words = name.lower().replace(".", "").split()
    title = TITLES.get(noun)
    return words[-1] == noun or (title is not None and TITLES.get(words[0]) == title)


def is_compatible_relative(noun: str, possessor: str, name: str) -> bool:
    words = name.lower().replace(".", "").split()
    return (
        words[0] in TITLES_BY_KINSHIP_TERM.get(noun, ())
        and words[-1] == possessor.lower().split()[-1]
    )


def is_role_phrase(phrase: str) -> bool:
    """Return whether "the" and `phrase` can identify one unnamed person throughout a book."""
    *modifiers, noun = phrase.split()
    if noun in load_word_list("en", "generic_nouns"):
        return noun in NOUNS and any(word not in ("young", "little", "other") for word in modifiers)
    return noun in NOUNS or not noun.endswith("s")


def is_sibling_cue(document: Document, tokens: range) -> bool:
    before = document.lower[max(0, tokens.start - 2) : tokens.start]
    return before[-1:] == ["our"] or not {"brother", "sister", "twin"}.isdisjoint(before)


def is_self_introduction(document: Document, name: range) -> bool:
    start = max(document.get_sentence(name.start).start, name.start - MAX_INTRODUCTION_LENGTH)
    before = document.lower[start : name.start]
    return (
        not {"i", "me", "my", "myself"}.isdisjoint(before)
        and document.lower[name.stop : name.stop + 1] != ["'s"]
        and bool(INTRODUCTION_PATTERN.search(" ".join(before)))
    )


def parse_caption_author(caption: str) -> str | None:
    match = CAPTION_PATTERN.match(caption)
    return match and (match["before"] or match["after"] or match["sender"])


def is_letter_opening(document: Document, paragraph: range) -> bool:
    words = document.lower[
        paragraph.start : min(paragraph.stop, paragraph.start + MAX_GREETING_LENGTH)
    ]
    greeting = words[1:] if words[0] == "my" else words
    if len(greeting) < 3 or greeting[0] not in ("dear", "dearest"):
        return False
    is_person = (
        greeting[1] in NOUNS
        or document.words[paragraph.start + 1 + (words[0] == "my")][0].isupper()
    )
    return is_person and not {",", ":", "—"}.isdisjoint(greeting)


def is_letter_closing(document: Document, paragraph: range) -> bool:
    last = document.lower[
        max(paragraph.start, paragraph.stop - MAX_CLOSING_LENGTH) : paragraph.stop
    ]
    is_signature = len(paragraph) <= 4 and document.words[paragraph.start][0].isupper()
    return is_signature or not CLOSING_WORDS.isdisjoint(last)


RULES = SpeechRules(
    find_phrases=find_phrases,
    find_phrase_start=find_phrase_start,
    get_syntactic_role=get_syntactic_role,
    find_trailing_tag=find_trailing_tag,
    find_leading_tag=find_leading_tag,
    find_tag_types=find_tag_types,
    nested_quote_marks=frozenset(MARK_STYLES),
    find_speech_acts=find_speech_acts,
    pause_words=_load_signs("silence"),
    has_title=has_title,
    is_compatible_relative=is_compatible_relative,
    is_self_introduction=is_self_introduction,
    parse_caption_author=parse_caption_author,
    is_letter_opening=is_letter_opening,
    is_letter_closing=is_letter_closing,
    stage_directions=_load_signs("direction"),
    default_narrator_name="Narrator",
    find_next_pronoun=find_next_pronoun,
    title_genders=TITLE_GENDERS,
    noun_genders=NOUNS,
    elder_terms=ELDER_TERMS,
    naming_phrases=NAMING_PHRASES,
    generic_nouns=load_word_list("en", "generic_nouns"),
    relational_nouns=load_word_list("en", "relational_nouns"),
    is_role_phrase=is_role_phrase,
    is_sibling_cue=is_sibling_cue,
    is_letter_title=lambda title: bool(LETTER_TITLE_PATTERN.search(title)),
    sluglines=_load_signs("slugline"),
    transitions=_load_signs("transition"),
    anonymous_labels=_load_signs("anonymous"),
    non_sender_labels=_load_signs("field"),
)
