"""The Python API of `novel2graph analyse`. See docs/analysis.md."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Unpack

from novel2graph.api.analysis_inputs import READERS, expand_directories, select_formats
from novel2graph.api.analysis_run import AnalysisRequest, analyse_books
from novel2graph.api.book_labels import BookLabels
from novel2graph.api.summaries import Options, StrPath, build_run_config
from novel2graph.batch.run import BatchRun, Failure
from novel2graph.errors import UsageError
from novel2graph.model import Summary
from novel2graph.network.analysis import Analysis, analyse_summary
from novel2graph.network.corpus import Corpus
from novel2graph.network.options import AnalysisOptions
from novel2graph.output import figures
from novel2graph.output.analysis_files import render_book_files
from novel2graph.output.directory import OutputDirectory
from novel2graph.output.stale import replace_stale_book_files
from novel2graph.provenance import add_marker
from novel2graph.readers import Source, find_sources
from novel2graph.result import to_json

_PATH_TYPES = (str, os.PathLike)


class AnalyseOptions(Options, total=False):
    """The options of `summarise`, and those of the analysis."""

    min_mentions: int
    min_tie: float
    main_cast: int
    groups: int | None


@dataclass(frozen=True)
class BookAnalysis(Analysis):
    """An `Analysis` that can be drawn and saved."""

    summary: Summary = field(repr=False)
    _source: Source = field(repr=False, compare=False)

    def draw(self, figure: str, format: str = "svg") -> bytes:
        """Return one `figure`, such as "dendrogram", in `format`: PDF or SVG."""
        return _extract_figure(figures.render_book_figures(self, [format], figure), figure, format)

    def save(
        self, out: StrPath = "outputs", formats: str | Iterable[str] | None = None
    ) -> list[Path]:
        """Write the command's files in `formats` to `out`, and return their paths."""
        files = render_book_files(self.summary, self, select_formats(formats, 1)[0])
        directory = OutputDirectory(Path(out).expanduser(), self._source.input_paths)
        paths = directory.write_files(self._source.stem, files)
        if self.summary.up_to:
            paths += replace_stale_book_files(
                directory, self._source.stem, self.summary, analysis_options=self.options
            )
        return paths


@dataclass(frozen=True)
class CorpusAnalysis(Corpus):
    """A `Corpus` that can be drawn, with the books that failed."""

    failures: list[Failure]

    def draw(self, figure: str, format: str = "svg") -> bytes:
        """Return the `figure` "measures", "comparison", "alike" or "classifier" in `format`."""
        return _extract_figure(
            figures.render_corpus_figures(self, [format], figure), figure, format
        )


def analyse(book: Summary | StrPath, **keywords: Unpack[AnalyseOptions]) -> BookAnalysis:
    """Return the analysis of `book`: a result, or the path of a book, JSON result or GEXF file."""
    options, reading_options = _split_options(keywords)
    config = build_run_config(reading_options)
    if isinstance(book, Summary):
        for name in reading_options:
            raise UsageError(f"{name}= cannot change a finished result. Give it to summarise().")
        summary, source = book, Source(book.title, _derive_stem(book))
    else:
        source, *other_sources = _find_networks([book], reading_options)
        if other_sources:
            raise UsageError(f"{book} is {len(other_sources) + 1} books. Use analyse_all().")
        with BatchRun([source], config, READERS) as run:
            results = list(run.iterate_books())
        _emit_warnings(run.corrector.format_warnings())
        if run.failures:
            raise run.failures[0].error
        summary = results[0].summary
    return BookAnalysis(**vars(analyse_summary(summary, options)), summary=summary, _source=source)


def analyse_all(
    books: StrPath | Iterable[Summary | StrPath],
    *,
    out: StrPath | None = None,
    formats: str | Iterable[str] | None = None,
    labels: StrPath | Mapping[str, str] | None = None,
    by: str | None = None,
    compare: tuple[str, str] | None = None,
    series: bool = False,
    jobs: int | None = 1,
    scheduler: str | None = None,
    **keywords: Unpack[AnalyseOptions],
) -> CorpusAnalysis:
    """Return the corpus analysis of `books`. With `out`, write the files that the command would.

    One row is kept per book. A book that fails gives a warning and is listed in `failures`.
    """
    options, reading_options = _split_options(keywords)
    config = replace(build_run_config(reading_options), link=series, jobs=jobs, scheduler=scheduler)
    label_source = Path(labels).expanduser() if isinstance(labels, _PATH_TYPES) else labels
    request = AnalysisRequest(options, BookLabels.from_options(label_source, by), compare, formats)
    items = [books] if isinstance(books, str | os.PathLike | Summary) else books
    sources = _find_networks(map(_to_source, items), reading_options)
    directory = None
    if out is not None:
        option_paths = [
            Path(f).expanduser()
            for f in (labels, reading_options.get("cast"))
            if isinstance(f, _PATH_TYPES)
        ]
        directory = OutputDirectory(
            Path(out).expanduser(), [*option_paths, *(p for s in sources for p in s.input_paths)]
        )
        directory.check_writable()
    with BatchRun(sources, config, READERS) as run:
        corpus = analyse_books(run, request, directory).corpus
    errors = (failure.error for failure in run.failures)
    _emit_warnings([*run.corrector.format_warnings(), *errors, *corpus.notes])
    return CorpusAnalysis(**vars(corpus), failures=run.failures)


def _find_networks(arguments: Iterable[Source | StrPath], options: Options) -> list[Source]:
    if options.get("join"):
        return find_sources(arguments, join=True)
    return find_sources(expand_directories(arguments))


def _split_options(keywords: AnalyseOptions) -> tuple[AnalysisOptions, Options]:
    remaining: Any = dict(keywords)
    values = {f.name: remaining.pop(f.name, f.default) for f in fields(AnalysisOptions)}
    return AnalysisOptions(**values), remaining


def _to_source(book: Summary | StrPath) -> Source | StrPath:
    if isinstance(book, Summary):
        return Source(book.title, _derive_stem(book), ".json", data=to_json(book))
    return book


def _derive_stem(summary: Summary) -> str:
    return "-".join(re.findall(r"\w+", summary.title.lower())) or "book"


def _extract_figure(rendered: figures.RenderedFigures, figure: str, format: str) -> bytes:
    if format not in figures.FORMATS:
        raise UsageError(f'"{format}" is not a format of a figure. Use pdf or svg.')
    for _, files in rendered:
        return add_marker(files[format], f".{format}")
    raise UsageError(
        f'the figure "{figure}" would be empty: it needs more ties, chapters or books.'
    )


def _emit_warnings(messages: Iterable[object]) -> None:
    for message in messages:
        warnings.warn(str(message), stacklevel=3)
