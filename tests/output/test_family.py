from itertools import combinations

import pytest
from output.samples import (
    build_character,
    build_family_summary,
    build_random_summary,
    build_relation,
    build_summary,
)

from novel2graph.output.drawing.brackets import build_brackets
from novel2graph.output.drawing.family_page import build_family_page
from novel2graph.output.drawing.marks import Line, Shape, Text
from novel2graph.output.drawing.pedigree import Branch, build_pedigrees
from novel2graph.output.options import PictureOptions


def build_family(*relations):
    names = dict.fromkeys(name for a, _, b in relations for name in (a, b))
    return build_summary(
        [build_character(name) for name in names],
        [build_relation(a, b, kind=kind) for a, kind, b in relations],
    )


def lay_out_family(summary):
    page = build_family_page(summary, PictureOptions())
    return page, {
        m.character: m.position for m in page.marks if isinstance(m, Shape) and m.character
    }


def get_only_pedigree(summary):
    (only_pedigree,) = build_pedigrees(
        [character.id for character in summary.characters], summary.relations
    )
    return only_pedigree


def test_children_share_one_row_below_married_parents():
    _, positions = lay_out_family(build_family_summary())
    assert positions["Mr. Pell"].imag == positions["Mrs. Pell"].imag < positions["Ivy"].imag
    assert (
        len({position.imag for position in positions.values()}) == 2
        and "Silas Crane" not in positions
    )
    assert get_only_pedigree(build_family_summary()).branches == (
        Branch(("Mr. Pell", "Mrs. Pell"), ("Ivy", "Nora", "Owen", "Tilda", "Bess")),
    )


def test_twice_married_parent_is_centred_and_half_siblings_have_separate_branches():
    summary = build_family(
        ("Tom", "spouse", "Ann"), ("Tom", "spouse", "Bea"), ("Cy", "sibling", "Di"),
        ("Tom", "parent", "Cy"), ("Ann", "parent", "Cy"),
        ("Tom", "parent", "Di"), ("Bea", "parent", "Di"),
    )  # fmt: skip
    _, positions = lay_out_family(summary)
    assert sorted(["Ann", "Tom", "Bea"], key=lambda name: positions[name].real)[1] == "Tom"
    assert [branch.members for branch in get_only_pedigree(summary).branches] == [("Cy",), ("Di",)]


def test_only_relations_not_implied_by_tree_are_labelled():
    page, positions = lay_out_family(
        build_family(
            ("Gran", "grandparent", "Cy"), ("Ann", "parent", "Cy"),
            ("Ann", "sibling", "Bea"), ("Bea", "aunt-or-uncle", "Cy"),
        )
    )  # fmt: skip
    assert [m.label for m in page.marks if isinstance(m, Line) and m.label] == ["grandmother"]
    assert (
        positions["Gran"].imag
        < positions["Ann"].imag
        == positions["Bea"].imag
        < positions["Cy"].imag
    )


def test_brackets_of_intermarried_families_do_not_cross():
    summary = build_family(
        ("Ann", "spouse", "Jo"), ("Jo", "sibling", "Kit"), ("Lee", "cousin", "Jo"),
        *[("Ma", "parent", child) for child in ("Bea", "Ann", "Cy", "Di")],
        ("Aunt", "aunt-or-uncle", "Jo"), ("Aunt", "parent", "May"),
    )  # fmt: skip
    x_by_id = {name: positions.real for name, positions in lay_out_family(summary)[1].items()}
    brackets = build_brackets(get_only_pedigree(summary), x_by_id)
    assert not any(bracket.find_crossings(brackets) for bracket in brackets)


def test_relation_contradicting_generations_is_listed_in_footer():
    page, _ = lay_out_family(
        build_family(("Ann", "parent", "Bea"), ("Bea", "parent", "Cy"), ("Ann", "guardian", "Cy"))
    )
    assert "Ann, guardian of Cy" in [mark.string for mark in page.marks if isinstance(mark, Text)]


def test_book_without_family_relations_shows_notice():
    page, positions = lay_out_family(build_summary([build_character("Ann")]))
    assert not positions and page.marks[-1].string == "No family ties were found in this text."


@pytest.mark.parametrize("seed", range(6))
def test_random_pedigree_fits_page_without_overlap(seed):
    page, positions = lay_out_family(build_random_summary(12 + 6 * seed, seed))
    assert positions and all(abs(a - b) > 45 for a, b in combinations(positions.values(), 2))
    assert all(
        50 < p.real < page.size.real - 50 and p.imag < page.size.imag - 50
        for p in positions.values()
    )


def test_parents_not_known_to_be_married_share_one_bracket():
    tree = get_only_pedigree(
        build_family(*[(a, "parent", b) for a in ("Ma", "Pa") for b in ("Cy", "Di")])
    )
    assert (tree.marriages, tree.unmarried_parents) == ((), (("Ma", "Pa"),))
    assert tree.branches == (Branch(("Ma", "Pa"), ("Cy", "Di")),)


def test_cousins_do_not_join_two_whole_families():
    relations = [(parent, "parent", f"{parent}{n}") for parent in ("Ann", "Bea") for n in (1, 2)]
    page, _ = lay_out_family(
        build_family(*relations, ("Ann1", "cousin", "Bea1"), ("Ann2", "cousin", "Bea2"))
    )
    assert not any(mark.label for mark in page.marks if isinstance(mark, Line))
    assert page.marks[-1].string == "Ann1, cousin of Bea1"
