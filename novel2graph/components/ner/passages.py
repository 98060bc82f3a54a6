"""Conversion of tokens to model input text, and of character offsets back to tokens."""

from bisect import bisect_left, bisect_right
from collections import Counter
from unicodedata import east_asian_width

from novel2graph.document import Document
from novel2graph.ml.tags import Passage
from novel2graph.model import Span


def build_passages(document: Document, spaced: bool = False) -> dict[range, Passage]:
    """Return each sentence of `document` as one line, without emphasis markup.

    If `spaced`, all tokens are separated by spaces. Punctuation-only sentences are omitted,
    because some models fail on them.
    """
    words = _truecase_words(document)
    passages = {}
    for sentence in document.sentences:
        text, spans = "", []
        for token in sentence:
            if text and (spaced or _has_leading_space(document, token)):
                text += " "
            spans.append(Span(len(text), len(text) + len(words[token])))
            text += words[token]
        if any(map(str.isalnum, text)):
            passages[sentence] = Passage(text, spans)
    return passages


def _truecase_words(document: Document) -> list[str]:
    """Return the words of `document`, with uppercase ones in their most frequent other casing.

    Models trained on news treat "VERY" and "IVY" as acronyms.
    """
    rarest_first = reversed(Counter(document.words).most_common())
    truecased = {word.upper(): word for word, _ in rarest_first if not word.isupper()}
    return [truecased.get(word, word) if len(word) > 1 else word for word in document.words]


def _has_leading_space(document: Document, token: int) -> bool:
    """Return whether whitespace precedes `token`. Between Chinese characters it is ignored."""
    gap = document.book.text[document.ends[token - 1] : document.starts[token]]
    return any(map(str.isspace, gap)) and east_asian_width(document.words[token][0]) not in (
        "W",
        "F",
    )


def find_overlapping_words(passage: Passage, start: int, end: int) -> range:
    """Return the indices of the words of `passage` that overlap characters `start` to `end`."""
    return range(
        bisect_right(passage.words, start, key=lambda word: word.end),
        bisect_left(passage.words, end, key=lambda word: word.start),
    )
