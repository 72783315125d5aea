"""Rows that are estimated with no refit, beside a refit. Everything runs on one thread, and times are CPU times.

python -m bench.fold_in times
python -m bench.fold_in newcomers [FOLDER]   CSV files of user, item, rating; generated ratings are always included
python -m bench.fold_in edits [FOLDER]       CSV tables as for bench.accuracy; generated ratings likewise
"""

import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bench import ratings_generated
from bench.accuracy import geometric_mean
from bench.accuracy.tables import read_csv, statsmodels_tables
from core import fit
from core.estimate import Model, Settings, estimate
from core.estimate.foldin.prepare import with_row_model
from core.estimate.numerics.arrays import positive_sd
from core.library.reading.inputs import read_table

ALL = 10**9
EDITS = ("fill", "change", "clear")
FOLDER = click.argument("folder", required=False, type=click.Path(exists=True, file_okay=False, path_type=Path))


class Score(NamedTuple):
    ratio: float  # The RMSE over a refit's
    cover: float


def newcomers(users, items, stars, counts=(1, 5, 20, ALL), folds=3, **settings):
    """A score for each number of ratings given. A tenth of the people are new, and 30% of theirs are asked."""
    random = np.random.default_rng(0)
    lines = pd.DataFrame({"user": users, "item": items, "stars": stars}).sample(frac=1, random_state=0)
    lines["group"] = random.permutation(len(lines))[pd.factorize(lines["user"])[0]] % 10
    lines["is_asked"] = random.random(len(lines)) < 0.3
    found = defaultdict(list)
    for fold in range(folds):
        old = lines[lines["group"] != fold]
        new = lines[(lines["group"] == fold) & lines["item"].isin(old["item"])]
        offered = new[~new["is_asked"]]
        asked = new[new["is_asked"] & new["user"].isin(offered["user"])]
        model = fit(old["user"], old["item"], old["stars"], **settings)
        for count in counts:
            given = offered.groupby("user").head(count)
            both = pd.concat([old, given])
            refit = fit(both["user"], both["item"], both["stars"], **settings)
            ratings = {user: own.set_index("item")["stars"] for user, own in given.groupby("user")}
            for user, own in asked.groupby("user"):
                ours = model.predict_for(ratings[user], own["item"])
                theirs = refit.predict(user, own["item"]).values
                found[count].append([own["stars"], theirs, ours.values, ours.low, ours.high])
    scores = []
    for count in counts:
        truth, theirs, values, low, high = np.hstack(found[count])
        ratio = np.sqrt(np.mean((values - truth) ** 2) / np.mean((theirs - truth) ** 2))
        scores.append(Score(ratio, np.mean((low <= truth) & (truth <= high))))
    return scores


def corner(users, items, stars):
    """The 80 most rated items, and 450 people who rated six or more of them. That takes the dense path."""
    kept = items.isin(items.value_counts().index[:80])
    counts = users[kept].value_counts(sort=False)
    kept &= users.isin(counts.index[counts >= 6][:450])
    return users[kept], items[kept], stars[kept]


def edits(truth, rows=None, columns=None, hidden=0.3, repeats=3):
    """How far provisional estimates lie from the next fit's, over how far the stale ones do."""
    random = np.random.default_rng(0)
    table = np.where(random.random(truth.shape) < hidden, np.nan, truth)
    observations = read_table(table, rows, columns)
    model = estimate(observations, Settings())
    order = observations.columns.given
    unit = positive_sd(truth)[0, order] if model.structure.mixed_units else 1
    known = ~np.isnan(table)
    fillable = ~known & ~np.isnan(truth)
    distances = np.zeros(2)
    for kind in EDITS * repeats:
        row = random.choice(np.flatnonzero((fillable.sum(1) > 1) & (known.sum(1) > 1)))
        column = random.choice(np.flatnonzero((fillable if kind == "fill" else known)[row]))
        halfway = (truth[row, column] + random.choice(truth[~np.isnan(truth[:, column]), column])) / 2
        edited = table.copy()
        edited[row, column] = {"fill": truth[row, column], "change": halfway, "clear": np.nan}[kind]
        cells = observations.rows.codes[row], np.arange(len(order))
        target = estimate(read_table(edited, rows, columns), Settings()).predict(*cells).values
        folded = model.fold_in(edited[[row]][:, order], [cells[0]], table[[row]][:, order])
        guesses = np.array([folded.values[0], model.predict(*cells).values])
        differences = np.abs(guesses - target) / unit
        distances += differences[:, ~np.isnan(differences).any(0)].sum(1)
    return distances[0] / distances[1]


def milliseconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return 1000 * (time.process_time() - start)


def first_and_usual(function, *arguments):
    times = [milliseconds(function, *arguments) for _ in range(10)]
    return f"{times[0]:.1f} ms at first, then {np.median(times[1:]):.1f}"


@click.group(help=__doc__)
@click.pass_context
def main(context):
    context.with_resource(threadpool_limits(1))


@main.command()
def times():
    """One row's time, and what folding in adds to a fit."""
    import core.estimate.gibbs.fit  # noqa: F401  Imports are not timed.

    tables = {
        "48 x 40": ratings_generated.pay(48, 40, 1300),
        "1000 x 150": ratings_generated.pay(1000, 150, 100_000),
        "A million ratings of 10,000 items": ratings_generated.ratings(7000, 10_000, 1_000_000),
    }
    for name, (rows, columns, values) in tables.items():
        start = time.process_time()
        fitted = fit(rows, columns, values)
        whole = 1000 * (time.process_time() - start)
        model, observations = fitted._model, fitted._observations
        bare = replace(model, learned_rows=None, **({"row_prior": None} if model.is_sparse else {}))
        added = min(milliseconds(with_row_model, bare, observations) for _ in range(3))
        print(f"{name}: {added:.1f} ms of a fit's {whole:.0f}, and {1 - bare.size / model.size:.1%} of the model")
        before = np.full((1, observations.shape[1]), np.nan)
        own = observations.row_codes == 0
        before[0, observations.column_codes[own]] = observations.values[own]
        edited = before.copy()
        edited[0, observations.column_codes[0]] = np.nan
        print("  an edited row:", first_and_usual(Model.from_bytes(model.to_bytes()).fold_in, edited, [0], before))
        ratings = dict(zip(columns[rows == 0].tolist(), values[rows == 0], strict=True))
        print("  recommend_for:", first_and_usual(fitted.recommend_for, ratings), flush=True)


@main.command("newcomers")
@FOLDER
@click.option("--folds", default=3)
def newcomers_command(folder, folds):
    """The RMSE of `predict_for` over a refit's, and the share of ratings that its ranges hold."""
    sets = {"generated": tuple(map(pd.Series, ratings_generated.ratings(3000, 1500, 150_000)))}
    for path in sorted(folder.glob("*.csv")) if folder else ():
        sets[path.stem] = tuple(column for _, column in pd.read_csv(path).iloc[:, :3].items())
    print(f"{'Ratings given':32}", *(f"{count:>14}" for count in (1, 5, 20, "all")))
    for name, ratings in sets.items():
        for label, cells in ((name, ratings), (f"{name}, corner", corner(*ratings))):
            scores = newcomers(*cells, folds=folds)
            print(f"{label:32}", *(f"{score.ratio:8.3f}{score.cover:6.0%}" for score in scores), flush=True)


@main.command("edits")
@FOLDER
def edits_command(folder):
    """After a cell is filled, changed or cleared: the distance to the next fit, over that of the stale estimates."""
    tables = {path.stem: read_csv(path) for path in sorted(folder.glob("*.csv"))} if folder else statsmodels_tables()
    ratios = []
    for name, table in tables.items():
        if table.values.shape[1] > 3:
            ratios.append(edits(*table))
            print(f"{name:40}{ratios[-1]:6.2f}", flush=True)
    print(
        f"Geometric mean {geometric_mean(np.array(ratios)):.2f}; closer on {np.less(ratios, 1).sum()} of {len(ratios)}"
    )
    users, items, stars = ratings_generated.ratings(2000, 500, 50_000)
    table = np.full((2000, 500), np.nan)
    table[users, items] = stars
    print(f"{'Generated ratings':40}{edits(table, hidden=0.2):6.2f}")


if __name__ == "__main__":
    main()
