"""Features of a role noun and a candidate character, pooled over the whole book."""

import numpy as np

from novel2graph.components.coreference.attributes import (
    FORM_IDS,
    SYNTACTIC_ROLE_IDS,
    Discourse,
    gather_values,
    index_values,
)
from novel2graph.components.coreference.distributions import DistributionTable
from novel2graph.components.coreference.pronouns import AntecedentCandidates
from novel2graph.components.coreference.references import NO_INDEX, NOUN_FORMS
from novel2graph.languages.language import load_language
from novel2graph.ml.weights import Array


def compute_role_features(
    discourse: Discourse, table: DistributionTable, candidates: AntecedentCandidates, heads: Array
) -> dict[str, Array]:
    """Return what the rest of the book says of the noun in "her sister" and of its possessor.

    A pronoun takes the features of its noun in `heads`: "my father ... he".
    """
    references, attributes = discourse.references, discourse.attributes
    anaphors, characters = candidates
    terms = load_language(references.entities.document.book.language).kin.terms
    lower = references.entities.document.lower
    is_name = attributes["form"] == FORM_IDS["name"]
    # A name takes the noun before it ("her sister Ann"), and synonyms share a key.
    worded = np.flatnonzero(discourse.mask_forms("name", *NOUN_FORMS))
    words = [
        lower[reference.tokens.start - 1] if reference.form == "name" else reference.word
        for reference in map(references.all.__getitem__, worded.tolist())
    ]
    classes = {word: terms[word][:3] if word in terms else word for word in dict.fromkeys(words)}
    class_ids = index_values(["", *classes.values()])
    nouns, is_kin = np.zeros(len(is_name), int), np.zeros(len(is_name), bool)
    nouns[worded] = gather_values({word: class_ids[key] for word, key in classes.items()}, words)
    is_kin[worded] = list(map(terms.__contains__, words))
    is_noun = is_kin | (attributes["form"] >= FORM_IDS["definite"])

    possessors = attributes["possessor"].copy()
    is_adjacent = np.diff(attributes["token"], prepend=0) <= 3
    follows_possessor = np.roll(attributes["syntactic_role"] == SYNTACTIC_ROLE_IDS["owner"], 1)
    appositions = np.flatnonzero((is_name & is_kin & is_adjacent & follows_possessor)[1:]) + 1
    possessors[appositions] = appositions - 1
    owned = np.flatnonzero(possessors != NO_INDEX)
    possessed = np.full(len(nouns), NO_INDEX)
    possessed[possessors[owned]] = owned

    owners = table.characters[possessors, 0]
    pairs = nouns * (len(references.entities.characters) + 1) + owners
    is_certain = (
        is_name
        | attributes["is_tag_subject"]
        | (attributes["syntactic_role"] == SYNTACTIC_ROLE_IDS["called"])
    )
    has_owner, is_possessor = owners != NO_INDEX, possessed != NO_INDEX
    pools = {
        "noun": (nouns, is_noun),
        "certain_noun": (nouns, is_noun & is_certain),
        "possessed_noun": (pairs, has_owner),
        "certain_possessed_noun": (pairs, has_owner & is_certain),
        "possessor": (nouns[possessed], is_possessor),
    }
    features = {}
    for name, (keys, mask) in pools.items():
        indices, is_queried = (anaphors, is_possessor) if name == "possessor" else (heads, is_noun)
        rows = is_queried[indices]
        counts, totals = _pool_probabilities(table, keys, mask, indices[rows], characters[rows])
        for statistic, values in (
            ("count", np.log1p(counts) / 2),
            ("share", counts / (totals + 1)),
        ):
            features[f"{name}_{statistic}"] = np.zeros_like(characters, np.float32)
            features[f"{name}_{statistic}"][rows] = values
    return features | {
        "possesses_kinship_term": (is_possessor & is_kin[possessed])[anaphors, None]
        & (characters != NO_INDEX),
        "is_own_possessor": table.get_probabilities(possessors[heads], characters),
        "is_possessed_referent": table.get_probabilities(possessed[anaphors], characters),
        **_match_names(discourse, owners, heads, characters),
    }


def _pool_probabilities(
    table: DistributionTable, keys: Array, mask: Array, indices: Array, characters: Array
) -> tuple[Array, Array]:
    """Return each candidate's count among the other `mask` references with the key at `indices`.

    The second array is the number of those references.
    """
    stride = max(table.characters.max(), characters.max(initial=0)) + 2
    pairs, inverse = np.unique(
        keys[mask, None] * stride + table.characters[:-1][mask], return_inverse=True
    )
    sums = np.bincount(inverse.ravel(), table.probabilities[:-1][mask].ravel(), len(pairs) + 1)
    queries = keys[indices, None] * stride + characters
    offsets = np.searchsorted(pairs, queries)
    counts = sums[offsets] * (np.append(pairs, np.iinfo(int).min)[offsets] == queries)
    counts = counts - table.get_probabilities(indices, characters) * mask[indices, None]
    sorted_keys = np.sort(keys[mask])
    first, last = np.searchsorted(sorted_keys, [keys[indices], keys[indices] + 1])
    totals = last - first - mask[indices]
    return counts.clip(0), totals[:, None]


def _match_names(
    discourse: Discourse, owners: Array, heads: Array, candidates: Array
) -> dict[str, Array]:
    """Return whether each noun in `heads` matches a name of each of its `candidates`.

    For example, "the doctor" matches "Dr. Pell".
    """
    groups = discourse.references.surname_groups
    size = len(groups) + 1
    namesakes = [index * size + other for index, group in enumerate(groups) for other in group]
    is_noun = discourse.mask_forms(*NOUN_FORMS)[heads, None] & (candidates != NO_INDEX)
    is_namesake = is_noun & np.isin(owners[heads, None] * size + candidates, namesakes)
    features = {"shares_possessor_surname": is_namesake}
    for name, mask, possessors in (
        ("has_matching_title", is_noun, np.full_like(owners, NO_INDEX)),
        ("is_compatible_relative", is_namesake, owners),
    ):
        nouns = heads[np.nonzero(mask)[0]]
        features[name] = np.zeros_like(mask)
        features[name][mask] = discourse.match_roles(nouns, possessors[nouns], candidates[mask])
    return features
