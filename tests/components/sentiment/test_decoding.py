import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.sentiment.counts import PolarityCounts
from novel2graph.components.sentiment.decoding import (
    CHARACTER_THRESHOLDS,
    compute_support,
    decode_sentiments,
    is_doubtful_hostility,
    round_sentiment,
)
from novel2graph.components.sentiment.episodes import align_scores
from novel2graph.model import Evidence, Relation, Span, get_polarity


@pytest.mark.parametrize(
    ("probabilities", "support", "expected"),
    [
        ((0.8, 0.15, 0.05), (0, 3, 3), -1),
        ((0.02, 0.18, 0.8), (3, 0, 0), 1),
        ((0.2, 0.7, 0.1), (3, 3, 3), 0),  # Probably harmless.
        ((0.45, 0.0, 0.55), (3, 3, 3), 0),  # Either.
        ((0.45, 0.5, 0.05), (3, 0, 3), 0),  # Doubtful, and with no deed.
        ((0.8, 0.15, 0.05), (3, 0, 3), -1),  # Likely, with unkind words and no deed.
        ((0.8, 0.15, 0.05), (3, 0, 0), 0),  # Nothing is said against them.
    ],
)
def test_colour_needs_probability_and_words(probabilities, support, expected):
    columns = (np.array(values)[:, None] for values in (probabilities, support))
    (sentiment,) = decode_sentiments(*columns, CHARACTER_THRESHOLDS)
    assert get_polarity(round_sentiment(sentiment)) == expected


def test_red_in_partial_story_always_needs_words():
    probabilities, support = np.array([[0.9], [0.05], [0.05]]), np.array([[3], [0], [0]])
    thresholds = CHARACTER_THRESHOLDS.adjust_to_scope(is_partial=True)
    assert get_polarity(decode_sentiments(probabilities, support, thresholds)[0]) == 0


def test_red_is_supported_by_a_deed_and_not_by_dislike():
    words = PolarityCounts(*np.array([(0, 0, 1, 0, 5)]).T)
    deeds = PolarityCounts(*np.array([(1, 0, 1, 0, 1)]).T)
    channels = {"words": words, "graded_words": words, "wrongdoing": deeds}
    assert compute_support(channels, 2, is_partial=False)[1].tolist() == [0, 1]


def test_blue_in_partial_story_needs_more_kind_words_than_usual():
    counts = PolarityCounts(*np.array([(0, 0, 1, 30, 5), (1, 0, 1, 10, 10)]).T)
    channels = {"words": counts, "graded_words": counts}
    assert compute_support(channels, 2, is_partial=False)[0].tolist() == [30, 10]
    assert compute_support(channels, 2, is_partial=True)[0].tolist() == [30, 0]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(
    st.lists(st.tuples(st.floats(-1, 1), st.floats(0.05, 50)), min_size=2, max_size=30),
    st.sampled_from([-1, 0, 1]),
)
def test_mean_of_chapters_has_book_polarity_with_and_without_last_chapter(episodes, polarity):
    scores, weights = np.array(episodes).T
    both = np.array([weights, np.r_[weights[:-1], 0]])
    aligned = align_scores(scores, both, polarity).round(2)
    assert abs(aligned).max() <= 1
    assert [get_polarity(np.average(aligned, weights=row)) for row in both] == [polarity] * 2


def test_scores_that_agree_with_book_polarity_are_unchanged():
    scores = np.array([-0.5, 0.6, 0.9])
    assert align_scores(scores, np.ones((1, 3)), 1).tolist() == scores.tolist()


def test_graded_words_support_red_only_if_mostly_unkind():
    words = PolarityCounts(*np.empty((5, 0), int))
    graded = PolarityCounts(*np.array([(0, 0, 1, 8, 5), (1, 0, 1, 1, 5)]).T)
    support = compute_support({"words": words, "graded_words": graded}, 2, is_partial=False)
    probabilities = np.array([[0.45, 0.45], [0.5, 0.5], [0.05, 0.05]])
    sentiments = decode_sentiments(probabilities, support, CHARACTER_THRESHOLDS)
    assert [get_polarity(round_sentiment(each)) for each in sentiments] == [0, -1]


@pytest.mark.parametrize(
    ("sentiment", "evidence", "expected"),
    [
        (-0.3, Evidence(0.4), True),
        (-0.3, Evidence(0.4, (Span(0, 9),)), False),
        (-0.9, Evidence(0.9), False),
        (0.3, Evidence(0.45), False),
    ],
)
def test_unlikely_hostility_needs_a_passage(sentiment, evidence, expected):
    relation = Relation("ivy", "pell", 1, sentiment=sentiment, evidence={"sentiment": evidence})
    assert is_doubtful_hostility(relation) is expected


def test_likely_hostility_needs_a_passage_only_in_a_short_text():
    relation = Relation("ivy", "pell", 1, sentiment=-0.7, evidence={"sentiment": Evidence(0.7)})
    assert not is_doubtful_hostility(relation)
    assert is_doubtful_hostility(relation, is_short=True)
