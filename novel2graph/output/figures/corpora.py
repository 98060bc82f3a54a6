"""Figures that compare the books of a corpus."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from novel2graph.network.comparison import collect_measure_values
from novel2graph.network.corpus import Corpus
from novel2graph.network.matrix import SEED, Floats
from novel2graph.network.nearest_books import compute_z_scores
from novel2graph.output.drawing.symbols import tint_colour
from novel2graph.output.drawing.typography import measure_text, wrap_text
from novel2graph.output.figures import style
from novel2graph.output.figures.style import (
    MUTED_COLOUR,
    PAGE_WIDTH,
    PRIMARY_COLOUR,
    SMALL_FONT_SIZE,
    TEXT_COLOUR,
)
from novel2graph.output.measure_names import MEASURE_NAMES

MAX_POINT_COUNT = 300
MAX_TITLE_COUNT = 45
MAX_LABEL_COUNT = 12
_PLOTTED_MEASURES = (
    "nodes", "edges", "mean_degree", "weighted_degree", "diameter", "density", "modularity",
    "components", "clustering", "path_length", "degree_exponent", "small_world",
)  # fmt: skip
_MARKERS = "osD^vPX*"


def plot_measures(corpus: Corpus) -> Figure | None:
    books = [entry.measures for entry in corpus.entries]
    if len(books) < 3:
        return None
    figure = style.create_figure(PAGE_WIDTH, 4.8, f"The measures of {len(books):,} books")
    for axes, measure in _create_panels(figure):
        values = collect_measure_values(books, measure)
        axes.hist(
            values, _compute_bins(values), color=PRIMARY_COLOUR, edgecolor="white", linewidth=0.4
        )
        axes.xaxis.set_major_locator(_create_tick_locator(values))
        style.use_integer_ticks(axes.yaxis, 4)
    figure.supylabel("Books", size=style.FONT_SIZE)
    return figure


def plot_comparison(corpus: Corpus) -> Figure | None:
    if not corpus.comparison:
        return None
    rows = {row.measure: row for row in corpus.comparison}
    labels = rows["nodes"].group_a, rows["nodes"].group_b
    groups = [corpus.select_measures(label) for label in labels]
    a, b = (
        f"{style.shorten_label(n, 110)} ({len(g):,})" for n, g in zip(labels, groups, strict=True)
    )
    figure = style.create_figure(PAGE_WIDTH, 6.1, f"{a} against {b}")
    for axes, measure in _create_panels(figure):
        for x, books in enumerate(groups):
            _draw_strip_plot(axes, x, collect_measure_values(books, measure))
        p = rows[measure].p_holm
        p_label = "not tested" if p is None else "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        axes.set(xlim=(-0.5, 1.6), xlabel=p_label)
        axes.xaxis.label.set(
            size=SMALL_FONT_SIZE, weight=600 if p is not None and p < 0.05 else 400
        )
        axes.set_xticks(
            [0, 1], ["\n".join(wrap_text(label, SMALL_FONT_SIZE, 41, 2)) for label in labels]
        )
        axes.yaxis.set_major_locator(
            _create_tick_locator(collect_measure_values(groups[0] + groups[1], measure))
        )
    sample = (
        f" (at most {MAX_POINT_COUNT} a group)" if max(map(len, groups)) > MAX_POINT_COUNT else ""
    )
    caption = "Bars: mean and standard deviation. p: Welch's t-test, with Holm's correction."
    style.add_footnote(figure, f"Dots: books{sample}. {caption}")
    return figure


def plot_similarity(corpus: Corpus) -> Figure | None:
    entries = corpus.entries
    if len(entries) < 3:
        return None
    scores = compute_z_scores([entry.measures for entry in entries])
    variances, directions = np.linalg.eigh(scores.T @ scores)
    if variances.sum() < 1e-9:
        return None
    plane = directions[:, ::-1][:, :2]
    points = (scores @ (plane * np.where(plane[0] < 0, -1, 1))).round(6)  # Larger casts go right.
    figure = style.create_figure(
        PAGE_WIDTH, 5.2, f"{len(entries):,} books: the nearer, the more alike in structure"
    )
    axes = figure.subplots()
    _draw_scatter_plot(axes, points, [entry.label for entry in entries])
    first, second = (variances[::-1][:2] / variances.sum()).clip(0)
    axes.set_xlabel(f"First principal component ({first:.0%} of the variance)")
    axes.set_ylabel(f"Second principal component ({second:.0%})")
    axes.margins(0.1)
    style.freeze_layout(figure)
    _annotate_points(axes, points, [entry.title for entry in entries])
    return figure


def plot_classifier(corpus: Corpus) -> Figure | None:
    if not (score := corpus.classifier):
        return None
    sizes = Counter(prediction.label for prediction in corpus.predictions)
    labels = sorted(label for label, _ in sizes.most_common(MAX_LABEL_COUNT))
    columns = [*labels, None] if len(sizes) > len(labels) else labels
    counts = Counter(
        (prediction.label, prediction.predicted if prediction.predicted in labels else None)
        for prediction in corpus.predictions
    )
    width_needed = max(style.COLUMN_WIDTH, min(PAGE_WIDTH - 0.1, 1.6 + 0.4 * len(columns)))
    figure = style.create_figure(
        width_needed, 2 + 0.28 * len(labels), "Labels predicted from structure alone"
    )
    axes = figure.subplots()
    for (y, label), (x, column) in product(enumerate(labels), enumerate(columns)):
        share = counts[label, column] / sizes[label]
        fill = tint_colour(PRIMARY_COLOUR, 0.05 + 0.95 * share)
        text_colour = "white" if share > 0.65 else TEXT_COLOUR
        axes.bar(x, 0.94, 0.96, y - 0.47, color=fill)
        if share:
            count = f"{counts[label, column]:,}"
            axes.text(x, y, count, color=text_colour, ha="center", va="center_baseline")
    style.label_rows(axes, labels)
    names = [style.shorten_label(column or "another", 75) for column in columns]
    axes.set_xticks(range(len(columns)), names, rotation=35, ha="right", rotation_mode="anchor")
    axes.set(xlim=(-0.5, len(columns) - 0.5), xlabel="Predicted", ylabel="Given")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    truncation_note = (
        f"; the largest {len(labels)} labels are shown" if len(sizes) > len(labels) else ""
    )
    style.add_footnote(
        figure,
        f"Balanced accuracy {score.balanced_accuracy:.1%}, chance {score.chance:.1%}, "
        f"p = {score.p:.2f}.\n{score.books:,} books, {score.labels:,} labels, "
        f"{score.folds} folds{truncation_note}.",
    )
    return figure


def _create_panels(figure: Figure) -> Iterator[tuple[Axes, str]]:
    for axes, measure in zip(figure.subplots(3, 4).flat, _PLOTTED_MEASURES, strict=True):
        axes.set_title(MEASURE_NAMES[measure])
        yield axes, measure


def _create_tick_locator(values: Floats) -> MaxNLocator:
    return MaxNLocator(4, integer=_are_integers(values), min_n_ticks=1)


def _are_integers(values: Floats) -> bool:
    return bool((values == values.round()).all())


def _compute_bins(values: Floats) -> list[float] | int:
    """Return histogram bins for `values`. Integers get an integer width, so that bins are equal."""
    count = int(np.clip(2 * np.sqrt(len(values)), 6, 24))
    if not len(values) or not _are_integers(values):
        return count
    step = np.ceil((np.ptp(values) + 1) / count)
    return list(np.arange(values.min() - 0.5, values.max() + step, step))


def _draw_strip_plot(axes: Axes, x: int, values: Floats) -> None:
    random = np.random.default_rng(SEED)
    sample = random.permutation(values)[:MAX_POINT_COUNT]
    jittered_x = x - 0.08 + random.uniform(-0.16, 0.16, len(sample))
    size = 3.2 if len(sample) < 60 else 1.8
    axes.plot(
        jittered_x, sample, _MARKERS[x], color=style.get_colour(x + 1), ms=size, mew=0, alpha=0.75
    )
    if len(values) > 1:
        deviation = values.std(ddof=1)
        axes.errorbar(
            x + 0.24, values.mean(), deviation, fmt="o", c=TEXT_COLOUR, ms=2.5, lw=0.8, capsize=2
        )


def _draw_scatter_plot(axes: Axes, points: Floats, labels: Sequence[str | None]) -> None:
    """Plot `points`, with a colour and a marker for each of the most frequent `labels`."""
    common = [label for label, _ in Counter(filter(None, labels)).most_common(len(_MARKERS))]
    size = 4.5 if len(points) <= MAX_POINT_COUNT else 1.8
    rest = points[[label not in common for label in labels]]
    others = axes.plot(
        *rest.T, "o", ms=size, mew=0, c=tint_colour(MUTED_COLOUR, 0.5) if common else PRIMARY_COLOUR
    )
    handles = [
        axes.plot(
            *points[[point_label == label for point_label in labels]].T,
            marker,
            ms=size,
            mew=0,
            c=colour,
        )[0]
        for label, marker, colour in zip(
            common, _MARKERS, map(style.get_colour, range(1, 9)), strict=False
        )
    ]
    if common:
        names = [style.shorten_label(label, 85) for label in common] + ["other"] * bool(len(rest))
        axes.figure.legend(
            (handles + others)[: len(names)],
            names,
            loc="outside lower center",
            ncols=4,
            markerscale=4.5 / size,
            handletextpad=0,
        )


def _annotate_points(axes: Axes, points: Floats, titles: Sequence[str]) -> None:
    """Annotate `points` with `titles`, outermost first, where no point or title overlaps."""
    axes.autoscale_view()
    positions = axes.transData.transform(points)  # In points, as the figure has 72 dots an inch.
    placed_boxes: list[Bbox] = []
    for index in np.argsort(-np.hypot(*points.T), kind="stable")[:MAX_POINT_COUNT]:
        text, (x, y) = style.shorten_label(titles[index], 95), positions[index]
        width_needed = measure_text(text, SMALL_FONT_SIZE)
        for dx, dy in (
            (5, -4),
            (-5 - width_needed, -4),
            (-width_needed / 2, 4.5),
            (-width_needed / 2, -12.5),
        ):
            box = Bbox.from_bounds(x + dx, y + dy, width_needed, 8)
            is_inside = axes.bbox.count_contains(box.corners()) == 4
            padded_box = box.padded(3)
            if (
                is_inside
                and not padded_box.count_contains(positions)
                and not padded_box.count_overlaps(placed_boxes)
            ):
                placed_boxes.append(box)
                axes.annotate(
                    text,
                    points[index],
                    (dx, dy + 1.5),
                    textcoords="offset points",
                    size=SMALL_FONT_SIZE,
                )
                break
        if len(placed_boxes) == MAX_TITLE_COUNT:
            return
