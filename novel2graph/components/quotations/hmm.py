"""A conversation as a hidden Markov model whose state is the pair (speaker, addressee).

Candidates occupy a fixed number of slots; slot 0 stands for any non-character. Each transition
has one of a few types, whose odds a network computes for each slot. Tags and vocatives are noisy
emissions of the state, and the forward-backward algorithm propagates them to every turn.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from novel2graph.ml.weights import Array

SLOT_COUNT = 8
TRANSITION_TYPES = (
    "swap",
    "repeat",
    "addressee_to_third_party",
    "speaker_to_third_party",
    "third_party_to_speaker",
    "third_party_to_addressee",
    "new_pair",
)
LABELS = [
    f"{role}: {transition}" for role in ("speaker", "addressee") for transition in TRANSITION_TYPES
]
STATE_COUNT = SLOT_COUNT * SLOT_COUNT
# One-hot (slots, states). A product with them is faster than broadcasting along a short axis.
SPEAKER_TABLE = np.repeat(np.eye(SLOT_COUNT, dtype=np.float32), SLOT_COUNT, axis=1)
ADDRESSEE_TABLE = np.tile(np.eye(SLOT_COUNT, dtype=np.float32), SLOT_COUNT)
EPSILON = 1e-20


def _build_transition_table() -> Array:
    """Return the one-hot transition type of each pair of states: (states, types * states).

    No transition leads to a state in which a character addresses themself.
    """
    speaker, addressee, next_speaker, next_addressee = np.indices((SLOT_COUNT,) * 4)
    conditions = [
        (next_speaker == addressee) & (next_addressee == speaker),
        (next_speaker == speaker) & (next_addressee == addressee),
        next_speaker == addressee,
        next_speaker == speaker,
        next_addressee == speaker,
        next_addressee == addressee,
    ]
    transition = np.select(conditions, list(range(len(conditions))), len(conditions)).reshape(
        STATE_COUNT, 1, STATE_COUNT
    )
    table: Array = transition == np.arange(len(TRANSITION_TYPES))[:, None]
    table &= ~np.diag(np.arange(SLOT_COUNT) > 0).ravel()
    return table.reshape(STATE_COUNT, -1).astype(np.float32)


TRANSITION_TABLE = _build_transition_table()


@dataclass(frozen=True)
class SpeakerHMM:
    """Turns in order. `positions` restarts at 0 per conversation; the rest are (turns, slots)."""

    positions: Array
    slot_mask: Array
    speaker_emissions: Array
    addressee_emissions: Array

    def compute_posteriors(self, scores: Array, potentials: Array | None = None) -> Array:
        """Return the posterior of each speaker and addressee, shaped (turns, slots, slots).

        The transition `scores` are normalized per previous state. The log `potentials` have the
        same shape and are not normalized, which makes the chain a conditional random field.
        """
        order, steps = self._schedule
        slot_odds = _compute_slot_odds(scores[order], self.slot_mask[order])
        totals = sum_transition_odds(_multiply_slot_odds(slot_odds))
        if potentials is not None:
            slot_odds *= _compute_slot_odds(potentials[order], self.slot_mask[order])
        slot_odds[:, : len(TRANSITION_TYPES)] *= self.speaker_emissions[order, None]
        slot_odds[:, len(TRANSITION_TYPES) :] *= self.addressee_emissions[order, None]
        posteriors = _run_forward_backward(_multiply_slot_odds(slot_odds), totals, steps)
        return posteriors[np.argsort(order)].reshape(-1, SLOT_COUNT, SLOT_COUNT)

    @cached_property
    def emissions(self) -> Array:
        joint = self.speaker_emissions[:, :, None] * self.addressee_emissions[:, None, :]
        flattened: Array = joint.reshape(-1, STATE_COUNT).astype(np.float32)
        return flattened

    @cached_property
    def _schedule(self) -> tuple[Array, list[slice]]:
        """The turn indices by position, longest conversation first, and each position's slice.

        All conversations are then batched, and a slice continues the first rows of the previous.
        """
        conversations = np.cumsum(self.positions == 0)
        order = np.lexsort((-np.bincount(conversations)[conversations], self.positions))
        stops = np.cumsum(np.bincount(self.positions)).tolist()
        return order, list(map(slice, [0, *stops[:-1]], stops, strict=True))


def _run_forward_backward(odds: Array, totals: Array, steps: Sequence[slice]) -> Array:
    """Return each turn's posterior over states, from `odds` that include the emissions."""
    forward, backward = np.empty_like(totals), np.ones_like(totals)
    previous = np.eye(1, STATE_COUNT, dtype=np.float32)
    for rows in steps:
        incoming = (previous[: rows.stop - rows.start] / totals[rows]) @ TRANSITION_TABLE
        joint = np.einsum("nts,nts->ns", incoming.reshape(-1, *odds.shape[1:]), odds[rows])
        previous = forward[rows] = _normalize_rows(joint)
    for rows, earlier in pairwise(reversed(steps)):
        outgoing = sum_transition_odds(odds[rows] * backward[rows, None])
        backward[earlier][: len(outgoing)] = _normalize_rows(outgoing / totals[rows])
    return _normalize_rows(forward * backward)


def compute_transition_odds(scores: Array, slot_mask: Array) -> Array:
    """Return the odds of each transition type and next state: (turns, types, states).

    `scores` is a NumPy or a JAX array, so that training differentiates the same formula.
    """
    return _multiply_slot_odds(_compute_slot_odds(scores, slot_mask))


def _compute_slot_odds(scores: Array, slot_mask: Array) -> Array:
    """Return the odds that `scores` give each of LABELS and each slot: (turns, labels, slots)."""
    exponentials = scores.__array_namespace__().exp(scores.clip(-12, 12))
    odds: Array = (exponentials * slot_mask[:, :, None]).transpose(0, 2, 1)
    return odds


def _multiply_slot_odds(slot_odds: Array) -> Array:
    """Return the outer product of the speaker and addressee `slot_odds`: (turns, types, states)."""
    type_count = len(TRANSITION_TYPES)
    speaker_odds = slot_odds[:, :type_count].reshape(-1, SLOT_COUNT) @ SPEAKER_TABLE
    addressee_odds = slot_odds[:, type_count:].reshape(-1, SLOT_COUNT) @ ADDRESSEE_TABLE
    speaker_odds *= addressee_odds
    odds: Array = speaker_odds.reshape(-1, type_count, STATE_COUNT)
    return odds


def sum_transition_odds(odds: Array) -> Array:
    """Return the total of the `odds` that leave each previous state: (turns, states)."""
    totals: Array = odds.reshape(len(odds), -1) @ TRANSITION_TABLE.T
    return totals


def _normalize_rows(weights: Array) -> Array:
    weights = weights + EPSILON  # Contradictory emissions must not zero every state.
    normalized: Array = weights / weights.sum(axis=1, keepdims=True)
    return normalized
