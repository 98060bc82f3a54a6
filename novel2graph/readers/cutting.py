"""Truncation of a book at the position that `--up-to` or `revealed-in` gives."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise
from statistics import median

from novel2graph.errors import UsageError
from novel2graph.languages.headings import HeadingRules
from novel2graph.languages.language import load_language
from novel2graph.lookup import WORD
from novel2graph.model import Book, Chapter, Cutoff, LanguageCode, SkippedRange, Span
from novel2graph.readers.chapters import build_synthetic_chapters, find_story_end
from novel2graph.readers.draft import compute_title_key
from novel2graph.readers.headings import ORNAMENTS
from novel2graph.readers.phrases import (
    MIN_PHRASE_WORD_COUNT,
    find_phrase,
    find_sentence_end,
    is_phrase,
)
from novel2graph.readers.skipped import CONTENTS, HEADING, SEPARATOR

MAX_LENGTH_RATIO = 1.5  # To the median chapter. A longer one may contain a missing chapter.
MAX_ONLY_CHAPTER_LENGTH = 60_000  # In characters. A longer text is a book with a stray heading.
MAX_LABEL_WORD_COUNT = 8
_LINE = re.compile(r"\S.*")


def cut_book(book: Book, up_to: str) -> Book:
    """Return `book` truncated at `up_to`, with all text but the story and its headings blanked.

    `up_to` is a chapter number ("12", "XII"), a chapter title ("Prologue"), a percentage ("40%") or
    a phrase. The result's `up_to` is None if no paragraph was removed.
    """
    up_to, rules = str(up_to).strip(), load_language(book.language).headings
    end, cutoff = find_cutoff(book, up_to)
    if cutoff.chapter:
        _check_chapter_end(book, up_to, end, rules)
    text = book.text[:end]
    paragraphs = tuple(Span(p.start, min(p.end, end)) for p in book.paragraphs if p.start < end)
    if book.has_synthetic_chapters:
        chapters = build_synthetic_chapters(text, paragraphs, rules)
    else:
        chapters = tuple(replace(c, end=min(c.end, end)) for c in book.chapters if c.start < end)
    book = replace(
        book,
        text=text,
        chapters=chapters,
        paragraphs=paragraphs,
        skipped=tuple(
            s._replace(end=min(s.end, end)) for s in book.skipped if text[s.start : s.end].strip()
        ),
        up_to=cutoff if paragraphs != book.paragraphs else None,
    )
    characters = list(text)
    for start, stop in _find_paratext(book, rules):
        characters[start:stop] = re.sub(r"\S", " ", text[start:stop])
    return replace(book, text="".join(characters))


def find_cutoff(book: Book, position: str) -> tuple[int, Cutoff]:
    """Return the offset in `book` at which `position` ends, and its description.

    Raises UsageError if `book` has no such position.
    """
    if position.endswith("%") and not is_phrase(position):
        return _find_percent_cutoff(book, position)
    chapter = _find_chapter(book, position, load_language(book.language).headings)
    if chapter is None:
        return _find_phrase_cutoff(book, position)
    return chapter.end, Cutoff(chapter=chapter.title)


def exclude_contents(book: Book, skipped: Sequence[SkippedRange]) -> Book:
    """Return `book`, read with `read_all`, without the tables of contents among `skipped`."""
    contents = [s for s in skipped if s.reason == CONTENTS]
    paragraphs = tuple(
        p for p in book.paragraphs if not any(s.start <= p.start < s.end for s in contents)
    )
    return replace(book, paragraphs=paragraphs, skipped=tuple(sorted([*book.skipped, *contents])))


def find_chapter_range(book: Book, first: str, last: str) -> Span:
    """Return the span of `book` from the chapter `first` to `last`, each a number or a title.

    The span is empty if `book` lacks `first`, and reaches the end of `book` if it lacks `last`.
    """
    if book.has_synthetic_chapters and book.up_to:
        return Span(0, 0)  # The equal parts of a partial text are not those of the whole.
    rules = load_language(book.language).headings
    by_number = _number_chapters(book.chapters, rules)

    def find_chapter(position: str) -> Chapter | None:
        if position.isdecimal():
            numbers = [number for number in by_number if number <= int(position)]
            return by_number[numbers[-1]] if numbers and int(position) <= max(by_number) else None
        key = compute_title_key(position)
        return next((c for c in book.chapters if compute_title_key(c.title) == key), None)

    start, end = find_chapter(first), find_chapter(last) or book.chapters[-1]
    return Span(start.start, end.end) if start else Span(0, 0)


def list_chapter_positions(chapters: Sequence[Chapter], language: LanguageCode) -> list[int | str]:
    """Return how a cast file refers to each of `chapters`: by its number, or else by its title."""
    by_number = _number_chapters(chapters, load_language(language).headings) if chapters else {}
    numbers = {chapter: number for number, chapter in by_number.items()}
    return [numbers.get(chapter, chapter.title) for chapter in chapters]


def strip_chapter_name(title: str, language: LanguageCode) -> str:
    """Return `title` up to its number, or whole if it has none.

    >>> strip_chapter_name("Book Two, Chapter IV: The Wreck", "en")
    'Book Two, Chapter IV'
    """
    match = _match_label(title, load_language(language).headings)
    if not match or not match["title"] or not (match.groupdict().get("unit") or match["mark"]):
        return title
    return title.removesuffix(match["title"]).rstrip(" .:,-–—：、")


def _find_paratext(book: Book, rules: HeadingRules) -> Iterator[Span]:
    """Yield the spans of `book` that may reveal later chapters: front matter, contents, notes."""
    starts = [chapter.start for chapter in book.chapters] + [len(book.text)]
    yield Span(0, starts[0])
    story = [Span(starts[0], starts[0]), *book.paragraphs]
    for (_, start), (stop, _) in pairwise(story):
        for line in _LINE.finditer(book.text, start, stop):
            if rules.contents.fullmatch(line[0].strip(ORNAMENTS)):
                yield Span(line.start(), min(stop, starts[bisect_left(starts, line.end())]))
                break
    yield from (Span(s.start, s.end) for s in book.skipped if s.reason not in (HEADING, SEPARATOR))
    yield Span(story[-1].end, len(book.text))


def _find_percent_cutoff(book: Book, position: str) -> tuple[int, Cutoff]:
    """Return the cutoff after the last paragraph that ends within the percentage `position`."""
    match = re.fullmatch(r"(\d{1,3}(?:\.\d+)?) ?%", position)
    if not match or not 0 < (percent := float(match[1])) <= 100:
        raise UsageError(f"--up-to {position}: give a percentage above 0, at most 100, like 40%.")
    first, last = book.paragraphs[0].start, book.paragraphs[-1].end
    limit = first + (last - first) * percent / 100
    paragraphs = [paragraph for paragraph in book.paragraphs if paragraph.end <= limit]
    if not paragraphs:
        raise UsageError(
            f"--up-to {position} ends within the first paragraph. Give a larger percentage."
        )
    return find_story_end(book.text, paragraphs), Cutoff(percent=percent)


def _find_phrase_cutoff(book: Book, phrase: str) -> tuple[int, Cutoff]:
    """Return the cutoff after the sentence in which `phrase` ends."""
    span = find_phrase(book, phrase)
    end = find_sentence_end(book, span.end)
    first, last = book.paragraphs[0].start, book.paragraphs[-1].end
    words = list(WORD.finditer(book.text, *span))[-MAX_LABEL_WORD_COUNT:]
    label = " ".join(book.text[words[0].start() : span.end].replace("_", "").split())
    return end, Cutoff(percent=max(1, 100 * (end - first) // (last - first)), phrase=label)


def _find_chapter(book: Book, position: str, rules: HeadingRules) -> Chapter | None:
    """Return the chapter of `book` whose title or number is `position`, or None for a phrase."""
    match = rules.chapter.fullmatch(position) or rules.bare.fullmatch(position)
    number = rules.parse_number(match["number"]) if match and not match["title"] else None
    is_numeral = number is not None and match is not None and match.re is rules.bare
    title = "" if is_numeral else compute_title_key(position)
    titled = next((c for c in book.chapters if title and compute_title_key(c.title) == title), None)
    named = [c for c in book.chapters if title and _compute_name_key(c.title, rules) == title]
    titled = titled or next(iter(named), None)
    if not titled and number is None and is_phrase(position):
        return None
    if book.has_synthetic_chapters:
        part_number = book.chapters.index(titled) + 1 if titled else number
        raise UsageError(
            f"--up-to {position}: no chapter headings were found in {book.title}. "
            f"Give a percentage{_suggest_percentage(book, part_number)}."
        )
    if titled:
        return titled
    by_number = _number_chapters(book.chapters, rules)
    if number == 1 and min(by_number) == 2 and by_number[2] != book.chapters[0]:
        return book.chapters[book.chapters.index(by_number[2]) - 1]  # It has no heading.
    if number is None or not min(by_number) <= number <= max(by_number):
        raise UsageError(
            f"--up-to {position}: {book.title} has chapters {min(by_number)} to {max(by_number)}. "
            "Give one of those, a chapter's title, a percentage like 40%, "
            f"or {MIN_PHRASE_WORD_COUNT} or more words from the page."
        )
    return by_number[max(candidate for candidate in by_number if candidate <= number)]


def _compute_name_key(title: str, rules: HeadingRules) -> str:
    """Return the key of `title` without its number: that of "The Wreck" for "II. The Wreck"."""
    match = _match_label(title, rules)
    return compute_title_key(match["title"] or "") if match else ""


def _suggest_percentage(book: Book, part_number: int | None) -> str:
    """Return the end of an error message, with the percentage of the part `part_number`."""
    part_count = len(book.chapters)
    if part_number is None or not 0 < part_number < part_count:
        return ", like --up-to 40%"
    percent = 100 * part_number // part_count
    return f": --up-to {percent}% reads {part_number} of {part_count} equal parts"


def _check_chapter_end(book: Book, position: str, end: int, rules: HeadingRules) -> None:
    """Raise UsageError if the chapter that ends at `end` seems to contain later ones."""
    by_number = _number_chapters(book.chapters, rules)
    if len(by_number) == 1 and book.chapters[-1].end == end > MAX_ONLY_CHAPTER_LENGTH:
        raise UsageError(
            f"--up-to {position} would read all of {book.title}, in which only one chapter was "
            "found. Give a percentage, like --up-to 40%."
        )
    max_length = MAX_LENGTH_RATIO * median(c.end - c.start for c in book.chapters)
    for (number, chapter), (next_number, _) in pairwise(by_number.items()):
        is_merged = next_number > number + 1 and chapter.end - chapter.start > max_length
        if chapter.end == end and is_merged and position != str(next_number - 1):
            raise UsageError(
                f"--up-to {position}: no heading was found for chapter {number + 1} of "
                f"{book.title}, so the end of chapter {number} is unknown. Give a percentage, "
                f"or --up-to {next_number - 1} to read all that precedes chapter {next_number}."
            )


def _number_chapters(chapters: Sequence[Chapter], rules: HeadingRules) -> dict[int, Chapter]:
    """Return `chapters` by printed number, or consecutively if the numbers restart or are absent.

    A prologue has no number.
    """
    story = list(dropwhile(lambda c: _is_unnumbered(c.title, rules), chapters)) or list(chapters)
    numbered = [(label, c) for c in story if (label := _parse_label(c.title, rules))]
    if len(numbered) * 2 < len(story):
        return dict(enumerate(story, 1))
    # Letters before "Chapter 1" are a separate sequence, and the longest sequence is the book's.
    units = [unit for (unit, _), _ in numbered]
    main_unit = max(dict.fromkeys(units), key=units.count)
    if units[0] != main_unit and numbered[units.index(main_unit)][0][1] == 1:
        numbered = numbered[units.index(main_unit) :]
    numbers = [number for (_, number), _ in numbered]
    if numbers != sorted(set(numbers)) or numbers[-1] - numbers[0] > 2 * len(numbers):
        numbers = list(_renumber_consecutively(numbers))
    return dict(zip(numbers, (chapter for _, chapter in numbered), strict=True))


def _renumber_consecutively(numbers: Sequence[int]) -> Iterator[int]:
    """Yield a running count for `numbers`, in which a single missing heading keeps its number.

    >>> list(_renumber_consecutively([1, 3, 1, 2]))
    [1, 3, 4, 5]
    """
    count = 0
    for previous, number, following in zip([0, *numbers], numbers, [*numbers[1:], 0], strict=False):
        count += 2 if number == previous + 2 and number != following else 1
        yield count


def _is_unnumbered(title: str, rules: HeadingRules) -> bool:
    return title == rules.opening_title or bool(rules.unnumbered.fullmatch(title.split(", ")[0]))


def _parse_label(title: str, rules: HeadingRules) -> tuple[str, int] | None:
    """Return the unit and the number in `title`: ("ch", 4) for "Book II, Chapter IV"."""
    match = _match_label(title, rules)
    number = rules.parse_number(match["number"]) if match else None
    if match is None or number is None:
        return None
    return match.groupdict().get("unit", "")[:2].lower(), number


def _match_label(title: str, rules: HeadingRules) -> re.Match[str] | None:
    for label in (title.split(", ", prefix_count)[-1] for prefix_count in range(3)):
        match = rules.chapter.fullmatch(label) or rules.bare.fullmatch(label)
        if match and rules.parse_number(match["number"]) is not None:
            return match
    return None
