"""Times writing and reading workbooks of two million cells, in CPU seconds: python -m bench.workbooks"""

import io
import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import xlsxwriter

from core.formats import NUMBERS, Filled, Source, read_file
from core.formats.write.workbook import write_workbook

WEAK = "Its row has too few values to tell it from the others."


def filled(rows: int, columns: int, gaps: float) -> Filled:
    """Made-up amounts with cents, nearly all distinct. A tenth of the estimates are weak."""
    random = np.random.default_rng(0)
    truth = random.lognormal(10, 1, (rows, columns))
    is_gap = random.random(truth.shape) < gaps
    numbers = np.zeros((~is_gap).sum(), NUMBERS)
    numbers["row"], numbers["column"] = np.nonzero(~is_gap)
    numbers["value"] = truth[~is_gap].round(2)
    numbers["decimals"] = 2
    source = Source([f"School {i}" for i in range(rows)], [f"Major {j}" for j in range(columns)], numbers)
    estimates = np.where(is_gap, [truth, 0.9 * truth, 1.1 * truth], np.nan)
    return Filled(source, estimates, np.where(is_gap & (random.random(truth.shape) < 0.1), WEAK, None), [])


def plain_workbook(source: Source) -> bytes:
    """The entered numbers alone, as XlsxWriter saves them."""
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 1, source.columns)
        sheet.write_column(1, 0, source.rows)
        for row, column, value in source.numbers[["row", "column", "value"]].tolist():
            sheet.write_number(row + 1, column + 1, value)
    return file.getvalue()


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    """With the time of the process that reads workbooks, which ends after a large one."""
    start = sum(os.times()[:4])
    result = action()
    return sum(os.times()[:4]) - start, result


def main() -> None:
    print(f"{'Table':28} {'Export':>7} {'MB':>5} {'Import of it':>13} {'Plain: write':>13} {'import':>7}")
    for rows, columns, gaps in ((2000, 1000, 0.02), (2000, 1000, 0.3), (2000, 1000, 0.9), (100_000, 20, 0.3)):
        table = filled(rows, columns, gaps)
        writing, data = timed(partial(write_workbook, table))
        reading, source = timed(partial(read_file, data))
        assert np.array_equal(source.numbers, table.entered.numbers)
        peer, plain = timed(partial(plain_workbook, table.entered))
        plain_reading, _ = timed(partial(read_file, plain))
        name = f"{rows:,} x {columns:,}, {gaps:.0%} gaps"
        print(f"{name:28} {writing:7.1f} {len(data) / 1e6:5.0f} {reading:13.1f} {peer:13.1f} {plain_reading:7.1f}")


if __name__ == "__main__":
    main()
