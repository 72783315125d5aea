"""What every writer takes: a table with its estimates."""

from dataclasses import dataclass
from typing import NamedTuple

from .entries import Entry, Number


class Cell(NamedTuple):
    """`value` is the entered number or the estimate. `reason` says why it is weak, or why there is none."""

    entry: Entry
    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None

    @property
    def estimated(self) -> bool:
        return self.value is not None and not isinstance(self.entry, Number)


@dataclass(frozen=True)
class Filled:
    title: str
    description: str
    corner: str
    rows: list[str]
    columns: list[str]
    cells: list[list[Cell]]
    notes: list[str]
