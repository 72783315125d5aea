"""The rows, or the columns, of a table."""

import hashlib
import json
import re
import secrets
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..caching import cached_property

Side = Literal["rows", "columns"]
SIDES: tuple[Side, Side] = ("rows", "columns")
NOUNS: dict[Side, str] = {"rows": "Row", "columns": "Column"}
Indices = NDArray[np.int64]

LABELS = 0  # Where an edit names a line, this id means the line of labels.
MAX_ID = 2**48  # JavaScript holds ids as exact numbers.
_GIVEN_LABEL = re.compile(r"(Row|Column) \d+")


def new_ids(count: int) -> list[int]:
    """Random, because a page also makes ids, without asking the server."""
    return [1 + secrets.randbelow(MAX_ID) for _ in range(count)]


def is_given(label: str) -> bool:
    """Whether it is one such as "Row 6", which a line has until someone names it."""
    return _GIVEN_LABEL.fullmatch(label) is not None


def locate(wanted: ArrayLike, ids: ArrayLike) -> Indices:
    """Where each wanted id is in `ids`, or -1."""
    wanted = np.asarray(wanted, np.int64)
    ids = np.asarray(ids, np.int64)
    if not len(ids):
        return np.full(wanted.shape, -1)
    first = ids.min()
    if (span := int(ids.max() - first) + 1) < wanted.size:  # A table is many times quicker than a search.
        places = np.full(span + 2, -1)
        places[ids - first + 1] = np.arange(len(ids))
        return np.asarray(places.take(wanted - (first - 1), mode="clip"))
    order = np.argsort(ids)
    nearest = order[np.searchsorted(ids[order], wanted).clip(max=len(ids) - 1)]
    return np.where(ids[nearest] == wanted, nearest, -1)


@dataclass(frozen=True)
class Axis:
    """Lines in order. A line keeps its id for life, through renaming, moving and transposing."""

    ids: tuple[int, ...]
    labels: tuple[str, ...]

    @classmethod
    def of(cls, lines: Iterable[tuple[int, str]]) -> "Axis":
        """From (id, label) pairs."""
        labels = dict(lines)
        return cls(tuple(labels), tuple(labels.values()))

    @cached_property
    def position(self) -> dict[int, int]:
        """Each line's position, by its id."""
        return {line: place for place, line in enumerate(self.ids)}

    @cached_property
    def id_array(self) -> Indices:
        """The ids, for numpy."""
        return np.array(self.ids, np.int64)

    @cached_property
    def digest(self) -> str:
        """The same for equal axes, on every server."""
        return hashlib.sha256(json.dumps([self.ids, self.labels]).encode()).hexdigest()[:12]

    @cached_property
    def unnamed(self) -> list[int]:
        """The ids of the lines that still have the label they were given."""
        return [line for line, label in self.lines() if is_given(label)]

    def label(self, line: int) -> str:
        return self.labels[self.position[line]]

    def lines(self) -> list[tuple[int, str]]:
        """The (id, label) pairs, in order."""
        return list(zip(self.ids, self.labels, strict=True))

    def __len__(self) -> int:
        return len(self.ids)

    def __contains__(self, line: int) -> bool:
        return line in self.position
