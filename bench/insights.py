"""Measure "Collect next" on real tables: python -m bench.insights FOLDER [--hidings 3] [--draws 20]

FOLDER holds CSV files with labels in the first row and column.
"""

import argparse
import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from bench.accuracy.tables import LabelledTable, read_csv
from core import complete
from core.estimate.numerics.arrays import Flags, Floats

PICKS = 10


def half_of(known: Flags, random: np.random.Generator) -> Flags:
    """A row keeps one value and a column two."""
    hidden = np.zeros_like(known)
    in_row = known.sum(1)
    in_column = known.sum(0)
    for row, column in random.permutation(np.argwhere(known & (random.random(known.shape) < 0.5))):
        if in_row[row] > 1 and in_column[column] > 2:
            hidden[row, column] = True
            in_row[row] -= 1
            in_column[column] -= 1
    return hidden


def collecting(table: LabelledTable, by_column: bool, draws: int, random: np.random.Generator) -> list[float]:
    """The share of the total error that is removed by picks, aimed picks, the widest ranges, and random cells."""
    truth = table.values
    hidden = half_of(~np.isnan(truth), random)
    unit = np.nanstd(truth, 0) if by_column else 1
    given = np.where(hidden, np.nan, truth)

    def error(revealed: Sequence[Sequence[int]]) -> float:
        values = given.copy()
        for row, column in revealed:
            values[row, column] = truth[row, column]
        return float((np.abs(complete(values, table.rows, table.columns).values - truth) / unit)[hidden].sum())

    result = complete(given, table.rows, table.columns)
    cells = np.argwhere(hidden)
    before = error([])
    # The table's own gaps have no value to reveal, so they are passed over.
    ours = [cell for cell in result.collect_next(truth.size) if hidden[cell]][:PICKS]
    aimed = result.collect_next(PICKS, among=hidden)
    widest = cells[np.argsort(-((result.high - result.low) / unit)[hidden])[:PICKS]]
    by_chance = np.mean([error(random.permutation(cells)[:PICKS]) for _ in range(draws)])
    return [1 - after / before for after in (error(ours), error(aimed), error(widest), by_chance)]


def generator(path: Path, seed: int, use: int) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(path.stem.encode())]).spawn(2)[use]


def measure_collecting(paths: list[Path], draws: int, hiding: int) -> Floats:
    """The median over the tables of the error removed, over that by random cells, for each way to pick."""
    ratios = []
    for path in paths:
        ours, aimed, widest, chance = collecting(
            read_csv(path), path.stem.startswith("mixed_"), draws, generator(path, hiding, 0)
        )
        # Where random cells remove nothing, there is no ratio: the table counts against us.
        ratios.append([removed / chance if chance > 0 else 0 for removed in (ours, aimed, widest)])
        print(
            f"{path.stem:36} picks {ours:6.1%}, aimed {aimed:6.1%}, widest {widest:6.1%}, random {chance:6.1%}",
            flush=True,
        )
    return np.median(ratios, 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--hidings", type=int, default=3, help="of half of each table")
    parser.add_argument("--draws", type=int, default=20, help="of ten random cells, for each hiding")
    options = parser.parse_args()
    paths = sorted(options.folder.glob("*.csv"))
    medians = np.array([measure_collecting(paths, options.draws, hiding) for hiding in range(options.hidings)])
    for name, figures in zip(("Collect next (target 2.5)", "With among", "The widest ranges"), medians.T, strict=False):
        print(f"{name}: {figures.mean():.2f} times what random cells remove; by hiding: {figures.round(2)}")


if __name__ == "__main__":
    main()
