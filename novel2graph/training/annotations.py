"""The model-labelled casts of the training books, in `training_data/annotations/`."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Self

from novel2graph.errors import UsageError
from novel2graph.files import TRAINING_DATA
from novel2graph.model import Book, Character
from novel2graph.readers import read_book

NON_CHARACTER = "-"  # The owner of a name that is no character's.


@dataclass(frozen=True, eq=False)
class Annotation:
    """`table` is the TOML document that training_data/README.md describes."""

    table: Mapping[str, Any]

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(tomllib.loads(path.read_text(encoding="utf-8")))

    @property
    def book(self) -> str:
        return str(self.table["book"])

    @property
    def group(self) -> str:
        """The unit of cross-validation: the series of the book, or else the book."""
        return str(Path(self.book).parent) if self.book.startswith("series/") else self.book

    @cached_property
    def names(self) -> dict[str, list[str]]:
        """The names of each annotated person, by id."""
        rows = self.table["characters"].items()
        return {person: split_names(row.partition(":")[2]) for person, row in rows}

    @cached_property
    def owners(self) -> dict[str, frozenset[str]]:
        """The people who bear each normalised name, or `NON_CHARACTER`."""
        owners = defaultdict[str, frozenset[str]](frozenset)
        non_characters = {NON_CHARACTER: split_names(self.table.get("non_characters", ""))}
        for person, names in (self.names | non_characters).items():
            for name in names:
                owners[compute_name_key(name)] |= {person}
        return dict(owners)

    def get_owners(self, name: str) -> frozenset[str]:
        return self.owners.get(compute_name_key(name), frozenset())

    def match_person(self, alias_counts: Mapping[str, int]) -> frozenset[str]:
        """Return the people whom a character with `alias_counts` may be, or none if unannotated.

        There are several only when all its names are shared, as "Mr. Pell" by father and son.
        """
        votes = defaultdict[str, float](float)
        for alias, count in alias_counts.items():
            for person in (owners := self.get_owners(alias)):
                votes[person] += count / len(owners)
        if 2 * sum(votes.values()) < sum(alias_counts.values()):
            return frozenset()
        return frozenset(person for person in votes if votes[person] == max(votes.values()))

    def find_person(self, character: Character) -> str | None:
        """Return the id of the annotated person that `character` is, or None."""
        if people := self.match_person(character.aliases) - {NON_CHARACTER}:
            return min(people)
        return self.table.get("narrator") if character.narrator else None

    def read_book(self, corpus: Path) -> Book:
        return read_book(self.find_book(corpus))

    def find_book(self, corpus: Path) -> Path:
        """Return the path of the book, in `corpus` or among our stories, or raise UsageError."""
        path = (TRAINING_DATA if self.book.startswith("stories/") else corpus) / self.book
        if not path.is_file():
            raise UsageError(f"{corpus} lacks {self.book}. docs/training.md lists what it holds.")
        return path


def load_annotations(*directories: str) -> list[Annotation]:
    """Return the annotations in the subdirectories `directories`, such as "novels"."""
    paths = (TRAINING_DATA.glob(f"annotations/{name}/*.toml") for name in directories)
    return [Annotation.load(path) for each in paths for path in sorted(each)]


def assign_folds(annotations: Sequence[Annotation], fold_count: int) -> list[int]:
    """Return a fold for each of `annotations`, the same within a group."""
    groups = list(dict.fromkeys(annotation.group for annotation in annotations))
    return [groups.index(annotation.group) % fold_count for annotation in annotations]


@cache
def compute_name_key(name: str) -> str:
    """Return `name` without case, full stops, a possessive or an article.

    >>> compute_name_key("The Rev. Pell’s")
    'rev pell'
    """
    words = re.sub("[._]", " ", name.lower().replace("’", "'").removesuffix("'s")).split()
    return " ".join(words[len(words) > 1 and words[0] in ("the", "a", "an") :])


def split_names(names: str) -> list[str]:
    return [name.strip() for name in names.split("|") if name.strip()]
