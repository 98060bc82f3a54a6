"""Extraction of the title and author from a header, metadata, the first lines or the file name."""

import re
from typing import NamedTuple

from novel2graph.languages.headings import HeadingRules
from novel2graph.readers.draft import Draft, compute_title_key
from novel2graph.readers.headings import Heading, Outline

_MAX_HEADER_LENGTH = 3000  # Characters in which "Title:" and "Author:" are looked for.
_MAX_PAGE_BLOCKS = 8
_MAX_NAME_LENGTH = 150
_PLACEHOLDERS = frozenset(
    {"", "unknown", "untitled", "document", "worddocument", "untitleddocument"}
)


class TitlePage(NamedTuple):
    title: str | None
    author: str | None
    block_count: int = 0  # The number of leading blocks that it occupies.


def read_title_page(draft: Draft, outline: Outline, divisions: list[Heading]) -> TitlePage:
    """Return the title and author of `draft`.

    A "Title:" line has priority over the format's metadata, and that over the title page.
    """
    rules = outline.rules
    page = _parse_title_page(outline, divisions[0].index if divisions else len(outline.blocks))
    metadata = _parse_metadata(draft, rules)
    title, author = (
        match[1] if (match := pattern.search(draft.text[:_MAX_HEADER_LENGTH])) else None
        for pattern in (rules.labelled_title, rules.labelled_author)
    )
    return TitlePage(
        _normalise_name(title or metadata.title or page.title, rules),
        _normalise_name(author or metadata.author or page.author, rules),
        page.block_count,
    )


def _parse_metadata(draft: Draft, rules: HeadingRules) -> TitlePage:
    """Return the metadata of `draft`, whose title may be "Salt, by Ann Lee" or a heading."""
    title = " ".join((draft.title or "").split())[:_MAX_NAME_LENGTH]
    if rules.chapter.fullmatch(title) or compute_title_key(title) in _PLACEHOLDERS:
        title = ""
    author = None if compute_title_key(draft.author or "") in _PLACEHOLDERS else draft.author
    return (None if author else _parse_titled_byline(title, rules)) or TitlePage(title, author)


def _parse_titled_byline(line: str, rules: HeadingRules) -> TitlePage | None:
    """Return the title and author in a `line` like "Salt, by Ann Lee", not "Death by Water"."""
    match = rules.byline.fullmatch(line)
    if match and match["title"] and rules.is_title(match["title"]):
        is_unambiguous = line[match.end("title")] == "," or rules.is_person(match["author"])
        return TitlePage(match["title"], match["author"]) if is_unambiguous else None
    return None


def _parse_title_page(outline: Outline, stop: int) -> TitlePage:
    """Return the first title-like line before block `stop`, and the author that follows it."""
    rules = outline.rules
    indices = [
        i for i in range(min(stop, _MAX_PAGE_BLOCKS)) if not rules.imprint.search(outline.labels[i])
    ]
    top_headings = [
        i for i in indices if outline.blocks[i].level == 1 and i not in outline.headings
    ]
    if not indices or (first := (top_headings or indices)[0]) in outline.headings:
        return TitlePage(None, None)
    label = outline.labels[first]
    if page := _parse_titled_byline(label, rules):
        return page._replace(block_count=first + 1)
    if author := _parse_byline(outline, first, stop):
        return author
    for index in range(first + 1, min(stop, first + _MAX_PAGE_BLOCKS)):
        if label and (author := _parse_byline(outline, index, stop)):
            return author._replace(title=_get_title_line(outline, first))
        if index in outline.headings or outline.is_prose[index]:
            break
    # With no heading or author to confirm it, a line that ends in a full stop may be story.
    if not outline.is_title(first) or (label[-1:] in ".!?" and stop == len(outline.blocks)):
        return TitlePage(None, None)
    name = outline.labels[first + 1] if first + 1 < stop else ""
    if rules.is_title(name) and rules.is_person(name) and name[-1].isalpha():
        return TitlePage(_get_title_line(outline, first), name, first + 2)
    return TitlePage(_get_title_line(outline, first), None, first + 1)


def _get_title_line(outline: Outline, index: int) -> str:
    """Return the first line of block `index`, or all lines if it has under four words."""
    line = outline.get_text(index).split("\n")[0].strip(" #*_=")
    return line if len(line.split()) > 3 else outline.labels[index]


def _parse_byline(outline: Outline, index: int, stop: int) -> TitlePage | None:
    """Return the author in "by Ann Lee" at block `index`, which may span two blocks."""
    end = index + (2 if len(outline.labels[index]) < 4 else 1)
    author = outline.parse_author(" ".join(outline.labels[index : min(end, stop)]))
    return TitlePage(None, author, end) if author else None


def _normalise_name(name: str | None, rules: HeadingRules) -> str | None:
    name = " ".join((name or "").split()).strip("*_ ,")[:_MAX_NAME_LENGTH]
    return rules.normalise_title(re.sub(r"(?<=\w{3})\.$", "", name)) or None


def derive_title_from_stem(stem: str, rules: HeadingRules) -> str:
    """Return "The Salt Road" for a `stem` such as "02-the_salt-road" or "TheSaltRoad"."""
    stem = stem.encode(errors="replace").decode()  # A file name need not be valid Unicode.
    words = re.sub(r"^\d+[-_.]+ ?(?=[^\W\d])", "", stem)
    if " " not in words:
        words = re.sub(r"[-_]+|(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])", " ", words)
    return _normalise_name(words, rules) or "Untitled"
