"""What the sparse path promises on any table, checked on small ones that are sent down it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from core.estimate import DERIVATIONS, METHODS, Model, Settings, estimate
from core.estimate.insights import top
from tests.estimate.tables import every_cell, observe_table

KINDS = {
    "ratings": lambda random, shape: 1.0 * random.integers(1, 6, shape),
    "amounts": lambda random, shape: random.lognormal(0, 2, shape),
    "wild": lambda random, shape: random.normal(size=shape) * 10.0 ** random.integers(-300, 99, shape),
    "units": lambda random, shape: random.normal(3, 1, shape) * 10.0 ** random.integers(-9, 9, shape[1]),
    "mostly zero": lambda random, shape: 1.0 * random.poisson(0.05, shape),
    "constant": lambda random, shape: np.full(shape, random.choice([0, -2.5, 7])),
    "exact": lambda random, shape: 1e6 + np.add.outer(np.arange(shape[0]), np.arange(shape[1])),
}
SIDES = st.sampled_from([0, 1, 2, 3, 8, 30, 60])

pytestmark = [pytest.mark.filterwarnings("error"), pytest.mark.parametrize("method", METHODS)]


def everything(model, observations):
    found = model.complete(observations, *every_cell(observations))
    return np.array([found.values, found.low, found.high]), found.reason


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    shape=st.tuples(SIDES, SIDES),
    kind=st.sampled_from(list(KINDS)),
    density=st.sampled_from([0, 0.03, 0.2, 0.7, 1]),
    years=st.tuples(st.booleans(), st.booleans()),
    total=st.booleans(),
    seed=st.integers(0, 99),
)
def test_the_contract(method, shape, kind, density, years, total, seed):
    random = np.random.default_rng(seed)
    table, known = KINDS[kind](random, shape), random.random(shape) < density
    rows, columns = (
        [str(2000 + k) if dated else f"N{k:02}" for k in range(n)] for n, dated in zip(shape, years, strict=True)
    )
    columns[len(columns) - total :] = ["Total"] * (total and len(columns) > 0)
    observations = observe_table(np.where(known, table, np.nan), rows, columns)
    model = estimate(observations, Settings(method, steps=10, effort=1), sparse=True)
    filled, reason = everything(model, observations)
    blank, ranged = np.isnan(filled[0]), ~np.isnan(filled[1])
    parts = ~model.total_rows[:, None] & ~model.total_columns

    assert (filled[:, known] == table[known]).all()
    assert not np.isinf(filled).any()
    assert reason[blank].all()
    assert not (blank & parts & (known & parts).any(1, keepdims=True) & (known & parts).any(0)).any()
    assert np.array_equal(
        ranged, known | DERIVATIONS[reason].astype(bool) if model.accuracy.verdict == "too_few" else ~blank
    )
    assert ((filled[1] <= filled[0]) & (filled[0] <= filled[2]))[ranged].all()
    np.testing.assert_equal(everything(Model.from_bytes(model.to_bytes()), observations), (filled, reason))

    offered = ~known & ~blank & parts
    for row, best in enumerate(top(model, range(shape[0]), 70)):
        assert sorted(best[best >= 0]) == np.flatnonzero(offered[row]).tolist()
