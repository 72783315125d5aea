"""Put the lines on a scale where effects add up, and reduce each cell's lines to one score and its precision."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ....caching import cached_property
from ....combining import combine, run_starts
from ...numerics.arrays import MAD_TO_SD, Flags, Floats, Indices
from ...numerics.scale import Scale
from ...numerics.triplets import Grouping
from ..lines import Records

UNKNOWN_VARIANCE = 1e6  # The noise of a cell that is to have no say.
_TRIM = 2.0  # In standard deviations of an answer.
_MANY_ANSWERS = 30
_LOG_PREFERENCE = 0.05  # Logs win a near tie, since they keep estimates positive.


class Summary(NamedTuple):
    """Arrays of (cells,). A score's sampling variance is `per_answer` times that of one answer, plus `stated`."""

    z: Floats
    per_answer: Floats
    stated: Floats  # From standard errors
    scatter: Floats  # The sum of squares of the cell's lines about their mean,
    freedom: Floats  # and its degrees of freedom


class Additive(NamedTuple):
    """A quick fit of one effect a label, which wild values hardly move."""

    effects: list[Floats]  # For each dimension
    fitted: Floats  # (cells,)


@dataclass(frozen=True, eq=False)
class ScaledLines:
    """The lines that are fitted, in the order of their records."""

    statistic: str
    cells: Indices  # (cells, dimensions)
    owner: Grouping  # Each line's cell
    values: Floats  # In a sum, each is multiplied by its cell's number of lines, to be of the cell's size.
    weights: Floats
    errors: Floats
    confirmed: Flags
    scale: Scale
    mixed_axis: int  # The dimension whose labels each have their own unit, or -1
    unit_axis: int  # The same, if they each have their own scale too
    z: Floats

    @classmethod
    def of(cls, records: Records, lines: Indices, mixed_axis: int) -> tuple[Self, Additive]:
        """Some `lines` of the records, on the scale where effects explain them best; and those effects."""
        starts = run_starts(records.keys[lines])
        sizes = np.diff(starts, append=len(lines))
        is_sum = records.statistic == "sum"
        factor = np.repeat(sizes, sizes) if is_sum else 1
        values = factor * records.values[lines]
        unscaled = cls(
            statistic=records.statistic,
            cells=records.codes[lines[starts]],
            owner=Grouping(np.repeat(np.arange(len(starts)), sizes), len(starts)),
            values=values,
            weights=np.ones(len(lines)) if is_sum else records.weights[lines],
            errors=factor * records.errors[lines],
            confirmed=records.confirmed[lines],
            scale=Scale(),
            mixed_axis=mixed_axis,
            unit_axis=mixed_axis,
            z=values,
        )
        trials = [unscaled._tried(scale, records.shape) for scale in unscaled._scales(records.shape)]
        if mixed_axis >= 0 and values.min() > 0:  # On logs, a unit is only one more effect.
            trials.append(replace(unscaled, unit_axis=-1)._tried(Scale("log"), records.shape))
        _, best, additive = min(trials, key=lambda trial: trial[0])
        return best, additive

    def scale_at(self, cells: Indices) -> Scale:
        """The scale of cells (n, dimensions)."""
        return self.scale.at(cells[:, self.unit_axis])

    @property
    def is_census(self) -> bool:
        """Whether the figures are to be taken as they stand: they are sums, or nothing shows how answers vary."""
        has_counts = (self.weights[np.isnan(self.errors)] != 1).any()
        return self.statistic == "sum" or not (has_counts or self.owner.length < len(self.z))

    @cached_property
    def medians(self) -> Floats:
        """(cells,): the median of each one's scores."""
        return combine(self.z, self.weights, self.owner.starts[:-1], "median")

    def summary(self, wild: Indices) -> Summary:
        """Of all the lines but the `wild` ones. A cell with no other has no say."""
        kept = np.ones(len(self.z), bool)
        kept[wild] = False
        owner = Grouping(self.owner.index[kept], self.owner.length)
        used = owner.count > 0
        starts = owner.starts[:-1][used]
        z = self.z[kept]
        weights = self.weights[kept]
        totals = np.where(used, owner.sum(weights), 1)
        means = owner.sum(weights * z) / totals
        scale = self.scale_at(self.cells[used])

        scores = np.zeros(owner.length)
        scores[used] = scale.forward(
            combine(self.values[kept], weights, starts, "median" if self.statistic == "median" else "mean")
        )
        has_error = ~np.isnan(self.errors[kept])
        is_answer = (weights == 1) & ~has_error
        answer_share = owner.sum(is_answer) / totals**2  # For a cell of n answers, 1 / n.
        freedom = np.maximum(owner.sum(~has_error) - 1, 0)
        scatter = owner.sum(~has_error * weights * (z - means[owner.index]) ** 2) * (freedom > 0)
        if self.statistic == "median" and freedom.any():
            scores += _toward_trimmed_mean(z - scores[owner.index], weights, owner, scatter.sum() / freedom.sum())
        elif self.statistic == "mean" and freedom.any():
            # On logs, the mean of a few answers tends to lie below the mean of many.
            scores += answer_share * (owner.count @ (scores - means)) / np.maximum(owner.count - 1, 0).sum()

        stated = np.where(used, 0.0, UNKNOWN_VARIANCE)
        if has_error.any():
            at_lines = self.scale_at(self.cells[owner.index])
            errors = np.nan_to_num(self.errors[kept]) / at_lines.slope(self.values[kept]) / at_lines.sd
            stated += owner.sum(np.minimum(weights * errors / totals[owner.index], 100) ** 2)
        per_answer = owner.sum(~has_error * weights) / totals**2
        if self.statistic == "sum":
            return Summary(scores, 1.0 * (per_answer > 0), stated, 0 * scatter, 0 * freedom)
        return Summary(scores, per_answer, stated, scatter, freedom)

    def _scales(self, shape: tuple[int, ...]) -> list[Scale]:
        """The values as they are, and their logs or, where some are not positive, the like of logs."""
        magnitudes = np.abs(self.values)
        size: Floats | float = float(magnitudes.max()) or 1.0
        small: Floats | float = float(np.quantile(magnitudes[magnitudes > 0], 0.1)) / 2 if magnitudes.any() else 1.0
        if self.unit_axis >= 0:
            units = Grouping(self.cells[self.owner.index, self.unit_axis], shape[self.unit_axis])
            size = units.mean(magnitudes)
            size = np.where(size > 0, size, 1)
            small = size / 4
        scales = [Scale("linear", divisor=size)]
        if self.values.min() > 0:
            scales.append(Scale("log", divisor=size))
        elif self.statistic == "median" or self.owner.length == len(self.values):
            # A mean of answers that are often 0, or of either sign, has no steady relation to their logs.
            scales.append(Scale("asinh", divisor=small))
        return scales

    def _tried(self, scale: Scale, shape: tuple[int, ...]) -> tuple[float, Self, Additive]:
        """The lines on a scale, the effects there, and first their loss: less the log-likelihood of a line."""
        units = self.cells[self.owner.index, self.unit_axis]
        transformed = scale.at(units).transformed(self.values)
        if self.unit_axis < 0:
            centre, sd = _centre_and_sd(transformed)
            scale = replace(scale, centre=centre, sd=sd)
        else:
            by_unit = Grouping(units, shape[self.unit_axis])
            groups = np.split(transformed[by_unit.order], by_unit.starts[1:-1])
            centres, sds = np.array([_centre_and_sd(group) if len(group) else (0, 1) for group in groups]).T
            usual = np.median(sds[by_unit.count > 0])  # A few values may agree by luck.
            scale = replace(scale, centre=centres, sd=np.hypot(sds, usual / np.maximum(by_unit.count, 1)))
        at_lines = scale.at(units)
        scaled = replace(self, scale=scale, z=at_lines.forward(self.values))
        additive = _additive(scaled.medians, self.cells, shape)
        errors = np.abs(scaled.z - additive.fitted[self.owner.index])
        typical = np.minimum(errors, 4 * np.quantile(errors, 0.9)).mean() + 1e-9
        loss = np.log(typical) + np.mean(np.log(at_lines.slope(self.values) * at_lines.sd))
        if self.unit_axis >= 0:
            loss += shape[self.unit_axis] / len(errors)  # Akaike's penalty, for a spread fitted to each.
        return round(float(loss) - _LOG_PREFERENCE * (scale.transform == "log"), 6), scaled, additive


