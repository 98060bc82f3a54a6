"""Write the cast that was found as a commented file, for you to correct. An edited file is kept.

example:
  novel2graph cast emma.epub
  novel2graph emma.epub --cast cast.toml
"""

import argparse
from pathlib import Path

from novel2graph.cli.options import add_book_arguments
from novel2graph.cli.terminal import format_count
from novel2graph.errors import UsageError
from novel2graph.provenance import is_read_only


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "novel2graph cast BOOK... [--cast FILE] [options]"
    add_book_arguments(
        parser, has_output_directory=False, cast_help="the file to write (cast.toml)"
    )


def run_command(args: argparse.Namespace) -> int:
    from novel2graph.cli.session import CliSession
    from novel2graph.corrections.template import render_template
    from novel2graph.files import write_atomically
    from novel2graph.series.overview import combine_volumes

    path, args.cast = args.cast or Path("cast.toml"), None
    _check_replaceable(path)
    with CliSession(args) as session:
        all_series = dict.fromkeys(book.series for book in session.iterate_books())
        if summaries := [combine_volumes(series.volumes) for series in all_series]:
            _check_replaceable(path)  # It may have been edited in the meantime.
            write_atomically(path, render_template(summaries))
            count = format_count(sum(len(summary.characters) for summary in summaries), "character")
            session.print_message(
                f"Wrote {count} to {path}. Edit it, then add --cast {path} to your command."
            )
        return session.report_problems()


def _check_replaceable(path: Path) -> None:
    from novel2graph.corrections.template import is_unedited

    try:
        if not is_unedited(path.read_bytes()):
            reason = "it has edits, which would be lost"
        elif is_read_only(path):
            reason = "it is read-only"
        else:
            return
    except FileNotFoundError:
        return
    except OSError as error:
        reason = str(error.strerror)
    raise UsageError(f"will not replace {path}: {reason}. Name a new file with --cast FILE.")
