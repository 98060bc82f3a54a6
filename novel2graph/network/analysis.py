"""All network metrics of one book, as tables of named tuples."""

from dataclasses import dataclass, field
from typing import NamedTuple

import networkx as nx
import numpy as np

from novel2graph.model import Cutoff, LanguageCode, Summary
from novel2graph.network import matrix, timeline
from novel2graph.network.centrality import PathStatistics, compute_pagerank, compute_path_statistics
from novel2graph.network.clustering import Merge, Similarity, cluster_main_characters
from novel2graph.network.communities import detect_communities
from novel2graph.network.graphs import LIST_SEPARATOR, chapter_graphs, filter_summary, to_networkx
from novel2graph.network.link_prediction import PredictedEdge, predict_edges
from novel2graph.network.matrix import Integers, Network, round_significant
from novel2graph.network.measures import (
    DegreeCount,
    Measures,
    PathCount,
    compute_degree_distribution,
    compute_measures,
    compute_path_distribution,
)
from novel2graph.network.options import AnalysisOptions
from novel2graph.network.small_world import RandomGraphMeasures, measure_random_graphs
from novel2graph.network.timeline import ChangePoint, ChapterMeasures, Importance, Membership


class CharacterMetrics(NamedTuple):
    """One character's metrics. `group` is None outside the main cast, `community` for isolates."""

    id: str
    name: str
    mentions: int
    degree: int
    weighted_degree: float
    betweenness: float
    closeness: float
    pagerank: float
    clustering: float | None
    core: int
    community: int | None
    group: int | None


@dataclass(frozen=True)
class Analysis:
    """The result tables. `pandas.DataFrame(analysis.characters)` gets named columns."""

    title: str
    author: str | None
    language: LanguageCode
    up_to: Cutoff | None
    engines: dict[str, str] = field(repr=False)
    options: AnalysisOptions = field(repr=False)
    measures: Measures
    characters: list[CharacterMetrics] = field(repr=False)
    degrees: list[DegreeCount] = field(repr=False)
    paths: list[PathCount] = field(repr=False)
    random_graphs: list[RandomGraphMeasures] = field(repr=False)
    similarity: list[Similarity] = field(repr=False)
    merges: list[Merge] = field(repr=False)
    missing_ties: list[PredictedEdge] = field(repr=False)
    chapters: list[ChapterMeasures] = field(repr=False)
    importance: list[Importance] = field(repr=False)
    turns: list[ChangePoint] = field(repr=False)
    communities: list[Membership] = field(repr=False)

    def ranking(self, by: str = "pagerank") -> list[CharacterMetrics]:
        """Return the characters in descending order of the column `by`, such as "betweenness"."""
        return sorted(self.characters, key=lambda character: -getattr(character, by))


def analyse_summary(summary: Summary, options: AnalysisOptions | None = None) -> Analysis:
    options = options or AnalysisOptions()
    summary = filter_summary(summary, options.min_mentions, options.min_tie)
    graph, chapters = to_networkx(summary), chapter_graphs(summary)
    network = Network.from_graph(graph)
    paths = compute_path_statistics(network.weights)
    communities = detect_communities(network.weights)
    baselines = measure_random_graphs(network.weights)
    grouping = cluster_main_characters(network, options.main_cast, options.groups)
    characters = _compute_character_metrics(graph, network, paths, communities, grouping.groups)
    deepest_core = max((character.core for character in characters), default=0)
    names = dict(zip(network.ids, network.names, strict=True))
    kinds = {
        frozenset((relation.source, relation.target)): LIST_SEPARATOR.join(relation.kinds)
        for relation in summary.relations
    }
    chapter_rows = list(timeline.compute_chapter_measures(chapters))
    return Analysis(
        title=summary.title,
        author=summary.author,
        language=summary.language,
        up_to=summary.up_to,
        engines=dict(summary.engines),
        options=options,
        measures=compute_measures(
            network.weights, communities, deepest_core, paths.lengths, baselines
        ),
        characters=characters,
        degrees=compute_degree_distribution(network.weights),
        paths=compute_path_distribution(paths.lengths),
        random_graphs=baselines,
        similarity=grouping.similarities,
        merges=grouping.merges,
        missing_ties=predict_edges(graph, kinds),
        chapters=chapter_rows,
        importance=list(timeline.compute_importance(chapters)),
        turns=timeline.find_change_points(chapters, chapter_rows, names),
        communities=list(timeline.track_communities(chapters, names)),
    )


def _compute_character_metrics(
    graph: nx.Graph,
    network: Network,
    paths: PathStatistics,
    communities: Integers,
    groups: dict[str, int],
) -> list[CharacterMetrics]:
    pageranks = compute_pagerank(graph)
    clustering = matrix.compute_local_clustering(network.weights)
    core_numbers = nx.core_number(graph)
    return [
        CharacterMetrics(
            id=character_id,
            name=network.names[row],
            mentions=graph.nodes[character_id]["mentions"],
            degree=graph.degree(character_id),
            weighted_degree=round_significant(graph.degree(character_id, "weight")),
            betweenness=round_significant(paths.betweenness[row]),
            closeness=round_significant(paths.closeness[row]),
            pagerank=round_significant(pageranks[character_id]),
            clustering=None if np.isnan(clustering[row]) else round_significant(clustering[row]),
            core=core_numbers[character_id],
            community=int(communities[row]) or None,
            group=groups.get(character_id),
        )
        for row, character_id in enumerate(network.ids)
    ]
