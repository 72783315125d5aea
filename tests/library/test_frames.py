import datetime
import pickle
import subprocess
import sys
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from core import InputError, complete, fit, pivot
from tests.support import ROOT

PAY = {"Law": [52, 48, None, 57], "Math": [61, 55, 50, 66], "Art": [None, 66, 58, 79]}
SCHOOLS = ["North", "South", "East", "West"]
LINES = {
    "school": [school for _ in PAY for school in SCHOOLS],
    "year": [year for year in (2021, 2019, 2020) for _ in SCHOOLS],
    "pay": [value for column in PAY.values() for value in column],
}
every_kind = pytest.mark.parametrize("kind", [pd.DataFrame, pl.DataFrame, pa.table], ids=["pandas", "polars", "arrow"])


@pytest.fixture(scope="module")
def expected():
    return complete(np.array(list(PAY.values()), float).T, SCHOOLS, list(PAY))


def as_dict(frame):
    return (pa.Table.from_pandas(frame) if isinstance(frame, pd.DataFrame) else pa.table(frame)).to_pydict()


@every_kind
def test_a_leading_column_of_text_labels_the_rows_and_comes_back(kind, expected):
    frame = kind({"School": SCHOOLS, **PAY})
    result = complete(frame)
    assert np.array_equal(result.values, expected.values)
    assert "labelled by 'School'" in result.notes[0]
    for part in ("values", "low", "estimated", "weak"):
        found = result.to_frame(part)
        assert type(found) is type(frame)
        assert as_dict(found) == {"School": SCHOOLS} | dict(zip(PAY, getattr(result, part).T.tolist(), strict=True))
    long = as_dict(pickle.loads(pickle.dumps(result)).to_frame("long"))
    assert list(long) == ["School", "column", "value", "estimated", "low", "high", "weak"]
    assert [long[name][2] for name in ("School", "column", "high")] == ["North", "Art", result.high[0, 2]]


@every_kind
def test_rows_names_label_columns_which_keep_their_places_and_types(kind):
    frame = kind({"Law": PAY["Law"], "id": [9, 7, 8, 2**60 + 1], "Math": PAY["Math"], "School": SCHOOLS})
    result = complete(frame, rows=["School", "id"])
    assert result.values.shape == (4, 2)
    found = as_dict(result.to_frame())
    assert (list(found), found["id"]) == (["Law", "id", "Math", "School"], [9, 7, 8, 2**60 + 1])
    with pytest.raises(InputError, match=r"'School' holds 'North' in line 1.*rows='School'"):
        complete(frame, rows="id")


def test_a_first_column_that_may_be_labels_or_values_is_asked_about():
    frame = pl.DataFrame({"zip": ["02139", "10001", "94110", "60601"], **PAY})
    with pytest.raises(InputError, match=r"rows='zip'.*rows=False"):
        complete(frame)
    assert [complete(frame, rows).values.shape[1] for rows in ("zip", False)] == [3, 4]
    assert complete(pl.DataFrame({"Fee": ["$6k", "$7k", "$8k", "$9k"], **PAY})).values[0, 0] == 6000


@pytest.mark.parametrize(
    "index", [pd.Index([7, 3, 9]), pd.Index(list("xyz")), pd.Index([2001, 2002, 2003], name="year")]
)
def test_the_index_that_pandas_left_in_an_arrow_table_labels_the_rows(index):
    frame = pd.DataFrame({"a": [1.0, 2, 3], "b": [2, None, 6.5]}, index)
    filled = complete(pa.Table.from_pandas(frame)).to_frame()
    assert filled.column(2).to_pylist() == index.tolist()
    assert filled["b"].to_pylist() == pytest.approx(complete(frame).values[:, 1])


def test_a_frame_of_limits_in_another_order_is_refused():
    frame = pd.DataFrame({"a": [1.0, 2, 3], "b": [2, 4, None]})
    limits = pd.DataFrame({"a": np.nan, "b": [None, None, 50]})
    assert complete(frame, at_least=limits).values[2, 1] >= 50
    for noun, reordered in [("rows", limits[::-1]), ("columns", limits[["b", "a"]])]:
        with pytest.raises(InputError, match=f"at_least has the values' {noun} in another order"):
            complete(frame, at_least=reordered)


