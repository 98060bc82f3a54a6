"""The candidate pairs of surface forms, and the features of their spelling."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from itertools import combinations, takewhile
from operator import eq

import numpy as np

from novel2graph.components.aliases.surface_forms import SurfaceForm
from novel2graph.components.aliases.usage import Usage, find_distinct_pairs
from novel2graph.languages.names import NameParts, NameRules
from novel2graph.ml.weights import Array

MAX_BLOCK_SIZE = 40  # Forms that are compared for sharing a key, which keeps the work linear.
MAIN_FORM_COUNT = 45  # The most frequent forms are compared whatever their spelling.
BRIDGE_FEATURES = ("bridge_mentions", "min_bridge_share", "max_bridge_share")
NAME_FEATURES = (
    "same_words", "same_parts", "same_title", "same_rank", "other_title", "word_subset",
    "shared_word_count", "same_given", "same_surname", "same_first_word", "same_last_word",
    "given_is_surname", "is_nickname", "is_clipped", "other_given", "other_surname",
    "matches_initial", "matches_title", "title_is_word", "same_husband", "other_husband",
    "husband_is_given", "other_generation", "one_generation", "same_middle_word",
    "similarity", "first_word_similarity", "last_word_similarity", "common_prefix_length",
    "is_substring", "is_plural", "title_clash", "fits_inside", "has_pet_stem",
)  # fmt: skip


@lru_cache(maxsize=100_000)
def compute_similarity(one: str, other: str) -> float:
    """Return the Ratcliff-Obershelp similarity of the strings `one` and `other`.

    >>> compute_similarity("Pell", "Pelt")
    0.75
    """
    if set(one).isdisjoint(other):
        return 0
    return 1 if one == other else SequenceMatcher(None, one, other, autojunk=False).ratio()


def is_nickname(one: str, other: str, rules: NameRules) -> bool:
    """Return whether either of `one` and `other` is a listed or regular short form of the other."""
    return one != other and (
        one in rules.find_formal_names(other) or other in rules.find_formal_names(one)
    )


def _has_pet_stem(pet_name: str, name: str, rules: NameRules) -> bool:
    """Return whether `name` starts with `pet_name` less its ending, as Cornelia with Cornie."""
    return (
        pet_name[:3] == name[:3]
        and pet_name != name
        and any(
            pet_name.startswith(stem) and name.startswith(stem)
            for stem in rules.find_formal_names(pet_name) - {pet_name}
        )
    )


def list_block_pairs(keys_by_form: Iterable[Iterable[Hashable]]) -> list[tuple[int, int]]:
    """Return the pairs of form indices that share a key in `keys_by_form`."""
    blocks = defaultdict(list)
    for index, keys in enumerate(keys_by_form):
        for key in keys:
            blocks[key].append(index)
    # A rare form is compared only with the frequent ones of its block.
    return [
        (one, other)
        for block in blocks.values()
        for position, other in enumerate(block)
        for one in block[: min(position, MAX_BLOCK_SIZE)]
    ]


def find_candidate_pairs(
    forms: Sequence[SurfaceForm], usage: Usage, bridges: Sequence[set[int]], rules: NameRules
) -> Array:
    """Return the sorted pairs of `forms` that may name one person."""

    def list_keys(form: SurfaceForm) -> set[Hashable]:
        words = form.parts.words
        stems = (f"{word[:4]}-" for word in words if len(word) > 3)
        formal_names = rules.find_formal_names(words[0]) if words else ()
        title = () if form.parts.rank in ("male", "married", "unmarried") else (form.parts.title,)
        keys = {*words, *stems, *formal_names, *title} - {""}
        # Two people with one title are no candidates: only the title alone is compared with them.
        return {(form.story, key) for key in keys if key != form.parts.title or key in bare_titles}

    bare_titles = {form.parts.title for form in forms if not form.parts.words}
    bare_titles |= {
        form.parts.words[-1] for form in forms if form.parts.epithet and form.parts.words
    }
    by_story = defaultdict(list)
    for index, form in enumerate(forms):
        by_story[form.story].append(index)
    main_pairs = (combinations(indices[:MAIN_FORM_COUNT], 2) for indices in by_story.values())
    pairs = [*list_block_pairs(map(list_keys, forms)), *(p for each in main_pairs for p in each)]
    pairs += list_block_pairs(bridges)
    linked = usage.list_pairs("named", "described", "answers")
    pairs += [(a, b) for a, b in linked.tolist() if forms[a].story == forms[b].story]
    return find_distinct_pairs(np.array(pairs, int).reshape(-1, 2))[0]


def _fits_inside(short: NameParts, full: NameParts, rules: NameRules) -> bool:
    """Return whether each word of `short` is a word of `full` or a nickname for its first."""
    return (
        0 < len(short.words) < len(full.words)
        and {short.gender, full.gender} != {"female", "male"}
        and all(w in full.words or is_nickname(w, full.words[0], rules) for w in short.words)
    )


def find_bridges(forms: Sequence[SurfaceForm], rules: NameRules) -> list[set[int]]:
    """Return the full forms that each of `forms` fits inside, as "Owen" fits "Owen Pell"."""
    full_forms = defaultdict(list)
    for index, form in enumerate(forms):
        for word in form.parts.words if form.is_full else ():
            full_forms[form.story, word].append(index)
    return [
        {
            index
            for word in (rules.find_formal_names(form.parts.words[0]) if form.parts.words else ())
            for index in full_forms.get((form.story, word), ())[:MAX_BLOCK_SIZE]
            if _fits_inside(form.parts, forms[index].parts, rules)
        }
        for form in forms
    ]


def compare_bridges(one: set[int], other: set[int], sizes: Sequence[int]) -> tuple[float, ...]:
    """Return the `BRIDGE_FEATURES` values: how far the full forms in `one` and `other` overlap."""
    if not (shared := sum(sizes[index] for index in one & other)):
        return 0, 0, 0
    return shared, *sorted(shared / sum(sizes[index] for index in own) for own in (one, other))


def compare_names(one: NameParts, other: NameParts, rules: NameRules) -> tuple[float, ...]:
    """Return the values of `NAME_FEATURES`, which are symmetric in `one` and `other`."""
    words, other_words = set(one.words), set(other.words)
    first, other_first = "".join(one.words[:1]), "".join(other.words[:1])
    last, other_last = "".join(one.words[-1:]), "".join(other.words[-1:])
    short, long = sorted((first, other_first), key=len)
    is_pet_name = bool(short) and is_nickname(first, other_first, rules)
    has_givens = bool(one.given and other.given)
    return (
        bool(words) and words == other_words,
        one == other,
        bool(one.title) and one.title == other.title,
        bool(one.rank) and one.rank == other.rank,
        bool(one.title and other.title) and one.title != other.title,
        bool(short) and (words < other_words or other_words < words),
        len(words & other_words),
        has_givens and one.given == other.given,
        bool(one.surname) and one.surname == other.surname,
        bool(short) and first == other_first,
        bool(short) and last == other_last,
        bool({one.given} & {other.surname} - {""} or {other.given} & {one.surname} - {""}),
        is_pet_name,
        len(short) >= 3 and short != long and long.startswith(short),
        has_givens
        and not is_pet_name
        and one.given not in other_words
        and other.given not in words,
        bool(one.surname and other.surname)
        and one.surname not in other_words
        and other.surname not in words,
        len(short) == 1 and long.startswith(short) and last == other_last,
        bool(one.title) and one.title == other.title and not short,
        one.title in other_words or other.title in words,
        bool(one.husband) and one.husband == other.husband,
        bool(one.husband and other.husband) and one.husband != other.husband,
        one.husband in other_words or other.husband in words,
        bool(one.generation and other.generation) and one.generation != other.generation,
        bool(one.generation) != bool(other.generation),
        bool(words & set(other.words[1:-1]) or other_words & set(one.words[1:-1])),
        compute_similarity(*sorted((" ".join(one.words), " ".join(other.words))))
        if words & other_words or first[:1] == other_first[:1]
        else 0,
        compute_similarity(*sorted((first, other_first))),
        compute_similarity(*sorted((last, other_last))),
        sum(takewhile(bool, map(eq, first, other_first, strict=False))) * (first != other_first),
        len(short) >= 3 and short != long and short[:-1] in long,
        last[:-1] == other_last or other_last[:-1] == last,
        bool(one.surname and one.title and other.title)
        and one.surname == other.surname
        and one.title != other.title
        and {one.rank, other.rank} <= {"male", "married", "unmarried", "noble"},
        _fits_inside(one, other, rules) or _fits_inside(other, one, rules),
        _has_pet_stem(first, other_first, rules) or _has_pet_stem(other_first, first, rules),
    )
