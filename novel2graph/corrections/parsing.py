"""Parsing of a cast file, which is TOML or a plain list of names."""

import re
import tomllib
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from novel2graph.corrections.name_lists import parse_list
from novel2graph.corrections.records import (
    CharacterFix,
    Corrections,
    RelationFix,
    layer_corrections,
)
from novel2graph.errors import UsageError
from novel2graph.files import decode_bytes
from novel2graph.lookup import format_suggestion, normalise_name
from novel2graph.model import Gender, Kind, Span

FORMAT = 1
SENTIMENT_WORDS = {"positive": 0.8, "negative": -0.8, "neutral": 0.0}


def read_corrections(path: Path) -> Corrections:
    """Return the corrections in the file at `path`. Raises UsageError if it is invalid."""
    try:
        text = unicodedata.normalize("NFC", decode_bytes(path.read_bytes())).replace("\xa0", " ")
    except OSError as error:
        raise UsageError(
            f"--cast {path}: {error.strerror}. `novel2graph cast BOOK` writes a starting file."
        ) from error
    except UnicodeError as error:
        raise UsageError(f"--cast {path}: it is not text. Save it as plain text.") from error
    try:
        # A table header also marks TOML, since Notepad saves "cast.toml" as "cast.toml.txt".
        if path.suffix.lower() == ".toml" or re.search(r"^\s*\[\[", text, re.MULTILINE):
            return parse_toml(text)
        return parse_list(text)
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from error


def parse_toml(text: str) -> Corrections:
    """Return the corrections in `text`. Raises ValueError, naming the invalid table and key."""
    try:
        document = tomllib.loads("\n".join(text.splitlines()))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ValueError(
            f'{error}. Write each line as key = "value", once a table, with straight quotes.'
        ) from error
    version = document.pop("format", FORMAT)
    if str(version) != str(FORMAT):
        raise ValueError(
            f"format {version} is not known here. Upgrade, or write format = {FORMAT}."
        )
    return layer_corrections(parse_tables(document))


def parse_tables(document: Mapping[str, Any]) -> Corrections:
    """Return the corrections in `document`, such as `Summary.corrections`. Raises ValueError."""
    tables = _parse_fields(
        document, {"character": _parse_table_array, "relation": _parse_table_array}
    )
    characters = [
        CharacterFix(**_parse_table(table, f"[[character]] {number}", "name", _CHARACTER_KEYS))
        for number, table in enumerate(tables.get("character", ()), 1)
    ]
    relations = [
        RelationFix(**_parse_table(table, f"[[relation]] {number}", "between", _RELATION_KEYS))
        for number, table in enumerate(tables.get("relation", ()), 1)
    ]
    return Corrections(tuple(fix for fix in characters if not fix.is_empty), tuple(relations))


Parsers = Mapping[str, Callable[[Any], Any]]


def _parse_table(
    table: dict[str, Any], location: str, required_key: str, parsers: Parsers
) -> dict[str, Any]:
    try:
        fields = _parse_fields(table, parsers)
        _check_fields(fields)
    except ValueError as error:
        raise ValueError(f"{location} ({table.get(required_key, 'unnamed')}): {error}") from error
    if required_key not in fields:
        raise ValueError(
            f"{location} does not say who is meant. Add a line with {required_key} = ..."
        )
    return fields


def _parse_fields(table: Mapping[str, Any], parsers: Parsers) -> dict[str, Any]:
    fields = {}
    for key, value in table.items():
        _parse_choice(key, list(parsers), "a key here")
        try:
            fields[key.replace("-", "_")] = parsers[key](value)
        except ValueError as error:
            raise ValueError(f"{key}: {error}") from error
    return fields


def _check_fields(fields: Mapping[str, Any]) -> None:
    """Raise ValueError if the values in `fields` contradict each other."""
    if ("split_from" in fields) != ("chapters" in fields):
        raise ValueError('write both split-from = "Name" and chapters = [first, last].')
    if normalise_name(fields.get("split_from", "")) == normalise_name(fields.get("name", "?")):
        raise ValueError("name equals split-from. Give the namesake a name of their own.")
    if fields.get("hide") and fields.get("show"):
        raise ValueError("hide and show are both true. Remove one.")


