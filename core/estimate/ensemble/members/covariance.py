"""Similar columns: each row is a draw from one multivariate Student-t, and a gap is its conditional mean.

    row_i ~ Student-t(mean, covariance),    covariance ~ inverse-Wishart(sum_k weight_k kernel_k)

The kernel weights are fitted first, by restricted likelihood with the fixed-point step of MacKay 1992, "Bayesian
interpolation". The covariance is then let loose from that prior in stages, by EM (Lange, Little and Taylor 1989,
"Robust statistical modeling using the t distribution"). Leave-one-out is as for a Gaussian process (Rasmussen and
Williams 2006, "Gaussian Processes for Machine Learning", section 5.4.2).

Kernels are (kernels, columns, columns). All work is in units of each column's standard deviation.
"""

from collections.abc import Sequence

import numpy as np

from ...numerics.arrays import Floats
from ...numerics.runtime import Progress
from .additive import AdditiveFit, Predictive
from .conditioning import Conditioner

_DEGREES_OF_FREEDOM = 4
_KERNEL_ROUNDS = 4
_SEASON = 12  # Steps, as in months. A cycle of 2, 3, 4 or 6 repeats after as many.

# For each stage: the prior's strength, in rows for each column, and the number of EM rounds.
Schedule = Sequence[tuple[float, int]]


def predict_by_covariance(
    additive: AdditiveFit, conditioner: Conditioner, steps: Floats | None, schedule: Schedule, progress: Progress
) -> list[Predictive]:
    """One prediction from the kernels alone, then one for each stage. `steps` places columns that are a sequence."""
    kernels, initial_weights = _kernels(additive, steps)
    model = _StudentRows(additive, conditioner)
    weights = initial_weights
    for done in range(_KERNEL_ROUNDS):
        progress(0)
        if done:
            weights = model.updated_kernel_weights(kernels, weights, initial_weights)
            model.update_mean()
        prior = np.tensordot(weights, kernels, 1)
        model.condition(prior, with_diagonal=done == _KERNEL_ROUNDS - 1)
    predictions = [model.predictive(own_share=0)]

    for stage, (strength, rounds) in enumerate(schedule):
        for done in range(rounds):
            progress((stage + done / rounds) / len(schedule))
            is_last = done == rounds - 1
            covariance, own_share = model.em_step(prior, strength * len(prior))
            if not is_last:
                # EM crawls where much is missing. C' C^-1 C' takes its step twice, and stays positive definite.
                covariance = covariance @ np.linalg.solve(model.covariance, covariance)
                model.update_mean()
            model.condition(covariance, with_diagonal=is_last)
        predictions.append(model.predictive(own_share, leakage=0.8 + 0.4 * stage))
    return predictions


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
    """The mean and the covariance so far, and every row conditioned on them."""

    def __init__(self, additive: AdditiveFit, conditioner: Conditioner) -> None:
        self._conditioner = conditioner
        self._unit = additive.column_sd
        self._in_column = additive.known.sum(0)
        self._z = additive.z / self._unit
        self._mean = additive.column / self._unit
        # The column means have a prior of their own, which matters where a column has two or three values.
        self._prior_mean = additive.column.mean() / self._unit
        self._prior_precision = 0.5 * self._unit**2 / (additive.column.var() + additive.noise / self._in_column.mean())

    def condition(self, covariance: Floats, with_diagonal: bool) -> None:
        """The E step. `predictive` needs the diagonal."""
        self.covariance = (covariance + covariance.T) / 2 + np.diag(1e-6 * covariance.diagonal() + 1e-12)
        deviations = (self._z - self._mean) * self._conditioner.known
        conditioned = self._conditioner.condition(self.covariance, deviations, with_diagonal)
        self._alpha, self._precision, self._diagonal = conditioned
        self._mahalanobis = np.maximum((self._alpha * deviations).sum(1, keepdims=True), 1e-30)
        row_weights = (_DEGREES_OF_FREEDOM + self._conditioner.count) / (_DEGREES_OF_FREEDOM + self._mahalanobis)
        self._row_weights = row_weights / row_weights.mean()
        self._scatter = self._alpha.T @ (self._row_weights * self._alpha)

    def update_mean(self) -> None:
        """One Newton step of generalised least squares."""
        slope = self._row_weights[:, 0] @ self._alpha - self._prior_precision * (self._mean - self._prior_mean)
        self._mean = self._mean + np.linalg.solve(self._precision + np.diag(self._prior_precision), slope)

    def updated_kernel_weights(self, kernels: Floats, weights: Floats, initial: Floats) -> Floats:
        """w <- w tr(K scatter) / tr(K precision), with the `initial` weights counting as half a row."""
        restriction = np.sqrt(1 - 1 / (self._in_column + 0.5))  # Allows for the fitted column means.
        observed = np.tensordot(kernels, self._scatter, 2)
        expected = np.tensordot(kernels, self._precision * np.outer(restriction, restriction), 2)
        gained = weights**2 * np.maximum(observed, 0) + initial / 2
        updated: Floats = gained / (weights * np.maximum(expected, 0) + 0.5)
        return updated

    def em_step(self, prior: Floats, prior_rows: float) -> tuple[Floats, Floats]:
        """The next covariance, and each row's own share (rows, 1) in it."""
        covariance = self.covariance
        height = len(self._z)
        squares = height * covariance + covariance @ (self._scatter - self._precision) @ covariance
        return (prior_rows * prior + squares) / (prior_rows + height), self._row_weights / (prior_rows + height)

    def predictive(self, own_share: Floats | float, leakage: float = 0) -> Predictive:
        """At a known cell, take the row out of the covariance (Sherman-Morrison) and the cell out of the mean.

        Each EM round also copies a row into the others' gaps; `leakage` says how many times over to take it out.
        """
        known = self._conditioner.known
        alpha = self._alpha
        mahalanobis = self._mahalanobis
        diagonal = np.maximum(self._diagonal, 1e-14)
        downdate = np.maximum(1 - own_share * mahalanobis, 0.02) ** (1 + leakage * min(1 / known.mean() - 1, 4))
        precision = diagonal + (1 - downdate) / mahalanobis * alpha**2 / downdate
        residual = alpha / downdate / precision

        information = self._row_weights * diagonal * known
        mean_precision = information.sum(0) + self._prior_precision
        one_less_leverage = np.maximum(1 - information / mean_precision, 1e-3)
        # A Student-t row is as noisy as its other cells show it to be.
        others_mahalanobis = np.maximum(mahalanobis / downdate - residual**2 * precision, 0)
        inflation = (_DEGREES_OF_FREEDOM + others_mahalanobis) / (_DEGREES_OF_FREEDOM + self._conditioner.count - known)

        mean = np.where(known, self._z - residual / one_less_leverage, self._mean + alpha @ self.covariance)
        variance = np.where(known, inflation / precision / one_less_leverage, inflation * diagonal + 1 / mean_precision)
        return Predictive(mean * self._unit, np.sqrt(variance) * self._unit)
