import numpy as np
import pytest
from network.sample_summaries import build_entries, build_measures

from novel2graph.network import classifier
from novel2graph.network.comparison import compare_groups
from novel2graph.network.corpus import CorpusEntry, analyse_corpus


@pytest.fixture(autouse=True)
def reduce_permutation_count(monkeypatch):
    monkeypatch.setattr(classifier, "PERMUTATION_COUNT", 4)


def test_group_statistics_match_reference_values():
    a = [build_measures(nodes=n, edges=e) for n, e in [(1, 5), (2, 6), (3, 7)]]
    b = [build_measures(nodes=n, edges=e, diameter=None) for n, e in [(4, 5), (5, 6), (6, 7)]]
    rows = {row.measure: row for row in compare_groups(a, b)}
    nodes = rows["nodes"]
    assert (nodes.mean_a, nodes.sd_a, nodes.mean_b, nodes.sd_b) == (2, 1, 5, 1)
    assert (nodes.t, nodes.hedges_g) == pytest.approx((-3 / (2 / 3) ** 0.5, -2.4), rel=1e-4)
    assert (nodes.p, nodes.p_holm, nodes.p_ranks) == pytest.approx((0.02131, 0.04262, 0.1))
    assert rows["edges"].p == rows["edges"].p_holm == 1
    assert rows["density"].p is None  # The same in every book.
    assert (rows["diameter"].books_b, rows["diameter"].p) == (0, None)


def test_nearest_neighbour_excludes_query_book():
    sizes = {"tale": 5, "twin": 5, "novel": 60, "saga": 90, "epic": 900}
    corpus = analyse_corpus(
        [CorpusEntry(name, name, None, None, build_measures(nodes=n)) for name, n in sizes.items()]
    )
    nearest = {row.book: row.other for row in corpus.alike if row.rank == 1}
    assert nearest == {
        "tale": "twin",
        "twin": "tale",
        "novel": "saga",
        "saga": "novel",
        "epic": "saga",
    }
    assert len(corpus.alike) == 15


def test_separable_labels_are_classified_correctly():
    corpus = analyse_corpus(build_entries({"dense": 10, "sparse": 20}, effect_size=6))
    assert corpus.classifier == (30, 2, 5, 1, 1, 0.5, 0.2, 4)
    assert all(guess.label == guess.predicted for guess in corpus.predictions)
    assert next(row for row in corpus.comparison if row.measure == "density").p_holm < 1e-6


def test_uninformative_labels_score_at_chance():
    score = analyse_corpus(build_entries({"a": 150, "b": 30, "c": 30}, effect_size=0)).classifier
    assert score.balanced_accuracy == pytest.approx(1 / 3, abs=0.12)
    assert score.p > 0.2


def test_notes_report_excluded_books():
    corpus = analyse_corpus(
        build_entries({"a": 3, "b": 3, "c": 1, None: 2}, effect_size=6), compare=("a", "z")
    )
    assert (corpus.classifier.books, corpus.classifier.folds, corpus.comparison) == (6, 3, [])
    assert corpus.notes == [
        '"z" labels no book, too few to compare.',
        "books with no label: 2, such as None-0.",
        "books left out of the classifier, as their label is too rare: 1.",
    ]


def test_identical_or_empty_books_have_zero_distance_and_chance_accuracy():
    for shared_measures in (
        build_measures(),
        build_measures(**dict.fromkeys(build_measures()._fields[2:])),
    ):
        corpus = analyse_corpus(
            [CorpusEntry(str(n), "", None, "ab"[n % 2], shared_measures) for n in range(6)]
        )
        assert corpus.classifier.balanced_accuracy == 0.5
        assert np.all([row.distance == 0 for row in corpus.alike])
