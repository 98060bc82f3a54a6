"""The language-specific interface of tokenization, sentence splitting and quotation detection."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Tokens(NamedTuple):
    words: Sequence[str]
    starts: Sequence[int]
    ends: Sequence[int]
    paragraphs: Sequence[range]


class Quotation(NamedTuple):
    """A quoted span, flagged if it continues in the next paragraph's first quotation."""

    tokens: range
    is_unclosed: bool = False


@dataclass(frozen=True)
class TokenizationRules:
    token_pattern: re.Pattern[str]  # Its only group is the whole token.
    # Partitions a paragraph into recurring strings, whose tokens do not depend on their context.
    split_chunks: Callable[[str], list[str]]
    normalize_token: Callable[[str], str]  # Normalizes the typographic variants of a token.
    find_sentence_starts: Callable[[str], Iterable[int]]  # Offsets in a paragraph, after the first.
    find_quotations: Callable[[Tokens], list[Quotation]]
