"""Similar columns: rows are draws from one multivariate Student-t, whose covariance is learned in stages."""

from collections.abc import Iterator, Sequence

import numpy as np

from .arrays import Floats, Tick
from .conditional import Conditioner
from .effects import Effects
from .grid import Opinion

DOF = 4
PRIOR_ROUNDS = 4


# Each stage trusts the structured prior as much as this many rows a column, and takes this many rounds.
Stages = Sequence[tuple[float, int]]


def similar_columns(
    effects: Effects, rows: Conditioner, places: Floats | None, stages: Stages, tick: Tick
) -> Iterator[Opinion]:
    """One opinion from the structured prior alone, then one a stage as the covariance is let loose from it."""
    kernels, start = _kernels(effects, places)
    fit, weights = _RowModel(effects, rows), start
    for round_ in range(PRIOR_ROUNDS):
        tick(0)
        if round_:
            weights = fit.kernel_weights(kernels, weights, start)
            fit.move_mean()
        prior = np.tensordot(weights, kernels, 1)
        fit.condition(prior, detailed=round_ == PRIOR_ROUNDS - 1)
    yield fit.opinion(0)
    for stage, (trust, rounds) in enumerate(stages):
        prior_rows = trust * len(prior)
        for round_ in range(rounds):
            tick((stage + round_ / rounds) / len(stages))
            covariance, own_share = fit.expected_covariance(prior, prior_rows)
            if round_ < rounds - 1:
                # EM crawls where much is missing. C' C^-1 C' takes its step twice, and stays positive definite.
                covariance = covariance @ np.linalg.solve(fit.covariance, covariance)
                fit.move_mean()
            fit.condition(covariance, detailed=round_ == rounds - 1)
        yield fit.opinion(own_share, 0.8 + 0.4 * stage)


def _kernels(effects: Effects, places: Floats | None) -> tuple[Floats, Floats]:
    """The prior's parts (parts, columns, columns) and a first weight for each.

    A row's level and the noise may each follow the columns' spreads or ignore them; a sequence adds a
    wandering, a smooth and a short-lived curve.
    """
    width, flat = len(effects.spread), np.outer(1 / effects.spread, 1 / effects.spread)
    size = flat.diagonal().mean()
    flat, level, noise = flat / size, max(effects.row.var(), 1e-6) * size, effects.noise * size
    kernels = [np.ones((width, width)), flat, np.eye(width), np.eye(width) * flat]
    if places is None:
        return np.array(kernels), np.array([level, level, noise, noise]) / 2
    gap = np.abs(places[:, None] - places)
    far = gap / gap.max()
    kernels += [flat * np.exp(-far), flat * (1 + 4 * far) * np.exp(-4 * far), flat * np.exp(-gap / 3)]
    return np.array(kernels), np.array([level / 2, level / 2, noise / 6, noise / 6, noise, noise, noise / 4])


class _RowModel:
    """The mean and covariance so far, in units of each column's spread, and every row conditioned on them."""

    def __init__(self, effects: Effects, rows: Conditioner) -> None:
        self.rows, self.unit, self.in_column = rows, effects.spread, effects.known.sum(0)
        self.z, self.mean = effects.z / self.unit, effects.column / self.unit
        # The column means have a prior of their own, which matters where a column has two or three values.
        self.centre = effects.column.mean() / self.unit
        self.hold = 0.5 * self.unit**2 / (effects.column.var() + effects.noise / self.in_column.mean())

    def condition(self, covariance: Floats, detailed: bool) -> None:
        self.covariance = (covariance + covariance.T) / 2 + np.diag(1e-6 * covariance.diagonal() + 1e-12)
        deviation = (self.z - self.mean) * self.rows.known
        self.pull, self.precision, self.detail = self.rows.solve(self.covariance, deviation, detailed)
        self.misfit = np.maximum((self.pull * deviation).sum(1, keepdims=True), 1e-30)
        weight = (DOF + self.rows.count) / (DOF + self.misfit)
        self.weight = weight / weight.mean()
        self.scatter = self.pull.T @ (self.weight * self.pull)

    def move_mean(self) -> None:
        """One Newton step of generalised least squares."""
        slope = self.weight[:, 0] @ self.pull - self.hold * (self.mean - self.centre)
        self.mean = self.mean + np.linalg.solve(self.precision + np.diag(self.hold), slope)

    def kernel_weights(self, kernels: Floats, weights: Floats, start: Floats) -> Floats:
        """MacKay's step for restricted likelihood, w <- w tr(K scatter) / tr(K precision), with `start` as one row."""
        kept = np.sqrt(1 - 1 / (self.in_column + 0.5))
        seen, expected = (np.tensordot(kernels, a, 2) for a in (self.scatter, self.precision * np.outer(kept, kept)))
        moved: Floats = (weights**2 * np.maximum(seen, 0) + start) / (weights * np.maximum(expected, 0) + 1)
        return moved

    def expected_covariance(self, prior: Floats, prior_rows: float) -> tuple[Floats, Floats]:
        """The EM step under an inverse-Wishart prior, and each row's own share (rows, 1) in the result."""
        covariance, height = self.covariance, len(self.z)
        squares = height * covariance + covariance @ (self.scatter - self.precision) @ covariance
        return (prior_rows * prior + squares) / (prior_rows + height), self.weight / (prior_rows + height)

    def opinion(self, own_share: Floats | float, echo: float = 0) -> Opinion:
        """At a known cell, take the row out of the covariance (Sherman-Morrison) and the cell out of the mean.

        Each EM round also copies a row into the others' gaps; `echo` says how many times over to take it out.
        """
        known, detail = self.rows.known, np.maximum(self.detail, 1e-14)
        rest = np.maximum(1 - own_share * self.misfit, 0.02) ** (1 + echo * min(1 / known.mean() - 1, 4))
        precision = detail + (1 - rest) / self.misfit * self.pull**2 / rest
        miss = self.pull / rest / precision
        evidence = self.weight * detail * known
        about_mean = evidence.sum(0) + self.hold
        kept = np.maximum(1 - evidence / about_mean, 1e-3)
        tails = (DOF + np.maximum(self.misfit / rest - miss**2 * precision, 0)) / (DOF + self.rows.count - known)
        mean = np.where(known, self.z - miss / kept, self.mean + self.pull @ self.covariance)
        variance = np.where(known, tails / precision / kept, tails * detail + 1 / about_mean)
        return Opinion(mean * self.unit, np.sqrt(variance) * self.unit)
