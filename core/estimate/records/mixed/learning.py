"""Learn the mixed model's variances, and with them its coefficients, its wild lines and its cells within limits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Floats, Indices, sum_of_squares
from ...numerics.runtime import Progress
from .noise import LEAST_VARIANCE, Noise
from .solver import Solution, Solver
from .summary import UNKNOWN_VARIANCE, Additive, ScaledLines, Summary
from .terms import Terms
from .views import Axis, choose_terms, views_of
from .wild import WildLines, find_wild

_SCREENING_ROUNDS = (1, 3)  # The second judges what the first held back, now that the fit is free of it.
_TOLERANCE = 0.15  # Of a solve, in standard deviations of a cell's noise.
_PROBES = 300  # Over the root of the number of cells.
_FEW_STEPS = 7
_USUAL_OWN_SHARE = 0.05  # Of what the labels' effects leave, the share expected to be true of single cells.


class Limited(NamedTuple):
    """Cells (n, dimensions) whose scores lie within `limits` (n, 2)."""

    cells: Indices
    limits: Floats


@dataclass(frozen=True, eq=False)
class Learned:
    """Arrays of (cells,) cover the measured cells and then the limited ones."""

    terms: Terms
    variances: Floats  # (terms,)
    noise: Noise
    solution: Solution
    cells: Indices
    z: Floats
    own: Floats  # The part of `solution.noise` that is true of the cell
    limits: Floats  # (limited, 2)
    wild: WildLines


def learn(
    lines: ScaledLines, additive: Additive, axes: Sequence[Axis], limited: Limited, progress: Progress
) -> Learned:
    """Solve for the coefficients and update the variances in turn. Few cells get more rounds, probes and precision."""
    measured = lines.owner.length
    cells = np.vstack([lines.cells, limited.cells])
    wild, line_variance = _first_screening(lines, additive)
    summary = lines.summary(wild.lines)
    noise, leftover = _first_variances(lines, additive, summary)
    usual_noise = replace(noise, own=_USUAL_OWN_SHARE * leftover, within=noise.within / 2)
    terms, usual, solver = _set_up(lines, additive, axes, leftover, cells)
    is_interaction = terms.members[:, 1] >= 0
    is_small = len(cells) < 1000
    is_large = len(cells) > 20_000  # Between the two, somebody waits for the fit after each edit.
    tolerance = _TOLERANCE / (4 if is_small else 1)
    rounds = 10 if is_small or len(limited.cells) else 7 if is_large else 5
    probes = int(np.clip(_PROBES / np.sqrt(len(cells)), 3, 32))

    variances = usual
    levels = np.append(additive.fitted, np.zeros(len(limited.cells)))
    stand_ins: tuple[Floats, Floats] = np.zeros(len(limited.cells)), np.full(len(limited.cells), UNKNOWN_VARIANCE)
    is_stale = True  # Whether the preconditioner is far from the variances.
    for step in range(rounds + 1):
        progress(step / (rounds + 3))
        factor = noise.factor(cells, levels)
        within = noise.within * factor[:measured]
        own = noise.own * factor
        z = np.append(summary.z, stand_ins[0])
        total = own + np.append(within * summary.per_answer + summary.stated, stand_ins[1])
        prior = np.repeat(variances, np.diff(terms.starts))
        if is_stale:
            solver.precondition(prior, total)
        if step == rounds:
            draws = int(np.clip(900 / np.sqrt(len(cells)), 12 if is_large else 24, 64))
            solution = solver.solve(z, prior, total, draws, tolerance / 3, steps=60)
            break
        solution = solver.solve(z, prior, total, probes, tolerance, steps=15)
        levels = z - solution.residuals
        residuals, uncertainty = solution.leave_one_out()
        expected = z - residuals
        uncertainty += own
        if len(limited.cells):
            stand_ins = _stand_ins(expected[measured:], uncertainty[measured:], limited.limits)

        # Where most interactions prove small, so are the rest likely to be.
        overall = np.exp(np.log(variances / usual)[is_interaction].sum() / (is_interaction.sum() + 1))
        variances = _term_variances(solution, terms, usual * np.where(is_interaction, overall, 1))
        noise = noise.updated(lines.cells, levels[:measured], summary, solution.dual[:measured], usual_noise)
        is_stale = solution.steps > _FEW_STEPS or step == 0 or len(limited.cells) > 0
        if step in _SCREENING_ROUNDS:
            if lines.statistic == "sum":
                within = line_variance * (lines.owner.count > 1)
            before = wild.lines
            wild = find_wild(lines, expected[:measured], uncertainty[:measured], within)
            if len(np.setxor1d(before, wild.lines)):
                summary = lines.summary(wild.lines)
                is_stale = True
    return Learned(terms, variances, noise, solution, cells, z, own, limited.limits, wild)


def _first_screening(lines: ScaledLines, additive: Additive) -> tuple[WildLines, float]:
    """The lines to hold back until the model can judge them, and the variance of a line about its cell."""
    deviations = (lines.z - lines.medians[lines.owner.index]) * np.sqrt(lines.weights)
    within = _robust_variance(deviations[lines.owner.count[lines.owner.index] > 1])
    variance = _robust_variance(lines.medians - additive.fitted) + LEAST_VARIANCE
    each = np.ones(lines.owner.length)
    return find_wild(lines, additive.fitted, variance * each, within * each), within


def _robust_variance(deviations: Floats) -> float:
    return float(np.quantile(np.abs(deviations), 0.8) / 1.28) ** 2 if len(deviations) else 0.0


def _first_variances(lines: ScaledLines, additive: Additive, summary: Summary) -> tuple[Noise, float]:
    """A start for the noise, and the variance of the true scores that the labels' effects leave."""
    count = lines.owner.length
    squares = (summary.z - additive.fitted)[summary.stated < UNKNOWN_VARIANCE] ** 2
    # The effects were fitted to these very cells, and a few cells may agree by luck.
    spent = sum(len(np.unique(codes)) - 1 for codes in lines.cells.T)
    leftover = (float(squares.mean()) + 1 / count**2) / max(1 - spent / count, 0.3)
    noise = Noise.guess(
        summary, lines.owner.sum(lines.weights), leftover, tuple(map(len, additive.effects)), lines.is_census
    )
    if summary.freedom.any():
        leftover = max(leftover - noise.within * float(summary.per_answer.mean()), 0.15 * leftover)
    return noise, leftover


