from collections import Counter
from dataclasses import replace
from graphlib import TopologicalSorter
from itertools import permutations

import pytest
from components.relations.families import format_triples
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.relations.consistency import decode_consistent
from novel2graph.components.relations.labels import (
    extract_predictions,
    merge_predictions,
    reconcile_kinship,
)
from novel2graph.model import KINDS, Character, Evidence, Relation

GENDERS = dict.fromkeys(["Ann", "Bess", "Ivy", "Nora"], "female")
GENDERS |= dict.fromkeys(["Hugh", "Owen", "Silas", "Tom"], "male")
CHARACTERS = [Character(name, name, {name: 1}, 1, gender) for name, gender in GENDERS.items()]


def parse_relation(line, weight=1):
    source, kind, target, confidence = line.split()
    return Relation(source, target, weight, None, (kind,), (), {kind: Evidence(float(confidence))})


def decode_relations(relations, characters=CHARACTERS):
    by_id = {character.id: character for character in characters}
    return merge_predictions(relations, decode_consistent(extract_predictions(relations), by_id))


def decode_lines(*lines, cooccurring=()):
    relations = [*map(parse_relation, lines), *(Relation(*pair.split(), 1) for pair in cooccurring)]
    return format_triples(decode_relations(relations))


def reconcile_lines(*lines, fixed):
    return format_triples(reconcile_kinship(CHARACTERS, list(map(parse_relation, lines)), fixed))


def test_siblings_share_siblings_and_parents():
    assert decode_lines("Ivy sibling Nora .95", "Ivy sibling Tom .95", "Ann parent Ivy .95") == {
        *("Ivy sibling Nora", "Nora sibling Tom", "Ivy sibling Tom"),
        *("Ann parent Ivy", "Ann parent Nora", "Ann parent Tom"),
    }


def test_children_of_one_father_by_two_mothers_keep_their_own_mothers():
    lines = ["Ann parent Ivy", "Bess parent Tom", "Owen parent Ivy", "Owen parent Tom"]
    actual = decode_lines(*(f"{line} {0.99 - n / 100}" for n, line in enumerate(lines)))
    assert actual == {*lines, "Ivy sibling Tom"}


def test_most_confident_mother_is_selected():
    assert decode_lines("Ann parent Ivy .7", "Bess parent Ivy .9") == {"Bess parent Ivy"}


def test_rare_character_ranks_below_main_character():
    characters = [replace(item, mentions=1 if item.id == "Bess" else 200) for item in CHARACTERS]
    relations = [parse_relation("Ann parent Ivy .7"), parse_relation("Bess parent Ivy .9")]
    assert format_triples(decode_relations(relations, characters)) == {"Ann parent Ivy"}


def test_stepmother_is_not_inferred_as_parent():
    assert "Bess parent Tom" not in decode_lines("Owen parent Tom .9", "Bess spouse Owen .9")


def test_a_husband_does_not_become_his_wifes_brother():
    actual = decode_lines("Ivy spouse Owen .95", "Ivy sibling Nora .9", "Nora sibling Owen .7")
    assert actual == {"Ivy spouse Owen", "Ivy sibling Nora", "Nora in-law Owen"}


def test_siblings_may_have_two_mothers():
    lines = ["Ann parent Ivy", "Bess parent Tom", "Ivy sibling Tom"]
    assert decode_lines(*(f"{line} .99" for line in lines)) == set(lines)


def test_spouses_are_not_also_labelled_lovers():
    assert decode_lines("Ivy lover Owen .99", "Ivy spouse Owen .8") == {"Ivy spouse Owen"}


def test_low_confidence_relation_yields_no_inference():
    family = ["Ann parent Ivy .99", "Ivy sibling Nora .99"]
    actual = decode_lines(
        *family, "Ann parent Bess .6", "Ivy spouse Owen .6", cooccurring=["Nora Owen"]
    )
    assert {triple for triple in actual if "Bess" in triple or "Owen" in triple} == {
        "Ann parent Bess",
        "Ivy spouse Owen",
    }


@pytest.mark.parametrize("kind", ["spouse", "lover"])
def test_cousins_who_are_a_couple_are_labelled_as_a_couple(kind):
    couple = Relation("Ivy", "Tom", 3, kinds=("cousin", kind))
    assert decode_relations([couple])[0].kinds == (kind, "cousin")


def test_distant_kinds_are_inferred_for_cooccurring_pairs():
    lines = ["Ann parent Owen .99", "Owen parent Ivy .99", "Bess sibling Owen .99"]
    lines += ["Bess parent Tom .99"]
    actual = decode_lines(*lines, cooccurring=["Ann Ivy", "Ivy Bess", "Ivy Tom"])
    assert actual >= {"Ann grandparent Ivy", "Bess aunt-or-uncle Ivy", "Ivy cousin Tom"}
    assert "Ann grandparent Tom" not in actual


def test_fixed_relation_overrides_conflicting_predictions():
    fixed = [Relation("Bess", "Ivy", 0, kinds=("parent",))]
    assert reconcile_lines("Ann parent Ivy .99", "Ivy sibling Tom .9", fixed=fixed) == {
        "Bess parent Ivy",
        "Bess parent Tom",
        "Ivy sibling Tom",
    }


def test_a_pair_fixed_as_unrelated_is_never_inferred():
    fixed = [Relation("Ivy", "Tom", 0)]
    actual = reconcile_lines("Ivy sibling Nora .9", "Nora sibling Tom .9", fixed=fixed)
    assert actual == {"Ivy sibling Nora", "Nora sibling Tom"}


def test_a_fix_changes_no_other_family():
    lines = ["Ivy sibling Nora .99", "Nora sibling Tom .99", "Ann spouse Hugh .4"]
    actual = reconcile_lines(*lines, fixed=[Relation("Owen", "Silas", 0, kinds=("step-parent",))])
    assert actual == {*(line.rpartition(" ")[0] for line in lines), "Owen step-parent Silas"}


PREDICTIONS = st.lists(
    st.tuples(
        st.sampled_from(list(permutations(GENDERS, 2))),
        st.sampled_from(["parent", "sibling", "spouse"] * 4 + list(KINDS)),
        st.integers(50, 99),
    ),
    max_size=20,
    unique_by=lambda claim: frozenset(claim[0]),
)


@settings(derandomize=True, deadline=None, max_examples=200)
@given(PREDICTIONS)
def test_any_predictions_decode_to_consistent_graph(predictions):
    relations = [
        parse_relation(f"{one} {kind} {other} .{percent}")
        for (one, other), kind, percent in predictions
    ]
    result = decode_relations(relations)
    parent_edges = [(item.source, item.target) for item in result if "parent" in item.kinds]
    assert (
        max(Counter((GENDERS[parent], child) for parent, child in parent_edges).values(), default=1)
        == 1
    )
    tree = TopologicalSorter()
    for parent, child in parent_edges:
        tree.add(child, parent)
    tree.prepare()  # Raises on a cycle.
    assert all(len({"parent", "sibling", "spouse"} & set(item.kinds)) <= 1 for item in result)
    assert len({frozenset((item.source, item.target)) for item in result}) == len(result)
    assert format_triples(decode_relations(relations[::-1])) == format_triples(result)
