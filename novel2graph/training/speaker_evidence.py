"""Train the second pass of the speaker chain on labelled speakers and addressees."""

from collections.abc import Sequence
from dataclasses import astuple
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from novel2graph.components.quotations.attribution import prepare_second_pass
from novel2graph.components.quotations.hmm import SpeakerHMM
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import stack_features
from novel2graph.ml.weights import Array, ModelCard
from novel2graph.training.calibration import describe_accuracy
from novel2graph.training.speaker_chain import (
    ChainSample,
    build_targets,
    compute_conditional_loss,
    compute_label_likelihoods,
    fit_chain,
)
from novel2graph.training.speech_corpus import DialogueSample, split_holdout

fit_evidence = partial(
    fit_chain, compute_loss=compute_conditional_loss, hidden_size=48, epochs=12, weight_decay=0.3
)


class EvidenceSample(NamedTuple):
    """The labelled conversations of one novel. The masks of correct slots are (turns, slots)."""

    chain: ChainSample
    hmm: SpeakerHMM
    speakers: Array
    addressees: Array


def train_evidence_model(
    whole_novels: Sequence[EvidenceSample],
    openings: Sequence[EvidenceSample],
    path: Path,
    credit: str,
) -> None:
    training, held_out = split_holdout(whole_novels)
    card = ModelCard(
        purpose="Refines who speaks each turn, and to whom, given the first pass of `speakers-en`.",
        method="A conditional random field over speaker and addressee. A small network computes "
        "its potentials from tags, vocatives, presence in the scene and each character's usage.",
        data=credit,
        scores=_evaluate(fit_evidence([s.chain for s in [*training, *openings]]), held_out),
    )
    evidence = fit_evidence([sample.chain for sample in [*whole_novels, *openings]])
    evidence.save(path, card)


def build_sample(
    sample: DialogueSample, ranker: FeatureClassifier, emissions: FeatureClassifier
) -> EvidenceSample:
    """Return the conversations of `sample` that have a label, after a first pass by `ranker`."""
    candidates, (speakers, addressees) = sample
    scores = ranker.compute_logits(candidates.features)
    hmm, features = prepare_second_pass(candidates, emissions, scores)
    conversations = candidates.context.dialogue.conversation_indices
    is_kept = np.isin(conversations, conversations[~speakers.all(axis=1)])
    hmm = SpeakerHMM(*(array[is_kept] for array in astuple(hmm)))
    speakers, addressees = speakers[is_kept], addressees[is_kept]
    chain = ChainSample(
        list(features),
        stack_features(features, list(features))[:, is_kept].astype(np.float16),
        build_targets(hmm, scores[is_kept], compute_label_likelihoods(speakers, addressees)),
    )
    return EvidenceSample(chain, hmm, speakers, addressees)


def _evaluate(evidence: FeatureClassifier, samples: Sequence[EvidenceSample]) -> dict[str, str]:
    posteriors = np.concatenate(
        [
            hmm.compute_posteriors(
                chain.targets.scores,
                evidence.compute_logits(dict(zip(chain.features, chain.stacked, strict=True))),
            )
            for chain, hmm, _, _ in samples
        ]
    )
    scores = {}
    for role, probabilities, masks in (
        ("Speaker", posteriors.sum(axis=2), [sample.speakers for sample in samples]),
        ("Addressee", posteriors.sum(axis=1), [sample.addressees for sample in samples]),
    ):
        correct = np.concatenate(masks)
        is_labelled = ~correct.all(axis=1)
        scores[f"{role} of a turn, or nobody, in PDNC novels held out"] = describe_accuracy(
            probabilities[is_labelled], correct[is_labelled]
        )
    return scores
