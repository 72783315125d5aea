import pickle
import subprocess
import sys

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from core import GapsheetImputer, InputError, complete

KINDS = np.array(["fir", "oak", "ash"])


def measures(rows=160, seed=0):
    """Columns in several units that two hidden traits move, one of them the product of two others."""
    random = np.random.default_rng(seed)
    logs = random.normal(size=(rows, 2)) @ np.random.default_rng(9).normal(size=(2, 6)) / 4
    values = np.exp(logs + random.normal(0, 0.05, logs.shape)) * [1, 10, 100, 1000, 5, 50]
    return np.column_stack([values, values[:, 0] * values[:, 1]])


def with_gaps(values, share=0.2, seed=1):
    return np.where(np.random.default_rng(seed).random(values.shape) < share, np.nan, values)


def error(filled, truth, given):
    return (np.abs(filled - truth) / truth.std(0))[np.isnan(given)].mean()


def trees(rows=200, seed=0):
    random = np.random.default_rng(seed)
    kind = random.integers(3, size=rows)
    is_old = random.random(rows) < 0.5
    return pd.DataFrame(
        {
            "kind": pd.Categorical(KINDS[kind], ["oak", "ash", "fir"]),
            "old": pd.array(is_old, "boolean"),
            "height": np.array([30, 12, 20])[kind] + 4 * is_old + random.normal(0, 0.5, rows),
            "girth": np.array([100, 300, 500])[kind] + random.normal(0, 20, rows),
            "rings": 40 + 50 * is_old + random.normal(0, 5, rows),
        },
        index=np.arange(rows) * 3,
    )


@estimator_checks.parametrize_with_checks([GapsheetImputer()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X .* feature names")
@pytest.mark.parametrize(
    "check",
    [
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_global_output_transform_pandas",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
        "check_dataframe_column_names_consistency",
    ],
)
def test_its_checks_of_frames_and_names(check):
    getattr(estimator_checks, check)("GapsheetImputer", GapsheetImputer())


def test_new_rows_are_filled_about_as_well_as_by_a_refit():
    truth = measures(400)
    given = with_gaps(truth)
    filled = GapsheetImputer().fit(given[:300]).transform(given[300:])
    refitted = complete(given).values[300:]
    assert error(filled, truth[300:], given[300:]) < 1.1 * error(refitted, truth[300:], given[300:])
    known = ~np.isnan(given[300:])
    assert (filled[known] == truth[300:][known]).all()


def test_fitted_rows_get_the_numbers_of_the_fit():
    given = with_gaps(measures()[:, :6])
    assert GapsheetImputer().fit_transform(given) == pytest.approx(complete(given).values, rel=1e-3)


@pytest.mark.parametrize("shape", [(160, 7), (30, 7), (12, 90)])
def test_a_row_does_not_depend_on_its_company(shape):
    rows, columns = shape
    truth = np.hstack([measures(rows + 25) * (1 + copy) for copy in range(13)])[:, :columns]
    given = with_gaps(truth, 0.3)
    given[-1] = np.nan
    imputer = pickle.loads(pickle.dumps(GapsheetImputer().fit(given[:rows])))
    asked = given[rows - 5 :]
    together = imputer.transform(asked)
    assert np.isfinite(together).all()
    assert np.vstack([imputer.transform(row[None]) for row in asked]) == pytest.approx(together, rel=1e-9)
    assert imputer.transform(asked[::-1])[::-1] == pytest.approx(together, rel=1e-9)


def test_a_new_row_is_followed_along_years():
    walks = 100 + np.random.default_rng(0).normal(size=(40, 30)).cumsum(1)
    given = pd.DataFrame(with_gaps(walks), columns=[str(year) for year in range(1990, 2020)])
    filled = GapsheetImputer().fit(given[:25]).transform(given[25:])
    assert np.abs(filled - walks[25:])[given[25:].isna()].mean() < 0.8


def test_a_row_far_past_the_fitted_ones_is_followed():
    sizes = np.linspace(1, 10, 60)
    imputer = GapsheetImputer().fit(np.column_stack([sizes, 2 * sizes + np.sin(sizes) / 10, 3 * sizes + 1]))
    assert imputer.transform([[30, np.nan, 91]])[0, 1] == pytest.approx(60, rel=0.1)
    assert np.isfinite(imputer.transform([[-5, np.nan, 0], [1e90, np.nan, np.nan]])).all()


def test_categories_help_and_come_back_as_such():
    truth = trees()
    hidden = np.random.default_rng(2).random(truth.shape) < 0.2
    given = truth.mask(hidden)
    filled = GapsheetImputer().fit(given[:150]).transform(given[150:])
    assert filled.dtypes.equals(truth.dtypes) and filled.index.equals(truth.index[150:])
    assert (filled[["kind", "old"]] == truth[150:][["kind", "old"]]).to_numpy()[hidden[150:, :2]].mean() > 0.85

    numbers = ["height", "girth", "rings"]
    alone = GapsheetImputer().fit(given[numbers][:150]).transform(given[numbers][150:])
    scored = truth[numbers][150:].to_numpy(), given[numbers][150:].to_numpy()
    assert error(filled[numbers].to_numpy(), *scored) < 0.9 * error(alone, *scored)


@pytest.mark.parametrize("convert", [pl.from_pandas, lambda frame: pa.table(frame.reset_index(drop=True)), np.array])
def test_other_frames_and_arrays_give_the_same(convert):
    given = trees().mask(np.random.default_rng(2).random((200, 5)) < 0.2)
    expected = GapsheetImputer().fit_transform(given)
    filled = GapsheetImputer().fit_transform(convert(given))
    assert type(filled) is type(convert(given))
    if not isinstance(filled, np.ndarray):
        assert nw.from_native(filled).schema == nw.from_native(convert(given)).schema
    cells = filled if isinstance(filled, np.ndarray) else filled.to_pandas().to_numpy(object)
    assert cells[:, :2].tolist() == expected.iloc[:, :2].to_numpy(object).tolist()
    assert cells[:, 2:].astype(float) == pytest.approx(expected.iloc[:, 2:].to_numpy(), rel=0.01)


def test_one_row_with_an_untyped_gap_and_an_unseen_level():
    imputer = GapsheetImputer().fit(trees())
    row = {"kind": None, "old": None, "height": 16.0, "girth": 300.0, "rings": 90.0}
    filled = imputer.transform(pd.DataFrame([row]))
    assert filled.iloc[0, :2].tolist() == ["oak", True] and filled.dtypes.equals(trees().dtypes)
    filled = imputer.transform(pd.DataFrame([row | {"kind": "yew", "old": True, "rings": None}]))
    assert filled.loc[0, "kind"] == "yew" and filled.loc[0, "rings"] == pytest.approx(90, abs=5)


def test_zeros_and_ones_and_listed_codes_stay_whole():
    truth = trees()
    truth = np.column_stack([truth["kind"].cat.codes * 10, truth["old"], truth.iloc[:, 2:]]).astype(float)
    filled = GapsheetImputer(categorical=[0]).fit_transform(with_gaps(truth))
    assert filled.dtype == float and set(filled[:, 0]) == {0, 10, 20} and set(filled[:, 1]) == {0, 1}


def as_arrow(frame):
    return pa.Table.from_pandas(frame, preserve_index=False)


@pytest.mark.parametrize("output", ["pandas", "polars"])
@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, as_arrow, np.array])
def test_numbers_stay_numbers_in_any_frame_that_is_asked_for(convert, output):
    given = trees(40).mask(np.eye(40, 5, dtype=bool))
    filled = nw.from_native(GapsheetImputer().set_output(transform=output).fit_transform(convert(given)))
    assert filled.implementation.value == output
    assert filled.schema.dtypes()[1:] == [nw.Boolean, nw.Float64, nw.Float64, nw.Float64]
    assert filled.row(0)[0] == trees(40)["kind"].iloc[0]


