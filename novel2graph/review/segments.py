"""The story as segments of about a sentence, each with the characters whom it involves."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

from novel2graph.languages.language import load_language
from novel2graph.model import Entity, Quote, Span, Summary

MIN_SEGMENT_BYTES, MAX_SEGMENT_BYTES = 60, 280  # UTF-8 bytes suit English and Chinese alike.
CONTEXT_LENGTH = 350  # Characters before a segment in which a name may be a pronoun's antecedent.
MAX_CONTEXT_COUNT = 2
_SENTENCE_END = re.compile(
    r"""[.!?]["'”’_)]*(?=\s+["'“‘_(]*[A-Z])|[。！？]+[”」』’]?|\S(?=[^\S\n]*\n\s*\n)"""
)
_CLAUSE_END = re.compile(r"[;:；：]|[,，—]|\s")
_LAST_WORD = re.compile(r"[A-Za-z]+\.$")


@dataclass(slots=True)
class Segment:
    """A span of the story. `context_ids` are the characters who were last named before it."""

    start: int
    end: int
    mentions: list[Entity] = field(default_factory=list)
    quotes: list[Quote] = field(default_factory=list)
    narrator_ids: tuple[str, ...] = ()
    context_ids: tuple[str, ...] = ()

    @property
    def direct_ids(self) -> list[str]:
        """The characters who speak, are addressed, are mentioned or narrate in the first person."""
        ids = [id_ for quote in self.quotes for id_ in (quote.speaker, quote.hearer)]
        ids += [mention.character for mention in self.mentions]
        return list(dict.fromkeys(filter(None, [*ids, *self.narrator_ids])))


class SegmentIndex:
    """The segments of `summary`, in order. They omit headings, notes and other skipped text."""

    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.language = load_language(summary.language)
        self.segments = [
            Segment(*span) for story in _find_story_spans(summary) for span in self._split(story)
        ]
        self._starts = [segment.start for segment in self.segments]
        self._ends = [segment.end for segment in self.segments]
        for entity in (*summary.entities, *summary.references):
            if entity.character:
                for index in self.find_indices(entity.start, entity.end):
                    self.segments[index].mentions.append(entity)
        for quote in summary.quotes:
            for index in self.find_indices(quote.start, quote.end):
                self.segments[index].quotes.append(quote)
        self._add_narrators()
        self._add_context()

    def find_indices(self, start: int, end: int) -> range:
        """Return the indices of the segments that overlap the offsets `start` to `end`."""
        return range(bisect_right(self._ends, start), bisect_left(self._starts, end))

    def get_text(self, start: int, end: int) -> str:
        """Return the text between `start` and `end` on one line, without emphasis marks."""
        space = "" if self.summary.language == "zh" else " "
        return clean_text(self.summary.text[start:end].replace("_", ""), space)

    def find_words(self, words: Iterable[str]) -> Iterator[tuple[int, Span, str]]:
        """Yield the segment index, span and value of each use of the lower-case `words`."""
        vocabulary = frozenset(words)
        if self.summary.language == "zh":
            pattern = "|".join(map(re.escape, sorted(vocabulary, key=lambda w: (-len(w), w))))
            matches = list(re.finditer(pattern or "(?!)", self.summary.text))
        else:
            matches = list(compress(self._word_matches, map(vocabulary.__contains__, self._words)))
        for match in matches:
            for index in self.find_indices(*match.span())[:1]:
                yield index, Span(*match.span()), match[0].lower()

    @cached_property
    def _word_matches(self) -> list[re.Match[str]]:
        return list(re.finditer(r"[^\W_]++(?:-[^\W_]++)*", self.summary.text))

    @cached_property
    def _words(self) -> list[str]:
        return list(map(str.lower, map(re.Match.group, self._word_matches)))

    def _split(self, story: Span) -> Iterator[Span]:
        text, start = self.summary.text, story.start
        for match in _SENTENCE_END.finditer(text, *story):
            end = match.end()
            word = _LAST_WORD.search(text, max(start, end - 10), end)
            if word and self.language.prose.token_pattern.fullmatch(word[0]):  # "Mr.", "J."
                continue
            ends_paragraph = text[end : end + 2] == "\n\n"
            if ends_paragraph or _count_bytes(text[start:end]) >= MIN_SEGMENT_BYTES:
                yield from _split_clauses(text, start, end)
                start = end
        yield from _split_clauses(text, start, story.end)

    def _add_narrators(self) -> None:
        narrator_ids = tuple(c.id for c in self.summary.characters if c.narrator)
        if not narrator_ids:
            return
        for match in self.language.paratext.first_person.finditer(self.summary.text):
            for index in self.find_indices(*match.span()):
                segment = self.segments[index]
                if not any(q.start <= match.start() < q.end for q in segment.quotes):
                    segment.narrator_ids = narrator_ids

    def _add_context(self) -> None:
        recent: dict[str, int] = {}  # The offset of the last mention, by id, oldest first.
        for segment in self.segments:
            segment.context_ids = tuple(
                id_ for id_, end in recent.items() if segment.start - end <= CONTEXT_LENGTH
            )
            for mention in segment.mentions:
                recent.pop(mention.character or "", None)
                recent[mention.character or ""] = mention.end
            recent = dict(list(recent.items())[-MAX_CONTEXT_COUNT:])


def clean_text(text: str, space: str = " ") -> str:
    """Return `text` on one line, without control, formatting or surrogate characters."""
    line = space.join(text.split())
    return line if line.isprintable() else "".join(filter(str.isprintable, line))


def _find_story_spans(summary: Summary) -> Iterator[Span]:
    start, end = summary.chapters[0].start, summary.chapters[-1].end
    for skipped in sorted(summary.skipped):
        if start < min(skipped.start, end):
            yield Span(start, min(skipped.start, end))
        start = max(start, skipped.end)
    if start < end:
        yield Span(start, end)


def _split_clauses(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield the non-blank parts of `text[start:end]`, each within MAX_SEGMENT_BYTES."""
    while start < end:
        if text[start].isspace():
            start += 1
            continue
        window = text[start : min(end, start + MAX_SEGMENT_BYTES)]
        length = len(window) * MAX_SEGMENT_BYTES // max(MAX_SEGMENT_BYTES, _count_bytes(window))
        stop = start + length
        if stop < end:
            breaks = _CLAUSE_END.finditer(text, start + length // 3, stop - length // 6)
            best = max(
                breaks, key=lambda m: (m[0] in ";:；：", m[0] in ",，—", m.end()), default=None
            )
            stop = best.end() if best else stop
        yield Span(start, start + len(text[start:stop].rstrip()))
        start = stop


def _count_bytes(text: str) -> int:
    return len(text.encode(errors="replace"))
