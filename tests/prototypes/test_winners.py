import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from featx_lib.prototypes.winners import find_winners


@given(st.integers(2, 40), st.integers(1, 300), st.integers(1, 9), st.sampled_from(["f4", "f8"]))
def test_two_best_units_with_ties_to_the_lowest_index(n_units, n_rows, width, dtype):
    values = np.random.default_rng(n_rows).integers(4, size=(n_units + n_rows, width)).astype(dtype)
    prototypes, rows = values[:n_units], values[n_units:]
    table = cdist(rows, prototypes)
    ranking = table.argsort(axis=1, kind="stable")
    first, distances = find_winners(prototypes, rows)
    np.testing.assert_array_equal(first, ranking[:, 0])
    np.testing.assert_allclose(distances, table.min(axis=1))
    np.testing.assert_array_equal(find_winners(prototypes, rows, first)[0], ranking[:, 1])


@pytest.mark.parametrize(("dtype", "gap"), [(np.float32, 1e4), (np.float64, 1e9)])
def test_distant_clusters_do_not_drown_small_distances(dtype, gap):
    values = np.random.default_rng(0).normal(size=(500, 20))
    values[::2] += gap
    prototypes, rows = values[:50].astype(dtype), values[50:].astype(dtype)
    expected = cdist(rows, prototypes).argmin(axis=1)
    np.testing.assert_array_equal(find_winners(prototypes, rows)[0], expected)


@pytest.mark.parametrize("unit", [1.0, 2.0**-600, 2.0**600])
def test_a_large_map_breaks_ties_alike_at_any_scale(unit):
    values = np.random.default_rng(0).integers(4, size=(1000, 6)).astype(float)
    table = cdist(values[700:], values[:700])
    winners, distances = find_winners(unit * values[:700], unit * values[700:])
    np.testing.assert_array_equal(winners, table.argmin(axis=1))
    np.testing.assert_allclose(distances / unit, table.min(axis=1))
