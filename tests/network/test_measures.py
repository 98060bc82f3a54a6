import os
from dataclasses import replace
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from network.sample_summaries import build_summary, build_summary_from_graph

from novel2graph.model import Relation
from novel2graph.network import matrix, to_networkx
from novel2graph.network.analysis import analyse_summary
from novel2graph.network.core import find_core_ids
from novel2graph.network.gexf import read_gexf
from novel2graph.network.options import AnalysisOptions
from novel2graph.network.small_world import generate_random_graphs

TWO_TRIANGLES = "a-b a-c b-c c-d d-e d-f e-f"
# Dekker, Kuhn and van Erp 2019, Table A5.
PUBLISHED = {
    "pride": (62, 373, 12.03, 4, 0.20, 1, 0.73, 1.96),
    "emma": (72, 403, 11.19, 4, 0.16, 1, 0.67, 2.16),
    "jekyll": (10, 21, 4.20, 2, 0.47, 1, 0.81, 1.53),
    "olivertwist": (62, 191, 6.16, 4, 0.10, 2, 0.75, 2.26),
    "mobydick": (90, 169, 3.76, 8, 0.04, 8, 0.59, 3.33),
}


def approximate(value):
    return pytest.approx(value, rel=1e-5, abs=1e-7)


@pytest.mark.skipif("NOVEL2GRAPH_DATA" not in os.environ, reason="NOVEL2GRAPH_DATA is not set")
@pytest.mark.parametrize("name", PUBLISHED)
def test_measures_match_published_table(name):
    path = Path(os.environ["NOVEL2GRAPH_DATA"], "networks", f"{name}.gexf")
    measures = analyse_summary(read_gexf(path.read_bytes(), name)).measures
    actual = (
        measures.nodes,
        measures.edges,
        measures.mean_degree,
        measures.diameter,
        measures.density,
        measures.components,
    )
    assert (
        tuple(round(v, 2) for v in (*actual, measures.clustering, measures.path_length))
        == PUBLISHED[name]
    )


def test_measures_of_two_bridged_triangles():
    analysis = analyse_summary(build_summary(TWO_TRIANGLES))
    measures = analysis.measures
    assert (
        measures.nodes,
        measures.edges,
        measures.diameter,
        measures.components,
        measures.communities,
    ) == (6, 7, 3, 1, 2)
    assert (measures.mean_degree, measures.density, measures.path_length) == approximate(
        (7 / 3, 7 / 15, 27 / 15)
    )
    assert (measures.clustering, measures.modularity) == approximate((7 / 9, 5 / 14))
    assert [(row.steps, row.pairs) for row in analysis.paths] == [(1, 7), (2, 4), (3, 4)]
    assert {character.id for character in analysis.ranking("betweenness")[:2]} == {"c", "d"}


def test_means_exclude_leaf_nodes_and_disconnected_pairs():
    measures = analyse_summary(build_summary("a-b:4 b-c a-c c-d x-y", isolates="z")).measures
    assert (measures.components, measures.isolates, measures.weighted_degree) == (
        3,
        1,
        approximate(16 / 7),
    )
    assert (measures.clustering, measures.path_length) == approximate((7 / 9, 9 / 7))


def test_zero_weight_relation_is_not_an_edge_but_can_be_predicted():
    summary = build_summary("a-b b-c")
    cousins = Relation("a", "c", 0, kinds=("cousin",))
    analysis = analyse_summary(replace(summary, relations=(*summary.relations, cousins)))
    assert analysis.measures.edges == 2
    assert [tuple(edge) for edge in analysis.missing_ties] == [
        ("a", "c", "A", "C", 0.5, 1, "cousin")
    ]


@pytest.mark.parametrize(
    "summary",
    [
        build_summary(),
        build_summary(""),
        build_summary("", isolates="a"),
        build_summary("", isolates="a b"),
    ],
)
def test_edgeless_graph_has_undefined_measures(summary):
    measures = analyse_summary(summary).measures
    assert measures.nodes == measures.components == len(summary.characters)
    assert {
        measures.diameter,
        measures.modularity,
        measures.clustering,
        measures.path_length,
        measures.small_world,
    } == {None}
    assert len(find_core_ids(summary)) == measures.nodes


def test_thresholds_filter_graph_before_measurement():
    summary = build_summary("a-b:5 b-c:2 c-d")
    assert analyse_summary(summary, AnalysisOptions(min_mentions=2)).measures[:2] == (3, 2)
    assert analyse_summary(summary, AnalysisOptions(min_tie=3)).measures[:2] == (4, 1)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(st.integers(2, 24), st.integers(1, 60), st.integers(0, 999))
