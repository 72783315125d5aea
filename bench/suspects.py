"""Slip one decimal point at a time, and see whether the value is among the first three suspects.

    python -m bench.suspects [FOLDER] [--only PREFIX,PREFIX] [--slips 100]

The tables are the built-in examples and generated tables of pay, exam marks and ratings; or else the CSV files in
FOLDER, which have labels in their first row and column. Slips alternate between ten times too large and too small.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from core import InputError, sheets
from core.estimate import Settings, estimate
from core.formats import read_text
from core.library.reading.inputs import read_table

EXAMPLES = Path(__file__).parents[1] / "web/routes/examples"
TABLES_A_KIND = 20


def pay(random, shape):
    logs = random.normal(0, 0.2, (shape[0], 1)) + random.normal(0, 0.3, shape[1])
    return np.round(50_000 * np.exp(logs + random.uniform(0.04, 0.22) * random.standard_t(5, shape)), -2)


def exam(random, shape):
    marks = random.normal(random.uniform(50, 75), 12, (shape[0], 1)) + random.normal(0, 7, shape[1])
    return np.round(marks + random.normal(0, random.uniform(5, 14), shape)).clip(0, 100)


def ratings(random, shape):
    top = random.choice([5, 5, 10])
    liking = random.normal(0.7, 0.1, (shape[0], 1)) + random.normal(0, 0.1, shape[1])
    return np.round(top * (liking + random.normal(0, random.uniform(0.1, 0.2), shape))).clip(1, top)


def generated():
    """From 8 x 4 to 80 x 20, with a tenth to a half of the cells missing."""
    random = np.random.default_rng(0)
    for kind in (pay, exam, ratings):
        for _ in range(TABLES_A_KIND):
            shape = tuple(np.exp(random.uniform(np.log([8, 4]), np.log([81, 21]))).astype(int))
            values = kind(random, shape)
            values[random.random(shape) < random.uniform(0.1, 0.5)] = np.nan
            yield f"generated {kind.__name__}", read_table(values, None, None)


def in_folder(folder, prefixes=("",)):
    """Each file as the page reads it. Records have a test of their own, and are skipped."""
    for path in sorted(folder.glob("*.csv")):
        if path.name.startswith(prefixes):
            try:
                table = sheets.Table.from_source(read_text(path.read_text(encoding="utf-8-sig")))
            except InputError as error:
                print(f"Skipped {path.name}: {error}")
                continue
            observations = sheets.Task.of(table).observations
            if observations.records is None:
                yield path.stem, observations


def measure(observations, slips):
    """Slips among the first three suspects, slips made, untouched cells flagged beside them, and untouched cells."""
    chosen = np.random.default_rng(0).permutation(np.flatnonzero(observations.values))
    factors = np.resize([10, 0.1], len(chosen))
    trials = [*zip(chosen, factors, strict=True), *zip(chosen, 1 / factors, strict=True)][:slips]
    counts = np.zeros(4, int)
    for index, factor in trials:
        values = observations.values.copy()
        values[index] = float(f"{values[index] * factor:.12g}")
        # Every method has the same suspects, so the quickest will do.
        found = estimate(replace(observations, values=values), Settings("average")).suspects.tolist()
        cell = [observations.row_codes[index], observations.column_codes[index]]
        counts += cell in found[:3], 1, len(found) - (cell in found), len(values) - 1
    return counts


def show(name, counts):
    caught, made, flagged, untouched = counts
    print(f"{name:36}{f'{caught} of {made}':>14}{caught / made:9.1%}{flagged / untouched:20.3%}", flush=True)


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--only", default="", help="the files in FOLDER whose names start with one of these")
    parser.add_argument("--slips", type=int, default=100, help="in each table")
    options = parser.parse_args(arguments)
    if options.folder:
        tables = list(in_folder(options.folder, tuple(options.only.split(","))))
    else:
        tables = [*in_folder(EXAMPLES), *generated()]
    if not tables or options.slips < 1:
        parser.error("there is no table to read, or no slip to make")
    totals = defaultdict(int)
    for name, observations in tables:
        totals[name] += measure(observations, options.slips)
    print(f"{'':36}{'In the first three':>23}{'Untouched flagged':>20}")
    for name, counts in totals.items():
        show(name, counts)
    show("All (targets: 97%, 0.2%)", sum(totals.values()))


if __name__ == "__main__":
    main()
