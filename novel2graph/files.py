"""Paths of the shipped data and the cache, text decoding, and atomic writes."""

import codecs
import os
import re
import stat
import sys
import uuid
from contextlib import suppress
from pathlib import Path

from novel2graph.errors import SetupError, UsageError

_PACKAGE = Path(__file__).parent
# A wheel holds the data directories inside the package; a checkout holds them beside it.
_DATA = _PACKAGE if (_PACKAGE / "classifiers").is_dir() else _PACKAGE.parent
CLASSIFIERS = _DATA / "classifiers"
TRAINING_DATA = _DATA / "training_data"

_CANDIDATE_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030", "big5"]
# Windows adds a euro sign to Big5 and GBK, which the codecs of chardet and Python reject.
_BIG5_EURO, _GBK_EURO = b"\xa3\xe1", b"\x80"
_EURO_BY_CODEC = {
    **dict.fromkeys(("big5", "big5hkscs"), _BIG5_EURO),
    **dict.fromkeys(("gb2312", "gbk", "gb18030"), _GBK_EURO),
}
_BIG5_EURO_PLACEHOLDER = b"\xa2\xe1"  # Valid in every encoding that the euro's bytes are.
_GBK_PAIR_OR_EURO = re.compile(rb"([\x81-\xfe].)|\x80")  # 0x80 is also a valid second byte.


def _decode_windows_euro(error: UnicodeError) -> tuple[str, int]:
    if isinstance(error, UnicodeDecodeError):
        euro = _EURO_BY_CODEC.get(error.encoding)
        if euro and error.object.startswith(euro, error.start):
            return "€", error.start + len(euro)
    raise error


codecs.register_error("windows-euro", _decode_windows_euro)


def decode_bytes(data: bytes, encoding: str | None = None, declared: str = "") -> str:
    """Return the text of a book, training file or cast file.

    `encoding` overrides detection. `declared`, the encoding that the file's own markup names, is
    added to the candidates. Raises UnicodeError or LookupError.
    """
    encoding = encoding or _detect_encoding(data, declared)
    if encoding is None:
        raise UnicodeError("it is not text")
    return data.decode(encoding, "windows-euro").removeprefix("\ufeff")


def _detect_encoding(data: bytes, declared: str) -> str | None:
    import chardet
    from chardet.registry import lookup_encoding

    def run_detector(sample: bytes) -> str | None:
        return chardet.detect(
            sample.replace(_BIG5_EURO, _BIG5_EURO_PLACEHOLDER),
            max_bytes=max(1, len(sample)),
            include_encodings=[*_CANDIDATE_ENCODINGS, lookup_encoding(declared) or "utf-8"],
            prefer_superset=True,
        )["encoding"]

    encoding = run_detector(data)
    # A euro sign makes GBK invalid, so chardet answers with the one single-byte candidate.
    may_be_gbk = _GBK_EURO in data and not (encoding or "").lower().startswith(("utf", "gb"))
    if may_be_gbk and run_detector(_GBK_PAIR_OR_EURO.sub(rb"\1", data)) == "GB18030":
        return "GB18030"
    return encoding


def check_encoding(name: str | None) -> None:
    """Raise UsageError unless `name` is None or the name of a text encoding."""
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError) as error:
        raise UsageError(
            f"--encoding {name}: no such encoding. Try utf-8, cp1252, gb18030 or big5."
        ) from error


def get_cache_directory() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("NOVEL2GRAPH_CACHE") or user_cache_path("novel2graph"))


def write_atomically(path: Path, data: bytes) -> None:
    """Write `data` to `path`, so that an interruption leaves the old file or the whole new one.

    An existing file keeps its permissions and owner, and a symbolic link is written through.
    """
    target = Path(os.path.realpath(path))
    temporary_path = target.with_name(f".{uuid.uuid4().hex}.part")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        old_status = target.stat() if target.exists() else None
        try:
            temporary_path.touch(0o600 if old_status else 0o666)
            temporary_path.write_bytes(data)
            if old_status:
                if sys.platform != "win32":
                    with suppress(OSError):  # Only the superuser may set another user as owner.
                        os.chown(temporary_path, -1, old_status.st_gid)
                        os.chown(temporary_path, old_status.st_uid, -1)
                with suppress(PermissionError):  # FAT and some network mounts have no modes.
                    temporary_path.chmod(stat.S_IMODE(old_status.st_mode))
            temporary_path.replace(target)
        finally:
            temporary_path.unlink(missing_ok=True)
    except OSError as error:
        raise SetupError(
            f"cannot write {path}: {error.strerror}. Choose a writable directory with free space."
        ) from error
