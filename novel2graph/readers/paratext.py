"""Detection of front and back matter, from its heading, position and content together."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from novel2graph.readers import skipped
from novel2graph.readers.headings import Heading, Outline
from novel2graph.readers.paragraphs import ends_sentence

MAX_EPIGRAPH_LENGTH = 1200  # Characters.
_MAX_TAGLINE_LENGTH = 200
_MAX_LENGTH_PER_NAME = 500  # Characters for each mention of a recurring name in a story.
_MAX_DEDICATION_LENGTH = 400
_MAX_CONTENTS_ENTRY_LENGTH = 600
_MIN_OPENING_LENGTH = 3600  # After this much story, the front matter is over.
_MAX_EDGE_SHARE = 0.1  # Of the prose, between front or back matter and the edge of the book.
_PARATEXT_KINDS = ("paratext", "ending", "contents")
_MAX_DEDICATORY_LETTER_LENGTH = 2000
_ATTRIBUTION = re.compile(
    r"^\s*(?:--?|[—–―]+) ?_?[A-Z\u4e00-\u9fff《][^\"”?!]{2,90}\Z", re.MULTILINE
)


def demote_story_headings(outline: Outline) -> None:
    """Turn each paratext heading of `outline` with story under it into an ordinary title."""
    for heading in [h for h in outline.headings.values() if h.kind in _PARATEXT_KINDS]:
        if _precedes_story_text(outline, heading):
            outline.headings[heading.index] = replace(heading, kind="title", has_title=True)
            if _is_sentence(outline, heading):
                del outline.headings[heading.index]


def _is_sentence(outline: Outline, heading: Heading) -> bool:
    """Return whether `heading` is punctuated like a line of story, such as "Notes."."""
    label = heading.label
    return not outline.blocks[heading.index].level and label[-1] in ".:" and not label.isupper()


def _precedes_story_text(outline: Outline, heading: Heading) -> bool:
    start = stop = heading.index + 1
    while stop < len(outline.blocks) and not _ends_body(outline, heading, stop):
        stop += 1
    body = range(start, stop)
    is_ambiguous = bool(outline.classifier.rules.ambiguous_heading.fullmatch(heading.label))
    if not outline.count_prose(start, stop):
        return is_ambiguous and heading.label[-1] == "." and _is_sentence(outline, heading)
    if heading.kind == "contents" and not outline.is_prose[start]:
        return False
    first_segment = next(_split_segments(outline, body))
    margin = min(outline.count_prose(0, start), outline.count_prose(stop))
    is_interior = margin > outline.count_prose() * _MAX_EDGE_SHARE
    # Unless the chapters are numbered, "The End" may be the title of the last one.
    may_be_title = heading.kind == "ending" and not outline.has_numbered_chapters
    is_suspect = not (is_ambiguous or is_interior or may_be_title)
    content_types = {
        outline.classify_blocks(blocks, is_suspect) for blocks in (first_segment, body)
    }
    if content_types & {"paratext", "list"}:
        return False
    if is_suspect and heading.kind == "paratext" and outline.has_numbered_chapters:
        # It titles no chapter, and an afterword may well narrate and name the characters.
        indices = outline.chapter_indices
        dialogue = outline.classifier.rules.dialogue
        if (
            not indices[0] < start < indices[-1]
            and outline.count_prose(start, stop) * 2 < outline.count_prose()
        ):
            return "story" in content_types and any(
                dialogue.search(outline.get_text(i)) for i in body
            )
    return (
        "story" in content_types
        or (is_interior and heading.kind != "ending")
        or ((is_ambiguous or may_be_title) and "narration" in content_types)
        or (is_ambiguous and _is_sentence(outline, heading))
        or outline.count_prose(start, stop) > outline.count_prose() * 0.8
    )


def _ends_body(outline: Outline, heading: Heading, index: int) -> bool:
    """Return whether block `index` ends the text that belongs to `heading` itself."""
    following = outline.headings.get(index)
    if following and following.kind != "bare":
        return True
    if 0 < outline.blocks[index].level <= outline.blocks[heading.index].level:
        return True
    return _is_title_line(outline, index) and outline.count_prose(heading.index, index) > 0


def _is_title_line(outline: Outline, index: int) -> bool:
    if outline.blocks[index].level or index in outline.headings:
        return True
    label = outline.labels[index]
    return outline.is_title(index) and (label[-1].isalnum() or label.isupper())


def _split_segments(outline: Outline, blocks: range) -> Iterator[range]:
    """Yield `blocks` in segments, each of which begins at a title line or after a separator."""
    starts = [i for i in blocks[1:] if _is_title_line(outline, i) or outline.follows_separator(i)]
    for start, stop in pairwise([blocks.start, *starts, blocks.stop]):
        yield range(start, stop)


def find_paratext_blocks(
    outline: Outline, divisions: list[Heading], title_page_size: int
) -> dict[int, str]:
    """Return the skip reason of each block of `outline` that is front matter or back matter.

    The first `title_page_size` blocks give the title and the author.
    """
    reasons = dict.fromkeys(range(title_page_size), skipped.TITLE_PAGE)
    division_indices = {division.index for division in divisions}
    subtitles = {
        d.index + 1 for d in divisions if d.kind in ("chapter", "bare") and not d.has_title
    }
    headings = {
        index: heading
        for index, heading in outline.headings.items()
        if heading.kind in _PARATEXT_KINDS and index not in subtitles
    }
    first_division = min(division_indices, default=len(outline.blocks))
    bounds = sorted({*headings, *division_indices, len(outline.blocks)})
    for start, stop in pairwise(bounds):
        if heading := headings.get(start):
            is_front = start < first_division and (
                bool(divisions) or outline.count_prose(0, start) < outline.count_prose(start)
            )
            end = _find_section_end(outline, heading, stop, is_front)
            reason = skipped.FRONT_MATTER if is_front else skipped.BACK_MATTER
            if heading.kind == "contents":
                reason = skipped.CONTENTS
            reasons.update(dict.fromkeys(range(start, end), reason))
    reasons.update(_find_unheaded_front_matter(outline, first_division, reasons))
    return reasons


def _find_section_end(outline: Outline, heading: Heading, stop: int, is_front: bool) -> int:
    """Return the index, at most `stop`, at which the story resumes after paratext `heading`."""
    blocks = range(heading.index + 1, stop)
    if heading.kind == "contents" and is_front:
        # Single entries may be sentences, so the list ends where three in a row are.
        prose = [index for index in blocks if outline.is_prose[index]]
        flags = [ends_sentence(outline.get_text(index)) for index in prose]
        return next((index for n, index in enumerate(prose) if all(flags[n : n + 3])), stop)
    for segment in _split_segments(outline, blocks):
        if not outline.count_prose(heading.index, segment.start) and heading.kind == "paratext":
            continue
        if not outline.count_prose(segment.start, segment.stop):
            continue
        is_most_of_book = outline.count_prose(segment.start, stop) > outline.count_prose() / 2
        content_type = outline.classify_blocks(segment, is_suspect=not is_most_of_book)
        is_subsection = is_front and segment.start in outline.headings and not is_most_of_book
        if content_type in ("paratext", "list") or is_subsection:
            continue
        remainder = range(segment.start, stop)
        if is_most_of_book or content_type == outline.classify_blocks(remainder, True) == "story":
            return segment.start
    return stop


def _find_unheaded_front_matter(
    outline: Outline, stop: int, known: dict[int, str]
) -> dict[int, str]:
    """Return the skip reasons of the blocks before `stop` and outside `known` that are no story."""
    reasons: dict[int, str] = {}
    story_length = 0
    has_chapters = stop < len(outline.blocks)
    for segment in _split_segments(outline, range(stop)):
        indices = [index for index in segment if index not in known]
        if story_length > (_MIN_OPENING_LENGTH if has_chapters else 0):
            if has_chapters and not outline.count_prose(segment.start, stop):
                reasons.update(dict.fromkeys(indices, skipped.FRONT_MATTER))
            continue
        first = next((i for i in indices if _may_open_story(outline, i, has_chapters)), stop)
        body = [index for index in indices if index >= first]
        if body and not _is_front_matter(outline, segment, body, has_chapters):
            story_length += outline.count_prose(first, segment.stop) or 1
            indices = [index for index in indices if index < first]
        reasons.update(dict.fromkeys(indices, skipped.FRONT_MATTER))
    return reasons


def _may_open_story(outline: Outline, index: int, has_chapters: bool) -> bool:
    """Return whether block `index` is neither a title line, a dedication nor an epigraph."""
    text, classifier = outline.get_text(index), outline.classifier
    if not outline.is_prose[index]:
        # "Mara!" only looks like a title.
        return not _is_title_line(outline, index) and outline.labels[index].endswith(("!", "?"))
    is_dedication = (
        len(text) < _MAX_DEDICATION_LENGTH
        and classifier.rules.dedication.match(text)
        and outline.classify_blocks([index]) != "story"
    )
    return not is_dedication and not (has_chapters and is_epigraph(outline, index))


def _is_front_matter(outline: Outline, segment: range, body: list[int], has_chapters: bool) -> bool:
    """Return whether `body`, the candidate story blocks of `segment`, is front matter."""
    length = outline.count_prose(body[0], segment.stop)
    if length > outline.count_prose() / 3:
        return False
    rules, text = outline.classifier.rules, "\n".join(map(outline.get_text, body))
    name_count = outline.classifier.count_recurring_names(text)
    content_type = outline.classify_blocks(body)
    if content_type == "paratext" and name_count * _MAX_LENGTH_PER_NAME > len(text):
        content_type = "narration"  # With no heading above it, talk of books is not sufficient.
    if not has_chapters:
        return content_type == "paratext"
    heading = outline.headings.get(segment.start)
    if heading and heading.number and length < _MAX_CONTENTS_ENTRY_LENGTH:
        return True
    if content_type in ("paratext", "list"):
        return True
    is_about_book = len(rules.publishing_term.findall(text)) > 1
    if length < _MAX_DEDICATORY_LETTER_LENGTH and is_about_book:
        labels = outline.labels[max(0, body[0] - 2) : body[0]]
        if any(map(rules.dedication.match, labels)) and not rules.dialogue.search(text):
            return True
    if length > _MAX_CONTENTS_ENTRY_LENGTH or name_count:
        return False
    following = [outline.headings.get(index) for index in (segment.stop, segment.stop + 1)]
    precedes_contents = any(heading and heading.kind == "contents" for heading in following)
    return (
        precedes_contents
        or is_about_book
        or (content_type == "unknown" and length < _MAX_TAGLINE_LENGTH)
    )


def is_epigraph(outline: Outline, index: int) -> bool:
    """Return whether block `index` is short verse, or a quotation with its source attached."""
    text = outline.get_text(index)
    lines = text.split("\n")
    if len(text) > MAX_EPIGRAPH_LENGTH:
        return False
    if len(lines) > 3 and all(line.strip(" \"“'‘_")[:1].isupper() for line in lines):
        return True
    # A line of dialogue may open with a dash too, but more story follows it.
    for source in (index, index + 1):
        if source < len(outline.blocks) and _ATTRIBUTION.search(outline.get_text(source)):
            return not any(outline.is_prose[source + 1 : source + 2])
    return False
