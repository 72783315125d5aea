"""The heatmap as a Plotly figure. Plain dicts: Plotly's classes would spend longer checking it than we do making it."""

import base64
import html
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .bridge import formats, sheets
from .colours import SCALE, colours

MAX_CELLS = 300_000
_DETAILED_UP_TO_CELLS = 6_000  # Past this, a cell is too small for a mark, and hover is built by the browser.
_INK = "#5c6475"  # For images; in the page, the stylesheet follows the theme.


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
    # Lines go by stand-in names: Plotly would take labels such as 1, 2, 10 for places on a number line.
    y, x = [f"r{line}" for line in block.rows], [f"c{line}" for line in block.columns]
    rows, columns = map(table.rows.label, block.rows), map(table.columns.label, block.columns)
    cells = {"type": "heatmap", "x": x, "y": y, "coloraxis": "coloraxis", "hoverongaps": False}
    if values.size > _DETAILED_UP_TO_CELLS:
        marks, traces = "hover", [cells | layer for layer in _layers(block, scale.levels, is_estimate)]
    else:
        shown, hover = _texts(block)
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
    is_narrow = width < 460
    label_length = 16 if is_narrow else 26
    layout = {
        "xaxis": _axis(x, [_abridged(label, label_length - 4) for label in columns])
        | {"side": "top", "range": [-0.5, len(x) - 0.5], "autotickangles": [0, -45, -90]},
        "yaxis": _axis(y, [_abridged(label, label_length) for label in rows]) | {"range": [len(y) - 0.5, -0.5]},
        "coloraxis": _colour_axis(scale.ticks, is_narrow),
        "height": min(height, 200 + 56 * len(y)),
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8, "pad": 3},
        "font": {"family": "Inter, system-ui, sans-serif", "size": 11, "color": _INK},
        "hoverlabel": {
            "bgcolor": "#1c2030",
            "bordercolor": "#1c2030",
            "font": {"color": "#fff", "size": 12},
            "align": "left",
        },
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "separators": ".," if table.settings.decimal == "." else ",.",
        "showlegend": False,
        "modebar": {"bgcolor": "rgba(0,0,0,0)", "color": "#8a92a3", "activecolor": "#4166e0"},
        "uirevision": f"{hash((tuple(block.rows), tuple(block.columns)))}",  # Zoom lasts while the lines do.
    }
    return Heatmap({"data": traces, "layout": layout, "image": _image_layout(table, marks)}, marks)


def _image_layout(table: sheets.Table, marks: str) -> dict[str, Any]:
    """A downloaded image leaves the page behind, so it carries its own title, description and key."""
    key = {"numbers": "≈ marks an estimate.", "dots": "A dot marks an estimate.", "hover": "Gaps hold estimates."}
    lines = [*textwrap.wrap(table.settings.description, 150, max_lines=2), key[marks]]
    title = {"text": _escaped(sheets.shortened(table.settings.heading, 90)), "font": {"size": 18, "color": "#1a1e2a"}}
    subtitle = {"text": "<br>".join(map(_escaped, lines))}
    place = {"x": 0.02, "y": 0.97, "yanchor": "top", "automargin": True, "pad": {"b": 40 + 14 * len(lines)}}
    return {"title": title | place | {"subtitle": subtitle}, "paper_bgcolor": "#fff", "width": 1100, "height": 900}


def _escaped(text: str) -> str:
    """Plotly would render tags, links and `%{variables}`."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def _abridged(label: str, length: int) -> str:
    """Cut in the middle where there is room: long labels often differ only at their ends."""
    half = length // 2
    if len(label) <= length or half < 10:
        return sheets.shortened(label, length)
    return f"{label[:half].rstrip()}…{label[1 - half :].lstrip()}"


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


def _texts(block: sheets.Block) -> tuple[list[list[str]], list[list[str]]]:
    """What each cell shows, and what hovering over it says."""
    table, shown, hover = block.table, [], []
    styles = [table.styles[table.columns.position[column]] for column in block.columns]
    columns = [_wrapped(table.columns.label(column)) for column in block.columns]
    for row, line in zip(block.rows, block.cells, strict=True):
        label, texts = _wrapped(table.rows.label(row)), list(map(_cell_texts, line, styles))
        shown.append([figure for figure, _ in texts])
        hover.append([f"{label}<br>{column}<br>{words}" for column, (_, words) in zip(columns, texts, strict=True)])
    return shown, hover


def _wrapped(label: str) -> str:
    return "<br>".join(map(_escaped, textwrap.wrap(label, 44, max_lines=3, placeholder="…")))


def _cell_texts(cell: formats.Cell, style: formats.Style) -> tuple[str, str]:
    entry, value, low, high, reason = cell
    if isinstance(entry, formats.Number):
        figure = formats.show_number(entry, style.decimal)
        return figure, f"<b>{figure}</b> entered"
    if value is None:
        return "", "No estimate"
    figure = style.estimate(value, low, high)
    span = "" if low is None or high is None else f"<br>likely {style.span(value, low, high)} (90%)"
    return f"≈ {figure}", f"<b>about {figure}</b> estimated{span}{f'<br>Weak: {reason}' if reason else ''}"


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


def _axis(names: list[str], labels: list[str]) -> dict[str, Any]:
    aliases = dict(zip(names, map(_escaped, labels), strict=True))
    return {"type": "category", "labelalias": aliases, "automargin": True, "showgrid": False, "ticks": ""}


def _colour_axis(ticks: dict[float, str], is_below: bool) -> dict[str, Any]:
    if is_below and len(ticks) > 3:
        ticks = dict(list(ticks.items())[::2])
    bar = {"tickvals": list(ticks), "ticktext": list(ticks.values()), "thickness": 10, "outlinewidth": 0, "xpad": 6}
    if is_below:
        bar |= {"orientation": "h", "y": 0, "yanchor": "top"}
    steps = [[place / (len(SCALE) - 1), colour] for place, colour in enumerate(SCALE)]
    return {"cmin": 0, "cmax": 1, "colorscale": steps, "colorbar": bar}
