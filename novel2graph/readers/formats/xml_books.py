"""OpenDocument text (ODT) and FictionBook (FB2), read by mapping their elements to HTML."""

from collections.abc import Callable
from xml.etree.ElementTree import Element

from novel2graph.errors import BookError
from novel2graph.readers.draft import Draft, Passage, assemble_draft
from novel2graph.readers.formats.archive import Archive, parse_xml
from novel2graph.readers.formats.html import HtmlDocument

# HTML equivalents. "template" hides its content, and unlisted elements are inline.
_HTML_TAG_BY_ODT_TAG = {
    "p": "p", "line-break": "br", "s": "td", "tab": "td", "table-of-content": "nav",
    **dict.fromkeys(["annotation", "note", "tracked-changes", "frame", "ruby-text"], "template"),
}  # fmt: skip
_HTML_TAG_BY_FB2_TAG = {
    "p": "div", "v": "div", "subtitle": "p", "text-author": "p", "title": "h2", "td": "td",
    "tr": "tr", "strong": "b", "annotation": "template",
}  # fmt: skip


def read_odt(archive: Archive) -> Draft:
    if archive.parse_optional_xml("META-INF/manifest.xml").find(".//encryption-data") is not None:
        raise BookError("it is locked with a password. Save a copy without one.")
    body = archive.parse_xml("content.xml").find("body/text")
    if body is None:
        raise BookError("it is an OpenDocument file without a text body. Save it as DOCX or text.")
    title = archive.parse_optional_xml("meta.xml").findtext("meta/title")
    return assemble_draft(_convert_tree(body, _map_odt_tag), title)


def read_fb2(markup: str) -> Draft:
    root = parse_xml(markup, "the FB2 text")
    # Any further body holds notes or comments.
    bodies = [
        body for body in root.findall("body") if body.get("name") not in ("notes", "comments")
    ]
    passages = [passage for body in bodies for passage in _convert_tree(body, _map_fb2_tag)]
    names = (
        root.findtext(f"description/title-info/author/{part}-name")
        for part in ("first", "middle", "last")
    )
    title = root.findtext("description/title-info/book-title")
    return assemble_draft(passages, title, " ".join(filter(None, names)) or None)


def _map_odt_tag(element: Element) -> str:
    if element.tag == "h":
        return "h" + min(element.get("outline-level", "1"), "6")
    return _HTML_TAG_BY_ODT_TAG.get(element.tag, "span")


def _map_fb2_tag(element: Element) -> str:
    is_note_reference = element.tag == "a" and element.get("type") == "note"
    return "template" if is_note_reference else _HTML_TAG_BY_FB2_TAG.get(element.tag, "span")


def _convert_tree(root: Element, map_tag: Callable[[Element], str]) -> list[Passage]:
    """Return the passages of `root`, with each element treated as the HTML tag `map_tag` gives."""
    document = HtmlDocument()
    stack = [(root, True)]
    while stack:
        element, is_start = stack.pop()
        if is_start:
            document.start(map_tag(element), {})
            stack += [(element, False), *((child, True) for child in reversed(element))]
        else:
            document.end(element.tag)
        document.data((element.text if is_start else element.tail) or "")
    document.close()
    return document.passages
