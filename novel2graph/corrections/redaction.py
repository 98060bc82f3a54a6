"""Removal of hidden characters' names from the text that outputs quote."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from typing import Any

from novel2graph.languages.language import load_language
from novel2graph.lookup import normalise_name
from novel2graph.model import TRAIT_PREFIX, Character, Summary
from novel2graph.series.remapping import remap_ids

TEXT_MASK = "█"  # One for each character of a name, so that offsets stay valid.
TITLE_MASK = "—"


def hide_characters(summary: Summary, ids: Collection[str], other_names: Iterable[str]) -> Summary:
    """Return `summary` without the characters `ids`, and with their names and `other_names` masked.

    An occurrence that is, or lies inside, a visible character's name is kept.
    """
    aliases = [alias for c in summary.characters if c.id in ids for alias in c.aliases]
    hidden_names = {*aliases, *other_names, *_find_name_parts(summary, aliases)}
    text = list(summary.text)
    for entity in summary.entities:
        if entity.character in ids:
            text[entity.start : entity.end] = _mask_name(summary.text[entity.start : entity.end])
    summary = remap_ids(summary, dict.fromkeys(ids))
    if not hidden_names:
        return summary
    hidden_pattern = _compile_names(hidden_names)
    aliases = [alias for character in summary.characters for alias in character.aliases]
    visible_names = set(filter(hidden_pattern.search, aliases))
    visible_keys = set(map(normalise_name, visible_names))
    pattern = _compile_names(hidden_names | visible_names)

    def redact_text(text: str, mask: Callable[[str], str] = lambda _: TITLE_MASK) -> str:
        return pattern.sub(
            lambda m: m[0] if normalise_name(m[0]) in visible_keys else mask(m[0]), text
        )

    up_to = summary.up_to
    if up_to and up_to.chapter:
        up_to = replace(up_to, chapter=redact_text(up_to.chapter))
    if up_to and up_to.phrase:
        up_to = replace(up_to, phrase=redact_text(up_to.phrase))
    hidden_keys = set(map(normalise_name, hidden_names))

    def redact_character(character: Character) -> Character:
        traits = tuple(t for t in character.traits if normalise_name(t) not in hidden_keys)
        hidden_claims = {TRAIT_PREFIX + trait for trait in character.traits if trait not in traits}
        if redact_text(character.occupation) != character.occupation:
            character = replace(character, occupation="")
            hidden_claims.add("occupation")
        evidence = {
            claim: e for claim, e in character.evidence.items() if claim not in hidden_claims
        }
        description = redact_text(character.description) if "description" in evidence else ""
        return replace(character, traits=traits, description=description, evidence=evidence)

    def redact_table(table: dict[str, Any]) -> dict[str, Any]:
        return {k: redact_text(str(v)) if k == "description" else v for k, v in table.items()}

    return replace(
        summary,
        text=redact_text("".join(text), _mask_name),
        chapters=tuple(replace(c, title=redact_text(c.title)) for c in summary.chapters),
        characters=tuple(map(redact_character, summary.characters)),
        up_to=up_to,
        corrections={k: tuple(map(redact_table, v)) for k, v in summary.corrections.items()},
    )


def _find_name_parts(summary: Summary, aliases: Iterable[str]) -> set[str]:
    """Return the words of `aliases` that are neither titles nor ordinary words of the text."""
    rules = load_language(summary.language).names
    parts = {
        part
        for alias in aliases
        for part in (*alias.split(), rules.parse_name(alias).given)
        if part in alias and len(part.rstrip(".")) > 1 and not part.islower()
    }
    lowercase_words = set(re.findall(r"[^\W\d_]+", summary.text)) if parts else set()
    lowercase_words = {word for word in lowercase_words if word.islower()} | {"the"}
    return {part for part in parts if part.lower() not in lowercase_words | rules.titles}


def _compile_names(names: Iterable[str]) -> re.Pattern[str]:
    """Return a pattern for the longest of `names`, as written, capitalised or in upper case."""
    variants = {v for name in names for v in (name, name.upper(), name[0].upper() + name[1:])}
    alternatives = (
        r"\s+".join(map(re.escape, variant.split())).replace(r"\.", r"\.?").replace("'", "['’]")
        for variant in sorted(variants, key=lambda variant: (-len(variant), variant))
    )
    # Chinese has no word boundaries. A plural such as "the Cranes" matches too.
    letter = "[A-Za-zÀ-ÖØ-öø-ɏ]"
    return re.compile(rf"(?<!{letter})(?:{'|'.join(alternatives)})(?=s?(?!{letter}))")


def _mask_name(name: str) -> str:
    return re.sub(r"[^\n]", TEXT_MASK, name)
