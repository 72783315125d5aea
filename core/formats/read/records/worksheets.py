"""A workbook with one worksheet a layer."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....combining import MAX_LAYERS
from ....errors import InputError
from ...entries import NUMBERS, Mark
from ...labels import match_labels
from ...limits import check_layer, check_lines, check_records
from ...records import UNKNOWN, Fact, Layer, Records
from ...source import Source
from ...wording import listed


def stacked(sources: dict[str, Source], statistic: str, absent: str) -> Source:
    """One table from several, by their worksheets' names. Labels are matched as in a merge."""
    name = "Year" if all(re.fullmatch(r"(?:19|20)\d\d", label) for label in sources) else "Worksheet"
    check_layer(name, len(sources))
    parts = [_as_records(source, absent) for source in sources.values()]
    check_records(sum(len(part.lines) for part in parts))
    rows, row_maps = _united([source.rows for source in sources.values()])
    columns, column_maps = _united([source.columns for source in sources.values()])
    check_lines(len(rows), len(columns))
    lines = np.concatenate(
        [
            part.moved(i[part.lines["row"]], j[part.lines["column"]]).lines
            for part, i, j in zip(parts, row_maps, column_maps, strict=True)
        ]
    )
    lines["id"] = np.arange(len(lines))
    sizes = [len(part.lines) for part in parts]
    starts = np.cumsum([0, *sizes]).tolist()
    layers = [(Layer(name, tuple(sources)), np.repeat(np.arange(len(parts)), sizes))]
    layers += [_dimension(parts, layer.name) for layer in parts[0].layers]
    if len(layers) > MAX_LAYERS:
        raise InputError(f"With the worksheets, the table would have {len(layers)} layers; the limit is {MAX_LAYERS}.")
    spare = [_dimension(parts, layer.name) for layer in parts[0].spare]
    records = Records(
        lines,
        np.column_stack([codes for _, codes in layers + spare]).astype(np.int32),
        tuple(layer for layer, _ in layers),
        tuple(layer for layer, _ in spare),
        {start + line: text for start, part in zip(starts, parts, strict=False) for line, text in part.texts.items()},
        parts[0].names,
    )
    first = next(iter(sources.values()))
    return Source(
        rows,
        columns,
        corner=first.corner,
        decimal=first.decimal,
        title=first.title * all(source.title == first.title for source in sources.values()),
        description=first.description,
        facts=_facts(sources, {"rows": (rows, row_maps), "columns": (columns, column_maps)}),
        records=records,
        statistic=statistic,
        absent=absent,
    )


def _as_records(source: Source, absent: str) -> Records:
    """A line for each number and text, and for each gap if only the listed cells exist."""
    records = source.records
    if records is None:
        places = list(source.texts)
        if absent == "do-not-exist":
            check_records(len(source.rows) * len(source.columns))
            places += [(i, j) for i, j in np.argwhere(np.isnan(source.dense())).tolist() if (i, j) not in source.texts]
        empty = np.array([(i, j, np.nan, 0, 0, 0) for i, j in places], NUMBERS)
        texts = dict(enumerate(source.texts.values()))
        records = Records.of(np.concatenate([empty, source.numbers]), texts=texts, names=(source.corner, "", ""))
    lines = records.lines.copy()
    is_left_out = np.isin(lines["row"], source.left_out_rows) | np.isin(lines["column"], source.left_out_columns)
    lines["mark"][is_left_out] = Mark.LEFT_OUT
    return replace(records, lines=lines)


def _united(lists: list[list[str]]) -> tuple[list[str], list[NDArray[Any]]]:
    """All the labels, and for each list where its own stand among them."""
    labels: list[str] = []
    maps = []
    for own in lists:
        matches = match_labels(own, labels)
        for place, label in enumerate(own):
            if place not in matches:
                matches[place] = len(labels)
                labels.append(label)
        maps.append(np.array([matches[place] for place in range(len(own))], np.intp))
    return labels, maps


def _dimension(parts: list[Records], name: str) -> tuple[Layer, NDArray[Any]]:
    """A layer or a spare column through all the worksheets. Some may lack a spare one."""
    places = [next((k for k, each in enumerate(part.dimensions) if each.name == name), None) for part in parts]
    if None in places and any(layer.name == name for layer in parts[0].layers):
        raise InputError(f"Some worksheet has no column {listed([name])}.")
    pairs = list(zip(parts, places, strict=True))
    labels, maps = _united([[] if k is None else list(part.dimensions[k].labels) for part, k in pairs])
    codes = [
        np.full(len(part.lines), UNKNOWN) if k is None else np.append(known, UNKNOWN)[part.codes[:, k]]
        for (part, k), known in zip(pairs, maps, strict=True)
    ]
    return Layer(name, tuple(labels)), np.concatenate(codes)


def _facts(sources: dict[str, Source], sides: dict[str, tuple[list[str], list[NDArray[Any]]]]) -> tuple[Fact, ...]:
    found: dict[tuple[str, Any], dict[int, str]] = {}
    for place, (worksheet, source) in enumerate(sources.items()):
        for fact in source.facts:
            labels, maps = sides[fact.side]
            values = found.setdefault((fact.name, fact.side), {})
            for line, text in fact.values.items():
                if (earlier := values.setdefault(int(maps[place][line]), text)) != text:
                    raise InputError(
                        f"The column {listed([fact.name])} cannot be a fact: {listed([labels[maps[place][line]]])} has "
                        f"{listed([text])} in the worksheet {listed([worksheet])}, and {listed([earlier])} before it."
                    )
    return tuple(Fact(name, side, values) for (name, side), values in found.items())
