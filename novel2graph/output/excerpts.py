"""Evidence passages as whole sentences, with their mentions and speakers."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import NamedTuple

from novel2graph.languages.captions import load_captions
from novel2graph.model import MAX_PASSAGE_LENGTH, Chapter, Entity, Locale, Span, Summary
from novel2graph.output.descriptions import has_synthetic_chapters, is_bare_number
from novel2graph.readers.cutting import strip_chapter_name

MAX_TEXT_SHARE = 0.1
MIN_BUDGET = 6_000  # In characters, so that a short story has evidence too.
MAX_BUDGET = 300_000
_WHITESPACE = re.compile(r"\s+")
_get_start = attrgetter("start")
# The leading character class lets the engine skip ahead. An abbreviation ends no sentence.
_SENTENCE_END = re.compile(
    r"[.!?。！？\n](?:"
    r"""(?<=[.!?])(?<!\b[A-Z][a-z].)(?<!\b[A-HJ-Z].)(?<!Mrs.)(?<! \.)["'”’_]*\s+"""
    r"|(?<=[。！？])[”」]?|(?<=\n)\s*\n)"
)


class Piece(NamedTuple):
    """Text that may mention the id `character`. `needs_name` marks a pronoun to be glossed."""

    text: str
    character: str | None = None
    needs_name: bool = False
    is_name: bool = False


class Excerpt(NamedTuple):
    """`chapter` is an index. `speakers` is a label such as "Ivy to Pell", or "" for narration.

    `turns` has the ids of each speaker and addressee, and `start` is an offset into the text.
    """

    chapter: int
    pieces: tuple[Piece, ...]
    speakers: str
    turns: tuple[tuple[str, str | None], ...]
    start: int


def extract_excerpts(
    summary: Summary, spans: Iterable[Span], volume_count: int = 1
) -> dict[Span, Excerpt]:
    """Return an excerpt for each of `spans`, in order, until the length budget is spent.

    The budget keeps a report shareable. `volume_count` is the number of books in the report.
    """
    budget = min(MAX_BUDGET / volume_count**0.5, len(summary.text) * MAX_TEXT_SHARE)
    budget = max(budget, MIN_BUDGET)
    excerpts: dict[Span, Excerpt] = {}
    counted: set[Excerpt] = set()  # Several spans may expand to the same sentence.
    for span in spans:
        if span not in excerpts and (excerpt := extract_excerpt(summary, span, summary.locale)):
            budget -= 0 if excerpt in counted else sum(len(piece.text) for piece in excerpt.pieces)
            if budget < 0:
                break
            counted.add(excerpt)
            excerpts[span] = excerpt
    return excerpts


def extract_excerpt(
    summary: Summary, span: Span, language: Locale, max_length: int = MAX_PASSAGE_LENGTH
) -> Excerpt | None:
    """Return the sentences of `span`, labelled in `language`, or None without their text."""
    if span.end > len(summary.text):
        return None
    index = find_chapter_index(summary, span.start)
    chapter = summary.chapters[index] if summary.chapters else Span(0, len(summary.text))
    start, end, is_truncated = _expand_to_sentences(summary.text, span, chapter, max_length)
    first = bisect_right(summary.quotes, span.start, key=lambda quote: quote.end)
    stop = bisect_left(summary.quotes, span.end, key=_get_start)
    hearers = {quote.speaker: quote.hearer for quote in summary.quotes[first:stop]}
    pieces = [
        Piece("…" * is_truncated[0]),
        *_split_at_mentions(summary, start, end, hearers),
        Piece("…" * is_truncated[1]),
    ]
    speakers = _describe_speakers(summary, hearers, language)
    turns = tuple((speaker, hearer) for speaker, hearer in hearers.items() if speaker)
    return Excerpt(index, tuple(piece for piece in pieces if piece.text), speakers, turns, start)


def find_chapter_index(summary: Summary, offset: int) -> int:
    """Return the index of the last chapter of `summary` that starts by `offset`, or 0."""
    return max(0, bisect_right(summary.chapters, offset, key=_get_start) - 1)


def find_sentence_starts(text: str, span: Span) -> list[int]:
    """Return the offset of each sentence in `span` of `text`."""
    return [span.start, *(match.end() for match in _SENTENCE_END.finditer(text, *span))]


def format_book_text(text: str, language: Locale) -> str:
    """Return `text` on one line, without the emphasis marks of a plain text file.

    >>> format_book_text("Mr. ____ is _so_\\nlate--again", "en")
    'Mr. —— is so late—again'
    """
    if "_" in text or "--" in text:
        text = re.sub(r"(?<!-)--(?!-)", "—", re.sub(r"_{3,}", "——", text).replace("_", ""))
    return _WHITESPACE.sub("" if language.startswith("zh") else " ", text)


