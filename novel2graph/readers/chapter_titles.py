"""Detection of chapters that have a title and no number."""

import re
from collections import Counter, defaultdict
from itertools import dropwhile
from statistics import median
from typing import NamedTuple

from novel2graph.readers.draft import compute_title_key
from novel2graph.readers.headings import Heading, Outline

_MAX_DEDICATION_LENGTH = 500  # Characters.
_MIN_CHAPTER_LENGTH = 2000
_MAX_SHORT_BOOK_LENGTH = 20_000
_NARRATOR = re.compile(
    r"(?:POV:? )?(?P<name>[^\W\d]+)(?: [^\W\d]+)??(?:(?:['’]s)? P\.?O\.?V\.?)?", re.IGNORECASE
)
_WEEKDAY = re.compile(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day", re.IGNORECASE)


class _Style(NamedTuple):
    is_upper_case: bool
    is_set_apart: bool
    is_bold: bool
    level: int

    @property
    def is_marked(self) -> bool:
        return self.is_set_apart or self.is_bold or self.level > 0


def find_marked_titles(outline: Outline) -> list[Heading]:
    """Return the titles in the contents of `outline`, or its top headings that cover the book."""
    candidates = _find_title_candidates(outline)
    listed = _drop_empty_titles(outline, [t for t in candidates if outline.blocks[t.index].listed])
    if len(listed) > 1 and max(outline.measure_sections(listed)) < outline.count_prose() * 0.8:
        return listed
    levels: dict[int, list[Heading]] = defaultdict(list)
    for title in candidates:
        if level := outline.blocks[title.index].level:
            levels[level].append(title)
    found = [_drop_empty_titles(outline, levels[level]) for level in sorted(levels)]
    best: list[Heading] = []
    for titles in found:
        covers_book = titles and outline.count_prose(titles[0].index) > outline.count_prose() / 2
        if covers_book and (len(best) < 2 or _is_part_level(best, titles)):
            best = titles
    return best if len(best) > 1 else []


def _is_part_level(upper: list[Heading], lower: list[Heading]) -> bool:
    """Return whether each of `upper` is directly followed by one of `lower`, as parts are."""
    starts = {title.index for title in lower}
    return len(lower) > len(upper) and all(
        starts & {title.index + 1, title.index + 2} for title in upper
    )


def find_listed_titles(outline: Outline, chapters: list[Heading]) -> list[Heading]:
    """Return the titles that the format's contents list between `chapters`: interludes."""
    if not chapters:
        return []
    level = outline.blocks[chapters[0].index].level
    return [
        title
        for title in _find_title_candidates(outline)
        if title.index > chapters[0].index
        and not outline.headings.get(title.index, title).number
        and outline.blocks[title.index].listed
        and outline.blocks[title.index].level == level
        and outline.count_prose(title.index - 1, title.index)
    ]


def find_contents_titles(outline: Outline) -> list[Heading]:
    """Return the lines of `outline` that repeat a contents entry, ignoring page numbers."""
    first = next((h.index for h in outline.headings.values() if h.kind == "contents"), None)
    if first is None:
        return []
    entries: set[str] = set()
    for index in range(first + 1, len(outline.blocks)):
        lines = outline.get_text(index).split("\n")
        if outline.is_prose[index] and not all(outline.rules.is_title(x.strip()) for x in lines):
            break
        entries.update(map(_compute_entry_key, lines))
    titles = [
        t
        for t in _find_title_candidates(outline)
        if t.index > first and _compute_entry_key(t.label) in entries
    ]
    titles = _drop_empty_titles(outline, titles)
    return titles if len(titles) > max(1, len(entries) / 2) else []


def _compute_entry_key(line: str) -> str:
    return compute_title_key(line).strip("0123456789")


def find_narrator_titles(outline: Outline) -> list[Heading]:
    """Return the titles of `outline` that are a narrator's name, if they divide the whole book."""
    candidates = [
        (title, match["name"].capitalize())
        for title in _find_plain_titles(outline)
        if (match := _NARRATOR.fullmatch(title.label)) and not _WEEKDAY.search(title.label)
    ]
    counts = Counter(name for _, name in candidates)
    names = {name for name in counts if outline.classifier.count_recurring_names(name)}
    if len(names) < 2 or max(counts[name] for name in names) < 2:
        return []
    # A narrator who has one chapter may be too minor to count as a recurring name.
    styles = {_get_style(outline, title) for title, name in candidates if name in names}
    titles = [
        title
        for title, name in candidates
        if _get_style(outline, title) in styles
        and (name in names or counts[name] > 1 or outline.rules.is_person(f"{name} {name}"))
    ]
    standalone = find_standalone_titles(outline)
    titles = _drop_empty_titles(outline, titles)
    return titles if len(titles) * 2 > len(standalone) and _divides_book(outline, titles) else []


def find_story_titles(outline: Outline, chapters: list[Heading]) -> list[Heading]:
    """Return the titles of the stories in a collection, in which `chapters` restart from one.

    A story without numbered sections is found by the style of the other stories' titles.
    """
    firsts = {chapter.index for chapter in chapters if chapter.number == 1}
    if len(firsts) < 2:
        return []
    indices = {chapter.index for chapter in chapters}
    titles = [t for t in _find_plain_titles(outline) if not indices & {t.index, t.index - 1}]
    styles = Counter(_get_style(outline, title) for title in titles if title.index + 1 in firsts)
    for style, count in styles.most_common(1):
        if count > 1 and style.is_marked:
            titles = [title for title in titles if _get_style(outline, title) == style]
            return [
                title
                for title, size in zip(titles, outline.measure_sections(titles), strict=True)
                if size >= min(_MIN_CHAPTER_LENGTH, outline.count_prose() / 40)
            ]
    return []


def find_standalone_titles(outline: Outline) -> list[Heading]:
    """Return the largest set of same-style titles in `outline` with chapter-length sections."""
    styles: dict[_Style, list[Heading]] = defaultdict(list)
    for title in _find_plain_titles(outline):
        styles[_get_style(outline, title)].append(title)
    for style in sorted(styles, key=lambda s: (not s.is_bold, not s.is_set_apart, -len(styles[s]))):
        # The top of a file has no room for blank lines above its title.
        inline = styles.get(style._replace(is_set_apart=False), []) if style.is_set_apart else []
        titles = _drop_empty_titles(outline, [*(t for t in inline if t.index == 0), *styles[style]])
        if _divides_book(outline, titles):
            return titles
    return []


def _divides_book(outline: Outline, titles: list[Heading]) -> bool:
    total = outline.count_prose()
    is_short = total < _MAX_SHORT_BOOK_LENGTH
    return (
        len({compute_title_key(title.label) for title in titles}) > 1
        # In a long book, two stray lines in one style are likely.
        and (len(titles) > 2 or is_short or all(_get_style(outline, t).is_marked for t in titles))
        and median(outline.measure_sections(titles)) >= min(_MIN_CHAPTER_LENGTH, total / 40)
        and outline.count_prose(0, titles[0].index) < total / (3 if is_short else 8)
    )


def _find_plain_titles(outline: Outline) -> list[Heading]:
    """Return the short title lines of `outline`, except the signature after "Yours,"."""
    return [
        title
        for title in _find_title_candidates(outline)
        if len(label := title.label) <= 60
        and label[0].isalnum()
        and not outline.rules.imprint.search(label)
        and (label[-1].isalnum() or label[-1] in "?!")
        and not (title.index and outline.labels[title.index - 1].endswith((",", ":")))
    ]


def _get_style(outline: Outline, title: Heading) -> _Style:
    block = outline.blocks[title.index]
    is_set_apart = not (block.bold or block.level) and _is_set_apart(outline, title.index)
    return _Style(title.label.isupper(), is_set_apart, block.bold, block.level)


def _is_set_apart(outline: Outline, index: int) -> bool:
    """Return whether block `index` has extra blank lines above it, at least as many as below."""
    blocks, text = outline.blocks, outline.text
    if not 0 < index < len(blocks) - 1:
        return False
    newline_count = text.count("\n", blocks[index - 1].end, blocks[index].start)
    return newline_count > 2 and newline_count >= text.count(
        "\n", blocks[index].end, blocks[index + 1].start
    )


def _find_title_candidates(outline: Outline) -> list[Heading]:
    return [
        Heading(index, "title", label, has_title=True)
        for index, label in enumerate(outline.labels)
        if label
        and not outline.is_prose[index]
        and outline.is_title(index)
        and (index not in outline.headings or outline.headings[index].kind in ("bare", "title"))
    ]


def _drop_empty_titles(outline: Outline, titles: list[Heading]) -> list[Heading]:
    """Return the `titles` with text under them, except a book title above a dedication."""
    sized = [pair for pair in zip(titles, outline.measure_sections(titles), strict=True) if pair[1]]
    min_size = min(_MAX_DEDICATION_LENGTH, median(size for _, size in sized) / 10) if sized else 0
    return [title for title, _ in dropwhile(lambda pair: pair[1] < min_size, sized)]
