"""The Python API that turns a file or a string into a result. See docs/api.md."""

import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict, Unpack, overload

from novel2graph import provenance
from novel2graph.batch.run import BatchRun, Failure, RunConfig, build_review_options
from novel2graph.batch.workers import reduce_gc_frequency
from novel2graph.corrections.parsing import read_corrections
from novel2graph.corrections.records import Corrections
from novel2graph.errors import Novel2GraphError, UsageError
from novel2graph.lookup import CharacterIndex, format_suggestion
from novel2graph.model import Character, Relation, Summary
from novel2graph.output import stale
from novel2graph.output.directory import Files, NameAllocator, OutputDirectory
from novel2graph.output.options import PageSize, PictureOptions, View
from novel2graph.output.rendering import (
    get_default_formats,
    parse_formats,
    render_formats,
    render_series,
)
from novel2graph.readers import Source, find_sources
from novel2graph.result import from_json, to_dict
from novel2graph.series.linker import Series
from novel2graph.series.overview import combine_volumes
from novel2graph.settings import Settings

if TYPE_CHECKING:
    import networkx

__all__ = ["Novel2GraphError", "Result", "Results", "load", "summarise", "summarise_all"]

StrPath = str | os.PathLike[str]


class Options(TypedDict, total=False):
    """The keyword options, named like the command's options."""

    up_to: int | str | None
    cast: StrPath | None
    cache: bool
    join: bool
    read_all: bool
    encoding: str | None
    method: str
    ner: str | None
    ner_model: StrPath | None
    aliases: str | None
    ties: str | None
    encoder: StrPath | None
    sentiment: str | None
    kinship: str | None
    classifiers: StrPath | None
    review_url: str | None
    review_model: str | None
    review_reply: StrPath | Sequence[StrPath] | None
    review_tokens: int | None
    review_timeout: float | None


class PictureStyle(TypedDict, total=False):
    top: int | None
    min_weight: float | None
    view: View
    page_size: PageSize | None
    greyscale: bool


