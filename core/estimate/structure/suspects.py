"""The one test for typos. What it finds is flagged and left out of the fit, under every method and on both paths.

A value is a suspect when a slip explains it far better than chance does:

    odds = sum_k prior_k p(value / 10^k) / 10^k + prior_wild p_wild(value), over p(value)

where p is a Student-t density around what the rest of the table implies. Its tails are fitted to the table, so where
many values lie far off, that is the table's nature.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..numerics.arrays import MAD_TO_SD, Flags, Floats, Indices, quantile
from ..numerics.robust import Neighbours, RobustFit, Scores, fit_robustly, line_medians, median_polish
from ..numerics.triplets import SIDES, Grouping, Triplets, opposite
from ..observations import Observations
from .bounds import scale_ends
from .support import Structure

_SLIPS = np.array([10, 0.1, 100, 0.01, 1000, 0.001])[:, None]
_SLIP_PRIORS = np.array([1, 1, 0.1, 0.1, 0.1, 0.1])[:, None]
_WILD_PRIOR = 0.02  # Any other mistake, as a density on logs.
_LEAST_ODDS = 600
_MOST_CROWDING = 100  # The most by which values that crowd at an end raise the odds of one beyond it.
_LEAST_RATIO = 2  # A value within this factor of what is implied is no suspect, however regular the table is.
_SAME_LEVEL = 0.15  # Neighbours this close agree, whatever the other lines did between their steps.
_DEGREES_OF_FREEDOM = (2, 4, 8, 16)
_FEW_POINTS = 4.5  # Among whole numbers, such as ratings and small counts, being this far off is no slip.
_PRIOR_FOR_LOGS = 5  # Log odds that effects multiply. A small table cannot tell.
_FEWEST_CELLS = 6
_MANY_CELLS = 10_000
_CELLS_AT_ONCE = 200_000


class Suspects(NamedTuple):
    """The likeliest typo comes first."""

    indices: Indices  # (n,): positions among the observations
    expected: Floats

    def left_out_of(self, observations: Observations, cells: Triplets) -> Observations:
        """The observations without them. Where that would empty a line of `cells`, what is expected stands in."""
        is_last = np.zeros(len(self.indices), bool)
        for lines, codes in ((cells.rows, observations.row_codes), (cells.columns, observations.column_codes)):
            own = codes[self.indices]
            is_last |= (np.bincount(own, minlength=lines.length) == lines.count)[own]
        values = observations.values.copy()
        values[self.indices] = self.expected
        return replace(observations, values=values).take(np.delete(np.arange(len(values)), self.indices[~is_last]))


def find_suspects(observations: Observations, cells: Triplets, structure: Structure) -> Suspects:
    """The unconfirmed values among `cells` that look like typos. A zero never does: it has no point to slip."""
    longer = max(cells.rows, cells.columns, key=lambda lines: lines.length)
    # In a large table of ratings, any value on the scale is a fair opinion.
    ends = scale_ends(cells.values) if len(cells) >= _MANY_CELLS and not structure.mixed_units else None
    is_eligible = cells.values != 0
    has_many_zeros = np.count_nonzero(~is_eligible) > 1 + 0.01 * len(cells)
    if ends:
        is_eligible &= (cells.values < ends[0]) | (cells.values > ends[1])
        is_eligible[is_eligible] = ~_are_near(cells.values[is_eligible], cells.values[is_eligible].clip(*ends))

    batches = len(cells) // _CELLS_AT_ONCE + 1
    batch_of_cell = (np.arange(longer.length) * batches // longer.length).astype(np.int16)[longer.index]
    found = [np.empty((3, 0))]
    for batch in np.flatnonzero(np.bincount(batch_of_cell[is_eligible])):
        chosen = np.flatnonzero((batch_of_cell == batch) & (cells.values != 0))
        if len(chosen) >= _FEWEST_CELLS:
            odds, expected = _odds(cells if len(chosen) == len(cells) else cells.take(chosen), structure)
            if has_many_zeros:  # Then no count is too small to be true.
                odds[(cells.values[chosen] % 1 == 0) & (cells.values[chosen] < expected)] = 0
            found.append(np.array([chosen, expected, odds])[:, is_eligible[chosen] & (odds > _LEAST_ODDS)])
    places, expected, odds = np.hstack(found)
    if not len(places):
        return Suspects(np.empty(0, np.intp), expected)
    _, indices = observations.cells.find(*cells.take(places.astype(np.intp)).positions)
    order = np.argsort(-odds, kind="stable")
    order = order[~observations.confirmed[indices[order]]]
    return Suspects(indices[order], expected[order])


def _odds(cells: Triplets, structure: Structure) -> tuple[Floats, Floats]:
    """For each cell, the odds that it is a typo, and the value that is expected."""
    mixed_units = structure.mixed_units
    # The cells that share a unit.
    peers = cells.columns if mixed_units else Grouping(np.zeros(len(cells), np.intp), 1)
    unit = np.exp(line_medians(peers, np.log(np.abs(cells.values))))
    magnitudes = np.abs(cells.values).clip(1e-30 * unit, 1e30 * unit) / unit
    relative = cells.with_values(np.copysign(magnitudes, cells.values))
    values = relative.values
    beside = _neighbours(cells, structure)
    scale, polished = _better_scale(relative, peers)
    fit = fit_robustly(relative, scale, polished, beside, mixed_units)
    expected = scale.values(fit.mean)

    is_far = ~_are_near(values, expected)
    if not is_far.any():
        return np.zeros(len(cells)), expected * unit

    # Neighbours that agree are a step.
    carried = scale.values(scale.of(values) - fit.residuals + fit.residuals[beside.indices])
    agrees = _are_near(values, carried) | (np.abs(values[beside.indices] / values - 1) < _SAME_LEVEL)
    is_step = (agrees & (beside.closeness > 0)).any(0)
    is_whole = cells.values == np.rint(cells.values)
    is_whole &= (peers.mean(1.0 * is_whole) > 0.9)[peers.index]
    is_few_points_off = is_whole & (np.abs(values - expected) * unit < _FEW_POINTS)
    is_far &= ~(is_step | is_few_points_off)
    odds: Floats = np.zeros(len(cells))
    if is_far.any():
        fewest_in_line = np.minimum(cells.rows.count[cells.rows.index], cells.columns.count[cells.columns.index])
        ratios = _likelihood_ratios(
            values, scale, fit, _digit_evidence(cells.values, peers), is_alone=fewest_in_line == 1
        )
        if not (is_far & (ratios > _LEAST_ODDS / _MOST_CROWDING)).any():
            return odds, expected * unit
        ratios *= _outside_evidence(values, peers, is_far, in_short_line=fewest_in_line <= 3)
        if mixed_units:  # One scale cannot suit every column, so each has a say of its own.
            ratios[is_far] /= _company(values, peers, is_far) ** 3
        odds = _without_patterns(cells, is_far * ratios, values > expected)
    return odds, expected * unit


def _without_patterns(cells: Triplets, odds: Floats, is_high: Flags) -> Floats:
    """The odds, less those that other doubtful values in the same line explain."""
    doubtful = odds > _LEAST_ODDS
    if not doubtful.any():
        return np.zeros(len(odds))
    kept = doubtful.copy()
    for lines in (cells.rows, cells.columns):
        # Where much of a line is off in one direction, the line is a giant or a dwarf.
        for alike in (doubtful & is_high, doubtful & ~is_high):
            count = lines.sum(alike)
            kept &= ~(alike & ((count > 1) & (3 * count >= lines.count))[lines.index])
        # In a short line, a typo makes the others look wrong too.
        likeliest = np.zeros(lines.length)
        np.maximum.at(likeliest, lines.index[doubtful], odds[doubtful])
        kept &= (lines.count[lines.index] > 3) | (odds == likeliest[lines.index])
    return odds * kept


def _are_near(values: Floats, others: Floats) -> Flags:
    ratios = others / values
    return (ratios > 1 / _LEAST_RATIO) & (ratios < _LEAST_RATIO)


def _scale(values: Floats, knee: Floats, peers: Grouping) -> Scores:
    """The scale with this knee on which each group of peers has a robust standard deviation of 1."""
    scores = np.arcsinh(values / knee)
    deviations = np.abs(scores - line_medians(peers, scores))
    step = 1 / np.sqrt(1 + knee**2)  # About how far the score moves when a typical value doubles.
    if_most_are_equal = 0.3 * peers.mean(np.minimum(deviations, step))[peers.index]
    least = np.maximum(if_most_are_equal, 0.05 * step)
    return Scores(knee, np.maximum(MAD_TO_SD * line_medians(peers, deviations), least))


def _better_scale(cells: Triplets, peers: Grouping) -> tuple[Scores, Floats]:
    """Logs or the values, whichever a median polish finds likelier; and that polish's residuals."""
    values = cells.values
    negative = peers.sum(values < 0)
    is_signed = np.minimum(negative, peers.count - negative) > 1 + 0.01 * peers.count
    knees = np.where(is_signed, 0.5, 1e-4)[peers.index], np.full(len(cells), 1e3)
    scales = [_scale(values, knee, peers) for knee in knees]

    def loss(option: tuple[Scores, Floats]) -> float:
        """Minus the mean log likelihood of Student-t residuals, in which a typo counts the same on either scale."""
        scale, residuals = option
        noise = quantile(np.abs(residuals), 0.75) + 0.01
        losses = np.minimum(2.5 * np.log1p((residuals / noise) ** 2 / 4), 6)
        is_wild = losses >= 6
        believed = np.where(is_wild, scale.values(scale.of(values) - residuals), values) if is_wild.any() else values
        return float(np.mean(losses + np.log(noise / scale.slope(believed))))

    logs, plain = ((scale, median_polish(cells.with_values(scale.of(values)))) for scale in scales)
    return plain if loss(plain) + _PRIOR_FOR_LOGS / len(cells) < loss(logs) else logs


