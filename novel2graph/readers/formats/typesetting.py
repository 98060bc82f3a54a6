"""PDF layout analysis: header and footer removal, dehyphenation and paragraph grouping."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from novel2graph.languages.headings import parse_numeral
from novel2graph.readers.draft import Passage, compute_title_key
from novel2graph.readers.paragraphs import ends_sentence

_EDGE_NUMBER = re.compile(r"^\W*(\d{1,4}|[ivxlcdm]{1,9})\b|\b(\d{1,4}|[ivxlcdm]{1,9})\W*$")
_MIN_HEADING_SCALE = 1.15
_COMPOUND = re.compile(r"\b(?=([^\W\d]+-[^\W\d]+))")


class Line(NamedTuple):
    """A line of text. Coordinates are in points from the bottom left corner of the page."""

    text: str
    left: float
    right: float
    bottom: float
    size: float


class _BodyMetrics(NamedTuple):
    """The font size, line spacing and line width of the body text, in points."""

    size: float
    leading: float
    line_width: float


def reflow_pages(pages: list[list[Line]]) -> list[Passage]:
    body = _compute_body_metrics(pages)
    pages = [_merge_drop_caps(page, body) for page in _remove_headers_and_footers(pages, body)]
    compounds = {word for page in pages for line in page for word in _COMPOUND.findall(line.text)}
    passages = []
    for lines in _group_paragraphs(pages, body):
        size = lines[0].size
        level = 0 if size < body.size * _MIN_HEADING_SCALE else 1 if size > body.size * 1.8 else 2
        passages.append(Passage(_join_lines([line.text for line in lines], compounds), level))
    return passages


def _compute_mode(values: Iterable[float]) -> float:
    counts = Counter(round(value) for value in values)
    return max(counts, key=lambda value: (counts[value], -value), default=0)


def _compute_body_metrics(pages: list[list[Line]]) -> _BodyMetrics:
    lines = [line for page in pages for line in page]
    sizes = sorted(line.size for line in lines for _ in range(1 + len(line.text) // 20))
    widths = sorted(line.right - line.left for line in lines)
    line_spacings = [
        above.bottom - below.bottom for page in pages for above, below in pairwise(page)
    ]
    return _BodyMetrics(
        sizes[len(sizes) // 2], _compute_mode(line_spacings), widths[len(widths) * 9 // 10]
    )


def _remove_headers_and_footers(pages: list[list[Line]], body: _BodyMetrics) -> list[list[Line]]:
    """Return `pages` without edge lines whose text or page numbering recurs within two pages."""
    keys_by_page = [
        {
            line: _compute_repeat_keys(line, page_index, body)
            for line in _select_edge_lines(page, body)
        }
        for page_index, page in enumerate(pages)
    ]
    keys = [{key for line_keys in edge.values() for key in line_keys} for edge in keys_by_page]
    body_pages = []
    for page_index, page in enumerate(pages):
        nearby_keys = set().union(
            *keys[max(0, page_index - 2) : page_index], *keys[page_index + 1 : page_index + 3]
        )
        body_pages.append(
            [line for line in page if not keys_by_page[page_index].get(line, set()) & nearby_keys]
        )
    return body_pages


def _select_edge_lines(page: list[Line], body: _BodyMetrics) -> list[Line]:
    ordered = sorted(page, key=lambda line: line.bottom)
    return [line for line in ordered[:2] + ordered[-2:] if not _is_heading_size(line, body)]


def _compute_repeat_keys(line: Line, page_index: int, body: _BodyMetrics) -> set[object]:
    """Return what a header shares across pages: its text, or its number minus `page_index`."""
    keys: set[object] = set()
    if line.text[0] not in "\"“‘'「":
        keys.add((compute_title_key(line.text), round(line.bottom / max(body.size, 1))))
    if not re.match(r"(?i)(?:chapter|part|book) \w+\W*$|第.{1,5}[章回]", line.text):
        for match in _EDGE_NUMBER.finditer(re.sub(r" ?(?:of|/) ?\d+$", "", line.text)):
            if (value := parse_numeral(match[1] or match[2])) is not None:
                keys.add(value - page_index)
    return keys


def _group_paragraphs(pages: list[list[Line]], body: _BodyMetrics) -> Iterator[list[Line]]:
    paragraph: list[Line] = []
    for page in pages:
        full_lines = [line for line in page if line.right - line.left > body.line_width * 0.8]
        margin = (
            _compute_mode(line.left for line in full_lines)
            if len(full_lines) > 3
            else min((line.left for line in page), default=0)
        )
        for index, line in enumerate(page):
            line = line._replace(left=line.left - margin, right=line.right - margin)
            if paragraph and _is_paragraph_break(paragraph[-1], line, body, is_same_page=index > 0):
                yield paragraph
                paragraph = []
            paragraph.append(line)
    if paragraph:
        yield paragraph


def _is_paragraph_break(
    line: Line, next_line: Line, body: _BodyMetrics, is_same_page: bool
) -> bool:
    if _is_heading_size(line, body) or _is_heading_size(next_line, body):
        is_separate = not is_same_page or line.bottom - next_line.bottom > line.size * 1.6
        return is_separate or abs(line.size - next_line.size) > 1
    if next_line.text[0].islower():
        return False
    if is_same_page and line.bottom - next_line.bottom > body.leading * 1.35:
        return True
    remaining_width = body.line_width - line.right
    if line.text.isupper() and not next_line.text.isupper() and remaining_width > body.size * 2:
        return True
    if not ends_sentence(line.text):
        return remaining_width > body.line_width * 0.4 and line.text[-1] not in ",;"
    next_word_length = len(next_line.text.split()[0]) if next_line.text.isascii() else 6
    is_indented = next_line.left > body.size * 0.5 and (
        next_line.left > line.left + 2 or remaining_width > body.size
    )
    return is_indented or remaining_width > (next_word_length + 3) * body.size * 0.5


def _is_heading_size(line: Line, body: _BodyMetrics) -> bool:
    return line.size >= body.size * _MIN_HEADING_SCALE


def _merge_drop_caps(page: list[Line], body: _BodyMetrics) -> list[Line]:
    """Return `page` with each drop cap, which PDFium gives as a line, joined to the next line."""
    lines: list[Line] = []
    for line in page:
        drop_cap = lines[-1] if lines else None
        if (
            drop_cap
            and len(drop_cap.text) < 3
            and _is_heading_size(drop_cap, body)
            and drop_cap.bottom <= line.bottom
        ):
            lines[-1] = line._replace(text=drop_cap.text + line.text)
        else:
            lines.append(line)
    return lines


def _join_lines(lines: list[str], compounds: set[str]) -> str:
    """Return `lines` as one string. A line-end hyphen is kept if the word is in `compounds`."""
    fragments = []
    for line, next_line in pairwise(lines):
        if word_start := re.search(r"[^\W\d]{1,30}-$", line[-31:]):
            word_end = re.match(r"[^\W\d]*", next_line)
            precedes_capital = next_line[0].isupper() and not line.isupper()
            keeps_hyphen = precedes_capital or (
                word_end is not None and word_start[0] + word_end[0] in compounds
            )
            fragments.append(line if keeps_hyphen else line[:-1])
        elif line[-1] in "-—" or line[-1] > "\u2e80":
            fragments.append(line)
        else:
            fragments.append(line + " ")
    return "".join([*fragments, lines[-1]])
