"""JSON serialisation of a `Summary`. docs/result.md describes every key."""

import json
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import msgspec

from novel2graph.errors import BookError
from novel2graph.model import Entity, Quote, SkippedRange, Summary

FORMAT = 1
_KEYS = (
    "title", "author", "language", "traditional", "engines", "up_to", "chapters", "skipped",
    "characters", "relations", "entities", "references", "quotes", "corrections",
)  # fmt: skip
_SPAN_KEYS = ("entities", "references", "quotes")


class _Header(msgspec.Struct):
    format: int


class _SkippedRanges(msgspec.Struct):
    """The `skipped` key, whose items are objects in JSON and tuples in a `Summary`."""

    skipped: tuple[dict[str, Any], ...] = ()


def to_json(summary: Summary) -> bytes:
    """Return `summary` as JSON without its text, one record a line so that diff can compare two."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode

    def format_value(value: Any) -> str:
        if value and isinstance(value, list):
            return "[\n    " + ",\n    ".join(map(encode, value)) + "\n  ]"
        return encode(value)

    document = to_dict(replace(summary, entities=(), references=(), quotes=()))
    values = {key: format_value(value) for key, value in document.items()}
    for key in _SPAN_KEYS:
        if records := getattr(summary, key):
            values[key] = _format_spans(records)
    lines = (f'  "{key}": {value}' for key, value in values.items())
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode(errors="backslashreplace")


def _format_spans(records: Sequence[Entity | Quote]) -> str:
    """Return `records` as a JSON array with one on each line. It is faster than `json`."""
    compact = msgspec.json.encode(records, enc_hook=_convert_numpy_scalar)
    line = msgspec.json.format(compact, indent=0).decode()
    return "[\n    " + line[1:-1].replace('}, {"start"', '},\n    {"start"') + "\n  ]"


def to_dict(summary: Summary) -> dict[str, Any]:
    """Return the JSON document of `summary` as built-in types."""
    document = {key: getattr(summary, key) for key in _KEYS}
    document["skipped"] = [skipped._asdict() for skipped in summary.skipped]
    lists = {key: list(value) for key, value in document.items() if isinstance(value, tuple)}
    converted = msgspec.to_builtins(document | lists, enc_hook=_convert_numpy_scalar)
    return {"format": FORMAT, **converted}


def _convert_numpy_scalar(scalar: Any) -> Any:
    return scalar.item()


def from_json(data: bytes | str, text: str = "", name: str = "the file") -> Summary:
    """Return the summary in `data`, with `text` attached. Errors refer to the file as `name`.

    Unknown keys are ignored, so a result that a script has annotated still loads.
    """
    try:
        # Unlike msgspec.json, json accepts a byte-order mark, UTF-16 and lone surrogates.
        document = json.loads(data)
        if msgspec.convert(document, _Header).format > FORMAT:
            raise BookError(f"{name} was made by a newer novel2graph. Upgrade to read it.")
        skipped = [
            [row.get(key) for key in SkippedRange._fields]
            for row in msgspec.convert(document, _SkippedRanges).skipped
        ]
        document = {"author": None, "engines": {}, **document, "skipped": skipped, "text": text}
        summary = msgspec.convert(document, Summary)
        _check_references(summary)
    except (ValueError, RecursionError) as error:
        cause = str(error).replace(r"`str` matching regex '\\S'", "a non-blank string")
        raise BookError(
            f"{name} is not a novel2graph result: {cause}. Make it again with --format json."
        ) from error
    return summary


def _check_references(summary: Summary) -> None:
    """Raise ValueError if a character id or a chapter index in `summary` does not resolve."""
    ids = {character.id for character in summary.characters}
    chapter_count = len(summary.chapters)
    if len(ids) < len(summary.characters):
        raise ValueError("two characters share an id")
    for character in summary.characters:
        if len(character.presence) not in (0, chapter_count):
            raise ValueError(f"the presence of {character.id} does not have {chapter_count} counts")
    pairs = set()
    for relation in summary.relations:
        pair = frozenset((relation.source, relation.target))
        subject = f"the relation of {relation.source} and {relation.target}"
        if not pair <= ids:
            raise ValueError(f"{subject} names no character")
        if len(pair) < 2 or pair in pairs:
            raise ValueError(f"{subject} is not a distinct pair of characters")
        if any(episode.chapter >= chapter_count for episode in relation.episodes):
            raise ValueError(f"{subject} has an episode whose chapter index is out of range")
        pairs.add(pair)