@dataclass(frozen=True, repr=False)
class Result(Summary):
    """A `Summary` with lookup, drawing and saving methods. A notebook displays its SVG page."""

    _earlier: tuple[Summary, ...] = field(default=(), compare=False)
    _volumes: tuple[Summary, ...] = field(default=(), compare=False)  # Set for a series overview.
    _input_paths: tuple[Path | None, ...] = field(default=(), compare=False)
    _review_files: Files = field(default_factory=dict, compare=False)

    def character(self, name: str) -> Character:
        """Return the character whose display name, alias or id is `name`."""
        character_id = CharacterIndex(self.characters).find_id(name)
        for character in self.characters:
            if character.id == character_id:
                return character
        known_names = (alias for c in self.characters for alias in (c.name, *c.aliases))
        raise UsageError(
            f'nobody in {self.title} is called "{name}".{format_suggestion(name, known_names)}'
        )

    def relation(self, one: str, other: str) -> Relation | None:
        """Return the relation between the characters named `one` and `other`, or None."""
        pair = {self.character(one).id, self.character(other).id}
        return next((r for r in self.relations if {r.source, r.target} == pair), None)

    def draw(self, format: str = "svg", **style: Unpack[PictureStyle]) -> bytes:
        """Return the content of the output file in `format`."""
        (suffix, content), *other_files = self._render_files(parse_formats(format), style).items()
        if other_files:
            raise UsageError(f"{format} is more than one file. Use save().")
        return provenance.add_marker(content, suffix)

    def save(self, path: StrPath, **style: Unpack[PictureStyle]) -> list[Path]:
        """Write to `path` in the format of its suffix, and return the paths: CSV gives four.

        If `path` is a file of another program, it is kept and the output takes a fallback name.
        """
        path = Path(path).expanduser()
        if not path.suffix:
            raise UsageError(f"{path} has no suffix to give the format. Try {path}.pdf.")
        directory = OutputDirectory(path.parent, self._input_paths)
        if directory.is_input(path):
            raise UsageError(f"{path} is what this result was made from. Choose another name.")
        if path.suffix == ".toml" and self._review_files:
            files = {".toml": self._review_files[".review.toml"]}
        else:
            files = self._render_files(parse_formats([path.suffix]), style)
        # An empty file, as `tempfile.mkstemp` creates, has no content to lose.
        if path.is_file() and not path.stat().st_size and not provenance.is_read_only(path):
            directory.write_file(path, files.pop(path.suffix.lower()))
            return [path, *directory.write_files(path.stem, files)]
        return directory.write_files(path.stem, files)

    def to_dict(self) -> dict[str, Any]:
        """Return the content of the JSON result."""
        return to_dict(self)

    def to_networkx(self) -> networkx.Graph[str]:
        """Return the graph of all characters, with their ids as nodes."""
        from novel2graph.network import to_networkx

        return to_networkx(self)

    def __repr__(self) -> str:
        sizes = f"{len(self.characters)} characters, {len(self.relations)} relations"
        return f"<Result for {self.title!r}: {sizes}>"

    def _repr_svg_(self) -> str:
        return self.draw("svg").decode()

    def _render_files(self, formats: Sequence[str], style: PictureStyle) -> Files:
        if self._volumes:
            return render_series(self._volumes, formats, PictureOptions(**style))
        return render_formats(self, formats, PictureOptions(**style), self._earlier)

    def _replace_stale_files(
        self, directory: OutputDirectory, stem: str, options: PictureOptions
    ) -> list[Path]:
        if any(volume.up_to for volume in self._volumes):
            return stale.replace_stale_series_files(directory, stem, self._volumes, options)
        if self.up_to:
            return stale.replace_stale_book_files(directory, stem, self, self._earlier, options)
        return []

    @classmethod
    def _from_summary(cls, summary: Summary, **extra_fields: Any) -> Self:
        return cls(**{f.name: getattr(summary, f.name) for f in fields(Summary)}, **extra_fields)


@dataclass(frozen=True)
class Results(Sequence[Result]):
    """The books that succeeded, in order. `series` has an overview of each series among them."""

    books: tuple[Result, ...]
    series: tuple[Result, ...]
    failures: tuple[Failure, ...]
    _stems: tuple[str, ...] = field(repr=False)

    def save(
        self,
        out: StrPath = "outputs",
        formats: str | Iterable[str] | None = None,
        **style: Unpack[PictureStyle],
    ) -> list[Path]:
        """Write the command's files in `formats` to `out`, and return their paths."""
        default_formats = get_default_formats(PictureOptions(**style))
        parsed_formats = parse_formats(default_formats if formats is None else formats)
        directory = OutputDirectory(
            Path(out).expanduser(), self.books[0]._input_paths if self.books else ()
        )
        names = NameAllocator()
        stems = names.allocate_names([*self._stems, *["series"] * len(self.series)])
        paths = []
        for stem, result in zip(stems, (*self.books, *self.series), strict=True):
            paths += directory.write_files(stem, result._render_files(parsed_formats, style))
            paths += directory.write_files(stem, result._review_files)
            paths += result._replace_stale_files(directory, stem, PictureOptions(**style))
        if self.books and self.books[-1].up_to and not self.books[-1]._earlier:
            titles = [book.title for book in self.books]
            stale.discard_stale_series(directory, names.allocate_name("series"), titles)
        return paths

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> tuple[Result, ...]: ...
    def __getitem__(self, index: int | slice) -> Result | tuple[Result, ...]:
        return self.books[index]

    def __len__(self) -> int:
        return len(self.books)

    def _repr_svg_(self) -> str | None:
        results = self.series or self.books
        return results[0]._repr_svg_() if len(results) == 1 else None


