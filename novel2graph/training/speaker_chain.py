"""The losses of the speaker chain, and the batches of turns that they are computed on."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from novel2graph.components.quotations.hmm import (
    EPSILON,
    LABELS,
    STATE_COUNT,
    TRANSITION_TABLE,
    TRANSITION_TYPES,
    SpeakerHMM,
    compute_transition_odds,
    sum_transition_odds,
)
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.weights import Array
from novel2graph.training.fitting import fit_to_loss

CHAIN_LENGTH, CHAINS_PER_BATCH = 64, 4
LABEL_NOISE = 0.002  # The likelihood of a label in a state that contradicts it.


class ChainTargets(NamedTuple):
    """Arrays with a first axis of turns. The second pass alone has `scores` and `labels`."""

    is_first_turn: Array
    slot_mask: Array
    emissions: Array
    scores: Array  # The first pass's transition scores.
    labels: Array  # The likelihood of the labelled speaker and addressee in each state.


class ChainSample(NamedTuple):
    features: list[str]
    stacked: Array
    targets: ChainTargets


def compute_label_likelihoods(speakers: Array, addressees: Array) -> Array:
    """Return each turn's label likelihood in each state, from the masks of correct slots."""
    speakers, addressees = (np.maximum(mask, LABEL_NOISE) for mask in (speakers, addressees))
    joint: Array = speakers[:, :, None] * addressees[:, None]
    return joint.reshape(-1, STATE_COUNT).astype(np.float32)


def build_targets(
    hmm: SpeakerHMM, scores: Array | None = None, labels: Array | None = None
) -> ChainTargets:
    empty = np.zeros((len(hmm.positions), 0), np.float32)
    return ChainTargets(
        hmm.positions == 0,
        hmm.slot_mask,
        hmm.emissions,
        empty if scores is None else scores,
        empty if labels is None else labels,
    )


def compute_generative_loss(scores: Array, targets: ChainTargets) -> Any:
    """Return the negative log-likelihood of the tags and vocatives in `targets`."""
    odds = compute_transition_odds(scores, targets.slot_mask)
    weighted_odds = odds * targets.emissions[:, None]
    return -_compute_log_partition(weighted_odds, sum_transition_odds(odds), targets.is_first_turn)


def compute_conditional_loss(potentials: Array, targets: ChainTargets) -> Any:
    """Return the negative log-likelihood of the labels in `targets`, given tags and vocatives."""
    odds = compute_transition_odds(targets.scores, targets.slot_mask)
    weighted_odds = (
        odds * compute_transition_odds(potentials, targets.slot_mask) * targets.emissions[:, None]
    )
    total, labelled = (
        _compute_log_partition(weights, sum_transition_odds(odds), targets.is_first_turn)
        for weights in (weighted_odds, weighted_odds * targets.labels[:, None])
    )
    return total - labelled


def fit_chain(
    samples: Sequence[ChainSample],
    compute_loss: Callable[[Array, ChainTargets], Any],
    *,
    hidden_size: int,
    epochs: int,
    weight_decay: float,
) -> FeatureClassifier:
    """Return the network that minimises `compute_loss` on the turns of `samples`.

    The turns are cut into chains of one length, so that JAX compiles once. The first chains are
    repeated to fill the last batch.
    """
    stacked = np.concatenate([sample.stacked for sample in samples], axis=1)
    targets = [np.concatenate(arrays) for arrays in zip(*(s.targets for s in samples), strict=True)]
    turn_count = stacked.shape[1]
    batch_count = -(-turn_count // (CHAIN_LENGTH * CHAINS_PER_BATCH))
    chains = np.resize(np.arange(turn_count), (batch_count * CHAINS_PER_BATCH, CHAIN_LENGTH))
    batches = [
        (stacked[:, turns], ChainTargets(*(array[turns] for array in targets)))
        for turns in np.random.default_rng(0).permutation(chains).reshape(batch_count, -1)
    ]
    return fit_to_loss(
        batches,
        compute_loss,
        samples[0].features,
        LABELS,
        hidden_size=hidden_size,
        epochs=epochs,
        weight_decay=weight_decay,
    )


def _compute_log_partition(weighted_odds: Array, totals: Array, is_first_turn: Array) -> Any:
    """Return the log of the total weight of all paths in `weighted_odds` (forward algorithm).

    A chain that begins inside a conversation starts from a uniform state.
    """
    import jax
    import jax.numpy as jnp

    initial_state = np.eye(STATE_COUNT, dtype=np.float32)[0]

    def advance_state(previous: Array, turn: Sequence[Array]) -> tuple[Any, Any]:
        odds, total, is_first = turn
        source = jnp.where(is_first[:, None], initial_state, previous)
        incoming = (source / total) @ TRANSITION_TABLE
        joint = (incoming.reshape(-1, len(TRANSITION_TYPES), STATE_COUNT) * odds).sum(1) + EPSILON
        weight = joint.sum(axis=1, keepdims=True)
        return joint / weight, jnp.log(weight)

    chain_count = max(1, len(totals) // CHAIN_LENGTH)
    turns = [
        array.reshape(chain_count, -1, *array.shape[1:]).swapaxes(0, 1)
        for array in (weighted_odds, totals, is_first_turn)
    ]
    uniform = np.full((chain_count, STATE_COUNT), 1 / STATE_COUNT, np.float32)
    return jax.lax.scan(advance_state, uniform, turns)[1].sum()
