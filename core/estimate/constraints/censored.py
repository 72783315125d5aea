"""Row and column effects fitted to values and limits together: a Tobit model.

    power(y_ij) = level + a_i + b_j + c_i b_j + d_j a_i + noise_ij

The slopes c and d let a line answer more or less strongly to the other side. Every term has a normal prior with a
learned variance, and the noise is scaled by row and by column. A limited cell counts by the chance of lying within its
limits (Tobin 1958, "Estimation of relationships for limited dependent variables"). The fit is by expectation
propagation (Minka 2001, "Expectation propagation for approximate Bayesian inference"), in time proportional to the
cells. The power is that of Box and Cox (1964, "An analysis of transformations").
"""

import numpy as np
from scipy.special import boxcox, inv_boxcox, log_ndtr

from ..numerics.arrays import Floats
from ..numerics.marginals import RANGE_SCORE, truncated
from ..numerics.runtime import Progress
from ..numerics.triplets import SAMPLE_SIZE, Triplets

_POWERS = np.array([-0.5, 0, 0.5, 1])
_TRIAL_ROUNDS = 6
_ROUNDS = 12
_NOISE_SHRINKAGE = 10  # A line's own noise counts as much as the table's once it has this many cells.
_SHARPNESS = 40  # How strongly the likelihood of an average cell tells the powers apart.
_CAUTION = 1.5  # How strongly powers are favoured that keep estimates near their limits.
_LOGISTIC_SCALE = 0.55  # Of a logistic distribution with a standard deviation of 1.


def fit_censored(cells: Triplets, limits: Floats, mixed_units: bool, progress: Progress) -> Floats:
    """Estimate, low and high (3, m) of the last m `cells`, which are known only by their `limits` (2, m)."""
    count = len(cells) - limits.shape[1]
    ends = np.array([cells.values, cells.values])
    ends[:, count:] = limits
    nearest = np.where(np.isfinite(ends).all(0), np.nan_to_num(ends).mean(0), np.where(np.isinf(ends[0]), *ends[::-1]))
    sizes = cells.columns.mean(np.abs(nearest))[cells.columns.index] if mixed_units else np.abs(nearest).mean()
    unit = np.broadcast_to(np.where(sizes > 0, sizes, 1), len(cells))
    ends /= unit
    cells = cells.with_values(nearest / unit)

    # Values of either sign are fitted as they are, and zeros are moved off 0.
    is_signed = cells.values.min() < 0 or cells.values.max() == 0 or ends[1, count:].min() <= 0
    shift = 0.0 if is_signed or cells.values.min() > 0 else float(cells.values[cells.values > 0].min())
    cells = cells.with_values(cells.values + shift)
    ends += shift
    power = None if is_signed else _best_power(cells, ends, mixed_units, progress)
    fit = _Tobit(cells, ends, power, mixed_units)
    found = []
    for terms in (2, 4):  # Without slopes, and then with them. Each errs in its own way.
        fit.run(_ROUNDS, terms, progress)
        found.append(fit.quantiles(count))
    return np.asarray(np.clip((np.mean(found, 0) - shift) * unit[count:], *limits))


def _best_power(cells: Triplets, ends: Floats, mixed_units: bool, progress: Progress) -> float:
    """The mean of the powers, each weighted by how well it explains the cells."""
    if len(cells) > SAMPLE_SIZE:  # Some whole lines of the longer side tell it as well.
        longer = max(cells.rows, cells.columns, key=lambda lines: lines.length)
        kept = cells.with_values(np.arange(len(cells), dtype=float)).sample(longer).values.astype(np.intp)
        cells = cells.take(kept)
        ends = ends[:, kept]
    is_open_above = np.isposinf(ends[1])
    is_open_below = np.isneginf(ends[0])
    powers = _POWERS[1:] if is_open_above.any() else _POWERS  # A negative power has no room for a long upper tail.
    fits = []
    for power in powers:
        fit = _Tobit(cells, ends, power, mixed_units)
        fit.run(_TRIAL_ROUNDS, 2, progress)
        fits.append(fit.log_likelihood)
    lean = (is_open_above.sum() - is_open_below.sum()) / max((is_open_above | is_open_below).sum(), 1)
    scores = _SHARPNESS * np.array(fits) + _CAUTION * lean * powers
    return float(np.average(powers, weights=np.exp(scores - scores.max())))


