"""Revise a method's estimates by all that is known of the gaps: first their limits, then the equations between them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..model import Model
from ..numerics.arrays import Flags, Floats, Indices, resolution
from ..numerics.copula import shared_variance
from ..numerics.effects import rough_fit
from ..numerics.marginals import Marginals
from ..numerics.triplets import CellSet
from ..observations import Observations
from ..settings import Settings
from ..structure import Reason
from ..structure.relations import Relations
from ..structure.shapes import Order
from .chains import Chains
from .equations import Equations
from .gaps import CellValues, ConstrainedGaps, Ties, representatives
from .limits import Censored, with_bounds, within
from .mirror import copied_cells
from .statements import Runs, state_equations, state_order

# Takes the rows, columns and values of stand-ins, and gives what the method says of each when it has all the others.
SecondOpinion = Callable[[Indices, Indices, Floats], Floats]

_FREE = 300  # A gap in a total has so many times the range of its parts, so it follows them and moves none.
_WEIGHT_POWER = 0.6  # A gap's share of a shortfall goes by its range to the power of 1 and this.
_SURPRISE = 1.0  # A range grows by this much of the distance that the totals moved its estimate.
_SECOND_OPINION = 0.7
_RARE = 0.5  # Where so many ranges reach down to a bound, the result is mixed with plain raking.
_ATTEMPTS = 3
_NEAR_BOUND = 0.1  # As a share of a range.


@dataclass(frozen=True, eq=False)
class Outcome:
    """The revised gaps, and what is to be said about them."""

    gaps: ConstrainedGaps
    unmet: Indices  # (n, 2): the totals and products that contradict the rest, and so bind nothing.
    is_cut: bool  # Whether some totals had too many gaps to bind.
    determined: int  # How many gaps follow from totals.
    orders: list[Order]  # Those that are kept to.


def revise(
    model: Model,
    unlimited: Model,
    observations: Observations,
    trusted: Observations,
    relations: Relations,
    orders: list[Order],
    censored: Censored | None,
    settings: Settings,
    second_opinion: SecondOpinion | None,
) -> Outcome:
    """`unlimited` was fitted to the `trusted` values alone, and `model` to the stand-ins of `censored` too."""
    fitted = relations.to_fit(observations)
    known = observations.joined(fitted) if relations.pairing else observations
    for kept in (orders, []):  # An order is only a guess, so it yields to limits and totals that break it.
        runs = [state_order(trusted, order, unlimited.structure) for order in kept]
        revision = _Revision(model, known, relations, runs, settings)
        revision.limit(trusted, censored, unlimited)
        if revision.bind(second_opinion) or not kept:
            break
    gaps = revision.result(copied_cells(observations, fitted, trusted, relations.pairing))
    determined = int((gaps.shown.reasons == Reason.FROM_TOTAL).sum())
    return Outcome(gaps, revision.unmet, revision.is_cut, determined, kept)


class _Revision:
    """The constrained gaps while they are being worked on. Each array has one entry a gap, in row order."""

    def __init__(
        self, model: Model, known: Observations, relations: Relations, runs: list[Runs], settings: Settings
    ) -> None:
        self._structure = structure = model.structure
        self._known = known
        self._totals = relations.totals
        self._settings = settings
        self._are_whole = resolution(known.values) >= 1
        pairing = relations.pairing
        self._mirror = (
            (pairing.column_of_row, pairing.row_of_column) if pairing and pairing.is_symmetric else (None,) * 2
        )
        self._stated, self.is_cut = state_equations(known, relations, structure)
        self._runs = runs
        width = len(known.columns)
        named = [self._stated.keys, known.limited_cells.keys.astype(np.intp), *(runs.keys for runs in self._runs)]
        self._keys = np.unique(self._representatives(np.concatenate(named)))
        self._rows, self._columns = np.divmod(self._keys, width)
        self._is_total = structure.in_total(self._rows, self._columns)

        found = model.predict(self._rows, self._columns)
        self._numbers = np.array([found.values, found.low, found.high])
        self._reasons = found.reason
        self._has_range = ~np.isnan(found.low) | (model.accuracy.verdict != "too_few")
        # Without a range, a gap still needs a weight.
        guessed = found.values + np.abs(found.values) * [[-0.5], [0.5]]
        self._numbers[1:] = np.where(np.isnan(found.low), guessed, self._numbers[1:])
        self._limits = np.tile([[-np.inf], [np.inf]], len(self._keys))
        self._chains = {"rows": Chains.none(), "columns": Chains.none()}
        self._is_bound = np.zeros(len(self._keys), bool)
        self.unmet = np.empty((0, 2), np.intp)

    def limit(self, fitted: Observations, censored: Censored | None, unlimited: Model) -> None:
        """Bring each gap within its own limits, its bounds, and the known values on either side of it in an order."""
        structure = self._structure
        limited = self._places(fitted.limited_cells.keys.astype(np.intp))
        self._limits[:, limited] = fitted.limits.T
        own = self._limits
        self._limits = with_bounds(own, self._columns, structure, self._settings)
        if self._settings.lower is None:  # Profits so far do not rule out a loss.
            for total in self._totals:
                is_difference = np.isin(self._rows if total.side == "rows" else self._columns, total.differences)
                self._limits[0, is_difference] = own[0, is_difference]
        # A total may pass its parts' bounds, but it keeps their sign.
        least = 0 if structure.bounds.lower.min() >= 0 else -np.inf
        of_totals = np.array([np.maximum(own[0], np.where(own[1] >= 0, least, -np.inf)), own[1]])
        self._limits[:, self._is_total] = of_totals[:, self._is_total]
        self._has_range |= np.isfinite(own).all(0)

        if censored:
            stand_ins = limited[censored.stands_in]
            rows = self._rows[stand_ins]
            columns = self._columns[stand_ins]
            before = unlimited.predict(rows, columns)
            self._numbers[:, stand_ins] = before.values, before.low, before.high
            method = within(self._numbers[:, limited], self._limits[:, limited])
            blend = method + censored.shares * np.nan_to_num(censored.numbers - method)
            self._numbers[:, limited] = np.where(np.isnan(method).any(0), censored.numbers, blend)
            self._reasons[stand_ins] = structure.reasons(rows, columns, blank=np.zeros(len(rows), bool))
            has_no_values = (
                ~unlimited.structure.rows.fitted[self._rows] | ~unlimited.structure.columns.fitted[self._columns]
            )
            is_open = np.isinf(own).any(0) & ~self._is_total
            self._reasons[limited[(has_no_values & is_open)[limited]]] = Reason.ONLY_LIMITS
        self._numbers = within(self._numbers, self._limits)
        for runs in self._runs:
            places = self._places(runs.keys)
            self._limits[0, places] = np.maximum(self._limits[0, places], runs.limits[0])
            self._limits[1, places] = np.minimum(self._limits[1, places], runs.limits[1])
            self._chains[runs.side] = Chains(places, runs.runs)

    def bind(self, second_opinion: SecondOpinion | None) -> bool:
        """Make the estimates keep to the orders and satisfy the equations. False if an order stands in the way."""
        self._tighten()
        if (self._limits[0] > self._limits[1]).any():
            return False
        # The method has seen the neighbours already, so a range is only cut off at them, and not drawn in.
        clipped = np.clip(self._numbers, *self._limits)
        is_tie = np.abs(clipped[1:] - self._limits) < self._are_whole  # Whole numbers are often equal.
        clipped[1:] = np.where(is_tie & bool(self._runs), self._limits, clipped[1:])
        cut = within(self._numbers, self._limits)
        self._numbers = np.array(
            [
                np.where(clipped[0] == self._numbers[0], clipped[0], cut[0]),
                np.minimum(cut[1], clipped[1]),
                np.maximum(cut[2], clipped[2]),
            ]
        )
        for chains in self._chains.values():
            self._numbers = chains.sorted(self._numbers)
        stated = self._stated
        equations = Equations(
            stated.owners, self._places(stated.keys), stated.coefficients, stated.targets, stated.on_logs
        )
        self._origins = np.arange(len(equations))
        self._equations = equations
        self._shown = self._numbers
        self._widths = np.zeros(len(self._keys))
        self._groups = np.arange(len(self._keys))
        if len(equations):
            self._guess_unfitted()
            self._add_up()
            self._drop_vague()
        self._groups = self._find_groups()
        if not len(self._equations):
            self._shown = self._numbers
            return True
        return self._solve(second_opinion) and not (self._runs and len(self.unmet))

    def result(self, copied: CellValues) -> ConstrainedGaps:
        """The gaps as a model holds them."""
        shown = _without_float_noise(self._shown)
        shown[1:, ~self._has_range] = np.nan
        drawn = np.where(self._has_range & ~self._is_total, self._numbers, self._numbers[0])
        if not len(self._equations):
            drawn = shown
        return ConstrainedGaps(
            shown=CellValues(CellSet.of(self._rows, self._columns, self._known.shape), shown, self._reasons),
            marginals=Marginals.of(drawn, *self._limits),
            is_bound=self._is_bound,
            ties=self._ties(self._equations, 1),
            copied=copied,
            column_of_row=self._mirror[0],
            row_of_column=self._mirror[1],
        )

    def _representatives(self, keys: Indices) -> Indices:
        width = len(self._known.columns)
        rows, columns, _ = representatives(self._mirror[0], self._mirror[1], *np.divmod(keys, width))
        return rows * width + columns

    def _places(self, keys: Indices) -> Indices:
        return np.searchsorted(self._keys, self._representatives(keys))

    def _tighten(self) -> None:
        for chains in (*self._chains.values(), *self._chains.values()):
            self._limits = chains.tightened(self._limits)

    def _ties(self, equations: Equations, power: float) -> Ties:
        gains = (self._widths / (self._widths.max(initial=0) + 1e-300)) ** power
        return Ties(equations, self._chains["columns"], self._chains["rows"], self._groups, self._widths, gains)

    def _keep_terms(self, kept: Flags) -> None:
        self._equations, left = self._equations.with_terms(kept)
        self._origins = self._origins[left]

    def _guess_unfitted(self) -> None:
        """A part that the method could not estimate, in a line that has a total, gets its usual share of that."""
        stated = self._stated
        equations = self._equations
        blank = np.isnan(self._numbers[0]) & ~self._is_total
        if not blank.any():
            return
        cells = self._known.triplets()
        is_seen = (cells.rows.count[self._rows] > 0) & (cells.columns.count[self._columns] > 0)
        under_known_total = np.zeros(len(blank), bool)
        under_known_total[equations.gaps[(equations.terms.sum(stated.is_head) == 0)[equations.owners]]] = True
        wanted = blank & (under_known_total | (is_seen & bool(self._structure.totals_include_gaps)))
        rows, slopes, offsets, misfit = rough_fit(cells, rounds=30)
        values = rows[self._rows] * slopes[self._columns] + offsets[self._columns]
        half_widths = np.abs(values) * np.where(is_seen, 3 * misfit + 0.15, 1)
        guesses = np.array([values, values - half_widths, values + half_widths])
        self._numbers[:, wanted] = within(guesses, self._limits)[:, wanted]
        self._reasons[wanted] = Reason.ONLY_TOTAL

    def _add_up(self) -> None:
        """Start each gap in a total at the sum of its parts, the innermost first. Blank parts count for nothing."""
        stated = self._stated
        equations = self._equations
        terms = equations.terms
        gaps = equations.gaps
        numbers = self._numbers
        self._widths = np.nan_to_num(numbers[2] - numbers[1])
        has_known_part = stated.counts > 0
        while True:
            is_blank = np.isnan(numbers[0, gaps])
            is_part = ~stated.is_head & ~is_blank
            is_ready = terms.sum(is_blank & ~stated.is_head & self._is_total[gaps]) == 0
            is_ready &= has_known_part | (terms.sum(is_part) > 0) | (terms.count == 1) & (equations.targets != 0)
            heads = np.flatnonzero(stated.is_head & is_blank & is_ready[equations.owners])
            if not len(heads):
                break
            owners = equations.owners[heads]
            weights = -equations.coefficients[heads]
            values = (terms.sum(np.where(is_part, numbers[0, gaps], 0)) - equations.targets)[owners] / weights
            own_widths = self._widths / np.where(self._is_total, _FREE, 1)
            widths = terms.sum(own_widths[gaps] * is_part)[owners] / weights + 1e-9 * np.abs(values)
            sums = np.array([values, values - widths / 2, values + widths / 2])
            numbers[:, gaps[heads]] = within(sums, self._limits[:, gaps[heads]])
            self._widths[gaps[heads]] = _FREE * widths
            self._reasons[gaps[heads]] = Reason.NONE
        is_blank = np.isnan(numbers[0, gaps])
        is_void = terms.sum(is_blank & (self._is_total[gaps] | stated.is_product[equations.owners])) > 0
        self._keep_terms(~is_blank & ~is_void[equations.owners])
        # A gap that the method is sure of must still be able to move, if its total says so.
        scale = np.abs(np.nan_to_num(numbers[0]))
        self._widths = np.maximum(self._widths, 1e-6 * scale + 1e-9 * scale.mean() + 1e-100)

    def _drop_vague(self) -> None:
        """A total that the estimates meet adds nothing, if it is rounded more coarsely than their own ranges."""
        equations = self._equations
        values = self._numbers[0]
        slack = self._stated.slack[self._origins]
        widths = np.sqrt(equations.sum((equations.term_values(values)[1] * self._widths[equations.gaps]) ** 2))
        has_total = equations.terms.sum(self._is_total[equations.gaps]) > 0
        is_vague = (2 * slack > widths) & (np.abs(equations.shortfalls(values)[0]) <= slack) & ~has_total
        self._keep_terms(~is_vague[equations.owners])

    def _find_groups(self) -> Indices:
        """Number the gaps so that those which an equation or a run ties together have one number."""
        equations = self._equations
        links = [(equations.gaps, equations.gaps[equations.terms.starts[equations.owners]])]
        if not len(equations) and sum(len(chains.gaps) > 0 for chains in self._chains.values()) < 2:
            groups = np.arange(len(self._keys))
            for chains in self._chains.values():
                groups[chains.gaps] = chains.gaps[np.searchsorted(chains.runs, chains.runs)]
            return groups
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import connected_components

        links += [(each.gaps, each.gaps[np.searchsorted(each.runs, each.runs)]) for each in self._chains.values()]
        ends = np.hstack(links)
        graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(len(self._keys),) * 2)
        return np.asarray(connected_components(graph, directed=False)[1], np.intp)

    def _solve(self, second_opinion: SecondOpinion | None) -> bool:
        """Move the estimates onto the equations, and set their ranges. False if they then break an order."""
        stated = self._stated
        start = self._numbers[0].copy()
        # Where ranges reach down to a bound, as among rare counts, their widths say little, and plain raking is best.
        touches = self._numbers[1] <= self._limits[0]
        self._power = _WEIGHT_POWER * (1 - touches.mean()) ** 2
        values, sources = self._agreeing(start, 1e-4 if second_opinion else 1e-11)
        if not len(self._equations):
            self._shown = self._numbers
            return True
        equations = self._equations
        is_free = self._is_total & (sources < 0)
        is_binding = (equations.terms.sum(is_free[equations.gaps]) == 0) & ~stated.is_product[self._origins]
        self._is_bound[equations.gaps[is_binding[equations.owners]]] = True
        if second_opinion:
            is_fitted = self._structure.rows.fitted[self._rows] & self._structure.columns.fitted[self._columns]
            is_loose = self._is_bound & is_fitted & (sources < 0)
            start = start.copy()
            if is_loose.any():
                told = is_fitted & (self._is_bound | (sources >= 0))
                opinions = np.zeros(len(start))
                # Counts that are all but 0 would stretch a scale of logs.
                stand_ins = np.round(values[told]) if self._are_whole else values[told]
                opinions[told] = second_opinion(self._rows[told], self._columns[told], stand_ins)
                start += is_loose * _SECOND_OPINION * (np.clip(opinions, *self._limits) - start)
            values, sources = self._agreeing(start, 1e-11)
            equations = self._equations

        rarity = touches[self._is_bound].mean() if self._is_bound.any() else 0
        if rarity > _RARE:
            values, sources = self._agreeing(values + rarity * (self._in_proportion(values) - values), 1e-11)
            equations = self._equations

        is_fixed = sources >= 0
        limits = self._limits
        self._limits = np.where(is_fixed, values, limits)
        self._tighten()
        if (self._limits[0] > self._limits[1]).any():
            return False
        self._equations = equations = equations.met_by(values)
        is_ordered = True
        if self._runs:
            settled, failed = self._ties(equations, self._power).settle(values[None], *self._limits)
            values = settled[0]
            is_ordered = not failed.any()
        self._set_ranges(values, values - start, sources, limits, touches)
        return is_ordered

    def _in_proportion(self, values: Floats) -> Floats:
        """`values`, with the method's estimates scaled to the totals wherever those are plain sums of amounts."""
        equations = self._equations
        is_plain = (equations.coefficients == 1) & ((self._limits[0] >= 0) & ~self._is_total)[equations.gaps]
        sums, _ = equations.with_terms(((equations.terms.sum(~is_plain) == 0) & ~equations.on_logs)[equations.owners])
        values = values.copy()
        values[sums.gaps] = self._numbers[0, sums.gaps]
        return np.asarray(np.clip(sums.scaled(values), *self._limits))

    def _set_ranges(self, values: Floats, moves: Floats, sources: Indices, limits: Floats, touches: Flags) -> None:
        """`limits` are those from before any gap was determined, and `touches` marks the ranges that reached them."""
        stated = self._stated
        equations = self._equations
        is_fixed = sources >= 0
        half_widths = np.hypot(self._numbers[1:] - self._numbers[0], _SURPRISE * moves)
        half_widths = np.minimum(half_widths, np.abs(self._limits - values))
        self._numbers = np.array([values, values - half_widths[0], values + half_widths[1]])
        half_widths = np.where(is_fixed, 0, np.where(self._is_total, self._widths, half_widths))
        has_bound_part = equations.terms.sum(self._is_bound[equations.gaps]) > 0
        shared = shared_variance(stated.counts[self._origins]) * ~has_bound_part * ~equations.on_logs
        slack = stated.slack[self._origins]
        half_widths = equations.narrow(values, half_widths, slack, shared)

        # Whole numbers are a step apart, and a bound that a range all but reaches may be the very value.
        half_widths = np.hypot(half_widths, self._are_whole / 2)
        room = np.abs(limits - values)
        half_widths = np.where(touches & (room < half_widths + _NEAR_BOUND * half_widths.sum(0)), room, half_widths)
        half_widths[:, is_fixed] = 0
        # What an equation determines is as exact as the equation.
        is_source = sources[equations.gaps] == equations.owners
        slopes = np.abs(equations.term_values(values)[1])
        half_widths[:, equations.gaps[is_source]] = (slack[equations.owners] / slopes)[is_source]
        is_product = stated.is_product[self._origins][sources[is_fixed]]
        self._reasons[is_fixed] = np.where(is_product, Reason.FROM_PRODUCT, Reason.FROM_TOTAL)
        self._reasons[is_fixed & self._is_total] = Reason.FROM_PARTS
        self._has_range |= is_fixed
        self._shown = np.clip([values, values - half_widths[0], values + half_widths[1]], *limits)

    def _agreeing(self, start: Floats, tolerance: float) -> tuple[Floats, Indices]:
        """Values that satisfy the equations, and the equation that determines each, or -1.

        Equations that cannot hold are dropped: first those that fail alone, then the most surprising of each group
        that fails, and at last all of such a group.
        """
        for attempt in range(_ATTEMPTS + 2):
            equations = self._equations
            allowed = self._stated.tolerance[self._origins]
            lower, upper = self._limits
            if attempt == 0:
                ends = np.sort([equations.term_values(end)[0] for end in self._limits], 0)
                least, most = equations.sum(ends)
                dropped = (equations.targets < least - allowed) | (equations.targets > most + allowed)
            else:
                values, sources = equations.determine(start, lower, upper)
                is_fixed = sources >= 0
                ties = self._ties(equations, self._power)
                limits = np.where(is_fixed, values, lower), np.where(is_fixed, values, upper)
                values = equations.rake(values[None], limits, ties.widths, ties.gains, ties.groups, tolerance)[0]
                shortfalls, sizes = equations.shortfalls(values)
                fails = ~(np.abs(shortfalls) <= allowed + max(tolerance, 1e-8) * sizes)
                if not fails.any():
                    return values, sources
                dropped = self._to_blame(start, fails, all_of_group=attempt > _ATTEMPTS)
            heads = self._stated.heads[self._origins[dropped]]
            self.unmet = np.vstack([self.unmet, np.column_stack(np.divmod(heads, len(self._known.columns)))])
            self._keep_terms(~dropped[equations.owners])
        return self._agreeing(start, tolerance)

    def _to_blame(self, start: Floats, fails: Flags, all_of_group: bool) -> Flags:
        equations = self._equations
        groups = self._groups[equations.gaps[equations.terms.starts[:-1]]]
        in_failed_group = np.isin(groups, groups[fails])
        if all_of_group:
            return in_failed_group
        spread = equations.sum(np.abs(equations.term_values(start)[1]) * self._widths[equations.gaps])
        surprise = np.abs(equations.shortfalls(start)[0]) / spread
        worst = np.zeros(len(self._keys))
        np.maximum.at(worst, groups, surprise)
        return np.asarray(in_failed_group & (surprise == worst[groups]))


def _without_float_noise(numbers: Floats) -> Floats:
    """A gap that other cells determine has a range of no width, so 20.99999999999999 would miss the true 21."""
    values, low, high = numbers
    noisy = (low == high) & (values % 1 != 0)
    cleaned = numbers.copy()
    cleaned[:, noisy] = [float(f"{value:.14g}") for value in values[noisy]]
    return cleaned