@pytest.mark.parametrize("fitted", [pd.DataFrame, pl.from_pandas, as_arrow])
def test_a_row_may_come_in_another_kind_of_frame_than_the_fit(fitted):
    imputer = GapsheetImputer().fit(fitted(trees(60)))
    row = {"kind": [None], "old": [None], "height": [16.0], "girth": [300.0], "rings": [90.0]}
    for make in (pd.DataFrame, pl.DataFrame, pa.table):
        assert nw.from_native(imputer.transform(make(row))).row(0)[:2] == ("oak", True)
    rows = pl.concat([pl.DataFrame(row)] * 2).with_columns(kind=pl.Series(["yew", None], dtype=pl.Enum(["yew"])))
    assert imputer.transform(rows)["kind"].to_list() == ["yew", "oak"]


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas, as_arrow])
@pytest.mark.parametrize(
    "times",
    [
        pd.date_range("2020-01-01", periods=40).repeat(2),
        pd.date_range("2020-01-01", periods=80, freq="12h", tz="Europe/Paris", unit="ns") + pd.Timedelta(7),
        pd.date_range("2020-01-01", periods=80).date,
        pd.to_timedelta(np.arange(80), "h"),
    ],
)
def test_times_are_quantities(times, convert):
    truth = pd.DataFrame({"time": times, "size": np.arange(80, dtype=np.float32) + 10})
    given = truth.copy()
    given.loc[50, "time"] = None
    given.loc[20, "size"] = np.nan
    given = nw.from_native(convert(given))
    filled = nw.from_native(GapsheetImputer().fit_transform(given.to_native()))
    assert filled.schema == given.schema
    assert (filled["time"][:50] == given["time"][:50]).all()
    assert given["time"][46] < filled["time"][50] < given["time"][54]
    assert filled["size"][20] == pytest.approx(30, abs=2)


