"""Language-specific patterns for headings and title pages."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from novel2graph.languages import load_word_list
from novel2graph.model import LanguageCode


@dataclass(frozen=True, slots=True)
class HeadingRules:
    """The patterns match a whole heading, on one line and without its ornaments.

    `chapter`, `part` and `bare` have the groups `number`, `mark` (punctuation) and `title`; the
    first two also have `unit`, the word for the division.
    """

    chapter: re.Pattern[str]  # Chapter the Fourth
    part: re.Pattern[str]  # Book II
    bare: re.Pattern[str]  # 4. The Salt Road
    unnumbered: re.Pattern[str]  # Prologue; groups `title`, and `late` for an epilogue
    contents: re.Pattern[str]  # Contents: only a list follows.
    paratext: re.Pattern[str]  # Translator's Preface: what follows is not story.
    ending: re.Pattern[str]  # The End
    byline: re.Pattern[str]  # by Ann Lee; groups `author` and, if it is there, `title`
    labelled_title: re.Pattern[str]  # Title: Salt; searched for in the opening text
    labelled_author: re.Pattern[str]
    imprint: re.Pattern[str]  # All rights reserved: marks a paragraph of the front matter.
    insertion: re.Pattern[str]  # [Illustration: ...]: skipped wherever it is found.
    parse_number: Callable[[str], int | None]  # Parses a numeral.
    is_title: Callable[[str], bool]  # Whether a line is shaped like a title and not a sentence.
    is_person: Callable[[str], bool]  # Whether a line of the title page looks like a name.
    normalise_title: Callable[[str], str]  # Also for an author's name.
    opening_title: str
    part_title: str  # For the synthetic chapters of a book without headings.


def build_alternation(language: LanguageCode, name: str) -> str:
    """Return a regex alternation of the patterns in the word list `name` of `language`."""
    return "(?:" + "|".join(sorted(load_word_list(language, name))) + ")"


_ROMAN = re.compile(r"(?=.)M{0,3}(CM|CD|D?C{0,3})(XC|XL|L?X{0,3})(IX|IV|V?I{0,3})")
_ROMAN_DIGITS = {"I": 1, "V": 5, "X": 10, "L": 50, "C": 100, "D": 500, "M": 1000}


def parse_numeral(numeral: str) -> int | None:
    """Return the value of an Arabic or Roman `numeral`, such as "14" or "xiv", or None."""
    if numeral.isdecimal():
        return int(numeral) if len(numeral) < 10 else None
    if not _ROMAN.fullmatch(numeral.upper()):
        return None
    digits = [_ROMAN_DIGITS[letter] for letter in numeral.upper()]
    pairs = zip(digits, [*digits[1:], 0], strict=True)
    return sum(-digit if digit < following else digit for digit, following in pairs)
