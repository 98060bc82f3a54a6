"""The candidate pairs of a new volume's character and an earlier one, and their features."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from novel2graph.components.aliases.name_features import NAME_FEATURES, compare_names
from novel2graph.languages.language import load_language
from novel2graph.languages.names import NameParts
from novel2graph.ml.weights import Array
from novel2graph.model import FAMILY_KINDS, LanguageCode
from novel2graph.series.profiles import Profile, Profiles

# These keep the work linear. A character of a later rank is looked up by whole names only.
MAX_BLOCK_SIZE = 20
MAX_WORD_LOOKUP_RANK = 500
_FAMILY_ROLES = {*FAMILY_KINDS, *(f"has {kind}" for kind in FAMILY_KINDS)}
_FORM_FEATURES = (
    "same_words", "same_parts", "word_subset", "same_given", "same_surname", "given_is_surname",
    "is_nickname", "is_clipped", "husband_is_given", "similarity", "fits_inside", "is_compatible",
)  # fmt: skip
# These order the pairs of forms by compatibility, then by equal parts, then by spelling.
_CLOSENESS_WEIGHTS = np.array(
    [{"is_compatible": 4, "same_parts": 2, "similarity": 1}.get(n, 0) for n in _FORM_FEATURES]
)
_NO_NAME = NameParts("", "", (), "", "", "unknown")

type FeatureRow = dict[str, float]


class Pair(NamedTuple):
    new: Profile
    old: Profile


def find_candidate_pairs(new_profiles: Profiles, old_profiles: Profiles) -> list[Pair]:
    """Return the pairs from `new_profiles` and `old_profiles` that share a name or a word of one.

    The pairs of narrators are also included.
    """
    blocks = defaultdict[Hashable, list[str]](list)
    for old in old_profiles.values():
        for key in {*old.forms, *_iterate_word_keys(old), *old.partner_names}:
            blocks[key].append(old.id)
    pairs: list[Pair] = []
    for new in new_profiles.values():
        keys = (*new.forms, *(_iterate_word_keys(new) if new.rank < MAX_WORD_LOOKUP_RANK else ()))
        old_ids = {old_id for key in keys for old_id in blocks[key][:MAX_BLOCK_SIZE]}
        pairs += (Pair(new, old_profiles[old_id]) for old_id in sorted(old_ids))
    return pairs


def compute_pair_features(pairs: Sequence[Pair]) -> dict[str, Array]:
    """Return the features of `pairs` that do not depend on how other characters are linked."""
    names = [f"{scope}_{name}" for scope in ("head", "new", "old") for name in _FORM_FEATURES]
    columns = np.array([_compare_forms(*pair) for pair in pairs]).T
    features = dict(zip(names, columns, strict=True))
    features["name_overlap"] = np.sqrt(
        features["new_is_compatible"] * features["old_is_compatible"]
    )
    return features | _stack_rows([_compare_attributes(*pair) for pair in pairs])


def compute_context_features(
    pairs: Sequence[Pair], probabilities: Array, links: Mapping[str, str]
) -> dict[str, Array]:
    """Return the features of `pairs` given the first pass's `probabilities` and decoded `links`."""
    features = _stack_rows([_compare_neighbours(*pair, links) for pair in pairs])
    features["first_pass_probability"] = probabilities
    for side, own, other in (("new", 0, 1), ("old", 1, 0)):
        groups = defaultdict[str, list[int]](list)
        for index in np.argsort(-probabilities, kind="stable").tolist():
            groups[pairs[index][own].id].append(index)
        # The rival is the likeliest other candidate for the character on this side.
        rival_probabilities, share_ratios = np.zeros((2, len(pairs)))
        for indices in (group for group in groups.values() if len(group) > 1):
            for index in indices:
                rival = indices[index == indices[0]]
                shares = (pairs[rival][other].mention_share, pairs[index][other].mention_share)
                rival_probabilities[index] = probabilities[rival]
                share_ratios[index] = probabilities[rival] * shares[0] / (sum(shares) or 1)
        features[f"{side}_rival_probability"] = rival_probabilities
        features[f"{side}_rival_margin"] = probabilities - rival_probabilities
        features[f"{side}_rival_mention_ratio"] = share_ratios
    return features


def _iterate_word_keys(profile: Profile) -> Iterator[str]:
    for form in profile.forms:
        yield from form.words or (form.title,)
    yield from profile.given_names
    if profile.is_narrator:
        yield "I"


@lru_cache(maxsize=50_000)
def _compare_form_pair(one: NameParts, other: NameParts, language: LanguageCode) -> Array:
    """Return the values of `_FORM_FEATURES` for the forms `one` and `other`.

    "Ivy" is compatible with "Aunt Ivy" and "Ivy Pell".
    """
    values = compare_names(one, other, load_language(language).names)
    by_name = dict(zip(NAME_FEATURES, values, strict=True))
    has_match = by_name["same_words"] or by_name["fits_inside"] or by_name["matches_title"]
    has_clash = by_name["title_clash"] or by_name["other_husband"] or by_name["other_generation"]
    by_name["is_compatible"] = has_match and not has_clash
    return np.array([by_name[name] for name in _FORM_FEATURES], np.float32)


