"""Network analysis of a summary: graphs, metrics, time series and corpus statistics."""

from novel2graph.network.graphs import chapter_graphs, story_graph, to_networkx

__all__ = ["chapter_graphs", "story_graph", "to_networkx"]
