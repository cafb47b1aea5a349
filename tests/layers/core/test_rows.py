"""The sorts and joins on columns of whole numbers."""

import numpy as np
import pytest

from opora.layers.core.rows import SortedKeys, among_first, sort_rows


@pytest.mark.parametrize("highest", [1, 4, 2**21, 2**31 - 1])
def test_rows_sort_like_tuples_whether_or_not_they_fit_in_one_number(highest):
    columns = np.random.default_rng(0).integers(highest, size=(3, 200), dtype=np.int32)
    assert list(zip(*sort_rows(*columns), strict=True)) == sorted(zip(*columns, strict=True))


def test_the_first_rows_of_each_pair_of_keys():
    keys = np.array([1, 1, 1, 1, 2]), np.array([5, 5, 5, 6, 6])
    assert among_first(2, *keys).tolist() == [True, True, False, True, True]


def test_a_join_gives_every_row_of_every_wanted_key():
    asking, rows = SortedKeys(np.array([0, 2, 2]), size=4).join(np.array([2, 3, 0]))
    assert (asking.tolist(), rows.tolist()) == ([0, 0, 2], [1, 2, 0])
