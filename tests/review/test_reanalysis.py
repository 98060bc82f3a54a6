from dataclasses import replace

import pytest
from review.stories import LIGHTHOUSE

from novel2graph import summarise
from novel2graph.corrections.labels import Corrector
from novel2graph.corrections.records import CharacterFix, Corrections, RelationFix
from novel2graph.model import Character, Evidence, Relation, Span
from novel2graph.review.reanalysis import pin_reviewed_kinds
from novel2graph.series.linker import Series

MERGE = CharacterFix("Ann", merge=("Nan",), reviewer="model", revealed_in="100%")


@pytest.fixture(scope="module", name="build_summary")
def create_summary_builder():
    template = replace(summarise(text=LIGHTHOUSE), entities=(), references=(), quotes=())

    def build_summary(aliases, triples):
        characters = tuple(
            Character(names[0], names[0], dict.fromkeys(names, 9), 9) for names in aliases
        )
        relations = tuple(
            Relation(
                source, target, 1, kinds=(kind,), evidence={kind: Evidence(0.9, (Span(0, 9),))}
            )
            for source, kind, target in map(str.split, triples)
        )
        return replace(template, characters=characters, relations=relations)

    return build_summary


@pytest.mark.parametrize(
    ("original", "reanalysed", "stated", "expected"),
    [
        ([], ["Ann sibling Bob"], [], []),
        (["Ann spouse Bob"], [], [], ["Ann spouse Bob"]),
        (["Bob parent Nan"], ["Ann parent Bob"], [], ["Bob parent Ann"]),
        (["Ann spouse Bob"], [], ["Ann cousin Bob"], ["Ann cousin Bob"]),
        ([], ["Ann friend Bob"], [], ["Ann friend Bob"]),
        ([], ["Ann sibling Bob"], ["Cy parent Ann"], ["Cy parent Ann"]),
    ],
)
def test_kinship_labels_are_those_that_the_reviewer_saw_or_stated(
    build_summary, original, reanalysed, stated, expected
):
    before = build_summary([["Ann"], ["Bob"], ["Cy"], ["Nan"]], original)
    after = build_summary([["Ann", "Nan"], ["Bob"], ["Cy"]], reanalysed)
    fixes = tuple(
        RelationFix((source, target), (kind,), reviewer="model", revealed_in="100%")
        for source, kind, target in map(str.split, stated)
    )
    review = pin_reviewed_kinds(Corrections((MERGE,), fixes), before, after)
    result = Corrector(Corrections()).correct_summary(after, Series(), review)
    assert [f"{r.source} {k} {r.target}" for r in result.relations for k in r.kinds] == expected
    assert all((fix.reviewer, fix.revealed_in) == ("model", "100%") for fix in review.relations)
