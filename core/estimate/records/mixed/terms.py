"""The terms of the mixed model: which coefficients a cell draws on, and with what multipliers.

A *view* describes each label of one dimension by a few weighted codes: the label itself, its group under a fact, its
place on a line or on a curve. A *term* is a product of views of different dimensions, such as sector x major. Only the
coefficients that some measured cell draws on are stored, so nothing grows with the product of the dimensions.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from ...numerics.arrays import Floats, Indices
from ..lines import find_keys

MOST_VIEWS = 5  # In one term.


class View(NamedTuple):
    """One way to describe the labels of a dimension."""

    axis: int
    kind: str  # "label", "group", "line", "curve", "level", "size" or "words"
    fact: str  # The fact that it comes from, or ""
    codes: Indices  # (labels, width)
    weights: Floats  # (labels, width)


@dataclass(frozen=True, eq=False)
class Terms:
    """Views and terms packed into flat arrays, so that a model can store them."""

    axes: Indices  # (views,)
    facts: tuple[str, ...]  # (views,)
    kinds: tuple[str, ...]  # (views,)
    layout: Indices  # (views, 4): where its codes and weights start, where they end, its width, its number of codes
    codes: Indices
    weights: Floats
    members: Indices  # (terms, MOST_VIEWS): the views of each, padded with -1
    keys: Indices  # (coefficients,): the combination of codes that each is for, sorted within its term
    starts: Indices  # (terms + 1,): each term's first coefficient

    @classmethod
    def of(cls, views: Sequence[View], terms: Sequence[Sequence[int]], cells: Indices) -> tuple[Self, Indices, Floats]:
        """The terms that `cells` (n, dimensions) draw on; and their coefficients and multipliers, both (n, slots)."""
        ends = np.cumsum([0] + [view.codes.size for view in views])
        members = np.array([[*term, *[-1] * (MOST_VIEWS - len(term))] for term in terms], np.intp)
        layout = [
            (start, end, view.codes.shape[1], view.codes.max() + 1)
            for start, end, view in zip(ends, ends[1:], views, strict=False)
        ]
        unkeyed = cls(
            axes=np.array([view.axis for view in views], np.intp),
            facts=tuple(view.fact for view in views),
            kinds=tuple(view.kind for view in views),
            layout=np.array(layout, np.intp),
            codes=np.concatenate([view.codes.ravel() for view in views]),
            weights=np.concatenate([view.weights.ravel() for view in views]),
            members=members,
            keys=np.empty(0, np.intp),
            starts=np.zeros(1, np.intp),
        )
        at_cells = unkeyed._views_at(cells)
        keys = []
        columns: list[Indices] = []
        multipliers = []
        starts = [0]
        for term in range(len(terms)):
            wanted, weights = unkeyed._product(term, at_cells, len(cells))
            distinct, places = _factorised(wanted)
            keys.append(distinct)
            columns.append((places + starts[-1]).astype(np.int32))
            multipliers.append(weights)
            starts.append(starts[-1] + len(distinct))
        keyed = replace(unkeyed, keys=np.concatenate(keys), starts=np.array(starts))
        return keyed, np.vstack(columns).T, np.vstack(multipliers).T

    def __len__(self) -> int:
        return len(self.members)

    def views_of(self, term: int) -> list[int]:
        """The views that a term multiplies."""
        return [view for view in self.members[term].tolist() if view >= 0]

    def slots(self, cells: Indices) -> list[tuple[Indices, Floats]]:
        """For each term, the coefficients that `cells` draw on and their multipliers, both (width, n).

        A coefficient that no measured cell draws on is -1.
        """
        at_cells = self._views_at(cells)
        slots = []
        for term in range(len(self)):
            wanted, weights = self._product(term, at_cells, len(cells))
            found, places = find_keys(self.keys[self.starts[term] : self.starts[term + 1]], wanted)
            columns = np.full(wanted.shape, -1)
            columns[found] = places + self.starts[term]
            slots.append((columns, weights))
        return slots

    def _views_at(self, cells: Indices) -> list[tuple[Indices, Floats]]:
        """The codes and weights (width, n) of each view."""
        found = []
        for axis, (start, end, width, _) in zip(self.axes, self.layout, strict=True):
            codes = self.codes[start:end].reshape(-1, width).T
            weights = self.weights[start:end].reshape(-1, width).T
            found.append((codes.take(cells[:, axis], 1), weights.take(cells[:, axis], 1)))
        return found

    def _product(self, term: int, at_cells: list[tuple[Indices, Floats]], count: int) -> tuple[Indices, Floats]:
        keys = np.zeros((1, count), np.intp)
        weights: Floats = np.ones((1, count))
        for view in self.views_of(term):
            codes, multipliers = at_cells[view]
            width = len(keys) * len(codes)
            keys = (keys[:, None] * self.layout[view, 3] + codes).reshape(width, count)
            weights = (weights[:, None] * multipliers).reshape(width, count)
        return keys, weights


def _factorised(keys: Indices) -> tuple[Indices, Indices]:
    """The distinct keys, and each key's place among them. Small keys need no sorting."""
    if keys.max() > 8 * keys.size:
        distinct, places = np.unique(keys, return_inverse=True)
        return distinct, places.reshape(keys.shape)
    used = np.bincount(keys.ravel()) > 0
    return np.flatnonzero(used), (used.cumsum() - 1)[keys]
