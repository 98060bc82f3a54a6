"""Volumes built from a book's annotation and a search of its text, with no pipeline run."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from novel2graph.model import KINDS, Character, Gender, Kind, Relation, Summary
from novel2graph.training.annotations import Annotation, split_names
from novel2graph.training.families import derive_relations

SECTION_COUNT = 20
MAX_COOCCURRENCE_DISTANCE = 300  # Characters of text between two names.
MENTIONS_PER_NAME = 2  # Pronouns add about as many mentions as there are names.
NARRATOR_MENTION_SHARE = 0.5  # The narrator's "I", relative to all other mentions.
GENDERS: Mapping[str, Gender] = {"f": "female", "m": "male"}


class Volume(NamedTuple):
    """`people` has the true identity of each character of `summary` that has a known one, by id."""

    summary: Summary
    people: Mapping[str, str]


class Section(NamedTuple):
    """The counts of each (person, alias), and of each co-occurring pair of people."""

    alias_counts: Counter[tuple[str, str]]
    pair_counts: Counter[frozenset[str]]


class AnnotatedNovel(NamedTuple):
    annotation: Annotation
    sections: list[Section]
    relations: list[Relation]  # The annotated kinds, with no weight.


@dataclass
class DraftVolume:
    """A mutable volume. `people` is as in `Volume`."""

    characters: dict[str, Character] = field(default_factory=dict)
    relations: dict[frozenset[str], Relation] = field(default_factory=dict)
    people: dict[str, str] = field(default_factory=dict)

    def set_aliases(self, id_: str, aliases: Mapping[str, int]) -> None:
        if id_ in self.characters:
            self.characters[id_] = replace(self.characters[id_], aliases=aliases)

    def replace_word(self, id_: str, word: str, replacement: str) -> None:
        if id_ in self.characters and word and replacement:
            self.set_aliases(id_, replace_word(self.characters[id_].aliases, word, replacement))

    def set_kind(self, source: str, kind: Kind, target: str) -> None:
        key = frozenset((source, target))
        weight = self.relations[key].weight if key in self.relations else 0
        self.relations[key] = Relation(source, target, weight, kinds=(kind,))

    def to_volume(self) -> Volume:
        characters = sorted(self.characters.values(), key=lambda c: -c.mentions)
        ids = self.characters.keys()
        relations = [r for key, r in self.relations.items() if len(key) == 2 and key <= ids]
        relations.sort(key=lambda relation: -relation.weight)
        summary = Summary("", None, "en", {}, (), tuple(characters), tuple(relations), (), ())
        return Volume(summary, self.people)


def count_annotated_names(annotation: Annotation, corpus: Path) -> AnnotatedNovel:
    """Return the counts of the proper names of `annotation` in equal sections of its book."""
    text = annotation.find_book(corpus).read_text(encoding="utf-8", errors="replace")
    text = " ".join(text.replace("’", "'").split())
    minor_names = split_names(annotation.table.get("minor_characters", ""))
    people = {name: f"minor/{name}" for name in minor_names} | {
        name.removeprefix("the "): person
        for person, names in reversed(annotation.names.items())
        for name in names
        if not name.islower()
    }
    pattern = "|".join(map(re.escape, sorted(people, key=len, reverse=True)))
    sections = [Section(Counter(), Counter()) for _ in range(SECTION_COUNT)]
    previous_person, previous_end = "", 0
    for match in re.finditer(rf"(?:{pattern})(?!\w)", text):
        section, person = sections[match.start() * SECTION_COUNT // len(text)], people[match[0]]
        section.alias_counts[person, match[0]] += 1
        if match.start() - previous_end <= MAX_COOCCURRENCE_DISTANCE:
            section.pair_counts[frozenset((previous_person, person))] += 1
        previous_person, previous_end = person, match.end()
    pairs = derive_relations([annotation.table.get("relations", {})])
    relations = {
        frozenset(pair): Relation(*pair, 0, kinds=(kind,))
        for kind in reversed(KINDS)
        for pair in sorted(pairs[kind])
    }
    return AnnotatedNovel(annotation, sections, list(relations.values()))


def build_draft(
    novel: AnnotatedNovel, section_indices: range, max_size: int, prefix: str = ""
) -> DraftVolume:
    """Return the `max_size` most mentioned people of some sections, with `prefix` on their ids."""
    table = novel.annotation.table
    narrators = table.get("narrator", "").split()
    aliases = {person: Counter[str]() for person in narrators}
    pair_counts = Counter[frozenset[str]]()
    for section in (novel.sections[index] for index in section_indices):
        pair_counts.update(section.pair_counts)
        for (person, alias), count in section.alias_counts.items():
            aliases.setdefault(person, Counter())[alias] += count
    mentions = Counter({p: MENTIONS_PER_NAME * counts.total() for p, counts in aliases.items()})
    for person in narrators:
        mentions[person] += int(NARRATOR_MENTION_SHARE * mentions.total() / len(narrators))
    draft = DraftVolume()
    for person, count in mentions.most_common(max_size):
        id_, row = prefix + person, table["characters"].get(person, "")
        gender, is_narrator = GENDERS.get(row[:1], "unknown"), person in narrators
        draft.characters[id_] = Character(
            id_, id_, aliases[person], count, gender, None, is_narrator
        )
        draft.people[id_] = id_
    for pair, count in pair_counts.items():
        if len(ids := frozenset(prefix + p for p in pair)) == 2 and ids <= draft.people.keys():
            source, target = sorted(ids)
            draft.relations[ids] = Relation(source, target, count)
    for relation in novel.relations:
        source, target = prefix + relation.source, prefix + relation.target
        if source in draft.people and target in draft.people:
            draft.set_kind(source, relation.kinds[0], target)
    return draft


def replace_word(aliases: Mapping[str, int], word: str, replacement: str) -> dict[str, int]:
    """Return `aliases` with `replacement` for each whole-word occurrence of `word`."""
    pattern = re.compile(rf"(?i)\b{re.escape(word)}\b\.?")
    replaced = Counter[str]()
    for alias, count in aliases.items():
        replaced[pattern.sub(lambda _: replacement.title(), alias)] += count
    return dict(replaced)
