"""The polar words that nominate a sentence as evidence for a character or a pair."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from novel2graph.components.descriptors import stack_ranges
from novel2graph.components.sentiment.counts import SubjectSpans, expand_ranges
from novel2graph.components.sentiment.polarity import TokenPolarity
from novel2graph.document import Document
from novel2graph.languages.language import load_language
from novel2graph.ml.weights import Array

# From the rate at which the passage model confirms a word in each kind of span.
CHARACTER_KIND_WEIGHTS = {
    "described": 2.0, "addressed": 2.0, "manner": 1.6, "feature": 1.2, "spoken_of": 1.2,
    "deed": 1.0, "conduct": 1.0, "action": 0.6,
}  # fmt: skip
RELATION_KIND_WEIGHTS = {
    "calls": 2.0, "does_to": 1.6, "manner": 1.6, "together": 1.0, "speaks_of": 0.8,
    "speaks_to": 0.4,
}  # fmt: skip
UNLISTED_STRENGTH, GRADE_STRENGTH = 0.5, 0.2  # The latter is for each step of a word's grade.
USER_WORD_STRENGTH = 100.0
OTHER_WORD_WEIGHT = 0.5  # Of the sentence's other words of the same polarity.
GRADE_EXPONENT = 0.4  # Of the net grade of the sentence, as a factor.
SENTENCE_HALF_WEIGHT_LENGTH = 45  # Tokens.


class Triggers(NamedTuple):
    """The strongest word of each subject, polarity and sentence, in descending order of `scores`.

    `starts` and `stops` bound the span that has the word at `tokens`.
    """

    subjects: Array
    polarities: Array
    tokens: Array
    starts: Array
    stops: Array
    scores: Array
    is_user_word: Array

    def select_rows(self, rows: Array) -> Self:
        """Return the rows that the mask or indices `rows` select."""
        return type(self)(*(column[rows] for column in self))


def find_triggers(
    document: Document,
    polarity: TokenPolarity,
    spans: Mapping[str, SubjectSpans],
    *,
    is_pair: bool,
) -> Triggers:
    """Return the triggers in the `spans` of characters, or of relations if `is_pair`."""
    kind_weights = RELATION_KIND_WEIGHTS if is_pair else CHARACTER_KIND_WEIGHTS
    strengths = compute_strengths(document, polarity, is_pair)
    polar_tokens = np.flatnonzero(strengths != 0)
    table = np.hstack([spans[kind] for kind in kind_weights])
    weights = np.repeat([*kind_weights.values()], [len(spans[k].subjects) for k in kind_weights])
    span_indices, positions = expand_ranges(*np.searchsorted(polar_tokens, table[1:]))
    (subjects, starts, stops), tokens = table[:, span_indices], polar_tokens[positions]
    signs = np.sign(strengths[tokens]).astype(int)
    scores = abs(strengths[tokens]) * weights[span_indices]

    sentence_bounds = stack_ranges(document.sentences)
    sentences = np.searchsorted(sentence_bounds[0], tokens, "right") - 1
    first, last = sentence_bounds[:, sentences]
    scores /= 1 + ((last - first) / SENTENCE_HALF_WEIGHT_LENGTH) ** 2
    grade_sums = np.r_[0, polarity.graded.cumsum()]
    scores *= (1 + (signs * (grade_sums[last] - grade_sums[first])).clip(min=0)) ** GRADE_EXPONENT
    # A token may lie in several spans of its subject, and counts once, in the best.
    rows = np.argsort(-scores, kind="stable")
    rows = rows[
        np.sort(np.unique((subjects * len(strengths) + tokens)[rows], return_index=True)[1])
    ]
    keys = (2 * subjects + (signs > 0)) * len(document.sentences) + sentences
    _, best, groups = np.unique(keys[rows], return_index=True, return_inverse=True)
    totals, rows = np.bincount(groups, scores[rows]), rows[best]
    scores[rows] += OTHER_WORD_WEIGHT * (totals - scores[rows])
    triggers = Triggers(
        subjects, signs, tokens, starts, stops, scores, polarity.is_user_row[tokens]
    )
    return triggers.select_rows(rows[np.argsort(-scores[rows], kind="stable")])


def compute_strengths(document: Document, polarity: TokenPolarity, is_pair: bool) -> Array:
    """Return how strongly each token of `document` suggests a passage of its sign.

    The result does not depend on which character a name or a pronoun refers to.
    """
    signs = np.sign(polarity.values)
    strengths = UNLISTED_STRENGTH * polarity.damped + GRADE_STRENGTH * polarity.grades * (
        signs * polarity.grades > 0
    )
    rules = load_language(document.book.language).passages
    for sign, label in zip(
        (1, -1), ("warm", "hostile") if is_pair else ("good", "bad"), strict=True
    ):
        listed = rules.evidence_words[label]
        for token, word in rules.find_words(document, listed).items():
            if not polarity.is_name[token]:
                strengths[token] = sign * listed[word]
    strengths[polarity.is_negated] = 0
    return np.asarray(np.where(polarity.is_user_row, USER_WORD_STRENGTH * signs, strengths))