def _parse_choice(value: Any, choices: Sequence[str], description: str) -> Any:
    if value not in choices:
        advice = format_suggestion(str(value), choices) or f" Use {', '.join(choices)}."
        raise ValueError(f'"{value}" is not {description}.{advice}')
    return value


def _parse_table_array(value: Any) -> Any:
    if not isinstance(value, list | tuple) or not all(isinstance(table, dict) for table in value):
        raise ValueError("start each one with its heading in double square brackets.")
    return value


def _parse_name(value: Any) -> str:
    if not isinstance(value, str) or not normalise_name(value):
        raise ValueError(f"{value!r} is not a name. Write one name in quotes.")
    return " ".join(value.split())


def _parse_names(value: Any) -> tuple[str, ...]:
    return tuple(map(_parse_name, value if isinstance(value, list) else [value]))


def _parse_pair(value: Any) -> tuple[str, ...]:
    names = _parse_names(value)
    if len(names) != 2 or normalise_name(names[0]) == normalise_name(names[1]):
        raise ValueError('give two people, as in ["Ann", "Tom"].')
    return names


def _parse_boolean(value: Any) -> bool:
    if not isinstance(value, bool):
        raise ValueError("write true or false, without quotes.")
    return value


def _parse_position(value: Any) -> str:
    is_percentage = isinstance(value, str) and re.fullmatch(r"(100|\d\d?(\.\d+)?) ?%", value)
    is_title = isinstance(value, str) and any(map(str.isalpha, value))
    if not (is_percentage or is_title) and (type(value) is not int or value < 1):
        raise ValueError('write a chapter\'s number without quotes, or a percentage like "40%".')
    return str(value)


def _parse_chapters(value: Any) -> tuple[str, str]:
    bounds = value if isinstance(value, list) else [value]
    is_valid = all(type(b) is int or (type(b) is str and b.strip()) for b in bounds)
    numbers = [bound for bound in bounds if type(bound) is int]
    if not is_valid or len(bounds) not in (1, 2) or numbers != sorted(map(abs, numbers)):
        raise ValueError("give the first and last chapter's number or title, as in [17, 34].")
    return str(bounds[0]).strip(), str(bounds[-1]).strip()


def _parse_passages(value: Any) -> tuple[Span, ...]:
    if not isinstance(value, list) or not all(
        isinstance(pair, list) and list(map(type, pair)) == [int, int] and 0 <= pair[0] < pair[1]
        for pair in value
    ):
        raise ValueError("give the start and end offset of each, as in [[120, 245]].")
    return tuple(Span(*pair) for pair in value)


def _parse_text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError(f"{value!r} is not text. Write it in quotes.")
    return " ".join(value.split())


def _parse_sentiment(value: Any) -> float:
    if type(value) not in (int, float):
        return SENTIMENT_WORDS[_parse_choice(value, list(SENTIMENT_WORDS), "a sentiment")]
    if not -1 <= value <= 1:
        raise ValueError(f"{value} is out of range. Use a number from -1 to 1.")
    return float(value)


def _parse_kinds(value: Any) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(_parse_choice(kind, get_args(Kind), "a kind") for kind in _parse_names(value))
    )


_SHARED_KEYS: Parsers = {
    "sentiment": _parse_sentiment,
    "book": _parse_names,
    "revealed-in": _parse_position,
    "hide": _parse_boolean,
    "passages": _parse_passages,
    "reviewer": _parse_text,
}
_RELATION_KEYS: Parsers = {
    "between": _parse_pair,
    "kinds": _parse_kinds,
    "show": _parse_boolean,
    **_SHARED_KEYS,
}
_CHARACTER_KEYS: Parsers = {
    "name": _parse_name,
    "merge": _parse_names,
    "aliases": _parse_names,
    "split": _parse_names,
    "split-from": _parse_name,
    "chapters": _parse_chapters,
    "distinct": _parse_names,
    "rename": _parse_name,
    "description": _parse_text,
    "add": _parse_boolean,
    "gender": lambda value: _parse_choice(value, get_args(Gender), "a gender"),
    "narrator": _parse_boolean,
    "newcomer": _parse_boolean,
    **_SHARED_KEYS,
}
