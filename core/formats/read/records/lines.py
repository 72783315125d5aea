"""What a file says of each value besides its row and column: its layers, its count or standard error, its facts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....errors import InputError
from ...entries import UNITS
from ...facts import Labelled, find_fact
from ...labels import unique_labels
from ...limits import check_layer, check_records, checked_text
from ...records import NO_LABEL, UNKNOWN, Fact, Layer, Records
from ...source import Source
from ...wording import counted, listed
from ..fields import Codes, Flags, Positions, combined_codes
from ..findings import Findings
from ..layout.keys import filled_down, in_order, in_sheet_order, key_labels
from ..layout.roles import Roles
from ..tokens import Kind, Tokens
from ..values import ParsedValues

_SIZE_ROOM = 8


def read_records(
    tokens: Tokens, body: Positions, lines: Positions, found: ParsedValues, roles: Roles, findings: Findings
) -> Records:
    """One record for each of the values found. `lines` are their rows of the file, by position in `body`."""
    check_records(len(lines))
    in_file = body[lines]
    has_value = ~np.isnan(found.numbers["value"])
    keys = [filled_down(tokens, body, j, roles.is_own)[lines] for j in roles.layers]
    # A line that has no value and names no layer lists no cell: it is there for its labels or facts.
    kept = np.all([tokens.kind_of[key] > Kind.BLANK for key in keys], 0) | has_value
    kept[list(found.line_texts)] = True
    names = unique_labels([roles.names[j] for j in roles.layers + roles.spare], "Layer")
    layers = [
        _layer(tokens, name, key[kept], in_file[kept], roles.orders.get(j), findings)
        for name, key, j in zip(names, keys, roles.layers, strict=False)
    ]
    spare = [
        _spare(tokens, name, tokens.fields.spread(in_file[kept], [j])[:, 0])
        for name, j in zip(names[len(keys) :], roles.spare, strict=True)
    ]
    ids = np.cumsum(kept) - 1
    records = Records.of(
        found.numbers.compress(kept),
        np.column_stack([codes for _, codes in layers + spare]) if names else None,
        layers=tuple(layer for layer, _ in layers),
        spare=tuple(layer for layer, _ in spare),
        texts={int(ids[line]): text for line, text in found.line_texts.items()},
        names=roles.headers,
    )
    if found.errors is not None:
        records.lines["error"] = found.errors[kept]
    for field, noun, columns in (("count", "count", roles.count), ("error", "standard error", roles.errors)):
        for j in columns:
            given = _precision(tokens, in_file, j, has_value, found.decimal, noun, roles.names[j])[kept]
            records.lines[field] = np.where(np.isnan(given), records.lines[field], given)
    if not roles.is_own:
        _share_currency(records, findings)
    _remark_on_precision(records.lines, in_file[kept], roles, findings)
    return records


def read_facts(tokens: Tokens, body: Positions, sides: list[Labelled], roles: Roles) -> tuple[Fact, ...]:
    """`sides` say which row, and in a long table which column, each of the file's rows in `body` names."""
    facts = []
    for j, name in zip(roles.facts, unique_labels([roles.names[j] for j in roles.facts], "Fact"), strict=True):
        key = tokens.fields.spread(body, [j])[:, 0]
        texts, codes = key_labels(tokens.fields, [key])
        column = Labelled(texts, np.where(tokens.kind_of[key] > Kind.BLANK, codes, -1))
        facts.append(find_fact(name, column, sides, body + 1))
    return tuple(facts)


def remark_on_records(source: Source, roles: Roles, findings: Findings) -> None:
    """Say what became of repeated cells, and of the columns that have no role."""
    remark_on_repeats(source, findings)
    if kept := [roles.names[j] for j in roles.spare]:
        findings.asides.append(f"Kept {listed(kept, 12)} with the lines, for pivoting the table again.")
    if dropped := [roles.names[j] for j in roles.unused if j not in roles.spare]:
        findings.remarks.append(f"Dropped the column{'s' * (len(dropped) > 1)} {listed(dropped, 12)}.")


