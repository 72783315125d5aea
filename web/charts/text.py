"""Users' labels and numbers as text for Plotly, which would otherwise render tags, links and %{variables}."""

import html
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..bridge import formats
from ..parts.grid import letters


class CellText(NamedTuple):
    """What a heatmap's cell shows, and what hovering over it says."""

    shown: str
    hover: str


def escaped(text: str) -> str:
    """Text that Plotly draws as it stands."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def wrapped(text: str, width: int = 44) -> str:
    """Escaped, on up to three lines."""
    return "<br>".join(map(escaped, textwrap.wrap(text, width, max_lines=3, placeholder="…")))


def tick_labels(labels: Sequence[str], length: int) -> list[str]:
    """Escaped, and cut at the end or, where that would make two labels alike, in the middle."""
    rooms = [length * len(label) // letters(label) if label else length for label in labels]
    cut = list(map(formats.shortened, labels, rooms))
    uses = Counter(cut)
    return [
        escaped(short if uses[short] == 1 or short == label else _cut_in_the_middle(label, room))
        for label, short, room in zip(labels, cut, rooms, strict=True)
    ]


def _cut_in_the_middle(label: str, room: int) -> str:
    return f"{label[: room // 3].rstrip()}…{label[room // 3 + 1 - room :].lstrip()}"


def cell_text(cell: formats.Cell, style: formats.Style) -> CellText:
    """The words for an entered value, an estimate or a blank."""
    entry, value, low, high, reason, _ = cell
    if isinstance(entry, formats.Number):
        figure = formats.show_number(entry, style.decimal)
        return CellText(figure, f"<b>{figure}</b> entered")
    limit = escaped(formats.show_text(entry, style.decimal)) if entry and formats.limit_of(entry) else ""
    if value is None:
        return CellText(limit, "<br>".join(filter(None, [limit, "No estimate", wrapped(reason or "")])))
    figure = style.estimate(value, low, high)
    hover = f"<b>about {figure}</b> estimated"
    if low is not None and high is not None:
        hover += f"<br>likely {style.span(value, low, high)} (90%)"
    if limit:
        hover += f"<br>entered as {limit}"
    if reason:
        hover += f"<br>Weak: {reason}"
    return CellText(f"≈ {figure}", hover)


def signed(figure: str) -> str:
    """With a plus or a true minus, unless it is zero."""
    if figure.startswith("-"):
        return f"−{figure[1:]}"
    return f"+{figure}" if any(digit in figure for digit in "123456789") else figure
