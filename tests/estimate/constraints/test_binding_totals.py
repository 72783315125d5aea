"""Estimates and draws add up to the totals that include the gaps."""

import numpy as np
import pytest
from pytest import approx

from core import complete
from core.estimate import Reason
from tests.estimate.tables import amounts, solve

GAP = np.nan
ADDS_UP = (
    ",A,B,C,D,Total / a,100,200,300,400,1000 / b,110,210,310,410,1040 / c,90,195,290,385,960 / d,120,215,320,425,1080"
)
BOTH_PATHS = pytest.mark.parametrize("sparse", [False, True])


def framed(table, truth):
    """The table with its true totals on both sides, and its labels."""
    height, width = table.shape
    whole = np.block([[table, truth.sum(1)[:, None]], [truth.sum(0), truth.sum()]])
    return whole, [*(f"r{k}" for k in range(height)), "Total"], [*(f"c{k}" for k in range(width)), "Total"]


def assert_adds_up(tables):
    assert tables[..., :-1].sum(-1) == approx(tables[..., -1], rel=1e-7)
    assert tables[..., :-1, :].sum(-2) == approx(tables[..., -1, :], rel=1e-7)


@pytest.mark.parametrize("method", ["auto", "average"])
def test_a_gap_follows_from_its_total(fill, method):
    result = fill(f"{ADDS_UP} / e,105,205,295,,1300", method=method)
    assert result.values[4, 3] == result.low[4, 3] == result.high[4, 3] == 695
    assert (result.follows[4, 3], result.weak[4, 3]) == ("It follows from the total.", None)
    assert "“Total” is a total, taken to include the gaps" in result.notes[0]


def test_the_assumption_can_be_changed(fill):
    assert fill(f"{ADDS_UP} / e,105,205,295,,1300", totals="known-only").values[4, 3] == approx(400, abs=15)
    assert fill(f"{ADDS_UP} / e,105,205,295,,605").values[4, 3] == approx(400, abs=15)
    assert fill(f"{ADDS_UP} / e,105,205,295,,605", totals="include-gaps").values[4, 3] == 0


def test_a_gap_in_a_subtotal_is_the_sum_of_its_own_parts(fill):
    result = fill(
        ",X,Y,Z / a,30,31,33 / b,60,62,65 / Subtotal,90,,98 / c,40,42,45 / d,80,85,88 / Subtotal (2),120,127,133"
    )
    assert (result.values[2, 1], result.low[2, 1], result.high[2, 1]) == (93, 93, 93)


@BOTH_PATHS
def test_estimates_and_draws_add_up_both_ways(sparse):
    truth, table = amounts(40, 12, 0.3)
    whole, rows, columns = framed(table, truth)
    whole[[3, 40, 40], [12, 5, 12]] = GAP
    found = solve(whole, rows, columns, sparse, draws=200)
    assert_adds_up(found.values)
    assert_adds_up(found.draws)
    assert found.draws.min() >= 0
    gaps = np.isnan(table)
    inner = np.s_[..., :-1, :-1]
    assert 0.85 <= ((found.low[inner] <= truth) & (truth <= found.high[inner]))[gaps].mean() <= 0.98
    is_inside = (found.low <= found.draws) & (found.draws <= found.high)
    assert is_inside[inner][:, gaps & (found.reason[inner] != Reason.FROM_TOTAL)].mean() == approx(0.9, abs=0.04)
    plain = solve(table, sparse=sparse).values
    assert np.abs(found.values[inner] - truth).mean() < 0.9 * np.abs(plain - truth).mean()


@BOTH_PATHS
def test_an_average_binds_to_within_its_rounding(sparse):
    truth, table = amounts(40, 6, 0.15)
    found = solve(np.column_stack([table, truth.mean(1).round(1)]), columns=[*"abcdef", "Average"], sparse=sparse)
    assert found.values[:, :6].mean(1) == approx(found.values[:, 6], abs=0.051)
    follows = found.reason[:, :6] == Reason.FROM_TOTAL
    assert follows.sum() == (np.isnan(table).sum(1) == 1).sum()
    assert ((found.low[:, :6] - 1e-6 <= truth) & (truth <= found.high[:, :6] + 1e-6))[follows].all()


