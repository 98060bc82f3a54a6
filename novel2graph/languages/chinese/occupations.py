"""Chinese occupation phrases, and the mentions of whom they are said."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from novel2graph.document import AnnotatedDocument, Document, Mention, RecognizedEntities
from novel2graph.languages.chinese.clauses import get_syntactic_role
from novel2graph.languages.chinese.lineage import NAMING_VERB
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.chinese.vocabulary import (
    build_alternation,
    build_trie_pattern,
    load_words,
)

MAX_TOPIC_DISTANCE = 40  # Tokens from a subject to a later clause that omits it.
MAX_PREFIX_LENGTH = 16  # Tokens of a predicate before its phrase.
OCCUPATION_NOUNS = load_words("occupations", "office", "servant", "trade", "figurative")
FIGURATIVE_NOUNS = load_words("occupations", "figurative")
HEDGES = load_words("occupations", "hedge")
_SERVANTS = load_words("occupations", "servant")


def _build_class_pattern(*names: str) -> str:
    return build_alternation(load_words("occupations", *names))


_MODIFIERS = rf"{_build_class_pattern('modifier')}+$"
_NAME_LINK = rf"(?:，?(?:{NAMING_VERB}|姓)|，?乃|，叫|，就是)?"
_COPULA = (
    rf"(?:[现曾原本就正便也却已还只又新今后]|如今|现在|后来|已经|其实|原来|一直|在\w{{2,6}}?)*"
    rf"{_build_class_pattern('copula')}[了过着上到]*[^\W的之为首]{{0,6}}?(?:\w{{0,4}}的)?[大小老]?$"
)
_PREDICATE_END = r"(?:之职|出身)?[也了的呢啊]?\W"


def find_role_phrases(entities: RecognizedEntities) -> Iterator[tuple[int, range]]:
    """Yield the first token of each occupation noun in `entities`, and its whole phrase.

    The phrase includes a department, a place or a master: 兵部尚书, 青州太守, 小翠的丫鬟.
    """
    text = segment_document(entities.document).text
    names = {span.tokens.stop: span for span in entities.spans}
    find_modifiers = re.compile(_MODIFIERS).search
    for match in re.finditer(build_trie_pattern(OCCUPATION_NOUNS), text):
        start = head = match.start()
        if any(stop in names for stop in range(head + 1, match.end())):
            continue  # The 公主 of 王相公主意.
        if modifiers := find_modifiers(text, max(0, head - 6), head):
            start = modifiers.start()
        has_genitive = text[start - 1] in "的之"
        if name := names.get(start - has_genitive):
            is_master = has_genitive and match[0] in _SERVANTS
            start = name.tokens.start if name.type != "PER" or is_master else start
        yield head, range(start, match.end())


def find_phrase_subjects(
    annotated: AnnotatedDocument, head: int, phrase: range
) -> Iterator[tuple[Mention, str]]:
    """Yield the mention in `annotated` of whom `phrase` is said, and the construction."""
    text, mentions = segment_document(annotated.document).text, annotated.mentions_by_token
    link = re.compile(_NAME_LINK).match(text, phrase.stop)
    index = link.end() if link else phrase.stop
    named = mentions.get(index) if text[phrase.start - 1] != "为" else None
    if named and named.kind == "name" and named.tokens.start == index:
        yield named, "apposition" if index == phrase.stop else "naming"
    elif re.compile(_PREDICATE_END).match(text, phrase.stop):
        start = max(0, phrase.start - MAX_PREFIX_LENGTH)
        if copula := re.compile(_COPULA).search(text, start, phrase.start):
            yield from _find_predicate_subject(annotated, copula.start())


def _find_predicate_subject(
    annotated: AnnotatedDocument, verb: int
) -> Iterator[tuple[Mention, str]]:
    """Yield the subject of the predicate at the token `verb`, which may be in an earlier clause."""
    document, mentions = annotated.document, annotated.mentions
    text = segment_document(document).text
    if subject := annotated.mentions_by_token.get(verb - 1):
        is_appointed = text.endswith(
            tuple(load_words("occupations", "appointment")), 0, subject.tokens.start
        )
        yield subject, "appointment" if is_appointed else "copula"
    elif not text[verb - 1].isalpha():
        first, last = (
            bisect_left(mentions, token, key=lambda mention: mention.tokens.start)
            for token in (verb - MAX_TOPIC_DISTANCE, verb)
        )
        nearest = mentions[first:last][-1:]
        yield from ((each, "topic") for each in nearest if _is_topic(document, each, verb))


def _is_topic(document: Document, mention: Mention, verb: int) -> bool:
    """Return whether `mention` is a subject, or ends its clause: 有一人姓王名平，现任知县."""
    start, stop = mention.tokens.start, mention.tokens.stop
    return (
        document.quote_indices[start] == document.quote_indices[verb]
        and document.sentence_indices[start] == document.sentence_indices[verb]
        and (
            document.words[stop] == "，"
            or get_syntactic_role(document, mention.tokens, "third") == "subject"
        )
    )


def get_occupation_noun(document: Document, head: int, phrase: range) -> str:
    """Return the noun of `phrase`, which begins at the token `head`, in simplified script."""
    return segment_document(document).text[head : phrase.stop]


def format_occupation(annotated: AnnotatedDocument, head: int, phrase: range) -> str:
    """Return the text of `phrase` in the script of the book."""
    return annotated.document.get_text(phrase)
