"""Batch processing of books into linked and corrected summaries, in order and with prefetching."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from novel2graph import extras
from novel2graph.batch.cache.store import Cache
from novel2graph.batch.cache.versions import compute_model_digest
from novel2graph.batch.jobs import Job, build_payload
from novel2graph.batch.workers import (
    Executor,
    InlineExecutor,
    create_auxiliary_executor,
    create_executor,
    prefetch_items,
)
from novel2graph.corrections.labels import Corrector
from novel2graph.corrections.records import Corrections, layer_corrections
from novel2graph.corrections.spoilers import drop_unrevealed
from novel2graph.errors import (
    BookError,
    Novel2GraphError,
    ReviewError,
    UsageError,
    format_unexpected_error,
)
from novel2graph.model import Summary
from novel2graph.output.descriptions import add_descriptions
from novel2graph.output.directory import Files, NameAllocator
from novel2graph.progress import ProgressCallback, ignore_progress
from novel2graph.readers import Source, compute_skipped_share, read_book
from novel2graph.result import from_json
from novel2graph.series.linker import Series, SeriesLinker
from novel2graph.settings import Settings

if TYPE_CHECKING:
    from novel2graph.batch.reviews import Reviewer
    from novel2graph.review.options import ReviewOptions

Reader = Callable[[bytes, str], Summary]
CACHE_TRIM_INTERVAL = 50
REVIEW_KEYWORDS = ("review_url", "review_model", "review_reply", "review_tokens", "review_timeout")
MAX_UNREPORTED_SKIPPED_SHARE = 0.02


class Failure(NamedTuple):
    """A book that gave no result. The error's message names the book, the cause and the remedy."""

    book: str
    error: Novel2GraphError


@dataclass(frozen=True)
class BookResult:
    """One summarised book. `stem` is unique in the run.

    `earlier` holds the previous volumes of its series.
    `is_cut` is true for the book that `RunConfig.up_to` applies to.
    `review_files` holds the cast file of its review, or its prompts.
    """

    name: str
    stem: str
    summary: Summary
    series: Series
    earlier: tuple[Summary, ...]
    is_cut: bool
    review_files: Files = field(default_factory=dict)


@dataclass(frozen=True)
class RunConfig:
    """The configuration of a run. `link=None` links the books whose casts clearly overlap."""

    settings: Settings
    corrections: Corrections
    link: bool | None = None
    up_to: str | None = None
    cache: bool = True
    jobs: int | None = 1
    scheduler: str | None = None
    review: ReviewOptions | None = None


def build_review_options(
    keywords: Mapping[str, Any], is_prompt_only: bool = False
) -> ReviewOptions | None:
    """Return the options for the REVIEW_KEYWORDS in `keywords`, or None if it has none."""
    values = {name: keywords[name] for name in REVIEW_KEYWORDS if keywords.get(name) is not None}
    if not values and not is_prompt_only:
        return None
    from novel2graph.review.options import ReviewOptions

    return ReviewOptions.from_keywords(is_prompt_only=is_prompt_only, **values)


