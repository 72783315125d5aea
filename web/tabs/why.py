"""The Why tab: the selected number taken apart."""

from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import numpy as np
from flask import Blueprint, render_template, request

from ..bridge import estimate, formats, insights, jobs, sheets
from ..charts.text import signed
from ..charts.track import Track
from ..parts.selection import describe
from . import sources
from .exploration import Exploration, selected

blueprint = Blueprint("why", __name__)
_SURE_REFITS = 8
_SWAY_WAIT_SECONDS = 0.3


class WaterfallBar(NamedTuple):
    """One part of the number, drawn from the running total before it to the one after."""

    start: float
    end: float
    figure: str
    words: str
    name: str
    follows_best: bool  # The running total before it is the best estimate.


@blueprint.get("/why")
def show() -> str:
    """The tab, for the selected cell."""
    sheet = Exploration()
    key = selected()
    if key[0] not in sheet.table.rows or key[1] not in sheet.table.columns:
        return render_template("tabs/why.html")
    found = sheet.insights
    cell = sheet.cell(key)
    selection = describe(sheet.table, sheet.fit, *key)
    row = sheet.code("rows", key[0])
    column = sheet.code("columns", key[1])
    has_number = cell.value is not None and selection.kind != "left-out"
    if row is None or column is None or not has_number or not (why := found.why(row, column)):
        return render_template("tabs/why.html", selection=selection)

    style = sheet.style(key)
    is_of_records = isinstance(found.model, estimate.RecordsModel)
    breakdown = insights.break_down(found.model, row, column)
    best = sources.best_cell(sheet, key)
    if breakdown:
        steps = sources.steps(sheet, key, breakdown, cell)
    else:
        steps = [sources.Step(part.amount, *_naming(sheet, key, why, part)) for part in why.parts]
    bars = _waterfall(sheet, key, steps, cell, best)
    in_layers = sources.in_layers(sheet, key)
    is_in_sequence = why.parts[0].kind == "neighbours" and not breakdown
    if is_in_sequence:
        compared = [_in_own_line(sheet, key, why.side, line) for line in why.evidence]
    else:
        compared = [(sheet.id("rows", other), key[1]) for other, _ in why.similar]
    entries = {at: entry for at, entry in sheet.table.entries_at(compared).items() if isinstance(entry, formats.Number)}
    labels = sheet.table.axis(why.side if is_in_sequence else "rows")
    place = is_in_sequence and why.side == "columns"
    drawn = [*(bar.end for bar in bars), *(entry.value for entry in entries.values()), cell.low, cell.high]
    drawn += [best.low, best.high, *(other.value for other in in_layers)]
    has_sway = cell.estimated and not (is_of_records and (sheet.table.layers or sheet.table.has_counts))
    return render_template(
        "tabs/why.html",
        selection=selection,
        table=sheet.table,
        nouns=sheets.nouns(sheet.table),
        key=key,
        cell=cell,
        why=why,
        steps=bars,
        best=best,
        in_layers=in_layers,
        has_sway=has_sway,
        units=found.units,
        is_in_sequence=is_in_sequence,
        compared=[
            (at, labels.label(at[place]), entry.value, formats.show_number(entry, style.decimal))
            for at, entry in entries.items()
        ],
        set_aside=_suspects_in_line(sheet, key) if cell.estimated else [],
        track=Track.over(np.array(drawn, float)),
        sway=_sway(sheet, key, row, column) if has_sway and not sheet.table.is_large else None,
    )


def _suspects_in_line(sheet: Exploration, key: tuple[int, int]) -> list[tuple[tuple[int, int], str]]:
    """The likeliest typos in a cell's row and column, with their names."""
    near = [at for at in sheet.fit.suspects() if at[0] == key[0] or at[1] == key[1]]
    return [(at, sheets.cell_name(sheet.table, at)) for at in near[:3]]


def _in_own_line(sheet: Exploration, key: tuple[int, int], side: sheets.Side, code: int) -> tuple[int, int]:
    """The cell where the line with this code crosses the selected cell's row, or its column."""
    line = sheet.id(side, code)
    return (key[0], line) if side == "columns" else (line, key[1])


