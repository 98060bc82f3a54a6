"""The localised strings of the figures and the report."""

from collections.abc import Mapping
from functools import cache

from novel2graph.languages import load_word_table
from novel2graph.languages.script import convert_to_traditional
from novel2graph.model import Locale


@cache
def load_captions(language: Locale) -> Mapping[str, str]:
    """Return the captions of `language` by key. `{name}` is a format placeholder."""
    if language == "zh-Hant":
        return {key: convert_to_traditional(text) for key, text in load_captions("zh").items()}
    return {row[0]: row[1] for row in load_word_table(language, "captions")}
