"""The sum and the mean of a block of cells, with ranges from the model's joint draws."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ...estimate.insights import best_draws
from ...estimate.numerics.arrays import Flags, Floats
from ...formats import ANY_DECIMALS, Style, counted
from ..axis import locate
from ..table import Key
from .block import Block

MAX_SUMMED = 200_000
_MOST_DRAWN = 20_000  # Estimates.
_NUMBERS_TO_DRAW = 1_000_000
_FEWEST_DRAWS = 100
_MOST_DRAWS = 2_000


@dataclass(frozen=True)
class Sum:
    """What the bar under the grid says of several cells. Each figure comes with its 90% range, or with ""."""

    count: str
    figures: dict[str, tuple[str, str]]  # By their names.
    is_estimate: bool = False
    remark: str = ""


def summed(block: Block, suspects: Iterable[Key]) -> Sum:
    """Totals and whatever is left out of the fit count only in a block that holds no other number."""
    if len(block.rows) * len(block.columns) > MAX_SUMMED:
        return Sum(f"{len(block.rows) * len(block.columns):,} cells", {}, remark=f"Up to {MAX_SUMMED:,} are summed.")
    values = block.completed
    has_number = ~np.isnan(values)
    is_summed = has_number & block.comparable if (has_number & block.comparable).any() else has_number
    is_estimated = is_summed & np.isnan(block.entered)
    count = int(is_summed.sum())
    if not count:
        return Sum("No numbers", {})
    words = counted(count, "number") + (f", {is_estimated.sum():,} estimated" if is_estimated.any() else "")
    if (style := _shared_style(block, is_summed)) is None:
        return Sum(words, {}, remark="They differ in unit, so they have no sum.")

    total = float(values[is_summed].sum())
    passed_over = int((has_number & ~is_summed).sum())
    remarks = [f"Without {passed_over:,} in totals or left out."] if passed_over else []
    if doubted := _suspects_among(block, is_summed, suspects):
        remarks.append(f"With {counted(doubted, 'suspect value')}.")
    if provisional := int((block.provisional & is_summed).sum()):
        remarks.append(f"With {counted(provisional, 'provisional estimate')}.")
    remark = " ".join(remarks)
    low, high = total + (_errors(block, is_estimated) if is_estimated.any() else np.zeros(2))
    if low == high:
        figures = {"Sum": (style.estimate(total, total, total), ""), "Mean": (style.roughly(total / count, 6), "")}
        return Sum(words, figures, bool(is_estimated.any()), remark)
    figures = {}
    for name, divisor in (("Sum", 1), ("Mean", count)):
        numbers = total / divisor, low / divisor, high / divisor
        figures[name] = style.estimate(*numbers), style.span(*numbers) if high > low else ""
    return Sum(words, figures, True, remark)


def _suspects_among(block: Block, is_summed: Flags, suspects: Iterable[Key]) -> int:
    """A suspect is added as it stands, since it was entered, so the sum may be as wrong as it is."""
    rows, columns = np.array(list(suspects), np.int64).reshape(-1, 2).T
    return int((block.marked(rows, columns) & is_summed).sum())


def _shared_style(block: Block, is_summed: Flags) -> Style | None:
    """None if the cells lie in lines that have units of their own."""
    table = block.table
    by_row = table.cell_styles.by_row
    ids = np.array(block.rows if by_row else block.columns)[is_summed.any(int(by_row))]
    axis = table.rows if by_row else table.columns
    styles = [table.cell_styles.lines[axis.position[line]] for line in ids.tolist()]
    units = {style.unit for style in styles}
    has_own_units = bool(block.estimates and block.estimates.accuracy.mixed_units) and len(ids) > 1 and units == {""}
    if len(units - {""}) > 1 or (len(units) > 1 and "%" in units) or has_own_units:
        return None
    decimals = [style.decimals for style in styles]
    return replace(styles[0], unit=max(units), decimals=ANY_DECIMALS if ANY_DECIMALS in decimals else max(decimals))


def _errors(block: Block, is_estimated: Flags) -> Floats:
    """How far the sum's range reaches below and above the sum of the estimates. NaN if they have no draws."""
    found = block.estimated
    rows, columns = np.nonzero(is_estimated)
    if len(rows) == 1:
        return np.concatenate([found.low[is_estimated], found.high[is_estimated]]) - found.values[is_estimated]
    if block.estimates is None or np.isnan(found.low[is_estimated]).any() or block.provisional[is_estimated].any():
        return np.full(2, np.nan)
    model = block.estimates.model
    rows = locate(block.rows, block.estimates.row_ids)[rows]
    columns = locate(block.columns, block.estimates.column_ids)[columns]
    work = max(len(rows), model.tied_count(rows, columns))
    if work > _MOST_DRAWN:
        return np.full(2, np.nan)
    drawn = best_draws(model, int(np.clip(_NUMBERS_TO_DRAW // work, _FEWEST_DRAWS, _MOST_DRAWS)), rows, columns)
    errors = np.quantile(drawn.sum(1) - found.values[is_estimated].sum(), [0.05, 0.95])
    errors[np.abs(errors) < 1e-7 * np.abs(found.values[is_estimated]).sum()] = 0  # A total fixes their sum.
    return np.array([min(errors[0], 0), max(errors[1], 0)])
