"""One line of a table whose other side is a sequence, such as years: its values in order, with their ranges."""

from typing import Any

import numpy as np

from ..bridge import sheets
from .colours import Floats, round_steps
from .heatmap import estimated_cells
from .text import cell_text


def sequence_side(estimates: sheets.Estimates | None) -> sheets.Side | None:
    """The side whose labels are steps; the columns if both are."""
    if estimates is None:
        return None
    structure = estimates.model.structure
    return "columns" if structure.columns.is_sequence else "rows" if structure.rows.is_sequence else None


def line_chart(table: sheets.Table, estimates: sheets.Estimates, side: sheets.Side, line: int) -> dict[str, Any]:
    """The line with this id, along the steps of `side`, as static/js/heatmap/line.js reads it."""
    ids, steps = _steps(table, estimates, side)
    block = sheets.Block(table, estimates, *(([line], ids) if side == "columns" else (ids, [line])))
    keys = [(row, column) for row in block.rows for column in block.columns]
    cells = [cell for row in block.cells for cell in row]
    points = [
        {
            "id": step_id,
            "step": step,
            "label": table.axis(side).label(step_id),
            "value": cell.value,
            "low": cell.low,
            "high": cell.high,
            "isEstimate": is_estimate,
            "hover": cell_text(cell, table.style_at(key)).hover,
        }
        for step_id, step, key, cell, is_estimate in zip(
            ids, steps.tolist(), keys, cells, estimated_cells(block).ravel().tolist(), strict=True
        )
        if cell.value is not None
    ]
    numbers = [number for cell in cells for number in (cell.value, cell.low, cell.high) if number is not None]
    ticks = round_steps(min(numbers), max(numbers), 4).tolist() if numbers else []
    return {
        "label": table.axis("rows" if side == "columns" else "columns").label(line),
        "points": points,
        "ticks": [(tick, table.style_at(keys[0]).roughly(tick, 12)) for tick in ticks],
    }


def _steps(table: sheets.Table, estimates: sheets.Estimates, side: sheets.Side) -> tuple[list[int], Floats]:
    """The ids of the lines that are steps, in their order, and the place of each."""
    structure = estimates.model.structure
    steps = (structure.columns if side == "columns" else structure.rows).steps
    assert steps is not None
    ids = estimates.column_ids if side == "columns" else estimates.row_ids
    kept = np.flatnonzero(~np.isnan(steps) & np.isin(ids, table.axis(side).ids))
    kept = kept[np.argsort(steps[kept])]
    return ids[kept].tolist(), steps[kept].astype(float)