class BatchRun:
    """A run over `sources`. As a context manager, it stops its workers on exit."""

    def __init__(
        self,
        sources: Sequence[Source],
        config: RunConfig,
        readers: Mapping[str, Reader] | None = None,
        on_stage: ProgressCallback = ignore_progress,
        on_failure: Callable[[Failure], None] | None = None,
    ) -> None:
        _check_requirements(config)
        if config.up_to is not None:
            corrections = drop_unrevealed(
                config.corrections,
                config.up_to,
                lambda: read_book(
                    sources[-1].load_content(), config.settings.encoding, config.settings.read_all
                ),
            )
            config = replace(config, corrections=corrections)
        self.sources = sources
        self.names = NameAllocator()
        self.failures: list[Failure] = []
        self.corrector = Corrector(config.corrections, spoiler_safe=config.up_to is not None)
        self._config = config
        self._readers = readers or {}
        self._on_stage = on_stage
        self._on_failure = on_failure
        self._stems = self.names.allocate_names([source.stem for source in sources])
        self._cache = Cache.open(config.cache)
        self._models_version = compute_model_digest(config.settings)
        self._payload = build_payload(config.settings) if config.scheduler else None
        self._executor = create_executor(len(sources), config.jobs, config.scheduler)
        self._exit_stack = ExitStack()
        self._exit_stack.callback(self._executor.close)
        self._has_succeeded = False
        self.cut_book: BookResult | None = None
        self.titles: list[str] = []
        self._reviewer = self._create_reviewer(config.review) if config.review else None
        self._loaded_sources: dict[int, Source] = {}  # A pipe cannot be read again after a review.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._exit_stack.close()
        self._cache.evict_entries()

    def iterate_books(
        self, on_series: Callable[[Series], None] | None = None
    ) -> Iterator[BookResult]:
        """Yield each book in order. Call `on_series` with each finished series of two or more."""
        linker = SeriesLinker(self._config.link, on_series, self._config.settings.classifiers)
        submitted = map(self._submit_book, range(len(self.sources)))
        for index, get_result in enumerate(prefetch_items(submitted, self._executor)):
            name = self.sources[index].name
            try:
                source = self._loaded_sources.pop(index, self.sources[index])
                summary, review, review_files = self._review_book(index, source, get_result())
                series, summary = linker.link_volume(
                    summary, self.corrector.build_link_hints(summary, review)
                )
                summary = add_descriptions(self.corrector.correct_summary(summary, series, review))
            except Exception as error:
                self.record_failure(name, error)
                continue
            self._has_succeeded = True
            earlier = tuple(series.volumes)
            series.volumes.append(summary)
            is_cut = self._get_up_to(index) is not None
            if review and self._reviewer:
                self._reviewer.add_volume(series, review)
            stem = self._stems[index]
            book = BookResult(name, stem, summary, series, earlier, is_cut, review_files)
            self.cut_book = book if is_cut else None
            self.titles.append(summary.title)
            _warn_of_skipped_text(name, summary)
            yield book
            if (index + 1) % CACHE_TRIM_INTERVAL == 0:
                self._cache.evict_entries()
        linker.close()

    def map_books[T](
        self, function: Callable[[Summary], T], books: Iterable[BookResult]
    ) -> Iterator[tuple[BookResult, T]]:
        """Yield each of `books` with the value of the picklable `function`, run on the workers."""
        submitted = ((book, self._executor.submit_task(function, book.summary)) for book in books)
        for book, get_result in prefetch_items(submitted, self._executor):
            try:
                value = get_result()
            except Exception as error:
                self.record_failure(book.name, error)
            else:
                yield book, value

    def start_auxiliary_executor(self, module: str) -> Executor:
        """Return an executor that preloads `module`. It has a process only in a run of one book."""
        is_single = len(self.sources) == 1 and not self._config.scheduler
        executor = create_auxiliary_executor(self._config.jobs if is_single else 1, module)
        return self._exit_stack.enter_context(closing(executor))

    def render_series_review(self, series: Series) -> Files:
        """Return one cast file with the reviews of all volumes of `series`, if it has any."""
        return self._reviewer.render_series_file(series) if self._reviewer else {}

    def print_message(self, text: str = "") -> None:
        """Print `text`, which says what a review sends and accepts."""
        print(text, file=sys.stderr)

    def is_cut_series(self, series: Series) -> bool:
        """Return whether `series` holds the book that `RunConfig.up_to` applies to."""
        return self.cut_book is not None and self.cut_book.series is series

    def record_failure(self, name: str, error: Exception) -> None:
        """Record `error` for the book `name`. Raise a setup or usage error if no book succeeded."""
        if isinstance(error, Novel2GraphError):
            if not isinstance(error, BookError) and not self._has_succeeded:
                raise error
        elif os.environ.get("NOVEL2GRAPH_DEBUG"):
            raise error
        failure = Failure(name, _wrap_error(name, error))
        self.failures.append(failure)
        if self._on_failure:
            self._on_failure(failure)

    def _create_reviewer(self, options: ReviewOptions) -> Reviewer:
        from novel2graph.batch.reviews import Reviewer

        corrections, is_partial = self._config.corrections, self._config.up_to is not None
        return Reviewer(options, corrections, is_partial, self._cache, self.print_message)

    def _review_book(
        self, index: int, source: Source, summary: Summary
    ) -> tuple[Summary, Corrections | None, Files]:
        """Return `summary` with the identities of its review, that review, and the review's files.

        If the review fails, the failure is recorded and `summary` is returned unchanged.
        """
        reviewer, up_to = self._reviewer, self._get_up_to(index)
        if reviewer is None:
            return summary, None, {}
        try:
            if reviewer.is_prompt_only:
                return summary, None, reviewer.render_prompts(summary)
            review = reviewer.review_summary(summary, up_to)
        except ReviewError as error:
            self.record_failure(source.name, ReviewError(f"{source.name} is not reviewed: {error}"))
            return summary, None, {}
        if review.select_identity_fixes().characters:
            original, summary = summary, self._submit_source(source, up_to, review)()
            review = reviewer.complete_review(review, original, summary)
        summary = replace(summary, engines={**summary.engines, "review": reviewer.options.model})
        return summary, review, reviewer.render_files(review)

    def _get_up_to(self, index: int) -> str | None:
        return self._config.up_to if index == len(self.sources) - 1 else None

    def _submit_book(self, index: int) -> Callable[[], Summary]:
        try:
            source = self._loaded_sources[index] = self.sources[index].load_content()
            return self._submit_source(source, self._get_up_to(index))
        except Exception as error:  # Raised when this book's result is requested.
            return partial(_raise_error, error)

    def _submit_source(
        self, source: Source, up_to: str | None, review: Corrections | None = None
    ) -> Callable[[], Summary]:
        if source.suffix == ".json" or source.suffix in self._readers:
            return partial(self._read_result, source, up_to)
        config = self._config
        # The stem may become the title, which must not depend on the locale.
        source = replace(
            source, stem=source.stem.encode(errors="surrogateescape").decode(errors="replace")
        )
        corrections = (
            layer_corrections(review, config.corrections) if review else config.corrections
        )
        identities = corrections.select_identity_fixes()
        job = Job(source, config.settings, self._models_version, identities, up_to, self._cache)
        if cached_summary := job.get_cached_result():
            return lambda: cached_summary
        progress = self._on_stage if isinstance(self._executor, InlineExecutor) else ignore_progress
        get_result = self._executor.submit_task(
            partial(Job.run, progress=progress),
            job.to_remote_job(self._payload) if self._payload else job,
        )

        def wait_and_cache() -> Summary:
            summary = get_result()
            job.cache_result(summary)
            return summary

        return wait_and_cache

    def _read_result(self, source: Source, up_to: str | None) -> Summary:
        if up_to is not None:
            raise UsageError(f"--up-to cannot cut {source.name}, a result. Give the book itself.")
        if source.suffix in self._readers:
            return self._readers[source.suffix](source.read(), source.stem)
        return from_json(source.read(), name=source.name)


