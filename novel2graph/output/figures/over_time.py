"""Figures of the network's change from the first chapter to the last."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from novel2graph.network.analysis import Analysis, CharacterMetrics
from novel2graph.network.graphs import LIST_SEPARATOR
from novel2graph.network.timeline import ChangePoint, compute_window_size
from novel2graph.output.drawing.symbols import tint_colour
from novel2graph.output.figures import style
from novel2graph.output.figures.style import (
    ACCENT_COLOUR,
    GRID_COLOUR,
    PAGE_WIDTH,
    PRIMARY_COLOUR,
    SMALL_FONT_SIZE,
)

MAX_IMPORTANCE_ROWS = 12
MAX_COMMUNITY_ROWS = 24
MAX_BAR_COUNT = 130


def plot_importance(analysis: Analysis) -> Figure | None:
    characters = _select_top_characters(analysis, MAX_IMPORTANCE_ROWS)
    chapter_count = len(analysis.chapters)
    if chapter_count < 2 or not characters or not analysis.importance:
        return None
    rows = {character.id: row for row, character in enumerate(characters)}
    shares = np.zeros((len(characters), chapter_count))
    for entry in analysis.importance:
        if entry.id in rows:
            shares[rows[entry.id], entry.chapter - 1] = entry.share
    starts = np.arange(0, chapter_count, bin_size := -(-chapter_count // MAX_BAR_COUNT))
    edges = np.r_[starts, chapter_count]
    shares = np.add.reduceat(shares, starts, axis=1) / np.diff(edges)
    centres, half_width = (edges[:-1] + edges[1:] + 1) / 2, min(0.4 * bin_size, chapter_count / 30)

    figure = style.create_figure(
        PAGE_WIDTH, 1 + 0.3 * len(characters), "importance over time", analysis.title
    )
    axes, max_share = figure.subplots(), shares.max() or 1
    for row, heights in enumerate(shares):
        baseline = row + 0.4
        axes.axhline(baseline, color=GRID_COLOUR, linewidth=0.6, zorder=0)
        bars = [
            [
                (x - half_width, baseline),
                (x - half_width, baseline - height),
                (x + half_width, baseline - height),
                (x + half_width, baseline),
            ]
            for x, height in zip(centres, 0.85 * heights / max_share, strict=True)
            if height
        ]
        axes.add_collection(PolyCollection(bars, facecolors=PRIMARY_COLOUR, edgecolors="none"))
    style.label_rows(axes, [character.name for character in characters])
    _format_chapter_axis(axes, chapter_count)
    axes.spines["left"].set_visible(False)
    unit = (
        "each chapter's ties"
        if bin_size == 1
        else f"a chapter's ties, averaged over {bin_size} chapters"
    )
    style.add_footnote(
        figure, f"Height is the share of {unit}. The tallest bar is {max_share:.0%}."
    )
    return figure


def plot_change(analysis: Analysis) -> Figure | None:
    chapters = analysis.chapters
    if sum(row.change is not None for row in chapters) < 2:
        return None
    turns = sorted(analysis.turns)
    figure = style.create_figure(
        PAGE_WIDTH, 2.6 + 0.14 * len(turns), "where the ties change", analysis.title
    )
    axes = figure.subplots()
    values = np.array([row.change for row in chapters], dtype=float)
    marker = "o" if len(chapters) <= MAX_BAR_COUNT else ""
    axes.plot(np.arange(len(values)) + 1, values, c=PRIMARY_COLOUR, marker=marker, ms=2.2, lw=0.9)
    for turn in turns:
        axes.plot(turn.chapter, turn.change, "D", color=ACCENT_COLOUR, markersize=4.5)
        axes.text(
            turn.chapter, turn.change + 0.045, str(turn.chapter), size=SMALL_FONT_SIZE, ha="center"
        )
    window_size = compute_window_size(len(chapters))
    span = "one chapter" if window_size == 1 else f"{window_size} chapters"
    axes.set(ylim=(0, 1.12), ylabel=f"Share of weight that moves\n({span} on each side)")
    axes.set_yticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
    axes.grid(axis="y")
    _format_chapter_axis(axes, len(chapters))
    if turns:
        style.add_footnote(figure, "\n".join(map(_describe_turn, turns)))
    return figure


def plot_communities(analysis: Analysis) -> Figure | None:
    periods = sorted({(m.first_chapter, m.last_chapter) for m in analysis.communities})
    if len(periods) < 2:
        return None
    characters = _select_top_characters(analysis, MAX_COMMUNITY_ROWS)
    characters.sort(key=lambda character: character.community or 0)
    rows = {character.id: row for row, character in enumerate(characters)}
    figure = style.create_figure(
        PAGE_WIDTH, 1.05 + 0.17 * len(characters), "communities over time", analysis.title
    )
    axes = figure.subplots()
    memberships = [member for member in analysis.communities if member.id in rows]
    by_size = np.argsort(-np.bincount([m.community for m in memberships]), kind="stable").tolist()
    for member in memberships:
        x, y = periods.index((member.first_chapter, member.last_chapter)), rows[member.id]
        rank = by_size.index(member.community) + 1
        fill = (
            tint_colour(style.get_colour(rank), 0.55) if rank <= style.COLOUR_COUNT else GRID_COLOUR
        )
        axes.add_artist(Rectangle((x - 0.47, y - 0.43), 0.94, 0.86, fc=fill, in_layout=False))
        number = str(member.community)
        axes.text(
            x, y, number, size=SMALL_FONT_SIZE, ha="center", va="center_baseline", in_layout=False
        )
    style.label_rows(axes, [character.name for character in characters])
    separator = "–" if periods[-1][1] < 100 else "–\n"
    spans = [f"{first}{separator}{last}" if first < last else str(first) for first, last in periods]
    axes.set_xticks(range(len(periods)), spans)
    axes.set(xlim=(-0.5, len(periods) - 0.5), xlabel="Chapters")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    style.add_footnote(
        figure, "The same number is the same community. A gap means no tie just then."
    )
    return figure


def _select_top_characters(analysis: Analysis, max_count: int) -> list[CharacterMetrics]:
    return [
        character
        for character in analysis.ranking("weighted_degree")[:max_count]
        if character.degree
    ]


def _format_chapter_axis(axes: Axes, chapter_count: int) -> None:
    axes.set(xlim=(0.5, chapter_count + 0.5), xlabel="Chapter")
    style.use_integer_ticks(axes.xaxis, 14)


def _describe_turn(turn: ChangePoint) -> str:
    rising, falling = (
        style.shorten_label(names.replace(LIST_SEPARATOR, ", "), 185) or "nobody"
        for names in (turn.rising, turn.falling)
    )
    return f"{turn.chapter}: more of {rising}; less of {falling}"
