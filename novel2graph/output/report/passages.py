"""The order in which passages receive the report's budget for quotations."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain, combinations, islice, zip_longest
from math import sqrt

from novel2graph.model import Character, Relation, Span, Summary
from novel2graph.output.drawing.sociogram import Sociogram
from novel2graph.output.excerpts import find_sentence_starts
from novel2graph.output.report.questions import Question

MAX_PASSAGES_PER_CLAIM = 3
CHARTED_CHARACTER_COUNT = 30  # The rows of the presence chart.
# The least length of a sentence that says something alone, in characters.
MIN_SENTENCE_LENGTHS = {"en": 60, "zh": 16}
MAX_LENGTH_RATIO = 5

type Subject = frozenset[str]  # The id of a character, or the two of a relation.


def rank_passages(
    summary: Summary, relations: Sequence[Relation], graph: Sociogram, questions: Sequence[Question]
) -> Iterator[Span]:
    """Yield the passages of `summary` by priority: what `graph` draws first, the best first."""
    drawn: list[Character | Relation] = [*graph.characters, *graph.relations]
    prominent: list[Character | Relation] = [
        *summary.characters[:100],
        *(relation for relation in relations if relation.kinds),
        *relations[:200],
    ]
    chapter_passages = _generate_chapter_passages(summary, graph.relations)
    yield from _list_evidence(drawn, [0])
    yield from (span for question in questions for span in question.passages)
    yield from islice(chapter_passages, len(summary.chapters))
    yield from _list_evidence(prominent, [0])
    yield from chapter_passages
    yield from _list_evidence(drawn, range(1, MAX_PASSAGES_PER_CLAIM))
    yield from _list_evidence([*summary.characters, *relations], range(MAX_PASSAGES_PER_CLAIM))


def _list_evidence(
    subjects: Sequence[Character | Relation], ranks: Sequence[int]
) -> Iterator[Span]:
    for rank in ranks:
        for subject in subjects:
            for evidence in subject.evidence.values():
                yield from evidence.passages[rank : rank + 1]


def _generate_chapter_passages(summary: Summary, relations: Sequence[Relation]) -> Iterator[Span]:
    """Yield a sentence of each chapter of `summary` in turn, until they cover the charts' bars."""
    if len(summary.chapters) < 2 or not summary.text:
        return
    characters = summary.characters[:CHARTED_CHARACTER_COUNT]
    weights: list[dict[Subject, int]] = [{} for _ in summary.chapters]
    for character in characters:
        for chapter_weights, count in zip(weights, character.presence, strict=False):
            chapter_weights[frozenset([character.id])] = _compute_bar_weight(count)
    for relation in relations:
        for episode in relation.episodes:
            pair = frozenset([relation.source, relation.target])
            weights[episode.chapter][pair] = _compute_bar_weight(episode.weight)
    ids = {character.id for character in characters}
    covers = [
        _cover_subjects(_find_sentences(summary, Span(c.start, c.end), ids), chapter_weights)
        for c, chapter_weights in zip(summary.chapters, weights, strict=True)
    ]
    yield from filter(None, chain.from_iterable(zip_longest(*covers)))


def _compute_bar_weight(count: float) -> int:
    """Return the weight of a bar of `count`. It is an integer, so that sums are exact."""
    return round(10 * sqrt(count))


def _find_sentences(
    summary: Summary, chapter: Span, ids: Collection[str]
) -> dict[frozenset[str], Span]:
    """Return, for each set of `ids` that one sentence of `chapter` involves, the best sentence."""
    starts = [*find_sentence_starts(summary.text, chapter), chapter.end]
    ids_by_sentence = defaultdict(set)
    first, stop = (bisect_left(summary.entities, n, key=lambda e: e.start) for n in chapter)
    for entity in summary.entities[first:stop]:
        if entity.character and entity.character in ids:
            ids_by_sentence[bisect_right(starts, entity.start)].add(entity.character)
    first, stop = (bisect_left(summary.quotes, n, key=lambda q: q.start) for n in chapter)
    for quote in summary.quotes[first:stop]:
        if quote.speaker and quote.speaker in ids:
            turn_ids = filter(None, (quote.speaker, quote.hearer))
            ids_by_sentence[bisect_right(starts, quote.start)].update(turn_ids)
    min_length = MIN_SENTENCE_LENGTHS[summary.language]

    def compute_cost(index: int) -> float:
        ratio = (starts[index] - starts[index - 1]) / min_length
        return ratio if ratio >= 1 else MAX_LENGTH_RATIO - ratio

    costs = {index: compute_cost(index) for index in ids_by_sentence}
    best_indices = {
        frozenset(ids_by_sentence[index]): index
        for index in sorted(costs, key=costs.__getitem__, reverse=True)
        if costs[index] <= MAX_LENGTH_RATIO
    }
    return {key: Span(starts[index - 1], starts[index]) for key, index in best_indices.items()}


def _cover_subjects(
    sentences: dict[frozenset[str], Span], weights: dict[Subject, int]
) -> Iterator[Span]:
    """Yield `sentences` in the order of a greedy set cover of the subjects in `weights`."""
    spans_by_subject, gains = defaultdict(list), dict.fromkeys(sentences.values(), 0)
    subjects: dict[Span, list[Subject]] = {}
    for ids, span in sentences.items():
        parts = (frozenset(part) for size in (1, 2) for part in combinations(ids, size))
        subjects[span] = [part for part in parts if part in weights]
        for subject in subjects[span]:
            spans_by_subject[subject].append(span)
            gains[span] += weights[subject]
    while gains:
        best = max(gains, key=lambda span: gains[span] ** 2 / (span.end - span.start))
        if not gains.pop(best):
            return
        yield best
        for subject in subjects[best]:
            for span in spans_by_subject.pop(subject, ()):
                if span != best:
                    gains[span] -= weights[subject]
