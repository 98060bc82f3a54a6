"""Greedy selection of the candidate passages that settle the most within a token budget."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from heapq import heapify, heappop, heappush

from novel2graph.review.candidates import Question

REPEAT_DISCOUNT = 0.45  # Each further passage on one question is worth this share of the last.
COST_EXPONENT = 0.6  # Below 1, as a short passage also says less.


def select_segments(
    questions: Iterable[Question], get_cost: Callable[[int], int], max_tokens: int
) -> list[int]:
    """Return the sorted segment indices for `questions` whose `get_cost` fits in `max_tokens`."""
    weights: list[float] = []
    qualities: defaultdict[range, list[tuple[int, float]]] = defaultdict(list)
    for number, question in enumerate(questions):
        weights.append(question.weight)
        for quality, indices in question.candidates:
            qualities[indices].append((number, quality))
    selected: set[int] = set()

    def compute_cost(indices: range) -> int:
        return sum(get_cost(index) for index in indices if index not in selected)

    def build_entry(indices: range) -> tuple[float, int, int]:
        gain = sum(weights[number] * quality for number, quality in qualities[indices])
        return -gain / (1 + compute_cost(indices)) ** COST_EXPONENT, indices.start, indices.stop

    queue = [build_entry(indices) for indices in qualities if indices]
    heapify(queue)
    while queue:
        indices = range(*heappop(queue)[1:])
        entry = build_entry(indices)
        if queue and entry > queue[0]:  # Its gain has fallen since it was queued.
            heappush(queue, entry)
        elif (cost := compute_cost(indices)) <= max_tokens:
            max_tokens -= cost
            selected.update(indices)
            for number, quality in qualities[indices]:
                weights[number] *= 1 - (1 - REPEAT_DISCOUNT) * min(1.0, 1.5 * quality)
    return sorted(selected)
