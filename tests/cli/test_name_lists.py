"""Plain name lists as `--cast`."""

from pathlib import Path

import pytest
from cli.sample_books import FIXTURES

from novel2graph import Novel2GraphError, summarise
from novel2graph.corrections.name_lists import parse_list

IVY_AND_OWEN = [("Ivy Pell", "Ivy"), ("Owen Finch",)]


@pytest.mark.parametrize(
    "text",
    [
        "- Ivy Pell, Ivy\n2. Owen Finch",
        "• Ivy Pell; Ivy\n\uf0b7\tOwen Finch",
        "1\tIvy Pell\tIvy\n2\tOwen Finch\t\t",
        "(1) Ivy Pell，Ivy\n二、Owen Finch",
        "Main characters:\n  a) Ivy Pell (Ivy)\n  b) Owen Finch (her friend)",
        "## Cast\n\n* **Ivy Pell** aka Ivy\n- [x] [[Owen Finch]]",
        "The Harbour\n===\nDramatis Personae\nIvy Pell / Ivy\n\n[Others]\nOwen Finch",
        "Ivy Pell, Ivy - a fisher, and Jasper's daughter\nOwen Finch—kind; poor",
        "Ivy Pell: Ivy\nOwen Finch: a porter, who carries her basket",
        'Name,Role,Aliases\n"Ivy Pell",heroine,Ivy\nOwen Finch,Porter,',
        "| Name | Nickname | Notes |\n|---|---|---|\n| Ivy Pell | Ivy | |\n| Owen Finch | | kind |",
        "Ivy Pell = Ivy\nOwen Finch, 23",
    ],
)
def test_list_markup_is_ignored(text):
    assert [fix.names for fix in parse_list(text).characters] == IVY_AND_OWEN


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "Thorne, Alice\nThorne, Martin\nBell, Nora",
            [("Alice Thorne",), ("Martin Thorne",), ("Nora Bell",)],
        ),
        ("Elizabeth, Lizzy\nElizabeth, Eliza", [("Elizabeth", "Lizzy"), ("Elizabeth", "Eliza")]),
        ("Characters: Ivy, Owen and Jasper", [("Ivy",), ("Owen",), ("Jasper",)]),
        ("主要人物：\n1、林小梅，梅儿——女主角\n2、周大川：船夫", [("林小梅", "梅儿"), ("周大川",)]),
        ("Mary-Jane O'Neil\nJ. R. Pell", [("Mary-Jane O'Neil",), ("J. R. Pell",)]),
    ],
)
def test_list_layout_is_recognised(text, expected):
    assert [fix.names for fix in parse_list(text).characters] == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Ivy Pell, Owen Finch, Jasper Quill", "several people"),
        ("Owen; Jasper; Mr. Crane", "several people"),
        ("Owen\tJasper", "several people"),
        ("Ivy, Mr. Crane\nJasper", "several people"),
        ("Ivy and Owen", "several people"),
        ("Pell, Ivy\nFinch, Owen", 'Write "Ivy Pell"'),
        ("Crane, Owen", 'Write "Owen Crane"'),
    ],
)
def test_ambiguous_line_is_refused(command, text, expected):
    Path("names.txt").write_text(text, encoding="utf-8")
    status, _, error = command("harbour.txt --cast names.txt --format json")
    assert status == 2 and "line 1" in error and expected in error


def test_equals_sign_joins_names_without_a_check():
    Path("names.txt").write_text("Owen = Jasper", encoding="utf-8")
    result = summarise("harbour.txt", cast="names.txt")
    assert result.character("Jasper") == result.character("Owen")


@pytest.mark.parametrize("list_name", ["list-bullets.txt", "list-surname-first.txt"])
def test_saved_list_keeps_full_names(list_name):
    result = summarise(FIXTURES / "base.txt", cast=FIXTURES / list_name)
    names = [result.character(name).name for name in ("Alice", "Martin", "Nora")]
    assert names == ["Alice Thorne", "Martin Thorne", "Nora Bell"]


def test_saved_list_on_one_line_is_refused():
    with pytest.raises(Novel2GraphError, match="several people"):
        summarise(FIXTURES / "base.txt", cast=FIXTURES / "list-on-one-line.txt")
