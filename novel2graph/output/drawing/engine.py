"""Node positions from the Graphviz that pygraphviz bundles."""

from functools import lru_cache
from threading import Lock
from typing import Any

from novel2graph.errors import SetupError

_GRAPHVIZ_LOCK = Lock()  # Graphviz keeps its state in globals.


def import_graphviz() -> Any:
    """Return the pygraphviz module. Raises SetupError if its system libraries are missing."""
    try:
        import pygraphviz
    except ImportError as error:
        raise SetupError(
            f"Graphviz cannot be loaded ({error}). On Debian or Ubuntu run: apt install "
            "libglib2.0-0 libexpat1 libx11-6 libxext6 libxrender1; on Fedora: dnf install glib2 "
            "expat libX11 libXext libXrender. Or ask for no pictures, with --format json."
        ) from error
    return pygraphviz


@lru_cache(maxsize=256)
def compute_x_coordinates(source: str) -> dict[str, float]:
    """Return the x in points of each node of the DOT graph `source`, as `dot` lays it out.

    `source` must have no text, which Graphviz would measure with the platform's fonts.
    """
    with _GRAPHVIZ_LOCK:
        output = import_graphviz().AGraph(string=source).draw(format="plain", prog="dot")
    rows = (row.split() for row in output.decode().splitlines())
    return {row[1]: 72 * float(row[2]) for row in rows if row[0] == "node"}
