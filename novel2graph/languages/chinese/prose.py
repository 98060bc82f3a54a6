"""Chinese tokenization and quotation detection. A token is one simplified character."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from string import ascii_uppercase
from typing import Any

from novel2graph.languages.chinese.vocabulary import load_words
from novel2graph.languages.prose import Quotation, TokenizationRules, Tokens

# OpenCC needs a whole word to choose between 著 and 着; in a novel it is nearly always the latter.
_CHARACTER_NORMALIZATION = dict(zip(",.!?:;「」『』著妳", "，。！？：；“”‘’着你", strict=True))
_CHARACTER_NORMALIZATION |= dict.fromkeys("•‧・∙⋅●", "·")
_SYLLABLES = load_words("foreign_syllables") | set(ascii_uppercase)
_DOT = re.compile(r"[.．﹒=＝\-－](?=\w)")
_SENTENCE_END = re.compile(r"(?:[。．！？﹗﹖!?]|\.(?!\d))[\s。．！？!?…]*[”」’』\"）)]*\s*")
_QUOTATION_MARK = re.compile('[“”"]')
_UNMARKED_SPEECH = re.compile("(?<=[曰道说问]：)[^。！？]+[。！？]?")
_TERMINATORS = "。！？"
MAX_QUOTED_NAME_LENGTH = 8


@cache
def _load_converter() -> Any:
    from opencc import OpenCC

    return OpenCC("t2s")


@cache
def normalize_token(character: str) -> str:
    for variant in (unicodedata.normalize("NFKC", character), character):
        if (
            len(
                converted := _CHARACTER_NORMALIZATION.get(variant)
                or _load_converter().convert(variant)
            )
            == 1
        ):
            return converted
    return character


def simplify_text(text: str) -> str:
    """Return `text` in simplified characters, with the same length so that offsets stay valid."""
    return "".join(map(normalize_token, text))


def find_name_dots(paragraph: str) -> list[int]:
    """Return the offsets in `paragraph` of the full stops and hyphens within names: 玛丽．格林.

    A paragraph that ends its sentences with such a stop has none.
    """
    if "。" not in paragraph and paragraph.rstrip('”」" ').endswith((".", "．")):
        return []
    offsets = (dot.start() for dot in _DOT.finditer(paragraph, 1))
    return [
        offset
        for offset in offsets
        if normalize_token(paragraph[offset - 1]) in _SYLLABLES
        and normalize_token(paragraph[offset + 1]) in _SYLLABLES
    ]


def find_sentence_starts(paragraph: str) -> Iterator[int]:
    dots = set(find_name_dots(paragraph))
    ends = (end for end in _SENTENCE_END.finditer(paragraph) if end.start() not in dots)
    return (end.end() for end in ends if end.end() < len(paragraph))


def find_quotations(tokens: Tokens) -> list[Quotation]:
    text = "".join(tokens.words)
    if not _QUOTATION_MARK.search(text):
        speeches = (_UNMARKED_SPEECH.finditer(text, p.start, p.stop) for p in tokens.paragraphs)
        return [Quotation(range(*speech.span())) for matches in speeches for speech in matches]
    return [
        quotation
        for paragraph in tokens.paragraphs
        for quotation in _pair_marks(text, paragraph)
        if _is_speech(text, quotation.tokens, paragraph)
    ]


def _pair_marks(text: str, paragraph: range) -> Iterator[Quotation]:
    opening = None
    for mark in _QUOTATION_MARK.finditer(text, paragraph.start, paragraph.stop):
        token_index = mark.start()
        is_after_tag = text[token_index - 1] == "："
        if opening is None:
            opening = token_index if mark[0] != "”" or is_after_tag else None
        elif not is_after_tag:
            yield Quotation(range(opening, token_index + 1))
            opening = None
        else:
            # A tag opens a new quotation, so the previous one lacks its closing mark.
            end = max(text.rfind(stop, opening, token_index) for stop in _TERMINATORS)
            if end > opening:
                yield Quotation(range(opening, end + 1))
            opening = token_index
    if opening is not None:
        yield Quotation(range(opening, paragraph.stop), is_unclosed=True)


def _is_speech(text: str, quote: range, paragraph: range) -> bool:
    """Return whether `quote` is speech, not a quoted nickname or term: 人称“及时雨”."""
    if quote.start == paragraph.start or text[quote.start - 1] == "：":
        return True
    content = text[quote.start + 1 : quote.stop - 1]
    return len(content) > MAX_QUOTED_NAME_LENGTH or not content.isalnum()


RULES = TokenizationRules(
    re.compile(r"([^\s\u200b_*])"), list, normalize_token, find_sentence_starts, find_quotations
)
