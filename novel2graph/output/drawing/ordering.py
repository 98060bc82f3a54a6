"""The order of households within each generation.

`dot` minimises crossings of straight edges, not of brackets, and may put an unrelated person
among five sisters. So its order is improved by simulated annealing.
"""

import math
import random
from collections.abc import Sequence
from itertools import combinations

from novel2graph.output.drawing.pedigree import Branch, Pedigree

Row = tuple[tuple[str, ...], ...]

STEPS_PER_HOUSEHOLD = 70
MAX_STEPS = 1500
_LENGTH_COST = 0.04  # Per slot of bracket length. A crossing costs 1.


def minimise_crossings(family: Pedigree, rows: Sequence[Row]) -> list[Row]:
    rng = random.Random(0)
    steps = min(MAX_STEPS, STEPS_PER_HOUSEHOLD * (len(family.households) - 1))
    levels = [
        [branch for branch in family.branches if family.generations[branch.members[0]] == index]
        for index in range(len(rows))
    ]
    current = best = (_compute_order_cost(levels, rows), list(rows))
    for step in range(steps):
        candidate = current[1].copy()
        for _ in range(rng.choice((1, 1, 2))):  # Parents and children may have to move together.
            index = family.generations[rng.choice(family.households)[0]]
            candidate[index] = _move_random_run(candidate[index], rng)
        cost, temperature = _compute_order_cost(levels, candidate), 0.5 * (1 - step / steps) ** 2
        if cost < current[0] - temperature * math.log(1 - rng.random()):
            current = (cost, candidate)
            best = min(best, current)
    return best[1]


def _move_random_run(row: Row, rng: random.Random) -> Row:
    """Return `row` with a run of adjacent households moved, and reversed half of the time."""
    start = rng.randrange(len(row))
    end = start + rng.choice((1, 1, 2, 3, 5))
    run, rest = row[start:end], row[:start] + row[end:]
    if rng.random() < 0.5:
        run = tuple(household[::-1] for household in reversed(run))
    insertion_index = rng.randint(0, len(rest))
    return rest[:insertion_index] + run + rest[insertion_index:]


def _compute_order_cost(levels: Sequence[Sequence[Branch]], rows: Sequence[Row]) -> float:
    slot: dict[str, float] = {}
    for row in rows:
        people = [person for household in row for person in household]
        slot |= {person: index - len(people) / 2 for index, person in enumerate(people)}
    cost = 0.0
    for branches in levels:
        brackets = [
            (
                slot[branch.heads[0]] if branch.heads else None,
                sorted(map(slot.__getitem__, branch.members)),
            )
            for branch in branches
        ]
        for head, legs in brackets:
            cost += _LENGTH_COST * (
                legs[-1] - legs[0] + (0 if head is None else abs(head - legs[0]) / 4)
            )
        for first, second in combinations(brackets, 2):
            cost += _count_crossings(*first, *second)
    return cost


def _count_crossings(
    head: float | None, legs: list[float], other_head: float | None, other_legs: list[float]
) -> int:
    if head is not None and other_head is not None:
        left, right = (legs, other_legs) if head < other_head else (other_legs, legs)
        if head == other_head or left[-1] <= right[0]:
            return 0
        return 1 + min(sum(x > right[0] for x in left), sum(x < left[-1] for x in right))
    # A bracket without a head fits under another, unless one of that one's legs lands inside it.
    inside = sum(legs[0] < x < legs[-1] for x in other_legs)
    around = sum(other_legs[0] < x < other_legs[-1] for x in legs)
    return around if head is not None else inside if other_head is not None else min(inside, around)
