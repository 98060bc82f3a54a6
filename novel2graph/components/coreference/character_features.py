"""Features of an anaphor and a candidate character: salience, speech roles and kinship."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from novel2graph.components.coreference.attributes import (
    FORM_IDS,
    SYNTACTIC_ROLE_IDS,
    Discourse,
    compute_mention_features,
)
from novel2graph.components.coreference.distributions import DistributionTable
from novel2graph.components.coreference.pronouns import AntecedentCandidates
from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.components.coreference.role_features import compute_role_features
from novel2graph.document import NARRATION
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array

WINDOWS = {"near": -60, "middle": -400, "far": -4000, "near_after": 60, "far_after": 1000}  # Tokens
MAX_DISTANCE = 20_000


class LinkedDiscourse(NamedTuple):
    """`speakers` and `addressees` are parallel to the turns, and the rest to the references."""

    discourse: Discourse
    table: DistributionTable
    heads: Array
    head_probabilities: Array
    speakers: DistributionTable
    addressees: DistributionTable


def compute_character_features(
    linked: LinkedDiscourse, candidates: AntecedentCandidates
) -> FeatureArrays:
    discourse = linked.discourse
    attributes = discourse.attributes
    table = linked.table
    anaphors, characters = candidates
    heads = linked.heads[anaphors]
    is_character = characters != NO_INDEX
    pair_features = (
        _compute_neighbour_features(attributes, table, candidates)
        | _compute_salience_features(attributes, table, candidates)
        | _compute_speech_features(linked, attributes, candidates)
        | compute_role_features(discourse, table, candidates, heads)
    )
    links = table.get_probabilities(anaphors, characters)
    links[:, 0] = (1 - links.sum(axis=1)).clip(0)
    genders = [c.gender != "unknown" for c in discourse.references.entities.characters]
    pair_features["is_head"] = table.get_probabilities(heads, characters)
    pair_features["character_has_gender"] = np.array([*genders, False])[characters]
    for values in pair_features.values():
        values[:, 0] = 0
    head_features = compute_mention_features(attributes, heads[:, None])
    return {
        **pair_features,
        **compute_mention_features(attributes, anaphors[:, None]),
        **{f"head_{name}": values for name, values in head_features.items()},
        "head_probability": linked.head_probabilities[anaphors, None],
        "is_null": ~is_character,
        "link_probability": links,
        "log_link_probability": np.log(links + 0.01) / 2,
        "null_link_probability": links[:, :1],
    }


def _compute_neighbour_features(
    attributes: Mapping[str, Array], table: DistributionTable, candidates: AntecedentCandidates
) -> dict[str, Array]:
    """Return whether each of `candidates` is the last or the next reference of each kind."""
    anaphors, characters = candidates
    is_subject = np.isin(
        attributes["syntactic_role"], [SYNTACTIC_ROLE_IDS["subject"], SYNTACTIC_ROLE_IDS["inner"]]
    )
    is_name = attributes["form"] == FORM_IDS["name"]
    features = {}
    for kind, mask in {"subject": is_subject, "name": is_name, "reference": is_name | True}.items():
        indices = np.append(np.flatnonzero(mask), NO_INDEX)
        for direction, shift in (("last", 0), ("next", 1)):
            neighbours = indices[np.searchsorted(indices[:-1], anaphors + shift) + shift - 1]
            matches = table.get_probabilities(neighbours, characters)
            features[f"is_{direction}_{kind}"] = matches
            for unit in ("clause", "sentence"):
                is_near = attributes[unit][neighbours] == attributes[unit][anaphors]
                features[f"is_{direction}_{kind}_in_{unit}"] = matches * is_near[:, None]
    return features


def _compute_salience_features(
    attributes: Mapping[str, Array], table: DistributionTable, candidates: AntecedentCandidates
) -> dict[str, Array]:
    """Return, for each of `candidates`, its distance from its names and references per window."""
    tokens = attributes["token"]
    stride = np.int64(tokens[-1] + 2 * MAX_DISTANCE)
    keys = table.characters[:-1, 0] * stride + tokens
    order = np.argsort(keys)
    keys = keys[order]
    queries = candidates.candidates * stride + tokens[candidates.anaphors, None]
    is_name, is_narration = attributes["form"] == FORM_IDS["name"], attributes["quote"] == NARRATION
    is_subject = attributes["syntactic_role"] == SYNTACTIC_ROLE_IDS["subject"]
    is_vocative = attributes["syntactic_role"] == SYNTACTIC_ROLE_IDS["called"]
    masks = {
        "narrated_name": is_name & is_narration,
        "quoted_name": is_name & ~is_narration & ~is_vocative,
        "subject": is_subject & is_narration,
        "pronoun": attributes["form"] == FORM_IDS["third"],
    }
    # A binary search is several times faster on sorted queries.
    query_order = np.argsort(queries.ravel("F"))
    sorted_queries = queries.ravel("F")[query_order]

    def find_offsets(distance: int) -> Array:
        offsets = np.empty(queries.size, int)
        offsets[query_order] = np.searchsorted(keys, sorted_queries + distance)
        return offsets.reshape(queries.shape, order="F")

    bounds, before = {name: find_offsets(size) for name, size in WINDOWS.items()}, find_offsets(0)
    after = before + (keys[before.clip(max=len(keys) - 1)] == queries)
    features = {}
    for kind, mask in masks.items():
        counts = np.append(0, np.cumsum((mask * table.probabilities[:-1, 0])[order], dtype=float))
        counts = counts.astype(np.float32)
        for window, size in WINDOWS.items():
            total = counts[bounds[window]] - counts[before if size < 0 else after]
            features[f"{kind}_count_in_{window}_window"] = np.log(abs(total) + 1) / 2
        if kind != "pronoun":
            selected = np.concatenate([[-2 * stride], keys[mask[order]], [keys[-1] + 9 * stride]])
            ranks = np.append(0, np.cumsum(mask[order]))
            for direction, rank in (("last", ranks[before]), ("next", ranks[after] + 1)):
                distances = abs(selected[rank] - queries).clip(max=MAX_DISTANCE)
                features[f"{direction}_{kind}_distance"] = (
                    np.log(distances + 1, dtype=np.float32) / 5
                )
    name_counts = np.bincount(
        table.characters[:-1, 0] + 1, is_name, candidates.candidates.max(initial=0) + 2
    )
    log_counts = np.log((name_counts + 1) / (name_counts.max() + 1), dtype=np.float32) / 5
    return features | {"relative_name_count": log_counts[candidates.candidates + 1]}


def _compute_speech_features(
    linked: LinkedDiscourse, attributes: Mapping[str, Array], candidates: AntecedentCandidates
) -> dict[str, Array]:
    """Return whether each of `candidates` speaks or is addressed in the turns near its anaphor."""
    anaphors, characters = candidates
    tokens, current = attributes["token"][anaphors], attributes["turn"][anaphors] - 1
    bounds = np.array([*((t.tokens.start, t.tokens.stop) for t in linked.discourse.turns), (0, 0)])
    following = np.where(current + 1 < len(linked.discourse.turns), current + 1, NO_INDEX)
    distances = {"last": tokens - bounds[current, 1], "next": abs(bounds[following, 0] - tokens)}
    features = {
        f"{name}_turn_distance": np.log1p(distance.clip(0, 1000))[:, None]
        / 5
        * (characters != NO_INDEX)
        for name, distance in distances.items()
    }
    for role, table in (("speaker", linked.speakers), ("addressee", linked.addressees)):
        features[f"is_last_{role}"] = table.get_probabilities(current, characters)
        features[f"is_next_{role}"] = table.get_probabilities(following, characters)
    return features
