"""A sheet's cells, read together with a model that may be of an earlier state."""

from functools import partial

import numpy as np
import pytest

from core import sheets
from core.estimate import METHODS, Settings, estimate
from core.formats import Text, read_payload, read_text
from tests.support import generated


@pytest.mark.parametrize("sparse", [False, True], ids=["dense", "sparse"])
@pytest.mark.parametrize("method", METHODS)
def test_an_earlier_fit_does_not_show_a_deleted_value(method, sparse):
    table = sheets.Table.from_source(read_payload(generated(30, 10)))
    task = sheets.Task.of(table)
    model = estimate(task.observations, Settings(method, steps=10, effort=1), sparse=sparse)
    whole = partial(sheets.Block.whole, estimates=sheets.Estimates.of(task, model))
    key = tuple(table.numbers[["row", "column"]][5].tolist())

    emptied = whole(table.with_entries({key: None}))
    cell = emptied.cells[table.rows.position[key[0]]][table.columns.position[key[1]]]
    assert (cell.value, cell.low, cell.high, cell.reason) == (None, None, None, None)
    np.testing.assert_equal(emptied.estimated.values, whole(table).estimated.values)


def test_text_that_an_earlier_release_could_not_read_gains_its_limit():
    table = sheets.Table.from_source(read_text("x;A;B\na;1,5;2\nb;3,5;"))
    table = table.with_entries({(2, 4): Text("<1,5", "It is not a number.")})
    assert sheets.Task.of(table).observations.limits.tolist() == [[-np.inf, 1.5]]
