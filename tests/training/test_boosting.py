import numpy as np
import pytest

from novel2graph.errors import SetupError
from novel2graph.ml.trees import TreeEnsemble
from novel2graph.ml.weights import ModelCard
from novel2graph.training.boosting import Examples, fit_trees


@pytest.fixture(scope="module")
def trees():
    generator = np.random.default_rng(0)
    x, y = generator.random((2, 4000))
    targets = generator.random(4000) < np.where((x > 0.5) & (y > 0.5), 0.8, 0.1)
    examples = Examples.from_features({"x": x, "y": y}, targets.astype(float), np.ones(4000))
    return fit_trees([examples], tree_count=60, depth=3, feature_fraction=1)


def test_saved_trees_give_calibrated_probabilities(trees, tmp_path):
    trees.save(tmp_path / "trees.npz", ModelCard("", "", "", {}))
    features = {"y": np.array([0.75, 0.25, 0.75]), "x": np.array([0.75, 0.75, 0.25])}
    probabilities = TreeEnsemble.load(tmp_path / "trees.npz").predict_probability(features)
    assert probabilities == pytest.approx([0.8, 0.1, 0.1], abs=0.08)


def test_feature_mismatch_is_an_error(trees):
    with pytest.raises(SetupError, match="has no weight for feature 'z'"):
        trees.predict_probability(dict.fromkeys("xyz", np.zeros(1)))
