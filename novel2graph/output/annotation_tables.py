"""Every mention and quotation of a summary as CSV rows. docs/analysis.md describes the columns."""

from bisect import bisect_right
from collections.abc import Iterator

from novel2graph.model import Entity, Quote, Summary

_POSITION_COLUMNS = ("start", "end", "chapter", "chapter_title")
MENTION_COLUMNS = (*_POSITION_COLUMNS, "kind", "type", "character", "name", "text")
QUOTATION_COLUMNS = (*_POSITION_COLUMNS, "speaker", "speaker_name", "hearer", "hearer_name", "text")

type Row = tuple[object, ...]


def build_mention_rows(summary: Summary) -> Iterator[Row]:
    """Yield the MENTION_COLUMNS of each name, pronoun and role noun of `summary`, in order."""
    names: dict[str | None, str] = {c.id: c.name for c in summary.characters}
    mentions = [(entity, "name") for entity in summary.entities]
    mentions += [(entity, "reference") for entity in summary.references]
    for entity, kind in sorted(mentions, key=lambda mention: mention[0].start):
        character = (entity.character, names.get(entity.character))
        yield _build_row(summary, entity, kind, entity.type, *character)


def build_quotation_rows(summary: Summary) -> Iterator[Row]:
    """Yield the QUOTATION_COLUMNS of each quotation of `summary`, in order."""
    names: dict[str | None, str] = {c.id: c.name for c in summary.characters}
    for quote in summary.quotes:
        speaker, hearer = ((id_, names.get(id_)) for id_ in (quote.speaker, quote.hearer))
        yield _build_row(summary, quote, *speaker, *hearer)


def _build_row(summary: Summary, span: Entity | Quote, *values: object) -> Row:
    number = bisect_right(summary.chapters, span.start, key=lambda chapter: chapter.start)
    chapter = (number, summary.chapters[number - 1].title) if number else (None, None)
    text = " ".join(summary.text[span.start : span.end].split())
    return (span.start, span.end, *chapter, *values, text)
