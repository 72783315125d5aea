"""A labelled table whose cells go by position: what readers return, and writers start from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .entries import NUMBERS, Entry, Text, packed, unpacked
from .labels import unique_labels
from .limits import check_lines, check_values
from .records import Fact, Records

Place = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Source:
    """Labels are made unique on the way in. With `records`, `numbers` and `texts` are set to their pooled cells."""

    rows: list[str]
    columns: list[str]
    numbers: NDArray[Any] = field(default_factory=lambda: np.empty(0, NUMBERS))
    texts: Mapping[Place, Text] = field(default_factory=dict)
    corner: str = ""
    decimal: str = "."
    title: str = ""
    description: str = ""
    left_out_rows: tuple[int, ...] = ()  # Lines to keep out of the fit.
    left_out_columns: tuple[int, ...] = ()
    facts: tuple[Fact, ...] = ()
    records: Records | None = None
    statistic: str = "mean"  # One of STATISTICS.
    absent: str = "gaps"  # One of ABSENT_MEANINGS. It takes records, whose lines list the cells that exist.

    def __post_init__(self) -> None:
        check_lines(len(self.rows), len(self.columns))
        if self.records is not None:
            cells = self.records.cells(self.statistic)
            object.__setattr__(self, "numbers", cells.numbers)
            object.__setattr__(self, "texts", cells.texts)
        check_values(len(self.numbers) + len(self.texts))
        object.__setattr__(self, "rows", unique_labels(self.rows, "Row"))
        object.__setattr__(self, "columns", unique_labels(self.columns, "Column"))

    @classmethod
    def blank(cls, rows: int = 8, columns: int = 5) -> Self:
        """An empty table to type into."""
        return cls([""] * rows, [""] * columns)

    @classmethod
    def of(cls, rows: list[str], columns: list[str], entries: Mapping[Place, Entry], **rest: Any) -> Self:
        """From entries by their places. `rest` are the other fields."""
        texts = {place: entry for place, entry in entries.items() if isinstance(entry, Text)}
        return cls(rows, columns, packed(entries), texts, **rest)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), len(self.columns)

    def transposed(self) -> Self:
        """With rows for columns."""
        numbers = self.numbers.copy()
        numbers["row"] = self.numbers["column"]
        numbers["column"] = self.numbers["row"]
        return replace(
            self,
            rows=self.columns,
            columns=self.rows,
            numbers=numbers,
            texts={(j, i): text for (i, j), text in self.texts.items()},
            left_out_rows=self.left_out_columns,
            left_out_columns=self.left_out_rows,
            facts=tuple(fact.transposed() for fact in self.facts),
            records=self.records and self.records.transposed(),
        )

    def entries(self) -> dict[Place, Entry]:
        """Every number and text, by its place."""
        return unpacked(self.numbers) | dict(self.texts)

    def dense(self) -> NDArray[np.float64]:
        """The numbers as (rows, columns), with NaN elsewhere."""
        values = np.full(self.shape, np.nan)
        values[self.numbers["row"], self.numbers["column"]] = self.numbers["value"]
        return values


def magnitude(values: NDArray[np.float64]) -> float:
    """The mean power of ten of the values that are not zero. It is 0 if there are none."""
    return float(np.log10(np.abs(values[values != 0])).mean()) if values.any() else 0
