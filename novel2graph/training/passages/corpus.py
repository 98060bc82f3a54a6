"""The labelled and unlabelled examples of the passage model, rendered from the training books."""

import csv
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path

from novel2graph.components.passages.candidates import Passage, PassageSelector, limit_passages
from novel2graph.components.passages.markup import render_passage
from novel2graph.document import AnnotatedDocument
from novel2graph.files import TRAINING_DATA
from novel2graph.languages.chinese.occupations import OCCUPATION_NOUNS
from novel2graph.languages.language import load_language
from novel2graph.model import LanguageCode
from novel2graph.pipeline import Pipeline
from novel2graph.readers import read_book
from novel2graph.settings import Settings
from novel2graph.training.annotations import load_annotations
from novel2graph.training.passages.examples import Example
from novel2graph.training.passages.labels import is_held_out, read_labelled_passages, read_templates
from novel2graph.training.passages.templates import Templates

MAX_CHARACTER_COUNT = 40
MAX_UNLABELLED_COUNTS = {"relation": 2000, "conduct": 2000, "trait": 500, "role": 500}  # Per book.


def read_labelled_examples(
    corpus_directory: Path, language: LanguageCode
) -> tuple[list[Example], list[Example]]:
    """Return the training and the held-out examples, with texts from `corpus_directory`."""

    @cache
    def read_text(name: str) -> str:
        directory = TRAINING_DATA if name.startswith("stories/") else corpus_directory
        return read_book(directory / name).text

    normalize_text = load_language(language).passages.normalize_text
    training: list[Example] = []
    held_out: list[Example] = []
    for passage in read_labelled_passages(TRAINING_DATA / "passages" / language):
        example = passage.to_example(read_text(passage.book))
        split = held_out if is_held_out(passage.book) else training
        split.append(example._replace(text=normalize_text(example.text)))
    return training, held_out


def read_unlabelled_examples(corpus_directory: Path) -> Iterator[Example]:
    """Yield the candidates of every annotated English book in `corpus_directory` not held out."""
    pipeline = Pipeline(Settings(), "en")
    traits = {word for words in _read_adjectives("en").values() for word in words}
    for annotation in load_annotations("novels", "stories"):
        if not is_held_out(annotation.book):
            entities = pipeline.resolve_entities(annotation.read_book(corpus_directory))
            annotated = pipeline.discourse.run(entities)
            for task, passage in select_candidates(annotated, traits):
                yield Example(task, render_passage(annotated, passage), {})


def load_templates(language: LanguageCode) -> Templates:
    """Return the templates of `language`. `{positive}` and the like become choices of words."""
    slots = {**_read_adjectives(language), "occupation": sorted(OCCUPATION_NOUNS)}
    choices = {label: f"({'|'.join(words)})" for label, words in slots.items()}
    sentences, terms = read_templates(TRAINING_DATA / "passages" / language)
    filled = [each._replace(text=each.text.format(term="{term}", **choices)) for each in sentences]
    return Templates(filled, terms)


def _read_adjectives(language: LanguageCode) -> dict[str, list[str]]:
    paths = sorted(TRAINING_DATA.glob(f"{language}/sentiment-adjectives*.csv"))
    rows = [row for path in paths for row in csv.DictReader(path.read_text("utf-8").splitlines())]
    return {
        label: [row["text"] for row in rows if row["label"] == label]
        for label in ("positive", "negative")
    }


def select_candidates(
    annotated: AnnotatedDocument, traits: Collection[str]
) -> Iterator[tuple[str, Passage]]:
    """Yield the task and passage of each unlabelled example of `annotated`."""
    ranked = sorted(annotated.characters, key=lambda character: -character.mentions)
    selector = PassageSelector(annotated, {c.id for c in ranked[:MAX_CHARACTER_COUNT]})
    candidates = {
        "relation": selector.find_relation_passages(),
        "conduct": selector.find_conduct_passages(),
        "trait": selector.find_trait_passages(traits),
        "role": selector.find_role_passages(),
    }
    for task, passages in candidates.items():
        yield from ((task, p) for p in limit_passages(passages, MAX_UNLABELLED_COUNTS[task]))
