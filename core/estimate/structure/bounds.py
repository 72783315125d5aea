"""The limits that estimates and ranges keep to: the user's, or else what the values imply."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices, nan_mean
from ..numerics.effects import fit_effects, rough_fit
from ..numerics.triplets import Triplets, sample_indices
from ..settings import Settings

_RATING_TOPS = (5, 7, 10)
_ENOUGH_FOR_ANY_SCALE = 10_000  # Values that show where a scale ends, even if it is no usual one.
_MOST_CELLS_FOR_PATTERN = 10_000
_CLOSE_PATTERN = 0.025  # The residuals' standard deviation, as a share of the values' span.
_WIDEST_SCALE = 5.2  # In standard deviations. The middle 99.8% of a normal distribution spans 6.2; of ratings, 3 to 5.


@dataclass(frozen=True, eq=False)
class Bounds:
    """Each array is (columns,). A column with no values has the loosest bounds of the others."""

    lower: Floats
    upper: Floats
    floor: Floats  # What estimates keep above: `lower`, or a little more where that is 0 and no value is.

    def clip(self, values: Floats, columns: Indices) -> Floats:
        """Values in `columns`, which broadcast, held within their bounds."""
        return np.clip(values, self.floor[columns], self.upper[columns])

    def clip_ranges(self, values: Floats, low: Floats, high: Floats, columns: Indices) -> Floats:
        """Estimate, low and high as (3, ...). A range stretches with an estimate that is moved, so it stays open."""
        clipped = self.clip(values, columns)
        moved = clipped - values
        low = np.clip(low + np.minimum(moved, 0), self.floor[columns], clipped)
        high = np.clip(high + np.maximum(moved, 0), clipped, self.upper[columns])
        return np.array([clipped, low, high])

    def loosest(self, width: int) -> "Bounds":
        """Bounds for `width` columns, each as wide as all of these together."""
        return Bounds(*np.array([[self.lower.min()], [self.upper.max()], [self.floor.min()]]).repeat(width, 1))

    def shared(self) -> tuple[float, float]:
        """The bounds that all columns have in common; infinite where they differ."""
        lower = float(self.lower[0]) if len(np.unique(self.lower)) == 1 else -np.inf
        upper = float(self.upper[0]) if len(np.unique(self.upper)) == 1 else np.inf
        return lower, upper


def find_bounds(
    cells: Triplets, percent: Flags, mixed_units: bool, steps: tuple[Floats | None, Floats | None], settings: Settings
) -> Bounds:
    """The bounds of each column.

    `percent` (columns,) marks those that were written with %. `steps` are those of the rows and of the columns, for a
    side that is a sequence.
    """
    has_sequence = any(each is not None for each in steps)
    columns = cells.columns
    used = columns.count > 0
    if not used.any():
        return Bounds(*np.array([[-np.inf], [np.inf], [-np.inf]]).repeat(columns.length, 1))
    if mixed_units:
        values = cells.values[columns.order]
        runs = pairwise(columns.starts.tolist())
        found = [_implied(values[start:end], percent[k]) for k, (start, end) in enumerate(runs) if end > start]
    else:
        # A series may well go on past the values that it has had so far.
        may_have_scale = len(cells) >= _ENOUGH_FOR_ANY_SCALE and not has_sequence
        ends = scale_ends(cells.values) if may_have_scale else None
        found = [_of_scale(cells.values, ends) if ends else _implied(cells.values, percent[used].any())]
    lower, upper, least = np.array(found, float).T
    if not mixed_units:
        below, above = _passed_by_pattern(cells, lower[0], upper[0], steps)
        lower, upper, least = np.array([[lower[0]], [upper[0]], [least[0]]]).repeat(used.sum(), 1)
        lower[:] = -np.inf if below else lower
        upper[:] = np.inf if above and not percent[used].any() else upper if cells.values.any() else 0
    if not has_sequence and cells.values.min() <= 0:
        upper[_are_yes_or_no(cells, mixed_units)[used]] = 1

    # A bound that the user sets wins over an implied one that contradicts it.
    if settings.lower is not None:
        lower[:] = settings.lower
        upper[upper <= settings.lower] = np.inf
    if settings.upper is not None:
        upper[:] = settings.upper
        lower[lower >= settings.upper] = -np.inf
    floor = np.where(lower == 0, np.clip(least, 0, upper) / 10, lower)

    limits = np.array([[lower.min()], [upper.max()], [floor.min()]]).repeat(columns.length, 1)
    limits[:, used] = lower, upper, floor
    return Bounds(*limits)


def scale_ends(values: Floats) -> tuple[float, float] | None:
    """The ends of a scale that all but a few values keep to, as ratings do; None if they have tails, as amounts do."""
    sample = values[sample_indices(len(values))]
    low, high = np.sort(sample)[np.rint(np.array([0.001, 0.999]) * (len(sample) - 1)).astype(np.intp)]
    if low == high:
        return None
    sample = sample.clip(low, high)
    along = (sample - low) / (high - low)
    uses_both_ends = min((along < 0.05).mean(), (along > 0.95).mean()) >= 0.01
    is_compact = _WIDEST_SCALE * along.std() >= 1
    return (float(low), float(high)) if _are_ratings(sample) or (uses_both_ends and is_compact) else None


def _passed_by_pattern(
    cells: Triplets, lower: float, upper: float, steps: tuple[Floats | None, Floats | None]
) -> tuple[bool, bool]:
    """Whether the values follow a simple pattern so closely that it clearly leads some gap below, or above, a bound.

    The patterns are effects that add, effects that multiply, and a straight line for each series.
    """
    # A bound that several values lie on is real, and one that is far from them all is out of reach.
    spread = float(np.ptp(cells.values))
    may_pass = [
        (cells.values == end).sum() < 2 and np.abs(cells.values - end).min() < spread / 4 for end in (lower, upper)
    ]
    if not any(may_pass) or np.prod(cells.shape) > _MOST_CELLS_FOR_PATTERN:
        return False, False
    used = np.ix_(cells.rows.count > 0, cells.columns.count > 0)
    table = cells.to_dense()[used]
    height, width = table.shape
    known = ~np.isnan(table)
    rows, slopes, offsets, _ = rough_fit(cells)
    row_effects, column_effects = fit_effects(table, 12, tolerance=1e-3 * spread)
    patterns: list[tuple[Floats, int]] = [
        ((rows[:, None] * slopes + offsets)[used], height + width - 1),
        (row_effects[:, None] + column_effects, height + width - 1),
    ]
    if steps[0] is not None:
        patterns.append((_straight_lines(table.T, steps[0][used[0][:, 0]]).T, 2 * width))
    if steps[1] is not None:
        patterns.append((_straight_lines(table, steps[1][used[1][0]]), 2 * height))
    sds = [
        np.sqrt((((table - fit)[known] / spread) ** 2).sum() / (len(cells) - size)) if len(cells) > size + 3 else np.inf
        for fit, size in patterns
    ]
    at_gaps = patterns[int(np.argmin(sds))][0][~known]
    if min(sds) > _CLOSE_PATTERN:
        return False, False
    margin = (3 * min(sds) + 1e-3) * spread
    return bool(may_pass[0] and (at_gaps < lower - margin).any()), bool(
        may_pass[1] and (at_gaps > upper + margin).any()
    )


def _straight_lines(table: Floats, steps: Floats) -> Floats:
    """Each row's least-squares line along the `steps` of the columns."""
    known = ~np.isnan(table)
    along = steps - nan_mean(np.where(known, steps, np.nan), 1, keepdims=True)
    level = nan_mean(table, 1, keepdims=True)
    slope = np.nansum((table - level) * along, 1, keepdims=True) / ((known * along**2).sum(1, keepdims=True) + 1e-12)
    return np.asarray(level + slope * along)