def _neighbours(cells: Triplets, structure: Structure) -> Neighbours:
    """The cells at the known steps before and after each one, along each side that is a sequence."""
    indices = []
    closeness = []
    for side in SIDES:
        crossing = structure.lines(opposite(side))
        if crossing.is_sequence and crossing.steps is not None:
            lines = cells.by(side).index
            steps = crossing.steps[cells.by(opposite(side)).index]
            order = np.lexsort((steps, lines))
            usual = np.ptp(crossing.steps[crossing.fitted]) / (crossing.fitted.sum() - 1)
            for shift in (1, -1):
                found = np.empty_like(order)
                found[order] = np.roll(order, shift)
                distance = shift * (steps - steps[found])
                indices.append(found)
                closeness.append(((lines[found] == lines) & (distance > 0)) * usual / np.maximum(distance, usual))
    return Neighbours(np.array(indices, np.intp).reshape(-1, len(cells)), np.reshape(closeness, (-1, len(cells))))


def _likelihood_ratios(
    values: Floats, scale: Scores, fit: RobustFit, digit_evidence: Floats, is_alone: Flags
) -> Floats:
    """How much likelier each value is as a typo than as it stands, with the tails that suit the table best."""
    meant = np.vstack([values, values / _SLIPS])
    squares = ((scale.of(meant) - fit.mean) / fit.sd).clip(-1e9, 1e9) ** 2
    jacobians = scale.slope(meant) * np.abs(meant) / fit.sd  # Densities are of the log of the magnitude.
    priors = np.where(_SLIPS < 1, digit_evidence, 1) * _SLIP_PRIORS

    def densities(freedom: float) -> tuple[Floats, Floats]:
        peak = math.gamma((freedom + 1) / 2) / math.gamma(freedom / 2) / math.sqrt(math.pi * freedom)
        density = peak * jacobians * (1 + squares / freedom) ** (-(freedom + 1) / 2)
        return density[0] + 1e-300, (priors * density[1:]).sum(0) + _WILD_PRIOR

    def log_likelihood(pair: tuple[Floats, Floats]) -> float:
        logs = np.log(pair[0] + pair[1] / _LEAST_ODDS)
        return float(logs.sum() - logs.min())  # One value cannot vouch for itself.

    # Few values cannot show that tails are light, and nothing limits how large a line with one value may be.
    fits = [densities(freedom) for freedom in _DEGREES_OF_FREEDOM if freedom <= max(len(values) / 3, 4)]
    right, wrong = np.where(is_alone, fits[0], max(fits, key=log_likelihood))
    return np.asarray(wrong / right)


