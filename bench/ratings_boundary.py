"""The dense and the sparse path of `auto` on the same tables, at the sizes where one gives way to the other.

python -m bench.ratings_boundary FOLDER, with ratings files as for bench.ratings.
"""

import time
from pathlib import Path

import click
import numpy as np
import pandas as pd

from bench import ratings_generated
from bench.ratings import split
from core.estimate import MAX_CELLS, Problem, Settings
from core.estimate.pipeline import estimate_dense, one_blas_thread
from core.estimate.sparse.choice import RATINGS_CELLS
from core.estimate.sparse.pipeline import estimate_sparse

GENERATED = [
    (ratings_generated.pay, 4000, 0.05),
    (ratings_generated.pay, 2000, 0.01),
    (ratings_generated.panel, 20_000, 0.7),
    (ratings_generated.panel, 4000, 0.1),
    (ratings_generated.measures, 50_000, 0.6),
]


def corner(path):
    """The fullest users and items of a ratings file, in about its proportions, with RATINGS_CELLS cells in all."""
    users, items, values = (column for _, column in pd.read_csv(path).iloc[:, :3].items())
    width = min(round(np.sqrt(RATINGS_CELLS * items.nunique() / users.nunique())), items.nunique())
    height = RATINGS_CELLS // width
    kept = users.isin(users.value_counts().index[:height]) & items.isin(items.value_counts().index[:width])
    return pd.factorize(users[kept])[0], pd.factorize(items[kept])[0], values[kept].to_numpy(float)


def compare(name, rows, columns, values, column_word="item"):
    """Ratings are judged by their root mean square error, and amounts by their mean relative error."""
    cells = split(rows, columns, values)
    labels = (
        tuple(f"{word} {k}" for k in range(index.max() + 1)) for word, index in (("row", rows), (column_word, columns))
    )
    problem, truth = Problem(*labels, cells["rows"], cells["columns"], cells["values"]), cells["truth"]
    # A measure can lie next to 0, so its column gives the size.
    size = pd.Series(values).groupby(columns).transform("median") if name == "measures" else values
    unit = split(rows, columns, np.asarray(size))["truth"]
    line, errors = f"{name:24}{len(problem.rows):7,} x{len(problem.columns):6,}{len(values):10,} values", []
    for path in (estimate_dense, estimate_sparse):
        start = time.process_time()
        with one_blas_thread():
            found = path(problem, Settings(), lambda fraction: None).predict(
                cells["asked_rows"], cells["asked_columns"]
            )
        misses = np.abs(found.values - truth)
        errors.append(np.mean(misses / unit) if hasattr(ratings_generated, name) else np.sqrt(np.mean(misses**2)))
        line += f"{time.process_time() - start:6.1f} s {np.mean((found.low <= truth) & (truth <= found.high)):6.1%}"
    print(f"{line}  sparse error over dense {errors[1] / errors[0]:.3f}", flush=True)


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder):
    print("Time and cover of the dense path, then of the sparse one")
    for path in sorted(folder.glob("*.csv")):
        compare(path.stem, *corner(path))
    for make, height, density in GENERATED:
        cells = make(height, MAX_CELLS // height, int(density * MAX_CELLS))
        compare(make.__name__, *cells, "week" if make is ratings_generated.panel else "item")


if __name__ == "__main__":
    main()