def _check_requirements(config: RunConfig) -> None:
    settings = config.settings
    if config.jobs is not None and config.jobs < 1:
        raise UsageError(f"--jobs {config.jobs}: give 1 or more.")
    if settings.classifiers and not any(settings.classifiers.glob("*.npz")):
        raise UsageError(
            f"--classifiers {settings.classifiers}: there are no classifiers in that directory. "
            "Give the --out directory of `novel2graph train`."
        )
    if config.scheduler:
        return  # The engines are needed on the workers, not here.
    if settings.ner != "builtin":
        extras.require_extra(
            "stanza" if settings.ner == "stanza" else "bert", f"--ner {settings.ner}"
        )
    if (settings.encoder or "").partition(":")[0] == "use":
        extras.require_extra("use", "--encoder use")


def _warn_of_skipped_text(name: str, summary: Summary) -> None:
    if (share := compute_skipped_share(summary)) > MAX_UNREPORTED_SKIPPED_SHARE:
        warnings.warn(
            f"{name}: {share:.1%} of the text between the first and last chapter was skipped as "
            'not story. "skipped" in the JSON result lists it, and --read-all reads it.',
            stacklevel=1,
        )


def _raise_error(error: Exception) -> Summary:
    raise error


def _wrap_error(name: str, error: Exception) -> Novel2GraphError:
    """Return a new error that names the book `name`, without a traceback that holds its data."""
    if isinstance(error, Novel2GraphError):
        return type(error)(str(error) if name in str(error) else f"{name}: {error}")
    return BookError(f"{name}: {format_unexpected_error(error)}")
