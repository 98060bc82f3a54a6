"""The accuracy suites. Each finds its books in the data directory, and scores one result."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from novel2graph.model import Character, Summary
from novel2graph.training.annotations import compute_name_key

CLOSE_KINDS = ("sibling", "spouse", "parent")


class Score(NamedTuple):
    """`value` out of `total` for one measure. `--verbose` prints the `detail` of an error."""

    measure: str
    value: int
    total: int = 1
    detail: str = ""

    @property
    def has_error(self) -> bool:
        return self.value > 0 if is_error_count(self.measure) else self.value < self.total


def is_error_count(measure: str) -> bool:
    """Return whether `measure` is a mean count of errors. Any other measure is a percentage."""
    return measure.endswith("_per_page")


def read_labels(name: str) -> list[dict[str, str]]:
    """Return the rows of the table `name` in benchmarks/, without its comments."""
    lines = (Path(__file__).parents[1] / name).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t"))


class NameIndex:
    """Maps each normalised alias of a result to the character with the most uses of it."""

    def __init__(self, summary: Summary) -> None:
        self.by_id = {character.id: character for character in summary.characters}
        self.ranked = [c.id for c in sorted(summary.characters, key=lambda c: -c.mentions)]
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for character in summary.characters:
            for alias, count in character.aliases.items():
                self._counts[compute_name_key(alias)][character.id] += count

    def find_character(self, names: Iterable[str]) -> Character | None:
        """Return the character of the first of `names` that is an alias in the result."""
        for key in map(compute_name_key, names):
            if counts := self._counts.get(key):
                return self.by_id[counts.most_common(1)[0][0]]
        return None
