"""Rendering of summaries in each output format."""

from collections.abc import Iterable, Sequence

from novel2graph.errors import UsageError
from novel2graph.lookup import format_suggestion
from novel2graph.model import Summary
from novel2graph.output.directory import Files
from novel2graph.output.options import DEFAULT_OPTIONS, PictureOptions
from novel2graph.output.options import FORMATS as PICTURES
from novel2graph.result import to_json
from novel2graph.series.overview import combine_volumes

EXPORTS = ("gexf", "graphml", "csv")
FORMATS = (*PICTURES, "html", "json", *EXPORTS, "txt")
DEFAULT_FORMATS = ("pdf", "svg", "html", "json")


def get_default_formats(options: PictureOptions) -> tuple[str, ...]:
    """Return the formats to write for `options.view` if none are given. A guide is one PDF."""
    return ("pdf",) if options.view == "guide" else DEFAULT_FORMATS


def parse_formats(
    formats: str | Iterable[str], allowed_formats: Sequence[str] = FORMATS
) -> tuple[str, ...]:
    """Return `formats` as a tuple of `allowed_formats`: "PDF, .svg" gives ("pdf", "svg")."""
    names = formats.replace(",", " ").split() if isinstance(formats, str) else formats
    parsed_formats = tuple(dict.fromkeys(name.lower().lstrip(".") for name in names))
    for name in parsed_formats or [""]:
        if name not in allowed_formats:
            suggestion = format_suggestion(name, allowed_formats) if name else ""
            raise UsageError(
                f'"{name}" is not a format that can be written here.{suggestion} '
                f"Use {', '.join(allowed_formats)}."
            )
    return parsed_formats


def check_formats(formats: Sequence[str], options: PictureOptions = DEFAULT_OPTIONS) -> None:
    """Raise SetupError if any of `formats` needs Graphviz and it cannot be loaded."""
    has_trees = options.view in ("family", "guide") and not set(PICTURES).isdisjoint(formats)
    if has_trees or "html" in formats:
        from novel2graph.output.drawing.engine import import_graphviz

        import_graphviz()


def _render_data(
    summary: Summary, format: str, options: PictureOptions, earlier: Sequence[Summary]
) -> Files:
    """Return the files of `summary` in `format`, which is not one of PICTURES."""
    if format == "html":
        from novel2graph.output.report import render_report

        return {".html": render_report(summary, options, earlier)}
    if format in EXPORTS:
        from novel2graph.output.exports import export_network

        return export_network(summary, format, options, earlier)
    if format == "txt" and not summary.text:
        raise UsageError(f"the result for {summary.title} holds no text. Give the book itself.")
    return {".txt": summary.text.encode()} if format == "txt" else {".json": to_json(summary)}


def render_formats(
    summary: Summary,
    formats: Sequence[str],
    options: PictureOptions,
    earlier: Sequence[Summary] = (),
) -> Files:
    """Return the files of `summary` in `formats`, with node positions near those in `earlier`."""
    pictures = {}
    if picture_formats := [format for format in formats if format in PICTURES]:
        from novel2graph.output.pictures import draw_formats

        pictures = draw_formats(summary, picture_formats, options, earlier)
    files: Files = {}
    for format in formats:
        if format in pictures:
            files[f".{format}"] = pictures[format]
        else:
            files |= _render_data(summary, format, options, earlier)
    return files


def render_series(
    volumes: Sequence[Summary], formats: Sequence[str], options: PictureOptions
) -> Files:
    overview = combine_volumes(volumes)
    files: Files = {}
    for format in formats:
        if format in PICTURES:
            from novel2graph.output.pictures import draw_series

            files[f".{format}"] = draw_series(volumes, overview, format, options)
        elif format == "html":
            from novel2graph.output.report import render_series_report

            files[".html"] = render_series_report(volumes, overview, options)
        else:
            files |= _render_data(overview, format, options, volumes[:1])
    return files
