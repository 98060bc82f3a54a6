"""Analysis of each book of a run and then of the corpus. One row per book stays in memory."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from novel2graph.api.analysis_inputs import select_formats
from novel2graph.api.book_labels import BookLabels
from novel2graph.batch.run import BatchRun
from novel2graph.model import Summary
from novel2graph.network.corpus import Corpus, CorpusEntry, analyse_corpus
from novel2graph.network.options import AnalysisOptions
from novel2graph.output import stale
from novel2graph.output.analysis_files import (
    BookMeasurement,
    measure_book,
    render_corpus_files,
    render_corpus_table,
    select_figure_formats,
)
from novel2graph.output.directory import OutputDirectory
from novel2graph.output.rendering import check_formats
from novel2graph.series.linker import Series
from novel2graph.series.overview import combine_volumes


@dataclass(frozen=True)
class AnalysisRequest:
    """The options of one analysis. With `formats=None`, they depend on the number of books."""

    options: AnalysisOptions
    labels: BookLabels
    compare: tuple[str, str] | None = None
    formats: str | Iterable[str] | None = None

    def __post_init__(self) -> None:
        self.labels.check_comparison(self.compare)


class CorpusOutput(NamedTuple):
    corpus: Corpus
    paths: list[Path]  # The corpus-level files only.


def analyse_books(
    run: BatchRun,
    request: AnalysisRequest,
    directory: OutputDirectory | None,
    on_book: Callable[[Summary, BookMeasurement, list[Path]], None] = lambda *_: None,
) -> CorpusOutput:
    """Return the corpus of the books of `run`, writing each book's files as it finishes.

    With `directory=None`, nothing is written.
    """
    book_formats, corpus_formats = select_formats(request.formats, len(run.sources))
    if directory and "html" in book_formats:
        check_formats(["html"])
    measure_summary = partial(
        measure_book, options=request.options, formats=book_formats if directory else ()
    )

    if directory and select_figure_formats(book_formats):
        executor = run.start_auxiliary_executor("novel2graph.output.figures.clusters")
        measure_summary = partial(measure_summary, submit_task=executor.submit_task)
    linked_series: list[Series] = []
    entries = []
    for book, measured in run.map_books(measure_summary, run.iterate_books(linked_series.append)):
        paths = directory.write_files(book.stem, measured.files) if directory else []
        if directory and book.is_cut:
            paths += stale.replace_stale_book_files(
                directory, book.stem, book.summary, book.earlier, analysis_options=request.options
            )
        on_book(book.summary, measured, paths)
        label = request.labels.find_label(book.name, book.stem, book.summary)
        metadata = book.stem, book.summary.title, book.summary.author, label
        entries.append(CorpusEntry(*metadata, measured.measures))
    if directory:
        for series in linked_series:
            overview, stem = combine_volumes(series.volumes), run.names.allocate_name("series")
            measured = measure_summary(overview)
            paths = directory.write_files(stem, measured.files)
            if run.is_cut_series(series):
                paths += stale.replace_stale_series_files(
                    directory, stem, series.volumes, analysis_options=request.options
                )
            on_book(overview, measured, paths)
        if run.cut_book and not run.cut_book.earlier:
            stale.discard_stale_series(directory, run.names.allocate_name("series"), run.titles)

    corpus = analyse_corpus(entries, request.compare)
    if (request.labels.by_book or request.labels.attribute) and not any(e.label for e in entries):
        corpus.notes.append("no book has a label. Name each by its file name, stem or title.")
    # A single-book run must not replace the table of a corpus.
    if directory is None or len(run.sources) < 2 or not entries:
        return CorpusOutput(corpus, [])
    stem = run.names.allocate_name("corpus")
    render_corpus = partial(render_corpus_files, corpus, run.failures)
    table = {".csv": render_corpus_table(corpus)}
    paths = directory.write_files(stem, table | render_corpus(corpus_formats))
    if run.cut_book:
        paths += stale.replace_stale_files(directory, stem, lambda _: table, render_corpus)
    return CorpusOutput(corpus, paths)
