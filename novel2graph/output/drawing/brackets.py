"""The lines of a family tree: marriage bars, and the brackets that join children to parents."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from novel2graph.output.drawing.marks import MUTED_COLOUR, Line, Polyline
from novel2graph.output.drawing.pedigree import Branch, Pedigree
from novel2graph.output.drawing.routing import measure_label

RADIUS = 26.5
SLOT_WIDTH = 2 * RADIUS + 13  # The width of one household member.
_LANE_HEIGHT = 8.0  # Between overlapping brackets.
MAX_LABEL_WIDTH = 50.0  # Approximate.
MARRIAGE_STROKE_WIDTH = 2.6


def is_generation_skipped(branch: Branch, family: Pedigree) -> bool:
    rows = family.generations
    return bool(branch.heads) and rows[branch.members[0]] - rows[branch.heads[0]] > 1


def format_gap_key(index: int) -> str:
    return f"\0{index}"  # No character has such an id.


@dataclass(frozen=True)
class Bracket:
    """A bar `height` above the top of `row`, from the x of its `stem` to those of its `legs`.

    For a line that skips a generation, `stem` is where it crosses the intermediate row.
    """

    branch: Branch
    row: int
    stem: float | None
    legs: tuple[float, ...]
    height: float = 0.0

    @property
    def span(self) -> tuple[float, float]:
        ends = self.legs if self.stem is None else (*self.legs, self.stem)
        return min(ends), max(ends)

    def find_crossings(self, brackets: Sequence[Bracket]) -> list[float]:
        """Return each x where a leg or a stem of the other `brackets` crosses this bar."""
        left, right = self.span
        row = [other for other in brackets if other.row == self.row and other is not self]
        legs = [x for other in row if other.height > self.height for x in other.legs]
        stems = [other.stem for other in row if other.height < self.height]
        return sorted(x for x in (*legs, *stems) if x is not None and left < x < right)


def build_brackets(family: Pedigree, x_by_id: Mapping[str, float]) -> list[Bracket]:
    brackets = []
    for index, branch in enumerate(family.branches):
        legs = [
            x_by_id[member] + _compute_leg_offset(member, branch, family, x_by_id)
            for member in branch.members
        ]
        stem = _compute_stem_x([x_by_id[head] for head in branch.heads]) if branch.heads else None
        stem = x_by_id.get(format_gap_key(index), stem)
        if stem is not None and branch.relation and not is_generation_skipped(branch, family):
            stem += 8 if legs[0] > stem + 16 else -8 if legs[0] < stem - 16 else 0
        if stem is not None and len(legs) == 1 and abs(stem - legs[0]) < 10:
            legs = [stem]
        brackets.append(Bracket(branch, family.generations[branch.members[0]], stem, tuple(legs)))
    return _stack_brackets([_avoid_stems(bracket, brackets) for bracket in brackets])


def _avoid_stems(bracket: Bracket, brackets: Sequence[Bracket]) -> Bracket:
    """Return `bracket` with its legs moved off other stems, which they would seem to continue."""
    row = [other for other in brackets if other.row == bracket.row and other is not bracket]
    stems = [other.stem for other in row if other.stem is not None]
    legs = (
        next((stem + math.copysign(8, x - stem) for stem in stems if abs(x - stem) < 6), x)
        for x in bracket.legs
    )
    return replace(bracket, legs=tuple(legs))


def _stack_brackets(brackets: Sequence[Bracket]) -> list[Bracket]:
    """Return `brackets` with heights: short bars lowest, and bars narrower than a label on top."""

    def compute_length(bracket: Bracket) -> float:
        left, right = bracket.span
        return (
            math.inf if bracket.branch.relation and right - left < MAX_LABEL_WIDTH else right - left
        )

    placed: list[Bracket] = []
    for bracket in sorted(brackets, key=compute_length):
        left, right = bracket.span
        if compute_length(bracket) == math.inf:
            left, right = left - MAX_LABEL_WIDTH / 2, right + MAX_LABEL_WIDTH / 2
        below = [
            other.height
            + _LANE_HEIGHT * (1.4 if other.branch.relation or bracket.branch.relation else 1)
            for other in placed
            if other.row == bracket.row and other.span[0] - 12 < right and left < other.span[1] + 12
        ]
        placed.append(
            replace(bracket, height=max([20.0 if bracket.branch.relation else 14.0, *below]))
        )
    return placed


def _compute_leg_offset(
    member: str, branch: Branch, family: Pedigree, x_by_id: Mapping[str, float]
) -> float:
    """Return the x offset that separates the legs of several branches ending at `member`.

    The shortest bracket is lowest, so its leg is offset furthest towards the side it comes from.
    """

    def compute_side_score(other: Branch) -> float:
        extent = max(
            (x_by_id[end] - x_by_id[member] for end in other.heads + other.members), key=abs
        )
        return 1 / extent if abs(extent) > 1 else 0

    incoming = sorted(
        (other for other in family.branches if member in other.members), key=compute_side_score
    )
    return (incoming.index(branch) - (len(incoming) - 1) / 2) * min(9, 30 / len(incoming))


def _compute_stem_x(heads: list[float]) -> float:
    """Return the x of the stem: between the parents' `heads`, clear of any node between them."""
    return (
        fmean(heads) if max(heads) - min(heads) < 1.5 * SLOT_WIDTH else max(heads) - SLOT_WIDTH / 2
    )


