"""The labelled novels of the speaker and pronoun recipes, with their references and turns."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from novel2graph.components.coreference.attributes import Discourse
from novel2graph.components.coreference.distributions import propagate_distributions
from novel2graph.components.coreference.narrator import find_references_and_turns
from novel2graph.components.coreference.pronouns import PronounResolver
from novel2graph.components.quotations.attribution import SpeakerCandidates, build_candidates
from novel2graph.components.quotations.conversations import build_dialogue
from novel2graph.ml.weights import Array
from novel2graph.readers import read_book
from novel2graph.readers.cutting import cut_book
from novel2graph.training import litbank, pdnc
from novel2graph.training.novels import load_training_pipeline
from novel2graph.training.speech_labels import (
    LabelledExcerpt,
    mark_correct_slots,
    read_excerpt,
    read_pdnc_labels,
)

OPENING_LENGTH = 100_000  # Characters read of a LitBank novel, so that no long one dominates.
HOLDOUT_INTERVAL = 3  # Every third novel is held out for the scores on a model card.


class DialogueSample(NamedTuple):
    """`correct` has the masks of the correct speaker and addressee slots of each turn."""

    candidates: SpeakerCandidates
    correct: tuple[Array, Array]


class LabelledNovel(NamedTuple):
    discourse: Discourse
    excerpt: LabelledExcerpt

    def build_dialogue_sample(self, pronouns: PronounResolver) -> DialogueSample:
        table = propagate_distributions(self.discourse, pronouns.run(self.discourse), {}, {})
        dialogue = build_dialogue(self.discourse, table)
        return DialogueSample(
            build_candidates(dialogue), mark_correct_slots(dialogue, self.excerpt)
        )


@lru_cache(maxsize=1)  # Each recipe of a rebuild asks.
def load_litbank_novels(corpus: Path, classifiers: Path) -> list[LabelledNovel]:
    """Return the opening of each LitBank novel, resolved by the weights in `classifiers`."""
    pipeline, novels = load_training_pipeline(classifiers), []
    for path in litbank.list_training_novels(corpus / "litbank"):
        book = read_book(path)
        if (percentage := math.ceil(100 * OPENING_LENGTH / len(book.text))) < 100:
            book = cut_book(book, f"{percentage}%")
        entities = pipeline.resolve_entities(book)
        discourse = Discourse(*find_references_and_turns(entities))
        novels.append(LabelledNovel(discourse, read_excerpt(path, entities.document)))
    return novels


@lru_cache(maxsize=1)
def load_pdnc_novels(corpus: Path, classifiers: Path) -> list[LabelledNovel]:
    pipeline, novels = load_training_pipeline(classifiers), []
    for path in pdnc.list_novels(corpus / "pdnc"):
        entities = pipeline.resolve_entities(read_book(path))
        discourse = Discourse(*find_references_and_turns(entities))
        novels.append(LabelledNovel(discourse, read_pdnc_labels(path, entities.document)))
    return novels


def split_holdout[T](samples: Sequence[T]) -> tuple[list[T], list[T]]:
    """Return the training and the held-out part of `samples`, which has one item for each novel."""
    training = [sample for index, sample in enumerate(samples) if index % HOLDOUT_INTERVAL]
    return training, list(samples[::HOLDOUT_INTERVAL])
