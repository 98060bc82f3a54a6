"""The k-core: the largest subgraph in which every node has degree k or more."""

import networkx as nx

from novel2graph.model import Summary
from novel2graph.network.graphs import to_networkx


def find_core_ids(summary: Summary) -> tuple[str, ...]:
    """Return the character ids of the innermost k-core, in the order of `summary.characters`.

    In a graph without edges, it contains every character.
    """
    core_numbers = nx.core_number(to_networkx(summary))
    max_core_number = max(core_numbers.values(), default=0)
    return tuple(id_ for id_, number in core_numbers.items() if number == max_core_number)
