"""Match the characters of a new volume to earlier ones, and decide whether it is a sequel."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.trees import TreeEnsemble
from novel2graph.ml.weights import Array, find_weights
from novel2graph.series.features import (
    Pair,
    compute_context_features,
    compute_pair_features,
    find_candidate_pairs,
)
from novel2graph.series.profiles import Profile, Profiles

MODEL_NAMES = ("series-links-first-pass", "series-links")
MIN_LINK_PROBABILITY = 0.55  # Above a half, as a shared id is worse than a missed link.
# For a second character of one volume to take the same earlier id. The second pass discounts a pair
# that has a rival, so there it only has a veto.
MIN_MERGE_PROBABILITY, MIN_MERGE_SECOND_PASS_PROBABILITY = 0.45, 0.2
MIN_EPITHET_SHARE = 0.25  # Of a new character's names, for an epithet alone to link it.
MAX_MAIN_RANK = 20
MIN_MAIN_NAME_OVERLAP = 0.7


class Match(NamedTuple):
    """A link. `name_overlap` is from 0 to 1, and the defaults are for a cast file's links."""

    new: Profile
    old: Profile
    name_overlap: float = 1
    is_distinctive: bool = True


@dataclass(frozen=True)
class LinkModel:
    """The probability that two characters of one series are the same person.

    `first_pass` sees only the pair. Its links show whose companions and relatives are the same
    people, and with those `second_pass` separates namesakes.
    """

    first_pass: TreeEnsemble
    second_pass: TreeEnsemble

    def match_characters(
        self,
        new_profiles: Profiles,
        old_profiles: Profiles,
        forced_links: Mapping[str, str],
        split_ids: Collection[str] = (),
    ) -> list[Match]:
        """Return the matches, which include `forced_links` and merge none of `split_ids`."""
        matches = [Match(new_profiles[new], old_profiles[old]) for new, old in forced_links.items()]
        if not (pairs := find_candidate_pairs(new_profiles, old_profiles)):
            return matches
        forced = [Pair(match.new, match.old) for match in matches]
        features = compute_pair_features(pairs)
        second_features = add_context_features(pairs, features, self.first_pass, forced)
        probabilities = self.second_pass.predict_probability(second_features)
        probabilities[_find_shared_epithets(pairs, features)] = 0
        overlaps, is_distinctive = features["name_overlap"], features["distinctive_match_count"] > 0
        is_merge = (
            (second_features["first_pass_probability"] >= MIN_MERGE_PROBABILITY)
            & (probabilities >= MIN_MERGE_SECOND_PASS_PROBABILITY)
            & (is_distinctive | (overlaps > MIN_MAIN_NAME_OVERLAP))  # A nickname is not enough.
        )
        return matches + [
            Match(*pairs[index], float(overlaps[index]), bool(is_distinctive[index]))
            for index in decode_links(pairs, probabilities, is_merge, forced, split_ids)
        ]


def load_link_model(directory: Path | None = None) -> LinkModel:
    """Return the model in `directory`, or else the bundled one."""
    return LinkModel(*(TreeEnsemble.load(find_weights(name, directory)) for name in MODEL_NAMES))


def add_context_features(
    pairs: Sequence[Pair],
    features: FeatureArrays,
    first_pass: TreeEnsemble,
    forced: Sequence[Pair] = (),
) -> dict[str, Array]:
    """Return `features` with those that follow from the links of `first_pass` and `forced`."""
    probabilities = first_pass.predict_probability(features)
    probabilities[_find_inherited_titles(pairs, features, probabilities)] = 0
    is_merge = probabilities >= MIN_MERGE_PROBABILITY
    selected = [
        *forced,
        *(pairs[index] for index in decode_links(pairs, probabilities, is_merge, forced)),
    ]
    links = {new.id: old.id for new, old in selected}
    return {**features, **compute_context_features(pairs, probabilities, links)}


