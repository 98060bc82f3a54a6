from collections import Counter

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from novel2graph.components.aliases.usage import find_distinct_pairs, find_pair_rows, sum_rows

PAIRS = st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=30)


def to_array(pairs):
    return np.array(pairs, int).reshape(-1, 2)


@settings(derandomize=True, deadline=None)
@given(PAIRS, PAIRS)
def test_pair_counts_agree_with_a_counter(pairs, queries):
    expected = Counter(map(frozenset, pairs))
    distinct, rows = find_distinct_pairs(to_array(pairs))
    counts = np.append(sum_rows(rows, np.ones(len(pairs))), np.float32(0))
    found = counts[find_pair_rows(distinct, to_array(queries))]
    assert found.tolist() == [expected[frozenset(query)] for query in queries]
