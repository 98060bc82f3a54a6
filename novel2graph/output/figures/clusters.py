"""The clustering of the main cast: as a dendrogram, and as nested groups with their ties."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import FancyBboxPatch

from novel2graph.network.analysis import Analysis, CharacterMetrics
from novel2graph.output.drawing.symbols import tint_colour
from novel2graph.output.drawing.typography import measure_text
from novel2graph.output.figures import style
from novel2graph.output.figures.style import MUTED_COLOUR, PAGE_WIDTH, SMALL_FONT_SIZE, TEXT_COLOUR

# In points.
_ROW_HEIGHT, _MARGIN, _GAP, _MAX_CORNER_RADIUS = 19.0, 12.0, 5.0, 30.0
_HEADER_HEIGHT, _FOOTER_HEIGHT = 22.0, 26.0


@dataclass(frozen=True)
class _Branch:
    """A subtree. `members` are in the dendrogram's order."""

    members: tuple[CharacterMetrics, ...]
    ochiai: float = 1
    parts: tuple[_Branch, ...] = ()

    @property
    def group(self) -> int | None:
        """The group that contains all `members`, or None."""
        numbers = {member.group for member in self.members}
        return numbers.pop() if len(numbers) == 1 else None


class _Box(NamedTuple):
    """A layout of a branch, with its `parts` side by side if `is_horizontal`, else stacked."""

    branch: _Branch
    size: complex
    is_horizontal: bool = False
    parts: tuple[_Box, ...] = ()


def plot_dendrogram(analysis: Analysis) -> Figure | None:
    if not analysis.merges:
        return None
    tree = _build_tree(analysis)
    height = 1.1 + 0.15 * len(tree.members)
    figure = style.create_figure(PAGE_WIDTH, height, "the main cast, clustered", analysis.title)
    axes = figure.subplots()
    # On a square-root scale, as most merges are at low similarities.
    x_limit = 1.06 * np.sqrt(max(merge.ochiai for merge in analysis.merges)) or 1
    _draw_branch(axes, tree, 0, x_limit)
    for branch, first_row in _find_group_subtrees(tree, 0):
        last_row, colour = first_row + len(branch.members) - 1, style.get_colour(branch.group or 0)
        axes.axhspan(
            first_row - 0.45,
            last_row + 0.45,
            color=tint_colour(colour, 0.13),
            linewidth=0,
            zorder=0,
        )
        name = f"Group {branch.group}"
        axes.text(
            -0.02 * x_limit,
            (first_row + last_row) / 2,
            name,
            size=SMALL_FONT_SIZE,
            va="center_baseline",
        )
    style.label_rows(axes, [member.name for member in tree.members])
    ticks = [t for t in (0, 0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.6, 0.8, 1) if np.sqrt(t) <= x_limit]
    axes.set_xticks(np.sqrt(ticks), [f"{tick:g}" for tick in ticks])
    axes.set(xlim=(x_limit, -0.13 * x_limit), xlabel="Mean Ochiai similarity (square-root scale)")
    axes.spines["left"].set_visible(False)
    return figure


def plot_groups(analysis: Analysis) -> Figure | None:
    if not analysis.merges:
        return None
    max_width = PAGE_WIDTH * 72 - 8
    layouts = _compute_layouts(_build_tree(analysis))
    box = min(layouts, key=lambda layout: (max(layout.size.real, max_width), layout.size.imag))
    size = complex(max(max_width, box.size.real), box.size.imag)
    total_width, total_height = size.real + 8, size.imag + _HEADER_HEIGHT + _FOOTER_HEIGHT
    figure = style.create_figure(
        total_width / 72, total_height / 72, "groups within groups", analysis.title
    )
    axes = figure.add_axes(
        (0, 0, 1, 1), xlim=(0, total_width), ylim=(total_height, 0), in_layout=False
    )
    axes.set_axis_off()
    positions: dict[str, complex] = {}
    _draw_box(axes, box, complex(4, _HEADER_HEIGHT), size, positions)
    _draw_ties(axes, analysis, positions)
    figure.set_layout_engine(None)
    caption = (
        "Groups that share an outline are the nearest. Lines are the ties inside a group, wider "
        "for a higher Ochiai similarity.\nA larger dot has a higher weighted degree."
    )
    axes.text(
        4,
        total_height - _FOOTER_HEIGHT + 6,
        caption,
        size=SMALL_FONT_SIZE,
        color=MUTED_COLOUR,
        va="top",
    )
    figure.texts[0].set_y(1 - 4 / total_height)
    return figure


