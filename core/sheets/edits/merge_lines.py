"""A file's lines, merged into a table's records: in place of their cells' lines, or beside them as further answers."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ...errors import InputError
from ...formats import Line, Number, Records, Source, counted, listed, match_labels, shortened
from ..axis import SIDES, new_ids
from ..table import Table, check_change
from ..wording import entry_name, line_name
from .draft import Draft
from .merge import MergePlan, Overwrite, is_untouched

_Cell = tuple[int, int, tuple[str, ...]]  # row, column, and a label for each layer


def plan_merge(table: Table, source: Source, appends: bool = False) -> MergePlan:
    """`table` is the view that takes the file's cells, in the layers that the file does not name."""
    if is_untouched(table) or not (appends or source.records):
        return MergePlan.of(table, source)
    plan = LinesMerge.matched(table, source)
    plan.compare(appends)
    return plan


@dataclass(frozen=True, eq=False)
class LinesMerge(MergePlan):
    """The added lines have the source's places, and the table's labels."""

    added: list[Line] = field(default_factory=list)
    removed: list[int] = field(default_factory=list)
    replaced: list[tuple[list[Line], list[Line]]] = field(default_factory=list)  # A cell's old and new lines.
    remarks: list[str] = field(default_factory=list)
    unchanged: list[Line] = field(default_factory=list)

    def compare(self, appends: bool) -> None:
        """Fill the lists, cell by cell."""
        records = self.table.as_records()
        rows, columns = (self.matches[side] for side in SIDES)
        near = np.isin(records.lines["row"], list(rows.values()))
        held = self._by_cell(records.unpacked(near & np.isin(records.lines["column"], list(columns.values()))).items())
        figures = _figures(records, held, self.table.settings.statistic)
        for (i, j, labels), lines in self._by_cell(enumerate(self._incoming())).items():
            cell = rows.get(i, 0), columns.get(j, 0), labels
            old = held.get(cell, {})
            new = list(lines.values())
            says_less = max(map(_information, new)) < max(map(_information, old.values()), default=0)
            if appends:  # A further answer replaces nothing, so one that is a text or a limit is kept too.
                is_known = says_less and not any(line.entry for line in new)
            else:
                is_known = says_less or (len(new) == 1 and _is_figure_of(new[0], figures.get(cell)))
            if is_known:
                self.unchanged.extend(new)
            else:
                self._merge_cell(old, new, appends)
        if appends and self.added and not self._has_news(held):
            raise InputError("Nothing was added: the sheet already has every one of the file’s answers.")

    def _merge_cell(self, old: Mapping[int, Line], new: list[Line], appends: bool) -> None:
        """A line that both have stays as it is, with its mark."""
        unmatched = defaultdict(list)
        for line_id, line in old.items():
            if not (appends and line.entry):
                unmatched[_content(line)].append(line_id)
        for line in new:
            if twins := unmatched[_content(line)]:
                twins.pop()
                self.unchanged.append(line)
            else:
                self.added.append(line)
        lost = [line_id for ids in unmatched.values() for line_id in ids]
        self.removed.extend(lost)
        if any(old[line_id].entry for line_id in lost):
            self.replaced.append((list(old.values()), new))

    def _has_news(self, held: Mapping[_Cell, Mapping[int, Line]]) -> bool:
        """A few answers may equal earlier ones by chance. Many, and all of them, are the same file again."""
        rows, columns = (self.matches[side] for side in SIDES)
        had = Counter((cell, _content(line)) for cell, lines in held.items() for line in lines.values())
        count = len(self.table.layers)
        given = Counter(
            ((rows.get(line.row, 0), columns.get(line.column, 0), line.labels[:count]), _content(line))
            for line in self.added
        )
        return len(self.added) < 3 or bool(given - had)

    def _by_cell(self, lines: Iterable[tuple[int, Line]]) -> dict[_Cell, dict[int, Line]]:
        count = len(self.table.layers)
        cells: dict[_Cell, dict[int, Line]] = {}
        for line_id, line in lines:
            cells.setdefault((line.row, line.column, line.labels[:count]), {})[line_id] = line
        return cells

    def _incoming(self) -> list[Line]:
        """The source's lines, with a label for each of the table's layers and spare columns."""
        source = self.source
        theirs = source.records or Records.of_cells(source.numbers, source.texts)
        check_change(len(theirs.lines))
        ours = self.table.as_records()
        names = [dimension.name for dimension in theirs.dimensions]
        origins = {at: place for place, at in match_labels(names, [each.name for each in ours.dimensions]).items()}
        unused = [name for place, name in enumerate(names) if place not in origins.values()]
        if lacking := [layer.name for layer in theirs.layers if layer.name in unused]:
            raise InputError(
                f"The file has the layer {listed(lacking)}, and the sheet has not. Add it first, or replace the table."
            )
        if unused:
            self.remarks.append(f"The sheet does not keep the file’s {listed(unused)}.")
        chosen = self.table.view.labels(ours.layers)
        lines = list(theirs.unpacked(theirs.in_layer(())).values())
        columns = []
        for at, (name, labels) in enumerate(ours.dimensions):
            is_layer = at < len(ours.layers)
            if at in origins:
                given = theirs.dimensions[origins[at]].labels
                known = {given[place]: labels[match] for place, match in match_labels(given, labels).items()}
                column = [known.get(label := line.labels[origins[at]], label) for line in lines]
            else:
                column = [chosen.get(name, labels[0] if len(labels) == 1 else "") if is_layer else ""] * len(lines)
            if is_layer and not all(column):
                raise InputError(f"The file does not say which “{shortened(name)}” it is for. Choose one first.")
            columns.append(column)
        return [line._replace(labels=tuple(column[at] for column in columns)) for at, line in enumerate(lines)]

    @property
    def overwrite_count(self) -> int:
        return len(self.replaced)

    def overwritten(self, most: int) -> list[Overwrite]:
        return [
            Overwrite(line_name(self.table, old[0]), self._named(old), self._named(new))
            for old, new in self.replaced[:most]
        ]

    def _named(self, lines: list[Line]) -> str:
        if len(lines) > 1:
            return counted(len(lines), "answer")
        count = f" (n = {lines[0].weight:,.10g})" if lines[0].weight else ""
        return entry_name(self.table, lines[0].entry) + count

    def about_values(self) -> str:
        return f"Lines: {len(self.added):,} added, {len(self.unchanged):,} unchanged, {len(self.removed):,} removed."

    def warnings(self) -> list[str]:
        return self.remarks

    def write(self, draft: Draft, rows: Mapping[int, int], columns: Mapping[int, int]) -> str:
        draft.keep_lines()
        for position, labels in enumerate(zip(*(line.labels for line in self.added), strict=True)):
            draft.add_labels(position, labels)
        lines = [line._replace(row=rows[line.row], column=columns[line.column]) for line in self.added]
        table = draft.table
        if table.numbers["unit"].any():
            lines = [line.with_unit(table.style_at((line.row, line.column)).unit) for line in lines]
        draft.set_lines(dict.fromkeys(self.removed) | dict(zip(new_ids(len(lines)), lines, strict=True)))
        return counted(len(lines), "line")


