"""The model's input: a passage's text with masked names and with entity and speaker markers.

    [A>B] You[B] are «a thief», Mr. [Bm]," said [Af] to [Cm] at [LOC].

A and B are the passage's characters, and C is anyone else. `[Af]` replaces a name and gives the
gender, `[A]` follows a pronoun or noun, and `[A>B]` opens the speech of A to B.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from novel2graph.components.passages.candidates import Passage
from novel2graph.document import NARRATION, AnnotatedDocument, EntitySpan
from novel2graph.languages.language import load_language
from novel2graph.model import Span

QUOTATION_MARKS = "\"'“”‘’«»"
_NORMALIZATION = str.maketrans("“”«»‘’[]", '""""\'\'()', "_*")


class Marker(NamedTuple):
    """`text` replaces the characters from `start` to `end`. An empty range is an insertion."""

    start: int
    end: int
    text: str


def render_passage(annotated: AnnotatedDocument, passage: Passage) -> str:
    """Return the model's input for `passage`."""
    document = annotated.document
    markers = find_markers(annotated, passage)
    text = apply_markers(document.book.text, document.get_span(passage.tokens), markers)
    return load_language(document.book.language).passages.normalize_text(text)


def apply_markers(text: str, span: Span, markers: Iterable[Marker]) -> str:
    """Return the `span` of `text` on one line, edited by the ordered `markers`."""
    parts, offset = [], span.start
    for marker in markers:
        parts += [text[offset : marker.start].translate(_NORMALIZATION), marker.text]
        offset = max(offset, marker.end)
    parts.append(text[offset : span.end].translate(_NORMALIZATION))
    return " ".join("".join(parts).replace("--", "—").split())


def find_markers(annotated: AnnotatedDocument, passage: Passage) -> list[Marker]:
    """Return the markers of `passage` in text order, with offsets into the book."""
    markers = [*_mark_speech(annotated, passage), *_mark_pronouns(annotated, passage)]
    if passage.attribute:
        start, end = annotated.document.get_span(passage.attribute)
        markers += [Marker(start, start, "«"), Marker(end, end, "»")]
    unique = dict.fromkeys([*markers, *_mask_names(annotated, passage)])
    return sorted(unique, key=lambda marker: marker[:2])


def _get_role(passage: Passage, character: str | None) -> str:
    return "C" if character is None else {passage.a: "A", passage.b: "B"}.get(character, "C")


def _mark_speech(annotated: AnnotatedDocument, passage: Passage) -> Iterator[Marker]:
    document, tokens = annotated.document, passage.tokens
    for index in sorted(set(document.quote_indices[tokens.start : tokens.stop]) - {NARRATION}):
        quote, quote_tokens = annotated.quotes[index], document.quotes[index]
        first, last = max(tokens[0], quote_tokens[0]), min(tokens[-1], quote_tokens[-1])
        start, end = document.get_span(range(first, last + 1))
        has_mark = first == quote_tokens[0] and document.words[first] in QUOTATION_MARKS
        roles = f"[{_get_role(passage, quote.speaker)}>{_get_role(passage, quote.hearer)}] "
        yield Marker(start, document.ends[first] if has_mark else start, roles)
        if last == quote_tokens[-1] > quote_tokens[0] and document.words[last] in QUOTATION_MARKS:
            yield Marker(document.starts[last], end, '"')


def _mark_pronouns(annotated: AnnotatedDocument, passage: Passage) -> Iterator[Marker]:
    for token in passage.tokens:
        mention = annotated.mentions_by_token.get(token)
        if mention and mention.kind != "name" and token == mention.tokens[-1]:
            end = annotated.document.ends[token]
            if (role := _get_role(passage, mention.character)) != "C":
                yield Marker(end, end, f"[{role}]")


def _find_names(annotated: AnnotatedDocument, tokens: range) -> Iterator[EntitySpan]:
    """Yield the characters' names that overlap `tokens`, and then the other entities."""
    mentions, spans = annotated.mentions_by_token, annotated.spans
    names = dict.fromkeys(
        mentions[t].tokens for t in tokens if t in mentions and mentions[t].kind == "name"
    )
    yield from (EntitySpan(name, "PER") for name in names)
    first = bisect_left(spans, tokens.start + 1, key=lambda span: span.tokens.stop)
    last = bisect_left(spans, tokens.stop, key=lambda span: span.tokens.start)
    named_tokens = {token for name in names for token in name}
    yield from (span for span in spans[first:last] if named_tokens.isdisjoint(span.tokens))


def _mask_names(annotated: AnnotatedDocument, passage: Passage) -> Iterator[Marker]:
    document, tokens = annotated.document, passage.tokens
    language = load_language(document.book.language)
    for name, entity_type in _find_names(annotated, tokens):
        start, stop = max(name.start, tokens.start), min(name.stop, tokens.stop)
        mention = annotated.mentions_by_token.get(name[-1])
        if mention is None and entity_type != "PER":
            yield Marker(*document.get_span(range(start, stop)), "[LOC]")
            continue
        while start < stop and document.lower[start] in language.names.titles:
            start += 1
        role = _get_role(passage, mention.character if mention else None)
        end = document.ends[stop - 1]
        spelling = language.kin.separator.join(document.lower[name.start : name.stop])
        if start == stop or spelling in language.kin.terms:
            yield Marker(end, end, f"[{role}]")  # "Mother" and "Doctor" identify no book.
        else:
            gender = annotated.characters_by_id[mention.character].gender if mention else "unknown"
            yield Marker(document.starts[start], end, f"[{role}{gender[0]}]")
