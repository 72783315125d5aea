"""The "Inside" part of the Methods tab: the charts of what goes on in `svd` and `sgd`."""

from typing import Any

import numpy as np

from ..bridge import estimate, formats, insights, sheets
from ..charts.track import Track
from ..charts.vector_map import vector_map
from .exploration import Exploration

_MOST_BARS = 12
_CURVE_POINTS = 150


def of_svd(sheet: Exploration, settings: estimate.Settings) -> dict[str, Any]:
    """The template's context for the singular values."""
    found = sheet.insights
    job = sheet.analysis("singular values", None, insights.singular_values, found.trusted, found.mixed_units, work=0.03)
    if job.result is None:
        return {"inside_job": job}
    values = np.where(job.result > 1e-9 * job.result[0], job.result, 0)
    style = formats.Style(decimal=sheet.table.settings.decimal)
    track = Track(0, float(values[0]))
    return {
        "inside_job": job,
        "bars": [(track(value), style.roughly(value, 3)) for value in values[:_MOST_BARS].tolist()],
        "patterns": len(values),
        "rank": settings.in_force("rank"),
    }


def of_sgd(sheet: Exploration, settings: estimate.Settings) -> dict[str, Any]:
    """The template's context for the loss curve and the map of the vectors."""
    found = sheet.insights
    job = sheet.analysis("learning", settings, insights.learning, found.trusted, found.mixed_units, settings)
    if job.result is None:
        return {"inside_job": job}
    losses = np.nan_to_num(job.result.misses)
    style = sheets.overall_style(sheet.table)
    if found.mixed_units:
        style = formats.Style(decimal=style.decimal)
    x_axis = Track(0, len(losses) - 1)
    y_axis = Track(0, float(losses.max()))
    steps = np.unique(np.linspace(0, len(losses) - 1, _CURVE_POINTS).astype(int)).tolist()
    observations = sheet.task.observations
    return {
        "inside_job": job,
        "curve": " ".join(f"{x_axis(step)},{100 - y_axis(losses[step]):.1f}" for step in steps),
        "steps": len(losses),
        "losses": [style.roughly(losses[0]), style.roughly(losses[-1])],
        "points": vector_map(job.result, lambda side, code: observations.dimension(side).labels[code]),
    }
