"""The methods' trials side by side, ready for the Methods tab."""

from typing import Any, NamedTuple

import numpy as np

from ..bridge import insights, sheets
from .exploration import Exploration
from .track import Track

_MOST_POINTS = 300
_GAPS_TOLD = 3


class Card(NamedTuple):
    miss: str
    mean_miss: str
    is_closest: bool
    tested: int
    points: list[tuple[float, float]]  # True and estimated, from 0 to 100.
    ends: tuple[str, str]


def cards(sheet: Exploration, trials: dict[str, insights.Trial]) -> dict[str, Card]:
    """All on the same axes. Where units differ, a miss is a share of its value, and points are standardised."""
    trials = {method: trial for method, trial in trials.items() if len(trial.truth)}
    if not trials:
        return {}
    mixed, style = sheet.insights.mixed_units, sheets.overall_style(sheet.table)
    pairs, misses = {}, {}
    for method, trial in trials.items():
        pairs[method], misses[method] = np.array([trial.truth, trial.estimates]), np.abs(trial.estimates - trial.truth)
        if mixed:
            centre, unit = (array[trial.cells[:, 1]] for array in sheet.insights.entered.column_scales())
            pairs[method] = (pairs[method] - centre) / unit
            misses[method] /= np.maximum(np.abs(trial.truth), np.abs(centre) / 10 + unit / 10)

    def show(miss: float) -> str:
        return f"{miss:.0%}" if mixed else style.roughly(miss).replace("%", " points")

    track = Track.over(np.hstack([pair[:, :_MOST_POINTS] for pair in pairs.values()]), may_be_log=not mixed)
    ends = ("Low", "High") if mixed else (style.roughly(track.low), style.roughly(track.high))
    least = min(miss.mean() for miss in misses.values()) if len(trials) == 4 else None
    return {
        method: Card(
            show(float(np.median(miss))),
            show(miss.mean()),
            least is not None and show(miss.mean()) == show(least),
            len(miss),
            [(track(truth), track(guess)) for truth, guess in pairs[method].T[:_MOST_POINTS].tolist()],
            ends,
        )
        for method, miss in misses.items()
    }


def story(sheet: Exploration, trials: dict[str, insights.Trial]) -> dict[str, Any] | None:
    """How far `svd` and `sgd` stray from the overall mean in the table's own gaps, and where they differ most."""
    svd, sgd, auto = (trials.get(method) for method in ("svd", "sgd", "auto"))
    if (
        not (svd and sgd and auto)
        or not 0 < len(svd.gaps) == len(sgd.gaps) == len(auto.gaps)
        or sheet.insights.mixed_units
    ):
        return None
    mean, style = float(sheet.insights.entered.values.mean()), sheets.overall_style(sheet.table)
    strays = [float(np.abs(trial.at_gaps - mean).mean()) for trial in (svd, sgd)]
    keys = {k: sheet.key(svd.gaps[k]) for k in np.argsort(-np.abs(svd.at_gaps - sgd.at_gaps))[:_GAPS_TOLD].tolist()}
    return {
        "mean": style.roughly(mean, 3),
        "strays": [style.roughly(stray) for stray in strays],
        "gaps": [
            (key, sheets.cell_name(sheet.table, key), [style.roughly(t.at_gaps[k], 3) for t in (svd, sgd, auto)])
            for k, key in keys.items()
        ],
    }
