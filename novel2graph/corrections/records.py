"""The records that a cast file is parsed into."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Self

from novel2graph.lookup import normalise_name
from novel2graph.model import Gender, Kind, Span


@dataclass(frozen=True, kw_only=True)
class Fix:
    """A correction. `book` limits it to these titles, and `revealed_in` to runs that far.

    `passages` are its evidence. `reviewer` names the model that proposed it, or is "" for the user.
    """

    book: tuple[str, ...] = ()
    revealed_in: str = ""
    passages: tuple[Span, ...] = ()
    reviewer: str = ""

    def applies_to(self, title: str) -> bool:
        return not self.book or normalise_name(title) in map(normalise_name, self.book)

    def update_reviewed(self, reviewed: tuple[str, ...], **values: object) -> tuple[str, ...]:
        """Return `reviewed` with the claims whose `values` are set, or without if by the user."""
        claims = tuple(claim for claim, value in values.items() if value is not None)
        others = tuple(claim for claim in reviewed if claim not in claims)
        return others + claims if self.reviewer else others


@dataclass(frozen=True)
class CharacterFix(Fix):
    """A character's correction. `chapters` is the inclusive range that `split_from` applies to."""

    name: str
    merge: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    split: tuple[str, ...] = ()
    split_from: str | None = None
    chapters: tuple[str, str] | None = None
    distinct: tuple[str, ...] = ()
    add: bool = False
    gender: Gender | None = None
    narrator: bool | None = None
    rename: str | None = None
    description: str | None = None
    hide: bool | None = None
    sentiment: float | None = None
    newcomer: bool = False
    # In a plain list, the number of a line whose names may turn out to be different people.
    unverified_line: int = field(default=0, compare=False)

    @property
    def names(self) -> tuple[str, ...]:
        """Every name that the cast file assigns to this character."""
        return (self.name, *self.merge, *self.aliases)

    @property
    def other_names(self) -> tuple[str, ...]:
        """Every name that the cast file states to be another character's."""
        return (*self.split, *self.distinct, *filter(None, [self.split_from]))

    @property
    def is_empty(self) -> bool:
        unscoped = replace(self, book=(), revealed_in="", passages=(), reviewer="")
        return unscoped == CharacterFix(self.name)

    def map_names(self, function: Callable[[str], str]) -> Self:
        """Return a copy with `function` applied to each of `names` and `other_names`."""
        return replace(
            self,
            name=function(self.name),
            merge=tuple(map(function, self.merge)),
            aliases=tuple(map(function, self.aliases)),
            split=tuple(map(function, self.split)),
            split_from=self.split_from and function(self.split_from),
            distinct=tuple(map(function, self.distinct)),
        )


@dataclass(frozen=True)
class RelationFix(Fix):
    """A relation's correction. For a directed kind, `between` is (source, target)."""

    between: tuple[str, str]
    kinds: tuple[Kind, ...] | None = None
    sentiment: float | None = None
    hide: bool | None = None
    show: bool = False


@dataclass(frozen=True)
class Corrections:
    """Corrections in order of application: where two set the same label, the later one wins."""

    characters: tuple[CharacterFix, ...] = ()
    relations: tuple[RelationFix, ...] = ()

    def select_identity_fixes(self) -> Corrections:
        """Return the corrections that affect the analysis, without their label fields.

        If a reviewer merges characters, the user's labels that forbid a merge are kept: `hide`,
        `distinct`, and each relation as `distinct`.
        """
        has_reviewed_merge = any(fix.reviewer and fix.merge for fix in self.characters)
        related = [
            CharacterFix(fix.between[0], distinct=fix.between[1:], book=fix.book)
            for fix in self.relations
            if not fix.reviewer
        ]
        fixes = (
            replace(
                fix,
                rename=None,
                description=None,
                sentiment=None,
                newcomer=False,
                passages=(),
                hide=(has_reviewed_merge and fix.hide) or None,
                distinct=fix.distinct if has_reviewed_merge else (),
            )
            for fix in (*self.characters, *related)
        )
        return Corrections(tuple(fix for fix in fixes if not fix.is_empty))

    def select_for_book(self, title: str) -> Self:
        """Return the corrections that apply to the book `title`."""
        return self.select_fixes(lambda fix: fix.applies_to(title))

    def select_fixes(self, predicate: Callable[[Fix], bool]) -> Self:
        return replace(
            self,
            characters=tuple(filter(predicate, self.characters)),
            relations=tuple(filter(predicate, self.relations)),
        )


def layer_corrections(*layers: Corrections) -> Corrections:
    """Return the union of `layers`. A later layer outranks an earlier, and the user a reviewer."""

    def sort_fixes[T: Fix](fixes: list[T]) -> tuple[T, ...]:
        unique = reversed(dict.fromkeys(reversed(fixes)))
        return tuple(sorted(unique, key=lambda fix: not fix.reviewer))

    return Corrections(
        sort_fixes([fix for layer in layers for fix in layer.characters]),
        sort_fixes([fix for layer in layers for fix in layer.relations]),
    )