def _build_tree(analysis: Analysis) -> _Branch:
    branches: dict[str | int, _Branch] = {p.id: _Branch((p,)) for p in analysis.characters}
    for merge in analysis.merges:
        left_part, right_part = branches[merge.left], branches[merge.right]
        branches[merge.step] = _Branch(
            left_part.members + right_part.members, merge.ochiai, (left_part, right_part)
        )
    return branches[analysis.merges[-1].step]


def _find_group_subtrees(branch: _Branch, first_row: int) -> Iterator[tuple[_Branch, int]]:
    """Yield each group's subtree of `branch`, with the row of its first member."""
    if branch.group:
        yield branch, first_row
    else:
        yield from _find_group_subtrees(branch.parts[0], first_row)
        yield from _find_group_subtrees(branch.parts[1], first_row + len(branch.parts[0].members))


def _draw_branch(
    axes: Axes, branch: _Branch, first_row: int, x_limit: float
) -> tuple[float, float]:
    """Draw `branch` from `first_row` down, and return the coordinates of its root."""
    if not branch.parts:
        return x_limit, first_row
    x0, y0 = _draw_branch(axes, branch.parts[0], first_row, x_limit)
    x1, y1 = _draw_branch(axes, branch.parts[1], first_row + len(branch.parts[0].members), x_limit)
    x = np.sqrt(branch.ochiai)
    colour = style.get_colour(branch.group) if branch.group else MUTED_COLOUR
    axes.plot([x0, x, x, x1], [y0, y0, y1, y1], color=colour, solid_joinstyle="miter")
    return x, (y0 + y1) / 2


def _compute_layouts(branch: _Branch) -> list[_Box]:
    """Return the Pareto-optimal layouts of `branch` by width and height, the narrowest first."""
    if branch.group:
        ring, names = _compute_ring_size(branch), _measure_labels(branch)
        total_width = max(ring.real + sum(names), 30) + 2 * _MARGIN
        return [_Box(branch, complex(total_width, ring.imag + 2 * _MARGIN + 16))]
    layouts = []
    left_layouts, right_layouts = map(_compute_layouts, branch.parts)
    for left_part in left_layouts:
        for right_part in right_layouts:
            a, b, padding = left_part.size, right_part.size, _GAP * (2 + 2j)
            beside = complex(a.real + _GAP + b.real, max(a.imag, b.imag))
            below = complex(max(a.real, b.real), a.imag + _GAP + b.imag)
            layouts += [_Box(branch, beside + padding, True, (left_part, right_part))]
            layouts += [_Box(branch, below + padding, False, (left_part, right_part))]
    best: list[_Box] = []
    for layout in sorted(layouts, key=lambda layout: (layout.size.real, layout.size.imag)):
        if not best or layout.size.imag < best[-1].size.imag:
            best.append(layout)
    return best


def _draw_box(
    axes: Axes, box: _Box, position: complex, size: complex, positions: dict[str, complex]
) -> None:
    """Draw `box` within `size`, at most 1.7 times enlarged, and fill `positions` by id."""
    clamped_size = complex(min(size.real, 1.7 * box.size.real), min(size.imag, 1.7 * box.size.imag))
    position, size, group = position + (size - clamped_size) / 2, clamped_size, box.branch.group
    edge_colour = style.get_colour(group) if group else tint_colour(MUTED_COLOUR, 0.55)
    corner_radius = min(_compute_corner_radius(box), size.real / 2, size.imag / 2)
    box_style = f"round,pad=0,rounding_size={corner_radius}"
    fill = tint_colour(edge_colour, 0.15) if group else "#5b636b05"
    corner = position.real, position.imag
    axes.add_artist(
        FancyBboxPatch(corner, size.real, size.imag, box_style, fc=fill, ec=edge_colour, lw=0.8)
    )
    if group:
        axes.text(
            position.real + size.real / 2,
            position.imag + 13,
            f"Group {group}",
            ha="center",
            weight=600,
        )
        _draw_members(axes, box.branch, position + size / 2 + 7j, size - box.size, positions)
        return
    left_part, right_part = box.parts
    position, inner = position + _GAP * (1 + 1j), size - _GAP * (2 + 2j)
    left, both = left_part.size, left_part.size + right_part.size
    if box.is_horizontal:
        first_length = (inner.real - _GAP) * left.real / both.real
        sizes, step = complex(first_length, inner.imag), complex(first_length + _GAP, 0)
    else:
        first_length = (inner.imag - _GAP) * left.imag / both.imag
        sizes, step = complex(inner.real, first_length), complex(0, first_length + _GAP)
    _draw_box(axes, left_part, position, sizes, positions)
    _draw_box(axes, right_part, position + step, inner - step, positions)


