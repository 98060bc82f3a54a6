"""Reading the annotated books for a recipe: on every core, and each stage only once."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property, partial
from pathlib import Path

from novel2graph.batch.cache import codecs
from novel2graph.batch.cache.stages import BookStageCache
from novel2graph.batch.cache.store import Cache, compute_key
from novel2graph.batch.cache.versions import compute_model_digest
from novel2graph.batch.workers import create_executor, prefetch_items
from novel2graph.corrections.records import Corrections
from novel2graph.document import AnnotatedDocument, ResolvedEntities
from novel2graph.model import Book, Summary
from novel2graph.pipeline import Pipeline, load_pipeline
from novel2graph.settings import Settings
from novel2graph.training.annotations import Annotation


@dataclass(frozen=True)
class TrainingBook:
    """The book of `annotation` in `corpus`, read with the weights in `classifiers`."""

    annotation: Annotation
    corpus: Path
    classifiers: Path
    version: str  # Changes with the files in `classifiers`.
    cache: Cache

    @cached_property
    def book(self) -> Book:
        read_book = partial(self.annotation.read_book, self.corpus)
        return self.cache.get_or_compute(self._stages.book_key, codecs.BOOK, read_book)

    @property
    def pipeline(self) -> Pipeline:
        settings = Settings(classifiers=self.classifiers)
        return load_pipeline(settings, self.book.language, self.version)

    def resolve_entities(self) -> ResolvedEntities:
        return self.pipeline.get_entities(self.book, self._stages)

    def annotate_book(self) -> AnnotatedDocument:
        """Return the document from which colours and relations are judged."""
        return self.pipeline.annotate_book(self.book, Corrections(), self._stages)

    def summarise_book(self) -> Summary:
        return self.pipeline.run(self.book, Corrections(), self._stages)

    @property
    def _stages(self) -> BookStageCache:
        book_key = compute_key(self.corpus, self.annotation.book)
        return BookStageCache(self.cache, book_key, is_keyed_by_weights=True)


def map_books[T](
    function: Callable[[TrainingBook], T],
    annotations: Sequence[Annotation],
    corpus: Path,
    classifiers: Path,
) -> Iterator[T]:
    """Yield the value of the picklable `function` for the book of each of `annotations`."""
    version = compute_model_digest(Settings(classifiers=classifiers))
    stages = Cache(Path(_create_cache_directory().name))
    books = (TrainingBook(each, corpus, classifiers, version, stages) for each in annotations)
    with closing(create_executor(len(annotations))) as executor:
        tasks = (executor.submit_task(function, book) for book in books)
        yield from (get_result() for get_result in prefetch_items(tasks, executor))


@cache
def _create_cache_directory() -> tempfile.TemporaryDirectory[str]:
    """Return a directory that lasts until exit. Its keys hold the digests of the weights."""
    return tempfile.TemporaryDirectory(prefix="novel2graph-")
