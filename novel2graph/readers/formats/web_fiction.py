"""Page layouts of fiction sites, which separate the story from notes, comments and navigation."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from novel2graph.readers.draft import Passage
from novel2graph.readers.skipped import AUTHOR_NOTE

_PAGE_LAYOUT = "web page layout"
_MAX_CHAPTER_HEADING_LEVEL = 3
_NOTE_LABEL = re.compile(
    r"(?i)(?:chapter |end |author['’]?s? )*(?:notes?|summary)(?: for the chapter)?:?"
)


class _Layout(NamedTuple):
    """The parts of a site's page. Each field is a comma-separated list of CSS-like selectors.

    "a .b" matches a passage that has an ancestor for each term, in any order. Trailing digits of
    class names and ids are ignored. A layout applies if any passage matches `signature`.
    """

    signature: str
    story: str
    notes: str = ""
    title: str = ""
    author: str = ""


_LAYOUTS = (
    _Layout(  # Archive of Our Own: the site's pages and its HTML and EPUB downloads.
        signature=".userstuff, #preface .message, #afterword .message, #preface dl.tags",
        story="div.userstuff",
        notes="blockquote.userstuff, #preface, #afterword, #feedback, .landmark, .endnote-link, "
        "div.meta p, div.meta dl, .preface .summary, .preface .notes",
        title="#preface h1, .preface h2.title",
        author="#preface .byline, .preface h3.byline",
    ),
    _Layout(  # Royal Road
        signature=".chapter-inner, .author-note-portlet",
        story=".chapter-inner, .chapter-content",
        title=".fic-header h2",
        author=".fic-header h3",
    ),
    _Layout("p[data-p-id]", "p[data-p-id], .panel-reading pre"),  # Wattpad
    _Layout("#storytext", "#storytext"),  # FanFiction.net
    _Layout("#chp_raw", "#chp_raw"),  # Scribble Hub
    _Layout(".entry-content", ".entry-content", ".sharedaddy, #comments"),  # WordPress
    _Layout("main", "main", "#comments"),
)
_COMMENTS = "#comments .comment, .comments .comment, .comments-area, .comment-container"
_KNOWN_TERMS = frozenset(
    term for fields in (*_LAYOUTS, [_COMMENTS]) for term in re.split("[, ]+", " ".join(fields))
)


def find_selectors(tag: str, attributes: Mapping[str, str]) -> frozenset[str]:
    """Return the selector terms of any layout that match `tag` and `attributes`."""
    names = [f".{name}" for name in attributes.get("class", "").split()]
    names += [f"#{attributes.get('id', '')}", *(f"[{name}]" for name in attributes)]
    suffixes = [name.rstrip("0123456789") for name in names]
    return _KNOWN_TERMS.intersection([tag, *suffixes, *(tag + suffix for suffix in suffixes)])


def apply_site_layout(
    passages: list[Passage], selectors: list[frozenset[str]]
) -> tuple[list[Passage], str | None, str | None]:
    """Return `passages` with skip reasons for the site's layout, and the work's title and author.

    `selectors` holds, for each passage, the terms that match its ancestors.
    """

    def select_indices(selector_list: str) -> set[int]:
        groups = [set(selector.split()) for selector in selector_list.split(",") if selector]
        matching = {terms for terms in set(selectors) if any(group <= terms for group in groups)}
        return {index for index, terms in enumerate(selectors) if terms in matching}

    layout = next((item for item in _LAYOUTS if select_indices(item.signature)), _Layout("", ""))
    title_indices, author_indices = select_indices(layout.title), select_indices(layout.author)
    reasons = {
        **dict.fromkeys(select_indices(layout.notes), AUTHOR_NOTE),
        **dict.fromkeys(select_indices(_COMMENTS), "reader comments"),
        **dict.fromkeys(title_indices | author_indices, "title page"),
        **{index: item.skip_reason for index, item in enumerate(passages) if item.skip_reason},
    }
    story_indices = select_indices(layout.story) - reasons.keys()
    is_heading_expected = False
    for index, passage in reversed(list(enumerate(passages))):
        if reasons.get(index + 1) == AUTHOR_NOTE and _NOTE_LABEL.fullmatch(passage.text):
            reasons[index] = AUTHOR_NOTE
        elif index in story_indices:
            is_heading_expected = True
        elif story_indices and index not in reasons:
            # The nearest heading before a story container is the chapter's.
            if is_heading_expected and 0 < passage.level <= _MAX_CHAPTER_HEADING_LEVEL:
                is_heading_expected = False
            else:
                reasons[index] = _PAGE_LAYOUT
    title, author = (
        passages[min(indices)].text if indices else ""
        for indices in (title_indices, author_indices)
    )
    return (
        [
            passage._replace(skip_reason=reasons.get(index))
            for index, passage in enumerate(passages)
        ],
        title or None,
        author.removeprefix("by ") or None,
    )
