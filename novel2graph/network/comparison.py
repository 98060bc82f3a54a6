"""Statistical comparison of two groups of books on each network measure."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from novel2graph.network.matrix import Floats, compute_mean, round_significant
from novel2graph.network.measures import Measures


class MeasureComparison(NamedTuple):
    """One measure's tests: Welch's `p`, Holm-corrected `p_holm` and Mann-Whitney `p_ranks`."""

    measure: str
    group_a: str
    books_a: int
    mean_a: float | None
    sd_a: float | None
    group_b: str
    books_b: int
    mean_b: float | None
    sd_b: float | None
    hedges_g: float | None = None
    t: float | None = None
    p: float | None = None
    p_holm: float | None = None
    p_ranks: float | None = None


def compare_groups(
    a: Sequence[Measures], b: Sequence[Measures], names: tuple[str, str] = ("a", "b")
) -> list[MeasureComparison]:
    """Return a comparison of the groups `a` and `b` for each measure.

    A measure is tested only if each group has two values and one group has nonzero variance.
    """
    rows = []
    for measure in Measures._fields:
        values_a, values_b = collect_measure_values(a, measure), collect_measure_values(b, measure)
        row = MeasureComparison(
            measure, names[0], *_describe_sample(values_a), names[1], *_describe_sample(values_b)
        )
        is_testable = row.sd_a is not None and row.sd_b is not None and row.sd_a + row.sd_b > 0
        rows.append(_add_test_statistics(row, values_a, values_b) if is_testable else row)
    return _apply_holm_correction(rows)


def collect_measure_values(books: Sequence[Measures], measure: str) -> Floats:
    values = np.array([getattr(book, measure) for book in books], dtype=np.float64)
    return values[~np.isnan(values)]


def _describe_sample(values: Floats) -> tuple[int, float | None, float | None]:
    return (
        len(values),
        compute_mean(values),
        round_significant(values.std(ddof=1)) if len(values) > 1 else None,
    )


def _add_test_statistics(row: MeasureComparison, a: Floats, b: Floats) -> MeasureComparison:
    from scipy import stats

    with warnings.catch_warnings(action="ignore"):  # One group may have zero variance.
        welch = stats.ttest_ind(a, b, equal_var=False)
    degrees_of_freedom = len(a) + len(b) - 2
    pooled_deviation = np.sqrt((len(a) * a.var() + len(b) * b.var()) / degrees_of_freedom)
    return row._replace(
        hedges_g=round_significant(
            (a.mean() - b.mean()) / pooled_deviation * (1 - 3 / (4 * degrees_of_freedom - 1))
        ),
        t=round_significant(welch.statistic),
        p=_round_p_value(welch.pvalue),
        p_ranks=_round_p_value(stats.mannwhitneyu(a, b).pvalue),
    )


def _apply_holm_correction(rows: Sequence[MeasureComparison]) -> list[MeasureComparison]:
    p_values = sorted((row.p, row.measure) for row in rows if row.p is not None)
    adjusted, running_max = {}, 0.0
    for rank, (p, measure) in enumerate(p_values):
        running_max = adjusted[measure] = _round_p_value(
            min(1, max(running_max, p * (len(p_values) - rank)))
        )
    return [row._replace(p_holm=adjusted.get(row.measure)) for row in rows]


def _round_p_value(p: float) -> float:
    return float(f"{p:.4g}")
