"""A caller's own labels, with their types and places, kept so that results can come back under them."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from ...estimate.numerics.arrays import Indices
from .cells import as_array, as_native
from .frames import backend_of


class Key(NamedTuple):
    """A named column of labels. They are a Series or an Index, which keeps its type, or else an array."""

    name: Hashable
    labels: Any

    @classmethod
    def of(cls, name: Hashable, labels: Any, positions: Indices | None = None) -> Self:
        """With a copy of all the labels, or of some, which the caller's later changes do not reach."""
        key = cls(name, as_native(labels) if backend_of(labels) else as_array(labels))
        return key.take(np.arange(len(labels)) if positions is None else positions)

    def take(self, positions: Indices) -> Self:
        """The labels at these positions."""
        is_polars = backend_of(self.labels) == "polars"
        return self._replace(labels=self.labels.gather(positions) if is_polars else self.labels.take(positions))


@dataclass(frozen=True, eq=False)
class Layout:
    """The labels of a table. A side has a key for each level, and none if its lines are only numbered."""

    backend: str | None
    rows: tuple[Key, ...]
    columns: tuple[Key, ...]
    places: tuple[int, ...] = ()  # Where the rows' keys stood among the frame's columns, if they did.
    index: Any = None  # pandas' own index and header, which come back exactly as they were.
    header: Any = None


def name_of(labels: Any, otherwise: Hashable = None) -> Hashable:
    """The name of a Series or an Index, if it has one."""
    name = getattr(labels, "name", None) if backend_of(labels) else None
    return otherwise if name in (None, "") else name


def index_keys(index: Any) -> tuple[Key, ...]:
    """The levels of a pandas Index."""
    return tuple(Key(name, index.get_level_values(level)) for level, name in enumerate(index.names))
