"""Equations between gaps, and how values are moved to satisfy them.

An equation says that a weighted sum of some gaps, or of their logs, equals a target. Values reach it by generalised
raking (Deville and Särndal 1992, "Calibration estimators in survey sampling"): each gap takes a share of the shortfall
by its weight, and loses weight as it nears a limit. One step is a weighted projection, found by conjugate gradients.
"""

from dataclasses import dataclass, replace

import numpy as np

from ...caching import cached_property
from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.triplets import Grouping

EXACT = 1e-11  # As a share of an equation's terms.
_MOST_STEPS = 60
_MOST_ITERATIONS = 100
_RIDGE = 1e-9  # The totals of the rows and those of the columns say one thing twice.
_LIFT = 0.01  # As a share of its range, how far a gap starts from a limit.
_ROOM = 5  # A gap has its full weight while its nearer limit is a fifth of its range away.
_MOST_OF_ROOM = 0.95  # What one step may use.
_MOST_GROWTH = 3  # A gap leaves a limit in several steps, for its weight grows as it does.
_SCALING_ROUNDS = 40
_MESSAGE_ROUNDS = 4


@dataclass(frozen=True, eq=False)
class Equations:
    """Term k is `coefficients[k]` times gap `gaps[k]`, in equation `owners[k]`. Each equation has a term."""

    owners: Indices  # (terms,), rising
    gaps: Indices
    coefficients: Floats
    targets: Floats  # (equations,)
    on_logs: Flags

    def __len__(self) -> int:
        return len(self.targets)

    @cached_property
    def terms(self) -> Grouping:
        """The terms grouped by equation."""
        return Grouping(self.owners, len(self))

    def sum(self, by_term: Floats) -> Floats:
        """(..., equations), from (..., terms)."""
        return np.add.reduceat(by_term, self.terms.starts[:-1], -1) if len(self) else by_term

    def with_terms(self, kept: Flags) -> tuple["Equations", Flags]:
        """Some of the terms; and which equations are left with any."""
        left = self.terms.sum(kept) > 0
        owners = (left.cumsum() - 1)[self.owners[kept]]
        return Equations(owners, self.gaps[kept], self.coefficients[kept], self.targets[left], self.on_logs[left]), left

    def term_values(self, values: Floats) -> tuple[Floats, Floats]:
        """The terms (..., terms) at `values` (..., gaps), and how fast each changes with its gap."""
        values = values.take(self.gaps, -1)
        if not self.on_logs.any():
            return self.coefficients * values, self.coefficients
        is_log = self.on_logs[self.owners]
        positive = np.maximum(values, 1e-150)
        slopes = self.coefficients / np.where(is_log, positive, 1)
        return self.coefficients * np.where(is_log, np.log(positive), values), slopes

    def shortfalls(self, values: Floats) -> tuple[Floats, Floats]:
        """What each equation lacks at `values` (..., gaps), and the size of its terms. Each is (..., equations)."""
        terms, _ = self.term_values(values)
        return self.targets - self.sum(terms), self.sum(np.abs(terms)) + np.abs(self.targets) + self.on_logs

    def met_by(self, values: Floats) -> "Equations":
        """The same, with the targets that `values` (gaps,) reach."""
        return replace(self, targets=self.sum(self.term_values(values)[0]))

    def determine(self, values: Floats, lower: Floats, upper: Floats) -> tuple[Floats, Indices]:
        """Work out the gaps that stand alone in an equation, then those that this leaves alone, and so on.

        Gives the values (gaps,), and for each gap the equation that determines it, or -1.
        """
        values = values.copy()
        source = np.full(len(values), -1)
        is_log = self.on_logs[self.owners]
        while True:
            is_open = ((source < 0) & (lower < upper))[self.gaps]
            terms, _ = self.term_values(values)
            remainders = self.targets - self.terms.sum(np.where(is_open, 0, terms))
            ends = self.coefficients * np.where(self.coefficients > 0, lower[self.gaps], upper[self.gaps])
            least = self.terms.sum(np.where(is_open, np.where(is_log, -np.inf, ends), 0))
            is_alone = is_open & (self.terms.sum(is_open) == 1)[self.owners]
            # Parts that add up to the least that they can, such as 0, are all at their limits.
            is_squeezed = is_open & (remainders <= least)[self.owners]
            chosen = np.flatnonzero(is_alone | is_squeezed)
            if not len(chosen):
                return values, source
            solved = np.where(is_alone, remainders[self.owners], ends)[chosen] / self.coefficients[chosen]
            solved[is_log[chosen]] = np.exp(solved[is_log[chosen]].clip(-300, 300))
            gaps = self.gaps[chosen]
            values[gaps] = np.clip(solved, lower[gaps], upper[gaps]) + 0.0
            source[gaps] = self.owners[chosen]

    def scaled(self, values: Floats) -> Floats:
        """`values` (gaps,), none negative, brought near the targets of plain sums by iterative proportional fitting."""
        by_gap = Grouping(self.gaps, len(values))
        values = np.where(by_gap.count > 0, np.maximum(values, 1e-9 * self.targets.max(initial=0) + 1e-150), values)
        log_targets = np.log(np.maximum(self.targets, 1e-150))
        for _ in range(_SCALING_ROUNDS):
            log_ratios = log_targets - np.log(self.sum(values[self.gaps]) + 1e-300)
            values = values * np.exp(by_gap.mean(log_ratios[self.owners]))
        return values

    def narrow(self, values: Floats, half_widths: Floats, slack: Floats, shared: Floats) -> Floats:
        """The gaps' distances (2, gaps) down and up to the ends of their ranges, once the equations hold.

        A gap can rise only as far as the rest of an equation can fall. This is Gaussian belief propagation, with a
        variance for each direction. `shared` (equations,) is the share of variance that the rest have in common.
        """
        slopes = self.term_values(values)[1]
        unit = (np.abs(slopes) * half_widths.sum(0)[self.gaps]).max(initial=0) + slack.max(initial=0) + 1e-300
        by_gap = Grouping(self.gaps, len(values))
        prior = 1 / np.maximum(half_widths[:, self.gaps] * np.abs(slopes) / unit, 1e-30) ** 2
        prior = np.where(slopes > 0, prior, prior[::-1])  # The precision of each term, down and up.
        gained = np.zeros(prior.shape)  # What a term's gap learns from its other equations, relative to its prior.
        common = shared[self.owners]
        for _ in range(_MESSAGE_ROUNDS):
            variances = 1 / (prior * (1 + gained))
            sds = np.sqrt(variances)
            independent = np.maximum(self.sum(variances)[:, self.owners] - variances, 0)
            together = (self.sum(sds)[:, self.owners] - sds) ** 2
            rest = (1 - common) * independent + common * together + (slack[self.owners] / unit) ** 2
            gains = 1 / np.maximum(rest[::-1] * prior, 1e-12)
            gains = np.where(slopes > 0, gains, gains[::-1])
            in_all = np.array([by_gap.sum(direction) for direction in gains])
            gained = np.maximum(in_all[:, self.gaps] - gains, 0)
            gained = np.where(slopes > 0, gained, gained[::-1])
        return np.asarray(half_widths / np.sqrt(1 + in_all))

    def rake(
        self,
        values: Floats,
        limits: tuple[Floats, Floats],
        widths: Floats,
        gains: Floats,
        groups: Indices,
        tolerance: float = EXACT,
    ) -> Floats:
        """Move each row of `values` (n, gaps) until the equations hold, or until they can come no nearer.

        A gap's weight is the width of its range times its gain. No equation joins two `groups` (gaps,), and each group
        in each row is solved as if it were alone.
        """
        if not len(self):
            return values
        system = _System(self, groups)
        lower, upper = (np.broadcast_to(limit, values.shape) for limit in limits)
        # A gap that starts on a limit would have no weight, in case it has to move.
        shortfalls, sizes = self.shortfalls(values)
        must_move = system.to_gaps(system.by_group(np.abs(shortfalls) / (sizes + 1e-300)) > tolerance)
        margin = np.minimum(_LIFT * widths, (upper - lower) / 4) * must_move
        values = np.clip(values, lower + margin, upper - margin)
        unsettled = np.arange(len(values))
        previous = np.full((len(values), system.group_count), np.inf)
        for _ in range(_MOST_STEPS):
            shortfalls, sizes = self.shortfalls(values[unsettled])
            misfits = system.by_group(np.abs(shortfalls) / (sizes + 1e-300))
            # Equations that contradict each other, if only by rounding, leave a misfit that no step changes.
            is_open = (misfits > tolerance) & (np.abs(misfits - previous[unsettled]) > 1e-4 * misfits)
            previous[unsettled] = np.where(is_open, misfits, np.where(misfits > 0, misfits, 1))
            going = is_open.any(1)
            unsettled = unsettled[going]
            if not len(unsettled):
                break
            current = values[unsettled]
            down = current - lower[unsettled]
            up = upper[unsettled] - current
            weights = np.minimum(widths, _ROOM * np.minimum(down, up)) * gains
            step = system.project(self.term_values(current)[1], weights, (shortfalls * system.spread(is_open))[going])
            step = np.clip(step, -_MOST_GROWTH * up, _MOST_GROWTH * down)
            values[unsettled] = current + np.clip(step, -_MOST_OF_ROOM * down, _MOST_OF_ROOM * up)
        return values