def _naming(sheet: Exploration, key: tuple[int, int], why: insights.Why, part: insights.Part) -> tuple[str, str]:
    """What kind of part it is, and what it comes from."""
    table = sheet.table
    nouns = sheets.nouns(table)
    own = {"rows": table.rows.label(key[0]), "columns": table.columns.label(key[1])}
    labels = [table.axis(why.side).label(sheet.id(why.side, line)) for line in part.lines]
    match part.kind:
        case "level":
            return "", "Overall level"
        case "typical":
            return "Typical for", own[sheet.insights.units or "columns"]
        case "row":
            return nouns["rows"].one.capitalize(), own["rows"]
        case "column":
            return nouns["columns"].one.capitalize(), own["columns"]
        case "neighbours":
            return "Between" if len(labels) > 1 else "As in", " and ".join(labels)
        case "movement":
            return f"How all {nouns[insights.opposite(why.side)].many} moved in", own[why.side]
        case "driver":
            entry = sheet.cell(_in_own_line(sheet, key, why.side, part.lines[0])).entry
            return "Its", f"{labels[0]} of {sheets.entry_name(table, entry)}"
    if not isinstance(sheet.cell(key).entry, formats.Number) and table.limit_at(key):
        return "", "Its limit, and what is particular to it"
    return "", "Particular to this pair"


def _waterfall(
    sheet: Exploration, key: tuple[int, int], steps: list[sources.Step], cell: formats.Cell, best: formats.Cell
) -> list[WaterfallBar]:
    """Each running total is rounded as the estimate is, so that the figures on the page add up too."""
    style = sheet.style(key)

    def rounded(total: float) -> formats.Number:
        shown = formats.read_entry(style.estimate(total, best.low, best.high), style.decimal)
        return shown if isinstance(shown, formats.Number) else formats.Number(total)

    totals = [rounded(total) for total in accumulate(step.amount for step in steps[:-1])]
    totals.append(cell.entry if isinstance(cell.entry, formats.Number) else rounded(cell.value or 0))
    all_decimals = [total.decimals for total in totals]
    decimals = formats.ANY_DECIMALS if formats.ANY_DECIMALS in all_decimals else max(all_decimals)

    def figure(value: float) -> str:
        return formats.show_number(formats.Number(float(f"{value:.12g}"), decimals, style.unit), style.decimal)

    stops = [total.value for total in totals]
    changes = [(start, end, signed(figure(end - start))) for start, end in pairwise(stops)]
    bars = zip([(stops[0], stops[0], figure(stops[0])), *changes], steps, strict=True)
    return [WaterfallBar(*bar, *step[1:]) for bar, step in bars]


def _sway(sheet: Exploration, key: tuple[int, int], row: int, column: int) -> dict[str, Any] | None:
    """Only on request, since it fits the table many times."""
    if request.args.get("sway") != "{}-{}".format(*key):
        return None
    task = sheet.task
    arguments = (task.observations, task.settings, sheet.insights.model, row, column)

    def job_of(name: str, refits: int, wait: float) -> jobs.Analysis[insights.Sway]:
        work = 0.03 + 0.1 * refits if refits < _SURE_REFITS else 1  # The first answer is quick.
        return sheet.analysis((name, row, column), task.key, insights.sway, *arguments, refits, wait=wait, work=work)

    refits = insights.quick_refits(sheet.insights, task.settings, row, column)
    job = job_of("sway", refits, _SWAY_WAIT_SECONDS)
    is_checking = False
    if job.result and refits < _SURE_REFITS:  # The quick answer stands until more refits have checked it.
        check = job_of("sure sway", _SURE_REFITS, 0)
        is_checking = check.progress is not None
        job = check if check.result else job
    found = {"job": job, "is_checking": is_checking, "of": len(sheet.insights.trusted)}
    if not job.result or not job.result.cell:
        return found
    swaying = sheet.key(job.result.cell)
    without = job.result.without
    cell = sheet.cell(key)
    return found | {
        "key": swaying,
        "selection": describe(sheet.table, sheet.fit, *swaying),
        "without": sheet.style(key).estimate(without, cell.low, cell.high) if np.isfinite(without) else "",
    }