def _centre_and_sd(values: Floats) -> tuple[float, float]:
    """The mean and standard deviation, with the farthest values drawn in. It is safe to divide by the second."""
    low, high = np.quantile(values, [0.1, 0.9], method="nearest")
    if low < high:
        values = values.clip(low - 3 * (high - low), high + 3 * (high - low))
    return float(values.mean()), max(float(values.std()), 1e-6)


def _additive(z: Floats, cells: Indices, shape: tuple[int, ...]) -> Additive:
    """Backfitting with Cauchy weights, and effects shrunk as their noise warrants."""
    groupings = [Grouping(np.ascontiguousarray(codes), size) for codes, size in zip(cells.T, shape, strict=True)]
    effects: list[Floats] = [np.zeros(size) for size in shape]
    centre = float(np.median(z))
    residuals = z - centre
    for sweep in range(10):
        sizes = np.sort(np.abs(residuals))
        sd = max(MAD_TO_SD * sizes[len(z) // 2], 0.5 * sizes[len(z) * 9 // 10], 1e-6)
        weights = 1 / (1 + (residuals / (3 * sd)) ** 2)
        for axis, labels in enumerate(groupings):
            at_cells = effects[axis][labels.index]
            shrinkage = min(sd**2 / (at_cells.var() + 1e-12), 3) if sweep else 0.5
            residuals = residuals + at_cells
            effects[axis] = labels.sum(weights * residuals) / (labels.sum(weights) + shrinkage)
            residuals -= effects[axis][labels.index]
        residuals -= weights @ residuals / weights.sum()
    return Additive(effects, z - residuals)


def _toward_trimmed_mean(deviations: Floats, weights: Floats, owner: Grouping, variance: float) -> Floats:
    """What to add to each cell's median, given its lines' `deviations` from it, to estimate the true one better.

    A trimmed mean of a few answers is steadier than their median. It gives way to the median as answers grow many.
    """
    totals = np.maximum(owner.sum(weights), 1e-300)
    reach = np.where(owner.count > 2, _TRIM * np.sqrt(variance), np.inf)[owner.index]
    shifts = owner.sum(weights * deviations.clip(-reach, reach)) / totals
    return np.asarray(shifts / (1 + (totals / _MANY_ANSWERS) ** 2) * (totals == owner.count))
