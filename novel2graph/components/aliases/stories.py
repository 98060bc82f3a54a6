"""Divide a collection into its stories, so that namesakes in two stories stay two people."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import TYPE_CHECKING

import numpy as np

from novel2graph.document import Document
from novel2graph.languages.names import NameParts
from novel2graph.ml.weights import Array

if TYPE_CHECKING:
    from novel2graph.components.aliases.surface_forms import SurfaceForm

MAX_SHARED_MENTIONS = 0.08  # The share of a side's mentions whose names cross a story boundary.
MIN_STORY_COUNT = 3  # With fewer, an unrelated part is likelier a prologue or a frame.
MIN_STORY_MENTIONS = 15


def assign_stories(document: Document, forms: Sequence[SurfaceForm]) -> Iterator[SurfaceForm]:
    """Yield each of `forms` once for each story of `document` that uses it."""
    starts = _find_story_starts(document, forms)
    if starts.sum() + 1 < MIN_STORY_COUNT:
        yield from forms
        return
    stories = np.cumsum([0, *starts]).tolist()
    for form in forms:
        by_story = groupby(form.spans, lambda s: stories[document.get_chapter_index(s.start)])
        yield from (replace(form, spans=list(spans), story=story) for story, spans in by_story)


def _find_story_starts(document: Document, forms: Sequence[SurfaceForm]) -> Array:
    """Return whether almost no name crosses each chapter boundary of `document`."""
    chapter_count = len(document.book.chapters)
    counts: defaultdict[str, Array] = defaultdict(lambda: np.zeros(chapter_count))
    surname_chapters = defaultdict[str, defaultdict[str, list[int]]](lambda: defaultdict(list))
    for form in forms:
        if form.person_share and form.parts.words:
            chapters = [document.get_chapter_index(span.start) for span in form.spans]
            np.add.at(counts[form.parts.words[-1]], chapters, 1)
            if form.is_full:
                surname_chapters[form.parts.given][form.parts.surname] += chapters
    shared, before, after = np.zeros((3, chapter_count - 1))
    for word, by_chapter in counts.items():
        earlier = by_chapter.cumsum()[:-1]
        later = by_chapter.sum() - earlier
        before, after = before + earlier, after + later
        is_renamed = _has_other_surnames(list(surname_chapters[word].values()), chapter_count)
        shared += np.minimum(earlier, later) * ~is_renamed
    smaller_side = np.minimum(before, after)
    starts: Array = (shared <= MAX_SHARED_MENTIONS * smaller_side) & (
        smaller_side >= MIN_STORY_MENTIONS
    )
    return starts


def _has_other_surnames(chapters_by_surname: Sequence[Sequence[int]], chapter_count: int) -> Array:
    """Return whether the surnames in `chapters_by_surname` differ across each boundary.

    They are the surnames of one given name.
    """
    boundaries = np.arange(1, chapter_count)
    is_before = np.array([min(chapters) for chapters in chapters_by_surname])[:, None] < boundaries
    is_after = np.array([max(chapters) for chapters in chapters_by_surname])[:, None] >= boundaries
    return np.asarray(is_before.any(0) & is_after.any(0) & ~(is_before & is_after).any(0))


def split_reintroduced_names(
    document: Document, forms: Sequence[SurfaceForm]
) -> Iterator[SurfaceForm]:
    """Yield `forms`, with a given name split where each chapter introduces its own bearer.

    Stories that share a detective are not divided, but their Ivy Pell and Ivy Crane are two people.
    """
    full_names = defaultdict[str, defaultdict[int, set[NameParts]]](lambda: defaultdict(set))
    for form in forms:
        if form.is_full and not form.parts.title:
            for span in form.spans:
                full_names[form.parts.given][document.get_chapter_index(span.start)].add(form.parts)
    for form in forms:
        spans_by_bearer = defaultdict(list)
        if form.parts.words == (form.parts.given,) and form.parts.given in full_names:
            for span in form.spans:
                bearers = full_names[form.parts.given][document.get_chapter_index(span.start)]
                spans_by_bearer[next(iter(bearers)) if len(bearers) == 1 else None].append(span)
        if len(spans_by_bearer) < MIN_STORY_COUNT or None in spans_by_bearer:
            yield form
        else:
            yield from (replace(form, parts=k, spans=v) for k, v in spans_by_bearer.items() if k)
