"""The command-line interface: it parses arguments, calls the library and prints."""

import argparse
import difflib
import gc
import io
import os
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from novel2graph import __version__
from novel2graph.errors import Novel2GraphError, UsageError, format_unexpected_error

# Each is a module of this package, with `add_arguments(parser)` and `run_command(args) -> int`.
COMMANDS = {
    "who": "say who a character is, with the passages that show it",
    "cast": "write the cast that was found, as a file to correct",
    "review": "write a prompt with which a language model can correct the cast",
    "analyse": "measure the networks of one book or of a corpus",
    "train": "retrain a classifier on your own examples",
    "cache": "`cache clear` removes every cached copy of book text",
}
EXIT_FAILURE, EXIT_USAGE, EXIT_INTERRUPTED = 1, 2, 130
_UNRECOGNISED_PREFIX = "unrecognized arguments: "


class SuggestingParser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        suggestion = (
            self._suggest_option(message.removeprefix(_UNRECOGNISED_PREFIX))
            if message.startswith(_UNRECOGNISED_PREFIX)
            else ""
        )
        self.exit(EXIT_USAGE, f"{self.prog}: {message}.{suggestion} See `{self.prog} --help`.\n")

    def _suggest_option(self, arguments: str) -> str:
        """Return a suggestion of the option meant by unrecognised `arguments`, such as "-o"."""
        typed = re.split("[ =]", arguments)[0].lstrip("-")
        known_options = re.findall(r"(?m)^  --([\w-]+)", self.format_help())
        close_matches = difflib.get_close_matches(typed, known_options, n=1) or [
            option for option in known_options if typed and option.startswith(typed)
        ]
        return f" Did you mean --{close_matches[0]}?" if close_matches else ""


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # An unencodable name must not raise.
    if arguments is not None:
        return _run_with_error_handling(arguments)

    from novel2graph.batch.workers import configure_process

    configure_process()  # Called as a program, so process-wide settings may change.
    if sys.argv[1:2] != ["train"]:  # A book's matrices are small, and idle BLAS threads spin.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    status = _run_with_error_handling(sys.argv[1:])
    if "torch" not in sys.modules:  # Its bindings would report the frozen objects as leaks.
        gc.freeze()  # Skips the garbage collector's scan of all objects at exit.
    return status


def build_parser(command: str | None = None) -> argparse.ArgumentParser:
    """Return the parser of `command`, or with None that of the main command, which draws books."""
    module = import_module(f"{__name__}.{command or 'draw'}")
    parser = SuggestingParser(
        prog=f"novel2graph {command}" if command else "novel2graph",
        description=module.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(run=module.run_command)
    module.add_arguments(parser)
    if command is None:
        parser.add_argument("--version", action="version", version=f"novel2graph {__version__}")
        rows = "".join(
            f"  novel2graph {name:9}{description}\n" for name, description in COMMANDS.items()
        )
        parser.epilog = f"other commands, each with its own --help:\n{rows}"
    return parser


def _dispatch_command(arguments: Sequence[str]) -> int:
    if not arguments:
        build_parser().print_help(sys.stderr)
        return EXIT_USAGE
    if arguments[0] == "help" and not os.path.lexists("help"):
        arguments = [*arguments[1:], "--help"]
    first_argument = arguments[0].replace("analyze", "analyse")
    command = first_argument if first_argument in COMMANDS else None
    if not command and first_argument.isalpha() and not os.path.lexists(first_argument):
        for suggestion in difflib.get_close_matches(first_argument, COMMANDS, n=1, cutoff=0.7):
            raise UsageError(
                f'{first_argument} is neither a file nor a command. Did you mean "{suggestion}"?'
            )
    parser = build_parser(command)
    # Options may come between the books, but argparse cannot do that with train's sub-commands.
    parse_arguments = parser.parse_args if command == "train" else parser.parse_intermixed_args
    args = parse_arguments(arguments[1:] if command else arguments)
    status: int = args.run(args)
    sys.stdout.flush()
    return status


def _run_with_error_handling(arguments: Sequence[str]) -> int:
    from novel2graph.cli.terminal import discard_output, print_stderr

    try:
        return _dispatch_command(arguments)
    except SystemExit as exit_request:  # From argparse: --help, --version or a usage error.
        return int(exit_request.code or 0)
    except KeyboardInterrupt:
        print_stderr("Interrupted. The files already written are complete.")
        return EXIT_INTERRUPTED
    except BrokenPipeError:
        discard_output()
        return 0
    except Novel2GraphError as error:
        print_stderr(f"novel2graph: {error}")
        return EXIT_USAGE if isinstance(error, UsageError) else EXIT_FAILURE
    except Exception as error:
        if os.environ.get("NOVEL2GRAPH_DEBUG"):
            raise
        print_stderr(f"novel2graph: {format_unexpected_error(error)}")
        return EXIT_FAILURE
