"""The tables, figures and report of an analysis, keyed by the path suffix after the book's stem."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import partial
from typing import Any, NamedTuple, get_args, get_type_hints

from novel2graph.model import Summary
from novel2graph.network.analysis import Analysis, analyse_summary
from novel2graph.network.classifier import ClassifierScore
from novel2graph.network.corpus import BOOK_COLUMNS, Corpus
from novel2graph.network.graphs import filter_summary, story_graph
from novel2graph.network.measures import Measures
from novel2graph.network.options import AnalysisOptions
from novel2graph.output import figures
from novel2graph.output.analysis_sections import build_sections
from novel2graph.output.directory import ANALYSIS_SUFFIX, Files
from novel2graph.output.exports import (
    add_cutoff,
    export_network,
    write_edges_csv,
    write_gexf,
    write_graphml,
    write_nodes_csv,
)
from novel2graph.output.spreadsheet import to_csv

FORMAT = 1
LOCAL_FIGURE_COUNT = 5  # The later figures of a book are one task, for another process.

type TaskSubmitter = Callable[[Callable[[Analysis], Any], Analysis], Callable[[], Any]]


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


class BookMeasurement(NamedTuple):
    """A worker's result for one book, small enough to hold in the main process."""

    measures: Measures
    top_names: tuple[str, ...]
    files: Files


def measure_book(
    summary: Summary,
    options: AnalysisOptions,
    formats: Sequence[str],
    submit_task: TaskSubmitter = partial,
) -> BookMeasurement:
    analysis = analyse_summary(summary, options)
    leaders = tuple(character.name for character in analysis.ranking()[:5] if character.degree)
    return BookMeasurement(
        analysis.measures, leaders, render_book_files(summary, analysis, formats, submit_task)
    )


def render_book_files(
    summary: Summary,
    analysis: Analysis,
    formats: Sequence[str],
    submit_task: TaskSubmitter = partial,
) -> Files:
    """Return the files of `analysis` in `formats`. `submit_task` may render figures elsewhere."""
    render_figures = partial(_render_figures, formats=select_figure_formats(formats))
    get_later_figures = submit_task(
        partial(render_figures, part=slice(LOCAL_FIGURE_COUNT, None)), analysis
    )
    table_names = (name for name, value in vars(analysis).items() if isinstance(value, list))
    tables = {name: _extract_table(analysis, name) for name in table_names}
    trimmed_summary = filter_summary(
        summary, analysis.options.min_mentions, analysis.options.min_tie
    )
    files: Files = {}
    if "json" in formats:
        metadata = {
            name: getattr(analysis, name) for name in ("title", "author", "language", "engines")
        }
        header = metadata | {
            "up_to": analysis.up_to and asdict(analysis.up_to),
            "options": asdict(analysis.options),
            "measures": analysis.measures._asdict(),
        }
        files["analysis.json"] = _encode_json(header, tables)
    if "csv" in formats:
        files |= _encode_csv({"measures": Table(Measures._fields, [analysis.measures]), **tables})
        files["nodes.csv"] = write_nodes_csv(trimmed_summary)
        files["edges.csv"] = write_edges_csv(trimmed_summary)
    exports: Files = {}
    for format, write in (("gexf", write_gexf), ("graphml", write_graphml)):
        if format in formats:
            exports |= export_network(trimmed_summary, format)
            if summary.chapters:
                files[f"story.{format}"] = write(add_cutoff(story_graph(trimmed_summary), summary))
    rendered = render_figures(analysis, part=slice(LOCAL_FIGURE_COUNT)) | get_later_figures()
    files |= _name_figure_files(rendered.items(), formats)
    if "html" in formats:
        from novel2graph.output.report import render_report

        pictures = {name: by_format["svg"] for name, by_format in rendered.items()}
        files["report.html"] = render_report(summary, sections=build_sections(analysis, pictures))
    return {ANALYSIS_SUFFIX + name: data for name, data in files.items()} | exports


def select_figure_formats(formats: Sequence[str]) -> list[str]:
    """Return the figure formats that `formats` need. The report embeds SVG."""
    return [f for f in figures.FORMATS if f in formats or (f == "svg" and "html" in formats)]


def _render_figures(
    analysis: Analysis, formats: Sequence[str], part: slice
) -> dict[str, dict[str, bytes]]:
    return dict(figures.render_book_figures(analysis, formats, part=part)) if formats else {}


def render_corpus_table(corpus: Corpus) -> bytes:
    return to_csv(*_tabulate_books(corpus))


def render_corpus_files(
    corpus: Corpus, failures: Sequence[tuple[str, object]], formats: Sequence[str]
) -> Files:
    """Return the files of `corpus`, with empty tables too, so that no stale table remains."""
    tables = {
        "alike": _extract_table(corpus, "alike"),
        "comparison": _extract_table(corpus, "comparison"),
        "classifier": Table(
            ClassifierScore._fields, [corpus.classifier] if corpus.classifier else []
        ),
        "predictions": _extract_table(corpus, "predictions"),
        "failures": Table(("book", "reason"), [(book, str(reason)) for book, reason in failures]),
    }
    files: Files = {}
    if "json" in formats:
        files["analysis.json"] = _encode_json(
            {"notes": corpus.notes}, {"books": _tabulate_books(corpus), **tables}
        )
    if "csv" in formats:
        files |= _encode_csv(tables)
    if len(corpus.entries) > 1 and (figure_formats := [f for f in figures.FORMATS if f in formats]):
        files |= _name_figure_files(figures.render_corpus_figures(corpus, figure_formats), formats)
    return {ANALYSIS_SUFFIX + name: data for name, data in files.items()}


def _tabulate_books(corpus: Corpus) -> Table:
    return Table(BOOK_COLUMNS, [tuple(row.values()) for row in corpus.books])


def _extract_table(record: Analysis | Corpus, name: str) -> Table:
    """Return the field `name` of `record`, with columns from its type, as it may have no rows."""
    (row_type,) = get_args(get_type_hints(type(record))[name])
    return Table(row_type._fields, getattr(record, name))


def _encode_csv(tables: Mapping[str, Table]) -> Files:
    return {f"{name}.csv": to_csv(*table) for name, table in tables.items()}


def _encode_json(header: Mapping[str, Any], tables: Mapping[str, Table]) -> bytes:
    records = {
        name: [dict(zip(columns, row, strict=True)) for row in rows]
        for name, (columns, rows) in tables.items()
    }
    document = {"format": FORMAT, **header, **records}
    text = json.dumps(document, ensure_ascii=False, allow_nan=False, indent=1) + "\n"
    return text.encode(errors="backslashreplace")


def _name_figure_files(rendered: Iterable[tuple[str, Files]], formats: Sequence[str]) -> Files:
    return {
        f"{name}.{f}": data for name, files in rendered for f, data in files.items() if f in formats
    }
