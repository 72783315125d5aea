"""How results show themselves: as a marked table in a notebook, and as one line elsewhere."""

import math
from collections.abc import Callable, Sequence
from html import escape

import numpy as np

from ...estimate import WEAKNESSES, Accuracy, Dimension, Observations, Prediction
from ...estimate.numerics.arrays import Flags, Indices
from ...formats import ANY_DECIMALS, NUMBERS, UNITS, Number, Style, Styles, counted

_MOST_ROWS = 20
_MOST_COLUMNS = 12
_MOST_NOTES = 5
_LONGEST_LABEL = 40
# Styles are inline, since viewers strip style sheets. Text keeps the notebook's colour, so any theme can be read.
_CELL = "padding:3px 9px;text-align:right;vertical-align:top;white-space:nowrap;font-variant-numeric:tabular-nums"
_LABEL = "padding:3px 9px;text-align:left;vertical-align:top;white-space:nowrap"
_ESTIMATE = "font-style:italic;background:rgba(80,130,255,.22)"
_WEAK = "font-style:italic;background:rgba(80,130,255,.09);text-decoration:underline dotted;text-underline-offset:3px"
_SMALL = "font-size:.85em;font-style:normal;opacity:.8"


def summary(observations: Observations, accuracy: Accuracy) -> str:
    """A table's size, and how far off its estimates typically are."""
    rows, columns = observations.shape
    size = f"{counted(rows, 'row')} × {counted(columns, 'column')}, {counted(len(observations), 'known cell')}"
    if accuracy.verdict == "too_few":
        return f"{size}; too few to test the estimates"
    if accuracy.mixed_units:
        miss = "" if accuracy.relative_miss is None else f"{Style().roughly(100 * accuracy.relative_miss)}%"
    else:
        miss = "" if accuracy.miss is None else Style().roughly(accuracy.miss)
    doubt = "; no better than column averages" * (accuracy.verdict == "no_better")
    return size + f"; estimates typically off by {miss}" * bool(miss) + doubt


def table_html(
    observations: Observations,
    estimates: Callable[[Indices, Indices], Prediction],
    accuracy: Accuracy,
    notes: Sequence[str],
) -> str:
    """The first and last rows and columns. `estimates` takes codes that broadcast, and is asked only for those."""
    rows = _shown(len(observations.rows), _MOST_ROWS)
    columns = _shown(len(observations.columns), _MOST_COLUMNS)
    codes = observations.rows.codes[rows, None], observations.columns.codes[columns]
    found = estimates(*codes)
    is_known, places = observations.cells.find(*np.broadcast_arrays(*codes))
    numbers = np.zeros(len(places), NUMBERS)
    numbers["row"], numbers["column"] = np.nonzero(is_known)
    numbers["unit"] = observations.unit_codes[places]
    numbers["decimals"] = ANY_DECIMALS
    styles = Styles.of(numbers, (numbers["row"], numbers["column"]), (len(rows), len(columns)), ".")
    own_styles = {(i, j): Style(UNITS[unit]) for i, j, unit in numbers[["row", "column", "unit"]].tolist()}
    header = [_label(text, _CELL) for text in _texts(observations.columns, columns)]
    lines = []
    for i, text in enumerate(_texts(observations.rows, rows)):
        line = [_cell(found, (i, j), is_known, own_styles.get((i, j), styles.at(i, j))) for j in range(len(columns))]
        lines.append([_label(text), *_with_break(line, columns, _plain("…"))])
    header = [_label(observations.rows.name), *_with_break(header, columns, _plain("…"))]
    return _html(header, lines, rows, [f"{summary(observations, accuracy)}.", *notes])


def list_html(
    names: Sequence[str], labels: Callable[[Indices], Sequence[Sequence[str]]], found: Prediction, is_known: Flags
) -> str:
    """One line for each of the first and last cells. `labels` gives, for their positions, a list for each name."""
    shown = _shown(len(is_known), _MOST_ROWS)
    lines = [
        [*map(_label, texts), _cell(found, (place,), is_known, Style())]
        for place, *texts in zip(shown, *labels(shown), strict=True)
    ]
    return _html([*map(_label, names), _label("value", _CELL)], lines, shown, [f"{counted(len(is_known), 'cell')}."])


def _shown(count: int, most: int) -> Indices:
    return np.arange(count) if count <= most else np.r_[: most // 2, count - most // 2 : count]


def _with_break(items: list[str], shown: Indices, mark: str) -> list[str]:
    """With `mark` where lines were left out."""
    half = len(items) // 2
    return [*items[:half], mark, *items[half:]] if len(shown) and shown[-1] >= len(shown) else items


def _texts(dimension: Dimension, positions: Indices) -> list[str]:
    return [dimension.labels[code] for code in dimension.codes[positions]]


def _cell(found: Prediction, place: tuple[int, ...], is_known: Flags, style: Style) -> str:
    value, low, high = (float(part[place]) for part in (found.values, found.low, found.high))
    weakness = WEAKNESSES[found.reason[place]]
    why = f' title="{escape(weakness)}"' if weakness else ""
    if math.isnan(value):
        return f'<td style="{_CELL}"{why}>–</td>'
    if is_known[place] and not high > low:
        # As in pandas, digits far past the decimal point are not shown.
        shown = round(value, 4) if abs(value) >= 1 else float(f"{value:.4g}")
        return _plain(_text(style.entered(Number(shown, unit=style.unit))))
    text = _text(style.estimate(value, low, high))
    if high > low:
        text += f'<br><span style="display:inline-block;{_SMALL}">{_text(style.span(value, low, high))}</span>'
    look = "" if is_known[place] else _WEAK if weakness else _ESTIMATE
    return f'<td style="{_CELL};{look}"{why}>{text}</td>'


def _plain(html: str) -> str:
    return f'<td style="{_CELL}">{html}</td>'


def _label(text: str, style: str = _LABEL) -> str:
    if len(text) > _LONGEST_LABEL:
        return f'<th style="{style}" title="{escape(text)}">{_text(text[: _LONGEST_LABEL - 1])}…</th>'
    return f'<th style="{style}">{_text(text)}</th>'


def _text(text: str) -> str:
    """Notebooks read what stands between two dollar signs as mathematics, unless each is in an element."""
    return escape(text).replace("$", "<span>$</span>")


def _html(header: list[str], lines: list[list[str]], shown: Indices, notes: Sequence[str]) -> str:
    body = _with_break(["".join(line) for line in lines], shown, _label("⋮") + _plain("⋮") * (len(header) - 1))
    look = "stand over their 90% ranges" if any("<br>" in line for line in body) else "are in italics"
    legend = f'<span style="{_ESTIMATE};padding:0 3px">Estimates</span> {look}.'
    if any(_WEAK in line for line in body):
        legend += f' Point at a <span style="{_WEAK};padding:0 3px">weak</span> one for the reason.'
    more = [f"{counted(len(notes) - _MOST_NOTES, 'more note')} in .notes."] * (len(notes) > _MOST_NOTES)
    remarks = "<br>".join([legend, *map(_text, [*notes[:_MOST_NOTES], *more])])
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">'
        '<table style="border-collapse:collapse;table-layout:auto;color:inherit">'
        f'<thead><tr style="border-bottom:1px solid rgba(128,128,128,.6)">{"".join(header)}</tr></thead>'
        f"<tbody>{''.join(f'<tr>{line}</tr>' for line in body)}</tbody></table>"
        f'<p style="{_SMALL};margin:6px 0">{remarks}</p></div>'
    )
