"""Serialisation of corrections, the inverse of `parsing`."""

from dataclasses import MISSING, fields
from typing import Any

import msgspec

from novel2graph.corrections.parsing import FORMAT
from novel2graph.corrections.records import Corrections, Fix
from novel2graph.model import CorrectionTables


def format_toml(corrections: Corrections) -> str:
    """Return the cast file that `parse_toml` reads as `corrections`."""
    import tomli_w

    # One call for each table, as tomli_w would write short tables inline.
    tables = (
        f"\n[[{heading}]]\n{_join_array_lines(tomli_w.dumps(table, indent=0))}"
        for heading, section in build_tables(corrections).items()
        for table in section
    )
    return tomli_w.dumps({"format": FORMAT}) + "".join(tables)


def build_tables(corrections: Corrections) -> CorrectionTables:
    """Return the tables of the cast file for `corrections`, by heading, as JSON types."""
    sections = {"character": corrections.characters, "relation": corrections.relations}
    return {key: tuple(map(_build_table, fixes)) for key, fixes in sections.items() if fixes}


def _join_array_lines(toml: str) -> str:
    """Return `toml` with each array on one line. Its strings must have no raw line break."""
    return toml.replace("[\n", "[").replace(",\n]", "]").replace(",\n", ", ")


def _build_table(fix: Fix) -> dict[str, Any]:
    values = {
        field.name.replace("_", "-"): getattr(fix, field.name)
        for field in sorted(fields(fix), key=lambda field: bool(field.kw_only))
        if field.compare and (field.default is MISSING or getattr(fix, field.name) != field.default)
    }
    if "revealed-in" in values:
        values["revealed-in"] = _format_position(values["revealed-in"])
    if "chapters" in values:
        values["chapters"] = list(map(_format_position, values["chapters"]))
    table: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(values))
    return table


def _format_position(position: str) -> int | str:
    return int(position) if position.isascii() and position.isdecimal() else position
