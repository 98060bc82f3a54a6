import json

import numpy as np
import pytest

from novel2graph.errors import SetupError
from novel2graph.ml.classifier import FeatureClassifier

LAYERS = [(np.array([[0, 1], [0, 2]], np.float32), np.zeros(2, np.float32))]
CLASSIFIER = FeatureClassifier({"length": 0, "suffix=ing": 1}, ["no", "yes"], LAYERS)


def test_unseen_feature_value_has_zero_weight():
    rows = [{"length": 1, "suffix=ed": 1}, {"suffix=ing": 1}]
    expected = 1 / (1 + np.exp([-1, -2]))
    assert CLASSIFIER.predict_probability(rows, "yes") == pytest.approx(expected)


def test_feature_without_a_weight_is_an_error():
    with pytest.raises(SetupError, match="has no weight for feature 'lenght'"):
        CLASSIFIER.predict_probabilities([{"lenght": 1}])


def test_weight_without_a_feature_array_is_an_error():
    with pytest.raises(SetupError, match="expects the missing feature 'suffix=ing'"):
        CLASSIFIER.compute_logits({"length": np.ones(3)})


def test_version_1_weights_apply_to_the_renamed_features(tmp_path):
    header = {"format": 1, "features": ["2 words", "title mrs"], "labels": ["other", "PER"]}
    encoded = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(tmp_path / "names-en.npz", header=encoded, weights0=LAYERS[0][0], bias0=LAYERS[0][1])
    classifier = FeatureClassifier.load(tmp_path / "names-en.npz")
    rows = [{"word_count=2": 1, "title_rank=married": 1}]
    assert classifier.predict_probability(rows, "PER") == pytest.approx(1 / (1 + np.exp(-3)))
