"""Construction of the chapters and paragraphs from the divisions, without the paratext."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from novel2graph.languages.headings import HeadingRules
from novel2graph.model import Chapter, Span
from novel2graph.readers import skipped
from novel2graph.readers.headings import Heading, Outline, match_numbered_heading
from novel2graph.readers.paragraphs import ends_sentence, split_long_paragraph
from novel2graph.readers.paratext import MAX_EPIGRAPH_LENGTH, is_epigraph

_TARGET_PART_LENGTH = 15_000
_MAX_PART_COUNT = 50


@dataclass(slots=True)
class _Section:
    heading: Heading
    title: str
    start: int
    body: list[int]
    parent_heading: Heading | None = None  # The outermost heading of a part that begins with it.


def build_chapters(
    outline: Outline, divisions: list[Heading], paratext: dict[int, str]
) -> tuple[tuple[Chapter, ...], tuple[Span, ...], dict[int, str]]:
    """Return the chapters, the story's paragraphs and the skip reason of every other block.

    `paratext` has the skip reasons of the front and back matter, by block index.
    """
    reasons = dict(paratext)
    sections = _build_sections(outline, divisions, reasons)
    _add_part_prefixes(sections, outline.rules)
    sections = _merge_short_sections(outline, sections, reasons)
    stop = divisions[0].index if divisions else len(outline.blocks)
    body = _find_body(outline, range(stop), reasons)
    if sections and body:
        start = outline.blocks[body[0]].start
        sections.insert(0, _Section(sections[0].heading, outline.rules.opening_title, start, body))
    if sections:
        body = [index for section in sections for index in section.body]
    body = body or [index for index in range(len(outline.blocks)) if outline.has_words(index)]
    paragraphs = _build_spans(outline, body)
    reasons = {
        index: reasons.get(index, skipped.HEADING)
        for index in set(range(len(outline.blocks))).difference(body)
    }
    if not sections:
        return (
            build_synthetic_chapters(outline.text, paragraphs, outline.rules),
            paragraphs,
            reasons,
        )
    ends = [*(section.start for section in sections[1:]), find_story_end(outline.text, paragraphs)]
    chapters = (Chapter(s.title, s.start, end) for s, end in zip(sections, ends, strict=True))
    return tuple(chapters), paragraphs, reasons


def _find_body(outline: Outline, blocks: range, reasons: dict[int, str]) -> list[int]:
    """Return the indices in `blocks` that have words and are neither skipped nor subheadings."""
    return [
        index
        for index in blocks
        if index not in reasons and outline.has_words(index) and not _is_subheading(outline, index)
    ]


def _is_subheading(outline: Outline, index: int) -> bool:
    """Return whether block `index` is a subheading, as "IV" is and "Two." or a sentence is not."""
    heading, label = outline.headings.get(index), outline.labels[index]
    if outline.blocks[index].level:
        return bool(heading) or outline.rules.is_title(label) or not ends_sentence(label)
    if heading is None or heading.has_title:
        return False
    is_numeral = heading.kind == "bare" and "spelled" not in heading.style
    return is_numeral or heading.kind in ("chapter", "part")


def build_synthetic_chapters(
    text: str, paragraphs: Sequence[Span], rules: HeadingRules
) -> tuple[Chapter, ...]:
    """Return synthetic chapters of about `_TARGET_PART_LENGTH`, split between `paragraphs`."""
    if not paragraphs:
        return ()
    first, size = paragraphs[0].start, paragraphs[-1].end - paragraphs[0].start
    count = min(_MAX_PART_COUNT, max(1, round(size / _TARGET_PART_LENGTH)))
    starts: dict[int, int] = {}
    for paragraph in paragraphs:
        starts.setdefault((paragraph.start - first) * count // size, paragraph.start)
    bounds = pairwise([*starts.values(), find_story_end(text, paragraphs)])
    return tuple(Chapter(rules.part_title.format(n), *span) for n, span in enumerate(bounds, 1))


def find_story_end(text: str, paragraphs: Sequence[Span]) -> int:
    """Return the offset in `text` after the last of `paragraphs` and its trailing whitespace."""
    rest = text[paragraphs[-1].end :]
    return len(text) - len(rest.lstrip())


def _build_spans(outline: Outline, indices: list[int]) -> tuple[Span, ...]:
    blocks = (outline.blocks[index] for index in indices)
    return tuple(
        span for b in blocks for span in split_long_paragraph(outline.text, Span(b.start, b.end))
    )


def _build_sections(
    outline: Outline, divisions: list[Heading], reasons: dict[int, str]
) -> list[_Section]:
    bounds = list(pairwise([*(heading.index for heading in divisions), len(outline.blocks)]))
    subtitle_flags = [
        not heading.has_title
        and first + 2 < stop + (heading.kind == "part")
        and _is_subtitle(outline, first + 1)
        for heading, (first, stop) in zip(divisions, bounds, strict=True)
    ]
    # A short first line is a subtitle only if most headings of that kind have one.
    subtitle_counts = Counter(
        h.kind for h, has_subtitle in zip(divisions, subtitle_flags, strict=True) if has_subtitle
    )
    untitled_counts = Counter(heading.kind for heading in divisions if not heading.has_title)
    sections = []
    for heading, (first, stop), has_subtitle in zip(divisions, bounds, subtitle_flags, strict=True):
        title = _format_title(heading.label, outline.rules)
        if has_subtitle and (
            subtitle_counts[heading.kind] * 2 > untitled_counts[heading.kind]
            or first + 1 in outline.headings
        ):
            first += 1
            title += ": " + _format_title(outline.labels[first], outline.rules)
        body = _find_body(outline, range(first + 1, stop), reasons)
        sections.append(_Section(heading, title, outline.blocks[heading.index].start, body))
    return sections


def _format_title(label: str, rules: HeadingRules) -> str:
    """Return `label` with its number and title recased separately, as their case may differ."""
    match = match_numbered_heading(label, rules)
    title_start = (
        match.start("title") if match and (match["mark"] or match.re is not rules.bare) else 0
    )
    return (
        rules.normalise_title(label[:title_start]) + rules.normalise_title(label[title_start:])
    ).rstrip(".: ")


def _is_subtitle(outline: Outline, index: int) -> bool:
    heading = outline.headings.get(index)
    numeral = heading is not None and heading.number and not heading.has_title
    return outline.is_title(index) and not numeral


def _add_part_prefixes(sections: list[_Section], rules: HeadingRules) -> None:
    """Prefix the titles of `sections`, as in "Book Two, Chapter I", since numbers may restart."""
    parts: dict[str, str] = {}  # By unit, the outermost first.
    last = 0
    for section in sections:
        heading = section.heading
        if match := heading.kind == "part" and rules.part.fullmatch(heading.label):
            while heading.unit in parts or "-" in parts:
                parts.popitem()
            parts[heading.unit] = _format_title(
                heading.label[: max(match.end("unit"), match.end("number"))], rules
            )
            last = 0
        elif heading.kind == "unnumbered" and not section.body:
            parts, last = {"-": _format_title(heading.label, rules)}, 0
        elif heading.number:
            parts = {} if heading.number == 1 and last else parts
            section.title = ", ".join([*parts.values(), section.title])
            last = heading.number


def _merge_short_sections(
    outline: Outline, sections: list[_Section], reasons: dict[int, str]
) -> list[_Section]:
    """Return the `sections` that are chapters, and add the parts' epigraphs to `reasons`.

    A part with little text of its own is the start of the next chapter.
    """
    max_lead_length = min(MAX_EPIGRAPH_LENGTH, outline.count_prose() / 20)
    kept: list[_Section] = []
    for section in reversed(sections):
        size = sum(outline.count_prose(index, index + 1) for index in section.body)
        precedes_chapter = (
            bool(kept) and kept[-1].heading.kind != "part" and section.heading.kind == "part"
        )
        if size > (max_lead_length if precedes_chapter else 0):
            kept.append(section)
            continue
        has_story = bool(size) and not any(is_epigraph(outline, index) for index in section.body)
        if has_story:
            kept[-1].body[:0] = section.body
        else:
            reasons.update(
                dict.fromkeys(section.body, skipped.EPIGRAPH if size else skipped.HEADING)
            )
        is_near = bool(kept) and kept[-1].start - section.start < MAX_EPIGRAPH_LENGTH
        if has_story or (is_near and _is_parent_section(section, kept[-1])):
            kept[-1].start, kept[-1].parent_heading = section.start, section.heading
    return kept[::-1]


def _is_parent_section(empty: _Section, following: _Section) -> bool:
    """Return whether `empty` contains `following`, like "Volume I" and "Book I"."""
    inner = following.parent_heading or following.heading
    return (empty.heading.kind, empty.heading.unit) != (inner.kind, inner.unit)
