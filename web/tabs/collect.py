"""Collect next, in the Checks tab: the gaps whose true values would help most toward a chosen aim."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np
from flask import request

from ..bridge import estimate, formats, insights, jobs, sheets
from ..parts.grid import visible
from .exploration import Exploration, chosen, selected

_PICKS = 10
_QUICK_SECONDS = 0.25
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
        "marked_count": len(marked),
        "marked": [{"key": key, "name": sheets.cell_name(table, key)} for key in listed],
    }
    if table.is_large or not len(sheet.task.observations):
        return context
    aims = _aims(sheet)
    aim = chosen("aim", aims, "table")
    job = _settling(sheet, aim.removeprefix(_SETTLE)) if aim.startswith(_SETTLE) else _narrowing(sheet, aim)
    return context | {
        "aims": aims,
        "aim": aim,
        "is_settling": aim.startswith(_SETTLE),
        "job": job,
        "picks": list(_picks(sheet, [pick for pick in job.result or [] if pick.gain > _NO_GAIN])),
    }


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
    return {**request.args, "rank": kind, "cells": "all", "of": ""}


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
    return sheet.analysis(("collect", aim), depends_on, insights.collect_next, *arguments, wait=_QUICK_SECONDS)


def _settling(sheet: Exploration, kind: str) -> jobs.Analysis[list[insights.Pick]]:
    assert sheet.fit.estimates
    answer = sheets.ranked(sheet.table, sheet.fit.estimates, _ranking_query(kind), None, sheet.insights)
    question = answer.question
    if answer.ranking is None or not answer.has_chances:
        return jobs.Analysis(result=[])
    code = sheet.code(question.side, question.line)
    ranked = question.side, code, answer.ranking, question.lowest_first
    depends_on = sheet.task.key, code, answer.ranking.index.tobytes(), question.lowest_first
    arguments = (sheet.task.observations, sheet.insights.model, *ranked, _PICKS)
    return sheet.analysis(("settle", kind), depends_on, insights.settle, *arguments, wait=_QUICK_SECONDS)


def _picks(sheet: Exploration, picks: list[insights.Pick]) -> Iterator[dict[str, Any]]:
    model = sheet.insights.model
    for row, column, gain in picks:
        key = sheet.key((row, column))
        found = model.predict(row, column)
        numbers = (float(found.values), float(found.low), float(found.high))
        yield {
            "key": key,
            "name": sheets.cell_name(sheet.table, key),
            "gain": formats.Style("%", decimal=sheet.table.settings.decimal).roughly(100 * gain),
            "span": "" if np.isnan(numbers).any() else sheet.style(key).span(*numbers),
            "in_row": formats.counted(int(model.structure.rows.count[row]), "value"),
            "in_column": f"{model.structure.columns.count[column]:,}",
            "may_be_absent": key not in sheet.table.texts,
        }
