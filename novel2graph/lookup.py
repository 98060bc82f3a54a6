"""Lookup of characters by a user-supplied name.

`CharacterIndex` resolves a name to one character, for corrections. `build_search_keys` and
`rank_matches` find every character that a query may mean, for `who` and the report's search box.
"""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, product
from typing import Any

from novel2graph.model import Character, LanguageCode, Summary

type SearchKeys = Mapping[str, int]  # The rank of each key. A lower rank is a better match.

NAME_RANK, PART_RANK, INFERRED_RANK, PREFIX_RANK = range(4)
MAX_NAME_PART_COUNT = 6  # Bounds the number of keys of one name.
WORD = re.compile(r"[\u3400-\u9fff]|[^\W_\u3400-\u9fff]+")  # A Chinese character counts as one.
_PUNCTUATION_TABLE = str.maketrans({"’": "'", "‘": "'", ".": " ", "_": " "})


def normalise_name(name: str) -> str:
    """Return a lookup key for `name`, equal for variants such as "MR DARCY" and "Mr. Darcy"."""
    return " ".join(
        unicodedata.normalize("NFKC", name).translate(_PUNCTUATION_TABLE).casefold().split()
    )


class CharacterIndex:
    """An index of characters by id, name and alias. A shared alias resolves by mention count."""

    def __init__(self, characters: Sequence[Character]) -> None:
        ascending = sorted(characters, key=lambda character: -character.mentions)[::-1]
        alias_counts = [
            (count, normalise_name(alias), c.id)
            for c in ascending
            for alias, count in c.aliases.items()
        ]
        self._id_by_alias = {
            alias: id_ for _, alias, id_ in sorted(alias_counts, key=lambda entry: entry[0])
        }
        self._id_by_name = {normalise_name(character.name): character.id for character in ascending}
        self._ids = {character.id for character in characters}

    def find_exact_id(self, name: str) -> str | None:
        """Return the id of the character whose id or display name is `name`, ignoring aliases."""
        return name if name in self._ids else self._id_by_name.get(normalise_name(name))

    def find_id(self, *names: str) -> str | None:
        """Return the character id for the first of `names` that matches an id, name or alias."""
        character_ids = (
            self.find_exact_id(name) or self._id_by_alias.get(normalise_name(name))
            for name in names
        )
        return next(filter(None, character_ids), None)


def compute_search_key(text: str) -> str:
    r"""Return the letters and digits of `text`, in lower case and without accents.

    In JavaScript: `text.normalize("NFKD").toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")`.

    >>> compute_search_key("Mr.Darcy"), compute_search_key("Natásha")
    ('mrdarcy', 'natasha')
    """
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", text).lower())


def rank_matches[T](query: str, keys_by_item: Mapping[T, SearchKeys]) -> dict[T, int]:
    """Return the rank of each item that `query` matches, best first and otherwise in order.

    An item has the rank of the key that equals the query's, or PREFIX_RANK if one starts with it.
    """
    query = compute_search_key(query)
    ranks = {
        item: keys.get(query, PREFIX_RANK)
        for item, keys in keys_by_item.items()
        if query and any(key.startswith(query) for key in keys)
    }
    return dict(sorted(ranks.items(), key=lambda entry: entry[1]))


def build_search_keys(summary: Summary) -> dict[str, SearchKeys]:
    """Return the search keys of each character of `summary`, by id.

    For a series, pass its overview, whose characters have the aliases of every volume.
    """
    from novel2graph.languages.language import load_language

    parse_name = load_language(summary.language).names.parse_name
    names = {c.id: [c.name, *c.aliases] for c in summary.characters}
    parts = {id_: [parse_name(n) for n in names[id_] if compute_search_key(n)] for id_ in names}
    surnames = {id_: {part.surname for part in parts[id_]} - {""} for id_ in names}
    family_surnames: defaultdict[str, set[str]] = defaultdict(set)
    for relation in summary.relations:
        if {"parent", "sibling", "spouse"}.intersection(relation.kinds):
            family_surnames[relation.source] |= surnames[relation.target]
            family_surnames[relation.target] |= surnames[relation.source]

    def infer_names(id_: str) -> Iterator[str]:
        """Yield each title and given name of `id_` with each surname, such as "Ivy Pell"."""
        titles = {"", *(part.title for part in parts[id_])}
        given_names = {p.given or "".join(p.words) * (not p.title) for p in parts[id_]} - {""}
        for given, surname in product(given_names, {"", *surnames[id_], *family_surnames[id_]}):
            if summary.language == "zh":
                yield surname + given
            elif given != surname:
                yield from (title + given + surname for title in titles)

    return {
        id_: build_name_keys(names[id_], summary.language, infer_names(id_))
        | {compute_search_key(id_): NAME_RANK}
        for id_ in names
    }


def build_name_keys(
    names: Sequence[str], language: LanguageCode, inferred_names: Iterable[str] = ()
) -> dict[str, int]:
    """Return the rank of each search key for one entity's `names` and `inferred_names`."""
    parts = [part for name in names for part in _list_name_parts(name, language)]
    ranks: dict[str, int] = {}
    for rank, texts in enumerate((names, parts, sorted(inferred_names))):
        for text in dict.fromkeys(texts):
            converters = _load_script_converters() if language == "zh" else ()
            for variant in (text, *(converter.convert(text) for converter in converters)):
                ranks.setdefault(compute_search_key(variant), rank)
    ranks.pop("", None)
    return ranks


def _list_name_parts(name: str, language: LanguageCode) -> list[str]:
    """Return the subsequences of the words of `name`, or for Chinese its suffixes."""
    if language == "zh":
        return [name[start:] for start in range(1, len(name))][:MAX_NAME_PART_COUNT]
    words = re.split(r"[\s-]+", name)[-MAX_NAME_PART_COUNT:]
    return ["".join(part) for size in (1, 2, 3) for part in combinations(words, size)]


@cache
def _load_script_converters() -> list[Any]:
    from opencc import OpenCC

    return [OpenCC(configuration) for configuration in ("t2s", "s2t", "s2tw")]


def format_suggestion(query: str, candidates: Iterable[str]) -> str:
    """Return ' Did you mean "Darcy"?' for the `query` "Darcey", or "" if no candidate is close."""
    candidate_by_key = {normalise_name(word): word for word in candidates}
    query_key = normalise_name(query)
    matches = difflib.get_close_matches(query_key, candidate_by_key, n=1, cutoff=0.66) or [
        word for word in candidate_by_key if set(query_key.split()) <= set(word.split())
    ]
    return f' Did you mean "{candidate_by_key[matches[0]]}"?' if matches else ""
