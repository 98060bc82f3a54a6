from dataclasses import replace

import pytest

from novel2graph.model import KINDS, Character, Cutoff, Relation, Summary
from novel2graph.output.descriptions import (
    add_descriptions,
    describe_characters,
    describe_cutoff,
    get_relation_label,
    get_role_noun,
)

CHARACTERS = {
    "ivy": Character("ivy", "Ivy", {}, 9, "female", traits=("lively", "witty")),
    "nora": Character("nora", "Nora", {}, 8, "female"),
    "tom": Character("tom", "Tom", {}, 7, "male"),
    "pell": Character("pell", "Mr. Pell", {}, 6, "male"),
    "wren": Character("wren", "Wren", {}, 5, narrator=True),
}


def build_summary(*relations):
    return Summary("A Tale", None, "en", {}, (), tuple(CHARACTERS.values()), relations, (), ())


@pytest.mark.parametrize(
    ("source", "kind", "target", "label"),
    [
        ("ivy", "sibling", "nora", "sisters"),
        ("ivy", "sibling", "tom", "siblings"),
        ("pell", "parent", "ivy", "father"),
        ("wren", "parent", "ivy", "parent"),
        ("ivy", "spouse", "tom", "married"),
    ],
)
def test_relation_label_depends_on_kind_and_gender(source, kind, target, label):
    assert get_relation_label(Relation(source, target, 1, kinds=(kind,)), CHARACTERS, "en") == label


def test_relation_without_kind_has_no_label():
    assert get_relation_label(Relation("ivy", "tom", 1), CHARACTERS, "en") == ""


def test_every_kind_has_source_and_target_nouns():
    assert get_role_noun("aunt-or-uncle", "female", False, "en") == "niece"
    assert all(
        get_role_noun(kind, "unknown", is_source, "en")
        for kind in KINDS
        for is_source in (True, False)
    )


def test_description_lists_parent_first_and_traits_last():
    book = build_summary(
        Relation("tom", "ivy", 5, kinds=("sibling",)),
        Relation("ivy", "nora", 4, kinds=("sibling",)),
        Relation("pell", "ivy", 1, kinds=("parent",)),
    )
    assert (
        describe_characters(book)["ivy"]
        == "daughter of Mr. Pell, sister of Nora and Tom; lively, witty"
    )
    assert describe_characters(book)["pell"] == "father of Ivy"
    assert describe_characters(book)["wren"] == "the narrator"
    assert describe_characters(build_summary())["tom"] == ""


@pytest.mark.parametrize(
    ("title", "expected"),
    [("IV", "Chapter IV"), ("4. Ivy", "Chapter 4. Ivy"), ("One Fine Day", "One Fine Day")],
)
def test_cutoff_label_names_the_unit_of_a_bare_number(title, expected):
    assert describe_cutoff(Cutoff(chapter=title), "en") == f"Up to the end of {expected}"


def test_description_has_occupation_and_roles_but_no_traits():
    book = build_summary(Relation("ivy", "nora", 4, kinds=("sibling",)))
    characters = [replace(c, occupation="a nurse") if c.id == "ivy" else c for c in book.characters]
    described = add_descriptions(replace(book, characters=tuple(characters)))
    actual = {character.id: character.description for character in described.characters}
    assert (actual["ivy"], actual["tom"]) == ("a nurse, sister of Nora", "")


def test_description_does_not_repeat_a_relative_whom_the_occupation_names():
    book = build_summary(Relation("ivy", "pell", 4, kinds=("spouse",)))
    characters = [replace(c, occupation="widow of Mr. Pell") for c in book.characters[:1]]
    described = add_descriptions(replace(book, characters=(*characters, *book.characters[1:])))
    assert described.characters[0].description == "widow of Mr. Pell"
