"""Summaries as PDF, SVG, PNG and DOT files."""

from collections.abc import Sequence
from dataclasses import replace

from novel2graph.errors import UsageError
from novel2graph.languages.captions import load_captions
from novel2graph.model import Summary
from novel2graph.output.drawing.appearances_page import build_appearances_page
from novel2graph.output.drawing.frame import add_footer
from novel2graph.output.drawing.marks import Page, Shape
from novel2graph.output.drawing.paper import adapt_page, get_layout_size
from novel2graph.output.drawing.summary_page import build_summary_page
from novel2graph.output.drawing.svg import render_svg
from novel2graph.output.options import DEFAULT_OPTIONS, FORMATS, PictureOptions

__all__ = ["FORMATS", "PictureOptions", "draw_formats", "draw_series", "draw_summary"]


def draw_summary(
    summary: Summary,
    format: str,
    options: PictureOptions = DEFAULT_OPTIONS,
    earlier: Sequence[Summary] = (),
) -> bytes:
    """Return the page of `summary` as a file, with nodes near their `earlier` positions."""
    return draw_formats(summary, [format], options, earlier)[format]


def draw_formats(
    summary: Summary, formats: Sequence[str], options: PictureOptions, earlier: Sequence[Summary]
) -> dict[str, bytes]:
    """Return the file of `summary` in each of `formats`, building its page only once."""
    pages = [_build_page(summary, options, earlier)]
    guide = pages
    if options.view == "guide" and "pdf" in formats:
        guide = _build_guide(pages, summary, [summary], options)
    return {f: _render_pages(guide if f == "pdf" else pages, f, options) for f in formats}


def draw_series(
    summaries: Sequence[Summary],
    overview: Summary,
    format: str,
    options: PictureOptions = DEFAULT_OPTIONS,
) -> bytes:
    """Return the `overview` page as a file. A PDF adds the appearances chart and each book."""
    count = load_captions(overview.locale)["books"].format(count=len(summaries))
    pages = [_build_page(overview, options, summaries[:1], count)]
    if format == "pdf":
        pages.append(build_appearances_page(summaries, overview, options))
        pages += (_build_page(book, options, summaries[:n]) for n, book in enumerate(summaries))
        if options.view == "guide":
            pages = _build_guide(pages, overview, summaries, options)
    return _render_pages(pages, format, options)


def _build_page(
    summary: Summary, options: PictureOptions, earlier: Sequence[Summary], detail: str | None = None
) -> Page:
    if options.view == "family":
        from novel2graph.output.drawing.family_page import build_family_page

        return build_family_page(summary, options)
    return build_summary_page(summary, options, earlier, detail)


def _build_guide(
    pictures: Sequence[Page], overview: Summary, volumes: Sequence[Summary], options: PictureOptions
) -> list[Page]:
    """Return `pictures`, the family trees and the who's who of `overview`, as numbered pages."""
    from novel2graph.output.drawing.family_page import build_family_pages
    from novel2graph.output.drawing.index_pages import build_index_pages

    pages = [*pictures, *build_family_pages(overview, replace(options, top=None))]
    shapes = (mark for page in pages for mark in page.marks if isinstance(mark, Shape))
    drawn_ids = {shape.character for shape in shapes if shape.character}
    pages += build_index_pages(overview, volumes, drawn_ids, get_layout_size(options))
    template = load_captions(overview.locale)["page_number"]
    return [
        add_footer(page, template.format(number=number, count=len(pages)))
        for number, page in enumerate(pages, 1)
    ]


def _render_pages(pages: Sequence[Page], format: str, options: PictureOptions) -> bytes:
    """Return `pages` as a file. Only a PDF holds more than the first."""
    if format not in FORMATS:
        raise UsageError(f"{format!r} is no picture format. Choose from {', '.join(FORMATS)}.")
    pages = [adapt_page(page, options) for page in pages]
    if format == "svg":
        return render_svg(pages[0])
    if format == "dot":
        from novel2graph.output.drawing.dot import write_dot

        return write_dot(pages[0]).encode()
    from novel2graph.output.drawing.pdf import render_pdf, render_png

    return render_pdf(pages) if format == "pdf" else render_png(pages[0])
