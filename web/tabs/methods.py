"""The Methods tab: every method tried on this table, a look inside two of them, and the sheet's settings."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, render_template

from ..bridge import estimate, formats, insights, jobs, sheets
from . import comparison, workings
from .exploration import Exploration, chosen

blueprint = Blueprint("methods", __name__)
_WORK = {"average": 0.03, "svd": 0.03, "auto": 1, "sgd": 1}  # Beside that of `auto`. The cheapest comes first.
_WAIT_SECONDS = 0.12  # For the next card.


@blueprint.get("/methods")
def show() -> str:
    """The tab. The trials follow as they finish."""
    sheet = Exploration()
    settings = sheet.table.settings
    estimates = sheet.fit.estimates
    is_of_records = bool(estimates and isinstance(estimates.model, estimate.RecordsModel))
    is_sparse = bool(estimates and estimates.model.is_sparse) and not is_of_records
    only_auto = estimate.beyond_simple_methods(sheets.Task.of(sheet.table).observations)
    has_trials = not (only_auto or sheet.table.is_large) and sheet.table.fitted.any()
    is_tested = sheet.is_current and sheet.table.fitted.any()
    inside = chosen("inside", ["svd", "sgd"], "sgd" if settings.method == "sgd" else "svd")

    def number(value: float | None) -> str:
        if value is None or abs(value) == float("inf"):
            return "" if value is None else "none"
        return formats.show_number(formats.Number(float(value)), settings.decimal)

    return render_template(
        "tabs/methods.html",
        settings=settings,
        defaults=estimate.DEFAULTS,
        max_cells=estimate.MAX_CELLS,
        bounds=estimates.model.bounds if estimates else (None, None),
        structure=estimates and estimates.model.structure,
        number=number,
        is_sparse=is_sparse,
        is_large=sheet.table.is_large,
        inside=inside,
        table=sheet.table,
        only_auto=only_auto,
        is_of_records=is_of_records,
        typical_error=sheets.typical_error(sheet.table, estimates.accuracy) if estimates and is_tested else "",
        **_tried(sheet, inside) if has_trials else {},
    )


def _tried(sheet: Exploration, inside: str) -> dict[str, Any]:
    """Each part is shown as it arrives. The settings wait only a moment for the next."""
    settings = {method: replace(sheet.table.settings, method=method).for_fit() for method in _WORK}

    def job_of(method: str, wait: float = 0) -> jobs.Analysis[insights.Trial]:
        arguments = (sheet.task.observations, settings[method])
        return sheet.analysis(
            ("trial", method), settings[method], insights.trial, *arguments, wait=wait, work=_WORK[method]
        )

    trial_jobs = {method: job_of(method) for method in settings}
    if not sheet.is_current:
        return {"jobs": trial_jobs, "inside_job": jobs.Analysis(progress=sheet.fit.progress, error=sheet.fit.error)}
    if unfinished := [method for method, job in trial_jobs.items() if job.progress is not None]:
        trial_jobs |= {method: job_of(method, _WAIT_SECONDS * (method == unfinished[0])) for method in unfinished}
    trials = {method: job.result for method, job in trial_jobs.items() if job.result}
    is_pending = any(job.progress is not None for job in trial_jobs.values())
    tried = {
        "jobs": trial_jobs,
        "cards": comparison.cards(sheet, trials),
        "story": comparison.svd_against_sgd(sheet, trials, is_pending),
    }
    if not len(sheet.insights.trusted):
        return tried
    look_inside = workings.of_svd if inside == "svd" else workings.of_sgd
    return tried | look_inside(sheet, settings[inside])
