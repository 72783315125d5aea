"""Learn the mixed model's variances, and with them its coefficients, its wild lines and its cells within limits."""

from dataclasses import dataclass

import numpy as np
from scipy.special import log_ndtr

from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.runtime import Progress
from ..observations import Dimension
from .noise import LEAST_VARIANCE, Noise
from .solver import Solution, Solver, sum_of_squares
from .summary import UNKNOWN_VARIANCE, Additive, ScaledLines
from .terms import K, Terms
from .views import choose_terms, views_of
from .wild import WildLines, find_wild

K.update(rounds=10, probes=8, nu=1, tol=0.03, final=32)
_SCREENING_ROUND = 3


@dataclass(frozen=True, eq=False)
class Learned:
    """Arrays of (cells,) cover the measured cells and then the limits."""

    terms: Terms
    variances: Floats  # (terms,)
    noise: Noise
    solution: Solution
    cells: Indices
    z: Floats
    own: Floats  # The part of `solution.noise` that is true of the cell
    wild: WildLines


def learn(
    lines: ScaledLines,
    additive: Additive,
    dimensions: tuple[Dimension, ...],
    confirmed: Flags,
    limited: Indices,
    limits: Floats,
    progress: Progress,
) -> Learned:
    """Fit `lines`, and the cells `limited` (n, dimensions), whose scores lie within `limits` (n, 2)."""
    shape = tuple(map(len, dimensions))
    measured = lines.owner.length
    cells = np.vstack([lines.cells, limited])
    wild, line_variance = _first_screening(lines, additive, confirmed)
    summary = lines.summary(_without(wild, lines))
    has_say = summary.stated < UNKNOWN_VARIANCE
    leftover = float(np.mean((summary.z - additive.fitted)[has_say] ** 2))
    # The effects were fitted to these very cells.
    leftover = (leftover + 1 / measured**2) / max(1 - sum(len(np.unique(c)) - 1 for c in lines.cells.T) / measured, 0.3)
    noise = Noise.guess(summary, leftover, shape)
    if summary.freedom.any():
        leftover = max(leftover - noise.within * float(summary.per_answer.mean()), 0.15 * leftover)

    counts = lines.owner.sum(lines.weights)
    views = [
        view
        for axis, dimension in enumerate(dimensions)
        if len(dimension) > 1 or axis < 2
        for view in views_of(
            axis, dimension, lines.cells[:, axis], additive.effects[axis], counts if np.ptp(counts) else None
        )
    ]
    strengths = np.array([effects[codes].var() for effects, codes in zip(additive.effects, lines.cells.T, strict=True)])
    chosen, usual = choose_terms(views, strengths + 1e-9, leftover, len(cells))
    terms, columns, multipliers = Terms.of(views, chosen, cells)
    solver = Solver(columns, multipliers, len(terms.keys))
    del columns, multipliers

    sizes = np.diff(terms.starts)
    variances = usual.copy()
    levels = np.append(additive.fitted, np.zeros(len(limited)))
    limit_z = limits.clip(-3, 3).mean(1)
    limit_noise = np.full(len(limited), UNKNOWN_VARIANCE)
    rounds = int(K["rounds"])
    probes = int(K["probes"]) if len(cells) < 20_000 else 3
    for step in range(rounds + 1):
        progress(step / (rounds + 4))
        factor = noise.factor(cells, levels)
        own = noise.own * factor
        sampling = factor[:measured] * noise.within * summary.per_answer + summary.stated
        z = np.append(summary.z, limit_z)
        total = own + np.append(sampling, limit_noise)
        prior = np.repeat(variances, sizes)
        if step in (0, 2, 5, rounds):
            solver.precondition(prior, total)
        if step == rounds:
            solution = solver.solve(z, prior, total, int(K["final"]) if len(cells) < 20_000 else 12, K["tol"] / 2, 40)
            break
        solution = solver.solve(z, prior, total, probes, K["tol"], 15)
        levels = z - solution.residuals

        if step == _SCREENING_ROUND or len(limited):
            residuals, uncertainty = solution.leave_one_out()
            expected = z - residuals
            uncertainty += own
        if len(limited):
            limit_z, limit_noise = _stand_ins(expected[measured:], uncertainty[measured:], limits)
        variances[1:] = _term_variances(solution, terms, variances, usual)[1:]
        dual = solution.dual[:measured]
        expected_squares = sum_of_squares(dual[:, 1:]) / probes
        noise = noise.updated(
            lines.cells, levels[:measured], summary, dual[:, 0] ** 2, expected_squares, K["own0"] * leftover
        )
        if step == _SCREENING_ROUND:
            within = noise.within * factor[:measured]
            if lines.statistic == "sum":
                within = line_variance * (lines.owner.count > 1)
            wild = find_wild(lines, expected[:measured], uncertainty[:measured], within, confirmed)
            summary = lines.summary(_without(wild, lines))
    return Learned(terms, variances, noise, solution, cells, z, own, wild)


def _without(wild: WildLines, lines: ScaledLines) -> Flags:
    kept = np.ones(len(lines.z), bool)
    kept[wild.lines] = False
    return kept


def _first_screening(lines: ScaledLines, additive: Additive, confirmed: Flags) -> tuple[WildLines, float]:
    """The lines to hold back until the model can judge them, and the variance of a line about its cell."""
    medians = lines.medians()
    deviations = (lines.z - medians[lines.owner.index]) * np.sqrt(lines.weights)
    within = _robust_variance(deviations[lines.owner.count[lines.owner.index] > 1])
    variance = _robust_variance(medians - additive.fitted) + LEAST_VARIANCE
    each = np.ones(len(medians))
    return find_wild(lines, additive.fitted, variance * each, within * each, confirmed), within


def _robust_variance(deviations: Floats) -> float:
    return float(np.quantile(np.abs(deviations), 0.8) / 1.28) ** 2 if len(deviations) else 0.0


def _term_variances(solution: Solution, terms: Terms, variances: Floats, usual: Floats) -> Floats:
    """One fixed-point step of REML (MacKay 1992), with the `usual` variances counted as a little more data."""
    starts = terms.starts[:-1]
    squares = np.add.reduceat(solution.coefficients[:, 0] ** 2, starts)
    learned = np.add.reduceat(sum_of_squares(solution.coefficients[:, 1:]), starts)
    missed = np.add.reduceat(sum_of_squares(solution.errors), starts)
    determined = np.diff(terms.starts) * learned / (learned + missed)  # How many coefficients the data pin down.
    return np.asarray((squares + K["nu"] * usual) / (determined + K["nu"]))


def _stand_ins(expected: Floats, variance: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """The scores, and their noise, that would move cells just as their limits do: expectation propagation."""
    sd = np.sqrt(variance)
    ends = ((limits - expected[:, None]) / sd[:, None]).clip(-1e4, 1e4)
    side = np.where(ends.sum(1) > 0, -1, 1)  # Mirrored into the lower tail, where the logs keep their precision.
    low, high = np.sort(side[:, None] * ends).T
    high = np.maximum(high, low + 1e-3)
    log_mass = log_ndtr(high) + np.log1p(-np.exp(log_ndtr(low) - log_ndtr(high)))
    at_low, at_high = np.exp(-(np.array([low, high]) ** 2) / 2 - log_mass) / np.sqrt(2 * np.pi)
    mean = (at_low - at_high).clip(low, high)
    left = (1 + low * at_low - high * at_high - mean**2).clip(1e-3, 1 - 1e-4)  # The share of the variance that stays.
    return expected + side * sd * mean / (1 - left), variance * left / (1 - left)
