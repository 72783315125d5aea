"""Choose the scale that a sparse table is fitted on: its values or their logs, standardised."""

from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Floats
from ..numerics.effects import fit_effects
from ..numerics.scale import Parameter, Scale
from ..numerics.triplets import Triplets
from ..structure.bounds import scale_ends

_CENSORED_SHARE = 0.05  # With more zeros than this, and nothing below them, zeros are taken as censored.


@dataclass(frozen=True, eq=False)
class Response:
    """How a table's values are modelled. The scale's arrays are (columns,), where units are mixed."""

    scale: Scale
    is_rating: bool = False  # Whether the values keep to a scale with two ends.
    censored_at: float = -np.inf  # A score that many cells hold and none is under, such as that of 0 among counts.

    def scores(self, cells: Triplets) -> Floats:
        """(cells,): the standard score of each value."""
        return self.scale.at(cells.columns.index).forward(cells.values)

    def residuals(self, scores: Floats, means: Floats) -> Floats:
        """Scores less their means. A censored score agrees with any mean below it."""
        return np.where(scores <= self.censored_at, np.minimum(scores - means, 0), scores - means)


def choose_response(cells: Triplets, mixed_units: bool, may_transform: bool) -> Response:
    """Ratings stay as they are. Other values go on logs if `may_transform`, and effects then explain them better."""
    if not may_transform:
        return Response(_fitted_scale(cells, mixed_units, on_logs=False))
    if not mixed_units and scale_ends(cells.values):
        return Response(_fitted_scale(cells, mixed_units=False, on_logs=False), is_rating=True)
    response = Response(_fitted_scale(cells, mixed_units, _logs_fit_better(cells, mixed_units)))
    if not mixed_units and cells.values.min() == 0:
        scores = response.scores(cells)
        if _CENSORED_SHARE < (scores == scores.min()).mean() < 1:
            return replace(response, censored_at=float(scores.min()))
    return response


def _fitted_scale(cells: Triplets, mixed_units: bool, on_logs: bool, least: float | None = None) -> Scale:
    """The scale that gives `cells` a mean of 0 and a standard deviation of 1, in each column if units are mixed.

    `least` is the whole table's least value, where `cells` is a sample.
    """
    columns = cells.columns
    magnitudes = np.abs(cells.values)
    largest = magnitudes.max() or 1.0
    divisor: Parameter
    if mixed_units:
        typical = columns.mean(magnitudes)
        divisor = np.where(typical > 0, typical, largest) / (10 if on_logs else 1)
    elif on_logs:
        divisor = max(np.quantile(magnitudes[magnitudes > 0], 0.1), 1e-100 * largest)
    else:  # A power of two near the largest value: the model keeps the divisor, and must not hold an entered value.
        divisor = 2 ** np.ceil(np.log2(largest))

    least = cells.values.min() if least is None else least
    if not on_logs:
        scale = Scale("linear", divisor=divisor)
    elif least < 0:
        scale = Scale("asinh", divisor=divisor)
    else:
        scale = Scale("log", shift=divisor if least == 0 else 0.0, divisor=divisor)

    transformed = scale.at(columns.index).transformed(cells.values)
    if mixed_units:
        centre = columns.mean(transformed)
        squares = (transformed - centre[columns.index]) ** 2
        # A column with few values borrows the others' share of their magnitude.
        count = np.maximum(columns.count, 1)
        sd = np.sqrt((columns.sum(squares) + squares.mean() / count) / count)
        scale = replace(scale, centre=centre, sd=np.maximum(sd, 1e-12))
    else:
        scale = replace(scale, centre=transformed.mean(), sd=max(transformed.std(), 1e-12))
    return scale.limited_to(Response(scale).scores(cells)) if on_logs else scale


def _logs_fit_better(cells: Triplets, mixed_units: bool) -> bool:
    """Whether row and column effects have a smaller leave-one-out error on logs, on a sample of the longer side."""
    sample = cells.sample(max(cells.rows, cells.columns, key=lambda lines: lines.length))
    if np.ptp(sample.values) == 0:
        return False
    rows, columns = sample.positions
    one_less_leverage = (1 - 1 / (sample.rows.count[rows] + 1)) * (1 - 1 / (sample.columns.count[columns] + 1))
    linear = _fitted_scale(sample, mixed_units, on_logs=False).at(columns)
    logs = _fitted_scale(sample, mixed_units, on_logs=True, least=cells.values.min()).at(columns)

    def error(scale: Scale) -> float:
        z = scale.forward(sample.values)
        row_effects, column_effects = fit_effects(sample.with_values(z), 3, shrinkage=(1, 1))
        left_out = scale.inverse(z - (z - row_effects[rows] - column_effects[columns]) / one_less_leverage)
        return float(np.sqrt(np.abs(left_out - sample.values) / (linear.divisor * linear.sd)).mean())

    return error(logs) < error(linear)
