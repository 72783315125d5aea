"""The gaps whose true values would remove the most error from a table.

A gap's range stands for its error. Its gain is its own width, plus what its true value would take from the other widths
in its row and column. A value that has the correlation r with a gap removes the share 1 - sqrt(1 - r^2) of its error.
Gaps are picked greedily, and after each pick the others shrink, so the picks spread over the table.

Correlations come from the table's own patterns, or from joint draws where totals or symmetry tie gaps together.

Where cells rest on answers, a few more settle none, but narrow a thin measured cell as they do a gap.
"""

from typing import NamedTuple

import numpy as np

from ..model import Model, Prediction
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.copula import shared_variance
from ..numerics.runtime import Progress
from ..numerics.triplets import Side
from ..observations import Observations
from ..structure import DERIVATIONS, Reason
from .answers import after_answers
from .effects import standardisation
from .fitted import Insights, line_cells
from .order import robust_scores
from .rank import Ranking, wins

_CANDIDATES = 1_000  # The widest gaps. Only these are weighed; the others follow by their width.
_GREEDY_PICKS = 200
_WIDE = 100  # Columns. A table with more, and with fewer rows, is transposed.
_NOTHING_TO_LEARN = [Reason.ABSENT, Reason.DIAGONAL, *np.flatnonzero(DERIVATIONS.astype(bool))]
_DRAWS = 400
_MOST_DRAWN = 3_000
_CHANCE_CORRELATION = 0.2  # So few draws show smaller ones where there are none.
_GROUPS = 40
_SETTLED = 0.99
_LEAST_GAIN = 0.005
_FACTORS = 30
_NOISE = 0.1  # Of a column's variance: estimates follow the table's patterns more closely than true values do.


class Pick(NamedTuple):
    """A cell to collect, and what that is expected to gain."""

    row: int
    column: int
    gain: float


def collect_next(
    observations: Observations, model: Model, n: int, among: Flags | None, progress: Progress
) -> list[Pick]:
    """Up to `n` gaps, best first. Each one's gain is the share that it takes from the summed widths of the ranges.

    `among` (rows, columns) marks the gaps that may be picked, and whose ranges count.
    """
    insights = Insights(observations, model)
    height, width = observations.shape
    all_rows, all_columns = np.ogrid[:height, :width]
    found = insights.complete(all_rows, all_columns)
    in_total = model.structure.in_total(all_rows, all_columns)
    widths = np.where(in_total, 0, _widths(insights, found))
    widths[insights.entered.positions] = 0
    if among is not None:
        widths *= among
    total = widths.sum()
    wanted = np.flatnonzero(widths)
    if not len(wanted):
        return []
    gaps = np.column_stack(np.divmod(wanted[np.argsort(-widths.flat[wanted], kind="stable")], width))

    candidates = gaps[:_CANDIDATES]
    count = min(n, len(candidates), _GREEDY_PICKS)
    scores = robust_scores(np.where(in_total, np.nan, found.values))
    entered = ~np.isnan(insights.entered.to_dense())
    are_tied = model.structure.totals_include_gaps or {"symmetric", "shares"} & set(model.structure.shapes)
    if are_tied and len(gaps) <= _MOST_DRAWN:
        drawn = model.quick(_DRAWS, *gaps.T).draws(_DRAWS, *gaps.T)
        picks, gains = _pick_by_draws(widths[tuple(gaps.T)], drawn, len(candidates), count, progress)
    elif width > max(height, _WIDE):
        picks, gains = _pick_greedily(widths.T, scores.T, entered.T, candidates[:, ::-1], count, progress)
    else:
        picks, gains = _pick_greedily(widths, scores, entered, candidates, count, progress)
    order = np.concatenate([picks, np.delete(np.arange(len(gaps)), picks)])[:n]
    gains = np.concatenate([gains, widths[tuple(gaps[order[count:]].T)]]) / total
    return [Pick(row, column, gain) for (row, column), gain in zip(gaps[order].tolist(), gains.tolist(), strict=True)]


