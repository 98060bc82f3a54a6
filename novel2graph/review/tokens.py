"""An estimate of a text's length in model tokens, since the model's tokenizer is unknown."""

import re

# Each match is one token, except that a character outside the Latin scripts is one and a half.
_TOKEN = re.compile(r"[A-Z][a-z]{0,3}|[a-z]{1,7}|[^ ]")
_NON_LATIN = re.compile(r"[^\x00-\u024f]")
_WORD = re.compile(r"[\u3400-\u9fff]|[^\W\u3400-\u9fff]+")


def estimate_tokens(text: str) -> int:
    """Return a high estimate of the number of tokens in `text`.

    >>> estimate_tokens("Ivy laughed.")
    3
    """
    return len(_TOKEN.findall(text)) + len(_NON_LATIN.findall(text)) // 2


def count_words(text: str) -> int:
    """Return the number of words in `text`. A Chinese character counts as one."""
    return len(_WORD.findall(text))
