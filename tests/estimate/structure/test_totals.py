"""Which lines are totals, and whether they count the gaps."""

import numpy as np
import pytest
from pytest import approx

from core import complete
from core.estimate import fingerprint
from core.estimate.structure.totals import find_totals
from core.library.reading.inputs import read_table
from tests.estimate.tables import amounts

NAMES = list("abcdef")
GAP = np.nan


def totals_of(table, rows=None, columns=None):
    """Each total's label, with its parts' labels, whether it is an average, and whether it includes the gaps."""
    observations = read_table(table, rows, columns)
    found = {}
    for total in find_totals(observations):
        labels = observations.dimension(total.side).labels
        found[labels[total.line]] = ("".join(labels[part] for part in total.parts), total.is_mean, total.includes_gaps)
    return found


@pytest.mark.parametrize("label", ["Total", "TOTAL:", "合计", "All majors", "Everything"])
@pytest.mark.parametrize("summary", [np.sum, np.mean])
@pytest.mark.parametrize("includes_gaps", [True, False])
def test_numbers_tell_a_total_and_what_it_counts(label, summary, includes_gaps):
    truth, table = amounts(15, 6, 0.12)
    total = summary(truth, 1) if includes_gaps else summary(np.ma.masked_invalid(table), 1).data
    found = totals_of(np.column_stack([table, total.round(1)]), columns=[*NAMES, label])
    assert found == {label: ("abcdef", summary is np.mean, includes_gaps)}


@pytest.mark.parametrize(("label", "summary"), [("Total", np.sum), ("Average", np.mean)])
def test_a_named_total_needs_no_whole_line(label, summary):
    truth, table = amounts(30, 6)
    table[np.arange(30), np.arange(30) % 6] = GAP
    assert totals_of(np.column_stack([table, summary(truth, 1)]), columns=[*NAMES, label]).keys() == {label}


@pytest.mark.parametrize("labels", [("Subtotal", "Subtotal (2)", "Total"), ("North", "South", "Country")])
@pytest.mark.parametrize("above", [False, True])
def test_subtotals_are_found_above_or_below_their_parts(labels, above):
    truth, table = amounts(16, 9, 0.04)
    letters = [chr(ord("a") + k) for k in range(16)]
    lines = []
    for part, label in zip((slice(0, 7), slice(7, 16)), labels, strict=False):
        group = list(zip(letters[part], table[part], strict=True))
        group.insert(0 if above else len(group), (label, truth[part].sum(0)))
        lines += group
    rows, values = zip(*lines, (labels[2], truth.sum(0)), strict=True)
    assert {label: found[0] for label, found in totals_of(np.array(values), rows).items()} == {
        labels[0]: "abcdefg",
        labels[1]: "hijklmnop",
        labels[2]: labels[0] + labels[1],
    }


def test_a_sum_of_signed_columns_is_found_wherever_they_stand():
    random = np.random.default_rng(0)
    cost, staff, profit = random.integers([[500], [5], [-90]], [[900], [50], [200]], (3, 8))
    table = np.column_stack([cost + profit, staff, cost, profit])
    assert totals_of(table, columns=["Revenue", "Staff", "Cost", "Profit"]) == {"Revenue": ("CostProfit", False, True)}


def test_a_total_and_an_average_may_stand_side_by_side():
    truth, table = amounts(12, 6, 0.1)
    found = totals_of(np.column_stack([table, truth.sum(1), truth.mean(1)]), columns=[*NAMES, "Total", "Mean"])
    assert found == {"Total": ("abcdef", False, True), "Mean": ("abcdef", True, True)}


def test_published_totals_may_be_off_by_rounding():
    truth, table = amounts(12, 6, 0.1)
    framed = np.column_stack([table, truth.sum(1)]) / 10
    assert totals_of(framed.round(), columns=[*NAMES, "Total"]) == {"Total": ("abcdef", False, True)}


def test_subtotals_that_skip_the_blanks_bind_nothing():
    us = [[100, 110, 120], [50, GAP, 70]]
    eu = [[80, 90, GAP], [40, 45, 50]]
    table = np.vstack([us, np.nansum(us, 0), eu, np.nansum(eu, 0), np.nansum(us + eu, 0)])
    rows = np.array(
        ["US | Sales", "US | Ops", "US | Subtotal", "EU | Sales", "EU | Ops", "EU | Subtotal", "Grand Total"]
    )
    months = ["Jan", "Feb", "Mar"]
    result = complete(table, rows, months)
    assert result.notes[0].startswith(
        "“EU | Subtotal”, “US | Subtotal” and “Grand Total” are totals, taken to be of the"
    )
    assert np.array_equal(result.values[[0, 1, 3, 4]], complete(us + eu, rows[[0, 1, 3, 4]], months).values)


def test_a_name_alone_makes_no_total(fill):
    at_bats = [520, 480, 610, 550, 430, 590, 505, 470, 560, 540]
    home_runs = [22, 15, 31, 40, 9, 27, 18, 12, 35, 24]
    averages = [0.271, 0.255, 0.301, 0.288, 0.262, 0.279, 0.266, 0.258, 0.293, GAP]
    result = complete(np.column_stack([at_bats, home_runs, averages]), columns=["AB", "HR", "AVG"])
    assert result.values[-1, -1] == approx(0.275, abs=0.015)
    assert result.notes == ()


