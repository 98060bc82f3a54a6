"""Paragraph segmentation of plain text: wrapped, double-spaced, indented or on one line."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from novel2graph.languages.headings import HeadingRules
from novel2graph.model import Span
from novel2graph.readers.plays import is_play

_MAX_PARAGRAPH_LENGTH = 6000  # Characters. A longer span has probably lost its paragraph breaks.
_MIN_FRAGMENT_LENGTH = 1200

_LINE = re.compile(r"^([^\S\n]*+)(\S(?:.*\S)?)", re.MULTILINE)
_SEPARATOR_LINE = re.compile(r"[-*=_~#•─━＊※ \u3000]+")
_CLOSING_MARKS = "\"'’”」』»)）_*"
_SENTENCE_TERMINATORS = frozenset(".!?…:—-。！？．：﹗﹖﹕")
_FIRST_WORD = re.compile(r"[^\s\u3000-\uffff]{0,30}")
_BREAK_OR_MARK = re.compile(
    r"""(?P<turn>(?<=[.!?,—-]["”’'])\s+(?=["“‘']\w)|(?<=[”」])(?=[“「]))"""
    r"""|(?P<stop>(?<=[a-z]{4}[.!?])\s+(?=["“‘A-Z])|(?<=[.!?]["”])\s+(?=[A-Z])|(?<=[。．])(?=\w))"""
    r"""|(?P<opens>[“「]|(?<![\w.,!?-])"(?=\w))|(?P<closes>[”」"])|(?P<space>\s+)"""
)


class _Line(NamedTuple):
    start: int
    text: str
    indent: int
    gap: int  # Line ends since the previous text.


@dataclass(frozen=True, slots=True)
class _Layout:
    width: int | None  # None unless lines are wrapped.
    spacing: int  # Line ends between the lines of one paragraph.
    margin: int
    has_indents: bool  # Whether paragraphs open with an indent.
    rules: HeadingRules

    def is_short_line(self, line: _Line, following: _Line, share: float) -> bool:
        """Return whether `line` and the next word of `following` fill under `share` of a line."""
        word = _FIRST_WORD.match(following.text)
        used_width = line.indent + len(line.text) + (word.end() if word else 0)
        return self.width is None or used_width < self.width * share

    def is_heading(self, line: _Line) -> bool:
        text = line.text[:120].strip("#*_= ")
        patterns = self.rules.chapter, self.rules.part, self.rules.unnumbered, self.rules.contents
        return not text[:1].islower() and any(pattern.fullmatch(text) for pattern in patterns)

    def is_paragraph_break(self, line: _Line, following: _Line) -> bool:
        """Return whether a paragraph ends between the adjacent lines `line` and `following`."""
        if following.text[0].islower():
            return False
        if self.width is None:
            return line.text[-1] not in ",;，、"
        if following.indent > self.margin and following.indent > line.indent:
            return True
        if self.is_heading(following) and len(following.text) < self.width * 0.8:
            return True
        if not ends_sentence(line.text):
            return line.text[-1] not in ",;" and self.is_short_line(line, following, 0.65)
        return (
            self.is_short_line(line, following, 0.88)
            or following.indent > self.margin
            or (not self.has_indents and following.text[0] in '"“‘' and line.text[-1] in '.!?"”’')
            or self.is_heading(following)
        )


def ends_sentence(text: str) -> bool:
    return text.rstrip(_CLOSING_MARKS)[-1:] in _SENTENCE_TERMINATORS


def find_paragraphs(text: str, rules: HeadingRules) -> list[Span]:
    """Return the paragraphs of `text`, split at blank lines or, if those are few, by layout."""
    lines = _parse_lines(text)
    if not lines:
        return []
    layout = _infer_layout(lines, rules)
    groups: list[list[_Line]] = []
    for line in lines:
        if not groups or line.gap > layout.spacing:
            groups.append([])
        groups[-1].append(line)
    breaks = [
        [
            index
            for index in range(1, len(group))
            if layout.is_paragraph_break(group[index - 1], group[index])
        ]
        for group in groups
    ]
    is_drama = is_play([group[0].text for group in groups])
    has_few_blank_lines = sum(map(len, breaks)) > len(groups) / 2 and not is_drama
    spans = []
    for group, split_indices in zip(groups, breaks, strict=True):
        if not has_few_blank_lines and group[-1].start - group[0].start < _MAX_PARAGRAPH_LENGTH:
            split_indices = [
                index for index in split_indices if _is_heading_boundary(group, index, layout)
            ]
        for first, stop in pairwise([0, *split_indices, len(group)]):
            last = group[stop - 1]
            spans.append(Span(group[first].start, last.start + len(last.text)))
    return spans


def _parse_lines(text: str) -> list[_Line]:
    lines, end = [], 0
    for match in _LINE.finditer(text):
        if not _SEPARATOR_LINE.fullmatch(match[2]):
            indent, gap = len(match[1].expandtabs(4)), text.count("\n", end, match.start())
            lines.append(_Line(match.start(2), match[2], indent, gap))
            end = match.end()
    return lines


def _infer_layout(lines: list[_Line], rules: HeadingRules) -> _Layout:
    """Return the layout of `lines`, which is wrapped if many full lines end mid-sentence."""
    lengths = sorted(line.indent + len(line.text) for line in lines)
    width = lengths[len(lengths) * 9 // 10]
    full_line_pairs = [
        pair for pair in pairwise(lines) if pair[0].indent + len(pair[0].text) > width * 0.75
    ]
    continuations = [
        following
        for line, following in full_line_pairs
        if not ends_sentence(line.text)
        and (following.text[0].islower() or line.text[-1] > "\u3000")
    ]
    if not 20 <= width <= 250 or len(continuations) <= len(full_line_pairs) / 4:
        return _Layout(None, 1, 0, False, rules)
    spacing = Counter(line.gap for line in continuations).most_common(1)[0][0]
    margin = Counter(line.indent for line in continuations).most_common(1)[0][0]
    has_indents = sum(line.indent > margin for line in lines) > len(lines) / 15
    return _Layout(width, spacing if len(continuations) > 2 else 1, margin, has_indents, rules)


def _is_heading_boundary(group: list[_Line], index: int, layout: _Layout) -> bool:
    """Return whether line `index` of `group` borders a heading, as opposed to a contents entry."""
    first = index == 1 and layout.is_heading(group[0])
    last = index == len(group) - 1 and layout.is_heading(group[index])
    return (first or last) and sum(map(layout.is_heading, group[:4])) <= (
        2 if len(group) == 2 else 1
    )


def split_long_paragraph(text: str, span: Span) -> Iterator[Span]:
    """Yield `span`, split if it is too long: between quotations, sentences or else words."""
    start, is_quoted = span.start, False
    if span.end - start > _MAX_PARAGRAPH_LENGTH:
        for match in _BREAK_OR_MARK.finditer(text, span.start, span.end):
            size = match.start() - start
            min_lengths = {
                "turn": 0,
                "stop": _MAX_PARAGRAPH_LENGTH * 2 if is_quoted else _MIN_FRAGMENT_LENGTH,
                "space": _MAX_PARAGRAPH_LENGTH * 4,
            }
            if match.lastgroup not in min_lengths:
                is_quoted = match.lastgroup == "opens"
            elif size > min_lengths[match.lastgroup]:
                yield Span(start, match.start())
                start, is_quoted = match.end(), False
    yield Span(start, span.end)
