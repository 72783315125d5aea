"""What the page needs to draw a heatmap. It lays the figure out itself, since only it knows the room and the zoom."""

import base64
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ..bridge import formats, sheets
from .colours import Colouring, Flags, Floats, Palette, Scope

BLANK = 255  # A level travels as one byte, from 0 to 254; this is a cell without one.

TextGrid = list[list[str]]


class Texts(NamedTuple):
    """What each cell shows, and the HTML that pointing at it says."""

    shown: TextGrid
    hover: TextGrid


class Group(NamedTuple):
    """A run of lines under one heading: those that share a fact, or the columns of one layer."""

    name: str
    start: int
    end: int


@dataclass(frozen=True)
class Lines:
    """One side of a heatmap."""

    ids: Sequence[int]
    labels: Sequence[str]
    groups: Sequence[Group] = ()

    @classmethod
    def of(cls, axis: sheets.Axis, ids: Sequence[int], groups: Sequence[Group] = ()) -> "Lines":
        """The lines with these ids."""
        return cls(ids, [*map(axis.label, ids)], groups)


@dataclass(frozen=True)
class Heatmap:
    """Coloured cells, and what explains them. Arrays are (rows, columns)."""

    rows: Lines
    columns: Lines
    colouring: Colouring
    palette: Palette
    is_estimate: Flags  # The cells to mark.
    note: str = ""  # What the colours mean, where that is not plain.
    subject: str = ""  # Which layer it shows, and how.
    texts: Texts | None = None  # Without them, the page asks for those in view.
    letters: int = 0  # The length of the longest number in a cell; 0 if cells show none.
    panels: Sequence[dict[str, str]] = field(default_factory=lambda: [{}])  # The query behind each equal run of columns

    @property
    def key(self) -> str:
        """The note, and the kind of scale."""
        return (self.note + (" Colour is on a log scale." if self.colouring.is_log else "")).strip()

    def for_page(self, settings: sheets.SheetSettings) -> dict[str, Any]:
        """As static/js/heatmap/model.js reads it."""
        levels = np.nan_to_num(self.colouring.levels * (BLANK - 1), nan=BLANK).round().astype(np.uint8)
        return {
            "rows": vars(self.rows),
            "columns": vars(self.columns),
            "panels": self.panels,
            "levels": base64.b64encode(levels.tobytes()).decode(),
            "estimates": base64.b64encode(np.packbits(self.is_estimate).tobytes()).decode(),
            "palette": self.palette._asdict(),
            "ticks": sorted(self.colouring.ticks.items()),
            "texts": self.texts and self.texts._asdict(),
            "letters": self.letters,
            "title": settings.heading,
            "description": settings.description,
            "subject": self.subject,
            "key": self.key,
        }


def counted_cells(block: sheets.Block) -> Flags:
    """The cells that set the ends of a colour scale. Totals and likely typos would wash out every other cell."""
    suspects = block.estimates.suspects() if block.estimates else {}
    if not suspects:
        return block.comparable
    return block.comparable & ~block.marked(*zip(*suspects, strict=True))


def suspects_note(drawn: Iterable[tuple[sheets.Block, Floats]]) -> str:
    """For the key of these blocks and their numbers: a suspect's colour may be only that of the scale's end."""
    count = sum(int((block.comparable & ~counted_cells(block) & ~np.isnan(numbers)).sum()) for block, numbers in drawn)
    return f"The scale leaves out {formats.counted(count, 'suspect value')}." if count else ""


def estimated_cells(block: sheets.Block) -> Flags:
    """The cells whose number is an estimate."""
    return ~np.isnan(block.estimated.values)


def usual_scope(table: sheets.Table, estimates: sheets.Estimates | None) -> Scope:
    """One colour scale, unless units differ."""
    if table.cell_styles.by_row:
        return "row"
    return "column" if estimates and estimates.accuracy.mixed_units else "table"
