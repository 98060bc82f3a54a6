"""Train the speaker models, beginning with the ranker of the first pass's transitions.

Its targets are a novel's own tags and vocatives, and the labels where there are any. Without
labels it cannot tell who is addressed in a language with few vocatives.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from novel2graph.components.quotations.attribution import build_hmms
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.features import stack_features
from novel2graph.ml.weights import ModelCard
from novel2graph.training import (
    litbank,
    pdnc,
    pronoun_characters,
    speaker_emissions,
    speaker_evidence,
)
from novel2graph.training.novels import load_training_pipeline
from novel2graph.training.speaker_chain import (
    ChainSample,
    build_targets,
    compute_generative_loss,
    compute_label_likelihoods,
    fit_chain,
)
from novel2graph.training.speech_corpus import (
    DialogueSample,
    load_litbank_novels,
    load_pdnc_novels,
    split_holdout,
)

MASK_INTERVAL = 5  # The card's score hides the tag of every fifth turn.

fit_transition_ranker = partial(
    fit_chain, compute_loss=compute_generative_loss, hidden_size=48, epochs=14, weight_decay=0.05
)


def train_speaker_models(corpus: Path, output_directory: Path) -> None:
    """Write the speaker models to `output_directory`.

    The emission model and the transition ranker come first, then the models that depend on them.
    """
    pronouns = load_training_pipeline(output_directory).discourse.pronouns
    whole_novels, openings = (
        [
            novel.build_dialogue_sample(pronouns)
            for novel in load_novels(corpus, output_directory)
            if novel.discourse.turns
        ]
        for load_novels in (load_pdnc_novels, load_litbank_novels)
    )
    credit = f"The speakers and addressees of {pdnc.ATTRIBUTION}, and {litbank.ATTRIBUTION}."
    training, held_out = split_holdout(whole_novels)
    emissions = speaker_emissions.train_emission_model(
        training + openings, output_directory / "speaker-emissions-en.npz", credit
    )
    ranker = train_ranker(
        training + openings, held_out, emissions, output_directory / "speakers-en.npz"
    )
    speaker_evidence.train_evidence_model(
        [speaker_evidence.build_sample(sample, ranker, emissions) for sample in whole_novels],
        [speaker_evidence.build_sample(sample, ranker, emissions) for sample in openings],
        output_directory / "speaker-evidence-en.npz",
        credit,
    )
    pronoun_characters.train_character_ranker(corpus, output_directory)


def train_ranker(
    training: Sequence[DialogueSample],
    held_out: Sequence[DialogueSample],
    emissions: FeatureClassifier,
    path: Path,
) -> FeatureClassifier:
    """Return the ranker of the turns of `training`, and write it to `path`."""
    ranker = fit_transition_ranker([build_sample(sample, emissions) for sample in training])
    turn_count = sum(len(sample.correct[0]) for sample in training)
    score = _evaluate_masked_tags(ranker, emissions, held_out)
    card = ModelCard(
        purpose="Gives the odds of who speaks next, and to whom, in a conversation.",
        method="A hidden Markov model of speaker and addressee, with neural transition scores. "
        f"It was trained to predict the tags, vocatives and labels of {turn_count:,} turns.",
        data=f"The texts and labels of {pdnc.ATTRIBUTION}, and of {litbank.ATTRIBUTION}.",
        scores={"Named speakers recovered with the tag hidden, in PDNC novels held out": score},
    )
    ranker.save(path, card)
    return ranker


def build_sample(sample: DialogueSample, emissions: FeatureClassifier) -> ChainSample:
    """Return the turns of `sample`, whose observations are their tags, vocatives and labels."""
    candidates, correct = sample
    names = list(candidates.features)
    stacked = stack_features(candidates.features, names).astype(np.float16)
    targets = build_targets(build_hmms(candidates, emissions)[0])
    observations = targets.emissions * compute_label_likelihoods(*correct)
    return ChainSample(names, stacked, targets._replace(emissions=observations))


def _evaluate_masked_tags(
    ranker: FeatureClassifier, model: FeatureClassifier, samples: Sequence[DialogueSample]
) -> str:
    matches = []
    for candidates, _ in samples:
        (hmm, _), features = build_hmms(candidates, model), candidates.features
        is_masked = features["tag_form=name"][:, 0] & (
            np.arange(len(hmm.positions)) % MASK_INTERVAL == 0
        )
        emissions = np.where(is_masked[:, None], 1, hmm.speaker_emissions)
        posteriors = replace(hmm, speaker_emissions=emissions).compute_posteriors(
            ranker.compute_logits(features)
        )
        predictions = posteriors.sum(axis=2).argmax(axis=1)
        matches += (predictions == hmm.speaker_emissions.argmax(axis=1))[is_masked].tolist()
    return f"{np.mean(matches):.1%} of {len(matches):,}"
