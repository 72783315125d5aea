"""One value carries a table to the estimators, whichever way it came."""

import numpy as np
import pandas as pd
import pytest

from core import sheets
from core.estimate import Dimension, Observations
from core.formats import UNITS, read_text
from core.library.reading.inputs import read_table

FRAME = pd.DataFrame(
    {"Share": ["12%", "does not exist", "15%"], "Pay": ["$61k", "$50,000", None]}, index=["West", "East", "North"]
)


@pytest.fixture
def observations():
    return read_table(FRAME, None, None)


def test_lines_are_sorted_by_label_and_cells_by_position(observations):
    assert (observations.rows.labels, observations.columns.labels) == (("East", "North", "West"), ("Pay", "Share"))
    assert (observations.rows.given.tolist(), observations.rows.codes.tolist()) == ([1, 2, 0], [2, 0, 1])
    np.testing.assert_equal(observations.triplets().to_dense(), [[50_000, np.nan], [np.nan, 15], [61_000, 12]])
    assert observations.values.tolist() == [50_000, 15, 61_000, 12]
    assert observations.absent.tolist() == [[0, 1]]


def test_a_sheet_and_the_library_give_the_same_observations(observations):
    table = sheets.Table.from_source(read_text(FRAME.iloc[::-1, ::-1].to_csv()))
    assert sheets.Task.of(table).observations.digest() == observations.digest()


@pytest.mark.parametrize("cell", ["$61,001", "61k", None, "does not exist"])
def test_any_change_to_a_cell_changes_the_digest(observations, cell):
    assert read_table(FRAME.replace({"$61k": cell}), None, None).digest() != observations.digest()


def test_units_are_known_by_row_and_by_column(observations):
    assert observations.line_units("columns").tolist() == ["$", "%"]
    assert observations.transposed().line_units("rows").tolist() == ["$", "%"]


def test_transposing_gives_the_transposed_table(observations):
    assert observations.transposed().digest() == read_table(FRAME.T, None, None).digest()


def test_a_subset_keeps_each_values_unit(observations):
    some = observations.take(observations.values < 100)
    assert (some.shape, some.values.tolist(), [UNITS[k] for k in some.unit_codes]) == ((3, 2), [15, 12], ["%", "%"])


def test_a_cell_that_is_given_twice_counts_once():
    lines = Dimension.of(["b", "a"])
    observations = Observations.build(lines, lines, [0, 1, 0, 0], [0, 1, 0, 0], [7, 5, 7, 7])
    assert observations.values.tolist() == [5, 7]


@pytest.mark.parametrize("confirmed", [[1, 0, 0], [0, 0, 1]])
def test_a_cell_is_confirmed_if_either_of_its_copies_is(confirmed):
    lines = Dimension.of(["b", "a"])
    observations = Observations.build(lines, lines, [0, 1, 0], [0, 1, 0], [7, 5, 7], confirmed=confirmed)
    assert observations.confirmed.tolist() == [False, True]


def test_a_confirmation_stays_with_its_value_and_changes_the_digest(observations):
    confirmed = read_table(FRAME, None, None, confirmed=[(0, 1)])
    turned = confirmed.transposed()
    assert turned.values[turned.confirmed].tolist() == [61_000]
    assert confirmed.digest() != observations.digest()


def test_hiding_a_cell_of_records_keeps_the_other_lines_and_the_cell_itself():
    dimensions = Dimension.of("ab"), Dimension.of("xy")
    observations = Observations.build(*dimensions, [0, 0, 1, 1], [0, 0, 1, 1], [1, 2, 3, 4], listed=[])
    rest = observations.without([0])
    assert rest.values.tolist() == [3.5]
    assert rest.records.values.tolist() == [3, 4]
    assert rest.records.listed.tolist() == [[0, 0]]
