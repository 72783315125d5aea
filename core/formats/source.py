"""What every reader returns: a labelled table that is not yet a sheet."""

from dataclasses import dataclass, field
from typing import Self

from .entries import Entry
from .labels import unique_labels
from .limits import check_lines


@dataclass(frozen=True)
class Source:
    rows: list[str]
    columns: list[str]
    entries: dict[tuple[int, int], Entry] = field(default_factory=dict)  # by position; gaps are absent
    corner: str = ""
    decimal: str = "."
    title: str = ""
    description: str = ""

    def __post_init__(self) -> None:
        check_lines(len(self.rows), len(self.columns))
        object.__setattr__(self, "rows", unique_labels(self.rows, "Row"))
        object.__setattr__(self, "columns", unique_labels(self.columns, "Column"))

    @classmethod
    def blank(cls, rows: int = 8, columns: int = 5) -> Self:
        return cls([""] * rows, [""] * columns)