def collect_answers(
    observations: Observations, model: Model, n: int, among: Flags | None, answers: float, progress: Progress
) -> list[Pick]:
    """As `collect_next`, but of the cells, measured or not, where so many more `answers` would gain most."""
    cells = np.ogrid[: observations.shape[0], : observations.shape[1]]
    widths = _widths(Insights(observations, model), model.best(*cells))
    widths *= ~model.structure.in_total(*cells) & (True if among is None else among)
    total = widths.sum()
    widest = np.argsort(-widths, axis=None, kind="stable")[: min(_CANDIDATES, np.count_nonzero(widths))]
    rows, columns = np.divmod(widest, widths.shape[1])
    kept = _kept_width(model, rows, columns, answers)
    row_count = model.structure.rows.count.copy()
    column_count = model.structure.columns.count.copy()
    is_picked = np.zeros(len(widest), bool)
    picks = []
    for done in range(min(n, len(widest))):
        progress(done / n)
        own = widths[rows, columns]
        # Two cells of a line are correlated as they are in the model's draws.
        row_shares = _share_removed(shared_variance(row_count[rows]) ** 2 * (1 - kept**2))
        column_shares = _share_removed(shared_variance(column_count[columns]) ** 2 * (1 - kept**2))
        gains = own * (1 - kept)
        gains += row_shares * (widths.sum(1)[rows] - own) + column_shares * (widths.sum(0)[columns] - own)
        best = np.where(is_picked, -1, gains).argmax()
        row = int(rows[best])
        column = int(columns[best])
        picks.append(Pick(row, column, float(gains[best] / total)))
        is_picked[best] = True
        widths[row] *= 1 - row_shares[best]
        widths[:, column] *= 1 - column_shares[best]
        widths[row, column] = own[best] * kept[best]
        row_count[row] += 1
        column_count[column] += 1
    return picks


def _kept_width(model: Model, rows: Indices, columns: Indices, answers: float) -> Floats:
    """The share of each cell's range that so many more answers would leave; 0 if it has none yet."""
    now = model.best(rows, columns)
    after = after_answers(model, rows, columns, answers)
    return np.asarray(np.nan_to_num((after.high - after.low) / (now.high - now.low).clip(1e-300)).clip(0, 1))


def settle(
    observations: Observations,
    model: Model,
    side: Side,
    line: int,
    ranking: Ranking,
    lowest_first: bool,
    n: int,
    answers: float | None,
    progress: Progress,
) -> list[Pick]:
    """Up to `n` gaps of a ranked line whose true values would do most to settle which is first.

    The doubt is the chance that two draws differ in their first (Gini impurity). A gap's gain is the share of it that
    is expected to go when that gap alone is known: the draws are sorted by its value, and cut into equal groups.
    With `answers`, measured cells count too, and only as much of a cell becomes known as so many more would tell.
    """
    places = ranking.in_reach(lowest_first)
    drawn = Insights(observations, model, by_best=bool(answers)).line_draws(side, line, ranking.index[places])
    won = wins(drawn, lowest_first)
    won = won[:, won.any(0)]
    agreement = np.square(won.mean(0)).sum()
    if agreement > _SETTLED:
        return []
    if answers:
        kept = _kept_width(model, *line_cells(side, line, ranking.index[places]), answers)
        noise = np.random.default_rng(0).standard_normal(drawn.shape) * drawn.std(0)
        drawn = np.sqrt(1 - kept**2) * drawn + kept * noise
    picks = []
    for place, values in zip(places.tolist(), drawn.T, strict=True):
        if (answers or ranking.estimated[place]) and np.ptp(values):
            counts = won[np.argsort(values)].reshape(_GROUPS, -1, won.shape[1]).sum(1)
            size = len(values) / _GROUPS
            after = (counts * (counts - 1)).sum(1).mean() / (size * (size - 1))  # Unbiased, unlike the squared shares.
            row, column = line_cells(side, line, ranking.index[place])
            picks.append(Pick(int(row), int(column), float((after - agreement) / (1 - agreement))))
    return sorted((pick for pick in picks if pick.gain >= _LEAST_GAIN), key=lambda pick: -pick.gain)[:n]


