"""The entered cell with the most influence on an estimate, found by fitting the table again without the likeliest."""

from dataclasses import dataclass

import numpy as np

from ..methods import METHODS
from ..model import Model
from ..numerics.arrays import Indices
from ..numerics.runtime import Progress, one_blas_thread, stage
from ..observations import Observations
from ..pipeline import estimate
from ..settings import Settings
from ..structure import DERIVATIONS
from .fitted import Insights
from .influence import Influence, influence

_CELLS_TO_FIT = 42_000  # Over all the refits.
_CELLS_OF_OVERHEAD = 1_500  # However small a table is, a fit takes as long as these add.
_FEWEST_REFITS = 4
_DAMPING = 0.7  # On the tuning tables, the method moves so much less than the closed form says.


@dataclass(frozen=True)
class Sway:
    """The cell whose removal moves an estimate most."""

    cell: tuple[int, int] | None  # None if no cell moves the estimate.
    without: float  # The estimate without that cell.
    tried: int  # How many entered cells were left out in a refit. With 0, both of the above are approximate.


def sway(
    observations: Observations, settings: Settings, model: Model, row: int, column: int, refits: int, progress: Progress
) -> Sway:
    """Leave out the `refits` likeliest cells in turn, and see how the estimate at (`row`, `column`) moves."""
    value = float(model.predict(row, column).values)
    insights = Insights(observations, model)
    with one_blas_thread():
        likely = influence(insights, row, column)
    if not refits:
        return _approximately(insights, likely, row, column, value)

    tried = _likeliest(insights, likely, row, column)[:refits]
    found = Sway(None, value, len(tried))
    for done, (i, j) in enumerate(tried.tolist()):
        rest = observations.without(np.flatnonzero((observations.row_codes == i) & (observations.column_codes == j)))
        share = stage(progress, done / len(tried), (done + 1) / len(tried))
        without = float(estimate(rest, settings, share, with_ranges=False).predict(row, column).values)
        if np.isnan(without):  # Nothing sways it more than the cell without which there is no estimate.
            return Sway((i, j), without, done + 1)
        if _moves(without, value, beyond=abs(found.without - value)):
            found = Sway((i, j), without, len(tried))
    return found


def quick_refits(insights: Insights, settings: Settings, row: int, column: int) -> int:
    """As many refits as take `sway` about a quarter of a second, but some wherever the closed form is a poor guide."""
    observations = insights.observations
    structure = insights.model.structure
    height, width = observations.shape
    refits = _CELLS_TO_FIT // (height * width + _CELLS_OF_OVERHEAD)
    cell = np.array(row), np.array(column)
    has_limit, _ = observations.limited_cells.find(*cell)
    follows = structure.in_total(*cell) or DERIVATIONS[insights.model.predict(*cell).reason]
    is_tied = has_limit or follows or "symmetric" in structure.shapes or insights.model.tied_count(*cell)
    rests_on_one = min(structure.rows.count[row], structure.columns.count[column]) <= 1
    is_plain = METHODS[settings.method].adaptive and observations.records is None and not (is_tied or rests_on_one)
    return refits if is_plain else max(refits, _FEWEST_REFITS)


def _likeliest(insights: Insights, likely: Influence, row: int, column: int) -> Indices:
    """(cells, 2): the trusted cells, in the order in which to try them."""
    cells = insights.trusted
    rows, columns = cells.positions
    is_vital = ((rows == row) & (cells.rows.count[row] == 1)) | (
        (columns == column) & (cells.columns.count[column] == 1)
    )
    if "symmetric" in insights.model.structure.shapes:
        row_names = np.array([label.casefold() for label in insights.observations.rows.labels])
        column_names = np.array([label.casefold() for label in insights.observations.columns.labels])
        is_vital |= (row_names == column_names[column])[rows] & (column_names == row_names[row])[columns]
    order = np.argsort(-np.where(is_vital, np.inf, likely.promise), kind="stable")
    return np.column_stack([rows[order], columns[order]])


def _approximately(insights: Insights, likely: Influence, row: int, column: int, value: float) -> Sway:
    """By the closed form alone."""
    if not likely.shift.any():
        return Sway(None, value, 0)
    most = np.where(likely.shift != 0, likely.promise, 0).argmax()
    effects = insights.effects
    score = effects.scores(np.array(value), row, column)
    moved = effects.to_values(score + _DAMPING * likely.shift[most], row, column) - effects.to_values(
        score, row, column
    )
    without = float(insights.model.structure.bounds.clip(value + moved, np.array(column)))
    if not _moves(without, value):
        return Sway(None, value, 0)
    rows, columns = insights.trusted.positions
    return Sway((int(rows[most]), int(columns[most])), without, 0)


def _moves(without: float, value: float, beyond: float = 0) -> bool:
    return abs(without - value) > beyond + 1e-9 * abs(value)
