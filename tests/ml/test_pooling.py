from itertools import product

import numpy as np
import pytest

from novel2graph.ml.pooling import (
    MIN_CANDIDATE_PROBABILITY,
    compute_span_probabilities,
    decode_pooled_entities,
)
from novel2graph.ml.tags import LabelledSpan, Passage
from novel2graph.model import Span

TAGS = ["O", "B-PER", "I-PER"]


def build_passage(text):
    return Passage(text, [Span(index, index + 1) for index in range(len(text))])


def build_person_span(start, stop):
    return LabelledSpan(range(start, stop), "PER")


@pytest.mark.parametrize("seed", range(10))
def test_span_probability_matches_brute_force_marginal(seed):
    tag_probabilities = np.random.default_rng(seed).dirichlet([1] * 3, 4)
    expected = {}
    for tags in product(range(3), repeat=4):
        for start in (index for index, tag in enumerate(tags) if tag == 1):
            stop = next(index for index in range(start + 1, 5) if tags[index : index + 1] != (2,))
            span = build_person_span(start, stop)
            expected[span] = expected.get(span, 0) + tag_probabilities[range(4), tags].prod()
    actual = compute_span_probabilities(
        [range(index, index + 1) for index in range(4)], tag_probabilities, TAGS
    )
    assert actual == pytest.approx(
        {span: p for span, p in expected.items() if p > MIN_CANDIDATE_PROBABILITY}
    )


def test_probabilities_are_pooled_across_occurrences():
    passages = (
        [build_passage("陆远来了")] * 9
        + [build_passage("见陆远"), build_passage("远方")]
        + [build_passage("桌子")] * 9
    )
    probabilities = (
        [{build_person_span(0, 2): 0.9}] * 9 + [{}, {}, {build_person_span(0, 2): 0.6}] + [{}] * 8
    )
    assert (
        decode_pooled_entities(passages, probabilities)
        == [[build_person_span(0, 2)]] * 9 + [[build_person_span(1, 3)]] + [[]] * 10
    )


def test_more_probable_overlapping_span_is_selected():
    probabilities = {
        build_person_span(0, 2): 0.4,
        build_person_span(0, 3): 0.5,
        build_person_span(3, 4): 0.9,
    }
    assert decode_pooled_entities([build_passage("陆远山雪")], [probabilities]) == [
        [build_person_span(0, 3), build_person_span(3, 4)]
    ]
