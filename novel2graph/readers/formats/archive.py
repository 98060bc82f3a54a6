"""In-memory access, within size limits, to the ZIP archives and XML of EPUB, DOCX and ODT."""

import io
import lzma
import posixpath
import unicodedata
import zipfile
import zlib
from compression.zstd import ZstdError
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from novel2graph.errors import BookError
from novel2graph.readers import limits

_MAX_ARCHIVE_DEPTH = 5
_CORRUPTION_ERRORS = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    ZstdError,
    EOFError,
    OSError,
    ValueError,
    NotImplementedError,
)


def build_corruption_error(cause: str) -> BookError:
    return BookError(f"it is damaged ({cause}). Get a fresh copy.")


class Archive:
    """A ZIP archive. One that is embedded in a `parent` shares the parent's size limit."""

    def __init__(self, content: bytes, parent: Archive | None = None) -> None:
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except _CORRUPTION_ERRORS as error:
            raise build_corruption_error("its ZIP index cannot be read") from error
        self._members = {_normalise_name(item.filename): item for item in self._zip.infolist()}
        self._root: Archive = parent._root if parent else self
        self._depth: int = parent._depth + 1 if parent else 0
        self._unpacked_bytes = 0
        limits.check_limit(self._depth, _MAX_ARCHIVE_DEPTH, "nested archives")

    def __contains__(self, name: str) -> bool:
        return _normalise_name(name) in self._members

    def check_size(self, names: list[str]) -> None:
        """Raise BookError if unpacking `names` would exceed the limit.

        The declared sizes are reliable, because zipfile never returns more of a member.
        """
        size = sum(self._members[_normalise_name(name)].file_size for name in names if name in self)
        limits.check_limit(
            self._root._unpacked_bytes + size, limits.MAX_UNPACKED_BYTES, "unpacked bytes"
        )

    def read_member(self, name: str) -> bytes:
        if name not in self:
            raise build_corruption_error(f"{name!r} is missing")
        member = self._members[_normalise_name(name)]
        if member.flag_bits & 1:
            raise BookError("it is locked with a password. Save a copy without one.")
        self.check_size([name])
        self._root._unpacked_bytes += member.file_size
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size)
        except _CORRUPTION_ERRORS as error:
            raise build_corruption_error(f"{name!r} cannot be unpacked") from error

    def parse_xml(self, name: str) -> Element:
        return parse_xml(self.read_member(name), repr(name))

    def parse_optional_xml(self, name: str) -> Element:
        """Return the root element of the member `name`, or an empty element if it is absent."""
        return self.parse_xml(name) if name in self else Element("")


def parse_xml(content: bytes | str, description: str) -> Element:
    """Return the root element of `content`, without namespaces. Errors name `description`."""
    source = io.BytesIO(content) if isinstance(content, bytes) else io.StringIO(content)
    depth = 0
    try:
        for event, element in (parser := iterparse(source, ("start", "end"))):
            depth += 1 if event == "start" else -1
            limits.check_limit(depth, limits.MAX_NESTING_DEPTH, "nested elements")
            if event == "start":
                element.tag = _strip_namespace(element.tag)
                element.attrib = {_strip_namespace(key): value for key, value in element.items()}
    except DefusedXmlException as error:
        raise BookError(
            f"{description} declares XML entities, which are never expanded. Export the book again."
        ) from error
    except (ParseError, ValueError, LookupError) as error:
        raise build_corruption_error(f"{description} is not well-formed XML") from error
    root: Element = parser.root
    return root


def resolve_link(base_name: str, link: str) -> str:
    """Return the name of the member that `link` in the member `base_name` refers to."""
    if path := unquote(link.partition("#")[0]):
        return posixpath.normpath(posixpath.join(posixpath.dirname(base_name), path)).lstrip("/")
    return base_name


def _normalise_name(name: str) -> str:
    """Return the lookup key of `name`, whose case, slashes and composition vary by platform."""
    return unicodedata.normalize("NFC", name).replace("\\", "/").casefold()


def _strip_namespace(name: str) -> str:
    return name.rpartition("}")[2]
