"""Decode pair probabilities into clusters: DBSCAN for the sure pairs, then constrained merging."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from novel2graph.components.aliases.clusters import Clusters
from novel2graph.components.aliases.pair_features import (
    FormPairs,
    compute_pair_features,
    compute_score_features,
)
from novel2graph.components.aliases.usage import find_distinct_pairs
from novel2graph.languages.names import NameParts
from novel2graph.ml.dbscan import run_dbscan
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array

DBSCAN_RADIUS = 0.04  # On the distance 1 - P(one person).
MIN_FORM_PROBABILITY = 0.015  # Two clusters with no likelier pair of forms are not compared.
MIN_MERGE_PROBABILITY = 0.53
MIN_SURE_GENDER_SCORE = 2.5
MIN_MAIN_MENTIONS = 10
# Two names conflict where they are listed together, take turns or address each other.
MIN_CONFLICT_COUNT, MIN_CONFLICT_SHARE = 3, 0.02  # The share is of the rarer name's mentions.
# Sure merges come first, so that doubtful ones are scored against nearly whole clusters.
ROUND_THRESHOLDS = (0.85, 0.75, 0.63, *[MIN_MERGE_PROBABILITY] * 8)


class MergeRound(NamedTuple):
    """The candidate `pairs` of `clusters`, with their features and probabilities."""

    clusters: Clusters
    pairs: Array
    features: FeatureArrays
    probabilities: Array


def merge_clusters(
    singletons: Clusters,
    form_pairs: FormPairs,
    form_scores: Array,
    predict_probability: Callable[[FeatureArrays], Array],
    min_main_probability: float = 0,
) -> Iterator[MergeRound]:
    """Yield the state before each round of merging. The last state is the result.

    Two frequent clusters also need `min_main_probability`, or are left to the second pass.
    """
    form_scores = form_scores.copy()
    form_scores[_find_bridging_pairs(singletons, form_pairs.pairs, form_scores)] = 0
    is_allowed = _check_constraints(singletons, form_pairs.pairs)
    distances = (1 - form_scores * is_allowed) * ~_find_equal_names(singletons, form_pairs.pairs)
    labels = run_dbscan(len(singletons.forms), form_pairs.pairs, distances, DBSCAN_RADIUS)
    clusters = singletons.relabel(labels)
    likely_pairs = form_pairs.pairs[form_scores >= MIN_FORM_PROBABILITY]

    def score_pairs(clusters: Clusters) -> MergeRound:
        pairs, _ = find_distinct_pairs(clusters.labels[likely_pairs])
        pairs = pairs[(pairs[:, 0] != pairs[:, 1]) & _check_constraints(clusters, pairs)]
        features = compute_pair_features(clusters, pairs, form_pairs, is_pooled=True)
        features |= compute_score_features(clusters, pairs, form_pairs, form_scores)
        return MergeRound(clusters, pairs, features, predict_probability(features))

    yield (state := score_pairs(clusters))
    for threshold in ROUND_THRESHOLDS:
        is_main = (
            state.clusters.usage.get_counts("mentions")[state.pairs[:, 1]] >= MIN_MAIN_MENTIONS
        )
        is_sure = state.probabilities >= np.maximum(threshold, is_main * min_main_probability)
        if is_sure.any():
            yield (state := score_pairs(_merge_best_pairs(state, is_sure)))


def _find_bridging_pairs(singletons: Clusters, pairs: Array, scores: Array) -> list[int]:
    """Return the rows of `pairs` through which "Mom" could merge two named mothers.

    The terms for one relation keep only their pairs with the other form that `scores` best.
    """
    relations = [form.elder_relation for form in singletons.forms]
    is_term = np.array(list(map(bool, relations)), bool)
    rows = np.flatnonzero(is_term[pairs].sum(axis=1) == 1)
    best_names: dict[object, int] = {}
    bridging = []
    for row in rows[np.argsort(-scores[rows], kind="stable")].tolist():
        name, term = sorted(pairs[row].tolist(), key=lambda index: is_term[index])
        if best_names.setdefault((singletons.forms[term].story, relations[term]), name) != name:
            bridging.append(row)
    return bridging


def _merge_best_pairs(state: MergeRound, is_sure: Array) -> Clusters:
    """Return the clusters of `state` after the merges that `is_sure`, at most one for each."""
    targets = np.arange(len(state.clusters.members))
    merged: set[int] = set()
    order = np.argsort(-state.probabilities, kind="stable")
    for one, other in state.pairs[order[is_sure[order]]].tolist():
        if one not in merged and other not in merged:
            targets[other] = one
        merged |= {one, other} if one not in merged else {other}
    return state.clusters.relabel(targets[state.clusters.labels])


def _find_equal_names(singletons: Clusters, pairs: Array) -> Array:
    """Return whether each of `pairs` is two fixed forms with one full name, or one titled name."""
    first_indices: dict[object, int] = {}
    keys = [
        first_indices.setdefault((form.story, parts if parts.title else parts.words), index)
        if form.is_fixed and ((parts := form.parts).title or form.is_full)
        else index
        for index, form in enumerate(singletons.forms)
    ]
    return np.asarray(np.equal(*np.array(keys, int)[pairs].T))


def _check_constraints(clusters: Clusters, pairs: Array) -> Array:
    """Return whether each of `pairs` may merge.

    A man does not merge with a woman, nor Jr. with Sr., nor Miss Pell with Mrs. Pell. Unless the
    text names one as the other, two names with no common word do not merge if they often conflict,
    or if one is a description, whose bearer the narration already has a phrase for.
    """
    signs = clusters.gender_signs * (abs(clusters.gender_scores) >= MIN_SURE_GENDER_SCORE)
    generations = [{form.parts.generation for form in forms} - {""} for forms in clusters.members]
    words = [{word for form in forms for word in form.parts.words} for forms in clusters.members]
    heads = [forms[0].parts for forms in clusters.members]

    fixed = [[f.parts for f in forms if f.is_fixed] for forms in clusters.members]
    fixed_surnames = [{p.surname for p in parts if p.rank != "married"} - {""} for parts in fixed]
    fixed_givens = [{p.given for p in parts if len(p.words) > 1} for parts in fixed]

    def find_disjoint(sets: Sequence[set[str]]) -> Array:
        flags = [sets[a] and sets[b] and sets[a].isdisjoint(sets[b]) for a, b in pairs.tolist()]
        return np.array(list(map(bool, flags)), bool)

    is_linked = clusters.usage.sum_cooccurrences(["named"], pairs) > 0
    conflicts = clusters.usage.sum_cooccurrences(("listed", "alternates", "addresses"), pairs)
    sizes = clusters.usage.get_counts("mentions")[pairs].min(axis=1)
    has_conflicts = conflicts >= np.maximum(MIN_CONFLICT_COUNT, MIN_CONFLICT_SHARE * sizes)
    has_common_word = np.array([bool(words[a] & words[b]) for a, b in pairs.tolist()], bool)
    is_description = np.array([forms[0].is_description for forms in clusters.members], bool)
    is_described = is_description[pairs].any(axis=1) & find_disjoint(words)
    is_other_name = (has_conflicts & ~has_common_word | is_described) & ~is_linked
    is_other_name |= find_disjoint(generations)
    is_other_name |= np.array(
        [_is_other_generation(heads[a], heads[b]) for a, b in pairs.tolist()], bool
    )
    if any(fixed):
        ages = [{str(p.age) for p in parts} - {""} for parts in fixed]
        genders = [{str(p.gender) for p in parts if p.title} - {"unknown"} for parts in fixed]
        namesakes = [{str(p.namesake) for p in parts if p.namesake} for parts in fixed]
        for sets in fixed_surnames, fixed_givens, ages, genders, namesakes:
            is_other_name |= find_disjoint(sets)
    return np.asarray((signs[pairs].prod(axis=1) >= 0) & ~is_other_name)


def _is_other_generation(one: NameParts, other: NameParts) -> bool:
    """Return whether `one` and `other` differ only as Miss and Mrs., or by a full name's "Jr."."""
    return one.words == other.words and (
        {one.rank, other.rank} == {"married", "unmarried"}
        or (len(one.words) > 1 and {one.generation, other.generation} == {"", "junior"})
    )
