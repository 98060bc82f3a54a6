"""The HTML report: one file that needs no network and no server."""

from collections.abc import Sequence

from novel2graph.model import Summary
from novel2graph.output.options import DEFAULT_OPTIONS, PictureOptions
from novel2graph.output.report.editing import add_editing_data
from novel2graph.output.report.page import Section, render_page
from novel2graph.output.report.search import add_search_data
from novel2graph.output.report.volume import build_volume_data

__all__ = ["Section", "render_report", "render_series_report"]


def render_report(
    summary: Summary,
    options: PictureOptions = DEFAULT_OPTIONS,
    earlier: Sequence[Summary] = (),
    sections: Sequence[Section] = (),
) -> bytes:
    """Return the HTML report of `summary`, laid out like its picture, followed by `sections`."""
    data = {"volumes": [build_volume_data(summary, options, earlier)]}
    add_search_data(data, summary, earlier)
    add_editing_data(data, summary, [*earlier, summary])
    return render_page(summary, data, sections)


def render_series_report(
    summaries: Sequence[Summary],
    overview: Summary,
    options: PictureOptions = DEFAULT_OPTIONS,
    sections: Sequence[Section] = (),
) -> bytes:
    """Return the HTML report of `overview`, with a slider step per book, and of `summaries`."""
    volumes = [
        build_volume_data(book, options, summaries[:index], volume_count=len(summaries))
        for index, book in enumerate(summaries)
    ]
    overview_data = build_volume_data(overview, options, summaries[:1], parts=summaries)
    data = {"volumes": [overview_data, *volumes]}
    add_search_data(data, overview)
    add_editing_data(data, overview, summaries)
    return render_page(overview, data, sections)
