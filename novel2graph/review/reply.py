"""The reply's records and JSON schema, and its extraction from a model's text."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from novel2graph.model import Kind

MAX_CHANGES_PER_LIST = 150
_STRING_ENUM = Meta(extra_json_schema={"type": "string"})  # Strict mode needs each value's type.


class Change(msgspec.Struct, frozen=True):
    """A claim about the character labels `who`, and its passage numbers and words from one."""

    who: tuple[str, ...]
    passages: tuple[int, ...]
    quote: str


class Merge(Change, frozen=True):
    pass


class Split(Change, frozen=True):
    names: tuple[str, ...]


class Removal(Change, frozen=True):
    pass


class Addition(Change, frozen=True):
    name: str


class Renaming(Change, frozen=True):
    name: str


class GenderChange(Change, frozen=True):
    gender: Annotated[Literal["female", "male", "nonbinary"], _STRING_ENUM]


class RelationChange(Change, frozen=True):
    kinds: tuple[Annotated[Kind, _STRING_ENUM], ...]


class ColourChange(Change, frozen=True):
    colour: Annotated[Literal["positive", "negative", "neutral"], _STRING_ENUM]


class Description(Change, frozen=True):
    text: str


CHANGE_TYPES: Mapping[str, type[Change]] = {
    "merges": Merge,
    "splits": Split,
    "noncharacters": Removal,
    "missing": Addition,
    "names": Renaming,
    "genders": GenderChange,
    "relations": RelationChange,
    "colours": ColourChange,
    "descriptions": Description,
}
_OBJECT_START = re.compile(r'\{\s*"')
# Word processors curl the marks around keys and values, and models leave trailing commas.
_CURLED_DELIMITER = re.compile(r"(?<=[{\[,:])(\s*)[“”]|[“”](?=\s*[:,\]}])")
_TRAILING_COMMA = re.compile(r",(?=\s*[\]}])")
_MAX_PARSE_ATTEMPTS = 2000  # Each may read to the end of the text.

type Reply = dict[str, Any]


def build_schema(prompt_id: str, has_descriptions: bool) -> dict[str, Any]:
    """Return the JSON schema of a reply to `prompt_id`, valid in the chat API's strict mode."""
    properties: dict[str, Any] = {"id": {"type": "string", "enum": [prompt_id]}}
    for key, change_type in CHANGE_TYPES.items():
        if has_descriptions or change_type is not Description:
            entry = msgspec.json.schema(change_type)["$defs"][change_type.__name__]
            for name in ("who", "passages"):
                entry["properties"][name] |= {"maxItems": 8}
            items = _build_object_schema(entry["properties"])
            properties[key] = {"type": "array", "items": items, "maxItems": MAX_CHANGES_PER_LIST}
    return _build_object_schema(properties)


def find_replies(text: str) -> list[Reply]:
    """Return the JSON objects in `text` that have the keys of a reply, in order."""
    text = text.replace("\xa0", " ").replace("\u200b", "")
    repaired = _TRAILING_COMMA.sub("", _CURLED_DELIMITER.sub(r'\1"', text))
    # The repair can corrupt valid JSON, so it is used only if it yields more objects.
    return max((list(_decode_objects(each)) for each in dict.fromkeys([text, repaired])), key=len)


def parse_changes(reply: Reply) -> list[Change | None]:
    """Return each entry of `reply` as a record, or as None if it does not match the schema."""
    changes: list[Change | None] = []
    for key, change_type in CHANGE_TYPES.items():
        for entry in reply.get(key) or ():
            if isinstance(entry, dict) and isinstance(entry.get("who"), str):
                entry = entry | {"who": [entry["who"]]}
            try:
                changes.append(msgspec.convert(entry, change_type, strict=False))
            except msgspec.ValidationError, UnicodeError:
                changes.append(None)
    return changes


def _build_object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _decode_objects(text: str) -> Iterator[Reply]:
    decoder, offset = json.JSONDecoder(strict=False), 0
    for _ in range(_MAX_PARSE_ATTEMPTS):
        if not (match := _OBJECT_START.search(text, offset)):
            return
        try:
            reply, end = decoder.raw_decode(text, match.start())
        except ValueError, RecursionError:
            reply, end = {}, 0
        sections = [reply[key] for key in CHANGE_TYPES if key in reply]
        if sections and all(isinstance(section, list | None) for section in sections):
            yield reply
            offset = end
        else:
            offset = match.end()  # A reply may be nested in it.
