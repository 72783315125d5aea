"""The labels that a caller gives, as positions."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, count
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..estimate.arrays import Indices

LABELS_AT_ONCE = 65_536


class Axis:
    """Distinct labels in sorted order, which makes a fit independent of the order they came in."""

    def __init__(self, name: str, labels: Iterable[Hashable]) -> None:
        self.name = name
        self.labels = sorted(dict.fromkeys(labels), key=lambda label: (str(label), type(label).__name__))
        self.texts = tuple(map(str, self.labels))
        self._index = {label: index for index, label in enumerate(self.labels)}

    @classmethod
    def of_cells(cls, name: str, labels: NDArray[Any]) -> tuple[Self, Indices]:
        """The axis of a label for each cell, and each cell's position on it."""
        if labels.dtype.kind == "i" and len(labels) and labels.min() >= 0 and labels.max() < len(labels):
            # Small numbers index a table directly, which is ten times quicker than hashing them.
            position = np.bincount(labels)
            numbers = np.flatnonzero(position).tolist()
            axis = cls(name, numbers)
            position[numbers] = axis.find(numbers)
            return axis, position[labels]
        seen: dict[Hashable, int] = defaultdict(count().__next__)
        arrival = np.fromiter(map(seen.__getitem__, each(labels)), np.intp, len(labels))
        axis = cls(name, seen)
        return axis, axis.find(seen)[arrival]

    def find(self, labels: Iterable[Hashable]) -> Indices:
        try:
            return np.fromiter(map(self._index.__getitem__, labels), np.intp)
        except KeyError as error:
            raise InputError(f"There is no {self.name} labelled {error.args[0]!r}.") from None


def flat(labels: ArrayLike) -> NDArray[Any]:
    """One label or many, as one dimension. Arrays of numbers or text stay packed; a list keeps each label's type."""
    dtype = getattr(labels, "dtype", None)
    return np.asarray(labels, None if isinstance(dtype, np.dtype) and dtype.kind in "iufU" else object).ravel()


def each(labels: NDArray[Any]) -> Iterator[Hashable]:
    """As Python objects, a batch at a time: millions at once would take gigabytes."""
    batches = (labels[start : start + LABELS_AT_ONCE] for start in range(0, len(labels), LABELS_AT_ONCE))
    return chain.from_iterable(batch.tolist() for batch in batches)
