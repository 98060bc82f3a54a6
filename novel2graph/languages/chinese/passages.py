"""The Chinese words that preselect passages for the passage model."""

import re
from collections.abc import Collection
from functools import lru_cache

from novel2graph.document import Document, ResolvedEntities
from novel2graph.languages.chinese.kin import is_term
from novel2graph.languages.chinese.lineage import TERMS, is_ambiguous_maiden_name
from novel2graph.languages.chinese.occupations import find_role_phrases
from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.languages.chinese.segments import segment_document
from novel2graph.languages.chinese.vocabulary import build_alternation, build_trie_pattern
from novel2graph.languages.passages import PassageRules, read_graded_classes, read_word_weights

TERM_PRIOR = 0.8  # Of a kinship term that `relation_words.txt` does not list.
_QUOTATION_MARKS = str.maketrans("“”‘’", "\"\"''")
_OWNED_TERM = re.compile(rf"[的之]({build_alternation(TERMS)})[^\W和与同跟]+")
_MARRYING_VERBS = ("娶", "娶了", "嫁给", "嫁给了", "嫁与", "嫁了")
_EVIDENCE_WORDS = read_graded_classes("zh", "evidence_words")


def find_words(document: Document, words: Collection[str]) -> dict[int, str]:
    """Return the longest of `words` at each token, except the 子 of 日子 and the like."""
    matches = _compile_words(frozenset(words)).finditer(segment_document(document).text)
    return {
        match.start(): match[0]
        for match in matches
        if match[0] not in TERMS or is_term(document.words, range(*match.span()))
    }


def is_bystander(entities: ResolvedEntities, mention: range, trigger: int) -> bool:
    """Return whether the term at `trigger` is unlikely to be about the character at `mention`.

    An unnamed relative may own the term (王林的嫂子带着女儿小兰) or be the spouse (娶了王林的
    女儿), and 王氏 may be another 王氏.
    """
    name = entities.mentions_by_token.get(mention.start)
    if name and is_ambiguous_maiden_name(entities, name):
        return True
    text = segment_document(entities.document).text
    if text.endswith(_MARRYING_VERBS, 0, mention.start):
        return text.startswith(("的", "之", "家"), mention.stop)
    match = _OWNED_TERM.fullmatch(text, mention.stop, trigger)
    return match is not None and match.end(1) not in entities.mentions_by_token


@lru_cache(maxsize=8)
def _compile_words(words: frozenset[str]) -> re.Pattern[str]:
    return re.compile(build_trie_pattern(words))


RULES = PassageRules(
    relation_words=dict.fromkeys(TERMS, TERM_PRIOR) | read_word_weights("zh", "relation_words"),
    conduct_words={word: n for words in _EVIDENCE_WORDS.values() for word, n in words.items()},
    evidence_words=_EVIDENCE_WORDS,
    clause_delimiters=frozenset("，；："),
    find_words=find_words,
    find_role_phrases=find_role_phrases,
    is_bystander=is_bystander,
    tokens_per_word=1.25,
    normalize_text=lambda text: simplify_text(text).translate(_QUOTATION_MARKS),
)
