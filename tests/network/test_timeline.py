from collections import Counter

import pytest
from network.sample_summaries import build_summary

from novel2graph.network import chapter_graphs, story_graph, to_networkx
from novel2graph.network.analysis import analyse_summary

FIRST_CLIQUE, SECOND_CLIQUE = "ann-bob:3 ann-cy bob-cy", "dot-eli:3 dot-fay eli-fay"


def test_chapter_weights_sum_to_book_weights():
    summary = build_summary(FIRST_CLIQUE, "", "ann-bob:2 ann-dot")
    total = Counter()
    for graph in chapter_graphs(summary):
        total.update({frozenset((a, b)): w for a, b, w in graph.edges(data="weight")})
    assert total == {frozenset((a, b)): w for a, b, w in to_networkx(summary).edges(data="weight")}


def test_story_graph_has_chapters_characters_and_appearances():
    graph = story_graph(build_summary("a-b:2", "a-c"))
    assert Counter(t for _, t in graph.nodes(data="type")) == {
        "chapter": 2,
        "character": 3,
        "appearance": 4,
    }
    assert Counter(t for *_, t in graph.edges(data="type")) == {
        "next": 1,
        "of": 4,
        "in": 4,
        "meets": 2,
    }
    assert graph.edges["appearance:1:a", "appearance:1:b"]["weight"] == 2
    assert set(graph["character:a"]) == {"appearance:1:a", "appearance:2:a"}


def test_importance_is_a_share_of_the_chapter():
    rows = analyse_summary(build_summary("a-b:3 a-c", "b-c")).importance
    shares = {(row.chapter, row.id): row.share for row in rows}
    assert shares == {(1, "a"): 0.5, (1, "b"): 0.375, (1, "c"): 0.125, (2, "b"): 0.5, (2, "c"): 0.5}


def test_change_point_is_detected_where_characters_change():
    analysis = analyse_summary(
        build_summary(FIRST_CLIQUE, FIRST_CLIQUE, FIRST_CLIQUE, SECOND_CLIQUE, SECOND_CLIQUE)
    )
    assert [row.change for row in analysis.chapters] == [None, 0, 0, 1, 0]
    assert [row.newcomers for row in analysis.chapters] == [3, 0, 0, 3, 0]
    assert [tuple(t) for t in analysis.turns] == [(4, "Chapter 4", 1, "Dot|Eli|Fay", "Ann|Bob|Cy")]


def test_single_change_yields_one_change_point():
    analysis = analyse_summary(build_summary(*[FIRST_CLIQUE] * 25, *[SECOND_CLIQUE] * 35))
    assert [turn.chapter for turn in analysis.turns] == [26]
    assert analysis.chapters[23].change == pytest.approx(0.5)


def test_change_is_invariant_to_weight_scale():
    assert analyse_summary(build_summary("a-b a-c:2", "a-b:3 a-c:6")).chapters[1].change == 0


def test_community_label_persists_across_inactive_periods():
    rows = analyse_summary(
        build_summary(FIRST_CLIQUE, SECOND_CLIQUE, "", f"{SECOND_CLIQUE} {FIRST_CLIQUE} gus-hal")
    ).communities
    labels = {(row.first_chapter, row.id): row.community for row in rows}
    assert labels[1, "ann"] == labels[4, "cy"] == 1
    assert labels[2, "dot"] == labels[4, "fay"] == 2
    assert labels[4, "gus"] == 3