def _digit_evidence(values: Floats, peers: Grouping) -> Floats:
    """How rare the place of each value's last digit is. A point that slips left leaves 7.7 among whole marks."""
    evidence = np.ones(len(values))
    for decimals in range(-3, 4):
        shifted = values * 10.0**decimals
        needs_more = np.abs(shifted - np.rint(shifted)) > 1e-6
        rarity = peers.count / np.maximum(peers.sum(needs_more), 1)
        evidence = np.where(needs_more, np.minimum(rarity, 300)[peers.index], evidence)
    return evidence


def _outside_evidence(values: Floats, peers: Grouping, is_far: Flags, in_short_line: Flags) -> Floats:
    """For a value well beyond all that are in their places, how they crowd at that end, as ratings do.

    A short line may be a giant's, if its peers are few or widely spread. Then only those at the very end count.
    """
    evidence = np.ones(len(values))
    logs = np.log(np.abs(values))
    spread = peers.mean(np.abs(logs - peers.mean(logs)[peers.index]))[peers.index]
    for outward in (logs, -logs):
        edge = np.full(peers.length, -np.inf)
        np.maximum.at(edge, peers.index[~is_far], outward[~is_far])
        beyond = outward - edge[peers.index]
        near_end, at_end, past_end = (
            peers.sum(counted)[peers.index]
            for counted in (~is_far & (beyond > -0.2), ~is_far & (beyond == 0), beyond > 0.1)
        )
        may_be_giant = in_short_line & ((beyond < 3 * spread) | (peers.count[peers.index] < 40))
        crowd = np.where(may_be_giant, at_end, near_end) / np.maximum(past_end, 1)
        evidence *= np.where(beyond > 0.4, (crowd**2).clip(1, _MOST_CROWDING), 1)
    return evidence


def _company(values: Floats, peers: Grouping, chosen: Flags) -> Floats:
    """How many of its peers lie within half as much again of each `chosen` value, itself included."""
    places = 1000 * peers.index + np.arcsinh(1e3 * values)
    ordered = np.sort(places)
    own = places[chosen]
    return np.asarray(np.searchsorted(ordered, own + 0.4) - np.searchsorted(ordered, own - 0.4), float)
