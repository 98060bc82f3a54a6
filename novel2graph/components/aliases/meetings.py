"""A fitted score for each meeting: two names near each other, with the words around them.

"Pell turned to the Rector" suggests two people, and "Pell came in. The Rector was wet" one. A
meeting says little, but the scores of a whole book add up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from novel2graph.components.aliases.word_cues import NARRATED, VOICES, Spans, find_cue_tokens
from novel2graph.document import Document
from novel2graph.languages.language import load_language
from novel2graph.ml.classifier import FeatureClassifier
from novel2graph.ml.weights import Array

MAX_RANK_GAP = 3  # 1 for consecutive names.
MAX_DISTANCE = 300  # Tokens.
MAX_BUCKET = 12
MAX_LOGIT = 4
VOICE_COUNT = len(VOICES) + 1  # The last is narration in a paragraph with speech.
# The tokens that are read around each name: -1 is the one before it, and 1 the one after it.
WORD_OFFSETS = {"first": (-2, -1, 1, 2, 3), "second": (-7, -6, -5, -4, -3, -2, -1, 1, 2)}
# Sums over meetings, which therefore add up over a cluster. An exponential gives a soft extreme.
TOTALS = ("count", "logit", "high", "low", "exponential", "negative_exponential")
_STRUCTURE_SIZES = {
    "voices_by_turn": 4 * VOICE_COUNT**2,
    "voices_by_sentence": 4 * VOICE_COUNT**2,
    "distance": 2 * (MAX_BUCKET + 1),
    "rank_gap": MAX_RANK_GAP,
    "pronoun_count": 5,
    "repetitions": 2**6,
    **{
        f"{side}_{name}": MAX_BUCKET + 1
        for side in WORD_OFFSETS
        for name in ("sentence_offset", "sentence_rest", "paragraph_offset")
    },
}


class Meetings(NamedTuple):
    """Row n of `columns` has the one-hot features of a meeting of the two forms `pairs[n]`."""

    pairs: Array
    columns: Array


def list_feature_names(context_words: Sequence[str]) -> list[str]:
    """Return the name of each value in `Meetings.columns`, for a language's `context_words`."""
    words = ["<other>", "<name>", *context_words]
    return [
        *(f"{name}={value}" for name, size in _STRUCTURE_SIZES.items() for value in range(size)),
        *(
            f"{side}{offset:+}={word}"
            for side, offsets in WORD_OFFSETS.items()
            for offset in offsets
            for word in words
        ),
    ]


def find_meetings(document: Document, spans: Spans) -> Meetings:
    """Return the meetings of two different forms in `spans`, if the language has context words."""
    context_words = load_language(document.book.language).names.context_words
    first, second = spans.list_neighbours(MAX_RANK_GAP if context_words else 0, MAX_DISTANCE)
    is_distinct = spans.owners[first] != spans.owners[second]
    first, second = first[is_distinct], second[is_distinct]
    if not len(first):
        return Meetings(np.zeros((0, 2), np.int32), np.zeros((0, 0), np.int16))
    structure = _compute_structure(document, spans, first, second)
    values, sizes = [structure[name] for name in _STRUCTURE_SIZES], [*_STRUCTURE_SIZES.values()]
    classes = _classify_words(document, spans, context_words)
    for ends, offsets in zip((first, second), WORD_OFFSETS.values(), strict=True):
        for offset in offsets:
            tokens = spans.starts[ends] + offset if offset < 0 else spans.stops[ends] + offset - 1
            values.append(classes.take(tokens, mode="clip"))
            sizes.append(2 + len(context_words))
    columns = np.column_stack(values) + np.cumsum([0, *sizes[:-1]])
    pairs = spans.owners[np.column_stack([first, second])]
    return Meetings(pairs.astype(np.int32), columns.astype(np.int16))


def score_meetings(model: FeatureClassifier, columns: Array) -> Array:
    """Return the terms of `TOTALS` for each row of `columns`."""
    if not len(columns):
        return np.zeros((0, len(TOTALS)))
    logits = model.compute_one_hot_logits(columns)[:, 1].clip(-MAX_LOGIT, MAX_LOGIT)
    terms = np.ones(len(logits)), logits, logits > 1, logits < -1.5
    return np.column_stack([*terms, np.exp(2 * logits), np.exp(-2 * logits)])