def _widths(insights: Insights, found: Prediction) -> Floats:
    """(rows, columns), 0 where there is nothing to collect. A gap with no range may be as far off as values differ."""
    cells = insights.entered
    widths = found.high - found.low
    sd = (float(cells.values.std()) if len(cells) else 0) or 1
    if insights.units:
        unit = np.asarray(standardisation(cells, insights.units).sd)
        widths = widths / (unit[:, None] if insights.units == "rows" else unit)
        sd = 1
    widths = np.maximum(np.where(np.isnan(widths), 3 * sd, widths), 1e-12 * sd)
    structure = insights.model.structure  # Its counts are of all the layers.
    unrelated = (cells.rows.count + structure.rows.count == 0)[:, None] & (
        cells.columns.count + structure.columns.count == 0
    )
    widths[unrelated | np.isin(found.reason, _NOTHING_TO_LEARN)] = 0
    return widths


def _pick_greedily(
    widths: Floats, scores: Floats, entered: Flags, candidates: Indices, count: int, progress: Progress
) -> tuple[Indices, Floats]:
    """`count` positions in `candidates` (n, 2), and their gains. `widths` and `entered` change as gaps are picked."""
    rows, columns = candidates.T
    row_model = _RowModel(scores)
    row_shares = np.empty((len(candidates), widths.shape[1]))
    for row in np.unique(rows):
        row_shares[rows == row] = row_model.shares(entered[row], columns[rows == row])
    picks = np.empty(count, np.intp)
    gained = np.empty(count)
    for done in range(count):
        progress(done / count)
        own = widths[rows, columns]
        # Two gaps in one column share only the error of its level: r = 1 / (the column's values + 1).
        column_shares = _share_removed(np.minimum(1 / (entered.sum(0) + 1), 0.8) ** 2)
        gains = (row_shares * widths[rows]).sum(1) + column_shares[columns] * (widths.sum(0)[columns] - own)
        best = np.where(own > 0, gains, -1).argmax()
        picks[done] = best
        gained[done] = gains[best]
        row, column = candidates[best]
        widths[row] *= 1 - row_shares[best]
        widths[:, column] *= 1 - column_shares[column]
        entered[row, column] = True
        row_shares[rows == row] = row_model.shares(entered[row], columns[rows == row])
    return picks, gained


def _pick_by_draws(
    widths: Floats, drawn: Floats, candidates: int, count: int, progress: Progress
) -> tuple[Indices, Floats]:
    """As `_pick_greedily`, among the first `candidates` gaps, with the correlations of their joint draws (n, gaps)."""
    deviations = np.nan_to_num(drawn - drawn.mean(0))
    deviations /= np.linalg.norm(deviations, axis=0).clip(1e-300)
    squares = np.square(deviations[:, :candidates].T @ deviations).clip(max=1)
    shares = _share_removed(np.where(squares > _CHANCE_CORRELATION**2, squares, 0))
    np.fill_diagonal(shares, 1)
    picks = np.empty(count, np.intp)
    gained = np.empty(count)
    for done in range(count):
        progress(done / count)
        gains = shares @ widths
        gains[picks[:done]] = -1
        picks[done] = gains.argmax()
        gained[done] = gains.max()
        widths = widths * (1 - shares[picks[done]])
    return picks, gained


class _RowModel:
    """Factor analysis of a filled table (rows, columns): its rows are Gaussian, with covariance L L' + diag(noise)."""

    def __init__(self, scores: Floats) -> None:
        z = np.nan_to_num(scores)
        z = (z - z.mean(0)) / (z.std(0) + 1e-9)
        eigenvalues, eigenvectors = np.linalg.eigh(z.T @ z / len(z))
        self._loadings = eigenvectors[:, -_FACTORS:] * np.sqrt(eigenvalues[-_FACTORS:].clip(0))
        self._noise = (1 - (self._loadings**2).sum(1)).clip(0) + _NOISE

    def shares(self, entered: Flags, columns: Indices) -> Floats:
        """(`columns`, all columns): the share of each gap's error that a value in one of `columns` removes.

        Correlations are conditional on the row's `entered` (columns,) cells.
        """
        loadings = self._loadings
        given = loadings[entered]
        precision = np.eye(loadings.shape[1]) + (given.T / self._noise[entered]) @ given
        weighted = loadings @ np.linalg.inv(precision)
        variances = (weighted * loadings).sum(1) + self._noise
        squared_correlations = (weighted[columns] @ loadings.T) ** 2 / variances / variances[columns, None]
        squared_correlations[np.arange(len(columns)), columns] = 1
        return _share_removed(squared_correlations)


def _share_removed(squared_correlation: Floats) -> Floats:
    return np.asarray(1 - np.sqrt(1 - squared_correlation))
