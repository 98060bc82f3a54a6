"""DOCX: the document body as Word displays it with every tracked change accepted."""

import email
import email.policy
import posixpath
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from novel2graph.errors import BookError
from novel2graph.readers.draft import Draft, Passage, assemble_draft, compute_title_key
from novel2graph.readers.formats.archive import Archive, resolve_link
from novel2graph.readers.formats.decoding import decode_markup, decode_text
from novel2graph.readers.formats.docx_styles import (
    Numbering,
    Properties,
    get_value,
    is_enabled,
    read_properties,
    read_styles,
)
from novel2graph.readers.formats.html import parse_html

# Deleted and moved text, paragraph properties, text boxes and ruby annotations.
_EXCLUDED_TAGS = frozenset({"del", "moveFrom", "pPr", "txbxContent", "Fallback", "rt"})
_CHARACTER_BY_TAG = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
_SKIPPED_STYLE = re.compile(
    r"(?P<contents>toc \d|toc heading|table of figures)|(?P<caption>caption)"
    r"|(?P<notes>(?:foot|end)note text)"
)


def read_docx(archive: Archive) -> Draft:
    body = _BodyParser(archive)
    passages = list(body.iter_passages())
    metadata = archive.parse_optional_xml("docProps/core.xml")
    author = metadata.findtext("creator")
    # Word defaults the author to the account name, so it is used only if the text has it too.
    opening_lines = {
        compute_title_key(passage.text).removeprefix("by") for passage in passages[:30]
    }
    return assemble_draft(
        passages,
        body.title or metadata.findtext("title"),
        author if author and compute_title_key(author) in opening_lines else None,
    )


class _BodyParser:
    """Converts a document body to passages. `title` is the first paragraph in the Title style."""

    def __init__(self, archive: Archive) -> None:
        self.title = ""
        self._archive = archive
        self._part_name = _find_body_part(archive)
        self._styles = read_styles(archive)
        self._numbering = Numbering(archive)
        directory, filename = posixpath.split(self._part_name)
        relationships = archive.parse_optional_xml(f"{directory}/_rels/{filename}.rels")
        self._targets = {item.get("Id"): item.get("Target", "") for item in relationships}

    def iter_passages(self) -> Iterator[Passage]:
        runs: list[tuple[str, bool]] = []  # (text, is_bold)
        body = self._archive.parse_xml(self._part_name)
        for element in _iter_visible(body, {"p", "altChunk"}):
            if element.tag == "altChunk":
                yield from self._read_chunk(self._targets.get(element.get("id"), ""))
                continue
            style = self._styles.get(get_value(element, "pPr/pStyle"), {})
            runs += self._iter_runs(element, style)
            # Without its paragraph mark, a paragraph continues into the next one.
            if self._has_paragraph_mark(element, style):
                yield self._build_passage(runs, style | read_properties(element))
                runs = []
        yield self._build_passage(runs, {})

    def _iter_runs(self, paragraph: Element, style: Properties) -> Iterator[tuple[str, bool]]:
        for run in _iter_visible(paragraph, {"r"}):
            if not self._has_toggle("vanish", run, style):
                leaves = _iter_visible(run, {"t", *_CHARACTER_BY_TAG})
                text = "".join(_CHARACTER_BY_TAG.get(leaf.tag, leaf.text or "") for leaf in leaves)
                yield text, self._has_toggle("b", run, style)

    def _has_toggle(self, name: str, run: Element, paragraph_style: Properties) -> bool:
        """Return the toggle `name` of `run`: direct formatting wins, and two styles cancel."""
        if direct_value := get_value(run, f"rPr/{name}"):
            return is_enabled(direct_value)
        run_style = self._styles.get(get_value(run, "rPr/rStyle"), {})
        return is_enabled(run_style.get(name)) != is_enabled(paragraph_style.get(name))

    def _has_paragraph_mark(self, paragraph: Element, style: Properties) -> bool:
        mark = paragraph.find("pPr")
        if mark is None or get_value(mark, "rPr/specVanish"):  # A run-in heading stays separate.
            return True
        is_removed = get_value(mark, "rPr/del") or get_value(mark, "rPr/moveFrom")
        return not is_removed and not self._has_toggle("vanish", mark, style)

    def _build_passage(self, runs: list[tuple[str, bool]], properties: Properties) -> Passage:
        # Outline levels 0 to 8 are headings, and 9 is body text.
        outline_level = properties.get("outline_level", "")
        level = int(outline_level) + 1 if re.fullmatch("[0-8]", outline_level) else 0
        label = self._numbering.generate_label(properties, is_heading=level > 0)
        text = f"{label} {''.join(text for text, _ in runs)}".strip()
        style_name = properties.get("name", "")
        if style_name == "title":
            self.title = self.title or text
        skipped_style = _SKIPPED_STYLE.fullmatch(style_name)
        return Passage(
            " ".join(text.split()) if level else text,
            level,
            skip_reason=skipped_style.lastgroup if skipped_style else None,
            bold={is_bold for run_text, is_bold in runs if run_text.strip()} == {True},
        )

    def _read_chunk(self, target: str) -> list[Passage]:
        """Return the passages of the file `target`, which a `w:altChunk` element embeds."""
        name = resolve_link(self._part_name, target)
        content, suffix = self._archive.read_member(name), posixpath.splitext(name)[1].lower()
        if content.startswith(b"PK\x03\x04"):
            return list(_BodyParser(Archive(content, self._archive)).iter_passages())
        if suffix == ".txt":
            return [Passage(line) for line in decode_text(content).splitlines()]
        if suffix in (".mht", ".mhtml"):
            message = email.message_from_bytes(content, policy=email.policy.default)
            parts = (part for part in message.walk() if part.get_content_type() == "text/html")
            payload = next(parts, message).get_payload(decode=True)
            content = payload if isinstance(payload, bytes) else b""
        elif suffix == ".xml" or content.startswith(b"{\\rtf"):
            raise BookError(f"it embeds {name!r}. Open it in Word and save it again.")
        return parse_html(decode_markup(content)).passages


def _find_body_part(archive: Archive) -> str:
    for part in archive.parse_xml("[Content_Types].xml").iter("Override"):
        if part.get("ContentType", "").endswith("wordprocessingml.document.main+xml"):
            return part.get("PartName", "").lstrip("/")
    if "word/document.xml" in archive:
        return "word/document.xml"
    raise BookError("it is an Office file, but no Word document. Save it as DOCX or plain text.")


def _iter_visible(root: Element, tags: set[str]) -> Iterator[Element]:
    """Yield the outermost descendants of `root` with one of `tags`, outside excluded elements."""
    stack = list(reversed(root))
    while stack:
        element = stack.pop()
        is_deleted_row = element.tag == "tr" and element.find("trPr/del") is not None
        if element.tag in tags:
            yield element
        elif element.tag not in _EXCLUDED_TAGS and not is_deleted_row:
            stack += reversed(element)
