"""Time a fit with limits, totals or an order, as a ratio to the same table's plain fit; and time its draws.

python -m bench.constraints
"""

import time
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from core import complete

SHAPES = ((8, 6), (40, 12), (150, 40), (600, 60))
DRAWS = 200


def seconds(call):
    """The least processor time of three calls."""
    times = []
    for _ in range(3):
        start = time.process_time()
        call()
        times.append(time.process_time() - start)
    return min(times)


def fits(height, width):
    """By name, a fit of one made-up table with 30% of its cells hidden."""
    random = np.random.default_rng(0)
    logs = random.normal(0, 0.5, (height, 1)) + random.normal(0, 0.4, width) + random.normal(0, 0.15, (height, width))
    truth = np.round(800 * np.exp(logs))
    hidden = random.random(truth.shape) < 0.3
    table = np.where(hidden, np.nan, truth)
    rows = [f"School {k}" for k in range(height)]
    columns = [f"Major {k}" for k in range(width)]
    cut = np.quantile(truth, 0.2)
    framed = np.block([[table, truth.sum(1)[:, None]], [truth.sum(0), truth.sum()]])
    withheld = np.where(truth < cut, np.nan, table)
    return {
        "plain": partial(complete, table, rows, columns),
        "limits": partial(complete, withheld, rows, columns, at_most=np.where(truth < cut, cut, np.nan)),
        "totals": partial(complete, framed, [*rows, "Total"], [*columns, "Total"]),
        "order": partial(complete, np.where(hidden, np.nan, truth.cumsum(1)), rows, columns),
    }


def main():
    for shape in SHAPES:
        calls = fits(*shape)
        plain = seconds(calls["plain"])
        print("{} x {}: a plain fit takes {:.0f} ms".format(*shape, 1000 * plain))
        for name, call in calls.items():
            drawing = seconds(partial(call().draws, DRAWS))
            print(f"  {name:8}{seconds(call) / plain:5.1f} times that; {DRAWS} draws in {1000 * drawing:.0f} ms")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
