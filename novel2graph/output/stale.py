"""Replacement of earlier outputs after an `--up-to` run, since they may cover the whole book."""

import warnings
from collections.abc import Callable, Sequence
from pathlib import Path

from novel2graph import provenance
from novel2graph.model import Summary
from novel2graph.network.options import AnalysisOptions
from novel2graph.output.directory import ANALYSIS_SUFFIX, Files, OutputDirectory
from novel2graph.output.options import DEFAULT_OPTIONS, PictureOptions
from novel2graph.output.rendering import FORMATS, render_formats, render_series
from novel2graph.result import from_json
from novel2graph.series.overview import combine_volumes

Renderer = Callable[[Sequence[str]], Files]


def replace_stale_files(
    directory: OutputDirectory, stem: str, render_outputs: Renderer, render_analysis: Renderer
) -> list[Path]:
    """Rewrite the files that earlier runs wrote for `stem`, and return their paths.

    `render_analysis` renders the formats found in `stem.analysis/`, and `render_outputs` the
    others. A file that is no longer rendered, such as a figure that would be empty, is removed.
    """
    stale_files = directory.find_stale_files(stem)
    rendered: Files = {}
    for is_analysis, render in ((False, render_outputs), (True, render_analysis)):
        found_formats = {
            path.suffix[1:]
            for path, suffix in stale_files.items()
            if suffix.startswith(ANALYSIS_SUFFIX) == is_analysis
        }
        if formats := [format for format in FORMATS if format in found_formats]:
            rendered |= render(formats)
    # Writing the JSON result can change whether the text file beside it is replaceable.
    protected_paths = {path for path in stale_files if not directory.is_replaceable(path, stem)}
    rewritten_paths = []
    for path, suffix in stale_files.items():
        if path in protected_paths:
            _warn_of_spoilers(path, "it is read-only or has been modified")
        elif suffix in rendered:
            directory.write_file(path, rendered[suffix])
            rewritten_paths.append(path)
        else:
            _remove_stale_file(path)
    return rewritten_paths


def replace_stale_book_files(
    directory: OutputDirectory,
    stem: str,
    summary: Summary,
    earlier: Sequence[Summary] = (),
    picture_options: PictureOptions = DEFAULT_OPTIONS,
    analysis_options: AnalysisOptions | None = None,
) -> list[Path]:
    """Rewrite the stale files of `stem` from `summary`, whose series has the `earlier` volumes."""
    return replace_stale_files(
        directory,
        stem,
        lambda formats: render_formats(summary, formats, picture_options, earlier),
        lambda formats: _render_analysis(summary, analysis_options, formats),
    )


def replace_stale_series_files(
    directory: OutputDirectory,
    stem: str,
    volumes: Sequence[Summary],
    picture_options: PictureOptions = DEFAULT_OPTIONS,
    analysis_options: AnalysisOptions | None = None,
) -> list[Path]:
    """Rewrite the stale files of `stem` from the series of `volumes`."""
    return replace_stale_files(
        directory,
        stem,
        lambda formats: render_series(volumes, formats, picture_options),
        lambda formats: _render_analysis(combine_volumes(volumes), analysis_options, formats),
    )


def discard_stale_series(directory: OutputDirectory, stem: str, titles: Sequence[str]) -> None:
    """Handle the series files of `stem` when the cut book, the last of `titles`, joined no series.

    They are removed if their JSON result has that book and only books in `titles`. Otherwise a
    warning is given, unless that result shows that they are about other books.
    """
    stale_files = directory.find_stale_files(stem)
    result_path = next((path for path, suffix in stale_files.items() if suffix == ".json"), None)
    chapters = from_json(result_path.read_bytes()).chapters if result_path else ()
    volume_titles = {chapter.title for chapter in chapters}
    if volume_titles and titles[-1] not in volume_titles:
        return
    is_superseded = volume_titles and volume_titles <= set(titles)
    for path in stale_files:
        if is_superseded and directory.is_replaceable(path, stem):
            _remove_stale_file(path)
        else:
            _warn_of_spoilers(path, "this run has no series to rewrite it from")


def _render_analysis(
    summary: Summary, options: AnalysisOptions | None, formats: Sequence[str]
) -> Files:
    from novel2graph.output.analysis_files import measure_book

    files = measure_book(summary, options or AnalysisOptions(), formats).files
    return {suffix: data for suffix, data in files.items() if suffix.startswith(ANALYSIS_SUFFIX)}


def _remove_stale_file(path: Path) -> None:
    provenance.get_sidecar_path(path).unlink(missing_ok=True)
    path.unlink()
    warnings.warn(f"removed {path}, an earlier output that --up-to cannot rewrite.", stacklevel=1)


def _warn_of_spoilers(path: Path, reason: str) -> None:
    warnings.warn(f"{path} may cover the whole book. It is kept, as {reason}.", stacklevel=1)
