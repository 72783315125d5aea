"""Recommendations for someone who was not in the fit."""

import numpy as np
import pandas as pd
import pytest

from bench import fold_in, ratings_generated
from core import InputError, fit


@pytest.fixture(scope="module", params=[(150, 40, 2500), (1000, 300, 25_000)], ids=["dense", "sparse"])
def ratings(request):
    return ratings_generated.ratings(*request.param)


@pytest.fixture(scope="module")
def model(ratings):
    users, items, stars = ratings
    return fit(users, [f"film {item}" for item in items], stars, effort=2)


def test_the_error_is_close_to_a_refits_and_the_ranges_hold(ratings):
    (found,) = fold_in.newcomers(*ratings, counts=[5], folds=1, effort=2)
    assert found.ratio < 1.03
    assert 0.8 < found.cover < 0.97


def test_the_list_follows_the_estimates_and_leaves_out_what_was_rated(model):
    rated = dict.fromkeys(model.recommend_for({}, 3), 2)
    picks = model.recommend_for(rated, 5)
    assert len(picks) == 5
    assert (np.diff(model.predict_for(rated, picks).values) <= 0).all()
    assert set(model.recommend_for(rated, 10**9)) == set(model.columns) - set(rated)
    assert model.recommend_for(rated, 0) == []


def test_every_item_is_estimated_and_a_given_rating_comes_back(model):
    frame = model.predict_for(pd.Series({"film 3": 5})).to_frame().set_index("column")
    assert frame.index.tolist() == model.columns
    assert frame.loc["film 3", ["value", "low", "high"]].tolist() == [5, 5, 5]
    assert frame["low"].min() >= 1
    assert frame["high"].max() <= 5
    assert (model.predict_for({"film 3": 5}).values > model.predict_for({"film 3": 1}).values).mean() > 0.9


@pytest.mark.parametrize("method", ["auto", "average"])
def test_with_no_ratings_three_high_marks_do_not_beat_a_favourite(ratings, method):
    users, items, stars = ratings
    model = fit([*users, 0, 1, 2], [*items, -1, -1, -1], [*stars, 5, 5, 5], method, effort=1)
    picks = model.recommend_for({}, 3)
    assert -1 not in picks
    assert stars[np.isin(items, picks)].mean() > stars.mean() + 0.3


@pytest.mark.parametrize(
    "given",
    [
        {"film 1": "5", "film 2": " 1.0 ", "film 3": ""},
        {"film 2": np.int8(1), "film 1": 5.0, "film 3": None, "film 4": np.nan, "film 5": pd.NA},
        pd.Series([5, 1, None], ["film 1", "film 2", "film 3"], "Int64"),
        pd.Series([5, 1, 5], ["film 1", "film 2", "film 1"]),
    ],
)
def test_ratings_come_in_any_form(model, given):
    clean = {"film 1": 5, "film 2": 1}
    np.testing.assert_array_equal(model.predict_for(given).values, model.predict_for(clean).values)
    assert model.recommend_for(given) == model.recommend_for(clean)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"film 1": 4, "no film": 3}, "no column labelled 'no film'"),
        ({"film 1": "great"}, "'film 1' is 'great'"),
        ({"film 1": "<3"}, "finite number"),
        ({"film 1": 3, "film 2": -np.inf}, "'film 2' is -inf"),
        ({"film 1": [4, 5]}, "one number"),
        ({"film 1": 8}, "from 1 to 5"),
        ({"film 1": 0}, "from 1 to 5"),
        (pd.Series([4, 2], ["film 1", "film 1"]), "also given another"),
        (["film 1"], "dict or a pandas Series"),
        (pd.DataFrame({"film 1": [4]}), "not a pandas DataFrame"),
    ],
)
def test_ratings_that_cannot_be_used_are_refused_by_name(model, given, message):
    with pytest.raises(InputError, match=message):
        model.recommend_for(given)


@pytest.mark.parametrize("n", [-1, 2.5, "3", None])
def test_the_length_must_be_a_count(model, n):
    with pytest.raises(InputError, match="number of recommendations"):
        model.recommend_for({}, n)
