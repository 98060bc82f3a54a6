"""EPUB 2 and 3: the spine documents in order, with headings from the table of contents."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from novel2graph.errors import BookError
from novel2graph.readers import limits
from novel2graph.readers.draft import Draft, Passage, assemble_draft, compute_title_key
from novel2graph.readers.formats.archive import Archive, build_corruption_error, resolve_link
from novel2graph.readers.formats.decoding import decode_markup
from novel2graph.readers.formats.html import HtmlDocument, parse_html
from novel2graph.readers.formats.semantics import POSITIONAL_REASONS, restore_story_sections
from novel2graph.readers.skipped import AUTHOR_NOTE

_SKIP_REASON_BY_GUIDE_TYPE = {
    **{guide_type: guide_type for guide_type in (
        "acknowledgements", "bibliography", "colophon", "cover", "dedication", "epigraph",
        "foreword", "glossary", "index", "notes", "preface",
    )},
    "copyright-page": "licence", "title-page": "title page", "toc": "contents", "loi": "contents",
}  # fmt: skip
_MAX_UNMARKED_HEADING_LENGTH = 60
_MAX_GUIDE_PAGE_LENGTH = 5000  # A longer page may hold story after what the guide names.


class _TocEntry(NamedTuple):
    """An entry of the table of contents."""

    page_name: str
    anchor: str
    label: str
    depth: int


def read_epub(archive: Archive) -> Draft:
    rootfile = archive.parse_xml("META-INF/container.xml").find(".//rootfile")
    if rootfile is None:
        raise build_corruption_error("it names no package file")
    package_name = rootfile.get("full-path", "")
    package = archive.parse_xml(package_name)
    page_names = _list_spine_pages(package, package_name)
    _check_drm(archive, page_names)
    archive.check_size(page_names)
    entries_by_page: dict[str, list[_TocEntry]] = defaultdict(list)
    for entry in _read_toc(archive, package, package_name):
        entries_by_page[entry.page_name].append(entry)
    guide_reasons = _find_guide_reasons(package, package_name)
    pages = []
    for name in page_names:
        document = parse_html(decode_markup(archive.read_member(name)))
        passages = restore_story_sections(_add_toc_headings(document, entries_by_page[name]))
        if (reason := guide_reasons.get(name)) and _is_single_short_section(passages):
            passages = [passage._replace(skip_reason=reason) for passage in passages]
        pages.append(passages)
    return assemble_draft(
        [passage for page in _add_page_headings(pages) for passage in page],
        package.findtext(".//title") or package.findtext(".//Title"),
        _find_author(package),
    )


def _find_guide_reasons(package: Element, package_name: str) -> dict[str, str]:
    """Return the skip reason of each page that the EPUB 2 guide of `package` lists."""
    references = [
        (resolve_link(package_name, reference.get("href", "")), reference.get("type", ""))
        for reference in package.iter("reference")
    ]
    return {
        name: _SKIP_REASON_BY_GUIDE_TYPE[guide_type]
        for name, guide_type in references
        if guide_type in _SKIP_REASON_BY_GUIDE_TYPE
    }


def _is_single_short_section(passages: list[Passage]) -> bool:
    """Return whether `passages` are too short to hold story beside what the guide names."""
    length = sum(len(passage.text) for passage in passages)
    is_divided = any(
        passage.listed and len(following.text) > _MAX_UNMARKED_HEADING_LENGTH
        for passage, following in pairwise(passages[1:])
    )
    return length < _MAX_GUIDE_PAGE_LENGTH and not is_divided


def _add_page_headings(pages: list[list[Passage]]) -> list[list[Passage]]:
    """Return `pages` with a numbered heading on each story page, if none has a possible heading."""
    stories = [[passage for passage in page if not passage.skip_reason] for page in pages]
    has_headings = any(
        len(story[0].text) < _MAX_UNMARKED_HEADING_LENGTH or any(item.level for item in story)
        for story in filter(None, stories)
    )
    story_indices = [index for index, story in enumerate(stories) if story]
    if has_headings or len(story_indices) < 2:
        return pages
    headings = {
        index: [Passage(str(number), level=1)] for number, index in enumerate(story_indices, 1)
    }
    return [headings.get(index, []) + page for index, page in enumerate(pages)]


def _list_spine_pages(package: Element, package_name: str) -> list[str]:
    """Return the member names of `package` in reading order, without non-linear pages."""
    items = {item.get("id"): item for item in package.iter("item")}
    names = [
        resolve_link(package_name, item.get("href", ""))
        for reference in package.iter("itemref")
        if reference.get("linear") != "no"
        and (item := items.get(reference.get("idref"))) is not None
        and not item.get("media-type", "").startswith("image/")
        and "nav" not in item.get("properties", "").split()
    ]
    if not names:
        raise build_corruption_error("it lists no pages")
    return list(dict.fromkeys(names))


def _check_drm(archive: Archive, page_names: list[str]) -> None:
    """Raise BookError if any of `page_names` is encrypted. DRM-free books may encrypt fonts."""
    references = archive.parse_optional_xml("META-INF/encryption.xml").iter("CipherReference")
    if {resolve_link("", reference.get("URI", "")) for reference in references} & set(page_names):
        raise BookError("it is locked with DRM. Use a DRM-free copy.")


def _find_author(package: Element) -> str | None:
    """Return up to three creators of `package` with the role "aut" or none, else the first."""
    roles_by_id: dict[str | None, set[str]] = defaultdict(set)
    for meta in package.iterfind(".//meta[@property='role']"):
        roles_by_id[meta.get("refines", "").lstrip("#")].add((meta.text or "").strip())
    creators = [creator for creator in package.iter("creator") if creator.text]
    authors = [
        creator
        for creator in creators
        if "aut" in (roles_by_id[creator.get("id")] or {creator.get("role", "aut")})
    ]
    return " & ".join(creator.text or "" for creator in authors[:3] or creators[:1]) or None


def _read_toc(archive: Archive, package: Element, package_name: str) -> list[_TocEntry]:
    """Return the entries of the navigation document or NCX of `package`; none if it is invalid."""
    for item in package.iter("item"):
        is_nav = "nav" in item.get("properties", "").split()
        if is_nav or item.get("media-type") == "application/x-dtbncx+xml":
            name = resolve_link(package_name, item.get("href", ""))
            try:
                root = archive.parse_xml(name)
            except BookError:
                continue
            tables = [nav for nav in root.iter("nav") if "toc" in nav.get("type", "toc")]
            table = next(iter(tables or root.iter("navMap")), None)
            if table is not None:
                return list(_iter_toc_entries(table, name))
    return []


def _iter_toc_entries(table: Element, base_name: str) -> Iterator[_TocEntry]:
    stack = [(table, 0)]
    while stack:
        element, depth = stack.pop()
        if element.tag in ("li", "navPoint"):
            depth += 1
            link = element.find("a" if element.tag == "li" else "content")
            label = link if element.tag == "li" else element.find("navLabel")
            if link is not None and label is not None:
                target = link.get("href") or link.get("src", "")
                anchor = unquote(target.partition("#")[2])
                text = " ".join("".join(label.itertext()).split())
                yield _TocEntry(resolve_link(base_name, target), anchor, text, depth)
        stack += [(child, depth) for child in reversed(element)]


def _add_toc_headings(document: HtmlDocument, entries: list[_TocEntry]) -> list[Passage]:
    """Return the passages with the headings that `entries` point to marked as listed.

    If an entry points to no heading, as when the heading is an image, its label is inserted.
    """
    entry_by_index = {
        document.anchors.get(entry.anchor, 0): entry
        for entry in entries
        if entry.label and (not entry.anchor or entry.anchor in document.anchors)
    }
    passages = []
    for index, passage in enumerate(document.passages):
        entry, reason = entry_by_index.get(index), passage.skip_reason
        if entry and reason == AUTHOR_NOTE:  # The chapter starts after the note.
            entry_by_index.setdefault(index + 1, entry)
        elif entry and (reason is None or reason in POSITIONAL_REASONS):
            following = document.passages[index + 1 : index + 3]
            if _matches_label(passage.text, entry.label):
                passage = passage._replace(level=passage.level or entry.depth, listed=True)
            elif not any(_matches_label(item.text, entry.label) for item in following):
                passages.append(Passage(entry.label, entry.depth, listed=True, skip_reason=reason))
        passages.append(passage)
    return passages


def _matches_label(text: str, label: str) -> bool:
    """Return whether `text` repeats `label`, as "The Mill" does "Chapter 4: The Mill"."""
    text_key = compute_title_key(text[: limits.MAX_HEADING_LENGTH])
    label_key = compute_title_key(label)
    return 0 < len(text_key) < len(label_key) + 60 and (
        text_key in label_key or label_key in text_key[: len(label_key)]
    )
