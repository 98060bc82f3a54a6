"""Cache storage: checksummed bytes, never pickles, in directories of bounded size."""

import contextlib
import hashlib
import re
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from novel2graph.errors import Novel2GraphError, SetupError
from novel2graph.files import get_cache_directory, write_atomically

Tier = Literal["results", "stages"]

FORMAT = 1
# Results let a corpus resume, at about 0.1 MB a novel. Stages speed up recent books, at about
# 5 MB each. Each has its own limit, so that a long run's stages cannot evict its results.
MAX_TIER_BYTES: dict[Tier, int] = {"results": 2 << 30, "stages": 512 << 20}
# An entry, or the temporary file of an interrupted write. $NOVEL2GRAPH_CACHE may hold other files.
_ENTRY_NAME = re.compile(r"[0-9a-f]{40}|\.[0-9a-f]{32}\.part")
_DOWNLOAD_NAME = re.compile(r"[0-9]{1,7}\.txt|\.[0-9a-f]{32}\.part")


@dataclass(frozen=True)
class Codec[T]:
    tier: Tier
    dump: Callable[[T], bytes]
    load: Callable[[bytes], T]
    compression: int = 1


@dataclass(frozen=True)
class Cache:
    """A key-value store on disk. Without a directory, nothing is read or written."""

    directory: Path | None = None

    @classmethod
    def open(cls, enabled: bool = True) -> Cache:
        return cls(get_cache_directory() / "books" if enabled else None)

    def get[T](self, key: str, codec: Codec[T]) -> T | None:
        """Return the value of `key`, or None if its entry is missing or corrupt."""
        if self.directory is None:
            return None
        path = self.directory / codec.tier / key
        try:
            value = codec.load(zlib.decompress(path.read_bytes()))
        except OSError, zlib.error, ValueError, LookupError, TypeError, Novel2GraphError:
            return None
        with contextlib.suppress(OSError):
            path.touch()
        return value

    def put[T](self, key: str, codec: Codec[T], value: T) -> None:
        """Store `value` under `key`. A write error is ignored, since it only costs time later."""
        if self.directory is None:
            return
        # A text with a lone surrogate cannot be encoded.
        with contextlib.suppress(OSError, UnicodeEncodeError, Novel2GraphError):
            self.directory.mkdir(mode=0o700, parents=True, exist_ok=True)  # It holds manuscripts.
            data = zlib.compress(codec.dump(value), codec.compression)
            write_atomically(self.directory / codec.tier / key, data)

    def get_or_compute[T](self, key: str, codec: Codec[T], make: Callable[[], T]) -> T:
        value = self.get(key, codec)
        if value is None:
            value = make()
            self.put(key, codec, value)
        return value

    def evict_entries(self) -> None:
        """Delete the least recently used entries until each tier is within `MAX_TIER_BYTES`."""
        if self.directory is None:
            return
        for tier, remaining_bytes in MAX_TIER_BYTES.items():
            with contextlib.suppress(OSError):  # Another run may be evicting too.
                entries = [(p.stat(), p) for p in _list_files(self.directory / tier, _ENTRY_NAME)]
                for status, path in sorted(entries, key=lambda entry: -entry[0].st_mtime_ns):
                    remaining_bytes -= status.st_size
                    if remaining_bytes < 0:
                        path.unlink(missing_ok=True)


def clear_cache() -> dict[Path, list[int]]:
    """Remove every cache entry and downloaded book, and return the file sizes by directory."""
    patterns = {get_cache_directory() / "books" / tier: _ENTRY_NAME for tier in MAX_TIER_BYTES}
    patterns[get_cache_directory() / "gutenberg"] = _DOWNLOAD_NAME
    removed: dict[Path, list[int]] = {}
    try:
        for directory, pattern in patterns.items():
            for path in _list_files(directory, pattern):
                with contextlib.suppress(FileNotFoundError):  # Another run may have removed it.
                    removed.setdefault(directory, []).append(path.stat().st_size)
                    path.unlink()
    except OSError as error:
        raise SetupError(
            f"cannot remove {error.filename}: {error.strerror}. Check its permissions."
        ) from error
    return removed


def _list_files(directory: Path, name_pattern: re.Pattern[str]) -> list[Path]:
    paths = directory.iterdir() if directory.is_dir() else []
    return [path for path in paths if name_pattern.fullmatch(path.name)]


def compute_key(*parts: object) -> str:
    """Return a digest of `parts`: bytes, or values with a complete, process-independent repr."""
    digest = hashlib.sha256(bytes([FORMAT]))
    for part in parts:
        digest.update(
            hashlib.sha256(part if isinstance(part, bytes) else ascii(part).encode()).digest()
        )
    return digest.hexdigest()[:40]
