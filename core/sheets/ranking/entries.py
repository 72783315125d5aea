"""The places of a ranking, with their figures."""

from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import chain, pairwise, product
from typing import NamedTuple

import numpy as np

from ...estimate.insights import Insights, Ranking
from ...estimate.numerics.arrays import Floats
from ...formats import Number, Style, counted, limit_of, read_entry, show_text
from ..fitted.block import Block
from ..fitted.estimates import Estimates
from ..fitted.report import overall_style
from ..table import Key
from ..wording import count_words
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
    place: int = 0  # From 1, among all the entries.
    group: str = ""
    n: float = np.nan  # How many answers it rests on.
    measured: float = np.nan
    measured_figure: str = ""
    best: float = np.nan  # Only where a measured cell is judged by it. The range is then this one's.
    best_figure: str = ""
    is_provisional: bool = False

    @property
    def basis(self) -> str:
        """Its n and, of a measured cell's two figures, the one that is not in front."""
        is_measured = self.kind in ("entered", "suspect")
        name, other = ("best estimate", self.best_figure) if is_measured else ("measured", self.measured_figure)
        return ", ".join(filter(None, [other and f"{name} {other}", count_words(self.n)]))

    @property
    def odds(self) -> str:
        """The chance of being first, as it is shown."""
        return "" if np.isnan(self.chance) else odds(self.chance)


def odds(chance: float) -> str:
    """A chance from draws, which never prove anything certain."""
    rounded = f"{chance:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(rounded, rounded)


def along(question: Question, estimates: Estimates, others: Sequence[int]) -> Block:
    """The cells where the question's line crosses these."""
    if question.side == "rows":
        return Block(question.table, estimates, [question.line], others)
    return Block(question.table, estimates, others, [question.line])


def of_cells(
    question: Question, estimates: Estimates, ids: Sequence[int], is_one_unit: bool, by_best: bool
) -> list[RankedEntry]:
    """The cells of the question's line in the lines with these ids, as the grid has them."""
    table = question.table
    block = along(question, estimates, ids)
    if by_best:
        block = replace(block, table=table.viewed(table.view._replace(is_best=True)))
    suspects = estimates.suspects()
    entries = []
    for line, key, cell in zip(ids, product(block.rows, block.columns), chain(*block.cells), strict=True):
        label = table.axis(question.listed).label(line)
        value, low, high = np.array([cell.value, cell.low, cell.high], float).tolist()
        style = table.style_at(key, question.decimals)
        if isinstance(cell.entry, Number):
            figure = style.entered(cell.entry)
            kind = "suspect" if key in suspects else "entered"
            remark = "It may be a typo, so it is left out of the fit." * (key in suspects)
            entries.append(RankedEntry(key, label, kind, figure, "", value, low, high, remark))
            continue
        limit = show_text(cell.entry, style.decimal) if cell.entry and limit_of(cell.entry) else ""
        kind = "weak" if cell.reason else "estimate"
        remark = cell.reason or cell.derivation or ""
        entries.append(_estimated(key, label, kind, style, value, low, high)._replace(remark=remark, limit=limit))
    if is_one_unit:
        entries = _in_order(entries, [table.style_at(entry.key, question.decimals) for entry in entries])
    return _with_measured(question, entries, block, suspects) if table.records else entries


def _with_measured(
    question: Question, entries: list[RankedEntry], block: Block, suspects: Container[Key]
) -> list[RankedEntry]:
    """Each measured cell gets its n and its own figure, which stands in front unless best estimates are shown."""
    table = question.table
    numbers = table.entries(block.rows, block.columns)
    found = []
    for entry, n in zip(entries, block.counts.ravel().tolist(), strict=True):
        if isinstance(number := numbers.get(entry.key), Number):
            figure = table.style_at(entry.key, question.decimals).entered(number)
            entry = entry._replace(n=n, measured=number.value, measured_figure=figure)
            if entry.kind in ("estimate", "weak"):
                entry = entry._replace(best=entry.value, best_figure=entry.figure)
            if not table.view.is_best:
                kind = "suspect" if entry.key in suspects else "entered"
                entry = entry._replace(kind=kind, figure=figure, value=number.value)
        found.append(entry)
    return found


def of_effects(question: Question, insights: Insights, ids: Sequence[int], ranking: Ranking) -> list[RankedEntry]:
    """Whole lines, each by its value in a typical crossing line, or in standard deviations if units differ."""
    style = overall_style(question.table)
    if insights.units:
        style = Style("", 1, style.decimal)
    lines = insights.trusted.by(question.side)
    averages = lines.mean(insights.trusted.values)
    suspects = insights.entered.by(question.side).count - lines.count
    row, column = question.cell
    answers = _answers_by_line(question)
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
        n = float(answers[question.table.axis(question.side).position[line]])
        entries.append(entry._replace(remark=remark, set_aside=set_aside, n=n))
    return _in_order(entries, [style] * len(entries))


def _answers_by_line(question: Question) -> Floats:
    """By position: how many answers each of the ranked lines has in view. NaN in a table without counts."""
    table = question.table
    length = len(table.axis(question.side))
    if not (table.has_counts and table.combined):
        return np.full(length, np.nan)
    counts = np.nan_to_num(table.combined.counts) * table.fitted
    return np.bincount(table.positions[question.side == "columns"], counts, length).astype(float)


def _estimated(key: Key, label: str, kind: str, style: Style, value: float, low: float, high: float) -> RankedEntry:
    span = style.span(value, low, high) if high > low else ""
    return RankedEntry(key, label, kind, style.estimate(value, low, high), span, value, low, high)


def _in_order(entries: list[RankedEntry], styles: list[Style]) -> list[RankedEntry]:
    """With more digits wherever rounding would make two neighbours look the wrong way round."""
    widths = [entry.high - entry.low if entry.high > entry.low else abs(entry.value) / 10 for entry in entries]
    pairs = list(pairwise(sorted(range(len(entries)), key=lambda place: entries[place].value)))
    for _ in range(_MOST_ADDED_DIGITS):
        shown = [_shown(entry, style) for entry, style in zip(entries, styles, strict=True)]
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
