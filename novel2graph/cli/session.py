"""A batch run configured from CLI arguments, with a progress bar and an exit status."""

import argparse
import os
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from novel2graph.api.summaries import Options, build_run_config
from novel2graph.batch.run import BatchRun, BookResult, Failure, Reader
from novel2graph.cli.terminal import ProgressBar, format_count, print_stderr, print_stdout
from novel2graph.errors import ReviewError
from novel2graph.output.directory import OutputDirectory
from novel2graph.progress import Stage
from novel2graph.readers import find_sources
from novel2graph.series.linker import Series

MAX_DETAILED_BOOKS = 12  # Above this, each book gets one line and failures are listed last.


class CliSession(BatchRun):
    """A `BatchRun` that prints. `link` is the default without --series and --separate."""

    def __init__(
        self,
        args: argparse.Namespace,
        link: bool | None = None,
        readers: Mapping[str, Reader] | None = None,
        is_prompt_only: bool = False,
    ) -> None:
        # The matrices are small, and idle BLAS threads would spin on the encoder's cores.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        options: Any = {k: v for k, v in vars(args).items() if k in Options.__optional_keys__}
        config = replace(
            build_run_config(options, is_prompt_only),
            link=link if args.link is None else args.link,
            cache=not args.no_cache,
            jobs=args.jobs,
            scheduler=args.scheduler,
        )
        self._cast_file = args.cast
        self._printed_warnings: set[str] = set()
        self._warning_context = warnings.catch_warnings()
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print_stderr(f"warning: {message}")
            sources = find_sources(args.books, args.join)
        input_paths = [args.cast, getattr(args, "labels", None), *(args.review_reply or ())]
        input_paths += [path for source in sources for path in source.input_paths]
        self.output_directory = OutputDirectory(getattr(args, "out", Path()), input_paths)
        self._has_output_directory = "out" in args
        if self._has_output_directory:
            self.output_directory.check_writable()
        super().__init__(sources, config, readers, self._show_stage, self._print_failure)
        self.bar = ProgressBar(len(sources))

    def __enter__(self) -> Self:
        self._warning_context.__enter__()
        warnings.showwarning = lambda message, *_, **__: self._print_warning(str(message))
        return self

    def __exit__(self, *_: object) -> None:
        self.bar.close()
        self._warning_context.__exit__(None, None, None)
        super().__exit__()

    def iterate_books(
        self, on_series: Callable[[Series], None] | None = None
    ) -> Iterator[BookResult]:
        for book in super().iterate_books(on_series):
            self.bar.set_stage("writing")
            if self._has_output_directory:
                for path in self.output_directory.write_files(book.stem, book.review_files):
                    self.print_message(f"Wrote {path}")
            yield book
            self.bar.advance_book()

    def print_message(self, text: str = "") -> None:
        with self.bar.suspend_display():
            print_stdout(text)

    def report_problems(self) -> int:
        """Print the cast file warnings and the failure count, and return the exit status."""
        self.bar.close()
        for complaint in self.corrector.format_warnings():
            print_stderr(f"warning: {self._cast_file}: {complaint}")
        if self.failures and len(self.sources) > 1:
            count = f"{len(self.failures)} of {format_count(len(self.sources), 'book')} failed"
            if len(self.sources) > MAX_DETAILED_BOOKS:
                print_stderr("\n  ".join([f"{count}:", *(str(f.error) for f in self.failures)]))
            else:
                print_stderr(f"{count}.")
        return 1 if self.failures else 0

    def _show_stage(self, stage: Stage) -> None:
        self.bar.set_stage(stage)

    def _print_failure(self, failure: Failure) -> None:
        if not isinstance(failure.error, ReviewError):  # Its book is still written.
            self.bar.advance_book()
        with self.bar.suspend_display():
            print_stderr(f"novel2graph: {failure.error}")

    def _print_warning(self, message: str) -> None:
        if message not in self._printed_warnings:
            self._printed_warnings.add(message)
            with self.bar.suspend_display():
                print_stderr(f"warning: {message}")
