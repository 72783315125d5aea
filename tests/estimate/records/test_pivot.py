import datetime

import numpy as np
import pandas as pd
import pytest

from core import InputError, complete, pivot
from tests.estimate.records.surveys import answers, labels

ROLES = {"rows": "job", "columns": "level", "values": "pay", "layers": ["year"]}


@pytest.fixture
def frame():
    cells, values = answers()
    jobs, levels = (np.array(labels(axis, 12))[cells[:, axis]] for axis in (0, 1))
    return pd.DataFrame({"job": jobs, "level": levels, "year": 2019.0 + cells[:, 2], "pay": values.round()})


def test_cells_are_asked_by_label_and_a_layer_left_out_is_pooled(frame):
    found = pivot(frame, **ROLES)
    assert sorted(found.layers["year"]) == ["2019", "2020", "2021"]
    table = found.table(year=2020)
    cell = {"job": table.rows[2], "level": table.columns[1]}
    assert found.predict({**cell, "year": "2020"}).values == pytest.approx(table.values[2, 1])
    pooled = found.table()
    assert found.predict(cell).values == pytest.approx(pooled.values[2, 1])
    lines = frame[(frame.job == cell["job"]) & (frame.level == cell["level"])]
    assert (pooled.measured[2, 1], pooled.n[2, 1]) == (pytest.approx(lines.pay.mean()), len(lines))
    assert found.why(*cell.values(), year=2020).best == pytest.approx(table.values[2, 1])


def test_a_figure_of_many_answers_is_not_pulled_far_past_its_standard_error():
    random = np.random.default_rng(0)
    cells = pd.DataFrame(np.indices((20, 10)).reshape(2, -1).T, columns=["school", "major"])
    truth = 50 + random.normal(0, 5, 20)[cells.school] + random.normal(0, 5, 10)[cells.major]
    frame = cells.assign(pay=truth + random.normal(0, 1, 200), n=40, error=1.0)
    frame.loc[0, ["pay", "error"]] = truth[0] + 5, 1
    found = pivot(frame, rows="school", columns="major", values="pay", count="n", error="error")
    best = found.predict(cells[:1])
    assert not found.suspects
    assert 0 < frame.pay[0] - best.values[0] < 1.7
    assert best.high[0] > frame.pay[0]


def test_n_widens_only_the_ranges(frame):
    found = pivot(frame, **ROLES)
    true, many, one = (found.predict(frame, n) for n in (None, 50, np.ones(len(frame))))
    np.testing.assert_array_equal(true.values, one.values)
    assert (true.high < many.high).all() and (many.high < one.high).all()
    assert 0.87 < ((one.low < frame.pay) & (frame.pay < one.high)).mean() < 0.97


@pytest.mark.parametrize("kind", ["dict", "categories", "polars", "pyarrow"])
def test_every_kind_of_frame_gives_the_same_numbers(frame, kind):
    frame.loc[3, "pay"] = np.nan
    columns = {name: [None if value != value else value for value in frame[name].tolist()[::-1]] for name in frame}
    if kind in ("polars", "pyarrow"):
        other = getattr(pytest.importorskip(kind), "table" if kind == "pyarrow" else "DataFrame")(columns)
    else:
        other = columns if kind == "dict" else frame.astype({"job": "category", "year": "Int64", "pay": "Int64"})
    asked = {"job": "raa", "level": ["caa", "cab"], "year": 2021}
    np.testing.assert_array_equal(pivot(other, **ROLES).predict(asked).high, pivot(frame, **ROLES).predict(asked).high)


def test_labels_are_written_as_in_a_file():
    days = [datetime.datetime(2024, 1, 31), datetime.datetime(2024, 2, 1, 9, 30)]
    found = pivot(pd.DataFrame({"day": days, "dose": np.float32([0.3, 2]), "v": [1, 2]}), "day", "dose", "v")
    assert (found.rows, found.columns) == (["2024-01-31", "2024-02-01 09:30:00"], ["0.3", "2"])


def test_one_line_a_cell_is_a_plain_table(frame):
    cells = frame.groupby(["job", "level"], as_index=False).pay.mean().iloc[::2]
    wide = cells.pivot(index="job", columns="level", values="pay")
    table = pivot(cells, "job", "level", "pay").table()
    np.testing.assert_array_equal(table.values, complete(wide[table.columns]).values)


def test_text_is_read_as_on_the_page(frame):
    frame = frame.astype({"pay": object})
    more = [("raa", "caa", 2022, "<$20k"), ("raa", "cab", 2022, "does not exist"), ("rab", "cab", 2022, "$61k ± 1k")]
    frame = pd.concat([frame, pd.DataFrame(more, columns=frame.columns)])
    found = pivot(frame, **ROLES).predict(frame[-3:])
    assert found.high[0] <= 20_000 and np.isnan(found.values[1])
    assert found.low[2] < 61_000 < found.high[2] + 3000


def test_absent_cells_can_be_said_not_to_exist(frame):
    frame.loc[(frame.job == "raa") & (frame.level == "caa"), "pay"] = np.nan
    table = pivot(frame, **ROLES, absent="do-not-exist").table(year=2019)
    lines = pd.crosstab(frame.job[frame.year == 2019], frame.level).loc[table.rows, table.columns]
    np.testing.assert_array_equal(~np.isnan(table.values), lines > 0)


def test_suspects_are_named_by_their_line(frame):
    frame.loc[[0, 1], ["pay", "job"]] = [[np.nan, "raa"], [5.0, None]]
    frame.loc[7, "pay"] *= 100
    found = pivot(frame, **ROLES)
    assert [suspect.line for suspect in found.suspects] == [7]
    assert found.notes[0] == "Skipped 1 value with no row or column label, the first in line 2."
    assert 7 not in [each.line for each in pivot(frame.assign(ok=frame.index == 7), **ROLES, confirmed="ok").suspects]


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"count": "n"}, "column 'n' holds '-3' in line 5"),
        ({"error": "n"}, "column 'n' holds '-3' in line 5. A standard error"),
        ({"values": "job", "rows": "n"}, "column 'job' holds 'r..' in line 1. It is not a number"),
        ({"facts": ["n"]}, "column “n” cannot be a fact.* “9” in line .* “-3” in line 5"),
        ({"layers": list("abcde")}, "column 'e' is one layer too many"),
        ({"count": "m"}, "no column 'm'"),
        ({"facts": "year"}, "'year' is given two roles"),
        ({"statistic": "mode"}, "no statistic 'mode'"),
        ({"absent": "none"}, "absent must be"),
    ],
)
def test_bad_roles_are_named(frame, roles, message):
    with pytest.raises(InputError, match=message):
        pivot(frame.assign(n=np.where(frame.index == 4, -3, 9)), **ROLES | roles)


def test_an_unknown_label_is_named(frame):
    with pytest.raises(InputError, match="'year' holds '1999' in line 2"):
        pivot(frame, **ROLES).predict({"job": "raa", "level": "caa", "year": [2019, 1999]})
