"""Selection of the heading candidates that divide the book, based on their sequence."""

from itertools import groupby
from operator import attrgetter
from statistics import mean, median

from novel2graph.readers.chapter_titles import (
    find_contents_titles,
    find_listed_titles,
    find_marked_titles,
    find_narrator_titles,
    find_standalone_titles,
    find_story_titles,
)
from novel2graph.readers.draft import compute_title_key
from novel2graph.readers.headings import Heading, Outline

_MAX_ENTRY_LENGTH = 500  # Characters of summary under an entry in a table of contents.
_MAX_STRAY_OFFSET = 5000  # A single number after more prose than this is no heading.


def find_divisions(outline: Outline) -> list[Heading]:
    """Return the headings of the parts and chapters of `outline`, in order."""
    headings = list(outline.headings.values())
    keyword_headings = _drop_list_entries(
        outline, _drop_nested_series([h for h in headings if h.kind == "chapter"])
    )
    candidates = sorted(
        [*keyword_headings, *(h for h in headings if h.kind == "bare")], key=attrgetter("index")
    )
    bare = [h for h in _drop_list_entries(outline, candidates) if h.kind == "bare"]
    parts = [h for h in headings if h.kind == "part"]
    chapters = _drop_endnotes(
        outline,
        _select_sequence(sorted([*keyword_headings, *bare, *parts], key=attrgetter("index"))),
    )
    marked = find_marked_titles(outline)
    if not _is_plausible_sequence(outline, chapters, marked):
        chapters = marked or find_contents_titles(outline) or find_narrator_titles(outline)
        chapters = chapters or ([] if len(parts) > 1 else find_standalone_titles(outline))
    found = {h.index: h for h in [*chapters, *find_listed_titles(outline, chapters)]}
    found.update((h.index, h) for h in find_story_titles(outline, chapters))
    found.update((h.index, h) for h in _drop_listed_parts(outline, parts, chapters))
    found.update((h.index, h) for h in _find_unnumbered(outline, chapters))
    return sorted(found.values(), key=attrgetter("index"))


def _drop_listed_parts(
    outline: Outline, parts: list[Heading], chapters: list[Heading]
) -> list[Heading]:
    """Return `parts` without contents entries, such as a "Part Three" before `chapters`."""
    restart = max((part.index for part in parts if part.number == 1), default=0)
    first = chapters[0].index if chapters else restart
    listed = [
        part.index
        for part in parts
        if part.index < first
        and part.number > 1
        and outline.count_prose(part.index, first) < outline.count_prose() / 10
    ]
    return [part for part in parts if not listed or part.index > listed[-1]]


def _find_unnumbered(outline: Outline, chapters: list[Heading]) -> list[Heading]:
    """Return headings like "Epilogue", except subtitles of `chapters` and contents entries."""
    found = [heading for heading in outline.headings.values() if heading.kind == "unnumbered"]
    subtitles = {chapter.index + 1 for chapter in chapters if not chapter.has_title}
    first = chapters[0].index if chapters else 0
    last = {compute_title_key(heading.label): heading.index for heading in found}
    return [
        heading
        for heading in found
        if heading.index not in subtitles
        and (
            heading.index >= first
            or (heading.unit != "late" and heading.index == last[compute_title_key(heading.label)])
        )
    ]


def _drop_nested_series(keyword_headings: list[Heading]) -> list[Heading]:
    """Return `keyword_headings` without a series inside one chapter, such as quoted letters."""
    nested = set()
    runs = [list(run) for _, run in groupby(keyword_headings, lambda heading: heading.unit)]
    for before, run, after in zip(runs, runs[1:], runs[2:], strict=False):
        last, following = before[-1], after[0]
        resumes = following.unit == last.unit and following.number == last.number + 1
        if run[0].number == 1 and resumes:
            nested.add(run[0].unit)
    return [
        heading for heading in keyword_headings if heading.unit not in nested
    ] or keyword_headings


def _drop_list_entries(outline: Outline, headings: list[Heading]) -> list[Heading]:
    """Return `headings` without contents or list entries, which have little text under them."""
    runs: list[list[tuple[Heading, int]]] = []
    for heading, size in zip(headings, outline.measure_sections(headings), strict=True):
        last = runs[-1][-1][0] if runs else None
        if last is None or heading.number <= last.number or heading.kind != last.kind:
            runs.append([])
        runs[-1].append((heading, size))
    max_median_size = max((median(size for _, size in run) for run in runs), default=0)
    kept = []
    for run in runs:
        # The last entry's size includes the text after the table, so the median omits it.
        median_size = median(size for _, size in run[:-1]) if len(run) > 1 else None
        if median_size is None or median_size > (
            min(_MAX_ENTRY_LENGTH, max_median_size / 10) if len(run) > 2 else 0
        ):
            kept += [heading for heading, size in run if size]
    return kept


