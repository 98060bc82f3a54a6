"""HTML parsing, for standalone pages and for the formats that contain or convert to HTML."""

import html
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from lxml import etree

from novel2graph.readers import limits
from novel2graph.readers.draft import Draft, Passage, assemble_draft
from novel2graph.readers.formats.semantics import (
    compute_skip_reason,
    parse_roles,
    restore_story_sections,
)
from novel2graph.readers.formats.web_fiction import apply_site_layout, find_selectors

BLOCK_TAGS = frozenset({
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "div", "dl",
    "dt", "figcaption", "figure", "footer", "h1", "h2", "h3", "h4", "h5", "h6", "header", "hgroup",
    "hr", "li", "main", "nav", "ol", "p", "pre", "section", "table", "tr", "ul",
})  # fmt: skip
_HIDDEN_TAGS = frozenset({"script", "style", "template", "noscript", "svg", "rt", "rp", "title"})
_NOTE_REFERENCE_ROLES = frozenset({"noteref", "fnanchor", "footnote-ref"})
_PAGE_MARKER_ROLES = frozenset({"pagebreak", "pagenum", "pageno"})
_PAGE_NUMBER = re.compile(r"(?i)\W*+(?:(?:page|pg|p)\W*+)?(?:\d+|[ivxlc]+)\W*")
_DISPLAY_NONE = re.compile(r"(?i)\bdisplay\s*:\s*none")
# Royal Road hides an anti-piracy sentence in each chapter with such a rule.
_HIDDEN_CLASS_RULE = re.compile(r"\.([\w-]+)\s*\{\s*display:\s*none;\s*speak:\s*never")
_FONT_TAG = re.compile(r"(?i)</?font\b[^<>]*>")  # Often unclosed, which exceeds the nesting limit.
_WHITESPACE = re.compile(r"[ \t\n\r\f]+")
_DOCTYPE_SUBSET = re.compile(r"<!DOCTYPE[^\[>]{0,300}\[.*?\]\s*>", re.DOTALL)
_CDATA = re.compile(r"<!\[CDATA\[((?:(?!<!\[CDATA\[).)*?)\]\]>", re.DOTALL)
_UNCLOSED_COMMENT = re.compile(r"<(?=!--(?!-?>)(?:(?!-->|<!--).)*+(?!-->))", re.DOTALL)
_UNCLOSED_BRACKET = re.compile(r"<(?=[A-Za-z][^<>=]*+<)")
# Without an end tag, these elements hide the rest of the page or turn it into raw text.
_CONSUMING_TAG = re.compile(
    r"(?i)<(/?)(script|style|title|textarea|xmp|plaintext|iframe|noembed|noframes|noscript"
    r"|template|svg|nav)(?=[\s>])[^<>]*+(?<!/)>"
)


class _Context(NamedTuple):
    """The state that an open element passes on to its descendants."""

    tag: str = ""
    is_hidden: bool = False
    is_page_marker: bool = False
    is_preformatted: bool = False
    is_bold: bool = False
    level: int = 0
    skip_reason: str | None = None
    selectors: frozenset[str] = frozenset()


