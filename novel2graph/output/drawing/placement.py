"""Positions for the whole cast, for exports: the page's layout, with the others around it."""

import cmath
from collections.abc import Sequence

from novel2graph.model import Summary
from novel2graph.output.drawing.routing import NodeGeometry
from novel2graph.output.drawing.sociogram import lay_out_sociogram
from novel2graph.output.options import PictureOptions

MINOR_RADIUS = 8.0
_RING_SPACING = 3 * MINOR_RADIUS


def place_characters(
    summary: Summary, options: PictureOptions, earlier: Sequence[Summary] = ()
) -> dict[str, NodeGeometry]:
    """Return a node for each character id of `summary`, in points from the centre, with y down.

    An undrawn character takes the free slot on an outer ring nearest to their heaviest relation.
    """
    graph = lay_out_sociogram(summary, options, earlier)
    nodes = {
        id_: NodeGeometry(node.position - graph.size / 2, node.radius, node.form)
        for id_, node in graph.nodes.items()
    }
    targets: dict[str, complex] = {}
    for relation in summary.relations:
        for id_, other_id in (relation.source, relation.target), (relation.target, relation.source):
            if other_id in nodes:
                targets.setdefault(id_, nodes[other_id].position)
    ring_radius, slots = abs(graph.size) / 2, list[complex]()
    for character in summary.characters:
        if character.id in nodes:
            continue
        if not slots:
            ring_radius += _RING_SPACING
            count = int(cmath.tau * ring_radius / _RING_SPACING)
            slots = [cmath.rect(ring_radius, cmath.tau * n / count) for n in range(count)]
        distances = [abs(slot - targets.get(character.id, slots[0])) for slot in slots]
        position = slots.pop(distances.index(min(distances)))
        nodes[character.id] = NodeGeometry(position, MINOR_RADIUS, "circle")
    return nodes
