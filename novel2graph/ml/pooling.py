"""Entity decoding that pools a tagger's probabilities over all occurrences of a surface form.

One sentence is often too little context for the type and boundaries of a rare name.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean

import numpy as np

from novel2graph.ml.tags import LabelledSpan, Passage
from novel2graph.ml.weights import Array

MIN_CANDIDATE_PROBABILITY = 0.02
# Below 0.5: the product of tag probabilities underestimates a span's.
MIN_ENTITY_PROBABILITY = 0.35

SpanProbabilities = Mapping[LabelledSpan, float]
LabelledForm = tuple[tuple[str, ...], str]  # Words and an entity label.


def compute_span_probabilities(
    units: Sequence[range], tag_probabilities: Array, tags: Sequence[str]
) -> SpanProbabilities:
    """Return the probability of each candidate entity span over `units`.

    `tag_probabilities` has one row for each of `units` and one column for each of the BIO `tags`.
    """
    columns = dict(zip(tags, tag_probabilities.T, strict=True))
    probabilities = {}
    for tag in tags:
        if tag.startswith("B-"):
            continuation = [*columns.get(f"I-{tag[2:]}", np.zeros(len(units)))[1:].tolist(), 0]
            for first in np.flatnonzero(columns[tag] > MIN_CANDIDATE_PROBABILITY).tolist():
                last, prefix_probability = first, float(columns[tag][first])
                while prefix_probability > MIN_CANDIDATE_PROBABILITY:
                    words = range(units[first].start, units[last].stop)
                    probability = prefix_probability * (1 - continuation[last])
                    if probability > MIN_CANDIDATE_PROBABILITY:
                        probabilities[LabelledSpan(words, tag[2:])] = probability
                    last, prefix_probability = last + 1, prefix_probability * continuation[last]
    return probabilities


def decode_pooled_entities(
    passages: Sequence[Passage], probabilities: Sequence[SpanProbabilities]
) -> list[list[LabelledSpan]]:
    """Return the entities of `passages`, scored by their own and their forms' `probabilities`."""
    pooled: list[dict[LabelledSpan, float]] = [{} for _ in passages]
    for occurrences in _find_occurrences(passages, probabilities).values():
        mean_probability = fmean(
            probabilities[index].get(entity, 0) for index, entity in occurrences
        )
        for index, entity in occurrences:
            pooled[index][entity] = (probabilities[index].get(entity, 0) + mean_probability) / 2
    return [
        sorted(_select_best_spans(candidates), key=lambda entity: entity.words.start)
        for candidates in pooled
    ]


def _find_occurrences(
    passages: Sequence[Passage], probabilities: Sequence[SpanProbabilities]
) -> dict[LabelledForm, list[tuple[int, LabelledSpan]]]:
    """Return the index in `passages` and the span of each occurrence of each candidate form."""
    texts = [tuple(text[start:end] for start, end in words) for text, words in passages]
    labels: defaultdict[tuple[str, ...], dict[str, None]] = defaultdict(dict)
    lengths: defaultdict[str, set[int]] = defaultdict(set)
    for words, candidates in zip(texts, probabilities, strict=True):
        for span, label in candidates:
            labels[words[span.start : span.stop]][label] = None
            lengths[words[span.start]].add(len(span))
    occurrences = defaultdict(list)
    for index, words in enumerate(texts):
        for start, word in enumerate(words):
            for length in sorted(lengths.get(word, ())):
                surface_form = words[start : start + length]
                for label in labels.get(surface_form, ()) if len(surface_form) == length else ():
                    occurrences[surface_form, label].append(
                        (index, LabelledSpan(range(start, start + length), label))
                    )
    return occurrences


def _select_best_spans(probabilities: SpanProbabilities) -> Iterator[LabelledSpan]:
    """Yield disjoint spans with `probabilities` above MIN_ENTITY_PROBABILITY, highest first."""
    covered_words: set[int] = set()
    for entity in sorted(probabilities, key=lambda entity: -probabilities[entity]):
        if probabilities[entity] > MIN_ENTITY_PROBABILITY and covered_words.isdisjoint(
            entity.words
        ):
            covered_words.update(entity.words)
            yield entity
