"""The Ranking tab: a row's or a column's cells, or the lines themselves, in order."""

from typing import Any

from flask import Blueprint, render_template, request

from ..bridge import sheets
from ..charts.track import Track
from ..parts.grid import visible
from .exploration import Exploration, insights_of, selected

blueprint = Blueprint("ranking", __name__)
_USUAL_PLACES = 50
_MOST_PLACES = 1000
_MOST_OPTIONS = 1000
_SIMILAR = 4
_DOWNLOAD_PARAMETERS = (
    "rank",
    "cells",
    "first",
    "of",
    "row",
    "column",
    "find_",
    "hide_empty",
    "fact.",
    "group",
    "layer.",
    "show",
)


@blueprint.get("/ranking")
def show() -> str:
    """The tab."""
    sheet = Exploration()
    provisional = sheet.fit.provisional if sheets.Question.of(sheet.table, request.args, False).kind == "row" else None
    insights = insights_of(provisional.fitted, provisional) if provisional else sheet.insights
    estimates = provisional or sheet.fit.estimates
    assert estimates
    count = min(max(request.args.get("places", _USUAL_PLACES, int), 1), _MOST_PLACES)
    answer = sheets.ranked(sheet.table, estimates, request.args, count, insights)
    ranking = answer.ranking
    return render_template(
        "tabs/ranking.html",
        answer=answer,
        question=answer.question,
        questions=sheets.questions(sheet.table, request.args, insights.is_ratings),
        key=selected(),
        is_stale=not (sheet.is_current or provisional),
        track=ranking and Track.over([*answer.points, *ranking.low, *ranking.high], may_be_log=not insights.units),
        more=min(4 * count, _MOST_PLACES) if count < min(answer.count, _MOST_PLACES) else 0,
        download={name: text for name, text in request.args.items() if text and name.startswith(_DOWNLOAD_PARAMETERS)},
        **{} if answer.question.is_overall else _about_line(sheet, answer.question),
    )


def _about_line(sheet: Exploration, question: sheets.Question) -> dict[str, Any]:
    """The choice of line, and the lines most like it."""
    side = question.side
    axis = sheet.table.axis(side)
    options = [*visible(sheet.table, side)[:_MOST_OPTIONS], *([question.line] if question.line in axis else [])]
    code = sheet.code(side, question.line) if sheet.is_current and not question.is_ratings else None
    similar = []
    if code is not None and sheet.insights.units != side:
        similar = [sheet.id(side, other) for other in sheet.insights.similar(side, code, _SIMILAR)]
    return {"axis": axis, "options": dict.fromkeys(options), "similar": similar}