def _set_up(
    lines: ScaledLines, additive: Additive, axes: Sequence[Axis], leftover: float, cells: Indices
) -> tuple[Terms, Floats, Solver]:
    """The terms, the variance to expect of each, and a solver for `cells`."""
    counts = lines.owner.sum(lines.weights)
    views = [
        view
        for axis, codes, effects in zip(axes, lines.cells.T, additive.effects, strict=True)
        if len(effects) > 1 or axis.position < 2
        for view in views_of(axis, codes, effects, counts)
    ]
    strengths = np.array([effects[codes].var() for effects, codes in zip(additive.effects, lines.cells.T, strict=True)])
    chosen, usual = choose_terms(views, strengths + 1e-9, leftover, len(cells))
    terms, columns, multipliers = Terms.of(views, chosen, cells)
    return terms, usual, Solver(columns, multipliers, len(terms.keys))


def _term_variances(solution: Solution, terms: Terms, usual: Floats) -> Floats:
    """One fixed-point step of REML (MacKay 1992), with each `usual` variance counted as one more coefficient."""
    starts = terms.starts[:-1]
    squares = np.add.reduceat(solution.coefficients[:, 0] ** 2, starts)
    learned = np.add.reduceat(sum_of_squares(solution.coefficients[:, 1:]), starts)
    missed = np.add.reduceat(sum_of_squares(solution.errors), starts)
    determined = np.diff(terms.starts) * learned / (learned + missed)  # How many coefficients the data pin down.
    variances: Floats = (squares + usual) / (determined + 1)
    variances[0] = usual[0]  # The constant's stays wide.
    return variances


def _stand_ins(expected: Floats, variance: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """The scores, and their noise, that would move cells just as their limits do (Minka 2001)."""
    means, left = truncate(expected, variance, limits)
    return expected + (means - expected) / (1 - left), variance * left / (1 - left)


def truncate(expected: Floats, variance: Floats, limits: Floats) -> tuple[Floats, Floats]:
    """The means of normal scores that lie within `limits` (n, 2), and the share of each variance that stays."""
    from scipy.special import log_ndtr  # Slow to import, and few tables have limits.

    sd = np.sqrt(variance)
    ends = ((limits - expected[:, None]) / sd[:, None]).clip(-1e4, 1e4)
    side = np.where(ends.sum(1) > 0, -1, 1)  # Mirrored into the lower tail, where the logs keep their precision.
    low, high = np.sort(side[:, None] * ends).T
    high = np.maximum(high, low + 1e-3)
    log_mass = log_ndtr(high) + np.log1p(-np.exp(log_ndtr(low) - log_ndtr(high)))
    at_low, at_high = np.exp(-(np.array([low, high]) ** 2) / 2 - log_mass) / np.sqrt(2 * np.pi)
    mean = (at_low - at_high).clip(low, high)
    left = (1 + low * at_low - high * at_high - mean**2).clip(1e-3, 1 - 1e-4)
    return expected + side * sd * mean, left
