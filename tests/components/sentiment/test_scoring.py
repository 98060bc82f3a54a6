import numpy as np
import pytest

from novel2graph.components.sentiment.features import FeatureGraph
from novel2graph.components.sentiment.scoring import (
    POSITIVE,
    compute_stage_features,
    predict_probabilities,
)


@pytest.mark.parametrize(
    ("speech", "liked_probability", "expected"),
    [((-0.5, -0.2), 0.2, False), ((0.5, -0.2), 0.2, True), ((-0.5, -0.2), 0.8, True)],
)
def test_company_is_warm_only_with_warm_words_or_a_liked_partner(
    speech, liked_probability, expected
):
    names = ("bias", "graded_source_speech", "graded_target_speech")
    relations = dict(zip(names, np.array([1, *speech])[:, None], strict=True))
    endpoints, votes = np.array([[0], [1]]), np.zeros((3, 1))
    graph = FeatureGraph({}, relations, endpoints, np.ones(1), votes, votes)
    characters = np.array([[0, 0], [0.1, 1 - liked_probability], [0.9, liked_probability]])
    features = compute_stage_features(graph, "relations", {"characters": characters})
    probabilities = predict_probabilities(graph, "relations", features, {"bias": [-2, 2]})
    assert (probabilities[POSITIVE, 0] > 0.5) == expected
    assert probabilities.sum() == pytest.approx(1)