def test_every_centrality_agrees_with_networkx(nodes, edges, seed):
    source_graph = nx.gnm_random_graph(nodes, edges, seed=seed)
    nx.set_edge_attributes(
        source_graph, {(a, b): 1 + (a * b + seed) % 7 for a, b in source_graph.edges}, "weight"
    )
    summary = build_summary_from_graph(source_graph)
    graph, analysis = to_networkx(summary), analyse_summary(summary)
    expected = {
        "degree": dict(graph.degree),
        "weighted_degree": dict(graph.degree(weight="weight")),
        "betweenness": nx.betweenness_centrality(graph),
        "closeness": nx.closeness_centrality(graph),
        "pagerank": nx.pagerank(graph, tol=1e-12, max_iter=500),
        "clustering": nx.clustering(graph),
    }
    for measure, values in expected.items():
        assert {p.id: getattr(p, measure) or 0 for p in analysis.characters} == approximate(values)
    partition = nx.utils.groups({p.id: p.community for p in analysis.characters}).values()
    assert analysis.measures.modularity == approximate(nx.community.modularity(graph, partition))
    scores = {frozenset(p[:2]): p[2] for p in nx.resource_allocation_index(graph) if p[2]}
    assert [t.score for t in analysis.missing_ties] == approximate(
        sorted(scores.values())[::-1][:20]
    )
    assert all(t.score == approximate(scores[frozenset(t[:2])]) for t in analysis.missing_ties)


def test_results_are_independent_of_batch_size(monkeypatch):
    summary = build_summary_from_graph(nx.karate_club_graph())
    expected = analyse_summary(summary)
    monkeypatch.setattr(matrix, "_MAX_BATCH_CELLS", 500)
    assert analyse_summary(summary) == expected


def test_degree_fit_recovers_power_law_exponent():
    # 36 nodes of degree 1, 9 of degree 2 and 4 of degree 3: 36 / degree squared.
    measures = analyse_summary(
        build_summary_from_graph(nx.havel_hakimi_graph([1] * 36 + [2] * 9 + [3] * 4))
    ).measures
    assert (measures.degree_exponent, measures.degree_fit_r2) == approximate((2, 1))


def test_random_graphs_preserve_degrees_and_rewire_edges():
    weights = matrix.Network.from_graph(
        to_networkx(build_summary_from_graph(nx.barabasi_albert_graph(80, 3, 1)))
    ).weights
    for graph in generate_random_graphs(weights, np.random.default_rng(0)):
        assert (matrix.compute_degrees(graph) == matrix.compute_degrees(weights)).all()
        assert graph.max() == 1 and not graph.diagonal().any()
        assert graph.multiply(weights).nnz < weights.nnz / 3


def test_small_world_coefficient_separates_ring_from_random_graph():
    ring = analyse_summary(
        build_summary_from_graph(nx.watts_strogatz_graph(150, 8, 0.1, seed=1))
    ).measures
    random = analyse_summary(
        build_summary_from_graph(nx.gnm_random_graph(150, 1200, seed=1))
    ).measures
    assert ring.small_world > 5
    assert random.small_world == pytest.approx(1, abs=0.15)
    assert random.random_path_length == pytest.approx(random.path_length, rel=0.01)


def test_innermost_core_is_the_clique():
    assert set(find_core_ids(build_summary("a-b a-c a-d b-c b-d c-d d-e e-f:9 d-f"))) == set("abcd")


def test_ochiai_similarity_determines_clusters():
    analysis = analyse_summary(build_summary("a-b:8 a-c b-c c-d:6 e-f:2 d-e"))
    similarity = {frozenset(pair[:2]): pair.ochiai for pair in analysis.similarity}
    assert similarity[frozenset("ab")] == approximate(8 / 9)
    assert similarity[frozenset("cd")] == approximate(6 / (8 * 7) ** 0.5)
    assert [p.group for p in sorted(analysis.characters)] == [1, 1, 2, 2, 3, 3]
    assert tuple(analysis.merges[0]) == (1, "a", "b", approximate(8 / 9), 2)


@pytest.mark.parametrize("groups", [1, 2, 3, 4, 6])
def test_group_count_is_exact_with_equal_merge_heights(groups):
    analysis = analyse_summary(build_summary("a-b c-d e-f"), AnalysisOptions(groups=groups))
    assert {character.group for character in analysis.characters} == set(range(1, groups + 1))