def test_labels_are_asked_for_as_a_pair_a_set_or_a_dicts_keys():
    model = fit([(1, 2), (1, 2), (2, 3)], ["a", "b", "a"], [1, 2, 3])
    assert model.predict((1, 2), {"b", "a"}).to_frame()[["row", "column", "value"]].to_numpy().tolist() == [
        [(1, 2), "a", 1],
        [(1, 2), "b", 2],
    ]
    ratings = {"b": 2, "a": 1}
    assert model.predict_for(ratings, ratings.keys()).values.tolist() == [2, 1]


@pytest.mark.parametrize(("values", "advice"), [("pay.csv", "Read a file first"), ([{"a": 1}], "Make a frame")])
def test_a_path_or_a_list_of_dicts_gets_advice(values, advice):
    with pytest.raises(InputError, match=advice):
        complete(values)


def test_an_unknown_layer_label_is_named():
    lines = {"job": list("aabb"), "city": list("xyxy"), "year": [1, 2, 2, 1], "pay": [1, 2, 3, 4]}
    with pytest.raises(InputError, match="no such label as '3' in the column 'year'"):
        pivot(lines, "job", "city", "pay", layers="year").table(year=3)


def test_a_typo_does_not_turn_a_column_into_labels():
    with pytest.raises(InputError, match="'Fee' holds '7O' in line 2"):
        complete(pd.DataFrame({"Fee": ["60", "7O", "80", "90"], **PAY}))


@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (None, None),
        (pd.period_range("2026", periods=4, freq="M"), pd.interval_range(0, 3)),
        (pd.date_range("2026-01-01", periods=4, name="day", tz="UTC"), pd.Index([2021, 2019, 2020], name="year")),
        (pd.CategoricalIndex(["a", "a", None, "b"]), ["x", "x", "y"]),
        (
            pd.MultiIndex.from_product([["b", "a"], [2, 1]], names=["group", None]),
            pd.MultiIndex.from_tuples([("p", 1), ("p", 2), ("q", 1)], names=["kind", "step"]),
        ),
    ],
)
def test_a_pandas_frame_comes_back_with_its_own_index_and_columns(index, columns):
    frame = pd.DataFrame(np.array(list(PAY.values()), float).T, index, columns)
    result = complete(frame)
    pd.testing.assert_frame_equal(result.to_frame().mask(result.estimated), frame)
    assert result.to_frame("long").shape == (12, frame.index.nlevels + frame.columns.nlevels + 5)
    assert result.to_frame(backend="polars").shape == (4, 3 + frame.index.nlevels)


def test_an_array_gives_a_frame_of_any_kind_and_blanks_are_null():
    result = complete([[1, 2], [2, "does not exist"], [3, 4]], ["a", "b", 3], [2020, 2021])
    assert result.to_frame().loc[3, 2021] == 4
    assert as_dict(result.to_frame(backend="pyarrow")) == {
        "row": ["a", "b", "3"],
        "2020": [1, 2, 3],
        "2021": [2, None, 4],
    }
    assert complete([[1], [2]], pd.Categorical(["b", "a"])).to_frame().index.dtype == "category"
    changed = result.to_frame()
    changed.iloc[0, 0] = 9
    assert result.values[0, 0] == 1


@pytest.mark.parametrize(
    "gap", [pd.NA, pd.NaT, np.ma.masked, Decimal("NaN"), np.datetime64("NaT"), pa.scalar(None)], ids=repr
)
def test_every_kind_of_gap_in_a_list(gap, expected):
    lines = [[gap if value is None else Decimal(value) for value in line] for line in zip(*PAY.values(), strict=True)]
    assert np.array_equal(complete(lines, SCHOOLS, list(PAY)).values, expected.values)
    assert fit(["a", "a", "b", "b"], ["x", "y", "x", "y"], [1, 2, 3, gap]).predict("b", "y").values[0] > 0


