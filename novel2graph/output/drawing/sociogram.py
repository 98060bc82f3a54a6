"""The character graph of a summary page and of the report."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from novel2graph.model import Character, Locale, Relation, Summary, get_polarity
from novel2graph.output.descriptions import get_relation_label
from novel2graph.output.drawing import routing, symbols
from novel2graph.output.drawing.layout import Edge, LayoutProblem, compute_layout
from novel2graph.output.drawing.marks import Box, Line, Mark
from novel2graph.output.drawing.paper import get_layout_size
from novel2graph.output.drawing.routing import NodeGeometry, Route
from novel2graph.output.drawing.selection import (
    LEAD_COUNT,
    filter_relations,
    is_family,
    select_characters,
    select_relations,
)
from novel2graph.output.drawing.typography import wrap_name
from novel2graph.output.options import PictureOptions

FRAME_SIZE = 68 + 270j  # The part of a page that its margins, heading and notes take.
MAX_A4_CHARACTERS = 24  # Beyond this, the page grows.
MIN_NAME_FONT_SIZE = 7.5
HOUSEHOLD_KINDS = {"spouse", "parent", "step-parent", "sibling", "guardian"}


@dataclass(frozen=True)
class Sociogram:
    """A laid-out graph: node geometry by character id, and one label for each relation."""

    characters: tuple[Character, ...]
    relations: tuple[Relation, ...]
    labels: tuple[str, ...]
    nodes: Mapping[str, NodeGeometry]
    size: complex


def lay_out_sociogram(
    summary: Summary, options: PictureOptions, earlier: Sequence[Summary] = ()
) -> Sociogram:
    """Return the sociogram of `summary`. Nodes stay near their positions in `earlier` books."""
    anchors: dict[str, complex] = {}
    for volume in earlier:
        graph = _lay_out_volume(volume, options, anchors)
        for key, node in graph.nodes.items():
            anchors[key] = complex(
                node.position.real / graph.size.real, node.position.imag / graph.size.imag
            )
    return _lay_out_volume(summary, options, anchors)


def add_warmth_signs(graph: Sociogram) -> Sociogram:
    """Return `graph` with a plus sign in the label of each warm relation, to stand for blue."""
    labels = (
        f"{label} (+)".lstrip() if get_polarity(relation.sentiment) > 0 else label
        for relation, label in zip(graph.relations, graph.labels, strict=True)
    )
    return replace(graph, labels=tuple(labels))


def build_marks(graph: Sociogram, corner: complex) -> list[Mark]:
    box = Box(corner, graph.size)
    nodes = {key: replace(n, position=n.position + corner) for key, n in graph.nodes.items()}
    all_nodes = list(nodes.values())
    routes = []
    for relation, label, relative_weight in zip(
        graph.relations, graph.labels, _compute_relative_weights(graph.relations), strict=True
    ):
        start, end = nodes[relation.source], nodes[relation.target]
        points = routing.trace_edge(start, end, routing.select_bend(start, end, all_nodes, box))
        routes.append(Route(relation, points, routing.compute_stroke_width(relative_weight), label))
    lines = routing.build_edge_lines(routes, all_nodes, box)
    # A solid, tinted underlay connects a dashed line to both of its nodes.
    marks: list[Mark] = [
        Line(line.polylines, symbols.tint_colour(line.colour, 0.2), line.stroke_width)
        for line in lines
        if line.dashed
    ]
    marks += lines
    for character in graph.characters:
        node = nodes[character.id]
        radius = node.radius - symbols.NARRATOR_RING_WIDTH * character.narrator
        marks += symbols.build_character_marks(
            character, node.position, radius, routing.find_badge_directions(node, lines)
        )
    return marks


def _lay_out_volume(
    summary: Summary, options: PictureOptions, anchors: Mapping[str, complex]
) -> Sociogram:
    characters = select_characters(
        _select_candidates(summary, options), options.top, summary.relations
    )
    by_id = {character.id: character for character in characters}
    candidates = filter_relations(summary, characters)
    relations = select_relations(candidates, options.min_weight, list(by_id)[:LEAD_COUNT])
    labels = [
        format_relation_label(relation, by_id, summary.locale) + _format_hostility_suffix(relation)
        for relation in relations
    ]
    growth = max(1.0, len(characters) / MAX_A4_CHARACTERS) ** 0.5
    size = (get_layout_size(options) - FRAME_SIZE) * growth
    radii = _compute_radii(characters)
    index = {key: index for index, key in enumerate(by_id)}
    edges = tuple(
        Edge(
            index[relation.source],
            index[relation.target],
            relative_weight,
            _compute_min_edge_length(label, relative_weight),
        )
        for relation, label, relative_weight in zip(
            relations, labels, _compute_relative_weights(relations), strict=True
        )
    )
    # A square's corners and the badges extend past the radius.
    outer_radii = tuple(1.08 * radius + 2 for radius in radii)
    relatives = tuple(
        (index[r.source], index[r.target]) for r in candidates if HOUSEHOLD_KINDS & set(r.kinds)
    )
    positions = compute_layout(
        LayoutProblem(size, outer_radii, edges, tuple(map(anchors.get, by_id)), relatives)
    )
    nodes = {
        character.id: NodeGeometry(position, radius, symbols.FORMS[character.gender])
        for character, position, radius in zip(characters, positions, radii, strict=True)
    }
    return Sociogram(tuple(characters), tuple(relations), tuple(labels), nodes, size)


def _select_candidates(summary: Summary, options: PictureOptions) -> Sequence[Character]:
    if options.view != "core":
        return summary.characters
    from novel2graph.network.core import find_core_ids

    core = set(find_core_ids(summary))
    return [character for character in summary.characters if character.id in core]


def format_relation_label(
    relation: Relation, characters: Mapping[str, Character], language: Locale
) -> str:
    """Return the label of `relation`. Friends and enemies get none: the line style shows them."""
    has_label = is_family(relation) or relation.kinds[:1] in [("lover",), ("master",)]
    return get_relation_label(relation, characters, language) if has_label else ""


def _format_hostility_suffix(relation: Relation) -> str:
    """Return a minus sign if `relation` is hostile family, as a dashed zigzag is illegible."""
    return " (−)" if is_family(relation) and get_polarity(relation.sentiment) < 0 else ""


def _compute_relative_weights(relations: Sequence[Relation]) -> list[float]:
    max_weight = max((relation.weight for relation in relations), default=0) or 1
    return [relation.weight / max_weight for relation in relations]


def _compute_min_edge_length(label: str, relative_weight: float) -> float:
    return 22 + 48 * relative_weight + (routing.measure_label(label).real * 0.8 if label else 0)


def _compute_radii(characters: Sequence[Character]) -> list[float]:
    """Return radii linear in the mentions of `characters`, from the least that fits the names."""
    max_mentions = max((character.mentions for character in characters), default=0) or 1
    relative_counts = [character.mentions / max_mentions for character in characters]
    scale = min(1.9, max(1.0, 19 / max(1, len(characters))) ** 0.42)
    # Equally frequent characters would overfill the page at a lone protagonist's size.
    slope = scale * min(29.0, 6.5 * len(characters) / (sum(relative_counts) or 1))
    required_radii = (
        (MIN_NAME_FONT_SIZE * wrap_name(character.name)[1] + 2) / symbols.MAX_NAME_RADIUS_RATIO
        - slope * relative_count
        for character, relative_count in zip(characters, relative_counts, strict=True)
    )
    min_radius = max(22.0 * scale, min(26.0, max(required_radii, default=0)))
    return [
        min_radius + slope * relative_count + symbols.NARRATOR_RING_WIDTH * character.narrator
        for character, relative_count in zip(characters, relative_counts, strict=True)
    ]
