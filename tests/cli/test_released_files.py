"""A result, cast files and classifiers that version 0.1.0 wrote still work."""

from pathlib import Path

import pytest
from cli.sample_books import FIXTURES, HARBOUR, read_files

import novel2graph

RELEASED = FIXTURES / "released"

pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def test_released_result_is_drawn(command):
    assert command("--format svg,pdf,html", RELEASED / "result.json").status == 0
    assert b"Hetty" in read_files()["result.svg"] and b"Hetty" in read_files()["result.html"]
    assert read_files()["result.pdf"].startswith(b"%PDF")


def test_released_cast_file_is_applied():
    result = novel2graph.summarise(RELEASED / "book.txt", cast=RELEASED / "cast.toml")
    hetty = result.character("Hetty")
    assert hetty.name == "Hetty Pellow" and hetty.sentiment > 0
    assert not any("Bunce" in character.name for character in result.characters)
    relation = result.relation("Dorcas", "Barney")
    assert (relation.kinds, relation.source) == (("parent",), result.character("Dorcas").id)


def test_released_generated_cast_file_changes_nothing_until_edited():
    book, cast = RELEASED / "book.txt", RELEASED / "generated-cast.toml"
    corrected, uncorrected = novel2graph.summarise(book, cast=cast), novel2graph.summarise(book)
    assert corrected.characters == uncorrected.characters
    edited = cast.read_text().replace('name = "Hetty"', 'name = "Hetty"\nrename = "H. P."')
    Path("edited.toml").write_text(edited)
    assert novel2graph.summarise(book, cast="edited.toml").character("Hetty").name == "H. P."


def test_released_classifiers_take_effect():
    """They were trained with the one row of adjectives.csv, which labels "zorbish" negative."""
    text = HARBOUR.replace("Owen was kind", "Owen was zorbish") + "Owen was a zorbish man.\n\n" * 4
    shipped, retrained = (
        novel2graph.summarise(text=text, classifiers=directory).character("Owen").sentiment or 0
        for directory in (None, RELEASED / "classifiers")
    )
    assert retrained < min(0, shipped)