def _are_yes_or_no(cells: Triplets, mixed_units: bool) -> Flags:
    """The columns of 0 and 1 alone. In one unit with counts that are often 0, such a column is just rare."""
    columns = cells.columns
    zeros = columns.sum(cells.values == 0)
    ones = columns.sum(cells.values == 1)
    is_binary = (zeros + ones == columns.count) & (zeros > 0) & (ones > 0) & (columns.count >= 4)
    stands_apart = zeros[~is_binary].sum() + ones[~is_binary].sum() <= 0.05 * columns.count[~is_binary].sum()
    is_all = (zeros + ones == columns.count).all() and len(cells) >= 10 and ones.sum() >= 2
    return np.asarray(is_all | (is_binary & (mixed_units or stands_apart)))


def _of_scale(values: Floats, ends: tuple[float, float]) -> tuple[float, float, float]:
    """As `_implied`, for values on a scale: the least and the largest, strays aside."""
    margin = (ends[1] - ends[0]) / 4
    least = values.min(where=values >= ends[0] - margin, initial=np.inf)
    largest = values.max(where=values <= ends[1] + margin, initial=-np.inf)
    return least, largest, 0


def _implied(values: Floats, percent: np.bool_) -> tuple[float, float, float]:
    """The lower bound, the upper bound, and the least value."""
    least = float(values.min())
    largest = float(values.max())
    if least == -largest and _are_opinions(values):
        return least, largest, least
    if least < 0:
        return -np.inf, 0 if largest <= 0 else np.inf, least
    if percent:
        return 0, 100 if largest <= 100 else np.inf, least
    if largest in _RATING_TOPS and _are_ratings(values):
        return least if least in (0.5, 1) else float(least > 0), largest, least
    are_shares = len(values) >= 20 and 0.5 < largest <= 1
    return 0, 1 if are_shares else np.inf, least


def are_points(values: Floats) -> bool:
    """Whether they are whole or half points on a usual scale, of ratings or of opinions."""
    return _are_ratings(values) or _are_opinions(values)


def _are_ratings(values: Floats) -> bool:
    """Whole or half points that pile up at the top of a usual scale, as counts do not."""
    top = values.max()
    if len(values) < 10 or top not in _RATING_TOPS or (2 * values % 1).any():
        return False
    return bool((values == top).sum() >= max(2, 0.01 * len(values)) and values.mean() > 0.3 * top)


def _are_opinions(values: Floats) -> bool:
    """Whole or half points on a scale such as -1 to 1 or -2 to 2, which pile up at both of its ends."""
    top = values.max()
    if len(values) < 10 or top not in (1, 2, 3, *_RATING_TOPS) or values.min() != -top or (2 * values % 1).any():
        return False
    return bool(min((values == top).sum(), (values == -top).sum()) >= max(2, 0.02 * len(values)))
