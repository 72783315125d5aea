"""`fit` as a recommender."""

import re
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import torch

from bench import ratings_generated
from bench.ratings import ours, split
from core import fit
from core.estimate import METHODS, Settings, estimate
from core.estimate.insights import Insights, top
from tests.estimate.tables import numbered, observe
from tests.support import ROOT


@pytest.fixture(scope="module")
def ratings():
    return ratings_generated.ratings(3000, 1000, 60_000)


@pytest.fixture(scope="module")
def model(ratings):
    return fit(*ratings, effort=2)


def observed(rows, columns, values):
    return observe(numbered("", rows.max() + 1), numbered("", columns.max() + 1), rows, columns, values)


def test_auto_beats_the_other_methods_and_every_range_holds(ratings):
    found = {method: ours(split(*ratings), method=method, steps=40) for method in METHODS}
    assert min(found, key=lambda method: found[method]["rmse"]) == "auto"
    assert all(0.88 < figures["cover"] < 0.93 for figures in found.values())


def test_a_row_gets_its_unrated_columns_from_high_to_low(ratings, model):
    rows, columns, _ = ratings
    best, counts = model.recommend(5, 2000), np.bincount(columns)
    assert sorted(best) == np.setdiff1d(columns, columns[rows == 5]).tolist()
    scarce = counts[best] < 3
    assert scarce.any()
    assert np.array_equal(scarce, np.sort(scarce))
    assert all(np.diff(model.predict(5, best).values[part]).max() <= 1e-12 for part in (scarce, ~scarce))
    assert model.recommend(5, 10) == best[:10]


@pytest.mark.parametrize("method", METHODS)
def test_one_lucky_rating_tops_no_list(ratings, method):
    observations = observed(*(np.append(old, new) for old, new in zip(ratings, (0, 1000, 5), strict=True)))
    best = top(estimate(observations, Settings(method, steps=20, effort=1)), np.unique(ratings[0]), 10)
    assert 0 <= best.min() <= best.max() < 1000


def test_the_order_of_the_ratings_and_the_type_of_their_container_change_nothing(ratings, model):
    order = np.random.default_rng(1).permutation(len(ratings[0]))
    shuffled = fit(ratings[0][order].tolist(), pd.Series(ratings[1][order], dtype=object), ratings[2][order], effort=2)
    found = [each.predict(7, model.columns).to_frame() for each in (shuffled, model)]
    pd.testing.assert_frame_equal(*found, check_exact=True)


def test_numbered_users_are_no_sequence_and_a_stray_rating_is_a_suspect(ratings):
    rows, columns, values = ratings
    model = estimate(observed(rows, columns, np.append(55, values[1:])), Settings(effort=1))
    assert model.bounds == (1, 5)
    assert model.suspects.tolist() == [[rows[0], columns[0]]]
    assert not model.predict(np.bincount(rows).argmax(), np.flatnonzero(np.bincount(columns) > 2)).reason.any()


def test_similar_lines_share_a_taste_and_effects_are_in_stars():
    random = np.random.default_rng(0)
    rows, columns = np.nonzero(random.random((2000, 200)) < np.where(np.arange(200) < 190, 0.15, 0.001))
    stars = 2.7 + (columns < 50) + np.where(rows % 2 == columns % 2, 1, -1) + random.normal(0, 0.5, len(rows))
    observations = observed(rows, columns, stars.round().clip(1, 5))
    model = estimate(observations, Settings(effort=2))
    insights = Insights(observations, model)
    assert model.is_sparse
    alike = insights.similar("columns", 0, 20)
    assert len(alike) == 20
    assert ((alike % 2 == 0) & (alike > 0) & (alike < 190)).all()
    assert (insights.similar("rows", 1, 20) % 2 == 1).all()
    level, _, column_effects = model.line_effects()
    assert column_effects[:50].mean() - column_effects[50:190].mean() == pytest.approx(1, abs=0.1)
    assert level == pytest.approx(2.95, abs=0.1)


@pytest.mark.parametrize("method", METHODS)
def test_nothing_is_rows_times_columns(method):
    observations = observed(*ratings_generated.ratings(30_000, 20_000, 60_000))
    tracemalloc.start()
    model = estimate(observations, Settings(method, steps=3, effort=1))
    top(model, np.arange(500), 5)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000 * 20_000 / 4


@pytest.mark.parametrize("method", METHODS)
def test_the_callers_torch_and_numpy_are_left_as_found_and_change_nothing(ratings, method):
    def estimates():
        return fit(*ratings, method, steps=5, effort=1).predict(1, ratings[1][:50]).values

    usual, threads = estimates(), torch.get_num_threads()
    try:
        torch.set_num_threads(3)
        torch.set_default_dtype(torch.float64)
        states = torch.get_rng_state().numpy(), np.random.get_state()
        with torch.inference_mode():
            assert np.array_equal(estimates(), usual)
        assert (torch.get_num_threads(), torch.get_default_dtype()) == (3, torch.float64)
        np.testing.assert_equal((torch.get_rng_state().numpy(), np.random.get_state()), states)
    finally:
        torch.set_num_threads(threads)
        torch.set_default_dtype(torch.float32)


def test_a_stored_model_is_read_without_torch_or_scipy(ratings):
    script = """
import sys
from core.estimate import Model, insights
model = Model.from_bytes(sys.stdin.buffer.read())
assert model.is_sparse and 1 <= model.predict(0, insights.top(model, [0], 1)).values.item() <= 5
assert not {"torch", "scipy"} & set(sys.modules)
"""
    stored = estimate(observed(*ratings), Settings(effort=1)).to_bytes()
    assert subprocess.run([sys.executable, "-c", script], input=stored, cwd=ROOT).returncode == 0


@pytest.mark.parametrize(("name", "rmse"), [("insteval", 1.19), ("movielens_latest_small", 0.80)])
def test_real_ratings(name, rmse):
    path = ROOT.parent / "shared" / "ratings" / f"{name}.csv"
    if not path.exists():
        pytest.skip("The ratings files are not here.")
    found = ours(split(*(column.to_numpy() for _, column in pd.read_csv(path).items())))
    assert found["rmse"] < rmse
    assert 0.88 < found["cover"] < 0.93


def test_the_manuals_examples_run():
    code = "".join(re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "recommender.md").read_text("utf-8"), re.DOTALL))
    names = {}
    exec(code.replace("from gapsheet.core ", "from core "), names)
    assert names["small"].recommend("u4", 2) == ["C", "B"]
