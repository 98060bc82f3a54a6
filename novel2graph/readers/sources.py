"""Book sources: files, directories, wildcards, standard input and Project Gutenberg."""

import glob
import os
import re
import sys
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from pathlib import Path

from novel2graph.errors import BookError, prefix_errors
from novel2graph.provenance import is_generated
from novel2graph.readers import limits, ordering
from novel2graph.readers.gutenberg_download import download_book

BOOK_SUFFIXES = frozenset(
    ".txt .text .md .markdown .epub .docx .html .htm .xhtml .pdf .odt .fb2".split()
)
RESULT_SUFFIXES = (".json", ".gexf")
_GUTENBERG_PREFIX = "gutenberg:"


@dataclass(frozen=True, slots=True)
class Source:
    """One unread book. The result depends only on `stem`, `suffix` and `read()`.

    `name` is what the user typed, for messages. `path` is None unless the book is a local file.
    `parts` are the chapter files of a joined book.
    """

    name: str
    stem: str
    suffix: str = ".txt"
    path: Path | None = None
    data: bytes | None = field(default=None, repr=False)
    parts: tuple[Source, ...] = ()

    @classmethod
    def from_argument(cls, book: Source | str | os.PathLike[str]) -> Source:
        """Return the source for `book`: a path, `-` for standard input, or `gutenberg:45`."""
        if isinstance(book, Source):
            return book
        if book == "-":
            # Read now, since a worker process has no standard input.
            return cls(
                "standard input", "stdin", data=sys.stdin.buffer.read(limits.MAX_FILE_BYTES + 1)
            )
        if isinstance(book, str) and book.lower().startswith(_GUTENBERG_PREFIX):
            return cls(book, "gutenberg-" + re.sub(r"\W", "", book[len(_GUTENBERG_PREFIX) :]))
        path = Path(os.path.expanduser(book))  # noqa: PTH111 (pathlib raises on "~$lock.docx")
        return cls(str(book), path.stem, path.suffix.lower(), path)

    def read(self) -> bytes:
        """Return the book's bytes; with `parts`, their names and bytes. Raises BookError."""
        if self.parts:
            contents = [(part.stem + part.suffix, part.read()) for part in self.parts]
            return b"".join(b"%a %d %b" % (name, len(data), data) for name, data in contents)
        with prefix_errors(self.name):
            data = self._fetch_content() if self.data is None else self.data
            limits.check_limit(len(data), limits.MAX_FILE_BYTES, "bytes")
        return data

    def load_content(self) -> Source:
        """Return a copy that holds its bytes, for hashing or for a remote worker."""
        if self.parts:
            return replace(self, parts=tuple(part.load_content() for part in self.parts))
        return replace(self, data=self.read())

    @property
    def input_paths(self) -> list[Path]:
        """The local files that the book is read from."""
        return [source.path for source in self.parts or [self] if source.path]

    def _fetch_content(self) -> bytes:
        if self.path is None:
            return download_book(self.name[len(_GUTENBERG_PREFIX) :])
        if os.path.isdir(self.path):  # noqa: PTH112
            raise BookError("it is a directory with no book. Name a text, EPUB, DOCX or PDF.")
        if self.suffix not in (*RESULT_SUFFIXES, ".txt") and is_generated(self.path):
            raise BookError("it is an output of novel2graph. Give the book or its JSON result.")
        try:
            with self.path.open("rb") as file:
                return file.read(limits.MAX_FILE_BYTES + 1)
        except FileNotFoundError as error:
            raise BookError("no such file. Check the name and the directory.") from error
        except OSError as error:
            raise BookError(
                f"cannot be opened ({error.strerror}). Check the path and its permissions."
            ) from error


def find_sources(
    arguments: Iterable[Source | str | os.PathLike[str]], join: bool = False
) -> list[Source]:
    """Return the books that `arguments` name, each once and in the order given.

    A directory or wildcard gives its books in natural order: `book2` before `book10`. With `join`,
    all the files are the parts of one book. No error is raised here: a missing file fails when it
    is read, so the other books still run.
    """
    typed = [Source.from_argument(argument) for argument in dict.fromkeys(arguments)]
    typed = [typed[index] for index in ordering.undo_shell_order(_get_paths(typed))]
    unique: dict[object, Source] = {}
    for argument in typed:
        for source in _expand_source(argument):
            unique.setdefault(os.path.realpath(source.path) if source.path else source, source)
    sources = _exclude_outputs(list(unique.values()), join)
    excluded = set(unique.values()).difference(sources)
    if names := [source.name for source in typed if source in excluded]:
        listed = ", ".join(names[:3]) + ", ..." * (len(names) > 3)
        warnings.warn(f"skipped the outputs of novel2graph among the books: {listed}", stacklevel=2)
    return [_join_sources(sources)] if join and sources else sources


