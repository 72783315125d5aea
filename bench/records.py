"""Time the estimator for records on made-up surveys: `python -m bench.records`. Needs pandas.

Each size runs in a process of its own, so that the peak memory is that size's.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd

from core import pivot

# Lines, the cells that they fall in, and the labels of each dimension.
SIZES = [
    (20_000, 5_000, (100, 20, 5)),
    (1_000_000, 100_000, (500, 50, 8)),
    (1_000_000, 100_000, (5_000, 1_000, 50, 20, 10, 5)),
]


def survey(lines: int, cells: int, shape: tuple[int, ...]) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Answers with a fact about the rows; and 2,000 cells, measured or not, with their true medians."""
    random = np.random.default_rng(0)
    codes = np.unravel_index(random.choice(np.prod(shape), cells + 1000, replace=False), shape)
    sectors = random.integers(8, size=shape[0])
    logs = sum(random.normal(0, 0.2, size)[each] for size, each in zip(shape, codes, strict=True))
    logs += random.normal(0, 0.1, (8, shape[1]))[sectors[codes[0]], codes[1]] + random.normal(11, 0.03, len(logs))
    table = pd.DataFrame({f"d{axis}": [f"d{axis}-{code}" for code in each] for axis, each in enumerate(codes)})
    chosen = np.append(np.arange(cells), random.integers(cells, size=lines - cells))
    answers = table.iloc[chosen].assign(
        sector=np.array(list("abcdefgh"))[sectors[codes[0][chosen]]],
        pay=np.exp(random.normal(logs[chosen], 0.3)).round(),
    )
    return answers, table[-2000:], np.exp(logs[-2000:])


def measure(lines: int, cells: int, shape: tuple[int, ...]) -> str:
    """One line of the report."""
    names = [f"d{axis}" for axis in range(len(shape))]
    roles = {"rows": "d0", "columns": "d1", "values": "pay", "layers": names[2:], "facts": ["sector"]}
    answers, asked, truth = survey(lines, cells, shape)
    pivot(answers[:200], **roles)  # Loads the modules.
    start = time.process_time()
    fitted = pivot(answers, **roles, statistic="median")
    seconds = time.process_time() - start
    found = fitted.predict(asked)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)
    error = np.median(np.abs(found.values / truth - 1))
    cover = np.mean((found.low <= truth) & (truth <= found.high))
    size = " x ".join(f"{labels:,}" for labels in shape)
    return f"| {lines:,} | {cells:,} | {size} | {seconds:.2f} s | {peak:.2f} GB | {error:.1%} | {cover:.0%} |"


def main() -> None:
    """Print a Markdown table."""
    print("| Lines | Cells | Labels | Fit | Peak memory | Median error | In range |\n|---|---|---|---|---|---|---|")
    for size in SIZES:
        with ProcessPoolExecutor(1) as pool:
            print(pool.submit(measure, *size).result(), flush=True)


if __name__ == "__main__":
    main()