def _information(line: Line) -> int:
    """A file's gaps erase nothing, and its text no number."""
    return 2 if isinstance(line.entry, Number) else int(line.entry is not None)


def _content(line: Line) -> Hashable:
    """An export gives a single answer a count of one."""
    return line.entry.value if isinstance(line.entry, Number) else line.entry, line.weight or 1, line.error


def _figures(
    records: Records, held: Mapping[_Cell, Mapping[int, Line]], statistic: str
) -> dict[_Cell, tuple[Number, float]]:
    """The figure and the count of each cell of several lines."""
    cells = [cell for cell, lines in held.items() if len(lines) > 1]
    lines = {key: line._replace(row=at, column=0) for at, cell in enumerate(cells) for key, line in held[cell].items()}
    combined = records.emptied().with_lines(lines).cells(statistic)
    numbers = combined.numbers[["row", "value", "decimals"]].tolist()
    pairs = zip(numbers, combined.counts.tolist(), strict=True)
    return {cells[at]: (Number(value, decimals), count) for (at, value, decimals), count in pairs}


def _is_figure_of(line: Line, combined: tuple[Number, float] | None) -> bool:
    """An export has one figure for a cell of many answers. When it comes back, they stay."""
    if combined is None or not isinstance(line.entry, Number):
        return False
    figure, count = combined
    is_equal = math.isclose(line.entry.value, figure.value) or line.entry.value == round(figure.value, figure.decimals)
    return is_equal and line.weight in (None, count)
