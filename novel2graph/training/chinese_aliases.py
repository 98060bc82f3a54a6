"""Fit the alias resolver to the annotated Chinese books and stories, and to extracts of them."""

import random
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from novel2graph.components.aliases.resolver import build_singletons
from novel2graph.model import Book
from novel2graph.pipeline import Pipeline
from novel2graph.training.aliases import Sample, fit_models, save_models
from novel2graph.training.annotations import Annotation, load_annotations
from novel2graph.training.novels import load_training_pipeline

NOVEL_EXTRACT_LENGTHS = (1_000, 2_000, 4_000, 8_000, 25_000)
MAX_NOVEL_LENGTH = 260_000  # Characters, so that no long novel dominates.
STORY_EXTRACT_LENGTHS = (150, 300, 300, 500, 500, 800)
# With so few books, trees over all the pair features fit noise. These are the ones that they may
# use, each with the direction in which it must move the probability, or 0 for either.
PAIR_FEATURES = {
    **dict.fromkeys(
        """same_words same_given same_surname is_nickname fits_inside word_subset same_title
        local_bearer_share relative_bearer_share overall_bearer_share min_bridge_share
        gender_agreement answer_share answers_to_conflicts companion_similarity shared_scene_share
        mean_form_score head_form_score smaller_share_mean_form_score""".split(),
        1,
    ),
    **dict.fromkeys(
        """conflict_rate conflict_share conflict_lift alternation_lift listed_count close_share
        other_given smaller_alone_share rival_count named_rival_count log_book_mentions""".split(),
        -1,
    ),
    **dict.fromkeys(
        """smaller_log_mentions smaller_name_parts larger_name_parts smaller_rank_married
        larger_rank_married smaller_rank_office smaller_narrated""".split(),
        0,
    ),
}
PAIR_OPTIONS = {
    "features": PAIR_FEATURES,
    "monotonic": PAIR_FEATURES,
    "tree_count": 100,
    "depth": 4,
    "feature_fraction": 0.5,
}


def train_resolver(corpus: Path, output_directory: Path) -> None:
    annotations = load_annotations("chinese", "chinese-stories")
    pipeline = load_training_pipeline(output_directory, "zh")
    samples = [
        sample
        for annotation in annotations
        for sample in generate_samples(annotation, annotation.read_book(corpus), pipeline)
    ]
    save_models(fit_models(samples, **PAIR_OPTIONS), len(annotations), output_directory, "zh")


def truncate_book(book: Book) -> Book:
    """Return `book` without the paragraphs that end after `MAX_NOVEL_LENGTH`."""
    return replace(book, paragraphs=tuple(p for p in book.paragraphs if p.end < MAX_NOVEL_LENGTH))


def generate_samples(annotation: Annotation, book: Book, pipeline: Pipeline) -> Iterator[Sample]:
    """Yield the sample of `book`, and then those of its extracts."""
    book = truncate_book(book)
    for text in (book, *_generate_extracts(book, random.Random(annotation.book))):
        entities = pipeline.recognize_entities(text)
        token_count = len(entities.document.words)
        yield Sample(annotation, "zh", token_count, build_singletons(entities), text is not book)


def _generate_extracts(book: Book, generator: random.Random) -> Iterator[Book]:
    starts = [paragraph.start for paragraph in book.paragraphs]
    is_story = len(book.text) < 10 * max(STORY_EXTRACT_LENGTHS)
    for length in STORY_EXTRACT_LENGTHS if is_story else NOVEL_EXTRACT_LENGTHS:
        if starts[0] < starts[-1] - length:
            start = generator.randrange(starts[0], starts[-1] - length)
            first, last = bisect_left(starts, start), bisect_left(starts, start + length)
            yield replace(book, paragraphs=book.paragraphs[first : last + 1])
