"""Language detection by script and stop-word frequency."""

import re
import unicodedata
from collections import Counter
from functools import cache
from pathlib import Path

from novel2graph.errors import BookError
from novel2graph.model import LanguageCode

_WINDOW_COUNT, _WINDOW_LENGTH = 40, 500
_SCRIPTS = {
    "CYRILLIC": "Russian or another language in Cyrillic script",
    "HANGUL": "Korean",
    "DEVANAGARI": "Hindi or another language in Devanagari script",
    **{name.upper(): name for name in ["Arabic", "Bengali", "Greek", "Hebrew", "Tamil", "Thai"]},
}
_UNKNOWN_LANGUAGE = "a language or an encoding that was not recognised"


def detect_language(text: str) -> LanguageCode:
    """Return the language code of `text`.

    Raise BookError, with the language's name if known, unless it is English or Chinese.
    """
    step = max(_WINDOW_LENGTH, len(text) // _WINDOW_COUNT)
    sample = "".join(text[offset : offset + _WINDOW_LENGTH] for offset in range(0, len(text), step))
    name = _detect_language_name(sample)
    if name == "English":
        return "en"
    if name == "Chinese":
        return "zh"
    hint = ", or name its encoding with --encoding" if name == _UNKNOWN_LANGUAGE else ""
    raise BookError(
        f"it is in {name}, and only English and Chinese are supported. Use a translation{hint}."
    )


def _detect_language_name(sample: str) -> str:
    scripts: Counter[str] = Counter()
    for character, count in Counter(sample).items():
        if character.isalpha():
            script = unicodedata.name(character, "?").split()[0]
            scripts[script] += count * (
                3 if script == "CJK" else 1
            )  # A CJK character counts as a short word.
    if (scripts["HIRAGANA"] + scripts["KATAKANA"]) * 10 > max(scripts["CJK"], scripts["LATIN"]):
        return "Japanese"
    script = max(scripts, key=scripts.__getitem__, default="LATIN")
    if script == "LATIN":
        return _detect_latin_language(sample)
    return "Chinese" if script == "CJK" else _SCRIPTS.get(script, _UNKNOWN_LANGUAGE)


def _detect_latin_language(sample: str) -> str:
    """Return the language of the Latin-script `sample`, or English if evidence is too sparse."""
    words = Counter(word for word in re.findall(r"[^\W\d_]+", sample) if word.islower())
    match_counts = {
        name: sum(words[word] for word in stop_words)
        for name, stop_words in _load_stop_words().items()
    }
    best = max(match_counts, key=match_counts.__getitem__)
    has_varied_matches = (
        sum(word in words for word in _load_stop_words()[best]) > 3
    )  # More than a "de la".
    if has_varied_matches and match_counts[best] >= max(
        match_counts["English"] + 2, words.total() * 0.12
    ):
        return best
    is_foreign = len(words) > 60 and match_counts["English"] < words.total() * 0.1
    is_mojibake = len(re.findall("[À-ÿ]", sample)) > len(sample) / 3
    return _UNKNOWN_LANGUAGE if is_foreign or is_mojibake else "English"


@cache
def _load_stop_words() -> dict[str, list[str]]:
    lines = Path(__file__).with_name("common_words.txt").read_text(encoding="utf-8").splitlines()
    return {name: words for name, *words in (line.split() for line in lines if line[0] != "#")}
