"""Conversion of each file format to a `Draft`. A format's library is imported on first use."""

import re

from novel2graph.errors import BookError
from novel2graph.readers.draft import Draft, normalise_text
from novel2graph.readers.formats.decoding import decode_markup

_UNSUPPORTED_SIGNATURES = {
    rb".{60}(?:BOOKMOBI|TEXtREAd)|\xeaDRMION|CONT\x02\x00|TPZ0": "a Kindle book, perhaps with DRM",
    rb"\xd0\xcf\x11\xe0": "an old Word file, or one with a password",
    rb"\{\\rtf": "an RTF file",
    rb"\x1f\x8b|Rar!\x1a|7z\xbc\xaf|BZh\d1AY|\xfd7zXZ": "a compressed archive",
}
_ROOT_ELEMENT = re.compile(
    r"\s*(?P<declaration><\?xml[^>]*>\s*)?(?:<!--.*?-->\s*){0,3}(?:<(?:!doctype )?(?P<tag>\w+))?",
    re.IGNORECASE | re.DOTALL,
)


def read_draft(content: bytes, suffix: str, encoding: str | None) -> Draft:
    """Return the draft of a file. Its signature selects the format, or else `suffix` does."""
    if not content:
        return Draft("")
    if content.startswith(b"PK\x03\x04"):
        return _read_archive(content)
    if content.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in content[:1024]):
        from novel2graph.readers.formats.pdf import read_pdf

        return read_pdf(content)
    for signature, description in _UNSUPPORTED_SIGNATURES.items():
        if re.match(signature, content, re.DOTALL):
            raise BookError(f"it is {description}. Save it as EPUB, DOCX or plain text.")
    if suffix in (".epub", ".docx", ".odt", ".pdf"):
        raise BookError(f"it is damaged, or no {suffix[1:].upper()} file. Get a fresh copy.")
    return _read_text(normalise_text(decode_markup(content, encoding)), suffix)


def _read_text(text: str, suffix: str) -> Draft:
    root = _ROOT_ELEMENT.match(text[:2000])
    root_tag = ((root and root["tag"]) or "").lower()
    if root_tag == "html" or suffix in (".html", ".htm", ".xhtml"):
        from novel2graph.readers.formats.html import read_html

        return read_html(text)
    if root_tag == "fictionbook":
        from novel2graph.readers.formats.xml_books import read_fb2

        return read_fb2(text.lstrip())
    if root and root["declaration"]:
        raise BookError("it is XML, but not XHTML or FB2. Save it as EPUB, DOCX or plain text.")
    if suffix in (".md", ".markdown"):
        from novel2graph.readers.formats.markdown import read_markdown

        return read_markdown(text)
    return Draft(text)


def _read_archive(content: bytes) -> Draft:
    from novel2graph.readers.formats.archive import Archive
    from novel2graph.readers.formats.docx import read_docx
    from novel2graph.readers.formats.epub import read_epub
    from novel2graph.readers.formats.xml_books import read_odt

    archive = Archive(content)
    if "META-INF/container.xml" in archive:
        return read_epub(archive)
    if "[Content_Types].xml" in archive:
        return read_docx(archive)
    if "content.xml" in archive:
        return read_odt(archive)
    raise BookError("it is an archive, but no EPUB, DOCX or ODT. Unpack it, or save it as one.")
