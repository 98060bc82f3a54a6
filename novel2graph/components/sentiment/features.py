"""Sentiment features for the characters and relations of a book."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from novel2graph.components.sentiment.counts import (
    WORD_PSEUDOCOUNT,
    PolarityCounts,
    compute_log_odds,
)
from novel2graph.components.sentiment.mention_forms import FORM_CHANNELS
from novel2graph.components.sentiment.observations import Observations
from novel2graph.components.sentiment.votes import compute_votes
from novel2graph.components.sentiment.word_model import (
    CHARACTER_CHANNELS,
    RELATION_CHANNELS,
    WordModel,
)
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array

END_WEIGHT = 8.0  # Of the last token relative to the first: books reveal character late.
NOVEL_LENGTH = 50_000  # Tokens.
SHORT_TEXT_LENGTH = 10_000
MAX_NEIGHBOUR_COUNT = 50


@dataclass(frozen=True, eq=False)
class FeatureGraph:
    """The features of characters and relations, and the `endpoints` indices that join them."""

    characters: FeatureArrays
    relations: FeatureArrays
    endpoints: Array
    relation_weights: Array
    character_votes: Array
    relation_votes: Array

    @classmethod
    def from_observations(cls, observations: Observations, word_model: WordModel) -> Self:
        size, endpoints = observations.character_count, observations.endpoints
        weights = observations.relation_weights
        mentions = np.bincount(observations.characters["pronoun"].subjects, minlength=size)
        relative_weights = np.sqrt(weights / weights.max(initial=1))
        has_lead = endpoints[0] == 0  # The lead is the source of all their relations.
        character_deeds, relation_deeds = observations.deeds.compute_features(size, len(weights))
        characters = {
            **character_deeds,
            **_compute_channel_features(observations, observations.characters, size),
            **word_model.compute_features(observations.words, CHARACTER_CHANNELS, size),
            "prominence": np.sqrt(mentions / (mentions.max(initial=0) + WORD_PSEUDOCOUNT)),
            "lead_cooccurrence": np.bincount(endpoints[1], relative_weights * has_lead, size),
            "is_lead": (np.arange(size) == 0) * mentions / (mentions + WORD_PSEUDOCOUNT),
        }
        relations = {
            **relation_deeds,
            **_compute_channel_features(observations, observations.relations, len(weights)),
            **word_model.compute_features(observations.words, RELATION_CHANNELS, len(weights)),
            "prominence": relative_weights,
            "lead_endpoint": has_lead.astype(float),
            "shared_neighbours": _compute_neighbour_similarity(observations),
        }
        shortness = 1 / (1 + (observations.token_count / SHORT_TEXT_LENGTH) ** 2)
        for features in (characters, relations):
            # A short text has small counts and other conventions, so each feature has a second
            # weight there. Its villain often has kind words, but its hero seldom has unkind ones.
            short = {
                **features,
                "kind_words": features["words"].clip(min=0),
                "unkind_words": features["graded_words"].clip(max=0),
            }
            features.update({f"{name}_if_short": shortness * each for name, each in short.items()})
        return cls(
            dict(sorted(characters.items())),
            dict(sorted(relations.items())),
            endpoints,
            weights,
            compute_votes(observations.characters, mentions, observations.token_count),
            compute_votes(observations.relations, 2 * weights, observations.token_count),
        )


def _compute_channel_features(
    observations: Observations, channels: Mapping[str, PolarityCounts], size: int
) -> dict[str, Array]:
    features = {"bias": np.ones(size)}
    for name, counts in channels.items():
        weights = 1 if name == "ending" else _compute_position_weights(observations, counts.starts)
        totals = counts.sum_by_subject(size, weights)
        if name == "coordination":
            features[name] = np.log1p(totals[0])
        elif name == "passages":
            features[name] = totals[1] / (1 + np.bincount(counts.subjects, minlength=size))
            squares = np.bincount(counts.subjects, counts.negative**2 * weights, size)
            features["passages_sure"] = np.log1p(2 * squares)
        elif name not in ("user_words", "wrongdoing"):
            features[name] = compute_log_odds(totals, counts, is_form=name in FORM_CHANNELS)
    return features


def _compute_neighbour_similarity(observations: Observations) -> Array:
    """Return, for each relation, the cosine of its endpoints' weights with the main characters."""
    vectors = np.zeros((observations.character_count, MAX_NEIGHBOUR_COUNT))
    for own, other in (observations.endpoints, observations.endpoints[::-1]):
        is_main = other < MAX_NEIGHBOUR_COUNT
        vectors[own[is_main], other[is_main]] = np.sqrt(observations.relation_weights[is_main])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1
    return np.asarray(vectors[observations.endpoints].prod(axis=0).sum(axis=1))


def _compute_position_weights(observations: Observations, starts: Array) -> Array:
    """Return a weight for each token index in `starts`, with mean 1. It rises to a true ending."""
    size = max(1, observations.token_count)
    rise = 0 if observations.is_partial else (END_WEIGHT - 1) * min(1, size / NOVEL_LENGTH)
    return np.asarray((1 + rise * (starts / size) ** 2) / (1 + rise / 3))
