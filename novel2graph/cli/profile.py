"""The profiles of a character and of a place that `novel2graph who` prints."""

import textwrap
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from novel2graph.cli.terminal import format_count
from novel2graph.model import (
    MAX_PASSAGE_LENGTH,
    TRAIT_PREFIX,
    Character,
    Entity,
    Evidence,
    Relation,
    Span,
    Summary,
    get_polarity,
)
from novel2graph.output.descriptions import (
    describe_characters,
    describe_cutoff,
    describe_turns,
    get_role_noun,
)
from novel2graph.output.excerpts import cite_position, extract_excerpt, find_first_mention

LINE_WIDTH = 100
MAX_ALIASES = 8
MAX_CLOSEST_RELATIONS = 6
MAX_EXTRA_RELATIVES = 8
NEARBY_DISTANCE = 200  # In characters, on each side of a place's name.


def format_profile(summary: Summary, character_id: str, is_series: bool = False) -> str:
    """Return the profile of `character_id`. If `is_series`, its citations name the book."""
    quote = partial(_format_quotations, summary, is_series=is_series)
    characters = {character.id: character for character in summary.characters}
    character = characters[character_id]
    relations = [r for r in summary.relations if character_id in (r.source, r.target)]
    closest = [relation for relation in relations[:MAX_CLOSEST_RELATIONS] if relation.weight]
    relatives = [r for r in relations[len(closest) :] if r.kinds][:MAX_EXTRA_RELATIVES]
    description = describe_characters(summary)[character_id]
    lines = [
        f"{character.name}: {description}" if description else character.name,
        *_format_attributes(summary, character, is_series),
    ]
    quoted_spans: set[Span] = set()
    for heading, section_relations in (("Closest to", closest), ("Also", relatives)):
        lines += [f"\n{heading}"] * bool(section_relations)
        for relation in section_relations:
            lines.append(_format_relation(summary, relation, character_id, characters))
            evidence = relation.evidence.get(
                relation.kinds[0] if relation.kinds else "sentiment", Evidence(0)
            )
            unquoted_spans = [
                passage for passage in evidence.passages if not _has_overlap(passage, quoted_spans)
            ][:1]
            quoted_spans.update(unquoted_spans)
            pair = [characters[relation.source], characters[relation.target]]
            lines += quote(unquoted_spans, pair)
            for claim, label in describe_turns(summary, relation, "en").items():
                lines.append(f"    {label}")
                lines += quote(relation.evidence[claim].passages[:1], pair)
    return "\n".join(lines)


def format_place_profile(
    summary: Summary, name: str, mentions: Sequence[Entity], is_series: bool = False
) -> str:
    """Return the profile of the place `name`, with the characters named near its `mentions`."""
    lines = [f"{name}: a place", f"  In {summary.title}: {format_count(len(mentions), 'mention')}"]
    if summary.up_to:
        lines.append(f"  {describe_cutoff(summary.up_to, 'en')}")
    starts = [entity.start for entity in summary.entities]
    counts: Counter[str] = Counter()
    for mention in mentions:
        low, high = (bisect_left(starts, mention.start + n * NEARBY_DISTANCE) for n in (-1, 1))
        counts.update(
            dict.fromkeys(filter(None, (e.character for e in summary.entities[low:high])), 1)
        )
    names = {character.id: character.name for character in summary.characters}
    if nearby := [f"{names[id_]} ({n})" for id_, n in counts.most_common(MAX_CLOSEST_RELATIONS)]:
        lines.append(wrap_text(f"Named near {', '.join(nearby)}", 2))
    if position := cite_position(summary, mentions[0].start, "en"):
        lines.append(f"  First named in {position}")
    spans: list[Span] = []
    for mention in (mentions[0], mentions[len(mentions) // 2], mentions[-1]):
        if not spans or mention.start - spans[-1].start > MAX_PASSAGE_LENGTH:
            spans.append(Span(mention.start, mention.end))
    return "\n".join([*lines, *_format_quotations(summary, spans, [], is_series)])


def _has_overlap(passage: Span, others: Iterable[Span]) -> bool:
    return any(passage.start < other.end and other.start < passage.end for other in others)


def _format_attributes(summary: Summary, character: Character, is_series: bool) -> Iterator[str]:
    def quote_claim(claim: str, count: int = 1) -> Iterator[str]:
        passages = character.evidence.get(claim, Evidence(0)).passages[:count]
        return _format_quotations(summary, passages, [character], is_series)

    gender = "" if character.gender == "unknown" else f", {character.gender}"
    yield f"  In {summary.title}: {format_count(character.mentions, 'mention')}{gender}"
    if summary.up_to:
        yield f"  {describe_cutoff(summary.up_to, 'en')}"
    others = [f"{name} ({n:,})" for name, n in character.aliases.items() if name != character.name]
    if others:
        yield wrap_text(f"Also called {', '.join(others[:MAX_ALIASES])}", 2)
    first = find_first_mention(summary, character.id)
    if first and (position := cite_position(summary, first.start, "en")):
        yield f"  First named in {position}"
    yield from quote_claim("introduction")
    if character.occupation:
        yield f"  Known as {character.occupation}"
        yield from quote_claim("occupation")
    if sentiment := _format_sentiment(character.sentiment, "kindly", "unkindly"):
        yield f"  Portrayed {sentiment}"
        yield from quote_claim("sentiment", 2)
    for trait in character.traits:
        if quotations := list(quote_claim(TRAIT_PREFIX + trait)):
            yield from (f"  Described as {trait}", *quotations)


def _format_relation(
    summary: Summary, relation: Relation, character_id: str, characters: Mapping[str, Character]
) -> str:
    """Return a line with the other character in `relation`, and their role for `character_id`."""
    other = characters[relation.target if relation.source == character_id else relation.source]
    notes = []
    for kind in relation.kinds:
        role = get_role_noun(kind, other.gender, other.id == relation.source, summary.locale)
        confidence = (
            f" ({relation.evidence[kind].confidence:.0%} sure)" if kind in relation.evidence else ""
        )
        notes.append(role + confidence)
    notes += filter(None, [_format_sentiment(relation.sentiment, "warm", "hostile")])
    return f"  {other.name}: {', '.join(notes)}" if notes else f"  {other.name}"


def _format_sentiment(sentiment: float | None, positive_label: str, negative_label: str) -> str:
    polarity = get_polarity(sentiment)
    label = positive_label if polarity > 0 else negative_label
    return f"{label} ({sentiment:+.1f})" if polarity else ""


def _format_quotations(
    summary: Summary, passages: Sequence[Span], subjects: Iterable[Character], is_series: bool
) -> Iterator[str]:
    """Yield each of `passages` with its speakers, glossing the pronouns of unnamed `subjects`."""
    glosses: dict[str | None, str] = {subject.id: f" [{subject.name}]" for subject in subjects}
    for passage in passages:
        if excerpt := extract_excerpt(summary, passage, "en"):
            text = "".join(
                piece.text + glosses.get(piece.character, "") * piece.needs_name
                for piece in excerpt.pieces
            )
            position = cite_position(summary, passage.start, "en", is_series)
            source = ", ".join(filter(None, [excerpt.speakers, position]))
            yield wrap_text(f"{text} [{source}]" if source else text, 4, "> ")


def wrap_text(text: str, indent: int, prefix: str = "") -> str:
    margin = " " * indent + prefix
    return textwrap.fill(text, LINE_WIDTH, initial_indent=margin, subsequent_indent=margin)
