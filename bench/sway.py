"""How often `sway` finds the value that moves an estimate most: python -m bench.sway FOLDER [--only PREFIX,PREFIX]

FOLDER holds CSV files with labels in the first row and column. Half of each table is hidden, and the truth comes from a
refit without each of the other values in turn. Tables with more values than `--most` are passed over.
"""

import argparse
import time
import zlib
from pathlib import Path

import numpy as np

from bench.accuracy.tables import LabelledTable, read_csv
from bench.insights import half_of
from core import complete

GAPS = 10
REFITS = {"default": None, "8 refits": 8, "1 refit": 1, "no refit": 0}


def measure(table: LabelledTable, given: np.ndarray, random: np.random.Generator) -> list[float]:
    """For each of REFITS, the named cell's true move as a share of the largest; then the default's seconds."""
    result = complete(given, table.rows, table.columns)
    gaps = random.permutation(np.argwhere(result.estimated))[:GAPS]
    moves = np.zeros((*given.shape, len(gaps)))
    for cell in map(tuple, np.argwhere(~np.isnan(given))):
        rest = given.copy()
        rest[cell] = np.nan
        moves[cell] = np.abs(complete(rest, table.rows, table.columns).values - result.values)[*gaps.T]
    moves[np.isnan(moves)] = 1e300  # No estimate is left.
    found = []
    for gap, of_gap in zip(gaps, np.moveaxis(moves, 2, 0), strict=True):
        if of_gap.any():
            cells = []
            seconds = []
            for refits in REFITS.values():
                start = time.process_time()
                cells.append(result.sway(*gap, refits).cell)
                seconds.append(time.process_time() - start)
            found.append([*(of_gap[cell] / of_gap.max() if cell else 0 for cell in cells), seconds[0]])
    return np.mean(found, 0).tolist()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", default="")
    parser.add_argument("--most", type=int, default=500)
    options = parser.parse_args()
    print("| Table |", " | ".join(REFITS), "| seconds |\n" + "|---" * (2 + len(REFITS)) + "|")
    lines = []
    for path in sorted(options.folder.glob("*.csv")):
        table = read_csv(path)
        random = np.random.default_rng(zlib.crc32(path.stem.encode()))
        given = np.where(half_of(~np.isnan(table.values), random), np.nan, table.values)
        if path.stem.startswith(tuple(options.only.split(","))) and (~np.isnan(given)).sum() <= options.most:
            lines.append(measure(table, given, random))
            print("|", path.stem, *(f"| {figure:.2f}" for figure in lines[-1]), "|", flush=True)
    print("| Mean", *(f"| {figure:.2f}" for figure in np.mean(lines, 0)), "|")


if __name__ == "__main__":
    main()
