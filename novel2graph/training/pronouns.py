"""Train the ranker that links pronouns and role nouns to their antecedents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np

from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.context_model import ContextModel
from novel2graph.components.coreference.pronouns import (
    AntecedentCandidates,
    compute_feature_batches,
    find_antecedents,
)
from novel2graph.components.coreference.references import NO_INDEX
from novel2graph.ml.features import stack_features
from novel2graph.ml.weights import ModelCard
from novel2graph.training.litbank import ATTRIBUTION
from novel2graph.training.novels import load_training_pipeline
from novel2graph.training.ranking import RankingSample, fit_ranker, predict_pronouns
from novel2graph.training.speech_corpus import LabelledNovel, load_litbank_novels, split_holdout

fit_link_ranker = partial(fit_ranker, hidden_size=32, epochs=25, weight_decay=0.1)


def train_pronoun_ranker(corpus: Path, output_directory: Path) -> None:
    novels = load_litbank_novels(corpus, output_directory)
    context_model = load_training_pipeline(output_directory).context_model
    train_ranker(novels, context_model, output_directory / "pronouns-en.npz", ATTRIBUTION)


def train_ranker(
    novels: Sequence[LabelledNovel], context_model: ContextModel | None, path: Path, credit: str
) -> None:
    samples = [list(build_samples(novel, context_model)) for novel in novels]
    training, held_out = (list(chain.from_iterable(part)) for part in split_holdout(samples))
    probabilities, correct = predict_pronouns(fit_link_ranker(training), held_out)
    is_correct = correct[np.arange(len(correct)), probabilities.argmax(axis=1)]
    card = ModelCard(
        purpose="Ranks the earlier names, pronouns and nouns that a pronoun or role could take up.",
        method="A small network over distance, syntactic role, form of reference and the scores "
        "of `pronoun-context-en`. It maximises the total probability of the correct "
        "antecedents.",
        data=f"The coreference labels of {credit}.",
        scores={
            "He or she linked correctly, in novels held out": f"{is_correct.mean():.1%} of "
            f"{len(is_correct):,}"
        },
    )
    fit_link_ranker(training + held_out).save(path, card)


def build_samples(
    novel: LabelledNovel, context_model: ContextModel | None
) -> Iterator[RankingSample]:
    references, excerpt = novel.discourse.references, novel.excerpt
    stop = references.find_in_span(range(max(excerpt.labelled, default=0))).stop
    turns = [turn for turn in novel.discourse.turns if max(turn.subjects, default=0) < stop]
    discourse = Discourse(replace(references, all=references.all[:stop]), turns)
    heads = [reference.tokens[-1] for reference in references.all[:stop]]
    referents = np.array([*(excerpt.referents.get(token_index, "") for token_index in heads), ""])
    batches = compute_feature_batches(discourse, find_antecedents(discourse), context_model)
    for antecedents, features in batches:
        anaphor_referents = referents[antecedents.anaphors]
        correct = (referents[antecedents.candidates] == anaphor_referents[:, None]) & (
            antecedents.candidates != NO_INDEX
        )
        correct[:, 0] = ~correct.any(axis=1)
        is_labelled = anaphor_referents != ""
        yield RankingSample(
            list(features),
            stack_features(features, list(features))[:, is_labelled],
            AntecedentCandidates(*(array[is_labelled] for array in antecedents)),
            correct[is_labelled],
        )
