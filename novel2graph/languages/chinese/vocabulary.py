"""Word lists as sets and as patterns."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby
from operator import itemgetter

from novel2graph.languages import load_word_table


@cache
def load_words(table: str, *classes: str) -> frozenset[str]:
    """Return the words of `classes` (default: all) in `table`, whose rows are (class, words)."""
    rows = (words for name, words in load_word_table("zh", table) if not classes or name in classes)
    return frozenset(word for words in rows for word in words.split())


def build_alternation(words: Iterable[str]) -> str:
    """Return a regular expression that matches the longest of `words`."""
    ordered = sorted(words, key=lambda word: (-len(word), word))
    # `re` tries each branch in turn, so one lookahead first rejects most positions.
    initials = re.escape("".join(sorted({word[0] for word in ordered})))
    return f"(?:(?=[{initials}])(?:{'|'.join(map(re.escape, ordered))}))"


def build_trie_pattern(words: Iterable[str]) -> str:
    """Return the equivalent of `build_alternation` that is faster as a whole pattern.

    >>> build_trie_pattern(["表妹", "表妹夫", "表哥", "娘"])
    '娘|表(?:哥|妹(?:夫)?)'
    """
    branches = []
    for initial, group in groupby(sorted(words), key=itemgetter(0)):
        suffixes = [word[1:] for word in group]
        rest = build_trie_pattern(filter(None, suffixes))
        quantifier = "?" if "" in suffixes else ""
        branches.append(re.escape(initial) + (rest and f"(?:{rest}){quantifier}"))
    return "|".join(branches)


def load_classes(table: str) -> dict[str, str]:
    """Return the class of each word in `table`, whose rows are (class, words)."""
    return {word: name for name, words in load_word_table("zh", table) for word in words.split()}