@BOTH_PATHS
def test_a_gap_in_a_total_has_the_range_of_its_parts_together(sparse):
    truth, table = amounts(40, 8)
    total = np.where(np.isnan(table).any(1), GAP, truth.sum(1))
    found = solve(np.column_stack([table, total]), columns=[*"abcdefgh", "Total"], sparse=sparse, draws=300)
    assert found.draws[..., :8].sum(-1) == approx(found.draws[..., 8])
    assert sparse or found.values[:, :8] == approx(solve(table, columns=list("abcdefgh")).values, rel=1e-4)
    is_inside = (found.low <= found.draws) & (found.draws <= found.high)
    assert is_inside[:, np.isnan(total), 8].mean() == approx(0.9, abs=0.04)


@BOTH_PATHS
def test_a_row_with_only_its_total_is_split_in_the_usual_shares(sparse):
    table = [[1, 3, 6, 10], [2, 6, 12, 20], [3, 9, 18, 30], [GAP, GAP, GAP, 100]]
    found = solve(table, columns=[*"ABC", "Total"], sparse=sparse)
    assert found.values[3] == approx([10, 30, 60, 100], rel=1e-3)
    assert found.reason[3, 0] == Reason.ONLY_TOTAL


def test_a_blank_column_is_what_the_total_leaves(fill):
    result = fill(",A,B,Other,Total / a,10,20,,35 / b,12,25,,44 / c,9,22,,37")
    assert result.values[:, 2].tolist() == [5, 7, 6]


def test_cells_that_do_not_exist_count_in_no_total():
    table = [[10, 20, 30, 20], [12, 24, 33, 23], [11, 19, 33, 21], [14, "does not exist", None, 25]]
    assert complete(table, columns=[*"ABC", "Average"]).values[3, 2] == approx(36)


def test_a_total_below_its_known_parts_binds_nothing(fill):
    result = fill(f"{ADDS_UP} / e,105,205,295,,130 / f,100,,300,400,1010")
    assert result.values[4:, [3, 1]].diagonal() == approx([400, 210], abs=15)
    assert result.notes[1] == "“e / Total” does not agree with the other cells or their limits, so it binds nothing."


def test_a_limit_that_a_total_contradicts_wins(fill):
    result = fill(f"{ADDS_UP} / e,105,205,295,,1300", at_most=500)
    assert result.values[4, 3] == approx(400, abs=15)
    assert "“e / Total” does not agree" in result.notes[1]


@BOTH_PATHS
def test_a_mistyped_total_among_two_way_totals_is_the_one_set_aside(sparse):
    truth, table = amounts(30, 10, 0.3)
    whole, rows, columns = framed(table, truth)
    whole[2, -1] *= 10
    found = solve(whole, rows, columns, sparse)
    assert "“r2 / Total”" in found.notes
    assert found.values[:-1, :-1].sum(0) == approx(truth.sum(0))
    assert np.delete(found.values[:-1, :-1].sum(1), 2) == approx(np.delete(truth.sum(1), 2))


def test_two_way_totals_that_were_rounded_still_bind():
    truth, table = amounts(20, 8, 0.3)
    whole, rows, columns = framed(table, truth)
    found = solve((whole / 10).round(), rows, columns)
    assert found.values[:, :-1].sum(1) == approx(found.values[:, -1], abs=3)
    assert "not agree" not in found.notes


@BOTH_PATHS
def test_totals_and_limits_hold_together(sparse):
    truth = amounts(40, 10)[0]
    is_small = truth < 500
    whole, rows, columns = framed(np.where(is_small, GAP, truth), truth)
    found = solve(whole, rows, columns, sparse, at_most=500)
    for tables in (found.values, found.draws):
        assert_adds_up(tables)
        assert 0 <= tables[..., :-1, :-1][..., is_small].min() <= tables[..., :-1, :-1][..., is_small].max() <= 500


def test_totals_bind_where_units_run_by_row():
    table = [["$100", "$120", None, "$350"], ["$60", "$70", "$75", "$205"], [5, 7, 6, 18], [31, None, 35, 100]]
    result = complete(table, ["Sales", "Costs", "Stores", "Staff"], ["Jan", "Feb", "Mar", "Total"])
    assert (result.values[0, 2], result.values[3, 1]) == (130, 34)
