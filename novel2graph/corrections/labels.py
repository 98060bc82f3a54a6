"""Label corrections, which are applied last, to a summary that is linked to its series."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from novel2graph.corrections.applied import select_applied
from novel2graph.corrections.digests import compute_name_digest, resolve_digests
from novel2graph.corrections.parsing import parse_tables
from novel2graph.corrections.records import (
    CharacterFix,
    Corrections,
    RelationFix,
    layer_corrections,
)
from novel2graph.corrections.redaction import hide_characters
from novel2graph.corrections.relations import correct_relations
from novel2graph.corrections.spoilers import TextRead
from novel2graph.corrections.writing import build_tables
from novel2graph.lookup import CharacterIndex, format_suggestion, normalise_name
from novel2graph.model import Character, Evidence, Summary
from novel2graph.series.linker import LinkHints, Series
from novel2graph.series.remapping import remap_ids

MAX_WARNING_COUNT = 10
MAX_SEEN_NAME_COUNT = 20_000  # Names kept for suggestions, to bound the memory of a corpus run.


class Corrector:
    """Applies one cast file to the books of a run, and records the names that match none.

    With `spoiler_safe`, a `rename` or `description` is withheld until its names have been read.
    """

    def __init__(self, corrections: Corrections, spoiler_safe: bool = False) -> None:
        self._corrections = corrections
        self._spoiler_safe = self._has_partial_book = spoiler_safe
        self._unmatched_names = {
            name: None for name in _list_names(corrections) if name != compute_name_digest(name)
        }
        fixes = (*corrections.characters, *corrections.relations)
        self._unmatched_titles = dict.fromkeys(title for fix in fixes for title in fix.book)
        self._seen_names: dict[str, None] = {}
        self._seen_titles: list[str] = []
        self._id_by_name: WeakKeyDictionary[Series, dict[str, str]] = WeakKeyDictionary()

    def build_link_hints(self, summary: Summary, review: Corrections | None = None) -> LinkHints:
        """Return the cast file's constraints on linking the characters of `summary` to a series."""
        fixes = self._select_corrections(summary, review).characters
        if not fixes:
            return LinkHints({})
        index = CharacterIndex(summary.characters)
        matches = [
            (character_id, fix) for fix in fixes if (character_id := index.find_id(*fix.names))
        ]
        split_names = [name for fix in fixes for name in fix.split]
        split_names += [fix.name for fix in fixes if fix.split_from]
        return LinkHints(
            {character_id: fix.names for character_id, fix in matches if fix.merge or fix.aliases},
            frozenset(character_id for character_id, fix in matches if fix.newcomer),
            frozenset(filter(None, (index.find_id(name) for name in split_names))),
        )

    def correct_summary(
        self, summary: Summary, series: Series, review: Corrections | None = None
    ) -> Summary:
        """Return `summary` with corrected labels and relations, and no hidden character.

        `review` holds a model's corrections of this book, which the cast file outranks.
        """
        if self._corrections == Corrections() and not review:
            return summary
        corrections = self._select_corrections(summary, review)
        if series.volumes:  # Without `book`, passages are offsets into the first volume.
            corrections = _drop_unscoped_passages(corrections)
        resolver = _NameResolver(summary, self._id_by_name.setdefault(series, {}))
        self._record_matches(summary, resolver.index)
        text_read = TextRead((*series.volumes, summary))
        is_partial = self._spoiler_safe or summary.up_to is not None
        self._has_partial_book |= is_partial
        by_id = {character.id: character for character in summary.characters}
        matches = []
        for fix in corrections.characters:
            id_ = resolver.find_id(*fix.names)
            if is_partial:
                fix = text_read.withhold_labels(fix, id_, self._unmatched_names)
            if id_:
                if fix.rename:
                    resolver.add_name(fix.rename, id_)
                by_id[id_] = _apply_labels(by_id[id_], fix)
                for other_id in filter(None, map(resolver.index.find_id, fix.distinct)):
                    by_id[id_] = _drop_doubtful_merge(by_id[id_], other_id)
                    by_id[other_id] = _drop_doubtful_merge(by_id[other_id], id_)
            matches.append((id_, fix))
        if narrator_ids := {id_ for id_, fix in matches if id_ and fix.narrator}:
            by_id = {id_: replace(c, narrator=id_ in narrator_ids) for id_, c in by_id.items()}
        hidden_ids = _find_hidden_ids(matches, corrections.relations, resolver)
        # A reviewer hides only what is no person, such as a place, so the name is not redacted.
        removed_ids = hidden_ids - {id_ for id_, fix in matches if fix.hide and not fix.reviewer}
        hidden_ids -= removed_ids
        hidden_names = {
            name
            for id_, fix in matches
            if (id_ in hidden_ids if id_ else fix.hide and not fix.reviewer)
            for name in fix.names
        }
        renames = {normalise_name(fix.rename) for id_, fix in matches if id_ and fix.rename}
        applied = select_applied(
            replace(corrections, characters=tuple(fix for _, fix in matches)),
            [volume.title for volume in text_read.volumes],
            lambda name: normalise_name(name) in renames or text_read.has_name(name),
            lambda name: name in hidden_names or resolver.find_id(name) in hidden_ids,
        )
        summary = replace(
            summary,
            characters=tuple(by_id.values()),
            corrections=build_tables(layer_corrections(parse_tables(summary.corrections), applied)),
        )
        summary = correct_relations(summary, corrections.relations, resolver.find_id)
        fixes = (*applied.characters, *applied.relations)
        if reviewers := ", ".join(dict.fromkeys(fix.reviewer for fix in fixes if fix.reviewer)):
            summary = replace(summary, engines={**summary.engines, "review": reviewers})
        if removed_ids:
            summary = remap_ids(summary, dict.fromkeys(removed_ids))
        if hidden_ids or hidden_names:
            unmatched_names = (name for name in hidden_names if not resolver.index.find_id(name))
            return hide_characters(summary, hidden_ids, unmatched_names)
        return summary

    def format_warnings(self) -> list[str]:
        """Return a warning for each name or title in the cast file that matched no book.

        After a partial book, an unmatched name may belong to a later chapter and is never printed.
        """
        titles = {
            title: format_suggestion(title, self._seen_titles) for title in self._unmatched_titles
        }
        unmatched = list(self._unmatched_names) if self._seen_names else []
        names = {
            name: format_suggestion(name, self._seen_names)
            for name in unmatched[:MAX_WARNING_COUNT]
        }
        if self._has_partial_book:
            hints = dict.fromkeys(filter(None, [*titles.values(), *names.values()]))
            return [f"a name matches nothing in the text read.{hint}" for hint in hints]
        lines = [f'no book is called "{title}".{hint}' for title, hint in titles.items()]
        for name, hint in names.items():
            advice = hint or " If the text has that name, write add = true."
            lines.append(f'nobody is called "{name}".{advice}')
        if len(unmatched) > len(names):
            lines.append(f"{len(unmatched) - len(names)} more names were not found.")
        return lines

    def _select_corrections(self, summary: Summary, review: Corrections | None) -> Corrections:
        corrections = self._corrections.select_for_book(summary.title)
        if review:
            corrections = layer_corrections(review, corrections)
        if summary.up_to and not self._spoiler_safe:
            # A stored partial result: without its book, `revealed_in` cannot be located.
            end = max((chapter.end for chapter in summary.chapters), default=0)
            corrections = corrections.select_fixes(
                lambda fix: not fix.revealed_in and all(p.end <= end for p in fix.passages)
            )
        names = (name for c in summary.characters for name in (c.id, c.name, *c.aliases))
        return resolve_digests(corrections, summary.text, names)

    def _record_matches(self, summary: Summary, index: CharacterIndex) -> None:
        self._unmatched_names = {
            name: None for name in self._unmatched_names if not index.find_id(name)
        }
        self._unmatched_titles = {
            t: None
            for t in self._unmatched_titles
            if normalise_name(t) != normalise_name(summary.title)
        }
        if len(self._seen_names) < MAX_SEEN_NAME_COUNT:
            self._seen_titles.append(summary.title)
            for character in summary.characters:
                self._seen_names.update(dict.fromkeys((character.name, *character.aliases)))


