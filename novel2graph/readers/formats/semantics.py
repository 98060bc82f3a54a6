"""The HTML elements, classes, `epub:type` values and ARIA roles that mark text as not story."""

import re
from collections.abc import Mapping

from novel2graph.languages.language import load_language
from novel2graph.readers.draft import Passage
from novel2graph.readers.skipped import AUTHOR_NOTE, BACK_MATTER, FRONT_MATTER

# These say only where a section is. A prologue is often marked as front matter.
POSITIONAL_REASONS = (FRONT_MATTER, BACK_MATTER)

_STORY_ROLES = frozenset({"chapter", "prologue", "epilogue"})
_REASON_BY_TAG = {"nav": "contents", "figcaption": "caption", "caption": "caption"}
_REASON_BY_CLASS = {
    "caption": "caption",
    "toc": "contents",
    "pg-boilerplate": "licence",
    "fff_titlepage": "title page",  # FanFicFare
    "fff_logpage": "update log",
    **dict.fromkeys(["footnote", "footnotes"], "notes"),
    **dict.fromkeys(["tnote", "transnote"], "transcriber's note"),
}
_REASON_BY_ROLE = {
    **{role: role for role in (
        "acknowledgments", "afterword", "appendix", "bibliography", "colophon", "contributors",
        "cover", "dedication", "errata", "foreword", "glossary", "imprint", "index",
        "introduction", "preface",
    )},
    **dict.fromkeys(
        ["endnote", "endnotes", "footnote", "footnotes", "rearnote", "rearnotes"], "notes"
    ),
    **dict.fromkeys(["landmarks", "loi", "toc"], "contents"),
    **dict.fromkeys(["halftitlepage", "titlepage"], "title page"),
    "copyright-page": "licence",
    "other-credits": "contributors",
    "z3998:dramatis-personae": "list of characters",
}  # fmt: skip
# "author-note-portlet" (Royal Road), "wi_authornotes" (Scribble Hub), "fff_head_notes" (FanFicFare)
_AUTHOR_NOTE_CLASS = re.compile(
    r"(?:wi_)?(?:author|translator)s?[-_]?notes?(?:[-_]\w+)?"
    r"|chapter[-_]?notes?|fff_\w+_(?:notes|summary)"
)


def parse_roles(attributes: Mapping[str, str]) -> set[str]:
    """Return the `epub:type` and `role` values in `attributes`, without ARIA's "doc-" prefix."""
    values = f"{attributes.get('epub:type', '')} {attributes.get('role', '')}"
    return {value.removeprefix("doc-") for value in values.split()}


def compute_skip_reason(
    tag: str, roles: set[str], classes: set[str], parent_reason: str | None
) -> str | None:
    """Return why an element with `tag`, `roles` and `classes` is not story, or None if it is."""
    if parent_reason and parent_reason not in POSITIONAL_REASONS:
        return parent_reason
    if roles & _STORY_ROLES:
        return None
    reasons = [
        _REASON_BY_TAG.get(tag),
        *map(_REASON_BY_ROLE.get, sorted(roles)),
        *map(_REASON_BY_CLASS.get, sorted(classes)),
        AUTHOR_NOTE if any(map(_AUTHOR_NOTE_CLASS.fullmatch, classes)) else None,
        "epigraph" if "epigraph" in roles and tag in ("section", "body") else None,
        FRONT_MATTER if "frontmatter" in roles else None,
        BACK_MATTER if "backmatter" in roles else None,
        None if "bodymatter" in roles else parent_reason,
    ]
    return next(filter(None, reasons), None)


def restore_story_sections(passages: list[Passage]) -> list[Passage]:
    """Return `passages` with the prologues and epilogues in front or back matter as story."""
    restored = []
    story_level = None  # The heading level of the section that is being restored.
    for passage in passages:
        if passage.skip_reason in POSITIONAL_REASONS:
            if _is_story_heading(passage.text):
                story_level = passage.level or 6
            elif story_level and 0 < passage.level <= story_level:
                story_level = None
            if story_level:
                passage = passage._replace(skip_reason=None)
        elif not passage.skip_reason:
            story_level = None
        restored.append(passage)
    return restored


def _is_story_heading(text: str) -> bool:
    """Return whether `text` is a heading such as "Prologue" or "Epilogue: The Mill"."""
    label = " ".join(text.split())
    return any(load_language(code).headings.unnumbered.fullmatch(label) for code in ("en", "zh"))
