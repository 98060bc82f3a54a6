"""The language-specific rules and word lists.

Each module here (`prose`, `names`, `speech`, ...) declares the rules that one component needs.
The module of the same name in `english/` and `chinese/` implements them, and `language.Language`
holds them all.
"""

from functools import cache
from pathlib import Path

from novel2graph.model import LanguageCode

PACKAGES: dict[LanguageCode, str] = {"en": "english", "zh": "chinese"}


@cache
def load_word_table(language: LanguageCode, name: str) -> tuple[tuple[str, ...], ...]:
    """Return the tab-separated rows of the word file `name` of `language`, without comments."""
    path = Path(__file__).parent / PACKAGES[language] / "words" / f"{name}.txt"
    lines = path.read_text(encoding="utf-8").splitlines()
    return tuple(tuple(line.split("\t")) for line in lines if line and not line.startswith("#"))


@cache
def load_word_list(language: LanguageCode, name: str) -> frozenset[str]:
    """Return the first column of the word table `name`."""
    return frozenset(row[0] for row in load_word_table(language, name))
