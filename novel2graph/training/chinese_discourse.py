"""Fit the Chinese pronoun and speaker models, with the fitting functions of the English recipes."""

import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from novel2graph.components.coreference.character_ranking import CharacterRanker
from novel2graph.components.coreference.pronouns import PronounResolver
from novel2graph.components.discourse import DiscourseAnnotator, link_discourse
from novel2graph.components.quotations.attribution import SpeakerAttributor
from novel2graph.document import ResolvedEntities
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.weights import ModelCard
from novel2graph.training import (
    pronoun_characters,
    pronouns,
    speaker_emissions,
    speaker_evidence,
    speakers,
)
from novel2graph.training.annotations import Annotation, load_annotations
from novel2graph.training.chinese_aliases import truncate_book
from novel2graph.training.chinese_speech_labels import load_labelled_passages, mask_names
from novel2graph.training.novels import load_training_pipeline
from novel2graph.training.speech_corpus import LabelledNovel
from novel2graph.training.speech_labels import CharacterLabels

FOLD_COUNT = 2
# The repeats of a labelled passage. The masked text is far larger, but artificial.
SPEAKER_REPEATS, PRONOUN_REPEATS = 3, 8
PURPOSES = {
    "pronouns": "Ranks the earlier names, pronouns and nouns that a pronoun or role could take up.",
    "speakers": "Gives the odds of who speaks next, and to whom, in a conversation.",
    "speaker-evidence": "Refines who speaks each turn, and to whom, after `speakers-zh`.",
    "speaker-emissions": "Gives the likelihood of a tag, a vocative or an action beat.",
    "pronoun-characters": "Gives the probability that a pronoun or role refers to each character.",
}


class DiscourseModels(NamedTuple):
    """The models in the order of `PURPOSES`."""

    pronouns: FeatureClassifier
    transitions: FeatureClassifier
    evidence: FeatureClassifier
    emissions: FeatureClassifier
    characters: FeatureClassifier

    def build_annotator(self) -> DiscourseAnnotator:
        attributor = SpeakerAttributor(self.transitions, self.evidence, self.emissions)
        return DiscourseAnnotator(
            PronounResolver(self.pronouns, None), attributor, CharacterRanker(self.characters)
        )


class BookSamples(NamedTuple):
    """The model-labelled passages of one book, if it has any, and its text with names hidden."""

    labelled: list[LabelledNovel]
    masked: LabelledNovel


def train_discourse_models(corpus: Path, output_directory: Path) -> None:
    """Write the five models to `output_directory`, with cross-validated scores on their cards."""
    pipeline = load_training_pipeline(output_directory, "zh")
    books = [
        build_samples(pipeline.resolve_entities(truncate_book(each.read_book(corpus))), each)
        for each in load_annotations("chinese", "chinese-stories")
    ]
    outcomes = Counter[tuple[str, bool]]()
    for fold in range(FOLD_COUNT):
        training = [book for index, book in enumerate(books) if index % FOLD_COUNT != fold]
        outcomes.update(
            judge_predictions(fit_models(training).build_annotator(), books[fold::FOLD_COUNT])
        )
    data = (
        f"{len(books)} Chinese books and model-written stories, with speech tags and repeated "
        "names hidden, and the model-labelled passages of `training_data/zh/discourse.tsv`."
    )
    for (name, purpose), model in zip(PURPOSES.items(), fit_models(books), strict=True):
        method = f"The design of `{name}-en`, fitted to Chinese text alone."
        card = ModelCard(purpose, method, data, describe_outcomes(outcomes))
        model.save(output_directory / f"{name}-zh.npz", card)


def build_samples(entities: ResolvedEntities, annotation: Annotation) -> BookSamples:
    labelled = load_labelled_passages(entities, annotation)
    masked = mask_names(entities, random.Random(annotation.book))
    return BookSamples([labelled] if labelled.excerpt.labelled else [], masked)


def fit_models(books: Sequence[BookSamples]) -> DiscourseModels:
    """Return the models of `books`. Each is fitted to the output of those before it.

    There are far fewer labels than in English, so most networks have more weight decay.
    """
    novels = [novel for book in books for novel in (book.masked, *book.labelled)]
    is_labelled = [flag for book in books for flag in (False, *[True] * len(book.labelled))]

    def repeat_labelled[T](samples: Iterable[T], count: int) -> list[T]:
        pairs = zip(samples, is_labelled, strict=True)
        return [sample for sample, flag in pairs for _ in range(count if flag else 1)]

    antecedents = (list(pronouns.build_samples(novel, None)) for novel in novels)
    links = pronouns.fit_link_ranker(
        list(chain.from_iterable(repeat_labelled(antecedents, PRONOUN_REPEATS))),
        epochs=12,
        weight_decay=1.0,
    )
    resolver = PronounResolver(links, None)
    dialogues = [novel.build_dialogue_sample(resolver) for novel in novels]
    emissions = speaker_emissions.fit_emission_model(repeat_labelled(dialogues, SPEAKER_REPEATS))
    chains = (speakers.build_sample(each, emissions) for each in dialogues)
    transitions = speakers.fit_transition_ranker(
        repeat_labelled(chains, SPEAKER_REPEATS), weight_decay=1.0
    )
    chains = (speaker_evidence.build_sample(d, transitions, emissions).chain for d in dialogues)
    evidence = speaker_evidence.fit_evidence(
        repeat_labelled(chains, SPEAKER_REPEATS), epochs=6, weight_decay=3.0
    )
    attributor = SpeakerAttributor(transitions, evidence, emissions)
    rankings = (
        pronoun_characters.build_sample(link_discourse(discourse, resolver, attributor), excerpt)
        for discourse, excerpt in novels
    )
    characters = pronoun_characters.fit_character_ranker(repeat_labelled(rankings, PRONOUN_REPEATS))
    return DiscourseModels(links, transitions, evidence, emissions, characters)


def judge_predictions(
    annotator: DiscourseAnnotator, books: Sequence[BookSamples]
) -> Iterator[tuple[str, bool]]:
    """Yield the kind of each model-written label of `books`, and whether `annotator` agrees."""
    for discourse, excerpt in (novel for book in books for novel in book.labelled):
        entities = discourse.references.entities
        annotated, people = annotator.run(entities), CharacterLabels(discourse, excerpt).characters
        ids = {label: {entities.characters[n].id for n in own} for label, own in people.items()}
        for tokens, quote in zip(entities.document.quotes, annotated.quotes, strict=True):
            if speaker := excerpt.speakers.get(tokens.start):
                yield "Speaker", quote.speaker in ids.get(speaker, {None})
            for addressee in excerpt.addressees.get(tokens.start, ()):
                yield "Addressee", quote.hearer in ids.get(addressee, {None})
        for index in excerpt.labelled & excerpt.referents.keys():
            mention = annotated.mentions_by_token.get(index)
            expected = ids.get(excerpt.referents[index], {None})
            yield "Referent of 他 or 她", (mention and mention.character) in expected


def describe_outcomes(outcomes: Counter[tuple[str, bool]]) -> dict[str, str]:
    totals = {kind: outcomes[kind, True] + outcomes[kind, False] for kind, _ in outcomes}
    return {
        f"{kind}, or nobody, by the five models together, {FOLD_COUNT} folds of books": (
            f"{outcomes[kind, True] / total:.1%} of {total}"
        )
        for kind, total in totals.items()
    }
