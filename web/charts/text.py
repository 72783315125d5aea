"""The words for a chart's cells."""

from html import escape, unescape
from typing import NamedTuple

from ..bridge import formats


class CellText(NamedTuple):
    """What a heatmap's cell shows, and the HTML that pointing at it says."""

    shown: str
    hover: str


def cell_text(cell: formats.Cell, style: formats.Style) -> CellText:
    """The words for an entered value, an estimate or a blank."""
    entry, value, low, high, reason, _ = cell
    if isinstance(entry, formats.Number):
        figure = style.entered(entry)
        return CellText(figure, f"<b>{figure}</b> entered")
    limit = escape(formats.show_text(entry, style.decimal)) if entry and formats.limit_of(entry) else ""
    if value is None:
        return CellText(unescape(limit), "<br>".join(filter(None, [limit, "No estimate", escape(reason or "")])))
    figure = style.estimate(value, low, high)
    hover = f"<b>about {figure}</b> estimated"
    if cell.derivation:
        hover += f"<br>{cell.derivation}"
    if low is not None and high is not None and low < high:
        hover += f"<br>likely {style.span(value, low, high)} (90%)"
    if limit:
        hover += f"<br>entered as {limit}"
    if reason:
        hover += f"<br>Weak: {escape(reason)}"
    return CellText(f"≈ {figure}", hover)


def signed(figure: str) -> str:
    """With a plus or a true minus, unless it is zero."""
    if figure.startswith("-"):
        return f"−{figure[1:]}"
    return f"+{figure}" if any(digit in figure for digit in "123456789") else figure
