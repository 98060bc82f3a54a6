"""English tokenization and sentence splitting."""

import re
from collections.abc import Iterator

from novel2graph.languages import load_word_list
from novel2graph.languages.english.quotations import find_quotations
from novel2graph.languages.prose import TokenizationRules

_ABBREVIATIONS = sorted(load_word_list("en", "abbreviations"))
_LETTER = r"[^\W_]"
_CLITIC = rf"(?i:s|ll|ve|re|d|m)(?!{_LETTER})"
_NEGATION = rf"(?i:n['’ʼ]t)(?!{_LETTER})"
_TOKEN = re.compile(
    rf"""(?=\S)(
      [a-z]++(?=[ \n,.;]) | [,;]                                        # The common cases first.
    | (?=[A-Z])(?:(?i:{"|".join(_ABBREVIATIONS)})|[A-HJ-Z])\.(?!\.)     # Mr.  J.
    | {_LETTER}++(?!(?<=[nN])['’ʼ][tT](?!{_LETTER}))
      (?:(?:[-‐‑]|['’ʼ](?!{_CLITIC})){_LETTER}++)*                      # One-Eye  d'Arblay
    | {_NEGATION} | {_LETTER}+?(?={_NEGATION})                                    # do + n't
    | (?<=[\w.])['’ʼ]{_CLITIC}
    | -{{2,}} | [—―]+ | \.{{2,}} | `` | ''(?!')
    | [^\s_*\u200b]
    )""",
    re.VERBOSE,
)
_CHARACTER_NORMALIZATION = str.maketrans("’ʼ‐‑", "''--")
_TOKEN_NORMALIZATION = {"’": "’", "``": "“", "''": "”", "–": "—", "…": "..."}
# Some files lose their apostrophes in conversion: "Ann s hat", "don t".
_TOKEN_NORMALIZATION |= {
    "s": "'s",
    "t": "n't",
    "ll": "'ll",
    "ve": "'ve",
    "m": "'m",
    "d": "'d",
    "re": "'re",
}
_CLOSING_MARKS = r"""_*"'“”„«»‘’)\]}"""
_SENTENCE_END = re.compile(
    rf"""
    [.!?](?<!\.\.)(?<!\.\ \.)
    (?: [{_CLOSING_MARKS}]*+\s++(?:[{_CLOSING_MARKS}]++\s++)?+(?![.!?])
      | [{_CLOSING_MARKS}]++(?=--) )
    (?![{_CLOSING_MARKS}\s]*+(?:[a-z,;:]|$))
    """,
    re.VERBOSE,
)
_ENDS_IN_TITLE = re.compile(rf"(?<![a-zA-Z])(?:(?i:{'|'.join(_ABBREVIATIONS)})|[A-HJ-Z])\.$")


def split_chunks(paragraph: str) -> list[str]:
    """Return the parts of `paragraph` that end in a space or line end, which becomes a newline."""
    return paragraph.replace(" ", "\n").splitlines(keepends=True)


def normalize_token(token: str) -> str:
    if token.startswith(("--", "—", "―")):
        return "—"
    return _TOKEN_NORMALIZATION.get(token) or token.translate(_CHARACTER_NORMALIZATION)


def find_sentence_starts(paragraph: str) -> Iterator[int]:
    """Yield the offset in `paragraph` of each sentence after the first.

    None starts after a title, an initial or an ellipsis, or in lower case.

    >>> list(find_sentence_starts('"Who?" said he. Mr. J. Pell... Yes. "No."'))
    [16, 36]
    """
    for match in _SENTENCE_END.finditer(paragraph):
        stop = match.start() + 1
        if not _ENDS_IN_TITLE.search(paragraph, max(0, stop - 8), stop):
            yield match.end()


RULES = TokenizationRules(
    _TOKEN, split_chunks, normalize_token, find_sentence_starts, find_quotations
)
