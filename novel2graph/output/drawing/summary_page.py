"""The one-page summary of a book or a series."""

from collections.abc import Sequence

from novel2graph.languages.captions import load_captions
from novel2graph.model import Summary
from novel2graph.output.drawing import frame, sociogram
from novel2graph.output.drawing.frame import HEADER_HEIGHT, MARGIN
from novel2graph.output.drawing.marks import Box, Page
from novel2graph.output.options import PictureOptions


def build_summary_page(
    summary: Summary,
    options: PictureOptions,
    earlier: Sequence[Summary] = (),
    detail: str | None = None,
) -> Page:
    translations = load_captions(summary.locale)
    graph = sociogram.lay_out_sociogram(summary, options, earlier)
    if options.greyscale:
        graph = sociogram.add_warmth_signs(graph)
    size = graph.size + sociogram.FRAME_SIZE
    view = translations["core"] if options.view == "core" else None
    detail = detail or frame.format_chapter_count(summary)
    details = [
        summary.author,
        detail,
        view,
        frame.format_character_count(len(graph.characters), summary),
    ]
    marks = frame.build_heading(summary, details, size.real)
    if not graph.characters:
        return Page(summary.title, size, (*marks, frame.build_notice(translations["nobody"], size)))
    legend_rows = [
        frame.list_character_legend(graph.characters),
        frame.list_relation_legend(graph.relations, options.greyscale),
    ]
    marks += frame.build_legend(legend_rows, summary.locale)
    corner = complex(MARGIN, HEADER_HEIGHT + 6)
    marks += sociogram.build_marks(graph, corner)
    notes = Box(corner + 1j * (graph.size.imag + 12), complex(graph.size.real, 112))
    marks += frame.build_notes(summary, graph.characters, notes)
    return Page(summary.title, size, tuple(marks))