def build_marriage_line(
    first: complex, second: complex, stroke_width: float = MARRIAGE_STROKE_WIDTH
) -> Line:
    if abs(first - second) < 1.5 * SLOT_WIDTH:
        return Line(((first, second),), MUTED_COLOUR, stroke_width)
    detour = (RADIUS + 6) * 1j
    return Line(((first, first + detour, second + detour, second),), MUTED_COLOUR, stroke_width)


def build_bracket_line(
    bracket: Bracket,
    brackets: Sequence[Bracket],
    label: str,
    positions: Mapping[str, complex],
    row_ys: Sequence[float],
) -> Line:
    """Return the line of `bracket`, with a gap at each crossing so that it is not a junction."""
    bar, row_centre = 1j * (row_ys[bracket.row] - RADIUS - bracket.height), 1j * row_ys[bracket.row]
    left, right = bracket.span
    ends = [
        left,
        *(x + offset for x in bracket.find_crossings(brackets) for offset in (-3, 3)),
        right,
    ]
    segments = list(zip(ends[::2], ends[1::2], strict=True))
    label_position, above, below = 0j, bar, bar
    if label:
        start, end = longest = max(segments, key=lambda segment: segment[1] - segment[0])
        middle, half = (start + end) / 2, measure_label(label) / 2
        segments.remove(longest)
        segments += [(start, middle - half.real), (middle + half.real, end)]
        label_position = middle + bar
        if right - left < 2 * half.real:
            above, below = bar - 1j * half.imag, bar + 1j * half.imag
    polylines: list[Polyline] = [(start + bar, end + bar) for start, end in segments if start < end]
    polylines += [(x + below, x + row_centre) for x in bracket.legs]
    if bracket.stem is not None:
        heads = [positions[head] for head in bracket.branch.heads]
        polylines.append(
            (bracket.stem + above, *_route_stem(heads, bracket.stem, row_ys[bracket.row - 1]))
        )
    return Line(
        tuple(polylines), MUTED_COLOUR, 0.9, bool(label), label=label, label_position=label_position
    )


def _route_stem(heads: Sequence[complex], stem: float, row_above: float) -> Polyline:
    start = stem + 1j * heads[0].imag
    if heads[0].imag < row_above:
        detour = (RADIUS + 10) * 1j
        return (start + detour, heads[0] + detour, heads[0])
    return (start if abs(heads[0] - heads[-1]) < 1.5 * SLOT_WIDTH else start + (RADIUS + 6) * 1j,)
