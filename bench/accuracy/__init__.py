"""Hide cells of real tables; measure error, cover and time beside the Python peers that are installed.

    python -m bench.accuracy [FOLDER] [--methods auto,sklearn-iterative] [--only PREFIX]

The tables are those that come with statsmodels, or else the CSV files in FOLDER, which have labels in their first row
and column, and empty cells for gaps. Everything runs on one thread, and times are CPU times.
"""

import argparse
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from bench.accuracy.peers import PEERS, has_mixed_units, installed
from bench.accuracy.tables import read_csv, statsmodels_tables
from core import complete
from core.estimate import METHODS, warm_up
from core.estimate.numerics.arrays import positive_sd


class Score(NamedTuple):
    error: float  # Mean absolute, in each column's standard deviation where units differ.
    cover: float  # The share of hidden values inside their 90% range; NaN for a method without ranges.
    milliseconds: float


def hidings(known):
    """Masks of a fifth of the cells, half of them, and a run in each row. A row keeps one value and a column two."""
    random = np.random.default_rng(0)
    height, width = known.shape
    draw = random.random(known.shape)
    start = random.integers(-width // 4, width, (height, 1))
    run = (start <= np.arange(width)) & (np.arange(width) < start + random.random((height, 1)) * 0.6 * width)
    order = np.where(known, random.random(known.shape), np.inf)
    kept = (order == order.min(1, keepdims=True)) | (order <= np.sort(order, 0)[min(1, height - 1)])
    for wanted in (draw < 0.2, draw < 0.5, run):
        if (hidden := wanted & known & ~kept).any():
            yield hidden


def score(method, table):
    """One method on one table, over the three ways of hiding cells."""
    truth = table.values
    unit = positive_sd(truth) if has_mixed_units(truth) else 1
    scores = []
    for hidden in hidings(~np.isnan(truth)):
        given = np.where(hidden, np.nan, truth)
        cover = np.nan
        start = time.process_time()
        if method in PEERS:
            values = PEERS[method](given)
        else:
            result = complete(given, table.rows, table.columns, method)
            values = result.values
            cover = ((result.low <= truth) & (truth <= result.high))[hidden].mean()
        milliseconds = 1000 * (time.process_time() - start)
        scores.append([(np.abs(values - truth) / unit)[hidden].mean(), cover, milliseconds])
    errors, covers, times = np.transpose(scores)
    return Score(geometric_mean(errors), covers.mean(), float(np.median(times)))


def geometric_mean(values):
    return float(np.exp(np.log(values + 1e-300).mean()))


def summarise(methods, results):
    """`results` holds a Score for each table and method."""
    errors, covers, times = np.transpose(results)
    print(f"\n{'':18}{'ratio':>8}{'first wins':>12}{'cover':>8}{'worst':>8}{'median ms':>11}{'slowest ms':>12}")
    for method, error, cover, ms in zip(methods, errors, covers, times, strict=True):
        wins = f"{(errors[0] < error).sum()} of {len(error)}"
        ratio = geometric_mean(errors[0] / error)
        print(
            f"{method:18}{ratio:8.3f}{wins:>12}{cover.mean():8.3f}{cover.min():8.3f}{np.median(ms):11.0f}{ms.max():12.0f}"
        )
    if len(methods) > 1:
        hindsight = errors[0] / errors[1:].min(0)
        print(f"Over whichever other method did best on each table: {geometric_mean(hindsight):.3f}", end="; ")
        print(f"on the worst table: {hindsight.max():.3f}; wins: {(hindsight < 1).sum()} of {len(hindsight)}")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--methods", default=",".join(["auto", *PEERS]), help=", ".join([*METHODS, *PEERS]))
    parser.add_argument("--only", default="", help="tables whose name starts with this")
    options = parser.parse_args(arguments)
    methods = options.methods.split(",")
    if unknown := set(methods) - {*METHODS, *PEERS}:
        parser.error(f"no such method: {', '.join(unknown)}")
    methods = [method for method in methods if method in METHODS or installed(method)]
    if options.folder:
        tables = {path.stem: read_csv(path) for path in sorted(options.folder.glob(f"{options.only}*.csv"))}
    else:
        tables = {name: table for name, table in statsmodels_tables().items() if name.startswith(options.only)}
    if not (methods and tables):
        parser.error("there is no table to read, or no method to run")

    for method in set(methods) & set(METHODS):
        warm_up(method)  # Imports are no part of a fit.
    print(f"A ratio is the error of {methods[0]} over a method's. Each is followed by that method's milliseconds.")
    print(f"{'':46}", *(f"{method:>18}" for method in methods))
    results = []
    with threadpool_limits(1):
        for name, table in tables.items():
            scores = [score(method, table) for method in methods]
            results.append(scores)
            shape = "{} x {}".format(*table.values.shape)
            figures = (f"{scores[0].error / found.error:10.2f}{found.milliseconds:8.0f}" for found in scores)
            print(f"{name[:36]:36}{shape:>10}", *figures, flush=True)
    summarise(methods, results)
