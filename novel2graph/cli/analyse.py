"""Measure the character networks of one book or of a corpus, as tables and figures.

examples:
  novel2graph analyse emma.epub
  novel2graph analyse outputs/emma.json network.gexf --groups 4
  novel2graph analyse novels/ --labels genres.csv --compare gothic romance
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from novel2graph.cli.options import (
    add_book_arguments,
    parse_non_negative_number,
    parse_path,
    parse_positive_int,
)
from novel2graph.cli.terminal import format_count, print_stderr
from novel2graph.network.options import AnalysisOptions
from novel2graph.output.measure_names import MEASURE_NAMES, format_number

if TYPE_CHECKING:
    from novel2graph.cli.session import CliSession
    from novel2graph.model import Summary
    from novel2graph.network.corpus import Corpus
    from novel2graph.output.analysis_files import BookMeasurement

_PRINTED_MEASURES = (
    "mean_degree",
    "density",
    "diameter",
    "path_length",
    "clustering",
    "modularity",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "novel2graph analyse BOOK... [options]"
    add = parser.add_argument_group("the analysis (a BOOK may also be a GEXF file)").add_argument
    add(
        "--format",
        action="append",
        metavar="LIST",
        help="any of csv, json, pdf, svg, html, gexf, graphml (the first five; with more than 12 "
        "books, each gets only csv and json)",
    )
    add(
        "--min-mentions",
        type=parse_positive_int,
        default=0,
        metavar="N",
        help="measure nobody rarer",
    )
    add(
        "--min-tie",
        type=parse_non_negative_number,
        default=0,
        metavar="N",
        help="measure no lighter tie",
    )
    add(
        "--main-cast",
        type=parse_positive_int,
        default=AnalysisOptions.main_cast,
        metavar="N",
        help="how many characters to cluster (%(default)s)",
    )
    add(
        "--groups",
        type=parse_positive_int,
        metavar="K",
        help="how many groups (the best of 2 to 8)",
    )
    add = parser.add_argument_group("the corpus").add_argument
    add("--labels", type=parse_path, metavar="FILE", help="CSV with the columns book,label")
    add("--by", metavar="LABEL", help="a column of --labels; or author, language or folder")
    add(
        "--compare",
        nargs=2,
        metavar=("A", "B"),
        help="two labels (where there are only two, those)",
    )
    add_book_arguments(parser)


def run_command(args: argparse.Namespace) -> int:
    from novel2graph.api.analysis_inputs import MAX_BOOKS_WITH_FIGURES, READERS, expand_directories
    from novel2graph.api.book_labels import BookLabels
    from novel2graph.cli.session import CliSession

    options = AnalysisOptions(args.min_mentions, args.min_tie, args.main_cast, args.groups)
    labels = BookLabels.from_options(args.labels, args.by)
    if not args.join:
        args.books = list(expand_directories(args.books))
    with CliSession(args, link=False, readers=READERS) as session:
        # Imported late, since the session sets NumPy's thread count.
        from novel2graph.api.analysis_run import AnalysisRequest, analyse_books

        formats = ",".join(args.format) if args.format else None
        request = AnalysisRequest(options, labels, args.compare and tuple(args.compare), formats)
        is_large_corpus = len(session.sources) > MAX_BOOKS_WITH_FIGURES
        corpus, paths = analyse_books(
            session,
            request,
            session.output_directory,
            partial(_print_book_measures, session, is_large_corpus),
        )
        session.bar.close()
        if paths:
            session.print_message("\n".join(_format_corpus_lines(corpus, paths)))
        if is_large_corpus and not formats:
            session.print_message(
                "With so many books, none got its own figures. --format pdf draws them."
            )
        for note in corpus.notes:
            print_stderr(f"warning: {note}")
        return session.report_problems()


def _print_book_measures(
    session: CliSession,
    is_brief: bool,
    summary: Summary,
    measured: BookMeasurement,
    paths: Sequence[Path],
) -> None:
    measures = measured.measures
    size = f"{format_count(measures.nodes, 'character')}, {format_count(measures.edges, 'tie')}"
    lines = [f"{summary.title}: {size}"]
    if not is_brief and measures.edges:
        values = (
            f"{MEASURE_NAMES[m].lower()} {format_number(getattr(measures, m))}"
            for m in _PRINTED_MEASURES
        )
        lines += [", ".join(values).capitalize(), f"Most central: {', '.join(measured.top_names)}"]
    if not is_brief and paths:
        lines.append(f"Wrote {format_count(len(paths), 'file')} in {_format_directories(paths)}\n")
    session.print_message("\n  ".join(lines))


def _format_corpus_lines(corpus: Corpus, paths: Sequence[Path]) -> Iterator[str]:
    yield f"The corpus: {format_count(len(corpus.entries), 'book')}"
    if len(corpus.entries) > 2:
        nearest = min(corpus.alike, key=lambda pair: pair.distance)
        yield f"  Most alike in structure: {nearest.book} and {nearest.other}"
    if tested := [row for row in corpus.comparison if row.p_holm is not None]:
        differing = [
            MEASURE_NAMES[row.measure].lower() for row in tested if (row.p_holm or 0) < 0.05
        ]
        groups = f"{tested[0].group_a} and {tested[0].group_b}"
        yield f"  {groups} differ (corrected p < 0.05) in: {', '.join(differing) or 'no measure'}"
    if score := corpus.classifier:
        accuracy = f"{score.balanced_accuracy:.0%} (chance {score.chance:.0%}, p = {score.p:.2f})"
        yield f"  Structure predicts the label with a balanced accuracy of {accuracy}"
    remainder = f", and {format_count(len(paths) - 1, 'file')} in {_format_directories(paths[1:])}"
    yield f"  Wrote {paths[0]}{remainder if paths[1:] else ''}"


def _format_directories(paths: Sequence[Path]) -> str:
    return " and ".join(dict.fromkeys(str(path.parent) for path in paths))