@pytest.mark.parametrize(
    "make",
    [
        *(
            lambda dtype=dtype: pd.DataFrame(PAY).astype("Int64").astype(dtype)
            for dtype in ("Int64", "Float32", "int64[pyarrow]", "category", "string", object)
        ),
        lambda: pd.DataFrame(PAY).astype(pd.SparseDtype(float)),
        lambda: pl.DataFrame(PAY).cast(pl.Decimal(10, 2)),
        lambda: pl.DataFrame(PAY).cast(pl.String).cast(pl.Categorical),
        lambda: pa.table({name: pa.array(column).dictionary_encode() for name, column in PAY.items()}),
        lambda: pa.record_batch(PAY),
        lambda: PAY,
        lambda: list(np.ma.masked_equal(pd.DataFrame(PAY).fillna(-1).to_numpy(int), -1)),
    ],
)
def test_every_type_of_column_gives_the_same_numbers(make, expected):
    assert np.array_equal(complete(make(), SCHOOLS, list(PAY)).values, expected.values)


@pytest.mark.parametrize(
    "series", [pd.Series, pl.Series, pa.array, lambda column: pa.chunked_array([column]), pd.array]
)
def test_fit_takes_any_series_and_predictions_give_its_kind_of_frame(series):
    asked = ["East", "North"], [2021, 2019]
    found = fit(*map(series, LINES.values())).predict(*map(series, asked))
    assert np.array_equal(found.values, fit(*LINES.values()).predict(*asked).values)
    frame = found.to_frame()
    assert type(frame).__module__.split(".")[0] == type(series([1])).__module__.split(".")[0]
    assert [as_dict(frame)[name] for name in ("row", "column", "value")] == [*asked, found.values.tolist()]


def test_predictions_keep_the_names_and_the_index_that_were_asked_with():
    lines = pd.DataFrame(LINES)
    model = fit(lines.school, lines.year, lines.pay)
    gaps = lines[lines.pay.isna()]
    pd.testing.assert_frame_equal(model.predict(gaps.school, gaps.year).to_frame().iloc[:, :2], gaps.iloc[:, :2])
    assert model.predict("East", [2019, 2020]).to_frame().school.tolist() == ["East", "East"]


def test_fit_reads_text_as_the_page_does_and_takes_dates_and_pairs_as_labels():
    days = np.array(["2026-01-01", "2026-01-02"] * 3, "datetime64[ns]")
    rows = [(name, 1) for name in "aabbcc"]
    model = fit(rows, days, ["$1k", "$2k", "$3k", "<$2k", "$2k", "does not exist"])
    assert model.columns[0] == datetime.datetime(2026, 1, 1)
    found = model.predict(rows[::2], pd.Timestamp("2026-01-02")).values
    assert (found[0], found[1] < 2000, np.isnan(found[2])) == (2000, True, True)


@pytest.mark.parametrize(
    "labels",
    [
        *(["a", gap, "b", gap] for gap in (None, float("nan"), pd.NA, pd.NaT)),
        np.array([1, np.nan, 2, np.nan]),
        np.array(["2026", "NaT", "2027", "NaT"], "datetime64[ns]"),
        np.ma.masked_equal([1, 0, 2, 0], 0),
        pd.Categorical(["a", None, "b", None]),
        pl.Series([1, None, 2, None]),
        pa.array(["a", None, "b", None]).dictionary_encode(),
    ],
)
def test_a_missing_label_is_refused_by_its_place(labels):
    with pytest.raises(InputError, match=r"column label at index 1 is missing.*1 more"):
        fit(list("wxyz"), labels, [1, 2, 3, 4])


@every_kind
def test_a_pivot_gives_frames_with_the_records_own_labels(kind):
    frame = kind(LINES | {"level": ["x", "y", "y"] * 4})
    model = pivot(frame, "school", "year", "pay", layers="level")
    table = model.table(level="x")
    wide = table.to_frame("high")
    assert type(wide) is type(model.to_frame()) is type(frame)
    if kind is pd.DataFrame:
        assert (wide.index.name, wide.columns.name, wide.loc["East", 2020]) == ("school", "year", table.high[2, 2])
    else:
        assert (as_dict(wide)["school"], as_dict(wide)["2020"]) == (SCHOOLS, table.high[:, 2].tolist())
    assert as_dict(table.to_frame("long"))["year"][:3] == [2021, 2019, 2020]
    found = model.predict({"school": "East", "year": [2019, 2020], "level": "x"}).to_frame()
    assert type(found) is type(frame)
    assert as_dict(found)["value"] == table.values[2, 1:].tolist()


