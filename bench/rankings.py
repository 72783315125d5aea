"""How far rankings and sums of best estimates can be trusted, on made-up surveys whose true figures are known."""

from collections import defaultdict

import numpy as np

from core.estimate import Dimension, Observations, Settings, estimate
from core.estimate.insights import Insights, best_draws
from core.estimate.numerics.arrays import Floats

SURVEYS = 100
ANSWERS = 400
ROWS = "abcdefghijklmno"
COLUMNS = "uvwxyz"


def made_up(seed: int) -> tuple[Observations, Floats]:
    """Answers that crowd into a few cells, and the true median of each cell."""
    random = np.random.default_rng(seed)
    shape = len(ROWS), len(COLUMNS)
    logs = random.normal(0, 0.12, (shape[0], 1)) + random.normal(0, 0.2, shape[1]) + random.normal(0, 0.05, shape)
    truth = 50_000 * np.exp(logs)
    popularity = random.lognormal(0, 1, (shape[0], 1)) * random.lognormal(0, 0.6, shape[1])
    rows, columns = np.divmod(random.choice(truth.size, ANSWERS, p=popularity.ravel() / popularity.sum()), shape[1])
    answers = truth[rows, columns] * random.lognormal(0, 0.25, ANSWERS)
    dimensions = Dimension.of(ROWS), Dimension.of(COLUMNS)
    return Observations.build(*dimensions, rows, columns, answers, statistic="median"), truth


def main() -> None:
    """Print each share."""
    shares: dict[str, list[float]] = defaultdict(list)
    for seed in range(SURVEYS):
        observations, truth = made_up(seed)
        model = estimate(observations, Settings())
        insights = Insights(observations, model, by_best=True)
        for column, leader in enumerate(truth.argmax(0)):
            ranking = insights.rank_cells("columns", column)
            measured = observations.triplets().to_dense()[:, column]
            shares["The highest measured figure is truly first"].append(np.nanargmax(measured) == leader)
            shares["The highest best estimate is truly first"].append(ranking.index[0] == leader)
            shares["Its stated chance"].append(ranking.chance[0])
        overall = insights.rank_effects("rows")
        typical = np.exp(np.log(truth).mean(1))[overall.index]
        shares["Rows overall, inside the 90% range"].extend((overall.low <= typical) & (typical <= overall.high))
        drawn = best_draws(model, 1000, *np.ogrid[: len(ROWS), : len(COLUMNS)])
        known = ~np.isnan(drawn[0]).any(1)
        for axis, name in enumerate(("Column", "Row")):
            low, high = np.quantile(drawn[:, known].sum(axis + 1), [0.05, 0.95], axis=0)
            sums = truth[known].sum(axis)
            shares[f"{name} sums, inside the 90% range"].extend((low <= sums) & (sums <= high))
    for name, found in shares.items():
        print(f"{name}: {np.mean(found):.0%}")


if __name__ == "__main__":
    main()