def compute_meeting_features(totals: Array) -> dict[str, Array]:
    """Return the features of the pairs whose rows of `TOTALS` are `totals`."""
    count, logit, high, low, exponential, negative_exponential = totals.T
    return {
        "meeting_count": count,
        "meeting_mean": logit / (count + 3),
        "meeting_z_score": logit / np.sqrt(count + 1),
        "meeting_high_count": high,
        "meeting_low_count": low,
        "meeting_high_lead": np.log((high + 1) / (low + 1)),
        "meeting_maximum": np.log1p(exponential),
        "meeting_minimum": -np.log1p(negative_exponential),
        "meeting_soft_balance": np.log1p(exponential) - np.log1p(negative_exponential),
    }


def _classify_words(document: Document, spans: Spans, context_words: Sequence[str]) -> Array:
    """Return each token's index among the words of `list_feature_names`. "-ed" is a suffix."""
    indices = {word: index for index, word in enumerate(context_words, 2)}

    def classify_word(word: str) -> int:
        return indices.get(word) or indices.get(f"-{word[-2:]}") or indices.get(f"-{word[-3:]}", 0)

    classes = document.map_words(classify_word, int)
    classes[spans.starts] = classes[spans.stops - 1] = 1
    return classes


def _compute_structure(
    document: Document, spans: Spans, first: Array, second: Array
) -> dict[str, Array]:
    """Return the `_STRUCTURE_SIZES` values of the meetings of the spans `first` and `second`."""
    sentences, paragraphs = (
        _locate_tokens(parts, spans.starts) for parts in (document.sentences, document.paragraphs)
    )
    quote_counts = np.searchsorted([quote.start for quote in document.quotes], paragraphs[:2])
    is_beside_speech = (spans.voices == NARRATED) & (quote_counts[1] > quote_counts[0])
    voices = np.where(is_beside_speech, len(VOICES), spans.voices)
    voice_pairs = 4 * (voices[first] * VOICE_COUNT + voices[second])
    sentence_gaps = (sentences[2][second] - sentences[2][first]).clip(max=3)
    between = spans.stops[first], spans.starts[second]
    pronoun_indices = np.searchsorted(find_cue_tokens(document, "pronoun"), between)
    # Whether either form also precedes, follows or separates the two.
    owners = np.append(spans.owners, -1)
    repetitions = [
        *(
            owners[other] == owners[own]
            for other in (first - 1, second + 1)
            for own in (first, second)
        ),
        owners[first + 1] == owners[first],
        owners[second - 1] == owners[second],
    ]
    structure = {
        "voices_by_turn": voice_pairs + (spans.turns[second] - spans.turns[first]).clip(max=3),
        "voices_by_sentence": voice_pairs + sentence_gaps,
        "distance": 2 * _compute_buckets(between[1] - between[0]) + (sentence_gaps == 0),
        "rank_gap": second - first - 1,
        "pronoun_count": (pronoun_indices[1] - pronoun_indices[0]).clip(0, 4),
        "repetitions": 2 ** np.arange(len(repetitions)) @ repetitions,
    }
    for name, lengths in {
        "sentence_offset": spans.starts - sentences[0],
        "sentence_rest": sentences[1] - spans.stops,
        "paragraph_offset": spans.starts - paragraphs[0],
    }.items():
        buckets = _compute_buckets(lengths)
        structure |= {f"first_{name}": buckets[first], f"second_{name}": buckets[second]}
    return structure


def _locate_tokens(parts: Sequence[range], tokens: Array) -> Array:
    """Return three rows: the start, stop and index of the one of `parts` with each of `tokens`."""
    table = np.array([(part.start, part.stop, index) for index, part in enumerate(parts)]).T
    return np.asarray(table[:, table[0].searchsorted(tokens, "right") - 1])


def _compute_buckets(lengths: Array) -> Array:
    """Return `lengths` on a logarithmic scale from 0 to `MAX_BUCKET`."""
    return np.asarray(np.minimum(1.5 * np.log2(1 + lengths.clip(0)), MAX_BUCKET), int)
