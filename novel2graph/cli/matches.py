"""The characters and places that match the query of `novel2graph who`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from novel2graph.cli.profile import format_place_profile, format_profile, wrap_text
from novel2graph.cli.terminal import format_count
from novel2graph.lookup import (
    SearchKeys,
    build_name_keys,
    build_search_keys,
    compute_search_key,
    rank_matches,
)
from novel2graph.model import Entity, Summary
from novel2graph.output.descriptions import build_descriptions
from novel2graph.output.excerpts import format_book_text
from novel2graph.series.overview import combine_volumes

type Match = tuple[Literal["character", "place"], str]  # With an id or a place's search key.


def format_matches(query: str, volumes: Sequence[Summary]) -> str:
    """Return the best match's profile in each of `volumes` and a list of the others, or ""."""
    overview = combine_volumes(volumes) if len(volumes) > 1 else volumes[0]
    places = _group_places(overview)
    place_names = {key: _get_text(overview, entities[0]) for key, entities in places.items()}
    keys: dict[Match, SearchKeys] = {
        ("character", id_): ranks for id_, ranks in build_search_keys(overview).items()
    }
    for key, name in place_names.items():
        keys["place", key] = build_name_keys([name], overview.language)
    matches = list(rank_matches(query, keys))
    if not matches:
        return ""
    (kind, best), *others = matches
    is_series = len(volumes) > 1
    if kind == "character":
        sections = [
            format_profile(volume, best, is_series)
            for volume in volumes
            if any(character.id == best for character in volume.characters)
        ]
    else:
        sections = [
            format_place_profile(volume, place_names[best], entities, is_series)
            for volume in volumes
            if (entities := _group_places(volume).get(best))
        ]
    characters, descriptions = {c.id: c for c in overview.characters}, build_descriptions(overview)

    def format_match(match: Match) -> str:
        kind, key = match
        name, count, description = (
            (characters[key].name, characters[key].mentions, descriptions[key])
            if kind == "character"
            else (place_names[key], len(places[key]), "a place")
        )
        label = f"{name} ({format_count(count, 'mention')})"
        return wrap_text(f"{label}: {description}" if description else label, 2)

    if others:
        sections.append("\n".join([f'"{query}" also matches', *map(format_match, others)]))
    return "\n\n".join(sections)


def list_names(summary: Summary) -> Iterator[str]:
    """Yield every name of the characters and places of `summary`."""
    yield from (name for c in summary.characters for name in (c.name, *c.aliases))
    yield from (_get_text(summary, entities[0]) for entities in _group_places(summary).values())


def _group_places(summary: Summary) -> dict[str, list[Entity]]:
    """Return the mentions of each place in `summary` by search key, the most mentioned first."""
    places = defaultdict(list)
    for entity in summary.entities:
        if entity.type == "LOC" and (key := compute_search_key(_get_text(summary, entity))):
            places[key].append(entity)
    return dict(sorted(places.items(), key=lambda place: -len(place[1])))


def _get_text(summary: Summary, entity: Entity) -> str:
    return format_book_text(summary.text[entity.start : entity.end], summary.language)