def _select_sequence(headings: list[Heading]) -> list[Heading]:
    """Return each "Chapter 4" of `headings`, and each bare "IV" that continues the numbering."""
    chapters: list[Heading] = []
    section: Heading | None = None
    is_new_part = False
    continued_indices = _find_continued_indices(headings)
    for heading, next_keyword_heading in zip(
        headings, _list_next_keyword_headings(headings), strict=True
    ):
        last = chapters[-1] if chapters else None
        if heading.kind == "part":
            section, is_new_part = None, True
        elif heading.kind == "chapter" or (
            not _is_pending_number(heading, last, next_keyword_heading)
            and (
                _continues_sequence(heading, last, section)
                or _starts_sequence(heading, last, heading.index in continued_indices, is_new_part)
            )
        ):
            chapters.append(heading)
            section, is_new_part = None, False
        elif heading.number == (section.number + 1 if section else 1):
            section = heading
    return chapters


def _list_next_keyword_headings(headings: list[Heading]) -> list[Heading | None]:
    upcoming: list[Heading | None] = [None]
    for heading in reversed(headings[1:]):
        upcoming.append(heading if heading.kind == "chapter" else upcoming[-1])
    return upcoming[::-1][: len(headings)]


def _find_continued_indices(headings: list[Heading]) -> set[int]:
    """Return the indices of the `headings` whose successor in that style has the next number."""
    latest: dict[object, Heading] = {}
    continued_indices = set()
    for heading in headings:
        previous = latest.get(heading.style)
        if previous and heading.number == previous.number + 1:
            continued_indices.add(previous.index)
        latest[heading.style] = heading
    return continued_indices


def _is_pending_number(
    bare: Heading, last: Heading | None, next_keyword_heading: Heading | None
) -> bool:
    """Return whether `bare` is a subsection: "II" in Chapter I, with "Chapter II" to follow."""
    return (
        next_keyword_heading is not None
        and (last.number if last else 0) < next_keyword_heading.number <= bare.number
    )


def _continues_sequence(bare: Heading, last: Heading | None, section: Heading | None) -> bool:
    if last is None:
        return False
    step = bare.number - last.number
    if bare.style == last.style:
        return 0 < step <= 3
    in_section = section and bare.number == section.number + 1 and bare.style == section.style
    return step == 1 and not in_section


def _starts_sequence(
    bare: Heading, last: Heading | None, is_continued: bool, is_new_part: bool
) -> bool:
    if last is None:
        return bare.number == 1 or (is_continued and bare.number < 200) or bare.index == 0
    if bare.number != 1 or last.kind != "bare":
        return False
    return is_new_part or (
        is_continued and (bare.style == last.style or bare.has_title > last.has_title)
    )


def _drop_endnotes(outline: Outline, chapters: list[Heading]) -> list[Heading]:
    """Return `chapters` without endnotes or a preview, which restart after a paratext heading."""
    paratext_indices = [h.index for h in outline.headings.values() if h.kind == "paratext"]
    max_tail_length = outline.count_prose() / 8
    start = next(
        (index for index in paratext_indices if outline.count_prose(index) < max_tail_length),
        None,
    )
    kept = [heading for heading in chapters if start is None or heading.index < start]
    if kept and len(kept) < len(chapters) and chapters[len(kept)].number <= kept[-1].number:
        return kept
    return chapters


def _is_plausible_sequence(
    outline: Outline, chapters: list[Heading], marked: list[Heading]
) -> bool:
    """Return whether `chapters` divide the book, unlike stray numbers or a list in the story."""
    if not chapters:
        return False
    before = outline.count_prose(0, chapters[0].index)
    if any(heading.kind == "chapter" for heading in chapters):
        return True
    if len(marked) > 2 * len(chapters) or (len(chapters) == 1 and before > _MAX_STRAY_OFFSET):
        return False
    sizes = outline.measure_sections(chapters)
    are_page_numbers = (
        sum(outline.get_text(h.index + 1)[0].islower() for h in chapters) > len(chapters) / 5
    )
    are_stanzas = len(sizes) > 3 and median(sizes) * 5 < mean(sizes)
    return before <= sum(sizes) and not are_page_numbers and not are_stanzas
