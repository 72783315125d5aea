"""The table that a viewer gets in place of a sheet of answers: a rounded figure and a count for each cell that has
enough. It is built up from what may be shown, so that whatever else a table holds stays behind."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...combining import run_starts
from ...estimate.numerics.arrays import Flags, Floats
from ...formats import ABSENT, ANY_DECIMALS, NUMBERS, Cells, Fact, Layer, Records, unique_labels
from ..axis import SIDES, Axis, Indices, locate
from ..table import Table
from .ledger import MIXED, PUBLIC, Ledger, Tally, cell_numbers

_POOLED = "(pooled)"
_DOMINANCE = 5
_LEAST_SPREAD = 1 / 16  # Of a figure's size. Less would tell that every answer is close to it.
_MEDIAN_ERROR = 1.15  # Over that of a mean.


@dataclass(frozen=True, eq=False)
class _RoundedRecords(Records):
    """The lines of a viewer's table. What several of them combine to is rounded as they are."""

    def _combined(self, statistic: str, chosen: Flags) -> Cells:
        cells = super()._combined(statistic, chosen)
        several = cells.sizes > 1
        cells.numbers["value"][several], cells.numbers["decimals"][several] = _rounded(cells.numbers["value"][several])
        return cells


def screened(table: Table, ledger: Ledger, threshold: int, is_later_ledger: bool = False) -> Table:
    """What viewers see of the table. Of a later state's ledger, only that is used which this table bears out."""
    tally = Tally(table, _borne_out(table, ledger) if is_later_ledger else ledger, threshold)
    records = table.as_records()
    is_kept = tally.is_public | np.isin(tally.lines["id"], [at for at, text in records.texts.items() if text == ABSENT])
    figures, places = _figures(tally)
    lines = np.concatenate([tally.lines[is_kept], figures])
    places = np.concatenate([tally.places[is_kept], places])
    order = np.lexsort((lines["value"], *places.T))
    lines = lines[order]
    places = places[order]
    texts = {at: records.texts[line] for at, line in enumerate(lines["id"].tolist()) if line in records.texts}
    lines["id"] = np.arange(len(lines))

    hidden = set(ledger.added_labels)
    axes = [_axis(table.axis(side), places[:, at], hidden, ledger.order) for at, side in enumerate(SIDES)]
    layers = []
    for at, layer in enumerate(table.layers, 2):
        shown, places[:, at] = _layer(layer, places[:, at], hidden)
        layers.append(shown)
    shown_lines = {*axes[0].ids, *axes[1].ids}
    settings = replace(
        table.settings,
        left_out=[line for line in table.settings.left_out if line in shown_lines],
        ordinary=[line for line in table.settings.ordinary if line in shown_lines],
        withheld="",  # It does not hold in a cell whose answers are hidden.
        absent="gaps",  # Or a cell would come to exist with its first answer.
        threshold=None,
    )
    codes = places[:, 2:].astype(np.int32)
    kept = _RoundedRecords(lines, codes, tuple(layers), texts=texts, names=records.names, hidden_below=threshold)
    return Table(axes[0], axes[1], settings=settings, facts=_facts(table, lines), records=kept)


def digest_of(table: Table) -> int:
    """Stands in for a viewer's revision, which would count the answers. It is above any revision, and exact in JSON."""
    records = table.as_records()
    rest = repr((table.outline_digest, table.settings, records.texts, records.names, table.hidden_below))
    digest = hashlib.sha256(records.lines.tobytes() + records.codes.tobytes() + rest.encode())
    return 2**48 + int(digest.hexdigest()[:12], 16)


class Standing(NamedTuple):
    """How far what viewers see lags behind a sheet, for its editors."""

    answers: int
    waiting: int  # Those that are in no figure that viewers see.
    outdated: int  # Those that are in one, and have since been corrected or removed.
    public: int  # Numbers from before the sheet collected answers.


def standing_of(table: Table, ledger: Ledger) -> Standing:
    """Count the table's answers by how viewers see them."""
    tally = Tally(table, ledger, table.settings.batch_size)
    is_shown = tally.is_shown[tally.batch_of[tally.is_answer]]
    is_public = (tally.batch_of == PUBLIC) & ~np.isnan(tally.lines["value"])
    return Standing(
        len(is_shown), int((~is_shown).sum()), int(tally.changed[tally.is_shown].sum()), int(is_public.sum())
    )


def _borne_out(table: Table, ledger: Ledger) -> Ledger:
    entries = ledger.entries
    lines = table.as_records().lines
    is_same = np.append(lines["value"], np.nan)[locate(entries["id"], lines["id"])] == entries["value"]
    return replace(ledger, entries=entries[~np.isin(entries["batch"], entries["batch"][~is_same])])


