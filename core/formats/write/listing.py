"""The columns of an export that has one line for each cell of every layer, or for each of a table's records."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from ..entries import Mark
from ..filled import Listing
from ..labels import unique_labels
from ..recipe import MARK_WORDS, Recipe
from .fields import LIMIT_COLUMN, LONG_HEADER, Strings, floats, in_batches, written


class Column(NamedTuple):
    """`texts` gives the fields of a run of lines. `kind` is label, measured, count, or estimate."""

    header: str
    kind: str
    texts: Callable[[slice], Strings]


class Listed(NamedTuple):
    """The columns of a listing, and lines for the labels that none of its own lines has."""

    columns: list[Column]
    length: int
    unlisted: list[list[str]]

    def lines(self) -> Iterator[Sequence[object]]:
        """The fields of every line under the header."""

        def batch(lines: slice) -> Iterable[Sequence[object]]:
            return zip(*(column.texts(lines).tolist() for column in self.columns), strict=True)

        yield from in_batches(self.length, batch)
        yield from self.unlisted


def of_cells(listing: Listing, escape: Callable[[str], str], checksum: float | None = None) -> Listed:
    """The columns of long.csv. A workbook, which has a `checksum`, keeps the estimates apart from the values."""
    lines = listing.records.lines
    is_estimated = np.isnan(lines["value"]) & ~np.isnan(listing.best[0])
    measured = _measured(listing, escape, with_units=False)

    @lru_cache(3)  # A gap's estimate is its best one too.
    def best_texts(part: int, start: int, stop: int) -> Strings:
        numbers = np.where(is_estimated[start:stop] | listing.has_counts, listing.best[:, start:stop], np.nan)
        return np.asarray(floats(numbers, slice(part, part + 1))[0])

    def estimate(part: int, of_gaps: bool = True) -> Callable[[slice], Strings]:
        return lambda batch: np.where(
            is_estimated[batch] | (not of_gaps), best_texts(part, batch.start, batch.stop), ""
        )

    if checksum is None:
        first = [
            Column(
                "value", "measured", lambda batch: np.where(is_estimated[batch], estimate(0)(batch), measured(batch))
            ),
            Column("estimated", "label", lambda batch: np.where(is_estimated[batch], "true", "false")),
        ]
    else:
        first = [Column("value", "measured", measured), Column("estimate", "estimate", estimate(0))]
    first += [Column("low", "estimate", estimate(1)), Column("high", "estimate", estimate(2))]
    first.append(Column("weak", "label", listing.reasons.__getitem__))
    if listing.limits.any() and checksum is None:
        first.append(Column(LIMIT_COLUMN, "label", _labelled(*np.unique(listing.limits, return_inverse=True), escape)))
    names = ("best", "best_low", "best_high") if listing.has_counts else ()
    best = [Column(name, "estimate", estimate(part, of_gaps=False)) for part, name in enumerate(names)]
    return _listed(listing, LONG_HEADER[:2], first, best, escape, Recipe(table=checksum or 0))


def of_lines(listing: Listing, escape: Callable[[str], str]) -> Listed:
    """The columns of lines.csv, under the headers that the lines came with."""
    row, column, value = (name or given for name, given in zip(listing.records.names, LONG_HEADER, strict=False))
    first = [Column(value, "measured", _measured(listing, escape, with_units=True))]
    return _listed(listing, [row, column], first, [], escape, Recipe(lines=True))


def _listed(
    listing: Listing,
    sides: list[str],
    first: list[Column],
    best: list[Column],
    escape: Callable[[str], str],
    recipe: Recipe,
) -> Listed:
    """`first` follow the row and column, and begin with the value."""
    source = listing.source
    records = listing.records
    lines = records.lines
    places = {"rows": lines["row"], "columns": lines["column"]}
    labels = {"rows": source.rows, "columns": source.columns}
    dimensions = [
        Column(name, "label", _labelled([*texts, ""], codes, escape))
        for (name, texts), codes in zip(records.dimensions, records.codes.T, strict=True)
    ]
    facts = [[fact.values.get(place, "") for place in range(len(labels[fact.side]))] for fact in source.facts]
    has_errors = not np.isnan(lines["error"]).all()
    groups = {
        "row_labels": [Column(sides[0], "label", _labelled(source.rows, lines["row"], escape))],
        "column_labels": [Column(sides[1], "label", _labelled(source.columns, lines["column"], escape))],
        "values": first[:1],
        "ranges": first[1:],
        "layers": dimensions[: len(records.layers)],
        "count": [Column("n", "count", _figures(lines["count"]))] * listing.has_counts,
        "errors": [Column("standard_error", "count", _figures(lines["error"]))] * has_errors,
        "best": best,
        "facts": [
            Column(fact.name, "label", _labelled(texts, places[fact.side], escape))
            for fact, texts in zip(source.facts, facts, strict=True)
        ],
        "spare": dimensions[len(records.layers) :],
        "marks": [Column("mark", "label", _labelled(MARK_WORDS, _marks(listing), str))] * bool(_marks(listing).any()),
    }
    headers = iter(unique_labels([column.header for group in groups.values() for column in group], "Column"))
    named = {role: tuple(next(headers) for _ in group) for role, group in groups.items()}
    recipe = msgspec.structs.replace(
        recipe,
        **{
            role: "".join(named[role]) for role in ("row_labels", "column_labels", "values", "count", "errors", "marks")
        },
        **{role: named[role] for role in ("layers", "facts", "spare")},
        **{name: getattr(source, name) for name in ("corner", "statistic", "absent", "decimal")},
        names=records.names,
        plain=source.records is None,
    )
    columns = [
        column._replace(header=escape(header))
        for role, group in groups.items()
        for column, header in zip(group, named[role], strict=True)
    ]
    positions = np.column_stack([lines["row"], lines["column"], records.codes[:, : len(records.layers)]])
    columns.append(Column(recipe.header, "label", _first_positions(positions).__getitem__))

    unlisted = []
    fact_columns = sum(len(groups[role]) for role in list(groups)[: list(groups).index("facts")])
    for at, (side, texts) in enumerate(labels.items()):
        for place in np.setdiff1d(np.arange(len(texts)), places[side]).tolist():
            line = [""] * len(columns)
            line[at] = escape(texts[place])
            for k, fact in enumerate(source.facts):
                line[fact_columns + k] = escape(facts[k][place]) if fact.side == side else ""
            line[-1] = f"{place} {place}"
            unlisted.append(line)
    return Listed(columns, len(lines), unlisted)


def _labelled(labels: Iterable[str], codes: NDArray[Any], escape: Callable[[str], str]) -> Callable[[slice], Strings]:
    texts = np.array(list(map(escape, labels)), object)
    return lambda batch: texts[codes[batch]]


def _figures(numbers: NDArray[np.float64]) -> Callable[[slice], Strings]:
    distinct, codes = np.unique(numbers, return_inverse=True)
    return _labelled((str(number).removesuffix(".0").replace("nan", "") for number in distinct.tolist()), codes, str)


def _measured(listing: Listing, escape: Callable[[str], str], with_units: bool) -> Callable[[slice], Strings]:
    lines = listing.records.lines
    texts = np.full(len(lines), "", object)
    has_value = ~np.isnan(lines["value"])
    texts[has_value] = written(lines.compress(has_value), with_units)
    for line in np.flatnonzero(np.isin(lines["id"], list(listing.records.texts))).tolist():
        texts[line] = escape(listing.records.texts[int(lines["id"][line])].text)
    return texts.__getitem__


def _marks(listing: Listing) -> NDArray[np.uint8]:
    """A row or a column that is left out of the fit marks each of its values."""
    source = listing.source
    lines = listing.records.lines
    is_left_out = np.isin(lines["row"], source.left_out_rows) | np.isin(lines["column"], source.left_out_columns)
    return np.where(is_left_out & ~np.isnan(lines["value"]), np.uint8(Mark.LEFT_OUT), lines["mark"])


def _first_positions(positions: NDArray[Any]) -> Strings:
    """Written out on the lines where some label first appears."""
    texts = np.full(len(positions), "", object)
    firsts = np.unique(np.concatenate([np.unique(codes, return_index=True)[1] for codes in positions.T]))
    texts[firsts] = [" ".join(map(str, line)) for line in positions[firsts].tolist()]
    return texts
