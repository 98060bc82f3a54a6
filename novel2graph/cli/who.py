"""Say who a character is, or what a place is, with the passages. Every other match is listed.

examples:
  novel2graph who Lizzy pride-and-prejudice.epub
  novel2graph who "Mr. Darcy" pride-and-prejudice.epub --up-to 10
  novel2graph who Pemberley pride-and-prejudice.epub
"""

import argparse

from novel2graph.cli.options import add_book_arguments
from novel2graph.errors import UsageError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "novel2graph who NAME BOOK... [options]"
    parser.add_argument("name", metavar="NAME", help="any part of a character's or a place's name")
    add_book_arguments(parser, has_output_directory=False)


def run_command(args: argparse.Namespace) -> int:
    from novel2graph.cli.matches import format_matches, list_names
    from novel2graph.cli.session import CliSession
    from novel2graph.lookup import format_suggestion

    if not args.name.strip():
        raise UsageError("the name is empty. Give one, as in `novel2graph who Lizzy BOOK`.")
    known_names: dict[str, None] = {}
    has_text = True
    with CliSession(args) as session:
        candidates = {}  # A lone book without a match is not kept, so a corpus fits in memory.
        for book in session.iterate_books():
            if book.earlier or format_matches(args.name, [book.summary]):
                candidates[book.series] = book.series.volumes
            known_names |= dict.fromkeys(list_names(book.summary))
            has_text &= bool(book.summary.text)
        answers = [format_matches(args.name, volumes) for volumes in candidates.values()]
        if any(answers):
            session.print_message("\n\n".join(filter(None, answers)))
        status = session.report_problems()
    if not any(answers) and len(session.failures) < len(session.sources):
        advice = format_suggestion(args.name, known_names)
        advice = advice or " `novel2graph cast BOOK` lists the names."
        if not has_text:
            advice += " To find a place, give the book: a JSON result holds no place names."
        raise UsageError(f'nobody is called "{args.name}" in what was read.{advice}')
    return status