def decode_links(
    pairs: Sequence[Pair],
    probabilities: Array,
    is_merge: Array,
    forced: Sequence[Pair] = (),
    split_ids: Collection[str] = (),
) -> list[int]:
    """Return the indices of the `pairs` to link, chosen greedily and one-to-one after `forced`.

    The exception is a volume that has two characters, "Ivy" and "Mrs. Pell", for a person whom
    an earlier volume knew by both names. `is_merge` marks the pairs that may be such a second link.
    """
    linked_ids = {new.id for new, _ in forced}
    bearers = {old.id: new for new, old in forced}
    # Of two likely pairs the more mentioned goes first, so that a stray form takes no lead's id.
    counts = np.array([min(new.forms.total(), old.forms.total()) for new, old in pairs])
    is_link = probabilities >= MIN_LINK_PROBABILITY
    gains = np.where(is_link, (probabilities - 0.5) * np.log(2 + counts), probabilities - 1)
    order = np.argsort(-gains, kind="stable")
    selected = []
    for index in order[(is_link | is_merge)[order]].tolist():
        new, old = pairs[index]
        if bearer := bearers.get(old.id):
            is_selected = is_merge[index] and _is_merge_allowed(new, bearer, split_ids)
        else:
            is_selected = is_link[index]
        if is_selected and new.id not in linked_ids:
            bearers.setdefault(old.id, new)
            linked_ids.add(new.id)
            selected.append(index)
    return selected


def is_clear_overlap(matches: Sequence[Match], has_same_author: bool = False) -> bool:
    """Return whether the main characters in `matches` are too many or distinctive to be chance."""
    main = [
        match
        for match in matches
        if min(match.new.rank, match.old.rank) < MAX_MAIN_RANK
        and match.name_overlap > MIN_MAIN_NAME_OVERLAP
    ]
    share = sum(min(match.new.mention_share, match.old.mention_share) for match in main)
    distinctive = [match for match in main if match.is_distinctive]
    has_same_lead = any(max(match.new.rank, match.old.rank) < 3 for match in distinctive)
    return (
        len(distinctive) >= 4
        or (len(distinctive) >= 2 and share >= 0.08)
        or (has_same_lead and has_same_author)  # A detective, with new suspects in each book.
        or (len(main) >= 3 and share >= 0.5)  # A small cast that goes by given names.
        or (len(main) == 2 and share >= 0.8)
    )


def _find_inherited_titles(
    pairs: Sequence[Pair], features: FeatureArrays, probabilities: Array
) -> list[int]:
    """Return the indices of the `pairs` of an heir and the parent whose title the heir now has.

    The heir is also likely to be that parent's child, and has the given name of only the child.
    """
    has_given_name = features["given_name_agreement"] > 0
    heirs = {
        (new.id, parent_id)
        for new, old in compress(pairs, has_given_name & (probabilities >= MIN_LINK_PROBABILITY))
        for parent_id in old.find_role_ids("has parent")
    }
    return [
        index
        for index, (new, old) in enumerate(pairs)
        if (new.id, old.id) in heirs and not has_given_name[index]
    ]


def _find_shared_epithets(pairs: Sequence[Pair], features: FeatureArrays) -> list[int]:
    """Return the indices of the `pairs` of an earlier "Witch" and someone seldom called so."""
    is_rare = features["new_is_compatible"] < MIN_EPITHET_SHARE
    return [
        index
        for index in np.flatnonzero(is_rare).tolist()
        if all(form.epithet or not form.words for form in pairs[index].old.main_forms[:1])
    ]


def _is_merge_allowed(one: Profile, other: Profile, split_ids: Collection[str]) -> bool:
    """Return False if the cast file or the volume itself distinguishes `one` from `other`."""
    is_split = one.id in split_ids or other.id in split_ids
    return not (is_split or other.id in one.roles or one.main_forms[:1] == other.main_forms[:1])
