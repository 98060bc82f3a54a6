"""Selection of the corrections that a partial run may apply."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from novel2graph.corrections.records import CharacterFix, Corrections, Fix
from novel2graph.errors import Novel2GraphError
from novel2graph.lookup import CharacterIndex, normalise_name
from novel2graph.model import Book, Summary
from novel2graph.readers.cutting import find_cutoff


def drop_unrevealed(
    corrections: Corrections, up_to: str, read_last_book: Callable[[], Book]
) -> Corrections:
    """Return `corrections` without those whose `revealed_in` or `passages` lie after `up_to`.

    All are positions in the last book, so a dropped correction is absent from the earlier volumes
    too. `read_last_book` is called only if some correction has either key.
    """
    read_last_book = cache(read_last_book)
    find_end = cache(lambda position: find_cutoff(read_last_book(), position)[0])

    def is_revealed(fix: Fix) -> bool:
        if not fix.revealed_in and not fix.passages:
            return True
        try:
            book = read_last_book()
            if not fix.applies_to(book.title):
                return True
            end = find_end(up_to.strip())
            if any(passage.end > end for passage in fix.passages):
                return False
            if fix.revealed_in and end < book.paragraphs[-1].end:
                revealed_end = find_end(fix.revealed_in)
                return not any(end < p.end <= revealed_end for p in book.paragraphs)
        except Novel2GraphError:
            return False  # The run reports an unreadable book or a wrong `up_to` in its turn.
        return True

    return corrections.select_fixes(is_revealed)


@dataclass(frozen=True)
class TextRead:
    """The story text of `volumes`, which limits the names that a result may show."""

    volumes: Sequence[Summary]

    @cached_property
    def _texts(self) -> list[str]:
        stories = (v.text[v.chapters[0].start : v.chapters[-1].end] for v in self.volumes if v.text)
        return list(map(normalise_name, stories))

    @cached_property
    def _indices(self) -> list[CharacterIndex]:
        return [CharacterIndex(volume.characters) for volume in self.volumes]

    def has_name(self, name: str) -> bool:
        """Return whether `name` is a character's, or else occurs in the text."""
        return any(index.find_id(name) for index in self._indices) or self._has_phrase(name)

    def _has_phrase(self, phrase: str) -> bool:
        """Return whether `phrase` occurs as whole words, in any case."""
        key = re.escape(normalise_name(phrase))
        pattern = re.compile(rf"{key}(?<![a-z]{key})(?![a-z])")  # A literal prefix searches fast.
        return any(map(pattern.search, self._texts))

    def withhold_labels(
        self, fix: CharacterFix, character_id: str | None, unknown_names: Iterable[str]
    ) -> CharacterFix:
        """Return `fix` without a `rename` or `description` that has a name not yet read.

        `unknown_names` are the names in the cast file that match no character so far.
        """
        if fix.rename and not self._is_name_revealed(fix.rename, character_id):
            fix = replace(fix, rename=None)
        if fix.description:
            names = [word for word in re.findall(r"\w+", fix.description) if word[0].isupper()]
            names += [name for name in unknown_names if name in fix.description]
            if not all(map(self._has_phrase, names)):
                fix = replace(fix, description=None)
        return fix

    def _is_name_revealed(self, name: str, character_id: str | None) -> bool:
        """Return whether the text supports `name` for the character `character_id`.

        Each capitalised word must occur: "Old Tom" needs "old" and "tom". A word that only another
        character has, as "Darcy" in "Elizabeth Darcy", requires the whole name to occur.
        """
        own_words, other_words = set[str](), set[str]()
        for character in (character for volume in self.volumes for character in volume.characters):
            alias_words = own_words if character.id == character_id else other_words
            alias_words.update(normalise_name(" ".join(character.aliases)).split())
        new_words = {normalise_name(w) for w in name.split() if not w.islower()} - own_words
        return all(map(self._has_phrase, [name] if new_words & other_words else new_words))
