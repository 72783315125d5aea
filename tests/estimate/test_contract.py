"""What every method promises, on any table."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from core import complete
from core.estimate import METHODS

GAP = st.just(np.nan)
CELLS = [st.floats(-1e100, 1e100), st.floats(1, 100), st.integers(0, 3).map(float)]
TABLES = st.one_of(
    arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=0, max_side=7), elements=cell | GAP, fill=st.nothing())
    for cell in CELLS
)

pytestmark = [pytest.mark.filterwarnings("error::RuntimeWarning"), pytest.mark.parametrize("method", METHODS)]


def ranges(result):
    return np.array([result.values, result.low, result.high])


@settings(max_examples=80, deadline=None, derandomize=True)
@given(table=TABLES, years=st.booleans(), total=st.booleans())
def test_the_contract(method, table, years, total):
    columns = [str(2000 + k) if years else f"c{k}" for k in range(table.shape[1])]
    columns[len(columns) - total :] = ["Total"] * (total and len(columns) > 0)
    result, again = (complete(table, columns=columns, method=method, steps=10) for _ in range(2))
    known, blank, ranged = ~np.isnan(table), np.isnan(result.values), ~np.isnan(result.low)

    assert (ranges(result)[:, known] == table[known]).all()
    assert np.array_equal(result.estimated, ~known & ~blank)
    assert np.array_equal(ranges(result), ranges(again), equal_nan=True)
    assert not np.isinf(ranges(result)).any()
    assert all(result.weak[blank])
    assert np.array_equal(
        ranged, known | result.follows.astype(bool) if result.accuracy.verdict == "too_few" else ~blank
    )
    assert ((result.low <= result.values) & (result.values <= result.high))[ranged].all()


@pytest.mark.parametrize("factor", [1e-9, 1e12])
def test_scaling_a_table_scales_its_estimates(method, salaries, factor):
    _, table = salaries(12, 6)
    plain, scaled = complete(table, method=method), complete(table * factor, method=method)
    np.testing.assert_allclose(ranges(scaled) / factor, ranges(plain), rtol=1e-4)


def test_shuffling_named_lines_shuffles_the_estimates(method, salaries):
    _, table = salaries(12, 6)
    rows, columns = np.array([f"School {k}" for k in range(12)]), np.arange(2015, 2021)
    down, across = (np.random.default_rng(1).permutation(count) for count in table.shape)
    shuffled = complete(table[down][:, across], rows[down], columns[across], method)
    plain = complete(table, rows, columns, method)
    assert np.array_equal(ranges(shuffled), ranges(plain)[:, down][:, :, across])
    assert np.array_equal(shuffled.accuracy.column_miss, plain.accuracy.column_miss[across])


def test_ranges_hold_and_the_typical_miss_is_true(method, salaries):
    inside, claimed, real = [], [], []
    for seed in range(5):
        truth, table = salaries(seed=seed)
        result = complete(table, method=method)
        inside += [*((result.low <= truth) & (truth <= result.high))[result.estimated]]
        claimed.append(result.accuracy.miss)
        real.append(np.median(np.abs(result.values - truth)[result.estimated]))
    assert 0.85 <= np.mean(inside) <= 0.96
    assert np.mean(claimed) == pytest.approx(np.mean(real), rel=0.2)
