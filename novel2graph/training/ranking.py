"""Fit a network that ranks the candidates of each anaphor, of which several may be correct."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from novel2graph.components.coreference.pronouns import AntecedentCandidates
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.weights import Array
from novel2graph.training.fitting import fit_to_loss

BATCH_SIZE = 128  # Anaphors.


class RankingSample(NamedTuple):
    """The labelled anaphors of one novel, with a mask of their correct candidates."""

    features: list[str]
    stacked: Array
    candidates: AntecedentCandidates
    correct: Array

    def predict_probabilities(self, ranker: FeatureClassifier) -> Array:
        logits = ranker.compute_logits(dict(zip(self.features, self.stacked, strict=True)))
        return self.candidates.compute_probabilities(logits)


def fit_ranker(
    samples: Sequence[RankingSample],
    *,
    hidden_size: int,
    epochs: int,
    weight_decay: float,
) -> FeatureClassifier:
    """Return the ranker of `samples`. Anaphors are repeated to fill the last batch."""
    stacked = np.concatenate([sample.stacked for sample in samples], axis=1)
    allowed = np.concatenate([sample.candidates.allowed for sample in samples])
    correct = np.concatenate([sample.correct for sample in samples])
    order = np.random.default_rng(0).permutation(len(correct))
    batches = [
        (stacked[:, rows], (allowed[rows], correct[rows]))
        for rows in np.resize(order, (-(-len(order) // BATCH_SIZE), BATCH_SIZE))
    ]
    return fit_to_loss(
        batches,
        _compute_loss,
        samples[0].features,
        ["link"],
        hidden_size=hidden_size,
        epochs=epochs,
        weight_decay=weight_decay,
    )


def predict_pronouns(
    ranker: FeatureClassifier, samples: Sequence[RankingSample]
) -> tuple[Array, Array]:
    """Return the probabilities and the correct candidates of each "he" or "she" in `samples`."""
    is_pronoun = np.concatenate([s.stacked[s.features.index("form=third"), :, 0] for s in samples])
    probabilities = np.concatenate([sample.predict_probabilities(ranker) for sample in samples])
    correct = np.concatenate([sample.correct for sample in samples])
    return probabilities[is_pronoun > 0], correct[is_pronoun > 0]


def _compute_loss(scores: Array, targets: tuple[Array, Array]) -> Any:
    """Return the negative log of the total probability of the correct candidates under `scores`."""
    from jax.nn import logsumexp

    allowed, correct = (logsumexp(scores[..., 0], axis=1, where=mask) for mask in targets)
    return (allowed - correct).sum()
