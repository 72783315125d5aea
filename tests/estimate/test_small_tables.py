"""Small tables of the kinds that trip imputers."""

import numpy as np
import pytest
from pytest import approx


def test_a_row_with_no_values_stays_blank_and_says_why(fill):
    result = fill(",Math,Art,Law / North,70,50,80 / South,66,48, / East,,,")
    assert result.values[1, 2] == approx(76, abs=1.5)
    assert np.isnan(result.values[2]).all()
    assert not result.estimated[2].any()
    assert set(result.weak[2]) == {"Its row has no values."}


def test_a_column_with_no_values_stays_blank_and_says_why(fill):
    result = fill(",A,B,C / r1,1,,3 / r2,2,,5 / r3,3,,")
    assert np.isnan(result.values[:, 1]).all()
    assert set(result.weak[:, 1]) == {"Its column has no values."}
    assert result.values[2, 2] > 5


def test_an_empty_step_inside_a_sequence_is_estimated(fill):
    result = fill(",2019,2020,2021,2022 / a,10,,14,16 / b,20,,28,32 / c,30,,42,48")
    assert result.values[:, 1] == approx([12, 24, 36], rel=0.02)
    assert result.low[0, 1] < 12 < result.high[0, 1]
    assert "steps on either side" in result.weak[0, 1]


def test_an_empty_step_past_the_end_of_a_sequence_stays_blank(fill):
    result = fill(",2019,2020,2021,2022 / a,10,12,14, / b,20,24,28, / c,30,36,42,")
    assert set(result.weak[:, 3]) == {"Its column has no values."}


def test_blocks_that_share_nothing_are_named_and_bridged_weakly(fill):
    result = fill(",A,B,C,D / r1,1,2,, / r2,2,3,, / r3,,,50,60 / r4,,,55,66")
    assert set(result.weak[result.estimated]) == {"No values link its row to its column."}
    assert ((result.high - result.low) / result.values)[result.estimated].min() > 0.4
    assert any("2 blocks" in note and "r1 / C" in note for note in result.notes)


@pytest.mark.parametrize("unit", [1000, 1])
def test_columns_may_have_units_of_their_own(fill, unit):
    grades = {40: "2.0", 50: "2.5", 60: "3.0", 70: "", 80: "4.0"}
    result = fill(",Pay,Grade / " + " / ".join(f"r{pay},{pay * unit},{grade}" for pay, grade in grades.items()))
    assert result.values[3, 1] == approx(3.5, abs=0.1)
    assert result.accuracy.mixed_units


def test_a_salary_stays_above_zero_unless_the_bound_is_lifted(fill):
    table = ",Junior,Senior / a,20000,60000 / b,40000,80000 / c,60000,100000 / d,,15000"
    result = fill(table)
    assert 0 < result.low[3, 0] < result.values[3, 0] < min(result.high[3, 0], 15000)
    assert fill(table, method="average", lower=-np.inf).values[3, 0] == approx(-25000)
    assert fill(table, lower=12000).low[3, 0] == 12000


def test_an_estimate_from_one_value_is_wider_and_says_so(fill):
    result = fill(",A,B,C,D / u1,5,4,4,5 / u2,2,1,2,2 / u3,4,3,3, / u4,2,,,")
    width = result.high - result.low
    assert width[3, 3] > width[2, 3] > 0
    assert result.weak[3, 3] == "It rests on one value in its row."
    assert result.weak[2, 3] is None


def test_a_table_with_no_pattern_is_no_better_than_an_average(fill):
    assert fill(",A,B,C,D / a,7,1,9,3 / b,2,8,,6 / c,5,,1,9 / d,9,4,6,").accuracy.verdict == "no_better"


def test_two_columns_in_proportion(fill):
    assert fill(",X,Y / a,1,10 / b,2,20 / c,3, / d,4,40").values[2, 1] == approx(30, abs=1)


@pytest.mark.parametrize("table", [",A,B,C / a,1,,3", ",A / a,1 / b, / c,3", ",A,B / a,7, / b,,"])
def test_one_row_one_column_or_one_number_gives_a_reason(fill, table):
    result = fill(table)
    assert all("has no values" in reason for reason in result.weak[np.isnan(result.values)])
    assert result.accuracy.verdict == "too_few"
    assert "Type values in another" in result.notes[-1]


def test_a_constant_column_stays_constant(fill):
    assert fill(",A,B,C / a,5,1,2 / b,5,2,4 / c,,3,6 / d,5,4,").values[2, 0] == approx(5, abs=0.01)


@pytest.mark.parametrize("value", [0, 3, -2])
def test_a_table_of_equal_cells_is_filled_with_that_value(fill, value):
    result = fill(",A,B,C / a,#,#,# / b,#,,# / c,#,#,#".replace("#", str(value)))
    assert [result.low[1, 1], result.values[1, 1], result.high[1, 1]] == approx([value] * 3, abs=1e-6)


def test_too_few_values_give_an_estimate_but_no_range(fill):
    result = fill(",A,B / a,1,2 / b,3,")
    assert 2 <= result.values[1, 1] <= 7
    assert np.isnan([result.low[1, 1], result.high[1, 1]]).all()
    assert result.accuracy.verdict == "too_few"
    assert "too few values to check" in result.notes[0]


def test_a_full_table_has_nothing_to_fill(fill):
    result = fill(",A,B / a,1,2 / b,3,4")
    assert result.values.tolist() == [[1, 2], [3, 4]]
    assert not result.estimated.any()


def test_an_empty_table_says_what_to_do(fill):
    result = fill(",A,B / a,, / b,,")
    assert np.isnan(result.values).all()
    assert "no values yet" in result.notes[0]
