"""Collect next, in the Checks tab: the gaps and thin cells that would help most toward a chosen aim."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from flask import request

from ..bridge import estimate, formats, insights, jobs, sheets
from ..parts.grid import visible
from .exploration import Exploration, chosen, selected

_PICKS = 10
_FEW_ANSWERS = 5
_QUICK_SECONDS = 0.25
_WORK = 0.05  # Beside a trial of the default method.
_MOST_MARKED = 200
_NO_GAIN = 1e-6  # As of a gap that those before it and a total determine.
_SETTLE = "settle-"  # And the kind of ranking.


def collecting(sheet: Exploration) -> dict[str, Any]:
    """What tabs/collect.html shows. The picks may follow later."""
    table = sheet.table
    marked = [key for key, text in table.texts.items() if text == formats.ABSENT]
    listed = islice(reversed(marked), _MOST_MARKED if request.args.get("marked") == "listed" else 0)
    context: dict[str, Any] = {
        "max_cells": estimate.MAX_CELLS,
        # A mark is made in one layer.
        "can_mark": all(
            layer.name in table.view.labels(table.layers) or len(layer.labels) == 1 for layer in table.layers
        ),
        "marked_count": len(marked),
        "marked": [{"key": key, "name": sheets.cell_name(table, key)} for key in listed],
    }
    if table.is_large or not table.whole.fitted.any():
        return context
    aims = _aims(sheet)
    aim = chosen("aim", aims, "table")
    job = _settling(sheet, aim.removeprefix(_SETTLE)) if aim.startswith(_SETTLE) else _narrowing(sheet, aim)
    return context | {
        "aims": aims,
        "aim": aim,
        "is_settling": aim.startswith(_SETTLE),
        "job": job,
        "answers": _more_answers(sheet),
        "picks": list(_picks(sheet, [pick for pick in job.result or [] if pick.gain > _NO_GAIN])),
    }


def _more_answers(sheet: Exploration) -> int | None:
    """How many a cell is to get: a few, or what a published figure usually rests on. None if one value settles it."""
    records = sheets.Task.of(sheet.table).observations.records
    if not (sheet.is_of_samples and records):
        return None
    if sheet.table.hidden_below:  # Its lines are figures, but people answer one at a time.
        return _FEW_ANSWERS
    return max(_FEW_ANSWERS, int(float(f"{np.median(records.weights):.1g}")))


def _aims(sheet: Exploration) -> dict[str, str]:
    """By their names in the URL."""
    table = sheet.table
    lines = dict(zip(sheets.SIDES, selected(), strict=True))
    sides = [side for side in sheets.SIDES if sheet.code(side, lines[side]) is not None]
    aims = {"table": "Narrow the whole table"}
    for side in sides:
        label = formats.shortened(table.axis(side).label(lines[side]), 60)
        aims[side[:-1]] = f"Narrow the {sheets.nouns(table)[side].one} {label}"
    aims["found"] = "Narrow what Find shows"
    for side in reversed(sides):
        aims[_SETTLE + side[:-1]] = f"Settle “{sheets.Question.of(table, _ranking_query(side[:-1]), False).words}”"
    return aims


def _ranking_query(kind: str) -> dict[str, str]:
    return {**request.args, "rank": kind, "cells": "all", "of": "", "group": ""}


def _narrowing(sheet: Exploration, aim: str) -> jobs.Analysis[list[insights.Pick]]:
    rows, columns = (
        np.isin(sheet.task.ids(side), [line] if aim == side[:-1] else visible(sheet.table, side))
        if aim in (side[:-1], "found")
        else np.ones(len(sheet.task.ids(side)), bool)
        for side, line in zip(sheets.SIDES, selected(), strict=True)
    )
    cells = None if aim == "table" else rows[:, None] & columns
    arguments = (sheet.task.observations, sheet.insights.model, _PICKS, cells)
    depends_on = sheet.task.key, rows.tobytes(), columns.tobytes()
    if answers := _more_answers(sheet):
        weigh = insights.collect_answers
        return sheet.analysis(("collect", aim), depends_on, weigh, *arguments, answers, wait=_QUICK_SECONDS, work=_WORK)
    return sheet.analysis(
        ("collect", aim), depends_on, insights.collect_next, *arguments, wait=_QUICK_SECONDS, work=_WORK
    )


def _settling(sheet: Exploration, kind: str) -> jobs.Analysis[list[insights.Pick]]:
    assert sheet.fit.estimates
    answer = sheets.ranked(sheet.table, sheet.fit.estimates, _ranking_query(kind), None, sheet.insights)
    question = answer.question
    if answer.ranking is None or not answer.has_chances:
        return jobs.Analysis(result=[])
    code = sheet.code(question.side, question.line)
    ranked = question.side, code, answer.ranking, question.lowest_first
    depends_on = sheet.task.key, code, answer.ranking.index.tobytes(), question.lowest_first
    arguments = (sheet.task.observations, sheet.insights.model, *ranked, _PICKS, _more_answers(sheet))
    return sheet.analysis(("settle", kind), depends_on, insights.settle, *arguments, wait=_QUICK_SECONDS, work=_WORK)


def _picks(sheet: Exploration, picks: list[insights.Pick]) -> Iterator[dict[str, Any]]:
    model = sheet.insights.model
    table = sheet.table
    rows = np.array([pick.row for pick in picks], np.intp)
    columns = np.array([pick.column for pick in picks], np.intp)
    now = model.best(rows, columns)
    answers = _more_answers(sheet)
    after = insights.after_answers(model, rows, columns, answers) if answers else None
    entered = sheet.insights.entered
    unmeasured = f"n < {table.hidden_below}" if table.hidden_below else "Not measured"
    for place, (row, column, gain) in enumerate(picks):
        key = sheet.key((row, column))
        numbers = (float(now.values[place]), float(now.low[place]), float(now.high[place]))
        block = sheets.Block(table, None, key[:1], key[1:])
        is_gap = bool(np.isnan(block.measured[0, 0]))
        margins = [(each.high[place] - each.low[place]) / 2 for each in (now, after) if each]
        yield {
            "key": key,
            "name": sheets.cell_name(sheet.table, key),
            "gain": formats.Style("%", decimal=sheet.table.settings.decimal).roughly(100 * gain),
            "span": "" if np.isnan(numbers).any() else sheet.style(key).span(*numbers),
            "in_row": formats.counted(int(entered.rows.count[row]), "value"),
            "in_column": f"{entered.columns.count[column]:,}",
            "may_be_absent": is_gap and key not in table.texts,
            "basis": unmeasured if is_gap else sheets.count_words(block.counts[0, 0]) or "Measured",
            "margins": [] if np.isnan(margins).any() else [sheet.style(key).roughly(margin) for margin in margins],
        }
