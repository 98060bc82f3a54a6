"""The options of every command that reads books."""

import argparse
import math
from pathlib import Path

from novel2graph.settings import CHOICES, METHODS


def add_book_arguments(
    parser: argparse.ArgumentParser,
    *,
    has_output_directory: bool = True,
    cast_help: str = "corrections: a TOML file, or a plain list of names",
) -> None:
    """Add the book, method and execution options to `parser`; --out if `has_output_directory`."""
    parser.add_argument(
        "books",
        nargs="+",
        type=_require_non_empty,
        metavar="BOOK",
        help="a text, Markdown, EPUB, DOCX, HTML or PDF file, a directory or wildcard of them, "
        "an earlier JSON result, - for standard input, or gutenberg:NUMBER",
    )
    if has_output_directory:
        parser.add_argument(
            "--out",
            type=parse_path,
            default="outputs",
            metavar="DIR",
            help="where to write (outputs)",
        )
    books = parser.add_argument_group("the books")
    linking = books.add_mutually_exclusive_group()
    linking.add_argument(
        "--series", dest="link", action="store_const", const=True, help="link them as one series"
    )
    linking.add_argument(
        "--separate", dest="link", action="store_const", const=False, help="never link them"
    )
    books.add_argument(
        "--up-to",
        metavar="POSITION",
        help="no spoilers: stop the last book after chapter 10, at 40%%, or at a phrase in quotes",
    )
    books.add_argument("--join", action="store_true", help="the files are one book's chapters")
    books.add_argument(
        "--read-all", action="store_true", help="analyse front matter, back matter and notes too"
    )
    books.add_argument("--cast", type=parse_path, metavar="FILE", help=cast_help)
    books.add_argument("--encoding", metavar="NAME", help="of text files (detected)")
    _add_method_arguments(parser)
    _add_review_arguments(parser)
    running = parser.add_argument_group("running")
    running.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    running.add_argument(
        "--jobs", type=parse_positive_int, metavar="N", help="processes (one a core, up to 8)"
    )
    running.add_argument("--scheduler", metavar="ADDRESS", help="work on your own Dask cluster")


def _add_method_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("the method").add_argument
    add(
        "--method",
        choices=METHODS,
        default="default",
        help="paper is --ner stanza --encoder use --aliases plain; each can be overridden",
    )
    add("--ner", choices=CHOICES["ner"], help="the name finder (builtin)")
    add("--ner-model", metavar="MODEL", help="a directory, or for bert also a hub name")
    add(
        "--aliases",
        choices=CHOICES["aliases"],
        help="compare names by parts, or as plain strings (parts)",
    )
    add("--ties", metavar="RULE", help="scene, sentence, paragraph or window:N (scene)")
    add(
        "--encoder",
        metavar="NAME",
        help="minilm, use, use:DIR, or an ONNX directory or hub name (minilm)",
    )
    add("--sentiment", choices=CHOICES["sentiment"], help="what judges the colours (classifier)")
    add("--kinship", choices=CHOICES["kinship"], help="what judges family ties (classifier)")
    add(
        "--classifiers",
        type=parse_path,
        metavar="DIR",
        help="use those that `novel2graph train` made",
    )


def _add_review_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("a review by a language model (none)").add_argument
    add("--review-url", metavar="URL", help="send passages to this OpenAI-compatible server")
    add("--review-model", metavar="NAME", help="the model, as that server calls it")
    add(
        "--review-reply",
        action="append",
        type=parse_path,
        metavar="FILE",
        help="apply a chat's answer to the prompt of `novel2graph review`",
    )
    add("--review-tokens", type=parse_positive_int, metavar="N", help="for each prompt (16000)")
    add(
        "--review-timeout",
        type=parse_non_negative_number,
        metavar="SECONDS",
        help="for each request (600)",
    )


def add_model_directory_argument(parser: argparse.ArgumentParser, help_text: str) -> None:
    """Add to `parser` the required --out of the training commands."""
    parser.add_argument("--out", type=parse_path, required=True, metavar="DIR", help=help_text)


def parse_path(text: str) -> Path:
    """Return `text` as a path with `~` expanded, which no shell does in `--out=~/x`."""
    try:
        return Path(_require_non_empty(text)).expanduser()
    except RuntimeError:
        return Path(text)


def _require_non_empty(text: str) -> str:
    """Return `text`. An empty one, from an unset shell variable, would mean the directory `.`."""
    if not text:
        raise argparse.ArgumentTypeError("it is empty")
    return text


def parse_positive_int(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)


def parse_non_negative_number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not 0 <= number < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from zero up")
    return number
