"""Conversion of a summary to networkx graphs with only string, number and boolean attributes."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from novel2graph.components.aliases.characters import drop_stale_merges
from novel2graph.model import DIRECTED_KINDS, Character, Relation, Summary

if TYPE_CHECKING:
    import networkx as nx

LIST_SEPARATOR = "|"


def select_edge_relations(summary: Summary) -> list[Relation]:
    """Return the relations of `summary` that become edges: no self-loops and no zero weights."""
    return [
        relation
        for relation in summary.relations
        if relation.weight > 0 and relation.source != relation.target
    ]


def filter_summary(summary: Summary, min_mentions: int = 0, min_tie: float = 0) -> Summary:
    """Return `summary` without characters below `min_mentions` and relations below `min_tie`."""
    characters = tuple(c for c in summary.characters if c.mentions >= min_mentions)
    retained_ids = {character.id for character in characters}
    relations = (
        relation
        for relation in summary.relations
        if {relation.source, relation.target} <= retained_ids and relation.weight >= min_tie
    )
    return replace(summary, characters=drop_stale_merges(characters), relations=tuple(relations))


def build_node_attributes(character: Character) -> dict[str, Any]:
    return {
        "label": character.name,
        "aliases": LIST_SEPARATOR.join(character.aliases),
        "mentions": int(character.mentions),
        "gender": character.gender,
        "sentiment": _to_optional_float(character.sentiment),
        "narrator": bool(character.narrator),
    }


def build_edge_attributes(relation: Relation) -> dict[str, Any]:
    """Return the edge attributes of `relation`.

    An undirected edge has no source, so `senior` holds the id of the parent or master.
    """
    return {
        "weight": float(relation.weight),
        "sentiment": _to_optional_float(relation.sentiment),
        "kinds": LIST_SEPARATOR.join(relation.kinds),
        "senior": relation.source if set(relation.kinds) & set(DIRECTED_KINDS) else None,
    }


def to_networkx(summary: Summary) -> nx.Graph:
    """Return `summary` as an undirected, weighted graph whose nodes are character ids.

    Attributes without a value are omitted, because no graph format has a null.
    """
    graph = _create_graph(summary.title)
    graph.add_nodes_from(
        (c.id, _drop_empty_values(build_node_attributes(c))) for c in summary.characters
    )
    graph.add_edges_from(
        (relation.source, relation.target, _drop_empty_values(build_edge_attributes(relation)))
        for relation in select_edge_relations(summary)
    )
    return graph


def story_graph(summary: Summary) -> nx.Graph:
    """Return the dynamic heterogeneous graph of `summary`. Every node and edge has a `type`.

    A "chapter" is joined to the one after by "next". Each "appearance" of a "character" is joined
    to them by "of", to its chapter by "in", and to the chapter's other appearances by "meets".
    """
    graph = _create_graph(summary.title)
    for number, chapter in enumerate(summary.chapters, 1):
        graph.add_node(f"chapter:{number}", type="chapter", label=chapter.title, chapter=number)
        if number > 1:
            graph.add_edge(f"chapter:{number - 1}", f"chapter:{number}", type="next")
    for character in summary.characters:
        attributes = _drop_empty_values(build_node_attributes(character))
        graph.add_node(f"character:{character.id}", type="character", **attributes)
    for number, chapter_graph in enumerate(chapter_graphs(summary), 1):
        for character_id, attributes in chapter_graph.nodes(data=True):
            appearance = f"appearance:{number}:{character_id}"
            graph.add_node(appearance, type="appearance", chapter=number, **attributes)
            graph.add_edge(appearance, f"character:{character_id}", type="of")
            graph.add_edge(appearance, f"chapter:{number}", type="in")
        for source, target, attributes in chapter_graph.edges(data=True):
            endpoints = f"appearance:{number}:{source}", f"appearance:{number}:{target}"
            graph.add_edge(*endpoints, type="meets", **attributes)
    return graph


def chapter_graphs(summary: Summary) -> list[nx.Graph]:
    """Return one graph per chapter of `summary`. Their edge weights sum to the book's."""
    graphs = [_create_graph(chapter.title) for chapter in summary.chapters]
    names = {character.id: character.name for character in summary.characters}
    for character in summary.characters:
        for graph, mentions in zip(graphs, character.presence, strict=False):
            if mentions:
                graph.add_node(character.id, label=character.name, mentions=int(mentions))
    for relation in select_edge_relations(summary):
        for episode in (episode for episode in relation.episodes if episode.weight > 0):
            graph = graphs[episode.chapter]
            for character_id in (relation.source, relation.target):
                if character_id not in graph:  # An addressee may have no mention.
                    graph.add_node(character_id, label=names[character_id], mentions=0)
            attributes = {
                "weight": float(episode.weight),
                "sentiment": _to_optional_float(episode.sentiment),
            }
            graph.add_edge(relation.source, relation.target, **_drop_empty_values(attributes))
    return graphs


def _create_graph(name: str) -> nx.Graph:
    import networkx as nx

    return nx.Graph(name=name)


def _to_optional_float(number: float | None) -> float | None:
    return None if number is None else float(number)


def _drop_empty_values(attributes: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in attributes.items() if value not in (None, "")}
