"""Accuracy and CPU time on ratings files, beside cmfrec, myFM and Surprise, all on one thread.

python -m bench.ratings FOLDER [--python PEERS_PYTHON]. Each CSV file has a header, then user, item, rating.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from bench import ratings_peers
from core import fit

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def split(rows, columns, values):
    """Hold out a random tenth. A held-out cell whose row or column has no other value is asked of no one."""
    hidden = np.random.RandomState(0).random_sample(len(values)) < 0.1
    asked = hidden & np.isin(rows, rows[~hidden]) & np.isin(columns, columns[~hidden])
    given = {"rows": rows[~hidden], "columns": columns[~hidden], "values": values[~hidden]}
    return given | {"asked_rows": rows[asked], "asked_columns": columns[asked], "truth": values[asked]}


def ours(cells, **settings):
    """Like a peer's, the time is that of fitting and of predicting the held-out cells."""
    start = time.process_time()
    with threadpool_limits(1):
        model = fit(cells["rows"], cells["columns"], cells["values"], **settings)
    found, truth = model.predict(cells["asked_rows"], cells["asked_columns"]), cells["truth"]
    return {
        "seconds": time.process_time() - start,
        "rmse": np.sqrt(np.mean((found.values - truth) ** 2)),
        "cover": np.mean((found.low <= truth) & (truth <= found.high)),
    }


def peers(cells, python, names):
    with tempfile.TemporaryDirectory() as folder:
        np.savez(path := Path(folder, "split.npz"), **cells)
        for name in names:
            command = [python, ratings_peers.__file__, path, name]
            run = subprocess.run(command, capture_output=True, text=True, env=os.environ | ONE_THREAD)
            if run.returncode:
                raise click.ClickException(f"{name} failed: {run.stderr.splitlines()[-1]}")
            yield name, json.loads(run.stdout.splitlines()[-1])


def compare(found):
    best = min(figures["rmse"] for name, figures in found.items() if name in ratings_peers.PEERS)
    full, quick = found["Gapsheet"], found["Gapsheet, effort 1"]
    cmfrec = min((figures for name, figures in found.items() if name.startswith("cmfrec")), key=lambda f: f["rmse"])
    return {
        "RMSE over the best peer's": full["rmse"] / best,
        "time over myFM's at rank 10": full["seconds"] / found["myFM rank 10"]["seconds"],
        "effort 1: RMSE over cmfrec's best": quick["rmse"] / cmfrec["rmse"],
        "effort 1: time over that run's": quick["seconds"] / cmfrec["seconds"],
    }


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--python", default=sys.executable, help="The interpreter that has the peers.")
@click.option("--quick", is_flag=True, help="Leave out myFM at rank 32, which takes longer than all the rest.")
def main(folder, python, quick):
    import core.estimate.gibbs.fit  # noqa: F401  Imports are timed for no one.

    names = [name for name in ratings_peers.PEERS if not (quick and name == "myFM rank 32")]
    for path in sorted(folder.glob("*.csv")):
        users, items, values = (column for _, column in pd.read_csv(path).iloc[:, :3].items())
        labels = (side.to_numpy(None if side.dtype.kind == "i" else str) for side in (users, items))
        cells = split(*labels, values.to_numpy(float))
        found = {
            "Gapsheet": ours(cells),
            "Gapsheet, effort 1": ours(cells, effort=1),
            **dict(peers(cells, python, names)),
        }
        print(f"{path.stem}: {len(values):,} ratings, {users.nunique():,} x {items.nunique():,}")
        for name, figures in found.items():
            cover = f"  90% ranges hold {figures['cover']:.1%}" if "cover" in figures else ""
            print(f"  {name:34}{figures['rmse']:7.4f}{figures['seconds']:7.2f} s{cover}")
        for name, ratio in compare(found).items():
            print(f"  {name:34}{ratio:7.3f}", flush=True)


if __name__ == "__main__":
    main()
