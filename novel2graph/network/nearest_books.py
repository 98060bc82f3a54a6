"""Nearest neighbours of books in the feature space of their network measures."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from novel2graph.network.matrix import Floats, round_significant
from novel2graph.network.measures import Measures

NEIGHBOUR_COUNT = 3
# These span orders of magnitude, so on a linear scale one long book would be an outlier.
LOG_SCALE_MEASURES = (
    "nodes",
    "mean_degree",
    "weighted_degree",
    "components",
    "deepest_core",
    "small_world",
)
LINEAR_SCALE_MEASURES = (
    "diameter",
    "density",
    "modularity",
    "clustering",
    "path_length",
    "degree_exponent",
)


class BookNeighbour(NamedTuple):
    book: str
    rank: int
    other: str
    distance: float


def build_feature_matrix(books: Sequence[Measures]) -> Floats:
    """Return a feature matrix with one row for each of `books`, and NaN for missing measures."""
    names = LOG_SCALE_MEASURES + LINEAR_SCALE_MEASURES
    rows = [[getattr(book, name) for name in names] for book in books]
    feature_matrix = np.array(rows, dtype=np.float64).reshape(-1, len(names))
    feature_matrix[:, : len(LOG_SCALE_MEASURES)] = np.log1p(
        feature_matrix[:, : len(LOG_SCALE_MEASURES)]
    )
    return feature_matrix


def compute_z_scores(books: Sequence[Measures]) -> Floats:
    """Return the z-scores of the features of `books`. A missing value becomes 0."""
    feature_matrix = np.ma.masked_invalid(build_feature_matrix(books))
    deviations = np.ma.masked_less(feature_matrix.std(axis=0), 1e-9)
    return np.asarray(
        ((feature_matrix - feature_matrix.mean(axis=0)) / deviations).filled(0), dtype=np.float64
    )


def find_nearest_books(names: Sequence[str], books: Sequence[Measures]) -> list[BookNeighbour]:
    """Return the three nearest neighbours of each of `books`. A k-d tree avoids quadratic cost."""
    if len(books) < 2:
        return []
    points = compute_z_scores(books)
    distances, neighbour_indices = KDTree(points).query(
        points, min(NEIGHBOUR_COUNT + 1, len(books))
    )
    scale = np.sqrt(points.shape[1])
    rows = []
    for book_index, name in enumerate(names):
        neighbours = zip(distances[book_index], neighbour_indices[book_index], strict=True)
        others = sorted(
            (round_significant(d / scale), other) for d, other in neighbours if other != book_index
        )
        rows += [
            BookNeighbour(name, rank, names[other], distance)
            for rank, (distance, other) in enumerate(others[:NEIGHBOUR_COUNT], 1)
        ]
    return rows