@pytest.mark.parametrize("label", ["Overall quality", "National average", "Sales workers, all other"])
def test_a_line_that_is_merely_near_the_average_is_data(label):
    truth, table = amounts(30, 12, 0.3)
    near = truth.mean(1) * np.random.default_rng(0).lognormal(0, 0.1, 30)
    assert totals_of(np.column_stack([table, near.round()]), columns=[*"abcdefghijkl", label]) == {}


def test_a_label_that_only_mentions_a_total_is_data(salaries):
    assert complete(salaries(10, 4)[1], columns=["Total fat", "Sugar", "Salt", "All grain"]).notes == ()


@pytest.mark.parametrize(
    "table",
    [
        pytest.param(np.outer(range(1, 10), range(1, 8)), id="times table"),
        pytest.param(np.add.outer(range(0, 70, 10), range(10, 60, 10)), id="evenly spaced"),
        pytest.param(np.random.default_rng(0).integers(1, 6, (9, 7)), id="ratings"),
        pytest.param(np.random.default_rng(0).poisson(0.4, (40, 8)), id="rare counts"),
        pytest.param(np.arange(5) * np.c_[[3, 7, 11, 2, 9, 5]] + np.c_[[50, 12, 80, 33, 61, 7]], id="trends"),
    ],
)
def test_lines_that_add_up_by_chance_or_by_a_pattern_are_data(table):
    assert totals_of(table) == {}


def test_a_total_does_not_break_a_sequence(fill):
    result = fill(",2019,2020,2021,2022,Total / a,10,,14,16, / b,20,,28,32,104 / c,30,,42,48,156")
    assert result.values[0, [1, 4]] == approx([12, 52])


def test_the_order_of_lines_is_in_the_fingerprint_only_where_it_shows_subtotals():
    truth, _ = amounts(16, 6)
    labels = np.array([*"abcdefghijklmnop", "North"])
    order = np.random.default_rng(0).permutation(17)
    for last, differs in ((truth[0] + 7, False), (truth[9:].sum(0), True)):
        table = np.vstack([truth, last])
        shuffled = fingerprint(read_table(table[order], labels[order], None))
        assert (fingerprint(read_table(table, labels, None)) != shuffled) == differs


def test_a_word_that_every_label_has_names_no_total():
    random = np.random.default_rng(0)
    table = np.round(random.uniform(2, 7, (60, 1)) + random.normal(0, 0.05, (60, 12)).cumsum(1), 2)
    table[random.random(table.shape) < 0.2] = np.nan
    labelled = complete(table, [f"Country {k:02} | Fertility rate, total" for k in range(60)])
    plain = complete(table, [f"Country {k:02} | Fertility rate" for k in range(60)])
    np.testing.assert_allclose(labelled.values, plain.values, rtol=0.01)


BUDGET_ROWS = ["a", "b", "c", "Staff", "d", "e", "f", "Operations", "Grand total"]
QUARTERS = ["Q1", "Q2", "Q3", "Q4", "Year"]


def budget():
    items = np.random.default_rng(3).lognormal(8, 0.4, (6, 4)).round()
    rows = np.vstack([items[:3], items[:3].sum(0), items[3:], items[3:].sum(0), items.sum(0)])
    return np.column_stack([rows, rows.sum(1)])


@pytest.mark.parametrize("order", [range(9), [8, 3, 0, 1, 2, 7, 4, 5, 6]], ids=["below", "above"])
@pytest.mark.parametrize("flaw", ["gaps", "slip", "rounding"])
def test_a_grand_total_bears_out_subtotals_with_plain_names(order, flaw):
    table = budget()
    table[0, 0] = table[5, 2] = GAP
    if flaw == "gaps":
        table[:2, :3] = GAP
    elif flaw == "slip":
        table[4, 1] += 90
    else:
        table = (table / 1000).round(1)
    found = totals_of(table[order], [BUDGET_ROWS[row] for row in order], QUARTERS)
    assert {label: parts for label, (parts, *_) in found.items()} == {
        "Staff": "abc",
        "Operations": "def",
        "Grand total": "OperationsStaff",
        "Year": "Q1Q2Q3Q4",
    }


def test_rounding_does_not_contradict_a_total_with_a_plain_name():
    truth, table = amounts(14, 6, 0.05)
    table = np.column_stack([table, truth.sum(1)])
    table[0] = [10, 12, 11, 9, 13, 10, 66]
    assert not any("agree with the other" in note for note in complete(table, columns=[*NAMES, "Country"]).notes)


def test_a_profit_may_follow_as_the_first_loss(fill):
    result = fill(
        ",2019,2020,2021,2022,2023,2024 / Revenue,1000,1100,1200,900,1300,1250 / Costs,803,917,951,1020,1011,1100"
        " / Profit,197,183,249,,289,150"
    )
    assert result.values[2, 3] == approx(-120)
    assert "“Revenue” is “Costs” + “Profit”." in result.notes


def test_a_year_that_is_no_sum_is_data():
    truth, _ = amounts(20, 3)
    assert totals_of(np.column_stack([truth, np.arange(2000, 2020)]), columns=[*"abc", "Year"]) == {}
