import pickle
import subprocess
import sys
from dataclasses import asdict

import numpy as np
import pytest

from core import InputError
from core.estimate import METHODS, Model, Settings, estimate
from tests.estimate.tables import every_cell, observe_table
from tests.support import ROOT


@pytest.fixture
def observations(salaries):
    truth, table = salaries(10, 6, 0.15)
    table[4, 2] = 10 * truth[4, 2]
    table = np.vstack([np.nansum(table, 0), table])
    return observe_table(table, ["Total", *"abcdefghij"])


@pytest.mark.parametrize("store", [lambda m: Model.from_bytes(m.to_bytes()), lambda m: pickle.loads(pickle.dumps(m))])
def test_a_model_survives_storage(observations, store):
    model = estimate(observations, Settings())
    copy = store(model)
    np.testing.assert_equal(asdict(copy), asdict(model))
    assert (type(copy.notes), type(copy.bounds)) == (tuple, tuple)


def test_a_model_names_its_totals_and_suspects(observations, salaries):
    model = estimate(observations, Settings())
    assert np.flatnonzero(model.total_rows).tolist() == [0]
    assert model.suspects.tolist() == [[5, 2]]
    assert model.implied[0] == pytest.approx(salaries(10, 6)[0][4, 2], rel=0.2)


@pytest.mark.parametrize("method", METHODS)
def test_progress_only_rises(observations, method):
    seen = []
    estimate(observations, Settings(method), seen.append)
    assert len(seen) > 10
    assert np.diff(seen).min() > -1e-9
    assert (seen[0], seen[-1]) == (0, 1)


@pytest.mark.parametrize("method", METHODS)
def test_the_progress_callback_can_cancel_a_fit(observations, method):
    def progress(fraction):
        if 0.3 < fraction < 1:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        estimate(observations, Settings(method), progress)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"method": "magic"}, "no method 'magic'"),
        ({"rank": 0}, "rank"),
        ({"rank": 2.5}, "rank"),
        ({"steps": 10**9}, "steps"),
        ({"effort": 11}, "effort"),
        ({"rate": np.nan}, "rate"),
        ({"lower": "0"}, "bound must be a number"),
        ({"upper": np.nan}, "bound must be a number"),
        ({"lower": 5, "upper": 1}, "below the upper"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, cause):
    with pytest.raises(InputError, match=cause):
        Settings(**settings)


def test_warming_up_loads_all_that_a_default_fit_needs():
    script = """
import sys
from core import complete
from core.estimate import warm_up
warm_up()
loaded = set(sys.modules)
complete([[1, 2, 4], [3, None, 5], [2, 3, 4], [5, 6, None]])
assert not {name for name in set(sys.modules) - loaded if name.startswith("core.estimate")}
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


@pytest.mark.parametrize("sparse", [False, True], ids=["dense", "sparse"])
@pytest.mark.parametrize("method", METHODS)
def test_a_model_holds_no_entered_value(salaries, method, sparse):
    """A sheet shows its last model until the next is ready, by which time a value may have been deleted."""
    table = salaries(30, 8)[1] + np.random.default_rng(1).random((30, 8))
    table = np.column_stack([table, np.nansum(table, 1)])
    observations = observe_table(table, columns=[*map(str, range(2001, 2009)), "Total"])
    known = ~np.isnan(table)
    stored = estimate(observations, Settings(method, steps=10, effort=1), sparse=sparse).to_bytes()
    assert not [value for value in table[known] if value.tobytes() in stored or str(value).encode() in stored]

    model = Model.from_bytes(stored)
    found = model.predict(*every_cell(observations))
    assert np.array_equal(np.isnan([found.values, found.low, found.high]), [known] * 3)
    assert not found.reason[known].any()
    assert np.array_equal(model.complete(observations, *every_cell(observations)).values[known], table[known])


def test_torch_scipy_and_pandas_load_only_when_needed():
    script = """
import sys, core
core.complete([[1, 2], [3, None]])
assert not {"torch", "scipy", "pandas"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0