def _compute_corner_radius(box: _Box) -> float:
    """Return the corner radius of `box` that is concentric with the smallest one inside it."""
    if not box.parts:
        return min(_MAX_CORNER_RADIUS, box.size.real / 2, box.size.imag / 2)
    return _GAP + min(map(_compute_corner_radius, box.parts))


def _split_members(
    branch: _Branch,
) -> tuple[tuple[CharacterMetrics, ...], tuple[CharacterMetrics, ...]]:
    """Return the left and the right half of the members of `branch`, each from the top down."""
    half = (len(branch.members) + 1) // 2
    return branch.members[half:][::-1], branch.members[:half]


def _measure_labels(branch: _Branch) -> list[float]:
    labels = ([style.shorten_label(m.name) for m in side] for side in _split_members(branch))
    return [max((measure_text(x, SMALL_FONT_SIZE) + 8 for x in side), default=0) for side in labels]


def _compute_ring_size(branch: _Branch) -> complex:
    rows = len(_split_members(branch)[1])
    return complex(min(12 * rows + 18, 150) * (len(branch.members) > 1), _ROW_HEIGHT * (rows - 1))


def _draw_members(
    axes: Axes, branch: _Branch, centre: complex, extra_size: complex, positions: dict[str, complex]
) -> None:
    """Draw the members of `branch` on two arcs, labelled outwards so no edge crosses a name."""
    ring, (left, right) = _compute_ring_size(branch), _measure_labels(branch)
    total_height = ring.imag + min(0.6 * extra_size.imag, ring.imag)
    total_width = ring.real + min(0.8 * extra_size.real, ring.real)
    # On a flatter arc, a tie would graze the name at its end.
    curvature = 0.38 * min(total_width, total_height)
    centre += (left - right) / 2
    for side, members in zip((-1, 1), _split_members(branch), strict=True):
        rows = len(_split_members(branch)[1])
        for row, member in enumerate(members):
            level = (2 * row - len(members) + 1) / max(1, rows - 1)  # From -1 to 1.
            x = side * (total_width / 2 - curvature * level**2)
            position = positions[member.id] = centre + complex(x, total_height / 2 * level)
            align = "left" if side > 0 else "right"
            name = style.shorten_label(member.name)
            axes.text(
                position.real + 8 * side,
                position.imag,
                name,
                size=SMALL_FONT_SIZE,
                ha=align,
                va="center_baseline",
            )


def _draw_ties(axes: Axes, analysis: Analysis, positions: Mapping[str, complex]) -> None:
    characters = {
        character.id: character for character in analysis.characters if character.id in positions
    }
    internal_ties = [
        t for t in analysis.similarity if characters[t.source].group == characters[t.target].group
    ]
    max_similarity = max((tie.ochiai for tie in internal_ties), default=0) or 1
    lines, widths, colours = [], [], []
    for tie in reversed(internal_ties):
        share = tie.ochiai / max_similarity
        lines.append(
            [(positions[end].real, positions[end].imag) for end in (tie.source, tie.target)]
        )
        widths.append(0.3 + 3.2 * share)
        colours.append(
            tint_colour(
                style.get_colour(characters[tie.source].group or 0), min(1, 0.45 + 2 * share)
            )
        )
    axes.add_collection(LineCollection(lines, linewidths=widths, colors=colours, zorder=2), False)
    max_degree = max(character.weighted_degree for character in characters.values()) or 1
    axes.scatter(
        [positions[character].real for character in characters],
        [positions[character].imag for character in characters],
        [12 + 100 * character.weighted_degree / max_degree for character in characters.values()],
        [style.get_colour(character.group or 0) for character in characters.values()],
        edgecolors=TEXT_COLOUR,
        linewidths=0.5,
        zorder=3,
    )
