"""Decoding a book's bytes, with errors that name the cause."""

import re

from novel2graph.errors import BookError
from novel2graph.files import decode_bytes

_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x19\ufffd]")
_SAMPLE_LENGTH = 100_000
_DECLARED_ENCODING = re.compile(
    rb"""(?i)<(?:meta\s[^<>]*charset|\?xml\s[^<>]*encoding)\s*=\s*["']?([\w-]+)"""
)
_BINARY_MESSAGE = "it is binary, not text. Give a text, Markdown, EPUB, DOCX, HTML or PDF file."


def decode_text(content: bytes, encoding: str | None = None, declared: str = "") -> str:
    """Return `content` as text. `encoding` overrides detection, and `declared` informs it."""
    try:
        text = decode_bytes(content, encoding, declared)
    except UnicodeDecodeError as error:
        raise BookError(
            f"byte {error.start} is not valid {error.encoding}. "
            "Name the right encoding with --encoding, or save it as UTF-8."
        ) from error
    except UnicodeError as error:
        raise BookError(_BINARY_MESSAGE) from error
    sample = text[:_SAMPLE_LENGTH]
    if len(_CONTROL_CHARACTER.findall(sample)) > len(sample) / 20:
        raise BookError(_BINARY_MESSAGE)
    return text


def decode_markup(content: bytes, encoding: str | None = None) -> str:
    """Return `content` as text, honouring a `<meta charset>` or an XML declaration in it."""
    declaration = _DECLARED_ENCODING.search(content, 0, 4096)
    return decode_text(content, encoding, declaration[1].decode() if declaration else "")
