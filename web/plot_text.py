"""Users' labels and numbers as text for Plotly, which would otherwise render tags, links and %{variables}."""

import html
import textwrap

from .bridge import formats, sheets


def escaped(text: str) -> str:
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def wrapped(text: str, width: int = 44) -> str:
    return "<br>".join(map(escaped, textwrap.wrap(text, width, max_lines=3, placeholder="…")))


def tick_label(label: str, length: int) -> str:
    """Cut in the middle where there is room: long labels often differ only at their ends."""
    half = length // 2
    if len(label) <= length or half < 10:
        return escaped(sheets.shortened(label, length))
    return escaped(f"{label[:half].rstrip()}…{label[1 - half :].lstrip()}")


def cell_texts(block: sheets.Block) -> tuple[list[list[str]], list[list[str]]]:
    """What each cell shows, and what hovering over it says."""
    table, shown, hover = block.table, [], []
    styles = [table.styles[table.columns.position[column]] for column in block.columns]
    columns = [wrapped(table.columns.label(column)) for column in block.columns]
    for row, line in zip(block.rows, block.cells, strict=True):
        label, texts = wrapped(table.rows.label(row)), list(map(_figure_and_words, line, styles))
        shown.append([figure for figure, _ in texts])
        hover.append([f"{label}<br>{column}<br>{words}" for column, (_, words) in zip(columns, texts, strict=True)])
    return shown, hover


def _figure_and_words(cell: formats.Cell, style: formats.Style) -> tuple[str, str]:
    entry, value, low, high, reason = cell
    if isinstance(entry, formats.Number):
        figure = formats.show_number(entry, style.decimal)
        return figure, f"<b>{figure}</b> entered"
    if value is None:
        return "", "No estimate"
    figure = style.estimate(value, low, high)
    span = "" if low is None or high is None else f"<br>likely {style.span(value, low, high)} (90%)"
    return f"≈ {figure}", f"<b>about {figure}</b> estimated{span}{f'<br>Weak: {reason}' if reason else ''}"
