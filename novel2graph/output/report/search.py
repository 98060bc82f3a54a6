"""The search keys that the report embeds, so that `lookup` alone has the rules."""

from collections.abc import Sequence
from dataclasses import replace

from novel2graph.lookup import PREFIX_RANK, SearchKeys, build_search_keys
from novel2graph.model import Summary
from novel2graph.output.report.volume import Data
from novel2graph.series.overview import combine_volumes


def add_search_data(data: Data, summary: Summary, earlier: Sequence[Summary] = ()) -> None:
    """Add keys to the people of `summary` in `data`, and list those only in `earlier` books."""
    volumes = [
        replace(volume, entities=(), references=(), quotes=(), text="")
        for volume in (*earlier, summary)
    ]
    keys = build_search_keys(combine_volumes(volumes) if earlier else summary)
    for person in data["volumes"][0]["people"]:
        person["keys"] = _group_by_rank(keys.pop(person["id"]))
    data["earlierPeople"] = [
        {
            "name": character.name,
            "gender": character.gender,
            "sentiment": character.sentiment,
            "description": character.description,
            "bookTitle": volume.title,
            "keys": _group_by_rank(keys.pop(character.id)),
        }
        for volume in reversed(earlier)
        for character in volume.characters
        if character.id in keys
    ]


def _group_by_rank(keys: SearchKeys) -> list[list[str]]:
    return [[key for key in sorted(keys) if keys[key] == rank] for rank in range(PREFIX_RANK)]