def remark_on_repeats(source: Source, findings: Findings) -> None:
    """Say how many cells have several lines, and how these combine."""
    if source.records is None:
        return
    has_value = ~np.isnan(source.records.lines["value"])
    lines = source.records.lines.compress(has_value)
    layers = source.records.codes[has_value, : len(source.records.layers)]
    cell = combined_codes([lines["row"], lines["column"], *layers.T])
    sizes = np.bincount(cell)
    if sizes.max(initial=0) < 2:
        return
    findings.has_repeats = True
    one_each = np.zeros(len(sizes))
    one_each[cell] = lines["value"]
    differs = lines["value"] != one_each[cell]
    example = lines[(differs if differs.any() else sizes[cell] > 1).argmax()]
    repeated = int((sizes > 1).sum())
    cells = counted(repeated, "cell") if layers.size else f"{counted(repeated, 'pair')} of row and column"
    how = "average" if source.statistic == "mean" else source.statistic
    differing = np.count_nonzero(np.bincount(cell[differs]))
    findings.remarks.append(
        f"{cells} came more than once, {differing:,} with different values, and got the {how}: "
        f"for example {source.rows[example['row']]} / {source.columns[example['column']]}."
    )


def _share_currency(records: Records, findings: Findings) -> None:
    """Some people write the currency and some do not. Bare numbers of another size are another measure, and stay so."""
    lines = records.lines
    has_value = ~np.isnan(lines["value"])
    is_marked = has_value & (lines["unit"] > 0)
    is_bare = has_value & ~is_marked
    units = np.unique(lines["unit"][is_marked])
    if len(units) != 1 or UNITS[units[0]] == "%" or not is_bare.any():
        return
    cell = combined_codes([lines["row"], lines["column"], *records.codes[:, : len(records.layers)].T])
    low, high = np.quantile(np.abs(lines["value"][is_marked]), [0.1, 0.9])
    sizes = np.abs(lines["value"][is_bare])
    is_alike = (low / _SIZE_ROOM <= sizes) & (sizes <= high * _SIZE_ROOM)
    if is_alike.mean() >= 0.9 and np.isin(cell[is_marked], cell[is_bare]).any():
        lines["unit"][is_bare] = units[0]
        findings.asides.append(f"Read {counted(len(sizes), 'bare number')} as {UNITS[units[0]]}, like the others.")


def _layer(
    tokens: Tokens, name: str, key: Codes, in_file: Positions, order: dict[str, int] | None, findings: Findings
) -> tuple[Layer, Positions]:
    """`order` is that of the sheet, if the file is its export."""
    labels, codes = key_labels(tokens.fields, [key], order is not None)
    check_layer(name, len(labels))
    if "" in labels:
        blank = in_file[codes == labels.index("")]
        where = f"{counted(len(blank), 'value')}, the first in line {blank[0] + 1:,}"
        findings.remarks.append(f"{listed([name])} is blank beside {where}. A blank gets the label “{NO_LABEL}”.")
    labels = unique_labels([label or NO_LABEL for label in labels or [""]], name)
    labels, codes = in_order(labels, codes) if order is None else in_sheet_order(labels, codes, order)
    return Layer(name, tuple(labels)), codes


def _spare(tokens: Tokens, name: str, key: Codes) -> tuple[Layer, Positions]:
    is_said = tokens.kind_of[key] > Kind.BLANK
    labels, said = in_order(*key_labels(tokens.fields, [key[is_said]]))
    codes = np.full(len(key), UNKNOWN)
    codes[is_said] = said
    return Layer(name, tuple(map(checked_text, labels))), codes


def _precision(
    tokens: Tokens, in_file: Positions, column: int, has_value: Flags, decimal: str, noun: str, name: str
) -> NDArray[np.float64]:
    """A column of counts or of standard errors. NaN where it gives none, or zero, which no figure can rest on."""
    codes = tokens.fields.spread(in_file, [column])[:, 0]
    numbers, texts = tokens.read(codes, decimal)
    faults = {
        "is not a number": np.isin(codes, list(texts)),
        "is negative": numbers["value"] < 0,
        "has a unit": (numbers["unit"] > 0) & (noun == "count"),
    }
    for fault, is_at_fault in faults.items():
        for line in np.flatnonzero(is_at_fault & has_value)[:1]:
            text = listed([tokens.fields.texts[codes[line]]])
            raise InputError(f"The {noun} {text} in the column {listed([name])}, line {in_file[line] + 1:,}, {fault}.")
    return np.where(numbers["value"] > 0, numbers["value"], np.nan)


def _remark_on_precision(lines: NDArray[Any], in_file: Positions, roles: Roles, findings: Findings) -> None:
    bare = in_file[~np.isnan(lines["value"]) & np.isnan(lines["count"]) & np.isnan(lines["error"])]
    if len(bare) and (columns := roles.count + roles.errors) and not roles.is_own:
        where = f"{counted(len(bare), 'value')}, the first in line {bare[0] + 1:,}"
        names = listed([roles.names[j] for j in columns])
        findings.remarks.append(f"There is nothing, or zero, in {names} beside {where}. Each counts as one answer.")
