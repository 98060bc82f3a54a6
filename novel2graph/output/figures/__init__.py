"""The figures of an analysis, as PDF and SVG. Only drawing one imports matplotlib."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from novel2graph.output.descriptions import describe_cutoff

if TYPE_CHECKING:
    from novel2graph.network.analysis import Analysis
    from novel2graph.network.corpus import Corpus

FORMATS = ("pdf", "svg")
ALL_FIGURES = slice(None)
type RenderedFigures = Iterator[tuple[str, dict[str, bytes]]]  # A name, and the file by format.


def render_book_figures(
    analysis: Analysis, formats: Sequence[str], only: str | None = None, part: slice = ALL_FIGURES
) -> RenderedFigures:
    """Yield the `part` of the figures of `analysis`, or the one named `only`, in `formats`.

    A figure that would be empty is omitted, such as change in a book of one chapter.
    """
    from novel2graph.output.figures import clusters, over_time, structure, style

    figures = {
        "rankings": structure.plot_rankings,
        "degrees": structure.plot_degrees,
        "paths": structure.plot_paths,
        "small-world": structure.plot_small_world,
        "dendrogram": clusters.plot_dendrogram,
        "groups": clusters.plot_groups,
        "importance": over_time.plot_importance,
        "change": over_time.plot_change,
        "communities": over_time.plot_communities,
    }
    if cutoff := describe_cutoff(analysis.up_to, analysis.language):
        analysis = replace(analysis, title=f"{cutoff} · {analysis.title}")
    return style.render_figures(dict(list(figures.items())[part]), analysis, formats, only)


def render_corpus_figures(
    corpus: Corpus, formats: Sequence[str], only: str | None = None
) -> RenderedFigures:
    from novel2graph.output.figures import corpora, style

    figures = {
        "measures": corpora.plot_measures,
        "comparison": corpora.plot_comparison,
        "alike": corpora.plot_similarity,
        "classifier": corpora.plot_classifier,
    }
    return style.render_figures(figures, corpus, formats, only)
