"""The cast file template that `novel2graph cast` writes. Unedited, it changes nothing."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence

from novel2graph.corrections.parsing import FORMAT
from novel2graph.lookup import CharacterIndex
from novel2graph.model import Character, Relation, Summary, get_polarity

_SENTIMENTS = {1: "positive", 0: "neutral", -1: "negative"}
_CHECKSUM_PREFIX = "# While this file is unedited, `novel2graph cast` may replace it. Checksum: "
_GUIDE = """\
# Corrections for novel2graph. Use them with: novel2graph BOOK --cast THIS-FILE
#
# A line that starts with # does nothing. To correct someone, add lines under their name:
#
#   merge = ["Lizzy", "Eliza"]   these characters are the same person
#   split = ["Miss Pell"]        this name is someone else's, who gets a place of their own
#   aliases = ["Miss Pell"]      this name is theirs, whoever was given it
#   split-from = "Ivy"           with chapters = [17, 34]: there, Ivy's names mean this person
#   description = "the ferryman" say who they are
#   rename = "Ivy Pell"          show this name
#   hide = true                  leave them out
#   gender = "female"            or "male", "nonbinary", "unknown"
#   sentiment = "negative"       or "positive", "neutral", or a number from -1 to 1
#   narrator = true              the book's "I"
#   book = "Title"               correct them in this book only
#   revealed-in = 12             keep this correction from an --up-to before chapter 12
#
# For someone who was missed, write a new [[character]] with their name and add = true.
"""
_RELATIONS_GUIDE = """
# To correct a tie, remove the # from its lines or write a new one. The kinds are spouse, sibling,
# former-spouse, cousin, in-law, relative, lover, friend and enemy; and parent, step-parent,
# grandparent, aunt-or-uncle, guardian and master, which say what the first person is to the second.
# kinds = [] means none of these. A tie also takes a sentiment, hide = true or show = true.
#
# [[relation]]
# between = ["Owen Pell", "Ivy Pell"]
# kinds = ["parent"]
"""


def render_template(summaries: Sequence[Summary]) -> bytes:
    """Return the template for `summaries`, each of an unrelated book or a whole series."""
    lines = [_GUIDE, f"format = {FORMAT}"]
    for summary in summaries:
        index = CharacterIndex(summary.characters)
        identifiers = {c.id: _choose_identifier(c, index) for c in summary.characters}
        lines.append(f"\n# ==== {_collapse_whitespace(summary.title)} ====")
        for character in summary.characters:
            lines += _format_character(character, identifiers[character.id])
        lines.append(_RELATIONS_GUIDE.rstrip())
        for relation in summary.relations:
            lines += _format_relation(
                relation, identifiers[relation.source], identifiers[relation.target]
            )
    body = ("\n".join(lines) + "\n\n").encode(errors="replace")
    return body + _format_checksum(body)


def is_unedited(data: bytes) -> bool:
    body = data.rpartition(_CHECKSUM_PREFIX.encode())[0]
    return not data or data == body + _format_checksum(body)


def _format_checksum(body: bytes) -> bytes:
    return f"{_CHECKSUM_PREFIX}{hashlib.sha256(body).hexdigest()[:12]}\n".encode()


def _choose_identifier(character: Character, index: CharacterIndex) -> str:
    """Return the name of `character`, or its id if that name resolves to another character."""
    return character.name if index.find_id(character.name) == character.id else character.id


def _format_character(character: Character, identifier: str) -> Iterator[str]:
    alias_counts = ", ".join(f"{alias} ({count})" for alias, count in character.aliases.items())
    yield f"\n[[character]]\nname = {_format_toml_value(identifier)}"
    yield f"# Found as: {_collapse_whitespace(alias_counts) or 'the narrator, never named'}"
    yield f'# gender = "{character.gender}"'
    yield f'# sentiment = "{_SENTIMENTS[get_polarity(character.sentiment)]}"'
    if character.narrator:
        yield "# narrator = true"


def _format_relation(relation: Relation, source: str, target: str) -> Iterator[str]:
    if relation.kinds:
        yield f"\n# [[relation]]\n# between = {_format_toml_value([source, target])}"
        yield f"# kinds = {_format_toml_value(relation.kinds)}"


def _format_toml_value(value: str | Sequence[str]) -> str:
    """Return `value` as TOML, whose strings and arrays are JSON's except for the DEL character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _collapse_whitespace(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)
