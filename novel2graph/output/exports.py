"""The network as files for Gephi, networkx and spreadsheets. docs/analysis.md describes them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from novel2graph.errors import UsageError
from novel2graph.model import Summary
from novel2graph.network.graphs import (
    build_edge_attributes,
    build_node_attributes,
    chapter_graphs,
    to_networkx,
)
from novel2graph.output.annotation_tables import (
    MENTION_COLUMNS,
    QUOTATION_COLUMNS,
    build_mention_rows,
    build_quotation_rows,
)
from novel2graph.output.descriptions import describe_cutoff
from novel2graph.output.directory import Files
from novel2graph.output.options import DEFAULT_OPTIONS, PictureOptions
from novel2graph.output.spreadsheet import to_csv

if TYPE_CHECKING:
    import networkx as nx

_GEXF = "http://www.gexf.net/1.2draft"  # The latest version that Gephi and networkx both read.
_GRAPHML = "http://graphml.graphdrawing.org/xmlns"
_TYPES = {str: "string", bool: "boolean", int: "long", float: "double"}
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Attributes = Mapping[str, Any]
Style = Mapping[str, Attributes]  # The attributes of each element of GEXF's viz module, by tag.
History = Mapping[int, Attributes]  # The attributes of a node or an edge, by chapter number.


def export_network(
    summary: Summary,
    format: str,
    options: PictureOptions = DEFAULT_OPTIONS,
    earlier: Sequence[Summary] = (),
) -> Files:
    """Return the files of `summary` in `format`, by suffix. GEXF has the layout for `options`."""
    if format == "csv":
        return {
            ".csv": write_nodes_csv(summary),
            ".edges.csv": write_edges_csv(summary),
            ".mentions.csv": _write_csv(summary, MENTION_COLUMNS, build_mention_rows(summary)),
            ".quotations.csv": _write_csv(
                summary, QUOTATION_COLUMNS, build_quotation_rows(summary)
            ),
        }
    graph = add_cutoff(to_networkx(summary), summary)
    if format == "graphml":
        return {".graphml": write_graphml(graph)}
    if format == "gexf":
        styles = _build_node_styles(summary, options, earlier)
        files = {".gexf": write_gexf(graph, styles=styles)}
        if summary.chapters:
            files[".dynamic.gexf"] = write_gexf(graph, chapter_graphs(summary), styles)
        return files
    raise UsageError(f'"{format}" is not an export format. Use gexf, graphml or csv.')


def add_cutoff(graph: nx.Graph, summary: Summary) -> nx.Graph:
    """Return `graph`, with the attribute `up_to` added in place if `summary` is partial."""
    if summary.up_to:
        graph.graph["up_to"] = describe_cutoff(summary.up_to, "en")
    return graph


def write_nodes_csv(summary: Summary) -> bytes:
    header = ("id", "label", "aliases", "mentions", "gender", "sentiment", "narrator")
    rows = ((c.id, *build_node_attributes(c).values()) for c in summary.characters)
    return _write_csv(summary, header, rows)


def write_edges_csv(summary: Summary) -> bytes:
    header = ("source", "target", "type", "weight", "sentiment", "kinds", "senior")
    rows = (
        (relation.source, relation.target, "Undirected", *build_edge_attributes(relation).values())
        for relation in summary.relations
    )
    return _write_csv(summary, header, rows)


def _write_csv(summary: Summary, header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Return `rows` as CSV, with a last column `up_to` if `summary` is partial."""
    if cutoff := describe_cutoff(summary.up_to, "en"):
        header, rows = (*header, "up_to"), ((*row, cutoff) for row in rows)
    return to_csv(header, rows)


def _build_node_styles(
    summary: Summary, options: PictureOptions, earlier: Sequence[Summary]
) -> dict[str, Style]:
    """Return the style of each character id of `summary`. In Gephi, y is up and size a radius."""
    from novel2graph.output.drawing.placement import place_characters
    from novel2graph.output.drawing.symbols import compute_line_colour

    nodes, styles = place_characters(summary, options, earlier), dict[str, Style]()
    for character in summary.characters:
        position, colour = nodes[character.id].position, compute_line_colour(character.sentiment)
        styles[character.id] = {
            "color": dict(zip("rgb", bytes.fromhex(colour[1:]), strict=True)),
            "position": {"x": round(position.real, 1), "y": round(-position.imag, 1), "z": 0.0},
            "size": {"value": round(nodes[character.id].radius, 1)},
        }
    return styles


def write_graphml(graph: nx.Graph) -> bytes:
    """Return `graph` as GraphML. networkx's writer gives different bytes with and without lxml."""
    root = Element("graphml", xmlns=_GRAPHML)
    nodes = [({"id": node}, data) for node, data in graph.nodes(data=True)]
    edges = [({"source": a, "target": b}, data) for a, b, data in graph.edges(data=True)]
    graph_items: list[tuple[dict[str, Any], Attributes]] = [({}, graph.graph)]
    items_by_tag = {"graph": graph_items, "node": nodes, "edge": edges}
    for tag, items in items_by_tag.items():
        for name, type_name in _infer_types(data for _, data in items).items():
            key = {"id": f"{tag}_{name}", "for": tag, "attr.name": name, "attr.type": type_name}
            _add_element(root, "key", **key)
    body = _add_element(root, "graph", edgedefault="undirected")
    for tag, items in items_by_tag.items():
        for xml_attributes, data in items:
            element = body if tag == "graph" else _add_element(body, tag, **xml_attributes)
            for name, value in data.items():
                _add_element(element, "data", key=f"{tag}_{name}").text = _format_value(value)
    return _serialise_document(root)