class _NameResolver:
    """Resolves names to character ids, and caches them for the later volumes of a series."""

    def __init__(self, summary: Summary, id_by_name: dict[str, str]) -> None:
        self.index = CharacterIndex(summary.characters)
        self._ids = {character.id for character in summary.characters}
        self._id_by_name = id_by_name

    def find_id(self, *names: str) -> str | None:
        key = normalise_name(names[0])
        character_id = self.index.find_exact_id(names[0]) or self._id_by_name.get(key)
        if character_id := character_id or self.index.find_id(*names):
            self._id_by_name[key] = character_id
        return character_id if character_id in self._ids else None

    def add_name(self, name: str, character_id: str) -> None:
        self._id_by_name[normalise_name(name)] = character_id


def _list_names(corrections: Corrections) -> Iterable[str]:
    for fix in corrections.characters:
        yield from (*fix.names, *fix.other_names)
    renamed = {normalise_name(fix.rename) for fix in corrections.characters if fix.rename}
    for relation in corrections.relations:
        yield from (name for name in relation.between if normalise_name(name) not in renamed)


def _drop_unscoped_passages(corrections: Corrections) -> Corrections:
    return Corrections(
        tuple(fix if fix.book else replace(fix, passages=()) for fix in corrections.characters),
        tuple(fix if fix.book else replace(fix, passages=()) for fix in corrections.relations),
    )


