"""Plain name lists as cast files: parsing, and the check that a line names one character."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations

from novel2graph.corrections.records import CharacterFix, Corrections
from novel2graph.document import ResolvedEntities
from novel2graph.errors import UsageError
from novel2graph.languages.language import load_language
from novel2graph.lookup import CharacterIndex, normalise_name

# Two names that share this many sentences, and this share of the rarer one's, are two people.
MIN_SHARED_SENTENCE_COUNT = 2
MIN_SHARED_SENTENCE_SHARE = 0.05

_SEPARATOR = re.compile(r"[,;\t|=，、；]| / | \(?(?:aka|a\.k\.a\.|alias) ")
_LIST_MARKER = re.compile(
    r"^(?:[-–—*+>|•◦▪■●○·‣\uf0b7①-⑳\s]|\[[ xX]\]|o\t"
    r"|[(（]?\d{1,4}(?:[.):、．）]|(?=[\t,]| -))|[(（]?[一二三四五六七八九十]+[、）)]|[a-z][.)]\s)+"
)
_DESCRIPTION = re.compile(r"\s+[-–]+\s.*|\s*(?:—|--).*")
_ANNOTATION = re.compile(r"\s*[(（](?:aka )?([^()（）]*)[)）]|\s*[:：](.*)")
_HEADING = re.compile(
    r"(?:[\w-]+ ){0,3}(?:characters?|cast|people|names?)(?: list)?|dramatis personae"
    r"|\w{0,4}(?:人物|角色)\w{0,2}|[主配]角|姓名|人名",
    re.IGNORECASE,
)
_ALIAS_COLUMN = re.compile(r"alias|nick|other name|also|aka|[别別又][名称稱]", re.IGNORECASE)


def parse_list(text: str) -> Corrections:
    """Return a correction for each line of `text`, such as "Elizabeth Bennet, Lizzy".

    Raises ValueError for a line that joins people with "and".
    """
    rows = list(_parse_rows(text))
    if _is_surname_first([names for _, names in rows]):
        rows = [(line_number, [" ".join(reversed(names))]) for line_number, names in rows]
    return Corrections(
        tuple(
            CharacterFix(
                name,
                merge=tuple(aliases),
                add=True,
                rename=name if aliases else None,
                unverified_line=line_number,
            )
            for line_number, (name, *aliases) in rows
        )
    )


def _parse_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line number and names of each row of `text`. The number is 0 if "=" joins them."""
    lines = text.splitlines()
    ignored_columns: set[int] = set()
    for line_number, (line, next_line) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
        line = _LIST_MARKER.sub("", line.partition("#")[0].replace("**", "")).strip()
        if re.search(r"[:：]$|^[\[【][^\[]*[\]】]$", line) or re.fullmatch(
            r"[-=]{3,}\s*", next_line
        ):
            continue
        label, *members = re.split(r"[:：]", line, maxsplit=1)
        if members and _HEADING.fullmatch(label.strip()):  # "Main characters: Ann, Tom"
            cells = _split_cells(_ANNOTATION.sub("", members[0]).replace(" and ", ","))
            yield from ((line_number, [name]) for name in cells if name)
            continue
        cells = _split_cells(_ANNOTATION.sub(_format_aliases, _DESCRIPTION.sub("", line)))
        if _HEADING.fullmatch(cells[0]):
            # A table's header, such as "Name, Role", shows which columns hold no alias.
            ignored_columns = {i for i, c in enumerate(cells) if i and not _ALIAS_COLUMN.search(c)}
            continue
        names = [cell for i, cell in enumerate(cells) if cell and i not in ignored_columns]
        if "=" not in line and any(re.search(r"(?:^| )(?:and|&) [A-Z]", name) for name in names):
            raise ValueError(
                f'line {line_number}, "{line}", seems to name several people. '
                "Put each person on a separate line."
            )
        if names:
            yield 0 if "=" in line else line_number, names


def _split_cells(line: str) -> list[str]:
    """Return the cells of `line` without quotes. A cell without a letter becomes empty."""
    cells = (" ".join(cell.strip(' \t"“”*_[]').split()) for cell in _SEPARATOR.split(line))
    return [cell if any(map(str.isalpha, cell)) else "" for cell in cells]


def _format_aliases(annotation: re.Match[str]) -> str:
    """Return an `annotation` like "(Lizzy)" as further cells, and "" for one like "(her aunt)"."""
    content = annotation[1] or annotation[2] or ""
    return f",{content}," if content.istitle() else ""


def _is_surname_first(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether `rows` are like "Pell, Ivy" and "Pell, Owen": two people with one surname."""
    pairs = {
        (normalise_name(names[0]), normalise_name(names[1])) for names in rows if len(names) == 2
    }
    return (
        all(len(names) <= 2 for names in rows)
        and not any(set(first.split()) & set(second.split()) for first, second in pairs)
        and len({first for first, _ in pairs}) < len(pairs)
        # "Elizabeth, Lizzy" and "Elizabeth, Eliza" are a table of aliases.
        and 2 * sum(_has_given_name(b) and not _has_given_name(a) for a, b in pairs) >= len(pairs)
    )


def _has_given_name(name: str) -> bool:
    return bool(load_language("en").names.parse_name(name).given)


def check_list_lines(entities: ResolvedEntities, fixes: Sequence[CharacterFix]) -> None:
    """Raise UsageError if `entities` show that a list line is not the aliases of one character."""
    rows = [fix for fix in fixes if fix.unverified_line and fix.merge]
    if not rows:
        return
    index = CharacterIndex(entities.characters)
    sentences: defaultdict[str, set[int]] = defaultdict(set)
    for mention in entities.mentions:
        sentences[mention.character].add(entities.document.sentence_indices[mention.tokens.start])

    parse_name = load_language(entities.document.book.language).names.parse_name
    surnames = {parse_name(a).surname for c in entities.characters for a in c.aliases if " " in a}

    def are_distinct(first: str, second: str) -> bool:
        if {entities.characters_by_id[id_].gender for id_ in (first, second)} == {"female", "male"}:
            return True
        # A line with a single name shows that the list has a line for each person.
        min_count = MIN_SHARED_SENTENCE_SHARE * min(len(sentences[first]), len(sentences[second]))
        shared_count = len(sentences[first] & sentences[second])
        return len(rows) == len(fixes) and shared_count >= max(MIN_SHARED_SENTENCE_COUNT, min_count)

    for fix in rows:
        subject = f'line {fix.unverified_line} of the --cast list, "{", ".join(fix.names)}",'
        remedy = f'If they are names of one person, write "{" = ".join(fix.names[:2])}".'
        full_name = f"{fix.merge[0]} {fix.name}"
        key = normalise_name(fix.name)
        is_surname = key in surnames and key not in normalise_name(" ".join(fix.merge))
        if index.find_id(full_name) or (is_surname and _has_given_name(fix.merge[0])):
            raise UsageError(
                f'{subject} seems to put a surname first. Write "{full_name}". {remedy}'
            )
        ids = dict.fromkeys(filter(None, map(index.find_id, fix.names)))
        is_whole_cast = len(fixes) == 1 and len(ids) > 2
        if is_whole_cast or any(are_distinct(*pair) for pair in combinations(ids, 2)):
            raise UsageError(
                f"{subject} seems to name several people. "
                f"Put each person on a separate line. {remedy}"
            )