def test_fifty_common_levels_are_told_apart():
    random = np.random.default_rng(0)
    state = np.arange(1000) % 50
    truth = random.normal(100, 10, 50)[state] + random.normal(size=1000)
    frame = pd.DataFrame({"state": [f"s{each}" for each in state], "pay": truth})
    filled = GapsheetImputer().fit(frame[50:]).transform(frame[:50].assign(pay=np.nan))
    assert np.abs(filled["pay"] - truth[:50]).mean() < 2


def test_a_large_table_with_categories_is_fitted_on_a_sample(monkeypatch):
    for module in ("core.library.imputer", "core.estimate.pipeline"):
        monkeypatch.setattr(f"{module}.MAX_CELLS", 20_000)
    random = np.random.default_rng(0)
    levels = random.integers(20, size=(1500, 2))
    truth = random.normal(size=20)[levels].sum(1) + random.normal(0, 0.2, 1500)
    frame = pd.DataFrame(levels, columns=["a", "b"]).astype("category")
    frame["y"] = with_gaps(truth)
    frame.loc[[3, 700], "rare"] = [500, 510]
    filled = GapsheetImputer().fit_transform(frame)
    assert np.abs(filled["y"] - truth)[frame["y"].isna()].mean() < 0.35
    assert filled["rare"].median() == pytest.approx(505, abs=20)


def test_long_ids_keep_their_digits():
    frame = pd.DataFrame({"id": np.arange(5) + 10**17 + 1, "x": [1, 2, 3, None, 5], "y": [2, 4, 6, 8, 10]})
    for ids in (frame["id"], frame["id"].astype("Int64").shift()):
        filled = GapsheetImputer().fit_transform(frame.assign(id=ids))
        assert filled["id"].equals(ids) and filled["x"][3] == pytest.approx(4, abs=0.5)


def test_text_that_a_fold_never_saw_is_kept():
    frame = pd.DataFrame({"remark": pd.array([None] * 4 + ["late"], "string"), "x": [1, 2, 3, None, 5]})
    assert GapsheetImputer().fit(frame[:4]).transform(frame)["remark"].equals(frame["remark"])


def test_a_column_that_changes_its_type_is_named():
    frame = pd.DataFrame({"day": pd.date_range("2020", periods=3), "x": [1, 2, 3]})
    imputer = GapsheetImputer().fit(frame)
    with pytest.raises(InputError, match="'x' holds 'two' in line 2"):
        imputer.transform(frame.assign(x=[1, "two", 3]))
    with pytest.raises(InputError, match="'day' was fitted as times"):
        imputer.transform(frame.assign(day="Monday"))


def test_no_name_is_made_up():
    frame = pd.DataFrame({"name": ["a", "b", None, "d", "e"], "x": [1, 2, 3, None, 5], "y": [2, 4, 6, 8, 10]})
    filled = GapsheetImputer().fit_transform(frame)
    assert filled["name"].equals(frame["name"]) and filled["x"][3] == pytest.approx(4, abs=0.5)


def test_in_a_pipeline():
    truth = measures()
    frame = pd.DataFrame(with_gaps(truth[:, 1:], 0.1), columns=list("uvwxyz"))
    pipeline = make_pipeline(GapsheetImputer(), LinearRegression()).set_output(transform="pandas")
    assert pipeline.fit(frame[:120], truth[:120, 0]).score(frame[120:], truth[120:, 0]) > 0.8
    assert pipeline[-1].feature_names_in_.tolist() == list("uvwxyz")


def test_a_column_with_no_values_is_announced():
    with pytest.warns(UserWarning, match=r"\[1\] have no values"):
        filled = GapsheetImputer().fit_transform([[1, None, 2], [2, None, 4], [3, None, None]])
    assert filled[:, 1].tolist() == [0, 0, 0] and np.isfinite(filled).all()


@pytest.mark.parametrize(
    ("columns", "categorical", "message"),
    [
        ({"x": ["1.5", "2.5", "?", "4.1"]}, None, "'x' is mostly numbers, but holds text such as '\\?'"),
        ({"x": [1, 2, np.inf, 4]}, None, "'x' holds 'inf' in line 3"),
        ({"x": [[1], [2], [3], [4]]}, None, "'x' holds lists"),
        ({"x": [1, 2, 3, 4]}, ["z"], "lists 'z', which is no column"),
    ],
)
def test_refusals_name_the_column(columns, categorical, message):
    with pytest.raises(InputError, match=message):
        GapsheetImputer(categorical).fit(pd.DataFrame(columns | {"y": [1, 2, 3, 5]}))


def test_scikit_learn_stays_optional():
    script = """
import sys
sys.modules["sklearn"] = None
from core import *
print(complete([[1, 2], [2, None], [3, 6]]).estimated.sum())
from core import GapsheetImputer
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert done.stdout == "1\n" and "GapsheetImputer needs scikit-learn" in done.stderr
