"""The stored forms: a change's steps as JSON, and a table as an npz file with JSON inside it.

Every name and order that reaches the disk is spelt out here. To change one takes a migration.
"""

import base64
import io
import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.lib.recfunctions import require_fields
from numpy.typing import NDArray

from ..formats import NUMBERS, Entry, Fact, Layer, Line, Number, Records, Text
from ..sheets.axis import Axis
from ..sheets.record_steps import KeepLines, NameFact, SetFacts, SetLayer, SetLines
from ..sheets.settings import SheetSettings
from ..sheets.steps import Delete, HoldCells, Insert, Rename, Reorder, Replace, SetCells, SetSetting, Step, Transpose
from ..sheets.table import Table

# A step is stored as [name, field, ...]. Steps that hold cells or tables are written by `_dump_step` itself.
_PLAIN_STEPS: dict[str, tuple[type[Step], tuple[str, ...]]] = {
    "insert": (Insert, ("side", "lines")),
    "delete": (Delete, ("side", "lines")),
    "rename": (Rename, ("side", "labels")),
    "reorder": (Reorder, ("side", "old", "new")),
    "transpose": (Transpose, ()),
    "setting": (SetSetting, ("name", "old", "new")),
    "keep_lines": (KeepLines, ("is_kept",)),
    "name_fact": (NameFact, ("position", "side", "old", "new")),
    "facts": (SetFacts, ("name", "values")),
}
_STEP_NAMES = {kind: name for name, (kind, _) in _PLAIN_STEPS.items()}
STORED_SETTINGS = (
    "title",
    "description",
    "corner",
    "decimal",
    "blank_weak",
    "method",
    "rank",
    "rate",
    "steps",
    "lower",
    "upper",
    "effort",
    "left_out",
    "ordinary",
    "withheld",
    "totals",
    "shape",
    "statistic",
    "absent",
    "threshold",
    "question",
    "typical",
    "may_add_labels",
)


def dump_steps(steps: Iterable[Step]) -> str:
    """The JSON of a change's steps."""
    return json.dumps([_dump_step(step) for step in steps], separators=(",", ":"))


def load_steps(text: str) -> list[Step]:
    """The reverse of `dump_steps`."""
    return [_load_step(name, fields) for name, *fields in json.loads(text)]


def dump_table(table: Table) -> bytes:
    """The bytes of a snapshot."""
    arrays: dict[str, Any] = {"numbers": table.numbers}
    rest: dict[str, Any] = {
        "rows": table.rows.lines(),
        "columns": table.columns.lines(),
        "texts": [(row, column, text.text, text.reason) for (row, column), text in table.texts.items()],
        "settings": {name: getattr(table.settings, name) for name in STORED_SETTINGS},
        "facts": [(fact.name, fact.side, list(fact.values.items())) for fact in table.facts],
    }
    if records := table.records:  # The cells follow from the lines.
        arrays = {"numbers": table.numbers[:0], "lines": records.lines, "codes": records.codes}
        rest["texts"] = []
        rest["records"] = {
            "layers": [(layer.name, layer.labels) for layer in records.layers],
            "spare": [(column.name, column.labels) for column in records.spare],
            "texts": [(line_id, text.text, text.reason) for line_id, text in records.texts.items()],
            "names": records.names,
        }
    file = io.BytesIO()
    np.savez(file, **arrays, json=np.frombuffer(json.dumps(rest).encode(), np.uint8))
    return file.getvalue()


def load_table(data: bytes) -> Table:
    """The reverse of `dump_table`, for any released version."""
    with np.load(io.BytesIO(data), allow_pickle=False) as file:
        numbers = file["numbers"]
        rest = json.loads(file["json"].tobytes())
        records = _load_records(file["lines"], file["codes"], rest["records"]) if "records" in rest else None
    if numbers.dtype != NUMBERS:  # Version 0.1 stored no marks.
        numbers = require_fields(numbers, NUMBERS)
    texts = {(row, column): Text(text=text, reason=reason) for row, column, text, reason in rest["texts"]}
    facts = tuple(Fact(name=name, side=side, values=dict(values)) for name, side, values in rest.get("facts", ()))
    settings = SheetSettings(**rest["settings"])
    return Table(Axis.of(rest["rows"]), Axis.of(rest["columns"]), numbers, texts, settings, facts, records)


def _load_records(lines: NDArray[Any], codes: NDArray[np.int32], rest: dict[str, Any]) -> Records:
    return Records(
        lines,
        codes,
        layers=tuple(map(_load_layer, rest["layers"])),
        spare=tuple(map(_load_layer, rest["spare"])),
        texts={line_id: Text(text=text, reason=reason) for line_id, text, reason in rest["texts"]},
        names=tuple(rest["names"]),
    )


def _dump_step(step: Step) -> list[Any]:
    if isinstance(step, SetCells):
        return ["cells", *((*key, _dump_entry(old), _dump_entry(new)) for key, (old, new) in step.cells.items())]
    if isinstance(step, HoldCells):
        return ["hold", *((*key, _dump_entry(entry)) for key, entry in step.cells.items())]
    if isinstance(step, SetLines):
        return ["lines", *((key, _dump_line(old), _dump_line(new)) for key, (old, new) in step.lines.items())]
    if isinstance(step, SetLayer):
        return ["layer", step.position, *(layer and (layer.name, layer.labels) for layer in (step.old, step.new))]
    if isinstance(step, Replace):
        return ["replace", *(base64.b64encode(dump_table(table)).decode() for table in (step.old, step.new))]
    name = _STEP_NAMES[type(step)]
    return [name, *(getattr(step, field) for field in _PLAIN_STEPS[name][1])]


def _load_step(name: str, fields: list[Any]) -> Step:
    if name == "cells":
        return SetCells({(row, column): (_load_entry(old), _load_entry(new)) for row, column, old, new in fields})
    if name == "hold":
        return HoldCells({(row, column): _load_entry(entry) for row, column, entry in fields})
    if name == "lines":
        return SetLines({key: (_load_line(old), _load_line(new)) for key, old, new in fields})
    if name == "layer":
        position, before, after = fields
        return SetLayer(position, before and _load_layer(before), after and _load_layer(after))
    if name == "replace":
        old, new = (load_table(base64.b64decode(text)) for text in fields)
        return Replace(old=old, new=new)
    kind, field_names = _PLAIN_STEPS[name]
    return kind(**dict(zip(field_names, fields, strict=True)))


def _load_layer(fields: list[Any]) -> Layer:
    return Layer(name=fields[0], labels=tuple(fields[1]))


def _dump_line(line: Line | None) -> tuple[Any, ...] | None:
    return line and (line.row, line.column, line.labels, _dump_entry(line.entry), line.weight, line.error)


def _load_line(fields: list[Any] | None) -> Line | None:
    if fields is None:
        return None
    row, column, labels, entry, weight, error = fields
    return Line(row=row, column=column, labels=tuple(labels), entry=_load_entry(entry), weight=weight, error=error)


def _dump_entry(entry: Entry) -> tuple[Any, ...] | None:
    if isinstance(entry, Number):
        return entry.value, entry.decimals, entry.unit, entry.mark
    return entry and (entry.text, entry.reason)


def _load_entry(fields: list[Any] | None) -> Entry:
    if fields is None:
        return None
    if isinstance(fields[0], str):
        return Text(text=fields[0], reason=fields[1])
    mark = fields[3] if len(fields) > 3 else 0  # Version 0.1 stored no marks.
    return Number(value=fields[0], decimals=fields[1], unit=fields[2], mark=mark)
