"""Cells, rows or columns in order, with each one's chance of being first."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Flags, Floats, Indices
from ..numerics.triplets import Side, Triplets, opposite
from .effects import Effects

DRAWS = 2_000
Z_90 = 1.645  # Standard deviations to either end of a 90% range.
_SURE = 0.9
_MOST_DRAWN = 250  # Those whose ranges reach furthest. The others are given no chance.


@dataclass(frozen=True, eq=False)
class Ranking:
    """Every array has one entry a place, the first place first."""

    index: Indices  # Of the row or column in that place.
    values: Floats
    low: Floats  # The 90% range; NaN with too few values to give one.
    high: Floats
    estimated: Flags
    chance: Floats  # Of being first, with the entered values as they stand. NaN without ranges.
    is_close: Flags  # Behind the first by less than single cells typically stray from the table's patterns.

    @classmethod
    def of(cls, index: Indices, numbers: Floats, estimated: Flags, lowest_first: bool = False) -> "Ranking":
        """From value, low and high (3, entries) in any order. Blanks are dropped, and no chance is worked out yet."""
        values, low, high = numbers
        order = np.argsort(values if lowest_first else -values, kind="stable")
        unranked = cls(index, values, low, high, estimated, np.full(len(index), np.nan), np.zeros(len(index), bool))
        return unranked.at(order[~np.isnan(values[order])])

    @property
    def contenders(self) -> Flags:
        """The first, those close behind it, and the fewest that together have a 90% chance."""
        likeliest = np.argsort(-self.chance, kind="stable")
        is_needed = np.empty(len(self.index), bool)
        is_needed[likeliest] = ~(np.cumsum(self.chance[likeliest]) - self.chance[likeliest] >= _SURE)
        is_needed[:1] = True
        return is_needed | self.is_close

    @property
    def tied(self) -> int:
        """How many cannot be told apart for first place: 1 is a clear leader."""
        return int(self.contenders.sum())

    def at(self, places: Indices | slice) -> "Ranking":
        """Some of the places, in the order given."""
        return Ranking(*(array[places] for array in vars(self).values()))

    def in_reach(self, lowest_first: bool) -> Indices:
        """The places that are worth drawing: those whose ranges reach furthest toward first place."""
        reach = 2 * self.low - self.values if lowest_first else self.values - 2 * self.high
        return np.sort(np.argsort(reach, kind="stable")[:_MOST_DRAWN])

    def with_chances(self, draw: Callable[[Indices], Floats], lowest_first: bool, noise: float = 0) -> "Ranking":
        """`draw` gives joint draws (n, places) of some places."""
        if not len(self.index) or np.isnan(self.low).any():
            return self
        places = self.in_reach(lowest_first)
        chance = np.zeros(len(self.index))
        chance[places] = wins(draw(places), lowest_first).mean(0)
        return replace(self, chance=chance, is_close=np.abs(self.values - self.values[0]) <= noise)


def wins(drawn: Floats, lowest_first: bool) -> Floats:
    """(n, entries): 1 for the first of each draw. Equals share it."""
    is_first = drawn == (drawn.min(1, keepdims=True) if lowest_first else drawn.max(1, keepdims=True))
    return np.asarray(is_first / is_first.sum(1, keepdims=True).clip(1))


def rank_effects(
    cells: Triplets, effects: Effects, standard_errors: Floats, side: Side, among: Flags | None, lowest_first: bool
) -> Ranking:
    """Each row by its value in a typical column, or each column by its value in a typical row.

    Lines that have units of their own cannot be compared, and those that cross them are given in standard deviations.
    """
    count = cells.by(side).count
    lines = np.flatnonzero((count > 0) & (effects.units != side) & (True if among is None else among))
    scores = effects.of(side)[lines] + np.array([[0], [-Z_90], [Z_90]]) * standard_errors[lines]
    numbers = scores if effects.units == opposite(side) else effects.to_values(effects.level + scores, 0, 0)
    ranking = Ranking.of(lines, numbers, np.zeros(len(lines), bool), lowest_first)

    def draw(places: Indices) -> Floats:
        drawn = ranking.index[places]
        normal = np.random.default_rng(0).standard_normal((DRAWS, len(drawn)))
        return np.asarray(effects.of(side)[drawn] + standard_errors[drawn] * normal)

    return ranking.with_chances(draw, lowest_first)
