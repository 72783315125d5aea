"""The methods' trials side by side, ready for the Methods tab."""

from typing import Any, NamedTuple

import numpy as np

from ..bridge import estimate, insights, sheets
from ..charts.colours import Floats
from ..charts.track import Track
from .exploration import Exploration

_MOST_POINTS = 300
_GAPS_SHOWN = 3


class MethodCard(NamedTuple):
    """One method's errors, and its chart of estimated against true values."""

    typical_error: str  # On the gaps, as the summary gives it.
    test_error: str  # The median on the hidden cells.
    is_closest: bool
    tested: int
    points: list[tuple[float, float]]  # True and estimated, from 0 to 100.
    ends: tuple[str, str]


def cards(sheet: Exploration, trials: dict[str, insights.Trial]) -> dict[str, MethodCard]:
    """A card for each method that could be tested, all on the same axes."""
    results = {method: _points_and_errors(sheet, trial) for method, trial in trials.items() if len(trial.truth)}
    if not results:
        return {}
    mixed_units = sheet.insights.mixed_units
    style = sheets.overall_style(sheet.table)

    def show(error: float) -> str:
        return f"{error:.0%}" if mixed_units else style.roughly(error).replace("%", " points")

    track = Track.over(np.hstack([points for points, _ in results.values()]), may_be_log=not mixed_units)
    # With counts, only `auto` tells its error from the noise of the figures, so the typical errors do not compare.
    has_closest = len(results) == len(estimate.METHODS) and not sheet.table.has_counts
    accuracies = {method: trial.accuracy for method, trial in trials.items()}
    accuracies[sheet.table.settings.method] = sheet.insights.model.accuracy  # The summary's own.
    typical = {method: sheets.typical_error(sheet.table, accuracies[method]) for method in results}
    best = typical[min(results, key=lambda method: _size_of_error(accuracies[method]))]
    return {
        method: MethodCard(
            typical_error=typical[method],
            test_error=show(float(np.median(errors))),
            is_closest=has_closest and bool(best) and typical[method] == best,
            tested=len(errors),
            points=[(track(true), track(estimated)) for true, estimated in points.T.tolist()],
            ends=("Low", "High") if mixed_units else (style.roughly(track.low), style.roughly(track.high)),
        )
        for method, (points, errors) in results.items()
    }


def _size_of_error(accuracy: estimate.Accuracy) -> float:
    """The number behind a card's bold figure."""
    error = accuracy.relative_miss if accuracy.mixed_units else accuracy.miss
    return np.inf if error is None else error


def _points_and_errors(sheet: Exploration, trial: insights.Trial) -> tuple[Floats, Floats]:
    """True and estimated values to draw (2, points), and every absolute error.

    Where units differ, points are standard scores, and an error is a share of its value.
    """
    points = np.array([trial.truth, trial.estimates])
    errors = np.abs(trial.estimates - trial.truth)
    if sheet.insights.mixed_units:
        scale = insights.column_standardisation(sheet.insights.entered).at(trial.cells[:, 1])
        points = scale.forward(points)
        errors /= np.maximum(np.abs(trial.truth), np.abs(scale.centre) / 10 + scale.sd / 10)
    return points[:, :_MOST_POINTS].astype(float), errors


def svd_against_sgd(sheet: Exploration, trials: dict[str, insights.Trial], is_pending: bool) -> dict[str, Any] | None:
    """How far `svd` and `sgd` stray from the overall mean in the table's own gaps, and where they differ most.

    While trials are pending it has blanks for the figures, so that the tab keeps its layout.
    """
    cells = sheet.insights.trusted
    gap_count = np.count_nonzero(cells.rows.count) * np.count_nonzero(cells.columns.count) - len(cells)
    if sheet.insights.mixed_units or not gap_count:
        return None
    mean = float(cells.values.mean())
    style = sheets.overall_style(sheet.table)
    if not {"svd", "sgd", "auto"} <= trials.keys():
        blanks = [(None, "…", ["…"] * 3)] * min(int(gap_count), _GAPS_SHOWN)
        return {"mean": style.roughly(mean, 3), "strays": ["…"] * 2, "gaps": blanks} if is_pending else None
    svd = trials["svd"]
    sgd = trials["sgd"]
    auto = trials["auto"]
    if not 0 < len(svd.gaps) == len(sgd.gaps) == len(auto.gaps):
        return None
    gaps = []
    for gap in np.argsort(-np.abs(svd.at_gaps - sgd.at_gaps))[:_GAPS_SHOWN]:
        key = sheet.key(svd.gaps[gap])
        figures = [style.roughly(trial.at_gaps[gap], 3) for trial in (svd, sgd, auto)]
        gaps.append((key, sheets.cell_name(sheet.table, key), figures))
    return {
        "mean": style.roughly(mean, 3),
        "strays": [style.roughly(float(np.abs(trial.at_gaps - mean).mean())) for trial in (svd, sgd)],
        "gaps": gaps,
    }
