"""The overview of a series: one `Summary` with a chapter for each volume."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

from novel2graph.model import (
    DIRECTED_KINDS,
    FAMILY_KINDS,
    KINDS,
    Chapter,
    Character,
    CorrectionTables,
    Entity,
    Episode,
    Evidence,
    Kind,
    Quote,
    Relation,
    Span,
    Summary,
)

_EXCLUSIVE_KINDS = ("spouse", "parent", "step-parent", "sibling", "grandparent", "aunt-or-uncle")
# The kinds that make each key redundant.
_SUPERSEDED: Mapping[Kind, set[Kind]] = {
    "spouse": {"former-spouse"},
    "lover": {"spouse", "former-spouse"},
    "relative": set(FAMILY_KINDS) - {"relative"},
}


class _Volume(NamedTuple):
    number: int
    offset: int


def combine_volumes(summaries: Sequence[Summary]) -> Summary:
    """Return the overview of `summaries`, which share ids. Offsets index their joined texts."""
    lengths = [len(s.text) or max((c.end for c in s.chapters), default=0) for s in summaries]
    offsets = list(accumulate(lengths, initial=0))
    by_id: defaultdict[str, dict[_Volume, Character]] = defaultdict(dict)
    by_pair: defaultdict[frozenset[str], dict[_Volume, Relation]] = defaultdict(dict)
    entities: list[Entity] = []
    quotes: list[Quote] = []
    for number, (summary, offset) in enumerate(zip(summaries, offsets, strict=False)):
        volume = _Volume(number, offset)
        for character in summary.characters:
            by_id[character.id][volume] = character
        for relation in summary.relations:
            by_pair[frozenset((relation.source, relation.target))][volume] = relation
        entities += (
            Entity(e.start + offset, e.end + offset, e.type, e.character) for e in summary.entities
        )
        quotes += (
            Quote(q.start + offset, q.end + offset, q.speaker, q.hearer) for q in summary.quotes
        )

    characters = [_combine_characters(parts, len(summaries)) for parts in by_id.values()]
    first, last = summaries[0], summaries[-1]
    authors = {compute_author_key(s.author): s.author for s in summaries[::-1] if s.author}
    return Summary(
        title=" – ".join(dict.fromkeys((first.title, last.title))),
        author=", ".join(reversed(authors.values())) or None,
        language=first.language,
        traditional=first.traditional,
        # An overview counts as reviewed only if every volume was.
        engines={k: v for k, v in first.engines.items() if all(k in s.engines for s in summaries)},
        chapters=tuple(
            Chapter(summary.title, offsets[n], offsets[n + 1])
            for n, summary in enumerate(summaries)
        ),
        characters=tuple(sorted(characters, key=lambda character: -character.mentions)),
        relations=tuple(
            sorted(map(_combine_relations, by_pair.values()), key=lambda relation: -relation.weight)
        ),
        entities=tuple(entities),
        references=tuple(
            replace(reference, start=reference.start + offset, end=reference.end + offset)
            for summary, offset in zip(summaries, offsets, strict=False)
            for reference in summary.references
        ),
        quotes=tuple(quotes),
        text="".join(s.text for s in summaries) if all(s.text for s in summaries) else "",
        skipped=tuple(
            skipped._replace(start=skipped.start + offset, end=skipped.end + offset)
            for summary, offset in zip(summaries, offsets, strict=False)
            for skipped in summary.skipped
        ),
        up_to=last.up_to and replace(last.up_to, book=last.title),
        corrections=_combine_corrections(summaries),
    )


def _combine_corrections(summaries: Sequence[Summary]) -> CorrectionTables:
    """Return the distinct correction tables of `summaries`, each at its last position."""
    tables: defaultdict[str, dict[str, Any]] = defaultdict(dict)
    for summary in reversed(summaries):
        for heading, section in summary.corrections.items():
            tables[heading] |= {repr(table): table for table in reversed(section)}
    return {heading: tuple(reversed(section.values())) for heading, section in tables.items()}


def compute_author_key(author: str) -> str:
    """Return the surname of `author`, so that "A. N. Pell" equals "Sir Arthur Pell"."""
    return author.casefold().rpartition(" ")[2]


def _combine_characters(parts: Mapping[_Volume, Character], volume_count: int) -> Character:
    """Return the most mentioned of `parts`, with the counts of all and the first introduction."""
    main_volume = max(parts, key=lambda volume: parts[volume].mentions)
    aliases: Counter[str] = Counter()
    genders: Counter[str] = Counter()
    presence = [0] * volume_count
    for volume, part in parts.items():
        aliases.update(part.aliases)
        genders[part.gender] += part.mentions * (part.gender != "unknown")
        presence[volume.number] = part.mentions
    first = min(parts)
    evidence = _shift_evidence(parts[main_volume].evidence, main_volume)
    evidence |= _shift_evidence(parts[first].evidence, first, only_claim="introduction")
    return replace(
        parts[main_volume],
        aliases=dict(aliases.most_common()),
        mentions=sum(presence),
        gender=max((part.gender for part in parts.values()), key=lambda gender: genders[gender]),
        sentiment=compute_mean_sentiment(
            (part.sentiment, part.mentions) for part in parts.values()
        ),
        narrator=any(part.narrator for part in parts.values()),
        newcomer=False,
        presence=tuple(presence),
        evidence=evidence,
        doubtful_merges=collect_doubtful_merges(
            item for part in parts.values() for item in part.doubtful_merges.items()
        ),
    )


def _combine_relations(parts: Mapping[_Volume, Relation]) -> Relation:
    """Return the sum of `parts`, with every family kind, and the other kinds of the last volume."""
    directed = [part for part in parts.values() if set(part.kinds) & set(DIRECTED_KINDS)]
    oriented = max(directed or parts.values(), key=lambda part: part.weight)
    main_volume = max(parts, key=lambda volume: parts[volume].weight)
    evidence = _shift_evidence(parts[main_volume].evidence, main_volume, only_claim="sentiment")
    kinds: list[Kind] = []
    for volume, part in parts.items():
        consistent_kinds = [
            k for k in part.kinds if k not in DIRECTED_KINDS or part.source == oriented.source
        ]
        if consistent_kinds:
            kinds = [
                kind for kind in kinds if kind in FAMILY_KINDS and kind not in consistent_kinds
            ] + consistent_kinds
        for kind in consistent_kinds:
            shifted = _shift_evidence(part.evidence, volume, only_claim=kind)
            # A kind that a volume inherits has no passage there.
            evidence |= {k: e for k, e in shifted.items() if e.passages or k not in evidence}
    # These kinds are mutually exclusive, so the one with the highest confidence is kept.
    exclusive_kinds = [kind for kind in kinds if kind in _EXCLUSIVE_KINDS]
    best_kind = max(
        exclusive_kinds, key=lambda k: evidence.get(k, Evidence(0)).confidence, default=None
    )
    kinds = [kind for kind in kinds if kind == best_kind or kind not in exclusive_kinds]
    kinds = [k for k in KINDS if k in kinds and _SUPERSEDED.get(k, set()).isdisjoint(kinds)]
    return Relation(
        oriented.source,
        oriented.target,
        weight=round(sum(part.weight for part in parts.values()), 3),
        sentiment=compute_mean_sentiment((part.sentiment, part.weight) for part in parts.values()),
        kinds=tuple(kinds),
        episodes=tuple(
            Episode(volume.number, part.weight, part.sentiment)
            for volume, part in parts.items()
            if part.weight
        ),
        evidence={claim: e for claim, e in evidence.items() if claim in ("sentiment", *kinds)},
        reviewed=tuple(
            c for c in oriented.reviewed if all(c in p.reviewed for p in parts.values())
        ),
        pinned=any(part.pinned for part in parts.values()),
    )


def _shift_evidence(
    evidence: Mapping[str, Evidence], volume: _Volume, only_claim: str | None = None
) -> dict[str, Evidence]:
    offset = volume.offset
    return {
        claim: Evidence(
            value.confidence, tuple(Span(a + offset, b + offset) for a, b in value.passages)
        )
        for claim, value in evidence.items()
        if only_claim in (None, claim)
    }


def collect_doubtful_merges(items: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Return the greatest probability that `items` gives each id."""
    probabilities: dict[str, float] = {}
    for id_, probability in items:
        probabilities[id_] = max(probability, probabilities.get(id_, 0))
    return probabilities


def compute_mean_sentiment(weighted: Iterable[tuple[float | None, float]]) -> float | None:
    known = [(value, weight or 1) for value, weight in weighted if value is not None]
    if not known:
        return None
    return round(sum(value * weight for value, weight in known) / sum(w for _, w in known), 3)