def write_gexf(
    graph: nx.Graph, chapters: Sequence[nx.Graph] = (), styles: Mapping[str, Style] | None = None
) -> bytes:
    """Return `graph` as GEXF. With a graph for each of `chapters` it is dynamic, timed by chapter.

    networkx's writer stamps the date, and gives time a type that the schema lacks.
    """
    root = Element("gexf", xmlns=_GEXF, version="1.2")
    _add_element(_add_element(root, "meta"), "creator").text = "novel2graph"
    if styles:
        root.set("xmlns:viz", f"{_GEXF}/viz")
    if "up_to" in graph.graph:
        _add_element(root[0], "keywords").text = _format_value(graph.graph["up_to"])
    _add_element(root[0], "description").text = _format_value(graph.name)
    body = _add_element(root, "graph", defaultedgetype="undirected", mode="static")
    if chapters:
        body.attrib.update(mode="dynamic", timeformat="integer", start="1", end=str(len(chapters)))

    histories = _collect_histories(chapters)
    nodes = [
        (
            {"id": node, "label": data["label"]},
            _drop_attribute(data, "label"),
            histories.get(node, {}),
        )
        for node, data in graph.nodes(data=True)
    ]
    edges = [
        (
            {"id": number, "source": a, "target": b, "weight": data.get("weight", 1.0)},
            _drop_attribute(data, "weight"),
            histories.get(frozenset((a, b)), {}),
        )
        for number, (a, b, data) in enumerate(graph.edges(data=True))
    ]
    for element_tag, items in (("node", nodes), ("edge", edges)):
        _declare_attributes(body, element_tag, "static", (data for _, data, _ in items))
        timed_values = (data for *_, history in items for data in history.values())
        _declare_attributes(body, element_tag, "dynamic", timed_values)
    for element_tag, items in (("node", nodes), ("edge", edges)):
        group = _add_element(body, f"{element_tag}s")
        for xml_attributes, data, history in items:
            _add_values_and_spells(
                _add_element(group, element_tag, **xml_attributes), data, history
            )
    if styles:
        for node, element in zip(graph, body.iterfind("nodes/node"), strict=True):
            for tag, attributes in styles[node].items():
                _add_element(element, f"viz:{tag}", **attributes)
    return _serialise_document(root)


def _collect_histories(chapters: Sequence[nx.Graph]) -> Mapping[str | frozenset[str], History]:
    histories: defaultdict[str | frozenset[str], dict[int, Attributes]] = defaultdict(dict)
    for number, chapter_graph in enumerate(chapters, 1):
        for node, mentions in chapter_graph.nodes(data="mentions"):
            histories[node][number] = {"chapter_mentions": mentions}
        for a, b, data in chapter_graph.edges(data=True):
            histories[frozenset((a, b))][number] = {f"chapter_{k}": v for k, v in data.items()}
    return histories


def _declare_attributes(
    body: Element, element_tag: str, mode: str, rows: Iterable[Attributes]
) -> None:
    if types := _infer_types(rows):
        declarations = _add_element(body, "attributes", **{"class": element_tag, "mode": mode})
        for name, type_name in types.items():
            _add_element(declarations, "attribute", id=name, title=name, type=type_name)


def _add_values_and_spells(element: Element, data: Attributes, history: History) -> None:
    values = [{"for": name, "value": value} for name, value in data.items()]
    values += (
        {"for": name, "value": value, "start": number, "end": number}
        for number, chapter_values in history.items()
        for name, value in chapter_values.items()
    )
    spells = [{"start": start, "end": end} for start, end in _find_consecutive_ranges(history)]
    for tag, rows in (("attvalue", values), ("spell", spells)):
        if rows:
            group = _add_element(element, f"{tag}s")
            for row in rows:
                _add_element(group, tag, **row)


def _find_consecutive_ranges(numbers: Iterable[int]) -> list[tuple[int, int]]:
    """Return the inclusive ranges of consecutive `numbers`: 1, 2, 3, 7 gives (1, 3), (7, 7)."""
    runs: list[tuple[int, int]] = []
    for number in numbers:
        start = runs.pop()[0] if runs and runs[-1][1] == number - 1 else number
        runs.append((start, number))
    return runs


def _infer_types(rows: Iterable[Attributes]) -> dict[str, str]:
    return {name: _TYPES[type(value)] for row in rows for name, value in row.items()}


def _drop_attribute(data: Attributes, name: str) -> Attributes:
    return {key: value for key, value in data.items() if key != name}


def _add_element(parent: Element, tag: str, **attributes: object) -> Element:
    return SubElement(
        parent, tag, {name: _format_value(value) for name, value in attributes.items()}
    )


def _format_value(value: object) -> str:
    if isinstance(value, str):
        return _NOT_XML.sub("\ufffd", value)
    return str(value).lower()


def _serialise_document(root: Element) -> bytes:
    indent(root, " ")
    document: bytes = tostring(root, "utf-8", xml_declaration=True)
    return document + b"\n"
