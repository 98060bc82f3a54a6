"""The work for one book. A job is self-contained, so it can run on any machine."""

import gc
import tempfile
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from novel2graph.batch.cache import codecs
from novel2graph.batch.cache.store import Cache, compute_key
from novel2graph.batch.cache.versions import compute_code_digest, compute_installation_digest
from novel2graph.corrections.digests import resolve_digests
from novel2graph.corrections.records import Corrections
from novel2graph.errors import BookError, SetupError
from novel2graph.model import Book, Summary
from novel2graph.progress import ProgressCallback, ignore_progress
from novel2graph.readers import Source, cut_book, read_book
from novel2graph.readers.cutting import exclude_contents
from novel2graph.settings import Settings

FileContents = tuple[tuple[str, bytes], ...]


@dataclass(frozen=True)
class WorkerPayload:
    """What a remote worker needs: the user's classifier files, and the expected code digest."""

    classifiers: FileContents
    code_digest: str


@dataclass(frozen=True)
class Job:
    source: Source
    settings: Settings
    models: str  # See `compute_model_digest`.
    identities: Corrections
    up_to: str | None
    cache: Cache
    payload: WorkerPayload | None = None

    @cached_property
    def _book_key(self) -> str:
        source = self.source
        version = self.cache.directory and compute_installation_digest()
        options = (self.settings.encoding, self.settings.read_all, self.up_to)
        return compute_key(source.read(), source.stem, source.suffix, *options, version)

    @property
    def _result_key(self) -> str:
        return compute_key(self._book_key, self.settings, self.models, self.identities)

    def get_cached_result(self) -> Summary | None:
        summary = self.cache.get(self._result_key, codecs.SUMMARY)
        return summary and replace(summary, text=self._load_book().text)

    def cache_result(self, summary: Summary) -> None:
        self.cache.put(self._result_key, codecs.SUMMARY, summary)

    def to_remote_job(self, payload: WorkerPayload) -> Job:
        """Return a copy with `payload` attached and no cache, so no text stays on a worker."""
        return replace(self, payload=payload, cache=Cache(), source=replace(self.source, path=None))

    def run(self, progress: ProgressCallback = ignore_progress) -> Summary:
        gc.collect(0)  # Free the last book's cycles, which are young: collection is rare here.
        progress("reading")
        book = self._load_book()

        # Imported only now, so that a cached result or an invalid file loads no model.
        from novel2graph.batch.cache.stages import BookStageCache
        from novel2graph.pipeline import load_pipeline

        pipeline = load_pipeline(self._resolve_settings(), book.language, self.models)
        corrections = resolve_digests(self.identities.select_for_book(book.title), book.text)
        stages = BookStageCache(self.cache, compute_key(self._book_key, self.models))
        summary = pipeline.run(book, corrections, stages, progress)
        if not summary.characters:
            raise BookError(
                f"{self.source.name}: no characters were found in it. "
                "If it is a story, name its people in a --cast file."
            )
        return summary

    def _load_book(self) -> Book:
        def read_and_cut() -> Book:
            book = read_book(self.source, self.settings.encoding, self.settings.read_all)
            if self.up_to is None:
                return book
            if self.settings.read_all:  # A table of contents has the titles of later chapters.
                book = exclude_contents(
                    book, read_book(self.source, self.settings.encoding).skipped
                )
            return cut_book(book, self.up_to)

        return self.cache.get_or_compute(self._book_key, codecs.BOOK, read_and_cut)

    def _resolve_settings(self) -> Settings:
        if self.payload is None:
            return self.settings
        if self.payload.code_digest != compute_code_digest():
            raise SetupError("a Dask worker has another version of novel2graph. Install this one.")
        if self.settings.classifiers is None:
            return self.settings
        return replace(
            self.settings, classifiers=Path(_extract_files(self.payload.classifiers).name)
        )


def build_payload(settings: Settings) -> WorkerPayload:
    paths = sorted(settings.classifiers.glob("*.npz")) if settings.classifiers else []
    return WorkerPayload(
        tuple((path.name, path.read_bytes()) for path in paths), compute_code_digest()
    )


@cache
def _extract_files(files: FileContents) -> tempfile.TemporaryDirectory[str]:
    directory = tempfile.TemporaryDirectory(prefix="novel2graph-")
    for name, content in files:
        (Path(directory.name) / name).write_bytes(content)
    return directory
