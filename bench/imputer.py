"""`GapsheetImputer` on rows that it has not seen, beside a refit and scikit-learn's `IterativeImputer`.

    python -m bench.imputer [FILE.csv ...]

A file has labels in its first row and column. Without any, the tables are the numeric ones that come with scikit-learn.
A fifth of the cells are hidden. Three quarters of the rows are fitted, the rest transformed, and so on in turn.
"""

import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer
from sklearn.model_selection import KFold
from threadpoolctl import threadpool_limits

from core import GapsheetImputer, complete


def tables():
    if sys.argv[1:]:
        return {Path(path).stem: pd.read_csv(path, index_col=0).to_numpy(float) for path in sys.argv[1:]}
    names = ("iris", "wine", "diabetes", "breast_cancer", "linnerud")
    return {name: getattr(datasets, f"load_{name}")().data for name in names}


def compare(truth):
    """Our error over a refit's and over the peer's, in each column's standard deviation; our time over the peer's."""
    sd = np.nanstd(truth, 0)
    errors = np.zeros(3)
    seconds = np.zeros(2)
    for seed in range(int(np.clip(2000 // truth.size, 1, 5))):
        given = np.where(np.random.default_rng(seed).random(truth.shape) < 0.2, np.nan, truth)
        filled = np.array([given, given, complete(given).values])
        for fitted, new in KFold(4, shuffle=True, random_state=seed).split(given):
            for place, imputer in enumerate((GapsheetImputer(), IterativeImputer())):
                start = time.process_time()
                filled[place, new] = imputer.fit(given[fitted]).transform(given[new])
                seconds[place] += time.process_time() - start
        is_scored = np.isnan(given) & ~np.isnan(filled + truth).any(0)
        errors += (np.abs(filled - truth) / sd)[:, is_scored].mean(1)
    return errors[0] / errors[2], errors[0] / errors[1], seconds[0] / seconds[1]


def main():
    warnings.simplefilter("ignore")  # The peer often stops short of converging.
    GapsheetImputer().fit_transform(np.array([[1, 2], [2, np.nan], [3, 5]]))
    print(f"{'Table':32}{'Shape':>10}{'Error: refit':>14}{'Error: peer':>13}{'Time: peer':>12}")
    ratios = []
    with threadpool_limits(1):
        for name, truth in tables().items():
            ratios.append(compare(truth))
            print("{:32}{:>10}{:14.3f}{:13.3f}{:12.2f}".format(name, "{} x {}".format(*truth.shape), *ratios[-1]))
    print("{:42}{:14.3f}{:13.3f}{:12.2f}".format("Geometric mean", *np.exp(np.log(ratios).mean(0))))


if __name__ == "__main__":
    main()
