"""The heatmap as a Plotly figure. Plain dicts: Plotly's classes would spend longer checking it than we do making it."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .colours import Floats
from .layout import colour_scales, image_layout, line_names, page_layout, with_margins
from .views import Values

_DETAILED_UP_TO_CELLS = 6_000  # Past this, a cell is too small for a mark, and hover asks the server.
_KEYS = {"numbers": "≈ marks an estimate.", "dots": "A dot marks an estimate.", "hover": "Gaps hold estimates.", "": ""}


@dataclass(frozen=True)
class Heatmap:
    figure: dict[str, Any]
    marks: str  # How estimates are told apart: "numbers", "dots", "hover", or "" where they need not be.
    key: str


def heatmap(view: Values, by_column: bool, width: int, height: int) -> Heatmap | None:
    """For a panel of this many pixels. None if there is nothing to draw."""
    if np.isnan(view.numbers).all():
        return None
    block, scale = view.block, view.colours(by_column)
    is_estimate = ~np.isnan(block.estimated.values) & ~np.isnan(view.numbers) & view.marks_estimates
    layout = page_layout(block.table, block.rows, block.columns, scale.ticks, width)
    if view.numbers.size > _DETAILED_UP_TO_CELLS:
        marks, traces = "hover", [cells(block.rows, block.columns, scale.levels, None)]
        layout = with_margins(layout, width)
    else:
        shown, hover = view.shared_texts()
        traces = [cells(block.rows, block.columns, scale.levels, hover)]
        cell_width, cell_height = (width - 190) / len(block.columns), (height - 100) / len(block.rows)
        if cell_height >= 18 and cell_width >= 7.5 * max(len(text) for line in shown for text in line):
            marks = "numbers"
            traces[0] |= {"text": shown, "texttemplate": "%{text}", "textfont": {"size": 12}}
        else:
            marks = "dots"
            traces.append(_dots(traces[0]["x"], traces[0]["y"], is_estimate, min(cell_width, cell_height)))
    marks, key = marks if is_estimate.any() else "", view.key + " Colour is on a log scale." * scale.is_log
    figure = {
        "data": traces,
        "layout": layout,
        "image": image_layout(block.table, f"{_KEYS[marks]} {key}".strip()),
        "scales": colour_scales(view.palette),
    }
    return Heatmap(figure, marks, key)


def cells(rows: Sequence[int], columns: Sequence[int], levels: Floats, hover: list[list[str]] | None) -> dict[str, Any]:
    packed = base64.b64encode(levels.astype("<f4").tobytes()).decode()
    gap = int(max(levels.shape) <= 60)
    return {
        "type": "heatmap",
        "x": line_names(columns),
        "y": line_names(rows),
        "z": {"dtype": "f4", "bdata": packed, "shape": ",".join(map(str, levels.shape))},
        "coloraxis": "coloraxis",
        "xgap": gap,
        "ygap": gap,
    } | ({"hovertext": hover, "hoverinfo": "text"} if hover else {"hoverinfo": "none"})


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
