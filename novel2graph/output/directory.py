"""Output file naming and writing. Only unmodified files that novel2graph wrote are replaced."""

import glob
import os
import re
import tempfile
import unicodedata
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from novel2graph import provenance
from novel2graph.errors import BookError, SetupError
from novel2graph.files import write_atomically

MAX_STEM_BYTES = 200  # File systems allow 255, and the suffix needs the rest.
ANALYSIS_SUFFIX = ".analysis/"
FALLBACK_INFIX = re.compile(r"\.graph(?:-\d+)?(?=\.|$)")
_OUTPUT_SUFFIX = re.compile(
    r"\.(?:(?:edges|mentions|quotations)\.csv|dynamic\.gexf|\w+|analysis/[\w-]+\.\w+)"
)

Files = dict[str, bytes]  # File contents by suffix, such as ".pdf" or ".analysis/nodes.csv".


class NameAllocator:
    """Allocates names that stay distinct if the file system ignores case and Unicode form."""

    def __init__(self) -> None:
        self._counters: dict[str, Iterator[int]] = {}  # The unused numbers of each allocated name.

    def allocate_name(self, stem: str, suffix: str = "") -> str:
        """Return `stem + suffix`, numbered if it is a duplicate: "Emma", and then "Emma-2"."""
        stem = _truncate_stem(stem)
        name = stem + suffix
        numbers = self._counters.get(_normalise_name(name), count(2))
        while self.is_allocated(name):
            name = f"{stem}-{next(numbers)}{suffix}"
        self._counters[_normalise_name(name)] = count(2)
        return name

    def allocate_names(self, stems: Sequence[str]) -> list[str]:
        """Return a name for each of `stems`. Duplicates come last, so a real "Emma-2" is kept."""
        names = [None if self.is_allocated(stem) else self.allocate_name(stem) for stem in stems]
        return [name or self.allocate_name(stem) for name, stem in zip(names, stems, strict=True)]

    def is_allocated(self, name: str) -> bool:
        return _normalise_name(name) in self._counters


class OutputDirectory:
    """The output directory of one run. No file in `input_paths` is ever replaced."""

    def __init__(self, path: Path, input_paths: Iterable[Path | None] = ()) -> None:
        self.path = path
        self._input_paths = [path for path in input_paths if path]
        self._input_ids = set(map(_get_file_id, self._input_paths)) - {None}
        self._written_ids: set[tuple[int, int] | None] = set()
        self._names = NameAllocator()

    def check_writable(self) -> None:
        """Raise SetupError if no file could be created in the directory. Nothing is left in it."""
        try:
            existing = next(p for p in (self.path, *self.path.absolute().parents) if p.exists())
            tempfile.TemporaryFile(dir=existing).close()
        except OSError as error:
            raise SetupError(
                f"cannot write in {self.path}: {error.strerror}. "
                "Choose another directory with --out."
            ) from error

    def write_files(self, stem: str, files: Files) -> list[Path]:
        """Write each of `files` as `stem` plus its suffix, and return the paths.

        Where `book.pdf` cannot be replaced, the output is `book.graph.pdf`, with a warning.
        """
        paths = [self._choose_path(stem, suffix) for suffix in files]
        for path, content in zip(paths, files.values(), strict=True):
            self.write_file(path, content)
        return paths

    def write_file(self, path: Path, content: bytes) -> None:
        """Write `content` and its provenance marker to `path`, which must be replaceable."""
        write_atomically(path, provenance.add_marker(content, path.suffix))
        if path.suffix == ".txt":
            write_atomically(provenance.get_sidecar_path(path), provenance.format_marker(content))
        self._written_ids.add(_get_file_id(path))

    def find_stale_files(self, stem: str) -> dict[Path, str]:
        """Return the outputs that earlier runs wrote for `stem`, each with its `Files` suffix."""
        pattern = glob.escape(stem := _truncate_stem(stem))
        paths = [*self.path.glob(f"{pattern}.*"), *self.path.glob(f"{pattern}.*analysis/*")]
        suffixes = {
            path: FALLBACK_INFIX.sub("", path.relative_to(self.path).as_posix()[len(stem) :], 1)
            for path in sorted(paths)
        }
        return {
            path: suffix
            for path, suffix in suffixes.items()
            if _OUTPUT_SUFFIX.fullmatch(suffix)
            and path.suffix[1:] not in ("md", "npz")
            and _get_file_id(path) not in self._written_ids
            and not self.is_input(path)
            and (provenance.is_generated(path) or self._is_unmarked_text(path, stem))
        }

    def is_input(self, path: Path) -> bool:
        return _get_file_id(path) in self._input_ids

    def is_replaceable(self, path: Path, stem: str) -> bool:
        """Return whether an output for `stem` may be written to `path`."""
        if self.is_input(path) or _get_file_id(path) in self._written_ids:
            return False
        if path.parent != self.path and os.path.lexists(path.parent) and not path.parent.is_dir():
            return False
        if self._is_unmarked_text(path, stem):
            return not provenance.is_read_only(path)
        return provenance.is_replaceable(path)

    def _choose_path(self, stem: str, suffix: str) -> Path:
        path = default_path = self.path / self._names.allocate_name(stem, suffix)
        numbers = count(1)
        while not self.is_replaceable(path, stem):
            infix = ".graph" if (number := next(numbers)) == 1 else f".graph-{number}"
            path = self.path / self._names.allocate_name(stem, infix + suffix)
        if path != default_path:
            warnings.warn(
                f"{default_path} is kept, as it {self._describe_conflict(default_path)}. "
                f"The output is {path}.",
                stacklevel=1,
            )
        return path

    def _describe_conflict(self, path: Path) -> str:
        if self.is_input(path):
            return "is an input"
        if not provenance.is_generated(path):
            return "was not written by novel2graph"
        return "is read-only" if provenance.is_read_only(path) else "has been modified"

    def _is_unmarked_text(self, path: Path, stem: str) -> bool:
        """Return whether `path` is the `txt` output of version 0.1.0, which had no sidecar.

        It must lie beside a JSON result of that version, which has no "skipped" key, and equal the
        text of an input with the same `stem`, so that replacing it loses nothing.
        """
        from novel2graph.readers import read_book

        result_path = self.path / f"{stem}.json"
        if path.suffix == ".txt" and path.is_file() and provenance.is_generated(result_path):
            with suppress(OSError, BookError):
                return b'\n  "skipped": ' not in result_path.read_bytes() and any(
                    read_book(input_path).text.encode() == path.read_bytes()
                    for input_path in self._input_paths
                    if input_path.stem == stem
                )
        return False


def _normalise_name(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _truncate_stem(stem: str) -> str:
    while len(stem.encode(errors="replace")) > MAX_STEM_BYTES:
        stem = stem[:-1]
    return stem or "book"


def _get_file_id(path: Path) -> tuple[int, int] | None:
    """Return the device and inode of `path`, which links and case variants share, or None."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return None
    return status.st_dev, status.st_ino