def cite_position(
    summary: Summary, offset: int, language: Locale, has_book_title: bool = False
) -> str:
    """Return the printed number of the chapter at `offset`, after the title if `has_book_title`.

    A book without headings gives a percentage, unless it was cut. A lone chapter is not cited.
    """
    chapters, captions, position = summary.chapters, load_captions(language), ""
    if chapters and has_synthetic_chapters(summary):
        if len(chapters) > 1 and not summary.up_to:
            share = (offset - chapters[0].start) / max(1, chapters[-1].end - chapters[0].start)
            position = captions["cite_percent"].format(percent=max(1, round(100 * share)))
    elif len(chapters) > 1 or (chapters and summary.up_to):
        index = find_chapter_index(summary, offset)
        position = strip_chapter_name(chapters[index].title, summary.language).replace("_", "")
        if is_bare_number(position, summary.language):
            position = captions["cite_number"].format(chapter=position)
    return ", ".join(filter(None, [summary.title * has_book_title, position]))


def find_first_mention(summary: Summary, character_id: str) -> Span | None:
    """Return the span of the first name of `character_id`, or else of their first pronoun."""
    mentions = chain(summary.entities, summary.references)
    return next((Span(m.start, m.end) for m in mentions if m.character == character_id), None)


def _describe_speakers(
    summary: Summary, hearers: Mapping[str | None, str | None], language: Locale
) -> str:
    """Return a label for `hearers`, which maps each speaker's id to their addressee's."""
    if not hearers:
        return ""
    ids = {*hearers, *hearers.values()}
    # The search ends at the last of `ids`, which is usually a main character.
    characters = islice((c for c in summary.characters if c.id in ids), len(ids - {None}))
    names: dict[str | None, str] = {c.id: c.name for c in characters}
    return "; ".join(
        load_captions(language)["speaker_to" if hearer in names else "speaker"].format(
            speaker=names[speaker], hearer=names.get(hearer)
        )
        for speaker, hearer in hearers.items()
        if speaker in names
    )


def _expand_to_sentences(
    text: str, span: Span, chapter: Chapter | Span, max_length: int
) -> tuple[int, int, tuple[bool, bool]]:
    """Return `span` expanded to whole sentences if they fit, and whether each end is truncated."""
    start, end = span.start, min(span.end, span.start + max_length)
    low = max(chapter.start, start - (max_length - (end - start)) // 2)
    opening = list(_SENTENCE_END.finditer(text, max(chapter.start, low - 3), start))
    is_start_truncated = not opening and low > chapter.start
    start = (
        opening[-1].end()
        if opening
        else _find_word_start(text, low, start)
        if is_start_truncated
        else low
    )
    high = max(end, min(chapter.end, start + max_length))
    closing = _SENTENCE_END.search(text, max(start, end - 3), high + 1)
    if closing or high >= chapter.end:
        return start, min(high, closing.end()) if closing else high, (is_start_truncated, False)
    space = max(text.rfind(whitespace, high - 20, high) for whitespace in " \n")
    return start, space if space > start else high, (is_start_truncated, True)


def _find_word_start(text: str, low: int, start: int) -> int:
    whitespace = re.search(r"\s", text[low : min(start, low + 20)])
    return low + whitespace.end() if whitespace else low


def _split_at_mentions(
    summary: Summary, start: int, end: int, speaker_ids: Iterable[str | None]
) -> Iterator[Piece]:
    """Yield the text from `start` to `end`. An unnamed character's first mention needs a name."""

    def get_text(first: int, last: int) -> str:
        return format_book_text(summary.text[first:last], summary.language)

    def select_mentions(entities: Sequence[Entity]) -> list[Entity]:
        low, high = (bisect_left(entities, offset, key=_get_start) for offset in (start, end))
        return [entity for entity in entities[low:high] if entity.character]

    names = select_mentions(summary.entities)
    name_starts = {name.start for name in names}
    named_ids = {*speaker_ids, *(name.character for name in names)}
    for mention in sorted(names + select_mentions(summary.references), key=_get_start):
        if start <= mention.start and mention.end <= end:
            yield Piece(get_text(start, mention.start))
            needs_name = mention.character not in named_ids
            text = get_text(mention.start, mention.end)
            yield Piece(text, mention.character, needs_name, mention.start in name_starts)
            named_ids.add(mention.character)
            start = mention.end
    yield Piece(get_text(start, end).rstrip())
