"""The ranges of a book's text that are not analysed, and the reasons for skipping them."""

import re
from collections.abc import Iterator, Sequence

from novel2graph.model import Book, SkippedRange, Span, Summary

HEADING = "heading"
SEPARATOR = "separator"
TITLE_PAGE = "title page"
CONTENTS = "contents"
FRONT_MATTER = "front matter"
BACK_MATTER = "back matter"
EPIGRAPH = "epigraph"
LICENCE = "licence"
AUTHOR_NOTE = "author's note"
INSERTION = "editorial insertion"

_TRIMMED = re.compile(r"\S(?:.*\S)?", re.DOTALL)


def find_skipped_ranges(
    text: str, paragraphs: Sequence[Span], labelled: Sequence[SkippedRange]
) -> tuple[SkippedRange, ...]:
    """Return every non-blank range of `text` outside `paragraphs`, in order.

    `labelled` supplies the reasons, and what it omits is a separator. Adjacent ranges with one
    reason are merged, across separators too.
    """
    ranges: list[SkippedRange] = []
    gap_start = 0  # The index in `ranges` of the first range after the latest paragraph.
    for start, end, reason in _partition_text(text, paragraphs, labelled):
        if not reason:
            gap_start = len(ranges)
        elif match := _TRIMMED.search(text, start, end):
            start = match.start()
            reasons = [previous.reason for previous in ranges[max(gap_start, len(ranges) - 2) :]]
            if reasons == [reason, SEPARATOR] or reasons[-1:] == [reason]:
                if reasons[-1] != reason:
                    ranges.pop()
                start = ranges.pop().start
            ranges.append(SkippedRange(start, match.end(), reason))
    return tuple(ranges)


def _partition_text(
    text: str, paragraphs: Sequence[Span], labelled: Sequence[SkippedRange]
) -> Iterator[SkippedRange]:
    """Yield disjoint ranges that cover `text`. Those of `paragraphs` have an empty reason."""
    story = [SkippedRange(start, end, "") for start, end in paragraphs]
    offset = 0
    for start, end, reason in sorted([*story, *labelled]):
        yield SkippedRange(offset, start, SEPARATOR)
        yield SkippedRange(max(start, offset), end, reason)
        offset = max(offset, end)
    yield SkippedRange(offset, len(text), SEPARATOR)


def compute_skipped_share(book: Book | Summary) -> float:
    """Return the skipped share, 0 to 1, of the text from the first to the last chapter of `book`.

    Headings and scene separators do not count as skipped.
    """
    if not book.chapters:
        return 0.0
    first, last = book.chapters[0].start, book.chapters[-1].end
    skipped_length = sum(
        max(0, min(end, last) - max(start, first))
        for start, end, reason in book.skipped
        if reason not in (HEADING, SEPARATOR)
    )
    return skipped_length / max(1, last - first)