def _get_paths(sources: Sequence[Source]) -> list[Path]:
    return [source.path or Path(source.name) for source in sources]


def _expand_source(source: Source) -> list[Source]:
    """Return the files that the directory or wildcard `source` names, or else `source` itself."""
    path = source.path
    if path is None or source.data is not None:
        return [source]
    if os.path.isdir(path):  # noqa: PTH112 (pathlib raises on a name that is too long)
        paths = _list_books(path)
    elif os.path.exists(path):  # noqa: PTH110
        return [source]
    else:
        matches = map(Path, glob.glob(str(path), recursive=True))  # noqa: PTH207
        paths = [
            book
            for match in matches
            for book in (_list_books(match) if match.is_dir() else [match])
        ]
    return [
        Source.from_argument(book) for book in sorted(paths, key=ordering.compute_natural_key)
    ] or [source]


def _list_books(directory: Path) -> list[Path]:
    """Return the books in `directory`: no hidden or `~$` lock file, README, licence or output."""
    return [
        path
        for path in directory.glob("*")
        if path.suffix.lower() in BOOK_SUFFIXES and path.is_file() and path.name[0] not in ".~"
        if path.stem.lower() not in ("readme", "license", "licence") and not _is_output(path)
    ]


def _is_output(path: Path) -> bool:
    """Return whether `path` is an output of novel2graph, or a directory of nothing else."""
    if os.path.isdir(path):  # noqa: PTH112
        children = [child for child in path.glob("[!.]*") if not child.is_symlink()]
        return bool(children) and all(map(_is_output, children))
    if path.name.endswith(".graph.txt"):  # Version 0.1.0 wrote these without a sidecar.
        result_path = path.with_name(path.name.removesuffix(".graph.txt") + ".json")
        return is_generated(path) or is_generated(result_path)
    return is_generated(path)


def _exclude_outputs(sources: list[Source], join: bool) -> list[Source]:
    """Return `sources` without the outputs of novel2graph that a wildcard matched.

    A wildcard that the shell expanded looks like typed names. So results are kept, unless they
    come with books and with a sign of a wildcard: another kind of output, or a book's own result.
    """
    outputs = {s: s.path for s in sources if s.path and s.data is None and _is_output(s.path)}
    books = [source for source in sources if source not in outputs]
    results = [source for source in outputs if source.suffix in RESULT_SUFFIXES]
    if not books:
        json_results = [source for source in results if source.suffix == ".json"]
        is_mixed = len(results) < len(outputs)
        texts = [source for source in sources if source.suffix == ".txt"]
        return (is_mixed and json_results) or results or texts or sources
    book_stems = {path.parent / path.stem for path in _get_paths(books)}
    has_own_result = any(
        path.parent / path.stem.removesuffix(".graph") in book_stems for path in outputs.values()
    )
    return books if join or has_own_result or len(results) < len(outputs) else sources


def _join_sources(sources: Sequence[Source]) -> Source:
    """Return one book whose parts are `sources`, named after the directory that holds them."""
    if len(sources) == 1 and sources[0].suffix in RESULT_SUFFIXES:
        return sources[0]
    parts: list[Source] = []
    for _, group in groupby(sources, lambda source: source.path and source.path.parent):
        siblings = list(group)
        parts += [siblings[index] for index in ordering.sort_chapter_files(_get_paths(siblings))]
    parents = [Path(os.path.abspath(path)).parent for path in _get_paths(parts)]  # noqa: PTH100
    directory = Path(os.path.commonpath(parents))
    if empty_parts := [part for part in parts if _is_empty_file(part.path)]:
        names = ", ".join(part.name for part in empty_parts)
        warnings.warn(f"skipped the empty chapter files: {names}", stacklevel=3)
    parts = [part for part in parts if part not in empty_parts] or parts
    return Source(directory.name or "book", directory.name or "book", parts=tuple(parts))


def _is_empty_file(path: Path | None) -> bool:
    return path is not None and os.path.isfile(path) and not path.stat().st_size  # noqa: PTH113
