"""Extraction of descriptive phrases from Chinese sentences."""

import re
from collections.abc import Iterator

from novel2graph.document import Document
from novel2graph.languages.chinese import occupations
from novel2graph.languages.chinese.clauses import get_clause_prefix, get_syntactic_role
from novel2graph.languages.chinese.gender import find_gender_evidence
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.chinese.vocabulary import (
    build_alternation,
    build_trie_pattern,
    load_words,
)
from novel2graph.languages.passages import read_word_weights
from novel2graph.languages.portrayal import PortrayalRules, Slot, Traits, vectorize_finder

CONTENT_TAGS = frozenset(["a", "ad", "an", "i", "l", "n", "z"])  # Adjectives, idioms and nouns.
MAX_NEGATION_SCOPE = 2


def _build_class_pattern(*names: str) -> str:
    return build_alternation(load_words("portrayal", *names))


_EPITHET = re.compile(r"\w{2,4}(?=的$)")
_INSULT = re.compile(rf"这个?\w{{1,5}}(?!\w)|{_build_class_pattern('insult')}")
_POSSESSED = re.compile(r"[的之]?(\w{0,6})")
_PREDICATE = re.compile(
    rf"(?:其人|这个?人)?(?P<adverbs>{_build_class_pattern('adverb')}*)"
    rf"(?:(?P<passive>{_build_class_pattern('passive')}|为(?=\w+所))|"
    rf"(?P<linked>不?{_build_class_pattern('be', 'degree')}+))?"
    r"(?P<rest>\w{0,10})"
)
_NEGATION = re.compile(build_trie_pattern(load_words("portrayal", "affirming", "negation")))
_NEGATION_SCOPE = re.compile(rf"\w{{1,{MAX_NEGATION_SCOPE}}}")


def find_phrases(
    document: Document, mention: range, window: range, traits: Traits
) -> Iterator[tuple[Slot, range]]:
    text = segment_document(document).text
    if epithet := _find_epithet(document, mention, window, traits):
        yield "called", epithet
    role = get_syntactic_role(document, mention, "third")
    if role == "owner":
        if possessed := _POSSESSED.match(text, mention.stop, window.stop):
            yield "has", range(*possessed.span(1))
    elif role in ("subject", "inner"):
        yield from _parse_predicate(text, mention.stop, window, traits)
    elif text[mention.start - 1] != "被":
        verb = get_clause_prefix(document, mention.start)[-3:]
        yield "undergoes", range(max(window.start, mention.start - len(verb)), mention.start)


def _find_epithet(document: Document, mention: range, window: range, traits: Traits) -> range:
    """Return the epithet of `mention`: 善良的小翠, 逆贼王平, 王平老贼, 你这畜生."""
    text = segment_document(document).text
    if insult := _INSULT.match(text, mention.stop, window.stop):
        return range(*insult.span())
    start = max(window.start, mention.start - 5)
    if text[mention.start - 1] == "的" and (
        described := _EPITHET.search(text, start, mention.start)
    ):
        return range(*described.span())
    word = text[max(start, mention.start - 2) : mention.start]
    is_epithet = len(word) == 2 and (word in traits or word[1] in "贼臣")
    return range(mention.start - 2, mention.start) if is_epithet else range(0)


def _parse_predicate(
    text: str, start: int, window: range, traits: Traits
) -> Iterator[tuple[Slot, range]]:
    """Yield the slot and tokens of the predicate at `start`. 是 is optional: 小翠心地善良."""
    if match := _PREDICATE.match(text, start, window.stop):
        rest, tokens = match["rest"], range(match.end("adverbs"), match.end())
        if match["passive"]:
            yield "undergoes", tokens
        elif match["linked"] or (rest[:2] in traits and "道" not in rest) or rest[:4] in traits:
            yield "is", tokens
        else:
            yield "does", tokens


def find_negated(document: Document) -> Iterator[int]:
    text, negations = segment_document(document).text, load_words("portrayal", "negation")
    for match in _NEGATION.finditer(text):
        if match[0] in negations and (scope := _NEGATION_SCOPE.match(text, match.end())):
            yield from range(*scope.span())


def find_words(document: Document, tokens: range) -> Iterator[range]:
    """Yield the content words of two or more characters in `tokens`.

    A single character is too often part of a name or of an out-of-vocabulary word.
    """
    segmented = segment_document(document).words
    for index in tokens:
        word, tag = segmented.get(index, ("", ""))
        if len(word) > 1 and tag in CONTENT_TAGS:
            yield range(index, index + len(word))


RULES = PortrayalRules(
    find_words,
    vectorize_finder(find_phrases),
    find_negated,
    load_words("portrayal", "mild"),
    find_gender_evidence,
    grades=read_word_weights("zh", "grades"),
    hedges=occupations.HEDGES,
    figurative_occupations=occupations.FIGURATIVE_NOUNS,
    find_phrase_subjects=occupations.find_phrase_subjects,
    get_occupation_noun=occupations.get_occupation_noun,
    format_occupation=occupations.format_occupation,
)