@pytest.mark.parametrize("kind", [sparse.csr_array, sparse.coo_matrix, sparse.lil_array, sparse.dok_array])
def test_a_sparse_matrix_says_what_its_unstored_cells_are(kind):
    table = np.array([*zip(*PAY.values(), strict=True), [None] * 3], float)
    matrix = kind(np.nan_to_num(table))
    with pytest.raises(InputError, match='unstored="gaps"'):
        complete(matrix)
    assert np.array_equal(complete(matrix, unstored="gaps").values, complete(table).values, equal_nan=True)
    assert np.array_equal(complete(matrix, unstored="zeros").values, matrix.toarray())
    model = fit(matrix)
    assert (model.recommend(0), model.predict(1, 2).values.tolist()) == ([2], [66])
    assert "gaps, not as zeros" in model.notes[0]


@pytest.mark.filterwarnings("error")
def test_a_diagonal_alone_and_the_tiniest_numbers_give_no_warning():
    assert fit(sparse.eye_array(3, dtype=bool)).predict(0, 0).values == 1
    assert np.isfinite(complete([[0, None, 1e-303], [None, None, 262144]], method="svd").values[1, 0])


def test_stored_zeros_are_values_only_when_that_is_said():
    matrix = sparse.coo_array(([1, 0, 3], ([0, 0, 1], [0, 1, 0])))
    with pytest.raises(InputError, match=r"1 zero, the first at \(0, 1\).*eliminate_zeros"):
        fit(matrix)
    assert fit(matrix, unstored="gaps").predict(0, 1).values == [0]


def test_a_huge_sparse_matrix_is_never_made_dense():
    matrix = sparse.random_array((60_000, 50_000), density=1e-6, rng=0)
    assert fit(matrix, method="average").predict(matrix.row[0], matrix.col[0]).values == matrix.data[0]
    with pytest.raises(InputError, match=r"fit\(matrix\)"):
        complete(matrix, unstored="gaps")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: complete(pl.LazyFrame(PAY)), r"collect\(\)"),
        (lambda: pivot(pl.LazyFrame(LINES), "school", "year", "pay"), r"collect\(\)"),
        (lambda: complete(pl.DataFrame(PAY), rows="School"), "no column 'School'"),
        (lambda: complete(pl.DataFrame({"School": SCHOOLS})), "no column of numbers"),
        (lambda: complete(pl.DataFrame({"a": [1, 2], "b": [[1], [2]]})), "must be numbers"),
        (lambda: complete(pa.table([[1], [2]], ["a", "a"])), "two columns named 'a'"),
        (lambda: complete(np.array([["2026-01-01"]], "datetime64[ns]")), "holds '2026-01-01'"),
        (lambda: complete(np.array([[1j, 2]])), "holds '1j'"),
        (lambda: complete([[1, "2 ± 1"]]), r"\(0, 1\)"),
        (lambda: complete([[1, 2]], unstored="gaps"), "for a SciPy sparse matrix"),
        (lambda: complete([[1, 2]]).to_frame("middle"), "no part 'middle'"),
        (lambda: complete({"a": pd.Series([1, 2]), "b": pd.Series([1, 2], [1, 0])}), "different indexes"),
        (lambda: fit(["a"], ["x"], [1]).predict("a", [{1}]), "lists or the like"),
        (lambda: fit(pl.DataFrame(LINES)), "three columns"),
        (lambda: fit(["a", "b"], ["x", "x"], [1, "many"]), "index 1 is 'many'"),
        (lambda: fit(sparse.coo_array(([1, 1], ([0, 0], [0, 0])))), "sum_duplicates"),
        (lambda: fit(sparse.eye_array(3), unstored="zeros"), "use `complete"),
    ],
)
def test_what_cannot_be_read_is_refused_with_what_to_do(call, cause):
    with pytest.raises(InputError, match=cause):
        call()


def test_no_frame_library_is_needed():
    script = """
import sys
sys.modules.update(pandas=None, pyarrow=None)
from core import complete
result = complete({"School": ["a", "b"], "Law": [1, 2], "Art": [2, None]})
assert "<table" in result._repr_html_() and "polars" not in sys.modules
assert result.to_frame(backend="polars").columns == ["School", "Law", "Art"]
result.to_frame()
"""
    ended = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert "ImportError: Install pandas, or pass `backend=`" in ended.stderr.splitlines()[-1]
