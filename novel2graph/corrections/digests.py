"""Digests that replace hidden names in a result's corrections, and their lookup in a text."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace

from novel2graph.corrections.records import Corrections
from novel2graph.lookup import WORD, compute_search_key

_DIGEST = re.compile(r"hidden:(\d{1,3}):[0-9a-f]{12}")


def compute_name_digest(name: str) -> str:
    """Return the digest of `name`, which includes its length: "hidden:4:" and 12 hex digits."""
    return name if _DIGEST.fullmatch(name) else _digest_key(compute_search_key(name))


def resolve_digests(corrections: Corrections, text: str, names: Iterable[str] = ()) -> Corrections:
    """Return `corrections` with each digest replaced by its name, from `names` or from `text`."""
    digests = {
        name
        for fix in corrections.characters
        for name in (*fix.names, *fix.other_names)
        if _DIGEST.fullmatch(name)
    }
    if not digests:
        return corrections
    found = {digest: name for name in names if (digest := compute_name_digest(name)) in digests}
    if unresolved := digests - found.keys():
        found |= _find_in_text(unresolved, text)
    fixes = (fix.map_names(lambda name: found.get(name, name)) for fix in corrections.characters)
    return replace(corrections, characters=tuple(fixes))


def _digest_key(key: str) -> str:
    return f"hidden:{len(key)}:{hashlib.sha256(key.encode()).hexdigest()[:12]}"


def _find_in_text(digests: set[str], text: str) -> dict[str, str]:
    """Return the phrase of `text` for each of `digests`, capitalised if any occurrence is."""
    lengths = {int(digest.split(":")[1]) for digest in digests}
    max_length = max(lengths)
    words = list(WORD.finditer(text))
    key_by_word = {word: compute_search_key(word) for word in {match[0] for match in words}}
    found: dict[str, str] = {}
    for start, first in enumerate(words):
        key, stop = "", start
        while stop < len(words) and len(key := key + key_by_word[words[stop][0]]) <= max_length:
            if len(key) in lengths and (digest := _digest_key(key)) in digests:
                phrase = " ".join(text[first.start() : words[stop].end()].split())
                found[digest] = min(
                    found.get(digest, phrase), phrase, key=lambda p: (p.islower(), p.isupper())
                )
            stop += 1
    return found
