"""Train the ranker that gives each pronoun and role noun its final character probabilities."""

from functools import partial
from pathlib import Path

import numpy as np

from novel2graph.components.coreference.character_features import (
    LinkedDiscourse,
    compute_character_features,
)
from novel2graph.components.coreference.character_ranking import find_character_candidates
from novel2graph.components.coreference.pronouns import AntecedentCandidates
from novel2graph.components.discourse import link_discourse
from novel2graph.ml.features import stack_features
from novel2graph.ml.weights import ModelCard
from novel2graph.training import litbank, pdnc
from novel2graph.training.calibration import describe_accuracy
from novel2graph.training.novels import load_training_pipeline
from novel2graph.training.ranking import RankingSample, fit_ranker, predict_pronouns
from novel2graph.training.speech_corpus import load_litbank_novels, load_pdnc_novels, split_holdout
from novel2graph.training.speech_labels import CharacterLabels, LabelledExcerpt

LITBANK_REPEATS = 2  # PDNC is larger, but labels no narration.

fit_character_ranker = partial(fit_ranker, hidden_size=32, epochs=10, weight_decay=0.3)


def train_character_ranker(corpus: Path, output_directory: Path) -> None:
    models = load_training_pipeline(output_directory).discourse
    whole_novels, openings = (
        [
            build_sample(link_discourse(discourse, models.pronouns, models.speakers), excerpt)
            for discourse, excerpt in load_novels(corpus, output_directory)
        ]
        for load_novels in (load_pdnc_novels, load_litbank_novels)
    )
    training, held_out = split_holdout(whole_novels)
    ranker = fit_character_ranker(training + openings * LITBANK_REPEATS)
    card = ModelCard(
        purpose="Gives the probability that a pronoun or role noun refers to each character.",
        method="A small network over the links of `pronouns-en`, each character's salience, the "
        "speakers of the adjacent turns, and the other uses of a kinship term.",
        data=f"The coreference labels of {litbank.ATTRIBUTION}. The mentions in the quotations of "
        f"{pdnc.ATTRIBUTION}.",
        scores={
            "He or she with no sure link, in PDNC novels held out of this model alone": (
                describe_accuracy(*predict_pronouns(ranker, held_out))
            )
        },
    )
    ranker = fit_character_ranker(whole_novels + openings * LITBANK_REPEATS)
    ranker.save(output_directory / "pronoun-characters-en.npz", card)


def build_sample(linked: LinkedDiscourse, excerpt: LabelledExcerpt) -> RankingSample:
    labels = CharacterLabels(linked.discourse, excerpt)
    candidates = find_character_candidates(linked)
    is_labelled = np.array(list(map(bool, labels.reference_labels)), bool)[candidates.anaphors]
    candidates = AntecedentCandidates(*(array[is_labelled] for array in candidates))
    correct = [
        labels.mark_correct(labels.reference_labels[index] or "", row)
        for index, row in zip(*(array.tolist() for array in candidates), strict=True)
    ]
    features = compute_character_features(linked, candidates)
    return RankingSample(
        list(features),
        stack_features(features, list(features)),
        candidates,
        np.array(correct, bool).reshape(candidates.candidates.shape),
    )
