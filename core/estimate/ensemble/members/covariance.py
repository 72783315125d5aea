"""Similar columns: each row is a draw from one multivariate Student-t, and a gap is its conditional mean.

    row_i ~ Student-t(mean, covariance),    covariance ~ inverse-Wishart(sum_k weight_k kernel_k)

The kernel weights are fitted first, by restricted likelihood with the fixed-point step of MacKay 1992, "Bayesian
interpolation". The covariance is then let loose from that prior in stages, by EM (Lange, Little and Taylor 1989,
"Robust statistical modeling using the t distribution"). Leave-one-out is as for a Gaussian process (Rasmussen and
Williams 2006, "Gaussian Processes for Machine Learning", section 5.4.2).

Kernels are (kernels, columns, columns). All work is in units of each column's standard deviation.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.runtime import Progress
from .additive import AdditiveFit, Predictive
from .conditioning import Conditioner

_DEGREES_OF_FREEDOM = 4
_SEASON = 12  # Steps, as in months. A cycle of 2, 3, 4 or 6 repeats after as many.


class Schedule(NamedTuple):
    """How long the covariance is learned."""

    stages: Sequence[tuple[float, int]]  # For each: the prior's strength in rows for each column, and the EM rounds.
    kernel_rounds: int = 4
    doubles_every_step: bool = False  # A stage's last step is otherwise plain, which a small table's ranges need.


class _Stage(NamedTuple):
    """What a stage has learned."""

    mean: Floats  # (columns,)
    mean_precision: Floats
    covariance: Floats  # (columns, columns)


def predict_by_covariance(
    additive: AdditiveFit, conditioner: Conditioner, steps: Floats | None, schedule: Schedule, progress: Progress
) -> list[Predictive]:
    """One prediction from the kernels alone, then one for each stage. `steps` places columns that are a sequence."""
    fitted = [] if additive.is_new else list(_fit_stages(additive, conditioner, steps, schedule, progress))
    stages = additive.learned("covariances", lambda: [stage for stage, _ in fitted])
    if not additive.is_new:
        return [predictive for _, predictive in fitted]
    predictions = []
    for stage in stages:
        rows = _StudentRows(additive, conditioner, stage.mean, stage.covariance, with_diagonal=True)
        predictions.append(rows.predictive(stage.mean_precision))
    return predictions


def _fit_stages(
    additive: AdditiveFit, conditioner: Conditioner, steps: Floats | None, schedule: Schedule, progress: Progress
) -> Iterator[tuple[_Stage, Predictive]]:
    kernels, initial_weights = _kernels(additive, steps)
    model = _Learner(additive, conditioner)
    weights = initial_weights
    for done in range(schedule.kernel_rounds):
        progress(0)
        if done:
            weights = model.updated_kernel_weights(kernels, weights, initial_weights)
            model.update_mean()
        prior = (kernels.T @ weights).T
        model.condition(prior, with_diagonal=done == schedule.kernel_rounds - 1)
    yield model.stage(own_share=0)

    for stage, (strength, rounds) in enumerate(schedule.stages):
        for done in range(rounds):
            progress((stage + done / rounds) / len(schedule.stages))
            is_last = done == rounds - 1
            covariance, own_share = model.em_step(prior, strength * len(prior))
            if not is_last or schedule.doubles_every_step:
                # EM crawls where much is missing. C' C^-1 C' takes its step twice, and stays positive definite.
                covariance = covariance @ np.linalg.solve(model.covariance, covariance)
                model.update_mean()
            model.condition(covariance, with_diagonal=is_last)
        yield model.stage(own_share, leakage=0.8 + 0.4 * stage)


def _kernels(additive: AdditiveFit, steps: Floats | None) -> tuple[Floats, Floats]:
    """The prior's kernels, and a first weight for each.

    A row's level and the noise may each follow the columns' standard deviations or ignore them. Columns with like
    means may move together. A sequence adds a wandering curve (exponential), a smooth one (Matérn 3/2), a short-lived
    one and, if it is long enough, a seasonal one.
    """
    width = len(additive.column_sd)
    unscaled = np.outer(1 / additive.column_sd, 1 / additive.column_sd)
    size = unscaled.diagonal().mean()
    unscaled = unscaled / size
    level = max(additive.row.var(), 1e-6) * size
    noise = additive.noise * size
    means = additive.column / (additive.column.std() + 1e-9)
    alike = np.exp(-((means[:, None] - means) ** 2) / 2)
    kernels = [np.ones((width, width)), unscaled, np.eye(width), np.eye(width) * unscaled, alike]
    weights = [level / 2, level / 2, noise / 2, noise / 2, noise / 4]
    if steps is not None:
        distance = np.abs(steps[:, None] - steps)
        relative = distance / distance.max()
        kernels.append(unscaled * np.exp(-relative))
        kernels.append(unscaled * (1 + 4 * relative) * np.exp(-4 * relative))
        kernels.append(unscaled * np.exp(-distance / 3))
        weights[2:] = noise / 6, noise / 6, noise / 4, noise, noise, noise / 4
        if width >= 2 * _SEASON:
            seasons = distance / np.median(np.diff(np.sort(steps))) / _SEASON
            kernels.append(unscaled * np.exp(-4 * np.sin(np.pi * seasons) ** 2))
            weights.append(noise / 4)
    return np.array(kernels), np.array(weights)


class _StudentRows:
    """Every row conditioned on a mean and a covariance. `predictive` needs the diagonal."""

    def __init__(
        self, additive: AdditiveFit, conditioner: Conditioner, mean: Floats, covariance: Floats, with_diagonal: bool
    ) -> None:
        self._unit = additive.column_sd
        self._conditioner = conditioner
        self._mean = mean
        self._covariance = covariance
        self._z = additive.z / self._unit
        deviations = (self._z - mean) * conditioner.known
        self.alpha, self.precision, self.diagonal = conditioner.condition(covariance, deviations, with_diagonal)
        self.mahalanobis = np.maximum((self.alpha * deviations).sum(1, keepdims=True), 1e-30)

    def predictive(
        self, mean_precision: Floats, leverage: Floats | float = 0, downdate: Floats | float = 1
    ) -> Predictive:
        """A fitted cell is taken out of the mean by its `leverage`, and its row out of the covariance by `downdate`."""
        known = self._conditioner.known
        alpha = self.alpha / downdate
        precision = self.diagonal + (1 - downdate) / self.mahalanobis * alpha * self.alpha
        residual = alpha / precision
        one_less_leverage = np.maximum(1 - leverage, 1e-3)
        # A Student-t row is as noisy as its other cells show it to be.
        others_mahalanobis = np.maximum(self.mahalanobis / downdate - residual * alpha, 0)
        inflation = (_DEGREES_OF_FREEDOM + others_mahalanobis) / (_DEGREES_OF_FREEDOM + self._conditioner.count - known)

        mean = np.where(known, self._z - residual / one_less_leverage, self._mean + self.alpha @ self._covariance)
        of_gap = inflation * self.diagonal + 1 / mean_precision
        variance = np.where(known, inflation / precision / one_less_leverage, of_gap)
        return Predictive(mean * self._unit, np.sqrt(variance) * self._unit)


class _Learner:
    """The mean and the covariance so far, and the steps that improve them."""

    def __init__(self, additive: AdditiveFit, conditioner: Conditioner) -> None:
        unit = additive.column_sd
        self._additive = additive
        self._conditioner = conditioner
        self._mean = additive.column / unit
        # The column means have a prior of their own, which matters where a column has two or three values.
        self._prior_mean = additive.column.mean() / unit
        self._prior_precision = 0.5 * unit**2 / (additive.column.var() + additive.noise / additive.in_column.mean())

    def condition(self, covariance: Floats, with_diagonal: bool) -> None:
        """The E step. `stage` needs the diagonal."""
        self.covariance = (covariance + covariance.T) / 2 + np.diag(1e-6 * covariance.diagonal() + 1e-12)
        self._rows = rows = _StudentRows(self._additive, self._conditioner, self._mean, self.covariance, with_diagonal)
        row_weights = (_DEGREES_OF_FREEDOM + self._conditioner.count) / (_DEGREES_OF_FREEDOM + rows.mahalanobis)
        self._row_weights = row_weights * (len(row_weights) / row_weights.sum())
        self._scatter = rows.alpha.T @ (self._row_weights * rows.alpha)

    def update_mean(self) -> None:
        """One Newton step of generalised least squares."""
        slope = self._row_weights[:, 0] @ self._rows.alpha - self._prior_precision * (self._mean - self._prior_mean)
        self._mean = self._mean + np.linalg.solve(self._rows.precision + np.diag(self._prior_precision), slope)

    def updated_kernel_weights(self, kernels: Floats, weights: Floats, initial: Floats) -> Floats:
        """w <- w tr(K scatter) / tr(K precision), with the `initial` weights counting as half a row."""
        restriction = np.sqrt(1 - 1 / (self._additive.in_column + 0.5))  # Allows for the fitted column means.
        flat = kernels.reshape(len(kernels), -1)
        observed = flat @ self._scatter.ravel()
        expected = flat @ (self._rows.precision * restriction * restriction[:, None]).ravel()
        gained = weights**2 * np.maximum(observed, 0) + initial / 2
        updated: Floats = gained / (weights * np.maximum(expected, 0) + 0.5)
        return updated

    def em_step(self, prior: Floats, prior_rows: float) -> tuple[Floats, Floats]:
        """The next covariance, and each row's own share (rows, 1) in it."""
        covariance = self.covariance
        height = len(self._row_weights)
        squares = height * covariance + covariance @ (self._scatter - self._rows.precision) @ covariance
        return (prior_rows * prior + squares) / (prior_rows + height), self._row_weights / (prior_rows + height)

    def stage(self, own_share: Floats | float, leakage: float = 0) -> tuple[_Stage, Predictive]:
        """At a known cell, take the row out of the covariance (Sherman-Morrison) and the cell out of the mean.

        Each EM round also copies a row into the others' gaps; `leakage` says how many times over to take it out.
        """
        rows = self._rows
        known = self._conditioner.known
        copies = 1 + leakage * min(known.size / self._additive.in_column.sum() - 1, 4)
        downdate = np.maximum(1 - own_share * rows.mahalanobis, 0.02) ** copies
        information = self._row_weights * rows.diagonal * known
        mean_precision = information.sum(0) + self._prior_precision
        predictive = rows.predictive(mean_precision, information / mean_precision, downdate)
        return _Stage(self._mean, mean_precision, self.covariance), predictive