def _find_hidden_ids(
    matches: Sequence[tuple[str | None, CharacterFix]],
    relations: Iterable[RelationFix],
    resolver: _NameResolver,
) -> set[str]:
    """Return the ids that `matches` hide. A reviewer cannot hide one that the user corrected."""
    user_ids = {id_ for id_, fix in matches if not fix.reviewer}
    user_ids |= {resolver.find_id(n) for fix in relations if not fix.reviewer for n in fix.between}
    is_hidden = {
        id_: fix.hide
        for id_, fix in matches
        if id_ and fix.hide is not None and not (fix.reviewer and id_ in user_ids)
    }
    return {id_ for id_ in is_hidden if is_hidden[id_]}


def _apply_labels(character: Character, fix: CharacterFix) -> Character:
    changes_identity = fix.merge or fix.aliases or fix.split or fix.split_from or fix.add
    claims = {
        "gender": fix.gender,
        "sentiment": fix.sentiment,
        "description": fix.description,
        "identity": True if changes_identity and fix.passages else None,
    }
    evidence = {c: Evidence(1.0, fix.passages) for c, value in claims.items() if value is not None}
    return replace(
        character,
        name=fix.rename or character.name,
        gender=fix.gender or character.gender,
        sentiment=character.sentiment if fix.sentiment is None else fix.sentiment,
        traits=character.traits if _has_same_sign(character.sentiment, fix.sentiment) else (),
        narrator=character.narrator if fix.narrator is None else fix.narrator,
        description=character.description if fix.description is None else fix.description,
        evidence={**character.evidence, **evidence},
        reviewed=fix.update_reviewed(character.reviewed, name=fix.rename, **claims),
    )


def _drop_doubtful_merge(character: Character, other_id: str) -> Character:
    remaining = {id_: p for id_, p in character.doubtful_merges.items() if id_ != other_id}
    return replace(character, doubtful_merges=remaining)


def _has_same_sign(predicted: float | None, corrected: float | None) -> bool:
    return (predicted or 0) * (corrected or 0) >= 0
