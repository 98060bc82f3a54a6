"""Layout of one family tree. Graphviz's `dot` gives the initial order and the spacing."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

import graphviz

from novel2graph.model import Character, Locale, Relation
from novel2graph.output.descriptions import get_relation_label
from novel2graph.output.drawing import engine, symbols
from novel2graph.output.drawing.brackets import (
    RADIUS,
    SLOT_WIDTH,
    build_bracket_line,
    build_brackets,
    build_marriage_line,
    format_gap_key,
    is_generation_skipped,
)
from novel2graph.output.drawing.marks import Line, Mark
from novel2graph.output.drawing.ordering import Row, minimise_crossings
from novel2graph.output.drawing.pedigree import Pedigree
from novel2graph.output.drawing.typography import sanitise_text


@dataclass(frozen=True)
class Tree:
    """A laid-out family at scale 1, with its top left corner at the origin."""

    size: complex
    nodes: tuple[tuple[Character, complex], ...]
    lines: tuple[Line, ...]
    undrawn: tuple[Relation, ...]

    def build_marks(self, corner: complex, scale: float) -> list[Mark]:
        marks: list[Mark] = [
            replace(
                line,
                polylines=tuple(tuple(corner + scale * p for p in run) for run in line.polylines),
                label_position=corner + scale * line.label_position,
            )
            for line in self.lines
        ]
        for character, position in self.nodes:
            radius = scale * RADIUS - symbols.NARRATOR_RING_WIDTH * character.narrator
            marks += symbols.build_character_marks(
                character, corner + scale * position, radius, (1 - 1j, -1 - 1j)
            )
        return marks


def lay_out_tree(family: Pedigree, by_id: Mapping[str, Character], language: Locale) -> Tree:
    ordered = tuple(
        household
        for row in minimise_crossings(family, _order_households(family))
        for household in row
    )
    x_by_id = _compute_columns(family, ordered, keep_order=True)
    brackets = build_brackets(family, x_by_id)
    rows = family.generations
    row_gaps = [0.0] * (max(rows.values()) + 1)
    for bracket in brackets:
        row_gaps[bracket.row] = max(row_gaps[bracket.row], bracket.height + 18)
    row_ys = [y - RADIUS for y in accumulate(gap + 2 * RADIUS for gap in row_gaps)]
    positions = {person: complex(x_by_id[person], row_ys[row]) for person, row in rows.items()}
    lines = [
        build_marriage_line(positions[first], positions[second])
        for first, second in family.marriages
    ]
    lines += [
        build_marriage_line(positions[first], positions[second], 0.9)
        for first, second in family.unmarried_parents
    ]
    for bracket in brackets:
        relation = bracket.branch.relation
        label = sanitise_text(get_relation_label(relation, by_id, language)) if relation else ""
        lines.append(build_bracket_line(bracket, brackets, label, positions, row_ys))
    size = complex(max(x_by_id.values()) + SLOT_WIDTH / 2, row_ys[-1] + RADIUS + 10)
    nodes = tuple((by_id[id_], position) for id_, position in positions.items())
    return Tree(size, nodes, tuple(lines), family.undrawn)


def _order_households(family: Pedigree) -> list[Row]:
    """Return the households of each generation of `family`, in the order that `dot` computes."""
    households = family.households
    x_by_id = _compute_columns(family, households, keep_order=False)
    return [
        tuple(
            household
            for household in sorted(households, key=lambda household: x_by_id[household[0]])
            if family.generations[household[0]] == index
        )
        for index in range(max(family.generations.values()) + 1)
    ]


def _compute_columns(family: Pedigree, households: Row, keep_order: bool) -> dict[str, float]:
    """Return the x of each person in `households`, and of each line that skips a generation."""
    graph = graphviz.Digraph(
        graph_attr={"nodesep": "0.06", "splines": "none"},
        node_attr={"shape": "box", "label": "", "width": "0.2", "margin": "0"},
    )
    ports: dict[str, str] = {}
    ranks: dict[int, list[str]] = defaultdict(list)
    for index, household in enumerate(households):
        cells = "".join(
            f'<td port="s{slot}" width="{SLOT_WIDTH:.0f}" height="36"></td>'
            for slot in range(len(household))
        )
        table = f'<<table border="0" cellspacing="0" cellpadding="0"><tr>{cells}</tr></table>>'
        graph.node(f"h{index}", table)
        ports |= {person: f"h{index}:s{slot}" for slot, person in enumerate(household)}
        ranks[family.generations[household[0]]].append(f"h{index}")
    if keep_order:
        graph.edges(pair for names in ranks.values() for pair in pairwise(names))
    for index, branch in enumerate(family.branches):
        if keep_order and not branch.heads:
            continue  # It needs no node in the row above.
        head = ports[branch.heads[0]] if branch.heads else f"b{index}"
        head = head.partition(":")[0] if branch.heads[1:] else head
        if is_generation_skipped(branch, family):
            graph.edge(head, f"b{index}", weight="4")
            head = f"b{index}"
        if head == f"b{index}":
            graph.node(head, width="0.2" if branch.heads else "0.01")
            ranks[family.generations[branch.members[0]] - 1].append(head)
        for member in branch.members:
            graph.edge(head, ports[member], weight="4" if branch.relation else "12")
    for names in ranks.values():
        graph.body.append(f"\t{{rank=same; {' '.join(names)}}}\n")
    centres = engine.compute_x_coordinates(graph.source)
    x_by_id = {
        person: centres[f"h{index}"] + (slot - (len(household) - 1) / 2) * SLOT_WIDTH
        for index, household in enumerate(households)
        for slot, person in enumerate(household)
    }
    for index, branch in enumerate(family.branches):
        if is_generation_skipped(branch, family):
            x_by_id[format_gap_key(index)] = centres[f"b{index}"]
    left = min(x_by_id.values()) - SLOT_WIDTH / 2
    return {key: x - left for key, x in x_by_id.items()}
