"""The reading order of book files and chapter files."""

import glob
import re
from collections.abc import Callable, Sequence
from itertools import groupby, takewhile
from pathlib import Path
from typing import get_args

from novel2graph.languages.language import load_language
from novel2graph.model import LanguageCode

_NUMBER = re.compile(r"([0-9]{1,18})")
# How shells sort a wildcard's matches: by code point, or by locale with or without punctuation.
_SHELL_SORT_KEYS: tuple[Callable[[str], str], ...] = (
    str,
    lambda name: re.sub(r"[\W_]", " ", name.casefold()),
    lambda name: re.sub(r"[\W_]", "", name.casefold()),
)
_PROLOGUE, _CHAPTER, _EPILOGUE = range(3)


def compute_natural_key(path: Path) -> tuple[list[str | int], str]:
    """Return a sort key for `path` that compares digits as numbers: `book2` before `book10`."""
    parts = _NUMBER.split(str(path.parent / path.stem).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], str(path)


def undo_shell_order(paths: Sequence[Path]) -> list[int]:
    """Return the indices of `paths` in reading order, which is the typed order with one exception.

    A shell expands `book*.txt` to `book1 book10 book2`. So consecutive paths whose names agree up
    to their first number are sorted by their numbers, if they could be such an expansion.
    """
    indices: list[int] = []
    for _, group in groupby(range(len(paths)), lambda index: _get_name_prefix(paths[index])):
        members = list(group)
        by_number = sorted(members, key=lambda index: compute_natural_key(paths[index])[0][1::2])
        is_expansion = by_number != members and _is_expansion([paths[i] for i in members], paths)
        indices += by_number if is_expansion else members
    return indices


def sort_chapter_files(paths: Sequence[Path]) -> list[int]:
    """Return the indices of `paths`, the files of one directory, in chapter order.

    If `paths` are sorted by name, a prologue moves to the start and an epilogue to the end, and
    names such as "Chapter Two", "Chapter IX" and "第三章" are sorted by their numbers.
    """
    indices = list(range(len(paths)))
    if not (_is_shell_sorted(paths) or list(paths) == sorted(paths, key=compute_natural_key)):
        return indices
    positions = [_parse_chapter_position(path.stem) for path in paths]
    numbers = [number for section, number in positions if section == _CHAPTER]
    if None in numbers:
        return sorted(indices, key=lambda index: positions[index][0])
    return sorted(indices, key=lambda index: (positions[index][0], positions[index][1] or 0))


def _get_name_prefix(path: Path) -> tuple[str, str]:
    return _NUMBER.sub("", str(path.parent)), _NUMBER.split(path.stem)[0].casefold()


def _is_expansion(group: Sequence[Path], arguments: Sequence[Path]) -> bool:
    """Return whether `group` is in shell order, and `arguments` omit no match of its wildcard."""
    names = list(map(str, group))
    prefix = _find_common_prefix(names)
    suffix = _find_common_prefix([name.removeprefix(prefix)[::-1] for name in names])[::-1]
    matches = map(Path, glob.iglob(f"{glob.escape(prefix)}*{glob.escape(suffix)}"))  # noqa: PTH207
    siblings = (path for path in matches if _get_name_prefix(path) == _get_name_prefix(group[0]))
    return _is_shell_sorted(group) and set(siblings) <= set(arguments)


def _find_common_prefix(names: Sequence[str]) -> str:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*names, strict=False))
    return "".join(column[0] for column in columns)


def _is_shell_sorted(paths: Sequence[Path]) -> bool:
    names = list(map(str, paths))
    return any(names == sorted(names, key=key) for key in _SHELL_SORT_KEYS)


def _parse_chapter_position(stem: str) -> tuple[int, int | None]:
    """Return the section of the book that `stem` names, and its chapter number if it has one."""
    label = re.sub(r"^([^\W\d_]+)[-_]+", r"\1 ", stem).replace("_", " ")
    for rules in (load_language(code).headings for code in get_args(LanguageCode)):
        if match := rules.chapter.fullmatch(label) or rules.part.fullmatch(label):
            return _CHAPTER, rules.parse_number(match["number"])
        if (match := rules.unnumbered.fullmatch(label)) and "interlude" not in label.casefold():
            return _EPILOGUE if match["late"] else _PROLOGUE, None
    return _CHAPTER, None
