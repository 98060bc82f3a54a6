"""Score the character ids of each series against series.tsv.

    python benchmarks/series.py DATA/series

DATA/series has a directory of Gutenberg texts for each of anne, little-women, musketeers and
oz, numbered in reading order. With --results, it holds JSON results made with --separate instead.
It fails if any id is shared, or too few people keep theirs.
"""

import argparse
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from suites import read_labels

import novel2graph
from novel2graph.lookup import CharacterIndex
from novel2graph.model import Summary

MIN_KEPT_SHARE = 0.95
MAX_SHARED_IDS = 0
People = dict[str, dict[int, str]]  # A name in each volume, for each person.


def read_people() -> dict[str, People]:
    labels: dict[str, People] = defaultdict(dict)
    for row in read_labels("series.tsv"):
        names = labels[row["series"]][row["person"]] = {}
        for entry in row["names"].split("; "):
            volumes, name = entry.split(":")
            first, _, last = volumes.partition("-")
            names |= dict.fromkeys(range(int(first), int(last or first) + 1), name)
    return labels


def score_series(people: People, volumes: Sequence[Summary]) -> tuple[int, int, int]:
    """Return the counts of recurring `people` in `volumes`, those with one id, and shared ids."""
    indices = {n: CharacterIndex(book.characters) for n, book in enumerate(volumes, 1)}
    ids = {
        person: {volume: indices[volume].find_id(name) for volume, name in names.items()}
        for person, names in people.items()
    }
    recurring = {
        person: set(own_ids.values()) for person, own_ids in ids.items() if len(own_ids) > 1
    }
    split_people = [
        person for person, own_ids in recurring.items() if len(own_ids) > 1 or None in own_ids
    ]
    bearers = defaultdict(dict)
    for person, own_ids in ids.items():
        for volume, id_ in own_ids.items():
            bearers[id_].setdefault(person, []).append(volume)
    shared = {id_: persons for id_, persons in bearers.items() if id_ and len(persons) > 1}
    for person in split_people:
        print(f"  {person} has the ids {ids[person]}")
    for id_, persons in shared.items():
        print(f"  {id_} is shared, in the volumes {persons}")
    return len(recurring), len(recurring) - len(split_people), len(shared)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--results", action="store_true", help="link finished JSON results")
    args = parser.parse_args()
    rows = []
    for series, people in read_people().items():
        books = args.data / series / ("*.json" if args.results else "*.txt")
        results = novel2graph.summarise_all(books, jobs=None)
        linked = [len(overview.chapters) for overview in results.series]
        print(f"{series}: {len(results)} books, linked automatically as {linked}")
        rows.append(score_series(people, results))
    recurring, kept, shared = map(sum, zip(*rows, strict=True))
    print(f"{kept} of {recurring} keep one id ({kept / recurring:.1%}); {shared} ids are shared")
    return shared > MAX_SHARED_IDS or kept < MIN_KEPT_SHARE * recurring


if __name__ == "__main__":
    sys.exit(main())
