"""What the bar under the grid says about the selected cell or label."""

from dataclasses import dataclass, replace

import numpy as np
from flask import request

from ..bridge import formats, jobs, sheets
from .records import Measurement, facts_of, measurement


@dataclass(frozen=True)
class Selection:
    """The parts of the bar's sentence."""

    name: str = ""
    kind: str = ""  # As in the grid, or "line" for a label.
    figure: str = ""
    span: str = ""
    sentences: tuple[str, ...] = ()
    limit: str = ""  # As it was written.
    is_exact: bool = False  # Other cells determine the estimate.
    measured: Measurement | None = None
    facts: str = ""


def describe(table: sheets.Table, fit: jobs.Fit, row: int, column: int) -> Selection:
    """For a cell, a label (one id is LABELS), the corner, or the spare line."""
    has_row = row in table.rows
    has_column = column in table.columns
    if has_row and has_column:
        as_measured = table.viewed(table.view._replace(is_best=False))
        measured = measurement(table, fit, (row, column))
        cell = _cell(as_measured, fit, row, column)
        if table.hidden_below and cell.kind in ("estimate", "weak", "blank"):
            too_few = f"It has fewer than {table.hidden_below} answers to show, and none of them is used."
            cell = replace(cell, sentences=(too_few, *cell.sentences))
        return replace(cell, measured=measured)
    if has_column and row == sheets.LABELS:
        count = f"{_entered(table, 'columns', column)} entered."
        accuracy = sheets.column_accuracy(table, fit.estimates, column) if fit.estimates else ""
        return Selection(
            table.columns.label(column),
            "line",
            sentences=(count, _standing(table, fit, "columns", column) or accuracy),
            facts=facts_of(table, column),
        )
    if has_row and column == sheets.LABELS:
        return Selection(
            table.rows.label(row),
            "line",
            sentences=(f"{_entered(table, 'rows', row)} entered.", _standing(table, fit, "rows", row)),
            facts=facts_of(table, row),
        )
    if row == column == sheets.LABELS:
        return Selection(
            sentences=(
                f"{formats.counted(len(table.rows), 'row')} by {formats.counted(len(table.columns), 'column')}.",
            )
        )
    return Selection(sentences=("Type here, and the table grows.",))


def _entered(table: sheets.Table, side: sheets.Side, line: int) -> str:
    return formats.counted(int((table.numbers[side.removesuffix("s")] == line).sum()), "value")


def _rested_on(table: sheets.Table, estimates: sheets.Estimates, side: sheets.Side, line: int) -> str:
    """The values in a line, without those in totals and in lines that are left out."""
    other: sheets.Side = "columns" if side == "rows" else "rows"
    crossing = table.numbers[other.removesuffix("s")][table.numbers[side.removesuffix("s")] == line]
    unfitted = [*estimates.totals(other), *table.settings.left_out]
    return formats.counted(int(np.isin(crossing, unfitted, invert=True).sum()), "value")


def _standing(table: sheets.Table, fit: jobs.Fit, side: sheets.Side, line: int) -> str:
    """Why a line takes no part in the fit, if so."""
    if line in table.settings.left_out:
        return f"This {side[:-1]} is left out of the fit."
    is_total = fit.estimates and line in fit.estimates.totals(side)
    return f"This {side[:-1]} is read as a total, and kept out of the fit." if is_total else ""


def _cell(table: sheets.Table, fit: jobs.Fit, row: int, column: int) -> Selection:
    name = sheets.cell_name(table, (row, column))
    style = table.style_at((row, column), formats.asked_places(request.args))
    block = sheets.Block(table, fit.shown, [row], [column])
    entry, value, low, high, reason, derivation = block.cells[0][0]
    if isinstance(entry, formats.Number):
        figure = formats.show_number(entry, style.decimal, exact=True)
        expected = fit.suspects().get((row, column))
        if entry.mark == formats.Mark.LEFT_OUT:
            return Selection(name, "left-out", figure, sentences=("It is left out of the fit.",))
        if expected is None:
            standing = _standing(table, fit, "rows", row) or _standing(table, fit, "columns", column)
            return Selection(name, "entered", figure, sentences=(standing,))
        doubt = f"The rest of the table implies about {style.roughly(expected)}. Is it a typo?"
        return Selection(name, "suspect", figure, sentences=(doubt, "It is left out of the fit until it is confirmed."))
    limit = formats.show_text(entry, style.decimal) if entry and formats.limit_of(entry) else ""
    if entry and entry != formats.ABSENT and not limit:
        return Selection(name, "unreadable", f"“{entry.text}”", sentences=(entry.reason, "It is left out of the fit."))
    if value is None or fit.estimates is None:
        return Selection(
            name, "blank", sentences=(reason or ("Estimating…" if fit.running else fit.error),), limit=limit
        )
    in_row = _rested_on(table, fit.estimates, "rows", row)
    in_column = _rested_on(table, fit.estimates, "columns", column).split()[0]
    others = ", and on the other layers" if table.view.layer else ""
    sentences = [
        derivation or f"Rests on {in_row} in this row and {in_column} in this column{others}.",
        f"Weak: {reason}" if reason else "",
    ]
    if low is None or high is None:
        span = ""
        sentences = [*fit.estimates.model.notes[-1:], sentences[1]]
    else:
        span = "" if derivation and low == high else style.span(value, low, high)
    if block.provisional.any():
        sentences.insert(0, "Provisional: it follows this row’s latest values, and may move when the fit is done.")
    elif fit.running:
        sentences.append("Being estimated afresh…")
    kind = "weak" if reason else "estimate"
    return Selection(
        name, kind, style.estimate(value, low, high), span, tuple(sentences), limit, bool(derivation) and not span
    )