def summarise(
    book: StrPath | Sequence[StrPath] | None = None,
    *,
    text: str | None = None,
    title: str | None = None,
    **options: Unpack[Options],
) -> Result:
    """Return the result for `book` (a path or `gutenberg:45`) or for the string `text`."""
    if text is not None and book is None:
        name = title or "Untitled"
        sources = [Source(name, name, data=text.encode(errors="replace"))]
        options["encoding"] = "utf-8"
    elif text is None and isinstance(book, str | os.PathLike) and "\n" not in os.fspath(book):
        sources = find_sources([book], options.get("join", False))
    elif text is None and book and options.get("join") and isinstance(book, list | tuple):
        sources = find_sources(book, join=True)
    else:
        raise UsageError("give one path, or a story as text=. For several, use summarise_all().")
    if len(sources) > 1:
        raise UsageError(f"{book} is {len(sources)} books. Use summarise_all().")
    results = _summarise_sources(sources, build_run_config(options))
    if results.failures:
        raise results.failures[0].error
    return replace(results[0], title=title or results[0].title)


def summarise_all(
    books: StrPath | Iterable[StrPath],
    *,
    series: bool | None = None,
    jobs: int | None = 1,
    scheduler: str | None = None,
    **options: Unpack[Options],
) -> Results:
    """Return the results for `books` (files, directories or wildcards), in the order given.

    `series=None` links the books whose casts clearly overlap. `jobs=None` uses every core; as with
    any use of multiprocessing, a script then needs `if __name__ == "__main__":`. A book that fails
    gives a warning and is listed in `failures`.
    """
    sources = find_sources(
        [books] if isinstance(books, str | os.PathLike) else books, options.get("join", False)
    )
    results = _summarise_sources(
        sources, replace(build_run_config(options), link=series, jobs=jobs, scheduler=scheduler)
    )
    for failure in results.failures:
        warnings.warn(str(failure.error), stacklevel=2)
    return results


def load(path: StrPath) -> Result:
    """Return the JSON result at `path`. It has no text, so its report has no quotations."""
    source = Source.from_argument(Path(path))
    return Result._from_summary(
        from_json(source.read(), name=source.name), _input_paths=(source.path,)
    )


def build_run_config(options: Options, is_prompt_only: bool = False) -> RunConfig:
    """Return the configuration for the keyword `options`. An unknown one raises TypeError."""
    for name in sorted(options.keys() - Options.__optional_keys__):
        raise TypeError(
            f"no option is called {name}.{format_suggestion(name, Options.__annotations__)}"
        )
    overrides = {f.name: options.get(f.name) for f in fields(Settings)}
    cast, up_to = options.get("cast"), options.get("up_to")
    return RunConfig(
        Settings.from_method(options.get("method", "default"), **overrides),
        read_corrections(Path(os.path.expanduser(cast))) if cast else Corrections(),  # noqa: PTH111
        up_to=None if up_to is None else str(up_to),
        cache=options.get("cache", True),
        review=build_review_options(options, is_prompt_only),
    )


def _summarise_sources(sources: Sequence[Source], config: RunConfig) -> Results:
    linked_series: list[Series] = []
    with reduce_gc_frequency(), BatchRun(sources, config) as run:
        book_results = list(run.iterate_books(linked_series.append))
    for complaint in run.corrector.format_warnings():
        warnings.warn(f"in the cast file, {complaint}", stacklevel=3)
    inputs = tuple(path for source in sources for path in source.input_paths)
    return Results(
        tuple(
            Result._from_summary(
                b.summary, _earlier=b.earlier, _input_paths=inputs, _review_files=b.review_files
            )
            for b in book_results
        ),
        tuple(
            Result._from_summary(
                combine_volumes(s.volumes),
                _volumes=tuple(s.volumes),
                _input_paths=inputs,
                _review_files=run.render_series_review(s),
            )
            for s in linked_series
        ),
        tuple(run.failures),
        tuple(book.stem for book in book_results),
    )
