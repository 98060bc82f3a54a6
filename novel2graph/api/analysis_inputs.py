"""The inputs of `analyse`, and its output formats."""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from novel2graph.network.gexf import read_gexf
from novel2graph.output.directory import FALLBACK_INFIX
from novel2graph.output.rendering import parse_formats
from novel2graph.provenance import is_generated
from novel2graph.readers import Source, find_sources
from novel2graph.readers.ordering import compute_natural_key

READERS = {".gexf": read_gexf}
FORMATS = ("csv", "json", "pdf", "svg", "html", "gexf", "graphml")
TABLE_FORMATS = ("csv", "json")
MAX_BOOKS_WITH_FIGURES = 12  # A book's figures cost about as much time as its analysis.
_RESULT_PREFIX = re.compile(rb'\s*\{\s*"format"')


def select_formats(
    requested: str | Iterable[str] | None, book_count: int
) -> tuple[list[str], list[str]]:
    """Return the formats for each book and for the corpus: `requested`, or the defaults."""
    if requested is None:
        corpus_formats = [*TABLE_FORMATS, "pdf", "svg"]
        has_figures = book_count <= MAX_BOOKS_WITH_FIGURES
        return [*corpus_formats, "html"] if has_figures else [*TABLE_FORMATS], corpus_formats
    formats = list(parse_formats(requested, FORMATS))
    return formats, formats


def expand_directories(
    arguments: Iterable[Source | str | os.PathLike[str]],
) -> Iterator[Source | str]:
    """Yield `arguments`, with each directory replaced by its books, results and GEXF files."""
    for argument in arguments:
        if isinstance(argument, Source):
            yield argument
        elif os.path.isdir(directory := os.path.expanduser(argument)):  # noqa: PTH111, PTH112
            yield from _list_directory(Path(directory)) or [Source.from_argument(directory)]
        else:
            yield os.fspath(argument)


def _list_directory(directory: Path) -> list[Source]:
    """Return the books in `directory`, and the results and GEXF files of any other books."""
    files = [path for path in directory.iterdir() if path.is_file() and path.name[0] != "."]
    result_paths: dict[str, Path] = {}
    for path in sorted(files, key=lambda path: (path.suffix, path.stem.endswith(".dynamic"))):
        if path.suffix == ".gexf" or (path.suffix == ".json" and _is_result(path)):
            stem = path.stem.removesuffix(".dynamic")
            result_paths[FALLBACK_INFIX.sub("", stem) if is_generated(path) else stem] = path
    books = [source for source in find_sources([directory]) if source.path not in (None, directory)]
    book_stems = {book.stem for book in books}
    # A user's GEXF file gets outputs too, and these must not replace it as the input of a rerun.
    user_networks = {p.stem: p for p in files if p.suffix == ".gexf" and not is_generated(p)}
    result_paths |= {stem: path for stem, path in user_networks.items() if stem in result_paths}
    results = [
        replace(Source.from_argument(path), stem=stem)
        for stem, path in result_paths.items()
        if stem not in book_stems
        and not (books and re.fullmatch(r"series(-\d+)?", stem) and is_generated(path))
    ]
    return sorted(books + results, key=lambda source: compute_natural_key(Path(source.name)))


def _is_result(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(_RESULT_PREFIX.match(file.read(64)))
    except OSError:
        return True  # Reading it later reports the cause.
