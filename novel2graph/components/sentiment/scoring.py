"""Multinomial logistic regressions over sentiment features, fitted by `training/colours.py`.

The classes are negative, neutral and positive. Characters and relations are scored alone, and then
again with their neighbours' probabilities, as in a balanced signed network (Heider 1946).
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from novel2graph.components.sentiment.features import FeatureGraph
from novel2graph.components.sentiment.word_model import WordModel
from novel2graph.ml.features import FeatureArrays, check_features
from novel2graph.ml.weights import Array, find_weights, load_weights
from novel2graph.model import LanguageCode

NEGATIVE, NEUTRAL, POSITIVE = range(3)  # The rows of an array of probabilities.
STAGES = ("characters_alone", "relations_alone", "characters", "relations")
NEIGHBOUR_SMOOTHING = 3.0  # The weight of a neutral pseudo-relation for each character.
MIN_LIKED_PROBABILITY = 0.42

type StageWeights = Mapping[str, Sequence[float]]  # A feature's negative and positive logit.
type ScopeWeights = Mapping[str, StageWeights]  # By stage.


class SentimentWeights(NamedTuple):
    """`scopes` has the weights for a "whole" and for a "partial" story."""

    scopes: Mapping[str, ScopeWeights]
    word_model: WordModel


def format_weights_name(language: LanguageCode) -> str:
    return f"colours-{language}"


def load_sentiment_weights(language: LanguageCode, directory: Path | None) -> SentimentWeights:
    header, arrays = load_weights(find_weights(format_weights_name(language), directory))
    return SentimentWeights(header["scopes"], WordModel(header.get("vocabulary", []), arrays))


def compute_stage_features(
    graph: FeatureGraph, stage: str, earlier: Mapping[str, Array]
) -> FeatureArrays:
    """Return the features of `stage`, given the probabilities of the `earlier` stages."""
    if stage == "characters":
        return {**graph.characters, **_compute_neighbour_features(graph, earlier)}
    if stage == "relations":
        return {**graph.relations, **_compute_endpoint_features(graph, earlier["characters"])}
    return graph.characters if stage == "characters_alone" else graph.relations


def predict_probabilities(
    graph: FeatureGraph, stage: str, features: FeatureArrays, weights: StageWeights
) -> Array:
    """Return a row for each class in `stage`. Only the `features` that have `weights` count."""
    check_features("colours", weights.keys() & features.keys(), weights)
    logits = np.array(list(weights.values())).T @ np.array([features[name] for name in weights])
    logits = np.insert(logits, NEUTRAL, 0, axis=0)
    odds = np.exp(logits - logits.max(axis=0))
    if stage == "relations":  # Few such relations are annotated, so no weight can learn this.
        moved = odds[POSITIVE] * features["is_acquaintance"]
        odds += np.outer([0, 1, -1], moved)
    votes = graph.character_votes if "characters" in stage else graph.relation_votes
    return np.asarray((odds / odds.sum(axis=0) + votes) / (1 + votes.sum(axis=0)))


def _compute_neighbour_features(graph: FeatureGraph, earlier: Mapping[str, Array]) -> FeatureArrays:
    """Return features of each character's relations and neighbours in `graph`.

    Hostility with a positive neighbour is informative, and with a negative one it is not.
    """
    characters, relations = earlier["characters_alone"], earlier["relations_alone"]
    endpoints, size = graph.endpoints.ravel(), characters.shape[1]
    weights = np.tile(np.sqrt(graph.relation_weights), 2)
    totals = np.bincount(endpoints, weights, size) + NEIGHBOUR_SMOOTHING
    neighbours = characters[:, graph.endpoints[::-1]]
    values = {
        "hostility_with_positive": relations[NEGATIVE] * neighbours[POSITIVE],
        "warmth_with_positive": relations[POSITIVE] * neighbours[POSITIVE],
        "warmth_with_negative": (1 - relations[NEGATIVE]) * neighbours[NEGATIVE],
    }
    return {
        name: np.bincount(endpoints, weights * each.ravel(), size) / totals
        for name, each in values.items()
    }


def _compute_endpoint_features(graph: FeatureGraph, characters: Array) -> FeatureArrays:
    negative, _, positive = characters[:, graph.endpoints]
    warmth = np.maximum(*(graph.relations[f"graded_{end}_speech"] for end in ("source", "target")))
    return {
        # Much company and courtesy, but cool words from both, and one whom readers do not like.
        "is_acquaintance": (warmth < 0) & (positive.min(axis=0) < MIN_LIKED_PROBABILITY),
        "is_one_negative": (negative * (1 - negative[::-1])).sum(axis=0),
        "are_opposed": (negative * positive[::-1]).sum(axis=0),
        "are_both_positive": positive.prod(axis=0),
        "max_negative_log": np.log(negative.max(axis=0).clip(min=0.01)),
    }