class _System:
    """The equations as a sparse matrix, which multiplies many vectors at once."""

    def __init__(self, equations: Equations, groups: Indices) -> None:
        self._equations = equations
        # A gap is in few equations. Summing its first terms, then its second, is far quicker than summing short runs.
        by_gap = Grouping(equations.gaps, len(groups))
        ranks = np.arange(by_gap.count.max())[:, None]
        self._has_term = ranks < by_gap.count  # (most terms, gaps)
        self._terms = by_gap.order[np.where(self._has_term, by_gap.starts[:-1] + ranks, 0)]
        self._owners = equations.owners[self._terms]
        found, of_equation = np.unique(groups[equations.gaps[equations.terms.starts[:-1]]], return_inverse=True)
        self.group_count = len(found)
        self._by_group = Grouping(of_equation, len(found))

    def by_group(self, by_equation: Floats) -> Floats:
        """(n, groups): the sums of (n, equations)."""
        return np.add.reduceat(by_equation.take(self._by_group.order, 1), self._by_group.starts[:-1], 1)

    def spread(self, by_group: Floats | Flags) -> Floats:
        """(n, equations), from (n, groups)."""
        return np.asarray(by_group.take(self._by_group.index, 1))

    def to_gaps(self, by_group: Flags) -> Flags:
        """(n, gaps), from (n, groups). A gap that is in no equation is False."""
        flags = np.zeros((len(by_group), self._terms.shape[1]), bool)
        flags[:, self._equations.gaps] = by_group[:, self._by_group.index[self._equations.owners]]
        return flags

    def project(self, slopes: Floats, weights: Floats, shortfalls: Floats) -> Floats:
        """(n, gaps): the least weighted step that makes up the shortfalls, to within a hundredth."""
        equations = self._equations
        slopes_by_gap = slopes[..., self._terms] * self._has_term
        weighted_slopes = slopes * weights.take(equations.gaps, 1)
        diagonal = equations.sum(weighted_slopes * slopes)
        inverse = np.divide(1, diagonal, out=np.zeros(diagonal.shape), where=diagonal > 1e-290)

        def pulls(multipliers: Floats) -> Floats:
            return np.asarray(np.einsum("...kg,...kg->...g", multipliers.take(self._owners, 1), slopes_by_gap))

        multipliers = np.zeros(shortfalls.shape)
        residuals = shortfalls.copy()
        direction = residuals * inverse
        norm = self.by_group(residuals * direction)
        enough = 1e-4 * norm
        for _ in range(_MOST_ITERATIONS):
            is_open = norm > enough
            if not is_open.any():
                break
            image = equations.sum(weighted_slopes * pulls(direction).take(equations.gaps, 1))
            image += _RIDGE * diagonal * direction
            length = self.spread(_ratio(norm, self.by_group(direction * image), is_open))
            multipliers += length * direction
            residuals -= length * image
            scaled = residuals * inverse
            following = self.by_group(residuals * scaled)
            direction = scaled + self.spread(_ratio(following, norm, is_open)) * direction
            norm = following
        return pulls(multipliers) * weights


def _ratio(above: Floats, below: Floats, wanted: Flags) -> Floats:
    return np.divide(above, below, out=np.zeros(above.shape), where=wanted & (below > 0))
