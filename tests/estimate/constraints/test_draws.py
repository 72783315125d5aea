"""Joint draws agree with the ranges, with each other, and from call to call."""

import numpy as np
import pytest
from pytest import approx

from core import InputError, complete
from tests.estimate.tables import amounts, solve


@pytest.mark.parametrize("sparse", [False, True])
@pytest.mark.parametrize("with_totals", [False, True])
def test_a_draw_does_not_depend_on_what_else_is_asked(sparse, with_totals):
    truth, table = amounts(30, 8)
    if with_totals:
        table = np.column_stack([table, truth.sum(1)])
    found = solve(table, sparse=sparse, draws=21, at_most=3000)
    rows, columns = np.nonzero(np.isnan(table))
    for some in (slice(3, 4), slice(None, None, -5)):
        again = found.model.draws(7, found.cells[0][rows[some], 0], found.cells[1][columns[some]])
        assert np.array_equal(again, found.draws[:7, rows[some], columns[some]])
    assert np.isnan(found.model.draws(2, *found.cells)[:, ~np.isnan(table)]).all()


def test_draws_follow_the_ranges_and_hold_the_sums_of_rows():
    held = []
    for seed in range(4):
        truth, table = amounts(40, 10, 0.5, seed)
        result = complete(table)
        drawn = result.draws(400)
        assert (drawn == table)[:, ~np.isnan(table)].all()
        assert ((result.low <= drawn) & (drawn <= result.high))[:, result.estimated].mean() == approx(0.9, abs=0.01)
        low, high = np.quantile(drawn.sum(2), [0.05, 0.95], axis=0)
        held.append((low <= truth.sum(1)) & (truth.sum(1) <= high))
    assert np.mean(held) == approx(0.9, abs=0.06)


def test_the_number_of_draws_is_checked():
    result = complete([[1, 2], [3, None]])
    assert result.draws(0).shape == (0, 2, 2)
    with pytest.raises(InputError, match="whole number"):
        result.draws(2.5)


def test_draws_that_would_be_slow_can_leave_out_the_totals():
    truth, table = amounts(30, 8)
    found = solve(np.column_stack([table, truth.sum(1)]), columns=[*"abcdefgh", "Total"])
    model = found.model
    assert model.tied_count(*found.cells) == np.isnan(table).sum()
    nearly = model.quick(100, *found.cells).draws(100, *found.cells)
    is_open = found.low < found.high
    assert (np.abs(nearly - model.draws(100, *found.cells)) <= 0.01 * (found.high - found.low))[:, is_open].all()
    quick = model.quick(10**6, *found.cells)
    assert quick.tied_count(*found.cells) == 0
    drawn = quick.draws(300, *found.cells)
    assert ((found.low <= drawn) & (drawn <= found.high))[:, found.low < found.high].mean() == approx(0.9, abs=0.02)
