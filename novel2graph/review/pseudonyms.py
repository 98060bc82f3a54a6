"""Reversible replacement of a book's names, so that a model does not recognise the book."""

import random
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, product

from novel2graph.languages.chinese.prose import simplify_text
from novel2graph.languages.chinese.segments import get_dictionary_tag
from novel2graph.languages.chinese.vocabulary import load_words
from novel2graph.languages.language import load_language
from novel2graph.model import Summary

_WORD = re.compile(r"[^\W\d_]+")
_MID_SENTENCE_WORD = re.compile(r"(?<=[a-z,;]\s)[^\W\d_]+")
_CJK_CODE_POINTS = range(0x4E00, 0x9FA6)


@dataclass(frozen=True)
class Pseudonyms:
    """`by_name` maps each name to its pseudonym. If it is empty, no text is changed."""

    by_name: Mapping[str, str] = field(default_factory=dict)
    has_word_spaces: bool = True

    def replace_names(self, text: str) -> str:
        if not self.by_name:
            return text
        return self._name_pattern.sub(lambda match: self.by_name.get(match[0], match[0]), text)

    def restore_names(self, text: str) -> str:
        names = {pseudonym: name for name, pseudonym in self.by_name.items()}
        return Pseudonyms(names, self.has_word_spaces).replace_names(text)

    @cached_property
    def _name_pattern(self) -> re.Pattern[str]:
        if self.has_word_spaces:
            return _WORD
        return re.compile("|".join(map(re.escape, sorted(self.by_name, key=len, reverse=True))))


def build_pseudonyms(summary: Summary) -> Pseudonyms:
    """Return pseudonyms for the names of people, places and groups in `summary`.

    Titles and kinship terms are kept, and a shared surname stays shared.
    """
    names = {summary.text[entity.start : entity.end] for entity in summary.entities}
    names |= {name for c in summary.characters for name in (c.name, *c.aliases) if c.aliases}
    if summary.language == "zh":
        return Pseudonyms(_map_chinese_names(summary, names), has_word_spaces=False)
    return Pseudonyms(_map_english_names(summary, names))


def _map_english_names(summary: Summary, names: set[str]) -> dict[str, str]:
    language = load_language(summary.language)
    words = set(_WORD.findall(summary.text))
    name_words = set(_WORD.findall(" ".join(names)))
    # A capitalised word that is never in lower case is a name that recognition may have missed.
    other_words = _MID_SENTENCE_WORD.findall(summary.text)
    other_words += _WORD.findall(f"{summary.title} {summary.author or ''}")
    name_words |= {word for word in other_words if word.lower() not in words}
    kept = {*language.names.titles, *language.kin.terms, "the", "of", "and"}
    keys = {w.lower() for w in name_words if w[0].isupper() and len(w) > 1} - kept
    lower_words = {word.lower() for word in words}
    pseudonyms = (word for word in _generate_words() if word not in lower_words)
    by_key = {key: next(pseudonyms) for key in sorted(keys)}
    by_key |= {f"{key}s": f"{value}s" for key, value in by_key.items() if key[-1] != "s"}
    by_name = {}
    for word in sorted(words | name_words):
        if word[0].isupper() and (pseudonym := by_key.get(word.lower())):
            by_name[word] = pseudonym.upper() if word.isupper() else pseudonym.capitalize()
    return by_name


def _generate_words() -> Iterator[str]:
    """Yield distinct pronounceable words without end, in a fixed order."""
    stems = list(map("".join, product("bdfghjklmnprtvz", "aeiou", "lmnrv", "aeio", "klnr")))
    random.Random(0).shuffle(stems)
    for repeat_count in count():
        yield from (stem + "en" * repeat_count for stem in stems)


def _is_common_noun(place: str) -> bool:
    word = simplify_text(place)
    return word in load_words("place_nouns") or get_dictionary_tag(word) in ("n", "s")


def _map_chinese_names(summary: Summary, names: set[str]) -> dict[str, str]:
    """Return `names` and their given names, with a substitute for each character but a title's."""
    language = load_language(summary.language)
    parse_name = language.names.parse_name
    places = {summary.text[e.start : e.end] for e in summary.entities if e.type == "LOC"}
    nouns = {*language.kin.terms, *filter(_is_common_noun, places)}
    names = {name for name in map(str.strip, names) if name not in nouns}
    names |= {name[-2:] for name in names if len(parse_name(name).given) == 2 < len(name)}
    names |= {summary.title, summary.author or ""}
    used = set(summary.text)
    unused = [character for character in map(chr, _CJK_CODE_POINTS) if character not in used]
    random.Random(0).shuffle(unused)
    substitutes = dict(zip(sorted(set("".join(names))), unused, strict=False))
    by_name = {}
    for name in filter(None, names):
        title = parse_name(name).title
        stem = name.removesuffix(title)
        by_name[name] = "".join(substitutes.get(c, c) for c in stem) + name[len(stem) :]
    return by_name
