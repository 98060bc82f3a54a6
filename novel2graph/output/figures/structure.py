"""Figures of centrality, degree distribution, path lengths and the small-world comparison."""

from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from novel2graph.network.analysis import Analysis
from novel2graph.output.drawing.symbols import tint_colour
from novel2graph.output.figures import style
from novel2graph.output.figures.style import (
    ACCENT_COLOUR,
    COLUMN_WIDTH,
    MUTED_COLOUR,
    PAGE_WIDTH,
    PRIMARY_COLOUR,
    SMALL_FONT_SIZE,
)

MAX_RANKED_COUNT = 15
_RANKINGS = {
    "degree": "Degree",
    "betweenness": "Betweenness",
    "closeness": "Closeness",
    "pagerank": "PageRank",
}


def plot_rankings(analysis: Analysis) -> Figure | None:
    if not analysis.measures.edges:
        return None
    row_count = min(MAX_RANKED_COUNT, len(analysis.characters))
    figure = style.create_figure(
        PAGE_WIDTH, 0.95 + 0.29 * row_count, "the most central characters", analysis.title
    )
    for axes, (measure, title) in zip(figure.subplots(2, 2).flat, _RANKINGS.items(), strict=True):
        characters = analysis.ranking(measure)[:row_count]
        values = [getattr(character, measure) for character in characters]
        axes.barh(range(row_count), values, 0.68, color=PRIMARY_COLOUR)
        max_value = max(values) or 1
        for row, value in enumerate(values):
            text = f"{value:,}" if measure == "degree" else f"{value:.3f}"
            axes.text(
                value + max_value / 50,
                row,
                text,
                size=SMALL_FONT_SIZE,
                color=MUTED_COLOUR,
                va="center_baseline",
            )
        style.label_rows(axes, [character.name for character in characters])
        axes.set(title=title, xlim=(0, max_value * 1.22), xticks=[])
        axes.spines["bottom"].set_visible(False)
    return figure


def plot_degrees(analysis: Analysis) -> Figure | None:
    rows = [row for row in analysis.degrees if row.degree]
    if not rows:
        return None
    figure = style.create_figure(COLUMN_WIDTH, 2.9, "Degree distribution", analysis.title)
    axes, measures = figure.subplots(), analysis.measures
    degree, share = [row.degree for row in rows], [row.share for row in rows]
    axes.loglog(
        degree, share, "o", color=PRIMARY_COLOUR, markersize=3.5, markeredgewidth=0, alpha=0.85
    )
    if measures.degree_exponent is not None:
        slope = f"{0 - measures.degree_exponent:.2f}".replace("-", "−")
        fit = "" if measures.degree_fit_r2 is None else f", R² = {measures.degree_fit_r2:.2f}"
        fitted = [row.fitted_share or 0 for row in rows]
        axes.plot(degree, fitted, color=ACCENT_COLOUR, label=f"least squares: slope {slope}{fit}")
        axes.legend(loc="upper right", borderaxespad=0)
    axes.set(xlabel="Degree (log scale)", ylabel="Share of characters (log scale)")
    axes.set(xlim=(degree[0] / 1.3, degree[-1] * 1.3), ylim=(min(share) / 2, max(share) * 2.2))
    for axis, span in ((axes.xaxis, degree[-1] / degree[0]), (axes.yaxis, max(share) / min(share))):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5) if span < 400 else (1,)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        axis.set_minor_formatter(NullFormatter())
    if degree[-1] < 10:
        axes.set_xticks(range(degree[0], degree[-1] + 1))
    return figure


def plot_paths(analysis: Analysis) -> Figure | None:
    if not analysis.paths or not (mean := analysis.measures.path_length):
        return None
    figure = style.create_figure(COLUMN_WIDTH, 2.9, "Lengths of the shortest paths", analysis.title)
    axes, shares = figure.subplots(), [row.share for row in analysis.paths]
    axes.bar(
        [row.steps for row in analysis.paths],
        shares,
        0.72,
        color=tint_colour(PRIMARY_COLOUR, 0.45),
        ec=PRIMARY_COLOUR,
        lw=0.6,
    )
    axes.axvline(mean, 0, 0.9, color=ACCENT_COLOUR, linestyle="--", label=f"mean: {mean:.2f} steps")
    axes.legend(loc="upper right", borderaxespad=0)
    axes.set(xlabel="Steps between two characters", ylabel="Share of connected pairs")
    axes.set(xlim=(0.3, max(3, len(shares)) + 0.7), ylim=(0, max(shares) * 1.15))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0 if max(shares) > 0.1 else 1))
    style.use_integer_ticks(axes.xaxis)
    return figure


def plot_small_world(analysis: Analysis) -> Figure | None:
    measures = analysis.measures
    if measures.clustering is None or measures.path_length is None:
        return None
    sigma_label = "" if measures.small_world is None else f": σ = {measures.small_world:.2f}"
    figure = style.create_figure(
        COLUMN_WIDTH, 2.9, f"Small-world comparison{sigma_label}", analysis.title
    )
    axes = figure.subplots()
    lengths = [graph.path_length or 0 for graph in analysis.random_graphs]
    clusterings = [graph.clustering or 0 for graph in analysis.random_graphs]
    axes.plot(
        measures.path_length, measures.clustering, "D", ms=5, c=ACCENT_COLOUR, label="this book"
    )
    legend_label = f"{len(lengths)} random graphs with the same degrees"
    axes.plot(
        lengths, clusterings, "o", ms=4, c=PRIMARY_COLOUR, mfc="none", mew=0.7, label=legend_label
    )
    axes.lines[0].set_zorder(3)
    axes.set(xlabel="Mean path length", ylabel="Clustering", ylim=(-0.04, 1.04))
    axes.set_xlim(0.9, 1 + 1.4 * (max(*lengths, measures.path_length, 2) - 1))
    axes.grid()
    figure.legend(loc="outside lower left", ncols=2, handletextpad=0, columnspacing=0.8)
    return figure
