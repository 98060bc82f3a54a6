"""Write a prompt to paste into any chat model, which then reviews the cast. See docs/review.md.

example:
  novel2graph review emma.epub
  novel2graph emma.epub --review-reply reply.txt
"""

import argparse

from novel2graph.cli import draw


def add_arguments(parser: argparse.ArgumentParser) -> None:
    draw.add_arguments(parser)
    parser.usage = "novel2graph review BOOK... [--out DIR] [options]"


def run_command(args: argparse.Namespace) -> int:
    from novel2graph.cli.session import CliSession

    if args.review_url is not None or args.review_reply:
        return draw.run_command(args)
    with CliSession(args, is_prompt_only=True) as session:
        has_prompt = any([book.review_files for book in session.iterate_books()])  # noqa: C419
        if has_prompt:
            session.print_message(
                "Paste each prompt into a chat and save the answer as a file. Then run this "
                "command again, with the same options and --review-reply FILE."
            )
        return session.report_problems()