def _compare_forms(new: Profile, old: Profile) -> Array:
    """Return `_FORM_FEATURES` for the two most used forms, then for `new`, then for `old`.

    A character's value is the mean, over its mentions, of the value with the closest form of the
    other, so that one stray form changes little. Both directions matter: a boy called "Teddy" is
    not the man whom one friend called so.
    """
    if not (new.forms and old.forms):
        return np.zeros(3 * len(_FORM_FEATURES))
    values = np.array(
        [[_compare_form_pair(a, b, new.language) for b in old.main_forms] for a in new.main_forms]
    )
    new_counts, old_counts = ([p.forms[form] for form in p.main_forms] for p in (new, old))
    closeness = values @ _CLOSENESS_WEIGHTS
    new_values = values[range(len(new_counts)), closeness.argmax(axis=1)]
    old_values = values[closeness.argmax(axis=0), range(len(old_counts))]
    new_means = np.dot(new_counts, new_values) / sum(new_counts)
    old_means = np.dot(old_counts, old_values) / sum(old_counts)
    return np.concatenate((values[0, 0], new_means, old_means))


def _compare_attributes(new: Profile, old: Profile) -> FeatureRow:
    compatible = [
        (a, b)
        for a in new.main_forms
        for b in old.main_forms
        if _compare_form_pair(a, b, new.language)[-1]
    ]
    distinctive = [(a, b) for a, b in compatible if new.is_distinctive(a) and old.is_distinctive(b)]
    numerals = [{form.generation for form in p.forms} - {""} for p in (new, old)]
    married_name_count = sum(
        count
        for form, count in new.forms.items()
        if (form.rank == "married" or len(form.words) > 1)
        and not old.partner_names.isdisjoint(form.words[-1:])
    )
    row: FeatureRow = {
        "distinctive_match_count": _count_matching_uses(new, old, distinctive),
        "full_name_match_count": _count_matching_uses(
            new, old, [(a, b) for a, b in distinctive if min(len(a.words), len(b.words)) > 1]
        ),
        "head_match_count": sum(old.forms[b] for a, b in compatible if a == new.main_forms[0]),
        "married_name_share": married_name_count / (new.forms.total() or 1),
        "gender_agreement": 0
        if "unknown" in (new.gender, old.gender)
        else (1 if new.gender == old.gender else -1),
        "is_female": "female" in (new.gender, old.gender),
        "narrator_count": new.is_narrator + old.is_narrator,
        "generation_mismatch": all(numerals) and numerals[0].isdisjoint(numerals[1]),
        "log_share_ratio": math.log((new.mention_share + 1e-4) / (old.mention_share + 1e-4)),
        **_compare_name_counts("given_name", new.given_names, old.given_names),
        **_compare_name_counts("surname", new.surnames, old.surnames),
    }
    for side, profile in (("new", new), ("old", old)):
        head = profile.main_forms[0] if profile.forms else _NO_NAME
        row |= {
            f"{side}_mention_share": profile.mention_share,
            f"{side}_name_count": profile.forms.total(),
            f"{side}_head_is_distinctive": profile.is_distinctive(head),
            f"{side}_head_is_epithet": head.epithet or not head.words,
            f"{side}_head_is_given": bool(head.given),
            f"{side}_is_married": any(form.rank == "married" for form in profile.forms),
        }
    return row


def _count_matching_uses(
    new: Profile, old: Profile, form_pairs: Sequence[tuple[NameParts, NameParts]]
) -> int:
    return max((min(new.forms[a], old.forms[b]) for a, b in form_pairs), default=0)


def _compare_name_counts(part: str, new: Counter[str], old: Counter[str]) -> FeatureRow:
    """Return how far the given names or surnames in `new` and `old` agree.

    A single use is not a mismatch.
    """
    new_count, old_count = max(new.values(), default=0), max(old.values(), default=0)
    shared_names = new.keys() & old.keys()
    return {
        f"{part}_agreement": max(
            (math.sqrt(new[name] / new_count * old[name] / old_count) for name in shared_names),
            default=0,
        ),
        f"{part}_mismatch_count": 0 if shared_names else max(0, min(new_count, old_count) - 1),
    }


def _compare_neighbours(new: Profile, old: Profile, links: Mapping[str, str]) -> FeatureRow:
    """Return the agreement of companions and relatives, where `links` maps new ids to old ones."""
    linked_shares = [(links[id_], share) for id_, share in new.companions.items() if id_ in links]
    role_pairs = [
        (roles, old.roles.get(links[id_], frozenset()))
        for id_, roles in new.roles.items()
        if id_ in links
    ]
    # What the old character was to the new one's parents. Ivy's son is not Ivy's husband.
    roles_to_parents = [before for now, before in role_pairs if "has parent" in now]
    row: FeatureRow = {
        "companion_similarity": sum(
            math.sqrt(share * old.companions.get(id_, 0)) for id_, share in linked_shares
        ),
        "linked_companion_share": sum(share for id_, share in linked_shares if id_ != old.id),
        "is_own_companion": sum(share for id_, share in linked_shares if id_ == old.id),
        "is_own_relative": any(links.get(id_) == old.id for id_ in new.roles),
        "same_role_count": sum(bool(now & before & _FAMILY_ROLES) for now, before in role_pairs),
        "was_partner_of_parent": any(r & {"spouse", "lover", "parent"} for r in roles_to_parents),
        "was_peer_of_parent": any(r & {"sibling", "friend"} for r in roles_to_parents),
    }
    for name, role in (("parent", "has parent"), ("spouse", "spouse")):
        now, before = {links.get(id_) for id_ in new.find_role_ids(role)}, old.find_role_ids(role)
        row[f"has_other_{name}"] = bool(now and before) and now.isdisjoint(before)
    return row


def _stack_rows(rows: Sequence[FeatureRow]) -> dict[str, Array]:
    columns = np.array([list(row.values()) for row in rows], np.float32).T
    return dict(zip(rows[0], columns, strict=True))
