"""Group books into series, and give recurring characters their earlier ids."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from novel2graph.components.aliases.characters import create_id
from novel2graph.components.relations.labels import inherit_kinship
from novel2graph.lookup import CharacterIndex
from novel2graph.model import Summary
from novel2graph.series.matching import LinkModel, Match, is_clear_overlap, load_link_model
from novel2graph.series.overview import compute_author_key
from novel2graph.series.profiles import Profiles, build_profiles, merge_profiles
from novel2graph.series.remapping import remap_ids

MAX_OPEN_SERIES_COUNT = 8  # The series that a book is compared with. This bounds memory use.


class LinkHints(NamedTuple):
    """A cast file's constraints on the characters of one book, by id."""

    names: Mapping[str, Sequence[str]]  # Any of these may be the name in another volume.
    newcomer_ids: frozenset[str] = frozenset()
    split_ids: frozenset[str] = frozenset()  # No earlier volume may merge these again.


class Series:
    """`volumes` are the finished books, which the caller appends once they are corrected."""

    def __init__(self) -> None:
        self.volumes: list[Summary] = []
        self._uncorrected: list[Summary] = []  # Before anyone is hidden or renamed.
        self._profiles: Profiles = {}
        self._profiled_count = 0  # Profiles are built on demand, as a single book needs none.

    def match_characters(
        self, summary: Summary, profiles: Profiles, hints: LinkHints, model: LinkModel
    ) -> list[Match]:
        """Return the links from `profiles`, which are those of `summary`, to earlier characters."""
        if summary.language != self._uncorrected[0].language:
            return []
        for volume in self._uncorrected[self._profiled_count :]:
            self._profiles = merge_profiles(self._profiles, build_profiles(volume))
        self._profiled_count = len(self._uncorrected)
        candidates = {id_: p for id_, p in profiles.items() if id_ not in hints.newcomer_ids}
        forced_links = {
            new_id: old_id
            for new_id, names in hints.names.items()
            if new_id in candidates and (old_id := self._find_earlier_id(names, summary))
        }
        return model.match_characters(candidates, self._profiles, forced_links, hints.split_ids)

    def has_author(self, author: str | None) -> bool:
        keys = {compute_author_key(book.author) for book in self._uncorrected if book.author}
        return author is not None and compute_author_key(author) in keys

    def add_volume(self, summary: Summary, matches: Sequence[Match] = ()) -> Summary:
        """Record `summary`, and return it with the earlier ids of `matches` and their families."""
        if self._uncorrected:
            summary = self._apply_matches(summary, matches)
        self._uncorrected.append(replace(summary, entities=(), quotes=(), text=""))
        if not self.volumes or summary.engines.get("kinship") == "bayes":  # The paper's recipe.
            return summary
        return replace(summary, relations=inherit_kinship(summary, self.volumes))

    def _apply_matches(self, summary: Summary, matches: Sequence[Match]) -> Summary:
        old_ids = {character.id for book in self._uncorrected for character in book.characters}
        ids = {match.new.id: match.old.id for match in matches}
        used_ids = old_ids | {character.id for character in summary.characters}
        for character in summary.characters:
            if character.id in old_ids and character.id not in ids:  # A namesake.
                ids[character.id] = create_id(character.name, used_ids)
                used_ids.add(ids[character.id])
        summary = remap_ids(summary, ids)
        marked = (replace(c, newcomer=c.id not in old_ids) for c in summary.characters)
        return replace(summary, characters=tuple(marked))

    def _find_earlier_id(self, names: Sequence[str], summary: Summary) -> str | None:
        """Return the earlier character with one of `names`, preferring a name not in `summary`."""
        new_index = CharacterIndex(summary.characters)
        indices = [CharacterIndex(book.characters) for book in reversed(self._uncorrected)]
        names = sorted(names, key=lambda name: new_index.find_id(name) is not None)
        ids = (index.find_id(name) for name in names for index in indices)
        return next(filter(None, ids), None)


class SeriesLinker:
    """Assigns each book, in order, to a series. With `link=None`, the casts must overlap clearly.

    `on_series` is called with each finished series of two volumes or more.
    """

    def __init__(
        self,
        link: bool | None,
        on_series: Callable[[Series], None] | None = None,
        classifier_directory: Path | None = None,
    ) -> None:
        self._link = link
        self._on_series = on_series
        self._classifier_directory = classifier_directory
        self._open_series: deque[Series] = deque()

    @cached_property
    def model(self) -> LinkModel:
        return load_link_model(self._classifier_directory)

    def link_volume(self, summary: Summary, hints: LinkHints) -> tuple[Series, Summary]:
        """Return the series that `summary` joins or starts, and `summary` with that series' ids."""
        profiles = build_profiles(summary) if self._open_series else {}
        for series in reversed(self._open_series):
            matches = series.match_characters(summary, profiles, hints, self.model)
            if self._link or is_clear_overlap(matches, series.has_author(summary.author)):
                self._open_series.remove(series)
                self._open_series.append(series)
                return series, series.add_volume(summary, matches)
        series = Series()
        if self._link is not False:
            self._open_series.append(series)
            self._close_oldest_series(MAX_OPEN_SERIES_COUNT)
        return series, series.add_volume(summary)

    def close(self) -> None:
        self._close_oldest_series(0)

    def _close_oldest_series(self, retained_count: int) -> None:
        while len(self._open_series) > retained_count:
            series = self._open_series.popleft()
            if len(series.volumes) > 1 and self._on_series:
                self._on_series(series)
