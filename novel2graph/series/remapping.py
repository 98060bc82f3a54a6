"""Replace the character ids of a finished summary."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from novel2graph.components.aliases.characters import merge_characters
from novel2graph.model import Character, Entity, Episode, Relation, Summary
from novel2graph.series.overview import collect_doubtful_merges, compute_mean_sentiment


def remap_ids(summary: Summary, ids: Mapping[str, str | None]) -> Summary:
    """Return `summary` with each key of `ids` replaced by its value.

    Characters that map to one id are merged, and those that map to None are removed.
    """

    def map_id(old_id: str | None) -> str | None:
        return ids.get(old_id, old_id) if old_id else None

    def build_character(id_: str, parts: Sequence[Character]) -> Character:
        doubtful_merges = collect_doubtful_merges(
            (new_id, probability)
            for part in parts
            for old_id, probability in part.doubtful_merges.items()
            if (new_id := map_id(old_id)) and new_id != id_
        )
        return replace(_merge_with_sentiment(parts), id=id_, doubtful_merges=doubtful_merges)

    by_id = defaultdict(list)
    for character in summary.characters:
        if id_ := map_id(character.id):
            by_id[id_].append(character)
    by_pair = defaultdict(list)
    for relation in summary.relations:
        source, target = map_id(relation.source), map_id(relation.target)
        if source and target and source != target:
            remapped = replace(relation, source=source, target=target)
            by_pair[frozenset((source, target))].append(remapped)
    characters = (build_character(id_, parts) for id_, parts in by_id.items())
    relations = map(_merge_relations, by_pair.values())
    return replace(
        summary,
        characters=tuple(sorted(characters, key=lambda character: -character.mentions)),
        relations=tuple(sorted(relations, key=lambda relation: -relation.weight)),
        entities=tuple(
            Entity(e.start, e.end, e.type, map_id(e.character)) for e in summary.entities
        ),
        references=tuple(replace(r, character=map_id(r.character)) for r in summary.references),
        quotes=tuple(
            replace(q, speaker=map_id(q.speaker), hearer=map_id(q.hearer)) for q in summary.quotes
        ),
    )


def _merge_with_sentiment(parts: Sequence[Character]) -> Character:
    if len(parts) == 1:
        return parts[0]
    sentiment = compute_mean_sentiment((part.sentiment, part.mentions) for part in parts)
    return replace(merge_characters(parts), sentiment=sentiment)


def _merge_relations(parts: Sequence[Relation]) -> Relation:
    if len(parts) == 1:
        return parts[0]
    by_chapter = defaultdict(list)
    for episode in (episode for part in parts for episode in part.episodes):
        by_chapter[episode.chapter].append((episode.sentiment, episode.weight))
    return replace(
        next((part for part in parts if part.kinds), parts[0]),
        weight=round(sum(part.weight for part in parts), 3),
        sentiment=compute_mean_sentiment((part.sentiment, part.weight) for part in parts),
        episodes=tuple(
            Episode(chapter, round(sum(w for _, w in values), 3), compute_mean_sentiment(values))
            for chapter, values in sorted(by_chapter.items())
        ),
    )
