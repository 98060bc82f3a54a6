"""See who is who in a novel: its people, how they are portrayed, and their ties, on one page.

examples:
  novel2graph emma.epub
  novel2graph emma.epub --up-to 10 --format pdf
  novel2graph series/*.txt --view family
  novel2graph emma.epub --view guide --page-size letter --greyscale
"""

import argparse
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from novel2graph.cli.options import (
    add_book_arguments,
    parse_non_negative_number,
    parse_positive_int,
)
from novel2graph.cli.terminal import format_character_table, format_heading
from novel2graph.output import stale
from novel2graph.output.directory import Files
from novel2graph.output.options import PAGE_SIZES, VIEWS, PictureOptions
from novel2graph.output.rendering import (
    DEFAULT_FORMATS,
    FORMATS,
    check_formats,
    get_default_formats,
    parse_formats,
    render_formats,
    render_series,
)

if TYPE_CHECKING:
    from novel2graph.batch.run import BookResult
    from novel2graph.cli.session import CliSession
    from novel2graph.series.linker import Series


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "novel2graph BOOK... [options]"
    add = parser.add_argument_group("the output").add_argument
    add(
        "--format",
        action="append",
        metavar="LIST",
        help=f"any of {', '.join(FORMATS)} ({','.join(DEFAULT_FORMATS)})",
    )
    add(
        "--view",
        choices=VIEWS,
        default="summary",
        help="what to draw; guide is one PDF with the picture, the trees and a who's who (summary)",
    )
    add("--page-size", type=str.lower, choices=PAGE_SIZES, help="the paper (a4)")
    add("--greyscale", "--grayscale", action="store_true", help="draw without colour, for printing")
    add(
        "--top",
        type=parse_positive_int,
        metavar="N",
        help="draw the N main characters (fits the page)",
    )
    add(
        "--min-weight",
        type=parse_non_negative_number,
        metavar="N",
        help="draw no lighter ties (fits the page)",
    )
    add_book_arguments(parser)


def run_command(args: argparse.Namespace) -> int:
    from novel2graph.cli.session import MAX_DETAILED_BOOKS, CliSession

    options = PictureOptions(args.top, args.min_weight, args.view, args.page_size, args.greyscale)
    formats = parse_formats(",".join(args.format or get_default_formats(options)))
    check_formats(formats, options)
    with CliSession(args) as session:
        directory = session.output_directory
        has_series = False
        is_brief = len(session.sources) > MAX_DETAILED_BOOKS
        for book, files in _render_books(session, formats, options, args.link):
            paths = directory.write_files(book.stem, files)
            if book.is_cut:
                paths += stale.replace_stale_book_files(
                    directory, book.stem, book.summary, book.earlier, options
                )
            session.print_message(_format_report(book, paths, is_brief))
            has_series |= bool(book.earlier)
        if session.cut_book and not session.cut_book.earlier:
            stale.discard_stale_series(
                directory, session.names.allocate_name("series"), session.titles
            )
        if (
            args.link is None
            and not has_series
            and len(session.sources) - len(session.failures) > 1
        ):
            session.print_message(
                "Not a series: the casts do not clearly overlap. --series links them."
            )
        return session.report_problems()


def _render_books(
    session: CliSession, formats: Sequence[str], options: PictureOptions, link: bool | None
) -> Iterator[tuple[BookResult, Files]]:
    """Yield each book of `session` with its files in `formats`.

    A volume's layout depends on the previous one, so only separate books are rendered by workers.
    """
    books = session.iterate_books(partial(_write_series, session, formats, options, link))
    if link is False and set(formats) - {"json", "txt"}:
        yield from session.map_books(
            partial(render_formats, formats=formats, options=options), books
        )
        return
    for book in books:
        try:
            files = render_formats(book.summary, formats, options, book.earlier)
        except Exception as error:
            session.record_failure(book.name, error)
        else:
            yield book, files


def _write_series(
    session: CliSession,
    formats: Sequence[str],
    options: PictureOptions,
    link: bool | None,
    series: Series,
) -> None:
    volumes = series.volumes
    stem = session.names.allocate_name("series")
    try:
        files = render_series(volumes, formats, options) | session.render_series_review(series)
    except Exception as error:
        session.record_failure(stem, error)
        return
    reason = "." if link else ", as their casts overlap. --separate keeps them apart."
    title_range = f"{volumes[0].title} to {volumes[-1].title}"
    session.print_message(f"Linked {len(volumes)} books as a series, from {title_range}{reason}")
    paths = session.output_directory.write_files(stem, files)
    if session.is_cut_series(series):
        paths += stale.replace_stale_series_files(session.output_directory, stem, volumes, options)
    session.print_message(_format_written_paths(paths))


def _format_report(book: BookResult, paths: Sequence[Path], is_brief: bool) -> str:
    heading = format_heading(book.summary)
    if is_brief:
        remainder = f" and {len(paths) - 1} more" if len(paths) > 1 else ""
        return f"{heading}. Wrote {paths[0]}{remainder}"
    return f"{heading}\n{format_character_table(book.summary)}\n{_format_written_paths(paths)}\n"


def _format_written_paths(paths: Sequence[Path]) -> str:
    return "  Wrote " + "\n        ".join(map(str, paths))
