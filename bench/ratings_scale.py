"""Time and peak memory of `fit` on generated ratings, each run in a process of its own.

python -m bench.ratings_scale [--only NAME] [--python PEERS_PYTHON] [--cores] [--command] [--method M] [--effort E]
"""

import resource
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bench import ratings_generated
from bench.ratings import peers, split
from cli.commands import program
from core import fit
from core.estimate import METHODS

SIZES = {
    "million": (6040, 3706, 1_000_209),
    "wide": (7000, 10_000, 1_111_111),
    "long": (50_000, 1000, 1_111_111),
    "thin": (200_000, 50_000, 1_111_111),
    "ten-million": (70_000, 10_000, 11_111_111),
}


def generate(size):
    return split(*ratings_generated.ratings(*size))


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def measure(cells, settings, threads):
    """On one thread the time is CPU time. With `threads` None it is that of the clock."""
    import core.estimate.gibbs.fit  # noqa: F401  Imports are not timed, but their memory counts.

    clock = time.process_time if threads else time.perf_counter
    with threadpool_limits(threads):
        start = clock()
        model = fit(cells["rows"], cells["columns"], cells["values"], **settings)
        seconds = clock() - start
    gigabytes = peak_gigabytes()
    waits = []
    for row in cells["rows"][:50]:
        start = time.perf_counter()
        model.recommend(row, 10)
        waits.append(1000 * (time.perf_counter() - start))
    found, truth = model.predict(cells["asked_rows"], cells["asked_columns"]), cells["truth"]
    rmse, cover = np.sqrt(np.mean((found.values - truth) ** 2)), np.mean((found.low <= truth) & (truth <= found.high))
    words = f"{gigabytes:5.2f} GB  top 10 in {np.median(waits):.1f} ms  RMSE {rmse:.4f}  cover {cover:.1%}"
    return seconds, rmse, words


def recommend(path):
    start = time.perf_counter()
    program(["recommend", str(path), "-o", str(path.with_name("picks.csv"))], standalone_mode=False)
    return f"{time.perf_counter() - start:6.1f} s {peak_gigabytes():5.2f} GB"


@click.command(help=__doc__)
@click.option("--only", type=click.Choice(SIZES), multiple=True)
@click.option("--python", help="An interpreter that has cmfrec, to compare with at a million ratings.")
@click.option("--cores", is_flag=True, help="Fit again on all the cores.")
@click.option("--command", is_flag=True, help="Run `gapsheet recommend` on the ratings, each with a timestamp.")
@click.option("--method", type=click.Choice(METHODS), default="auto")
@click.option("--effort", type=int)
def main(only, python, cores, command, **settings):
    # A fork server keeps this process's own peak out of its children's.
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as pool:
        for name in only or SIZES:
            size = SIZES[name]
            cells = pool.submit(generate, size).result()
            count = len(cells["values"])
            seconds, rmse, words = pool.submit(measure, cells, settings, 1).result()
            print(f"{size[0]:7,} x {size[1]:6,} {count:10,} fitted {seconds:6.1f} s {words}", flush=True)
            for peer, its in peers(cells, python, ["cmfrec k=50"]) if python and count < 2_000_000 else ():
                print(f"  Over {peer}: time {seconds / its['seconds']:.2f}, RMSE {rmse / its['rmse']:.3f}")
            if cores:
                seconds, again, _ = pool.submit(measure, cells, settings, None).result()
                print(f"  On all cores: {seconds:.1f} s, with {'the same' if again == rmse else 'ANOTHER'} RMSE")
            if command:
                with tempfile.TemporaryDirectory() as folder:
                    columns = {"user": cells["rows"], "item": cells["columns"], "rating": cells["values"]}
                    times = np.random.default_rng(0).integers(800_000_000, 1_600_000_000, count)
                    pd.DataFrame(columns | {"timestamp": times}).to_csv(path := Path(folder, "in.csv"), index=False)
                    print(f"  The command: {pool.submit(recommend, path).result()}")


if __name__ == "__main__":
    main()
