"""Text labels for relations and characters: "niece", "daughter of Mr. Pell; lively, witty"."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from novel2graph.languages.captions import load_captions
from novel2graph.languages.language import load_language
from novel2graph.languages.wording import WordingRules
from novel2graph.model import (
    DIRECTED_KINDS,
    TURN_PREFIX,
    Character,
    Cutoff,
    Gender,
    Kind,
    Locale,
    Relation,
    Summary,
    get_polarity,
)

MAX_ROLE_COUNT = 3
MAX_NAMES_PER_ROLE = 4
MAX_TRAIT_COUNT = 3
# Roles in descending priority: a reader asks "whose daughter?" before "whose aunt?".
KINDS_BY_PRIORITY: tuple[Kind, ...] = (
    "parent", "spouse", "sibling", "step-parent", "guardian", "lover", "former-spouse",
    "grandparent", "aunt-or-uncle", "master", "cousin", "friend", "enemy", "in-law", "relative",
)  # fmt: skip


def describe_cutoff(cutoff: Cutoff | None, language: Locale) -> str:
    """Return a label such as "Up to the end of Chapter 3" for `cutoff`, and "" for None."""
    if cutoff is None:
        return ""
    templates = load_captions(language)
    if cutoff.chapter is not None:
        is_numbered = is_bare_number(cutoff.chapter, language)
        template = templates["cut_at_number" if is_numbered else "cut_at_chapter"]
        label = template.format(chapter=cutoff.chapter)
    else:
        template = templates["cut_at_phrase" if cutoff.phrase else "cut_at_percent"]
        label = template.format(percent=f"{cutoff.percent:g}", phrase=cutoff.phrase)
    return templates["cut_in_book"].format(cutoff=label, book=cutoff.book) if cutoff.book else label


def is_bare_number(title: str, language: Locale) -> bool:
    """Return whether the chapter `title` starts with a number and no unit: "IV", "4. Ivy"."""
    numeral = load_language(language).headings.bare.fullmatch(title)
    return bool(numeral and (numeral["mark"] or not numeral["title"]))


def has_synthetic_chapters(summary: Summary) -> bool:
    """Return whether the chapters of `summary` are equal parts, whose titles are not printed."""
    template = load_language(summary.language).headings.part_title
    titles = [chapter.title for chapter in summary.chapters]
    has_headings = any(skipped.reason == "heading" for skipped in summary.skipped)
    return not has_headings and titles == [template.format(n + 1) for n in range(len(titles))]


def get_role_noun(kind: Kind, gender: Gender, is_source: bool, language: Locale) -> str:
    """Return the noun for the source or the target of a relation of `kind`.

    >>> get_role_noun("aunt-or-uncle", "female", False, "en")
    'niece'
    """
    words = load_language(language).wording.roles[kind]
    return (words.source if is_source else words.target)[gender]


def get_relation_label(
    relation: Relation, characters: Mapping[str, Character], language: Locale
) -> str:
    """Return the label of the first kind of `relation` ("sisters", "married", "father"), or ""."""
    if not relation.kinds:
        return ""
    kind = relation.kinds[0]
    gender = characters[relation.source].gender
    if kind not in DIRECTED_KINDS and gender != characters[relation.target].gender:
        gender = "unknown"
    return load_language(language).wording.roles[kind].relation[gender]


def add_descriptions(summary: Summary) -> Summary:
    """Return `summary` with the `description` of each character derived from its final labels."""
    descriptions = build_descriptions(summary)
    characters = (replace(c, description=descriptions[c.id]) for c in summary.characters)
    return replace(summary, characters=tuple(characters))


def build_descriptions(summary: Summary) -> dict[str, str]:
    """Return the occupation and roles of each character in `summary` by id.

    Examples: "a clergyman, cousin of Ivy", or "".
    """
    rules = load_language(summary.locale).wording
    characters = {character.id: character for character in summary.characters}
    relations_by_id = defaultdict(list)
    for relation in summary.relations:
        if relation.kinds:
            relations_by_id[relation.source].append(relation)
            relations_by_id[relation.target].append(relation)

    def build_description(character: Character) -> str:
        if "description" in character.evidence:  # A correction gave it.
            return character.description
        parts = [rules.narrator if character.narrator else "", character.occupation]
        roles = [
            (role, ids)
            for role, ids in _group_by_role(relations_by_id[character.id], character.id)
            # "Widow of Mr. Pell" already says "wife of Mr. Pell".
            if not all(characters[id_].name in character.occupation for id_ in ids)
        ]
        for (kind, is_source), other_ids in roles[:MAX_ROLE_COUNT]:
            other_ids.sort(key=lambda other_id: -characters[other_id].mentions)
            names = list(dict.fromkeys(characters[id_].name for id_ in other_ids))[
                :MAX_NAMES_PER_ROLE
            ]
            role = get_role_noun(kind, character.gender, is_source, summary.locale)
            parts.append(rules.role_template.format(role=role, names=_join_names(names, rules)))
        return rules.comma.join(filter(None, parts))

    return {character.id: build_description(character) for character in summary.characters}


def describe_characters(summary: Summary) -> dict[str, str]:
    """Return the description and traits of each character in `summary` by id.

    Examples: "sister of Ivy; lively", or "".
    """
    rules, descriptions = load_language(summary.locale).wording, build_descriptions(summary)
    return {
        c.id: c.description
        if "description" in c.evidence
        else rules.semicolon.join(
            filter(None, [descriptions[c.id], rules.comma.join(c.traits[:MAX_TRAIT_COUNT])])
        )
        for c in summary.characters
    }


def describe_turns(summary: Summary, relation: Relation, language: Locale) -> dict[str, str]:
    """Return a label for each turn of `relation` by evidence key: "Turns warm in Chapter 4"."""
    labels = {}
    for episode in relation.episodes:
        claim, polarity = f"{TURN_PREFIX}{episode.chapter}", get_polarity(episode.sentiment)
        if polarity and claim in relation.evidence:
            template = load_captions(language)["turns_warm" if polarity > 0 else "turns_hostile"]
            labels[claim] = template.format(chapter=summary.chapters[episode.chapter].title)
    return labels


def _group_by_role(
    relations: Sequence[Relation], character_id: str
) -> list[tuple[tuple[Kind, bool], list[str]]]:
    """Return each role of `character_id` with the other characters' ids, by descending priority."""
    roles: dict[tuple[Kind, bool], list[str]] = {}
    for relation in relations:
        if relation.kinds and character_id in (relation.source, relation.target):
            kind, is_source = relation.kinds[0], relation.source == character_id
            other_id = relation.target if is_source else relation.source
            roles.setdefault((kind, is_source and kind in DIRECTED_KINDS), []).append(other_id)
    return sorted(roles.items(), key=lambda role: (KINDS_BY_PRIORITY.index(role[0][0]), role[0][1]))


def _join_names(names: Sequence[str], rules: WordingRules) -> str:
    *first, last = names
    return rules.list_comma.join(first) + rules.last_comma + last if first else last
