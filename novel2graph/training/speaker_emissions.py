"""Fit the emission likelihoods of the speaker chain to labelled speakers and addressees.

A conditional logit over the slots has a prior for each slot index, which is discarded. The other
weights are then log-likelihood ratios.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from novel2graph.components.quotations.emissions import Observations
from novel2graph.components.quotations.hmm import SLOT_COUNT
from novel2graph.ml.classifier import FeatureClassifier, index_features
from novel2graph.ml.dense import compute_softmax
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array, ModelCard
from novel2graph.training.speech_corpus import DialogueSample

PENALTY = 0.1  # L2.


def train_emission_model(
    samples: Sequence[DialogueSample], path: Path, credit: str
) -> FeatureClassifier:
    """Return the model of `samples`, and write it to `path`."""
    model = fit_emission_model(samples)
    ((weights, _),) = model.layers
    card = ModelCard(
        purpose="Gives the likelihood of a tag, a vocative or an action beat for each candidate.",
        method="A conditional logit over the candidates. Each score is a log-likelihood ratio.",
        data=credit,
        scores={f"`{name}`": f"{weights[row, 0]:.2f}" for name, row in model.columns.items()},
    )
    model.save(path, card)
    return model


def fit_emission_model(samples: Sequence[DialogueSample]) -> FeatureClassifier:
    features: Observations[list[FeatureArrays]] = Observations._make(
        zip(*(sample.candidates.emission_features for sample in samples), strict=True)
    )
    slot_mask = np.concatenate([sample.candidates.context.dialogue.slot_mask for sample in samples])
    speakers, addressees = map(np.concatenate, zip(*(s.correct for s in samples), strict=True))
    speaker_features = [{**t, **b} for t, b in zip(features.tag, features.beat, strict=True)]
    weights = _fit_weights(speaker_features, slot_mask, speakers)
    weights |= _fit_weights(features.vocative, slot_mask, addressees)
    layer = np.array(list(weights.values()), np.float32)[:, None], np.zeros(1, np.float32)
    return FeatureClassifier(index_features(list(weights)), ["log-likelihood"], [layer])


def _fit_weights(
    features: Sequence[FeatureArrays], slot_mask: Array, correct: Array
) -> dict[str, float]:
    """Return the weights that maximise the total probability of the `correct` slots."""
    from scipy.optimize import minimize

    names, is_labelled = list(features[0]), ~correct.all(axis=1)
    columns = [np.concatenate([each[name] for each in features])[is_labelled] for name in names]
    matrix = np.stack(columns, axis=-1).reshape(-1, len(names)).astype(float)
    slot_mask, correct = slot_mask[is_labelled], correct[is_labelled]

    def compute_loss(parameters: Array) -> tuple[float, Array]:
        priors, weights = np.split(parameters, [SLOT_COUNT])
        logits = (matrix @ weights).reshape(-1, SLOT_COUNT) + priors
        predicted = compute_softmax(np.where(slot_mask, logits, -np.inf))
        totals = (predicted * correct).sum(axis=1, keepdims=True)
        errors = predicted - predicted * correct / totals
        gradient = np.append(errors.sum(axis=0), errors.ravel() @ matrix) + PENALTY * parameters
        return PENALTY / 2 * parameters @ parameters - np.log(totals).sum(), gradient

    start = np.zeros(SLOT_COUNT + len(names))
    result = minimize(compute_loss, start, jac=True, method="L-BFGS-B", tol=1e-7)
    return dict(zip(names, result.x[SLOT_COUNT:].tolist(), strict=True))
