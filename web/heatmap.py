"""The heatmap as a Plotly figure. Plain dicts: Plotly's classes would spend longer checking it than we do making it."""

import base64
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .bridge import sheets
from .colours import colours
from .heatmap_layout import image_layout, line_names, page_layout
from .plot_text import cell_texts

MAX_CELLS = 300_000
_DETAILED_UP_TO_CELLS = 6_000  # Past this, a cell is too small for a mark, and hover is built by the browser.


@dataclass(frozen=True)
class Heatmap:
    figure: dict[str, Any]
    marks: str  # How estimates are told apart: "numbers", "dots" or "hover".


def heatmap(block: sheets.Block, width: int, height: int) -> Heatmap | None:
    """For a panel of this many pixels. None if there is nothing to draw."""
    is_estimate = ~np.isnan(block.estimated.values)
    values = np.where(is_estimate, block.estimated.values, block.entered)
    if np.isnan(values).all():
        return None
    table, estimates = block.table, block.estimates
    by_column = bool(estimates and estimates.accuracy.mixed_units)
    scale = colours(values, _sets_the_scale(block), sheets.overall_style(table), by_column)
    y, x = line_names(block.rows), line_names(block.columns)
    cells = {"type": "heatmap", "x": x, "y": y, "coloraxis": "coloraxis", "hoverongaps": False}
    if values.size > _DETAILED_UP_TO_CELLS:
        marks, traces = "hover", [cells | layer for layer in _layers(block, scale.levels, is_estimate)]
    else:
        shown, hover = cell_texts(block)
        gap = 1 if max(values.shape) <= 60 else 0
        traces = [
            cells | {"z": _packed(scale.levels), "hovertext": hover, "hoverinfo": "text", "xgap": gap, "ygap": gap}
        ]
        cell_width, cell_height = (width - 190) / len(x), (height - 100) / len(y)
        if cell_height >= 18 and cell_width >= 7.5 * max(len(text) for line in shown for text in line):
            marks = "numbers"
            traces[0] |= {"text": shown, "texttemplate": "%{text}", "textfont": {"size": 12}}
        else:
            marks = "dots"
            traces.append(_dots(x, y, is_estimate, min(cell_width, cell_height)))
    layout = page_layout(block, scale.ticks, width, height)
    return Heatmap({"data": traces, "layout": layout, "image": image_layout(table, marks)}, marks)


def _packed(array: NDArray[np.float64], dtype: str = "f4") -> dict[str, str]:
    data = base64.b64encode(array.astype(f"<{dtype}").tobytes()).decode()
    return {"dtype": dtype, "bdata": data, "shape": ",".join(map(str, array.shape))}


def _sets_the_scale(block: sheets.Block) -> NDArray[np.bool_]:
    """Totals and likely typos would wash out every other cell."""
    counted = np.ones(block.entered.shape, bool)
    if estimates := block.estimates:
        rows, columns = np.array(block.rows), np.array(block.columns)
        counted &= ~np.isin(rows, estimates.totals("rows"))[:, None] & ~np.isin(columns, estimates.totals("columns"))
        for row, column in estimates.suspects():
            counted[np.ix_(rows == row, columns == column)] = False
    return counted


def _layers(block: sheets.Block, levels: NDArray[np.float64], is_estimate: NDArray[np.bool_]) -> list[dict[str, Any]]:
    layers = [
        (~is_estimate, block.entered, "<b>%{customdata:,}</b> entered"),
        (is_estimate, block.estimated.values, "<b>about %{customdata:,.3~r}</b> estimated"),
    ]
    return [
        {
            "z": _packed(np.where(inside, levels, np.nan)),
            "customdata": _packed(values, "f8"),
            "hovertemplate": "%{y}<br>%{x}<br>" + words + "<extra></extra>",
        }
        for inside, values, words in layers
    ]


def _dots(x: list[str], y: list[str], is_estimate: NDArray[np.bool_], cell_pixels: float) -> dict[str, Any]:
    rows, columns = np.nonzero(is_estimate)
    size = min(max(cell_pixels * 0.3, 1.5), 6)
    return {
        "type": "scatter",
        "mode": "markers",
        "x": [x[j] for j in columns],
        "y": [y[i] for i in rows],
        "marker": {"size": size, "color": "#fff", "line": {"width": size / 6, "color": "#1c2030"}},
        "hoverinfo": "skip",
    }
