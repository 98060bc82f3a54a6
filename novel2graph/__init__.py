"""See who is who in a novel.

    result = novel2graph.summarise("emma.epub")
    result.save("emma.pdf")

The names here are imported on first use, so that the command starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "Novel2GraphError",
    "Result",
    "Results",
    "analyse",
    "analyse_all",
    "load",
    "summarise",
    "summarise_all",
]

if TYPE_CHECKING:
    from novel2graph.api.analyses import analyse, analyse_all
    from novel2graph.api.summaries import Result, Results, load, summarise, summarise_all
    from novel2graph.errors import Novel2GraphError
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"novel2graph has no {name!r}. It has {', '.join(__all__)}.")
        module = "api.analyses" if name.startswith("analyse") else "api.summaries"
        return getattr(import_module(f"{__name__}.{module}"), name)

    def __dir__():
        return [*__all__, "__version__"]
