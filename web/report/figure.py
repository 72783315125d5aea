"""The heatmap in print, as SVG in parts of a page each. Plotly would need a script of megabytes, and a browser."""

import math
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..charts.heatmap import Heatmap
from ..parts.grid import letters
from .table import PAGE_PIXELS, PrintedCell, runs

_HEIGHT = 730  # What the first page has left under its heading.
_LETTER = 4.5  # At the labels' size.
_LINE = 9
_LEAST_WIDTH = 12
_ROW_LETTERS = 54
_COLUMN_LETTERS = 56
_SHADES = 64
_SLANT = math.sqrt(0.5)


class Label(NamedTuple):
    """Lines of text, and where the first is anchored."""

    x: float
    y: float
    lines: list[str]


class Shade(NamedTuple):
    """The cells of one colour. Colours are CSS, for both themes."""

    fill: str
    ink: str
    cells: str  # An SVG path,
    dots: str  # and one through the middles of the estimates.
    numbers: list[Label]


class Figure(NamedTuple):
    """Some rows and columns, with their labels."""

    height: int
    rows: list[Label]
    columns: list[Label]
    is_slanted: bool
    shades: list[Shade]


class _Frame(NamedTuple):
    left: float
    top: float
    width: float  # Of a cell
    height: float


def figures(heatmap: Heatmap, cells: list[list[PrintedCell]]) -> list[Figure]:
    """Every line is labelled, in as many parts as that takes."""
    rows = [_wrapped(label, _ROW_LETTERS, 2) for label in heatmap.rows.labels]
    left = _LETTER * _longest(rows) + 10
    flat_room = int(((PAGE_PIXELS - left) / len(heatmap.columns.labels) - 4) / _LETTER)
    columns = [_wrapped(label, max(flat_room, 1), 99) for label in heatmap.columns.labels]
    longest_word = _longest([label.split() for label in heatmap.columns.labels])
    is_slanted = longest_word > flat_room or max(map(len, columns)) > 4
    top = _LINE * max(map(len, columns)) + 8.0
    if is_slanted:
        columns = [_wrapped(label, _COLUMN_LETTERS, 1) for label in heatmap.columns.labels]
        top = _SLANT * _LETTER * _longest(columns) + 16
        left = max(left, top - 16)

    across = runs(len(columns), int((PAGE_PIXELS - left) / _LEAST_WIDTH))
    least = _LINE * max(map(len, rows)) + 1.5
    down = runs(len(rows), int((_HEIGHT - top) / least))
    width = min((PAGE_PIXELS - left) / len(across[0]), 130)
    frame = _Frame(left, top, width, min(max((_HEIGHT - 200 - top) / len(down[0]), least), 28))
    texts = _numbers(heatmap, cells, most_letters=(width - 4) / 5.6)
    return [
        Figure(
            math.ceil(top + len(ys) * frame.height),
            [_row_label(frame, k, rows[i]) for k, i in enumerate(ys)],
            [_column_label(frame, k, columns[j]) for k, j in enumerate(xs)],
            is_slanted,
            _shades(heatmap, frame, ys, xs, texts),
        )
        for ys in down
        for xs in across
    ]


def _numbers(heatmap: Heatmap, cells: list[list[PrintedCell]], most_letters: float) -> list[list[str]] | None:
    """What is written in each cell; None if any of it has no room."""
    texts = []
    for row, marks in zip(cells, heatmap.is_estimate.tolist(), strict=True):
        texts.append([("≈" if is_estimate else "") + cell.figure for cell, is_estimate in zip(row, marks, strict=True)])
        if _longest(texts[-1:]) > most_letters:
            return None
    return texts


def _longest(texts: Sequence[Sequence[str]]) -> int:
    return max((letters(line) for lines in texts for line in lines), default=0)


def _wrapped(label: str, room: int, most_lines: int) -> list[str]:
    """What is too long loses its middle: the start and the end tell labels apart, and the table has them whole."""
    room = max(room * len(label) // max(letters(label), 1), 1)
    lines = textwrap.wrap(label, room) or [""]
    if len(lines) <= most_lines:
        return lines
    rest = " ".join(lines[most_lines - 1 :])
    return [*lines[: most_lines - 1], f"{rest[: room * 3 // 5].rstrip()}…{rest[-(room // 3) :].lstrip()}"]


def _row_label(frame: _Frame, place: int, lines: list[str]) -> Label:
    middle = frame.top + (place + 0.5) * frame.height
    return Label(round(frame.left - 6), round(middle + 2.7 - _LINE * (len(lines) - 1) / 2, 1), lines)


def _column_label(frame: _Frame, place: int, lines: list[str]) -> Label:
    return Label(round(frame.left + (place + 0.5) * frame.width, 1), round(frame.top + 5 - _LINE * len(lines)), lines)


def _shades(heatmap: Heatmap, frame: _Frame, ys: range, xs: range, texts: list[list[str]] | None) -> list[Shade]:
    levels = heatmap.colouring.levels[ys.start : ys.stop, xs.start : xs.stop]
    rows, columns = np.nonzero(~np.isnan(levels))
    of_cells = np.rint(levels[rows, columns] * _SHADES).astype(int)
    is_estimate = heatmap.is_estimate[ys.start : ys.stop, xs.start : xs.stop]
    width = frame.width - 0.8
    height = frame.height - 0.8
    lefts = [frame.left + j * frame.width for j in range(len(xs))]
    tops = [frame.top + i * frame.height for i in range(len(ys))]
    # A cell's path is its column's part and then its row's.
    boxes = np.array([f"M{x:.1f} " for x in lefts], object) + np.array(
        [[f"{y:.1f}h{width:.1f}v{height:.1f}h-{width:.1f}z"] for y in tops], object
    )
    middles = np.array([f"M{x + width / 2:.1f} " for x in lefts], object) + np.array(
        [[f"{y + height / 2:.1f}h.01"] for y in tops], object
    )
    shades = []
    for shade in dict.fromkeys(of_cells.tolist()):
        found = rows[of_cells == shade], columns[of_cells == shade]
        cells = boxes[found].tolist()
        dots = [] if texts else middles[found][is_estimate[found]].tolist()
        numbers = (
            [
                Label(round(lefts[j] + width / 2, 1), round(tops[i] + height / 2 + 3.2, 1), [texts[ys[i]][xs[j]]])
                for i, j in np.column_stack(found).tolist()
            ]
            if texts
            else []
        )
        fills, inks = zip(
            *(_colour_and_ink(tuple(colours), shade / _SHADES) for colours in heatmap.palette), strict=True
        )
        fill, ink = (f"light-dark({light},{dark})" for light, dark in (fills, inks))
        shades.append(Shade(fill, ink, "".join(cells), "".join(dots), numbers))
    return shades


@lru_cache(1024)
def _colour_and_ink(colours: tuple[str, ...], level: float) -> tuple[str, str]:
    """The colour at a level, and black or white, whichever stands out from it."""
    channels = np.array([list(bytes.fromhex(colour[1:])) for colour in colours]).T
    mixed = [round(np.interp(level, np.linspace(0, 1, len(colours)), channel)) for channel in channels]
    return f"#{bytes(mixed).hex()}", "#fff" if np.dot(mixed, [0.299, 0.587, 0.114]) < 128 else "#10131c"
