"""Attribute each turn to a speaker and an addressee."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from novel2graph.components.component import Component
from novel2graph.components.quotations.context_features import (
    compute_slot_features,
    compute_turn_features,
)
from novel2graph.components.quotations.conversations import Dialogue
from novel2graph.components.quotations.emissions import (
    Observations,
    compute_emission_features,
    compute_emissions,
)
from novel2graph.components.quotations.evidence_features import compute_evidence_features
from novel2graph.components.quotations.hmm import SpeakerHMM
from novel2graph.components.quotations.style_features import compute_style_features
from novel2graph.components.quotations.turn_context import TurnContext
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import FeatureArrays
from novel2graph.ml.weights import Array

# The second pass reads statistics of the whole book. In a text of this many turns they are poorly
# estimated, and its potentials count half.
SHRINKAGE_TURNS = 10


class SpeakerCandidates(NamedTuple):
    context: TurnContext
    features: FeatureArrays
    emission_features: Observations[FeatureArrays]


@dataclass(frozen=True)
class SpeakerAttributor(Component[Dialogue, SpeakerCandidates, Array, Array]):
    """Computes the probability of each speaker and addressee, shaped (turns, slots, slots).

    `ranker` scores the transitions of a first pass, and `emissions` its observations. `evidence`
    reads the result, and adds the potentials of a second pass.
    """

    ranker: FeatureClassifier
    evidence: FeatureClassifier
    emissions: FeatureClassifier

    def generate_candidates(self, document: Dialogue) -> SpeakerCandidates:
        return build_candidates(document)

    def score_candidates(self, document: Dialogue, candidates: SpeakerCandidates) -> Array:
        return self.ranker.compute_logits(candidates.features)

    def decode(self, document: Dialogue, candidates: SpeakerCandidates, scores: Array) -> Array:
        hmm, features = prepare_second_pass(candidates, self.emissions, scores)
        weight = len(scores) / (len(scores) + SHRINKAGE_TURNS)
        potentials = weight * self.evidence.compute_logits(features)
        return _credit_replies(document, hmm.compute_posteriors(scores, potentials), 1 - weight)


def _credit_replies(dialogue: Dialogue, posteriors: Array, share: float) -> Array:
    """Return `posteriors` with `share` of an opening turn's null addressee moved to who replies.

    Only the second pass reads ahead, so a short text would leave that turn addressed to nobody.
    """
    replies = np.flatnonzero(dialogue.positions == 1)
    openings = replies - 1
    moved = share * posteriors[openings, :, :1] * posteriors[replies].transpose(0, 2, 1)
    posteriors[openings] += moved
    posteriors[openings, :, 0] -= moved.sum(axis=2)
    return posteriors


def build_candidates(dialogue: Dialogue) -> SpeakerCandidates:
    context = TurnContext(dialogue)
    features = compute_slot_features(context) | compute_turn_features(context)
    features |= compute_style_features(dialogue, context.word_model, context.vocative_model)
    return SpeakerCandidates(context, features, compute_emission_features(dialogue, features))


def build_hmms(
    candidates: SpeakerCandidates, model: FeatureClassifier
) -> tuple[SpeakerHMM, SpeakerHMM]:
    """Return the chain with the emissions of `model`, without action beats and with them.

    The ranker is trained without them, since its features would let it predict them exactly.
    """
    dialogue = candidates.context.dialogue
    tag, vocative, beat = compute_emissions(dialogue, candidates.emission_features, model)
    hmm = SpeakerHMM(dialogue.positions, dialogue.slot_mask, tag, vocative)
    return hmm, replace(hmm, speaker_emissions=tag * beat)


def prepare_second_pass(
    candidates: SpeakerCandidates, emissions: FeatureClassifier, scores: Array
) -> tuple[SpeakerHMM, FeatureArrays]:
    """Return the chain and the features of the second pass, given the first pass's `scores`."""
    hmm, with_beats = build_hmms(candidates, emissions)
    posteriors = with_beats.compute_posteriors(scores)
    evidence = compute_evidence_features(candidates.context, hmm, posteriors)
    return with_beats, {**candidates.features, **evidence}