def _figures(tally: Tally) -> tuple[NDArray[Any], Indices]:
    """A line for each cell that has batches to show, and its place."""
    entries = tally.ledger.entries
    entries = entries[tally.is_shown[entries["batch"].clip(0)]]
    cells = cell_numbers(tally.batch_places)[entries["batch"]]
    order = np.lexsort((entries["value"], cells))
    entries = entries[order]
    starts = run_starts(cells[order])
    sizes = np.diff(starts, append=len(entries))
    places = tally.batch_places[entries["batch"][starts]]
    lines = Records.of(np.zeros(len(starts), NUMBERS)).lines
    for at, side in enumerate(SIDES):
        lines[side.removesuffix("s")] = np.array(tally.table.axis(side).ids, np.int64)[places[:, at]]
    values = _capped(entries["value"], starts, sizes)
    statistic = tally.table.settings.statistic
    lines["value"], lines["decimals"] = _rounded(_statistic(values, starts, sizes, statistic))
    lines["error"] = _standard_errors(lines["value"], values, starts, sizes, statistic)
    lines["unit"] = np.maximum.reduceat(entries["unit"], starts)
    lines["count"] = sizes
    lines["id"] = -1
    return lines, places


def _capped(values: Floats, starts: Indices, sizes: Indices) -> Floats:
    """An answer that dwarfs the rest of its cell could be read off their figure, so it counts as the next one does."""
    values = values.copy()
    totals = np.add.reduceat(np.abs(values), starts)
    last = starts + sizes - 1
    for end, other_end, neighbour in ((last, starts, last - 1), (starts, last, starts + 1)):
        size = np.abs(values[end])
        next_size = np.maximum(np.abs(values[neighbour]), np.abs(values[other_end]))
        dominates = (2 * size > totals) & (size > _DOMINANCE * next_size) & (next_size > 0)
        values[end[dominates]] = values[neighbour[dominates]]
    return values


def _statistic(values: Floats, starts: Indices, sizes: Indices, statistic: str) -> Floats:
    """Of each run of rising values. A median is someone's own figure, so the middle three or four are averaged."""
    if statistic == "median":
        off_centre = np.arange(len(values)) - np.repeat(starts + (sizes - 1) / 2, sizes)
        is_middle = np.abs(off_centre) <= 1.5
        return np.asarray(np.add.reduceat(values * is_middle, starts) / np.add.reduceat(is_middle * 1, starts))
    return np.asarray(np.add.reduceat(values, starts) / (1 if statistic == "sum" else sizes))


def _standard_errors(figures: Floats, values: Floats, starts: Indices, sizes: Indices, statistic: str) -> Floats:
    """From one coarse spread for the whole table. A fit could not tell from a few figures how noisy each is."""
    if not figures.any():
        return np.full(len(figures), np.nan)
    means = np.repeat(np.add.reduceat(values, starts) / sizes, sizes)
    units = np.abs(figures) / (sizes if statistic == "sum" else 1)
    if values.min() <= 0:  # Then answers do not scatter in proportion to their size.
        units = np.full(len(units), units.max())
    spread = np.sqrt((((values - means) / np.repeat(units, sizes)) ** 2).sum() / (sizes - 1).sum())
    coarse = 2 ** (np.round(2 * np.log2(max(spread, _LEAST_SPREAD))) / 2)
    factor = {"mean": 1, "median": _MEDIAN_ERROR, "sum": sizes}[statistic]
    return _rounded(coarse * units * factor / np.sqrt(sizes))[0]


def _rounded(figures: Floats) -> tuple[Floats, Indices]:
    """To a step of 1% to 2.5%, such as 1,000 for 85,300, with the decimals to show. The step tells nothing more."""
    sizes = np.where(figures == 0, 100, np.abs(figures))
    powers = np.floor(np.log10(sizes)).astype(int) - 2
    steps = np.array([2, 5, 10])[np.digitize(sizes / 10.0**powers, [200, 500])]
    digits = np.round(figures / 10.0**powers / steps).astype(int) * steps
    values = [float(f"{each}e{power}") for each, power in zip(digits.tolist(), powers.tolist(), strict=True)]
    decimals = (-powers - (steps == 10)).clip(0)
    return np.array(values), np.where(decimals > 15, ANY_DECIMALS, decimals)


def _axis(axis: Axis, used: Indices, hidden: Collection[str], order: tuple[int, ...]) -> Axis:
    """A label that came with an answer appears with its first figure."""
    positions = set(used.tolist())
    lines = [line for at, line in enumerate(axis.lines()) if at in positions or line[1] not in hidden]
    rank = {line: at for at, line in enumerate(order)}
    return Axis.of(sorted(lines, key=lambda line: rank.get(line[0], len(rank))))


def _layer(layer: Layer, codes: Indices, hidden: Collection[str]) -> tuple[Layer, Indices]:
    """Likewise, and with the lines' new codes. Batches that span its labels get one of their own."""
    used = set(codes.tolist())
    kept = [code for code, label in enumerate(layer.labels) if code in used or label not in hidden]
    labels = [layer.labels[code] for code in kept]
    if MIXED in used or not kept:
        labels += unique_labels([_POOLED], "", labels)
    return Layer(layer.name, tuple(labels)), locate(codes, [*kept, MIXED])


def _facts(table: Table, lines: NDArray[Any]) -> tuple[Fact, ...]:
    """Only of rows and columns with something to show: a fact about one respondent's row is about that person."""
    used = {line: line for side in ("row", "column") for line in lines[side].tolist()}
    return tuple(fact for fact in (each.renumbered(used) for each in table.facts) if fact.values)
