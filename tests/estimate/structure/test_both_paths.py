"""The dense and the sparse path read one table alike."""

import numpy as np
import pytest

from core.estimate import Settings, estimate
from core.library.reading.inputs import read_table
from tests.estimate.tables import every_cell

GAP = np.nan
YEARS = ["2019", "2020", "2021", "2022"]


@pytest.mark.parametrize(
    ("values", "rows", "columns"),
    [
        pytest.param([[1, 2, 3], [2, GAP, 5], [4, 4, 4], [7, 9, GAP]], [*"abc", "Total sales"], None, id="hinted"),
        pytest.param([[1, 2, GAP], [3, GAP, GAP], [2, 5, GAP]], None, [*"AB", "Total"], id="empty total"),
        pytest.param([[1, 2, GAP, GAP], [2, 3, GAP, GAP], [GAP, GAP, 50, 60]], None, None, id="blocks"),
        pytest.param([[10, GAP, 14, GAP], [20, GAP, 28, GAP], [30, GAP, GAP, GAP]], None, YEARS, id="empty steps"),
        pytest.param([[10, 12, 14, GAP], [GAP, 24, 28, 32], [GAP] * 4, [1, 2, 3, 4]], None, YEARS, id="ends"),
        pytest.param([[40_000, 2], [50_000, 2.5], [70_000, GAP], [GAP, "does not exist"]], None, None, id="units"),
    ],
)
def test_notes_reasons_bounds_and_units_agree(values, rows, columns):
    observations = read_table(values, rows, columns)

    def reading(sparse):
        model = estimate(observations, Settings("average"), sparse=sparse)
        found = model.predict(*every_cell(observations))
        notes = [note for note in model.notes if "too few" not in note]
        return notes, found.reason.tolist(), np.isnan(found.values).tolist(), model.bounds, model.accuracy.mixed_units

    assert reading(sparse=True) == reading(sparse=False)


@pytest.mark.parametrize("sparse", [False, True])
def test_total_sales_is_a_total(salaries, sparse):
    truth, table = salaries(6, 8, 0.2)
    table[:, 0] = truth[:, 0]
    table[0, 1:] = GAP  # Only one column is whole.
    observations = read_table(np.vstack([truth.sum(0), table]), ["Total sales", *"abcdef"], None)
    model = estimate(observations, Settings(effort=1), sparse=sparse)
    assert model.total_rows.tolist() == [True] + [False] * 6


def test_a_film_with_few_ratings_is_no_total_for_having_all_in_its_name():
    table = np.full((40, 300), GAP)
    table[np.arange(300) % 39, np.arange(300)] = 3
    table[39, :3] = 5, 2, 3
    table[0, 0] = GAP
    observations = read_table(table, None, ["All About Eve", *(f"Film {k}" for k in range(299))])
    assert not estimate(observations, Settings("average")).total_columns.any()