@dataclass(slots=True)
class HtmlDocument:
    """An lxml parser target that collects passages.

    `anchors` maps each element id to a passage index. `selectors` holds, for each passage, the
    site layout selectors that its ancestors match.
    """

    hidden_classes: frozenset[str] = frozenset()
    passages: list[Passage] = field(default_factory=list)
    selectors: list[frozenset[str]] = field(default_factory=list)
    anchors: dict[str, int] = field(default_factory=dict)
    title: str = ""
    author: str | None = None
    _stack: list[_Context] = field(default_factory=lambda: [_Context()])
    _fragments: list[str] = field(default_factory=list)
    _has_regular_weight: bool = False
    _follows_rule: bool = False

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        limits.check_limit(len(self._stack), limits.MAX_NESTING_DEPTH, "nested elements")
        if tag in BLOCK_TAGS and not self._stack[-1].is_hidden:
            self._flush_passage()
            self._follows_rule |= tag == "hr"
        elif tag in ("br", "td", "th"):
            self._append_text("\n" if tag == "br" else " ")
        elif tag == "img" and len(attributes.get("alt", "")) == 1:
            self._append_text(attributes["alt"].strip())  # An image of a drop cap.
        elif tag == "meta" and attributes.get("name", "").lower() in ("author", "dc.creator"):
            self.author = attributes.get("content")
        for name in ("id", "name"):
            if name in attributes:
                self.anchors.setdefault(attributes[name], len(self.passages))
        self._stack.append(self._build_context(tag, attributes))

    def end(self, _tag: str) -> None:
        if len(self._stack) > 1:
            if self._stack[-1].tag in BLOCK_TAGS and not self._stack[-2].is_hidden:
                self._flush_passage()
            self._stack.pop()

    def data(self, text: str) -> None:
        context = self._stack[-1]
        if context.tag == "title" and not self._stack[-2].is_hidden:
            self.title += text
        self._append_text(text if context.is_preformatted else _WHITESPACE.sub(" ", text))

    def close(self) -> None:
        self._flush_passage()

    def _append_text(self, text: str) -> None:
        context = self._stack[-1]
        if not context.is_hidden:
            self._fragments.append(text)
            self._has_regular_weight |= not context.is_bold and bool(text.strip())

    def _flush_passage(self) -> None:
        text, context = "".join(self._fragments), self._stack[-1]
        is_bold = not self._has_regular_weight
        self._fragments, self._has_regular_weight = [], False
        if context.level:
            text = " ".join(text.split())
        elif context.is_page_marker and _PAGE_NUMBER.fullmatch(text):
            return
        elif not context.is_preformatted:
            text = "\n".join(_WHITESPACE.sub(" ", line).strip(" ") for line in text.split("\n"))
        if text.strip():
            self.passages.append(
                Passage(
                    text,
                    context.level,
                    skip_reason=context.skip_reason,
                    bold=is_bold,
                    follows_separator=self._follows_rule,
                )
            )
            self._follows_rule = False
            self.selectors.append(context.selectors)

    def _build_context(self, tag: str, attributes: Mapping[str, str]) -> _Context:
        parent = self._stack[-1]
        roles = parse_roles(attributes)
        classes = set(attributes.get("class", "").lower().split())
        skip_reason = compute_skip_reason(tag, roles, classes, parent.skip_reason)
        is_page_marker = bool((roles | classes) & _PAGE_MARKER_ROLES)
        is_hidden = (
            tag in _HIDDEN_TAGS
            or "hidden" in attributes
            or bool(classes & self.hidden_classes)
            # A script may reveal a larger container, such as a chapter in a tab.
            or (tag in ("p", "span") and bool(_DISPLAY_NONE.search(attributes.get("style", ""))))
        )
        if tag not in BLOCK_TAGS:
            is_hidden |= is_page_marker or bool((roles | classes) & _NOTE_REFERENCE_ROLES)
            is_hidden |= skip_reason not in (None, parent.skip_reason)
        # A paragraph is never part of a heading, even of an unclosed one.
        level = int(tag[1]) if re.fullmatch("h[1-6]", tag) else 0 if tag == "p" else parent.level
        return _Context(
            tag=tag,
            is_hidden=parent.is_hidden or is_hidden,
            is_page_marker=parent.is_page_marker or is_page_marker,
            is_preformatted=parent.is_preformatted or tag == "pre",
            is_bold=parent.is_bold or tag in ("b", "strong"),
            level=level,
            skip_reason=skip_reason,
            selectors=parent.selectors | find_selectors(tag, attributes),
        )


def read_html(markup: str) -> Draft:
    document = parse_html(markup)
    title = re.sub(r"(?i)^\s*the project gutenberg e-?(?:book|text) of | \| .*", "", document.title)
    passages = restore_story_sections(document.passages)
    return assemble_draft(passages, title.strip() or None, document.author)


def parse_html(markup: str) -> HtmlDocument:
    """Return the passages and metadata of `markup`. Entities that it declares are not expanded."""
    document = HtmlDocument(frozenset(map(str.lower, _HIDDEN_CLASS_RULE.findall(markup))))
    parser = etree.HTMLParser(target=document, encoding="utf-8", huge_tree=True)
    if subset := _DOCTYPE_SUBSET.search(markup, 0, 20_000):
        markup = markup[subset.end() :]
    markup = _CDATA.sub(lambda match: html.escape(match[1]), _FONT_TAG.sub("", markup))
    parser.feed(_escape_stray_markup(markup).encode(errors="replace") or b" ")
    parser.close()
    document.passages, title, author = apply_site_layout(document.passages, document.selectors)
    document.title, document.author = title or document.title, author or document.author
    return document


def _escape_stray_markup(markup: str) -> str:
    """Return `markup` with each "<" escaped that opens a construct which is never closed."""
    markup = _UNCLOSED_BRACKET.sub("&lt;", _UNCLOSED_COMMENT.sub("&lt;", markup))
    closed_tags: set[str] = set()
    is_end_tag_next: dict[str, bool] = {}
    stray_offsets = set()
    for match in reversed(list(_CONSUMING_TAG.finditer(markup))):
        is_end_tag, tag, start = bool(match[1]), match[2].lower(), match.start()
        is_in_prose = markup[max(0, start - 20) : start].rstrip()[-1:] not in ("", ">")
        if is_end_tag:
            closed_tags.add(tag)
        elif tag not in closed_tags or (is_in_prose and not is_end_tag_next[tag]):
            stray_offsets.add(start)
        is_end_tag_next[tag] = is_end_tag
    return _CONSUMING_TAG.sub(
        lambda match: html.escape(match[0]) if match.start() in stray_offsets else match[0], markup
    )