class _Tobit:
    """The fit on one scale. For each cell it holds what every term would be without that cell."""

    def __init__(self, cells: Triplets, ends: Floats, power: float | None, mixed_units: bool) -> None:
        self._cells = cells
        self._power = power
        self._limited = np.flatnonzero(ends[0] < ends[1])
        values = cells.values
        ends = ends[:, self._limited]
        if power is not None:
            values = boxcox(values, power)
            ends = np.where(ends > 0, np.where(np.isinf(ends), np.inf, boxcox(np.abs(ends), power)), -np.inf)
        centre = cells.columns.mean(values)[cells.columns.index] if mixed_units else values.mean()
        squares = (values - centre) ** 2
        variance = squares.mean() + 1e-18
        if mixed_units:
            variance = ((cells.columns.sum(squares) + variance / 10) / (cells.columns.count + 0.1))[cells.columns.index]
        self._centre = np.broadcast_to(centre, len(cells))
        self._sd = np.broadcast_to(np.sqrt(variance), len(cells))
        self._z = (values - centre) / self._sd
        self._ends = (ends - self._centre[self._limited]) / self._sd[self._limited]

        self._level = 0.0
        self._means = np.zeros((4, len(cells)))
        self._variances = np.zeros((4, len(cells)))
        self._variances[:2] = 1
        self._priors = [1.0, 1.0, 0.05, 0.05]
        self._effects = [np.zeros(cells.rows.length), np.zeros(cells.columns.length)]
        self._noise = np.full(len(cells), 0.5)
        # Each cell acts as a normal observation of the sum of the terms.
        self._targets = self._z
        self._precisions = 1 / self._noise
        self._log_chances = np.zeros(len(cells))

    def run(self, rounds: int, terms: int, progress: Progress) -> None:
        """Go on fitting, with the two effects or with all four terms."""
        for _ in range(rounds):
            progress(0)
            for term in range(terms):
                self._update_term(term)
            self._update_cells()

    @property
    def log_likelihood(self) -> float:
        """That of all the cells, each given the others, in the table's units and for one exact value."""
        slopes = ((self._power or 0) - 1) * np.log(self._cells.values) - np.log(self._sd)
        slopes[self._limited] = 0
        return float((self._log_chances + slopes).sum() / max(len(slopes) - len(self._limited), 1))

    def quantiles(self, start: int) -> Floats:
        """Estimate, low and high (3, cells) of the cells from `start` on."""
        limited = self._limited
        mean = self._level + self._means[:, limited].sum(0)
        half_width = RANGE_SCORE * _LOGISTIC_SCALE * np.sqrt(self._variances[:, limited].sum(0) + self._noise[limited])
        z = np.tile(self._z[start:], (3, 1))
        z[:, limited - start] = truncated(np.array([mean, mean - half_width, mean + half_width]), *self._ends)
        values = self._centre[start:] + self._sd[start:] * z
        if self._power is None:
            return np.asarray(values)
        # Past its end a power has no inverse, and far out its inverse overflows.
        return np.asarray(inv_boxcox(np.clip(values, *boxcox([1e-12, 1e12], self._power)), self._power).clip(0, 1e12))

    def _update_term(self, term: int) -> None:
        lines = (self._cells.rows, self._cells.columns)[term % 2]
        others = (self._cells.columns, self._cells.rows)[term % 2]
        factor = 1.0 if term < 2 else self._effects[1 - term % 2][others.index]
        self._means[term] = 0
        self._variances[term] = 0
        weights = factor * self._precisions / (1 + self._precisions * self._variances.sum(0))
        information = weights * (self._targets - self._level - self._means.sum(0))
        precisions = weights * factor
        line_precision = lines.sum(precisions) + 1 / self._priors[term]
        line_information = lines.sum(information)
        variances = factor / np.maximum(line_precision[lines.index] - precisions, 1 / self._priors[term])
        self._means[term] = (line_information[lines.index] - information) * variances
        self._variances[term] = variances * factor

        used = lines.count > 0
        effects = line_information / line_precision
        if term < 2:
            middle = effects[used].mean()
            effects -= middle
            self._means[term] -= middle
            self._level += middle
            self._effects[term] = effects
        self._priors[term] = float((effects**2 + 1 / line_precision)[used].mean()) + 1e-9

    def _update_cells(self) -> None:
        mean = self._level + self._means.sum(0)
        uncertainty = self._variances.sum(0)
        variance = uncertainty + self._noise
        sd = np.sqrt(variance)
        residuals = (self._z - mean) / sd
        self._log_chances = -(residuals**2 + np.log(2 * np.pi * variance)) / 2
        learned = np.ones(len(mean))  # The share of its variance that a cell's value or limits take away.
        limited = self._limited
        self._log_chances[limited], residuals[limited], learned[limited] = _truncated_normal(
            (self._ends - mean[limited]) / sd[limited]
        )
        self._precisions = 1 / (variance / learned - uncertainty)
        self._targets = mean + sd * residuals / learned

        squares = self._noise + self._noise**2 / variance * (residuals**2 - learned)
        rows = self._cells.rows
        columns = self._cells.columns
        overall = squares.mean() + 1e-9
        of_column = (overall + columns.mean(squares - overall, _NOISE_SHRINKAGE))[columns.index]
        self._noise = of_column * (1 + rows.mean(squares / of_column - 1, _NOISE_SHRINKAGE))[rows.index] + 1e-9


def _truncated_normal(ends: Floats) -> tuple[Floats, Floats, Floats]:
    """Of a standard normal between `ends` (2, cells): the log of its chance, its mean, and 1 less its variance."""
    ends = ends.clip(-1e3, 1e3)
    sign = np.where(ends.sum(0) > 0, -1, 1)  # Mirrored into the lower tail, where the logs are exact.
    first, last = np.sort(sign * ends, 0)
    first = np.minimum(first, last - 1e-4)
    log_chance = log_ndtr(last) + np.log1p(-np.exp(log_ndtr(first) - log_ndtr(last)))
    at_first, at_last = np.exp(-(np.array([first, last]) ** 2) / 2 - log_chance) / np.sqrt(2 * np.pi)
    mean = at_first - at_last
    return log_chance, sign * mean, np.clip(mean**2 - first * at_first + last * at_last, 1e-6, 1)
