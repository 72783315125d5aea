"""The places of a ranking, with their figures."""

from collections.abc import Sequence
from itertools import chain, pairwise, product
from typing import NamedTuple

import numpy as np

from ...estimate.insights import Insights, Ranking
from ...formats import Number, Style, counted, limit_of, read_entry, show_number, show_text
from ..block import Block
from ..estimates import Estimates
from ..report import overall_style
from ..table import Key
from .question import Question

_MOST_ADDED_DIGITS = 6


class RankedEntry(NamedTuple):
    """One place in the list."""

    key: Key  # The cell that a click selects.
    label: str
    kind: str  # entered, suspect, estimate, weak or effect
    figure: str
    span: str  # The 90% range, or "".
    value: float
    low: float  # NaN without a range.
    high: float
    remark: str = ""
    limit: str = ""  # As it was written.
    chance: float = np.nan
    is_contender: bool = False
    set_aside: int = 0  # How many suspects a whole line's figure leaves out.

    @property
    def odds(self) -> str:
        """The chance of being first, as it is shown."""
        return "" if np.isnan(self.chance) else odds(self.chance)


def odds(chance: float) -> str:
    """A chance from draws, which never prove anything certain."""
    return ">99%" if chance >= 0.995 else "<1%" if chance < 0.005 else f"{chance:.0%}"


def along(question: Question, estimates: Estimates, others: Sequence[int]) -> Block:
    """The cells where the question's line crosses these."""
    if question.side == "rows":
        return Block(question.table, estimates, [question.line], others)
    return Block(question.table, estimates, others, [question.line])


def of_cells(question: Question, estimates: Estimates, ids: Sequence[int], is_one_unit: bool) -> list[RankedEntry]:
    """The cells of the question's line in the lines with these ids, as the grid has them."""
    table = question.table
    block = along(question, estimates, ids)
    suspects = estimates.suspects()
    entries = []
    for line, key, cell in zip(ids, product(block.rows, block.columns), chain(*block.cells), strict=True):
        label = table.axis(question.listed).label(line)
        value, low, high = np.array([cell.value, cell.low, cell.high], float).tolist()
        if isinstance(cell.entry, Number):
            figure = show_number(cell.entry, table.settings.decimal)
            kind = "suspect" if key in suspects else "entered"
            remark = "It may be a typo, so it is left out of the fit." * (key in suspects)
            entries.append(RankedEntry(key, label, kind, figure, "", value, low, high, remark))
            continue
        style = table.style_at(key)
        limit = show_text(cell.entry, style.decimal) if cell.entry and limit_of(cell.entry) else ""
        kind = "weak" if cell.reason else "estimate"
        remark = cell.reason or cell.derivation or ""
        entries.append(_estimated(key, label, kind, style, value, low, high)._replace(remark=remark, limit=limit))
    return _in_order(entries, [table.style_at(entry.key) for entry in entries]) if is_one_unit else entries


def of_effects(question: Question, insights: Insights, ids: Sequence[int], ranking: Ranking) -> list[RankedEntry]:
    """Whole lines, each by its value in a typical crossing line, or in standard deviations if units differ."""
    style = overall_style(question.table)
    if insights.units:
        style = Style("", 1, style.decimal)
    lines = insights.trusted.by(question.side)
    averages = lines.mean(insights.trusted.values)
    suspects = insights.entered.by(question.side).count - lines.count
    row, column = question.cell
    ranges = np.column_stack([ranking.values, ranking.low, ranking.high]).tolist()
    entries = []
    for line, code, numbers in zip(ids, ranking.index, ranges, strict=True):
        key = (line, column) if question.side == "rows" else (row, line)
        values = counted(int(lines.count[code]), "value")
        remark = f"The plain average of its {values} is {style.roughly(averages[code], 3)}."
        entry = _estimated(key, question.table.axis(question.side).label(line), "effect", style, *numbers)
        remark = f"From {values}." if insights.units else remark
        if set_aside := int(suspects[code]):
            remark += f" That leaves out {counted(set_aside, 'suspect value')}."
        entries.append(entry._replace(remark=remark, set_aside=set_aside))
    return _in_order(entries, [style] * len(entries))


def _estimated(key: Key, label: str, kind: str, style: Style, value: float, low: float, high: float) -> RankedEntry:
    span = style.span(value, low, high) if high > low else ""
    return RankedEntry(key, label, kind, style.estimate(value, low, high), span, value, low, high)


def _in_order(entries: list[RankedEntry], styles: list[Style]) -> list[RankedEntry]:
    """With more digits wherever rounding would make two neighbours look the wrong way round."""
    widths = [entry.high - entry.low if entry.high > entry.low else abs(entry.value) / 10 for entry in entries]
    for _ in range(_MOST_ADDED_DIGITS):
        shown = [_shown(entry, style) for entry, style in zip(entries, styles, strict=True)]
        pairs = pairwise(range(len(entries)))
        swapped = [(i, j) for i, j in pairs if (shown[i] - shown[j]) * (entries[i].value - entries[j].value) < 0]
        if not swapped:
            break
        for place in {max(pair, key=lambda k: abs(shown[k] - entries[k].value)) for pair in swapped}:
            entry = entries[place]
            if entry.kind not in ("entered", "suspect"):
                widths[place] /= 10
                entries[place] = entry._replace(figure=styles[place].estimate(entry.value, 0, widths[place]))
    return entries


def _shown(entry: RankedEntry, style: Style) -> float:
    number = read_entry(entry.figure, style.decimal)
    return number.value if isinstance(number, Number) else entry.value
