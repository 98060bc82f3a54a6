"""Scoring of each support, then of each triple, and then of each triple within its family."""

from collections import defaultdict
from collections.abc import Sequence, Sized
from dataclasses import dataclass, replace
from heapq import nlargest
from math import prod

import numpy as np

from novel2graph.components.relations.candidates import RelationCandidates
from novel2graph.components.relations.context import ContextFeatures
from novel2graph.components.relations.features import BOOK_FEATURES, compute_basic_features
from novel2graph.components.relations.pooling import pool_supports
from novel2graph.components.relations.records import UNANNOTATED_KINDS, Triple, build_arrays
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array

MODEL_NAMES = ("kinship-supports", "kinship-pairs", "kinship-families")
MIN_FIRST_PASS_PROBABILITY = 0.03  # Lower candidates skip the second pass, unless they are implied.
MAX_POOLED_SUPPORTS = 2
AMBIGUOUS_WEIGHT = 0.8  # So that one support with a doubtful pronoun or speaker is too little.


@dataclass(frozen=True)
class RelationScorer:
    """Each model sees the predictions of the one before it."""

    support_model: FeatureClassifier
    pair_model: FeatureClassifier
    family_model: FeatureClassifier

    def predict_probabilities(self, candidates: RelationCandidates) -> dict[Triple, float]:
        supports = _predict_items(
            self.support_model, candidates.support_features, candidates.supports
        )
        pooled = add_support_features(candidates, supports)
        second_pass = add_context(
            pooled, _predict_items(self.pair_model, pooled.features, pooled.triples)
        )
        fitted = _predict_items(
            self.family_model, second_pass.features, second_pass.triples
        ).tolist()
        probabilities = dict(zip(second_pass.triples, fitted, strict=True))
        for triple, probability in pool_unannotated_triples(candidates).items():
            probabilities[triple] = max(probabilities.get(triple, 0), probability)
        return probabilities


def pool_unannotated_triples(candidates: RelationCandidates) -> dict[Triple, float]:
    """Return the noisy-OR of the best supports of each unannotated triple in `candidates`.

    No annotation can calibrate these triples.
    """
    user_triples = candidates.find_supported_triples("taught")
    scores = defaultdict(list)
    is_named = candidates.get_support_feature("unambiguous_count") == 2
    resolved = candidates.strengths.relation * candidates.reference_probabilities
    resolved *= np.where(is_named, 1, AMBIGUOUS_WEIGHT)
    for (triple, *_), score in zip(candidates.supports, resolved.tolist(), strict=True):
        if triple.kind in UNANNOTATED_KINDS or triple in user_triples:
            scores[triple].append(score)
    return {
        triple: 1 - prod(1 - score for score in nlargest(MAX_POOLED_SUPPORTS, own))
        for triple, own in scores.items()
    }


def _predict_items(model: FeatureClassifier, features: FeatureArrays, items: Sized) -> Array:
    names = [name for name in model.columns if "&" not in name]
    return predict_rows(model, build_matrix(features, names, len(items)))


def predict_rows(model: FeatureClassifier, rows: Array) -> Array:
    """Return the probability that each of `rows` is true.

    After the shared columns, `model` may have a block of them for each of some conditions. The
    column "x&kind=spouse" is the feature x of a `spouse` row, and 0 for any other.
    """
    ((weights, bias),) = model.layers
    width = rows.shape[1]
    logits = rows @ weights[:, 1].reshape(-1, width).T
    conditions = [name.partition("&")[2] for name in list(model.columns)[width::width]]
    is_met = rows[:, [model.columns[condition] for condition in conditions]] > 0
    total = bias[1] + logits[:, 0] + (logits[:, 1:] * is_met).sum(axis=1)
    probabilities: Array = (1 + np.tanh(total / 2)) / 2
    return probabilities


def build_matrix(features: FeatureArrays, names: Sequence[str], row_count: int) -> Array:
    """Return a column for each of `names` on a logarithmic scale, or zeros if it is absent."""
    zeros = np.zeros(row_count, np.float32)
    matrix = np.array([features.get(name, zeros) for name in names], np.float32).T
    scaled: Array = np.sign(matrix) * np.log1p(abs(matrix))
    return scaled


def add_support_features(
    candidates: RelationCandidates, probabilities: Array
) -> RelationCandidates:
    """Return `candidates` with the features pooled from the `probabilities` of its supports."""
    return replace(
        candidates, features={**candidates.features, **pool_supports(candidates, probabilities)}
    )


def add_context(candidates: RelationCandidates, probabilities: Array) -> RelationCandidates:
    """Return the plausible `candidates` and the triples that they imply, with context features."""
    first_pass = dict(zip(candidates.triples, probabilities.tolist(), strict=True))
    context = ContextFeatures(first_pass, candidates)
    implied = context.get_implied_triples()
    indices = [
        index
        for index, (triple, probability) in enumerate(first_pass.items())
        if probability >= MIN_FIRST_PASS_PROBABILITY or triple in implied
    ]
    added = sorted(implied.difference(first_pass))
    triples = [*(candidates.triples[index] for index in indices), *added]
    matrix = np.zeros((len(candidates.features), len(triples)), np.float32)
    matrix[:, : len(indices)] = np.array(list(candidates.features.values()))[:, indices]
    features = dict(zip(candidates.features, matrix, strict=True))
    for name in BOOK_FEATURES:
        features[name][:] = candidates.features[name].max(initial=0)
    features |= compute_basic_features(triples, candidates.characters)
    features |= build_arrays([dict(context.compute_features(triple)) for triple in triples])
    return replace(candidates, triples=triples, features=features)
