"""The token spans that carry sentiment between two characters."""

from collections.abc import Mapping

import numpy as np

from novel2graph.components.descriptors import MentionTable, index_characters, stack_ranges
from novel2graph.components.sentiment.counts import (
    PolarityCounts,
    PolaritySums,
    SubjectSpans,
    remove_overlaps,
)
from novel2graph.components.sentiment.polarity import TokenPolarity
from novel2graph.document import AnnotatedDocument
from novel2graph.languages.language import load_language
from novel2graph.ml.weights import Array

# The weight of a token in each kind of span.
SPAN_WEIGHTS = {
    "calls": 2.0,  # "you BRUTE"; "my DEAR Ivy"
    "manner": 1.5,  # "Go," Pell SNAPPED at her
    "does_to": 1.0,  # Pell STRUCK Ivy
    "together": 1.5,  # the passage around the two, in narration or in a third person's speech
    "speaks_of": 1.0,  # "I never TRUSTED Pell," said Ivy; "I HATE you"
}
DIRECT_KINDS = ("calls", "manner", "does_to")
MAX_ACTION_GAP, MAX_PAIR_GAP = 12, 40  # Tokens, for "does_to" and for "together".


def count_relation_polarity(
    polarity: TokenPolarity, spans: Mapping[str, SubjectSpans]
) -> dict[str, PolarityCounts]:
    """Return the lexical channels of the relations, from `polarity` over their `spans`."""
    user_words = PolaritySums(polarity.values * polarity.is_user_row)
    graded, coordinations = PolaritySums(polarity.graded), spans["coordination"]
    return {
        "words": PolaritySums(polarity.damped).count_spans(spans, SPAN_WEIGHTS),
        "user_words": user_words.count_spans(spans, {k: SPAN_WEIGHTS[k] for k in DIRECT_KINDS}),
        "graded_words": graded.count_spans(spans, SPAN_WEIGHTS),
        **{
            f"graded_{kind}": graded.count_spans(spans, {kind: 1})
            for kind in ("does_to", "together", "source_speech", "target_speech")
        },
        "coordination": PolarityCounts.from_flags(coordinations, coordinations.subjects >= 0),
    }


def find_relation_spans(
    annotated: AnnotatedDocument, mentions: MentionTable, endpoints: Array
) -> dict[str, SubjectSpans]:
    """Return the spans of each kind in SPAN_WEIGHTS, and each "coordination": "Ivy AND I".

    "source_speech" and "target_speech" divide the "speaks_of" spans by their speaker.
    "speaks_to" is a whole quotation.
    Each column of `endpoints` has the character indices of one relation.
    """
    document, characters, is_tag = annotated.document, mentions.characters, mentions.is_speech_tag
    select = SubjectSpans.from_bounds
    inner_windows, is_quoted = mentions.inner_windows, mentions.is_quoted

    others = np.where(is_tag, mentions.addressees, mentions.speakers)
    dialogue_pairs = _find_relation_indices(endpoints, characters, others)
    # "He said, raising his hat" has two mentions, and is read once.
    clauses = np.where(is_tag, mentions.windows, inner_windows) * (is_tag | is_quoted)
    clauses = remove_overlaps(characters, clauses)
    descriptions = np.c_[mentions.phrases["called"], mentions.phrases["is"]]

    speakers = index_characters(annotated, (quote.speaker for quote in annotated.quotes))
    addressees = index_characters(annotated, (quote.hearer for quote in annotated.quotes))
    quote_pairs = _find_relation_indices(endpoints, speakers, addressees)

    # Each mention with the next.
    pairs = _find_relation_indices(endpoints, characters[:-1], characters[1:])
    gaps = np.array([mentions.spans[1, :-1], mentions.spans[0, 1:]])
    gap_lengths = gaps[1] - gaps[0]
    paragraphs = np.searchsorted(stack_ranges(document.paragraphs)[0], mentions.spans[0], "right")
    is_speaker = is_quoted & mentions.is_self_reference
    is_near = (gap_lengths < MAX_PAIR_GAP) & ~is_speaker[:-1] & ~is_speaker[1:]
    is_near &= (np.diff(mentions.quote_indices) == 0) & (np.diff(paragraphs) == 0)
    is_action = is_near & (gap_lengths < MAX_ACTION_GAP) & (gaps[1] < mentions.windows[1, :-1])
    passages = np.array([inner_windows[0, :-1], inner_windows[1, 1:]]) * is_near
    conjunctions = load_language(document.book.language).portrayal.conjunctions
    is_coordinated = (gap_lengths == 1) & np.isin(gaps[0], document.find_tokens(conjunctions))
    return {
        "calls": select(np.tile(dialogue_pairs, 2), descriptions, np.tile(mentions.is_address, 2)),
        "manner": select(dialogue_pairs, clauses, is_tag),
        "speaks_of": select(dialogue_pairs, clauses, is_quoted),
        "source_speech": select(dialogue_pairs, clauses, is_quoted & (others < characters)),
        "target_speech": select(dialogue_pairs, clauses, is_quoted & (others > characters)),
        "speaks_to": select(quote_pairs, stack_ranges(document.quotes)),
        "does_to": select(pairs, gaps, is_action),
        "together": select(pairs, remove_overlaps(pairs, passages)),
        "coordination": select(pairs, gaps, is_coordinated),
    }


def _find_relation_indices(endpoints: Array, first: Array, second: Array) -> Array:
    """Return the column of `endpoints` that joins each of `first` to that of `second`, or -1."""
    size = 1 + max(each.max(initial=0) for each in (endpoints, first, second))
    keys = np.r_[endpoints.min(axis=0) * size + endpoints.max(axis=0), size**2]
    queries = np.minimum(first, second) * size + np.maximum(first, second)
    order = keys.argsort()
    indices = order[keys.searchsorted(queries, sorter=order)]
    return np.where(keys[indices] == queries, indices, -1)
