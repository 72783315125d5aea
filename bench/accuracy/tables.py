"""The tables that accuracy is measured on: a folder of CSV files, or the data sets that come with statsmodels.

No statsmodels table played any part in designing or tuning the estimator, and the rule below was fixed before any of
them was scored. Keep it so: choose nothing by these scores, or they stop measuring anything.
"""

import csv
import pkgutil
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import numpy as np

FEWEST_COLUMNS = 3
MOST_ROWS = 500


class LabelledTable(NamedTuple):
    values: np.ndarray  # (rows, columns), NaN for gaps
    rows: list[str] | None
    columns: list[str]


def read_csv(path):
    """A file with labels in its first row and column, and empty cells for gaps."""
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        header, *lines = csv.reader(file)
    values = np.array([[float(cell) if cell else np.nan for cell in line[1:]] for line in lines])
    return LabelledTable(values, [line[0] for line in lines], header[1:])


def statsmodels_tables():
    """By name, every data set that has three or more columns of values, as it comes, cut to its first 500 rows.

    A row's label is its index where it has one, its text columns, and any column named year or quarter.
    """
    package = import_module("statsmodels.datasets")
    tables = {}
    for module in pkgutil.iter_modules(package.__path__):
        if module.ispkg and module.name != "tests":
            frame = import_module(f"{package.__name__}.{module.name}").load_pandas().data
            table = _labelled(frame.head(MOST_ROWS))
            if len(table.columns) >= FEWEST_COLUMNS:
                tables[module.name] = table
    return tables


def _labelled(frame):
    times = [name for name in frame if str(name).lower() in ("year", "quarter")]
    values = frame.select_dtypes("number").drop(columns=times).dropna(how="all").dropna(how="all", axis=1)
    labels = frame.select_dtypes(exclude="number").join(frame[times].astype(int)).loc[values.index]
    if labels.index.dtype.kind != "i":
        labels = labels.reset_index()
    rows = [" | ".join(row) for row in labels.astype(str).to_numpy()] if labels.shape[1] else None
    return LabelledTable(values.to_numpy(float), rows, [str(name) for name in values])
