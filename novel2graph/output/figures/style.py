"""The style, fonts and deterministic rendering that all figures share."""

import io
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, fontManager
from matplotlib.ticker import MaxNLocator

from novel2graph.errors import UsageError
from novel2graph.output.drawing.typography import FONT_DIRECTORY, truncate_text

PAGE_WIDTH, COLUMN_WIDTH = 6.5, 3.3  # Inches: a journal's page, and one of its two columns.
FONT_SIZE, SMALL_FONT_SIZE = 8, 7
TEXT_COLOUR = "#1d2329"
MUTED_COLOUR = "#5b636b"
GRID_COLOUR = "#dde1e5"
PRIMARY_COLOUR = "#3d6a8c"
ACCENT_COLOUR = "#c2571a"
# Paul Tol's muted colours, which stay apart for colour-blind readers. Groups are numbered too.
_COLOURS = (
    "#44aa99", "#cc6677", "#332288", "#c9b24a", "#5aaedb", "#aa4499", "#117733", "#882255",
    "#999933",
)  # fmt: skip
COLOUR_COUNT = len(_COLOURS)
_STYLE = {
    "font.family": ["novel2graph latin", "novel2graph chinese"],
    "font.size": FONT_SIZE,
    "text.parse_math": False,  # A name may hold dollar signs.
    "text.hinting": "no_hinting",
    "text.color": TEXT_COLOUR,
    "axes.edgecolor": MUTED_COLOUR,
    "axes.labelcolor": TEXT_COLOUR,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": FONT_SIZE,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": GRID_COLOUR,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.fontsize": SMALL_FONT_SIZE,
    "lines.linewidth": 1.1,
    "pdf.fonttype": 42,  # TrueType, since many journals refuse Type 3 fonts.
    "svg.hashsalt": "novel2graph",
    **{f"{axis}tick.{key}": value for axis in "xy" for key, value in [
        ("color", MUTED_COLOUR), ("labelcolor", TEXT_COLOUR),
        ("labelsize", SMALL_FONT_SIZE), ("major.width", 0.6),
        ("major.size", 2.5), ("minor.width", 0.4), ("minor.size", 1.5),
    ]},
}  # fmt: skip
_FIXED_METADATA: dict[str, dict[str, str | None]] = {
    "pdf": {"CreationDate": None, "Creator": "novel2graph", "Producer": None},
    "svg": dict.fromkeys(("Date", "Creator", "Format", "Type")),
}


def render_figures[T](
    figures: Mapping[str, Callable[[T], Figure | None]],
    subject: T,
    formats: Sequence[str],
    only: str | None,
) -> Iterator[tuple[str, dict[str, bytes]]]:
    if only is not None and only not in figures:
        raise UsageError(f'there is no figure "{only}". Choose from {", ".join(figures)}.')
    _register_fonts()
    for name in [only] if only else figures:
        with matplotlib.rc_context():
            matplotlib.rcdefaults()  # The user's own matplotlibrc must not change the files.
            matplotlib.rcParams.update(_STYLE)  # type: ignore[arg-type]
            figure = figures[name](subject)
            if figure is None:
                continue
            freeze_layout(figure)
            files = {format: _save_figure(figure, format) for format in formats}
        yield name, files


def create_figure(width: float, height: float, subject: str, book: str = "") -> Figure:
    """Return a figure titled with `book` and `subject`, on two lines if it is narrow."""
    figure = Figure((width, height), dpi=72, layout="constrained")
    separator, max_width = (
        (": ", width * 72 - 200) if width >= PAGE_WIDTH else ("\n", width * 72 - 14)
    )
    heading = separator.join(
        filter(None, (truncate_text(book, FONT_SIZE + 1, max_width, bold=True), subject))
    )
    figure.suptitle(heading, x=0.05 / width, ha="left", size=FONT_SIZE + 1, weight=600)
    return figure


def add_footnote(figure: Figure, text: str) -> None:
    figure.supxlabel(
        text, x=0.05 / figure.get_figwidth(), ha="left", size=SMALL_FONT_SIZE, color=MUTED_COLOUR
    )


def freeze_layout(figure: Figure) -> None:
    """Compute and freeze the layout of `figure`, so that it is the same in every format."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)


def shorten_label(text: str, max_width: float = 105) -> str:
    return truncate_text(text, SMALL_FONT_SIZE, max_width)


def get_colour(number: int) -> str:
    """Return the colour of the group or community `number`, counted from 1."""
    return _COLOURS[(number - 1) % len(_COLOURS)]


def label_rows(axes: Axes, names: Sequence[str]) -> None:
    """Label the integer ticks of the y axis of `axes` with `names`, from the top down."""
    axes.set_yticks(range(len(names)), [shorten_label(name) for name in names])
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)


def use_integer_ticks(axis: Any, max_bin_count: int = 10) -> None:
    axis.set_major_locator(
        MaxNLocator(max_bin_count, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
    )


def _save_figure(figure: Figure, format: str) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format=format, metadata=_FIXED_METADATA[format])
    return buffer.getvalue()


@cache
def _register_fonts() -> None:
    """Register the bundled fonts under private names, so that no installed font replaces them."""
    for file, family, weight in [
        ("regular", "novel2graph latin", 400),
        ("bold", "novel2graph latin", 600),
        ("chinese", "novel2graph chinese", 400),
        ("chinese", "novel2graph chinese", 600),
    ]:
        path = str(FONT_DIRECTORY / f"{file}.ttf")
        entry = FontEntry(fname=path, name=family, weight=weight, size="scalable")
        fontManager.ttflist.append(entry)
