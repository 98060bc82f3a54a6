import numpy as np
import pytest
from sklearn.cluster import DBSCAN

from novel2graph.ml.dbscan import run_dbscan


@pytest.mark.parametrize("seed", range(20))
def test_labels_equal_those_of_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    point_count = int(rng.integers(1, 60))
    pairs = np.transpose(np.triu_indices(point_count, 1))
    distances = rng.integers(0, 100, len(pairs)) / 100
    matrix = np.zeros((point_count, point_count))
    matrix[*pairs.T] = distances
    expected = DBSCAN(eps=0.02, min_samples=1, metric="precomputed").fit_predict(matrix + matrix.T)
    assert run_dbscan(point_count, pairs, distances, 0.02).tolist() == expected.tolist()


def test_no_points_give_no_labels():
    assert not len(run_dbscan(0, np.zeros((0, 2), int), np.zeros(0), 0.5))
