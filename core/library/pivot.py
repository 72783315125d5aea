"""`pivot`: a model of records, one a line of a data frame."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import InputError
from ..estimate import REASONS, Accuracy, Dimension, Model, Observations, Prediction, RecordsModel, Settings, estimate
from ..estimate.insights import Breakdown, break_down, wild_answers
from ..estimate.numerics.arrays import Flags, Floats, Indices
from ..estimate.observations import MAX_MAGNITUDE
from ..estimate.pipeline import MAX_CELLS
from ..estimate.records.lines import Records
from ..formats import (
    ABSENT_MEANINGS,
    MAX_LAYERS,
    UNITS,
    Labelled,
    check_facts,
    check_layer,
    check_lines,
    check_records,
    counted,
    find_fact,
)
from ..formats.records import NO_LABEL
from .reading.cells import label_text
from .reading.frames import Frame, Labels, holding
from .reading.layout import Key, Layout
from .results.frames import table_frame
from .results.notebook import summary, table_html
from .results.predictions import Predictions


@dataclass(frozen=True, eq=False, repr=False)
class PivotTable:
    """One layer, filled. Every array is (rows, columns)."""

    rows: list[str]
    columns: list[str]
    values: Floats  # Best estimates; NaN where there is none.
    low: Floats  # The 90% range of the true figure
    high: Floats
    measured: Floats  # The statistic of the cell's lines; NaN where it has none.
    n: Floats  # How many answers that rests on
    weak: NDArray[np.object_]  # Why an estimate is weak or a gap stays blank; else None.
    accuracy: Accuracy
    _pivot: "Pivot"
    _choice: list[int | None]

    def to_frame(self, part: str = "values", *, backend: str | None = None) -> Any:
        """One of the arrays, by its name, under the records' own labels. "long" gives them all, one line a cell.

        The frame is of the kind that came in, or else pandas'. `backend` may be "pandas", "polars" or "pyarrow".
        """
        names = ("values", "low", "high", "measured", "n", "weak")
        return table_frame(self._pivot._layout, part, {name: getattr(self, name) for name in names}, names, backend)

    def __repr__(self) -> str:
        return f"<PivotTable: {summary(self._pivot._observations.layer(self._choice), self.accuracy)}>"

    def _repr_html_(self) -> str:
        return self._pivot._html(self._choice)


class Suspect(NamedTuple):
    """A line that looks wrong, and so was left out of the fit."""

    line: int  # Its position in the frame, from 0
    value: float
    implied: float


@dataclass(frozen=True, eq=False, repr=False)
class Pivot:
    """A fitted pivot table that is asked by label."""

    _names: tuple[Hashable, ...]  # The frame's columns for the rows, the columns and each layer
    _lines: Indices  # Its lines that have a value
    _observations: Observations
    _model: Model
    _layout: Layout
    notes: tuple[str, ...]

    @property
    def rows(self) -> list[str]:
        """The row labels, in order of appearance."""
        return _in_given_order(self._observations.rows)

    @property
    def columns(self) -> list[str]:
        """The column labels, in order of appearance."""
        return _in_given_order(self._observations.columns)

    @property
    def layers(self) -> dict[Hashable, list[str]]:
        """Each layer's labels."""
        return dict(zip(self._names[2:], map(_in_given_order, self._records.layers), strict=True))

    @property
    def accuracy(self) -> Accuracy:
        """How far off the estimates typically are. Its figures for each column are in the order of `columns`."""
        return self._by_column(self._model.accuracy)

    @property
    def suspects(self) -> list[Suspect]:
        """The lines that look wrong, the most doubtful first. The fit leaves them out unless they are `confirmed`."""
        found = wild_answers(self._observations, self._model)
        return list(map(Suspect, self._lines[found.lines].tolist(), found.values.tolist(), found.implied.tolist()))

    def why(
        self, row: Any, column: Any, layer: Mapping[Hashable, Any] | None = None, /, **labels: Any
    ) -> Breakdown | None:
        """A cell's best estimate taken apart. Layers are named as for `table`. None for a total or a blank."""
        pair = Frame({self._names[0]: row, self._names[1]: column})
        model = self._model.layer(self._choice({**(layer or {}), **labels}))
        return break_down(model, int(self._codes(pair, 0)[0]), int(self._codes(pair, 1)[0]))

    def predict(self, cells: Any, n: ArrayLike | None = None) -> Predictions:
        """Best estimates (cells,) for a frame of rows, columns and layers. A layer that is left out is pooled.

        Ranges are for the true figure or, with `n`, for a figure measured on that many answers.
        """
        frame = Frame(cells)
        codes = np.column_stack([self._codes(frame, axis) for axis in range(len(self._names))])
        try:
            answers = np.broadcast_to(np.asarray(np.inf if n is None else n, float), len(frame))
        except (TypeError, ValueError):
            raise InputError(f"n must be one number, or one for each of the {len(frame):,} cells.") from None
        if (answers <= 0).any():
            raise InputError(f"n must be above 0, and it is {answers.min():g}.")
        found = self._best(codes, np.where(np.isnan(answers), np.inf, answers))
        keys = tuple(Key.of(name, frame.column(frame.position(name))) for name in self._names if name in frame.names)
        is_known = (found.low == found.high) & (found.reason == 0)  # A best estimate stands in for a measured figure.
        return Predictions.of(found, is_known, keys, frame.backend or self._layout.backend, cells)

    def table(self, layer: Mapping[Hashable, Any] | None = None, /, **labels: Any) -> PivotTable:
        """The filled table of one layer, as in `table(degree="Master's")`. A layer that is not named is pooled."""
        choice = self._choice({**(layer or {}), **labels})
        observations = self._observations
        shape = observations.shape
        if shape[0] * shape[1] > MAX_CELLS:
            raise InputError(f"The table has over {MAX_CELLS:,} cells. Use `predict` for those that you need.")
        pairs = np.ix_(observations.rows.codes, observations.columns.codes)
        found = self._in_layer(choice, *pairs)
        measured = observations.layer(choice).triplets()
        return PivotTable(
            rows=self.rows,
            columns=self.columns,
            values=found.values,
            low=found.low,
            high=found.high,
            measured=measured.to_dense()[pairs],
            n=np.nan_to_num(measured.with_values(self._records.answers(choice)).to_dense()[pairs]),
            weak=REASONS[found.reason],
            accuracy=self._by_column(self._model.layer(choice).accuracy),
            _pivot=self,
            _choice=choice,
        )

    def to_frame(self, part: str = "values", *, backend: str | None = None) -> Any:
        """`table().to_frame(...)`, in which every layer is pooled."""
        return self.table().to_frame(part, backend=backend)

    def __repr__(self) -> str:
        layers = "".join(f"; {counted(len(labels), 'layer')} by {name}" for name, labels in self.layers.items())
        return f"<Pivot: {summary(self._observations, self.accuracy)}{layers}>"

    def _repr_html_(self) -> str:
        return self._html(self._choice({}))

    def _html(self, choice: list[int | None]) -> str:
        layers = zip(self._records.layers, choice, strict=True)
        chosen = [f"{layer.name}: {'all, pooled' if code is None else layer.labels[code]}." for layer, code in layers]
        notes = [" ".join(chosen)] * bool(chosen) + list(self.notes)
        accuracy = self._model.layer(choice).accuracy
        return table_html(self._observations.layer(choice), partial(self._in_layer, choice), accuracy, notes)

    def _in_layer(self, choice: list[int | None], rows: Indices, columns: Indices) -> Prediction:
        """Best estimates at codes that broadcast."""
        codes = np.broadcast_arrays(rows, columns, *(-1 if code is None else code for code in choice))
        found = self._best(np.column_stack([each.ravel() for each in codes]), np.full(codes[0].size, np.inf))
        values, low, high = np.reshape([found.values, found.low, found.high], (3, *codes[0].shape))
        return Prediction(values, low, high, found.reason.reshape(codes[0].shape))

    @property
    def _records(self) -> Records:
        assert self._observations.records is not None
        return self._observations.records

    def _choice(self, labels: Mapping[Any, Any]) -> list[int | None]:
        if unknown := [name for name in labels if name not in self._names[2:]]:
            raise InputError(f"There is no layer {unknown[0]!r:.40}.")
        codes = [int(self._codes(Frame(labels), axis)[0]) for axis in range(2, len(self._names))]
        return [None if code < 0 else code for code in codes]

    def _best(self, cells: Indices, answers: Floats) -> Prediction:
        if isinstance(self._model, RecordsModel) and not self._records.is_plain:
            return self._model.best_of_cells(cells, answers)
        return self._model.complete(self._observations, cells[:, 0], cells[:, 1])

    def _codes(self, frame: Frame, axis: int) -> Indices:
        """The codes of one dimension's column; -1 where a layer is to be pooled."""
        name = self._names[axis]
        if axis >= 2 and name not in frame.names:
            return np.full(len(frame), -1)
        texts, positions = frame.labels(name)
        if axis < 2 and (positions < 0).any():
            raise InputError(f"The column {name!r:.40} is blank in line {(positions < 0).argmax() + 1:,}.")
        code_of = {label: code for code, label in enumerate(self._records.dimensions[axis].labels)}
        for place, text in enumerate(texts):
            if text not in code_of and len(frame) == 1:
                raise InputError(f"The records have no such label as {text!r:.40} in the column {name!r:.40}.")
            if text not in code_of:
                raise InputError(f"{holding(name, text, positions == place)} The records have no such label.")
        return np.array([*map(code_of.get, texts), code_of.get(NO_LABEL, -1)], np.intp)[positions]

    def _by_column(self, accuracy: Accuracy) -> Accuracy:
        codes = self._observations.columns.codes
        return replace(
            accuracy, column_miss=accuracy.column_miss[codes], column_average_miss=accuracy.column_average_miss[codes]
        )


def pivot(
    frame: Any,
    rows: Hashable,
    columns: Hashable,
    values: Hashable,
    layers: Iterable[Hashable] | str = (),
    count: Hashable | None = None,
    facts: Iterable[Hashable] | str = (),
    statistic: str = "mean",
    *,
    error: Hashable | None = None,
    absent: str = "gaps",
    confirmed: Hashable | None = None,
    method: str = "auto",
    **settings: Any,
) -> Pivot:
    """Fit the records in a pandas, polars or Arrow frame. The arguments from `rows` to `facts` name its columns.

    A line with no value is a gap, which may carry facts. `error` names a column of standard errors, and `confirmed`
    one that is true for values known to be right. With `absent="do-not-exist"`, only cells that have a line exist.
    The settings are those of `complete`. Raises InputError, naming the column and line, for what cannot be read.
    """
    chosen = Settings(method, **settings)
    names = (rows, columns, *_as_names(layers))
    facts = _as_names(facts)
    _check_roles(names, facts, (values, count, error), absent)
    source = Frame(frame)
    check_records(len(source))
    entries = source.entries(values)
    if (wild := np.abs(entries.values) > MAX_MAGNITUDE).any():
        limit = f"A value is a finite number of at most {MAX_MAGNITUDE:g}."
        raise InputError(f"{holding(values, entries.values[wild][0], wild)} {limit}")
    counts = source.precisions(count, "count")
    errors = np.fmin(source.precisions(error, "standard error"), entries.errors)

    labels = [source.labels(name) for name in names]
    placed = (labels[0].positions >= 0) & (labels[1].positions >= 0)
    labels[2:] = [_with_blank_label(each, placed) for each in labels[2:]]
    dimensions = _dimensions(source, names, labels, facts)
    cells = np.column_stack([each.positions for each in labels])
    has_value = ~np.isnan(entries.values)
    lines = np.flatnonzero(placed & has_value)
    is_limit = placed & ~np.isnan(entries.at_least)
    observations = Observations.build(
        dimensions[0],
        dimensions[1],
        cells[lines, 0],
        cells[lines, 1],
        entries.values[lines],
        confirmed=None if confirmed is None else source.entries(confirmed).values[lines] > 0,
        unit_codes=entries.unit_codes[lines],
        units=UNITS,
        absent=cells[placed & entries.absent],
        limits=np.column_stack([cells[is_limit], entries.at_least[is_limit], entries.at_most[is_limit]]),
        layers=dimensions[2:],
        layer_index=cells[lines, 2:],
        counts=counts[lines],
        errors=errors[lines],
        statistic=statistic,
        listed=cells[placed & ~has_value & ~entries.absent] if absent == "do-not-exist" else None,
    )
    model = estimate(observations, chosen)
    row_key, column_key = (_own_labels(source, *pair) for pair in zip(names[:2], labels, strict=False))
    layout = Layout(source.backend, (row_key,), (column_key,))
    return Pivot(names, lines, observations, model, layout, (*_about_skipped(~placed & has_value), *model.notes))


def _as_names(names: Iterable[Hashable] | str | None) -> tuple[Hashable, ...]:
    return (names,) if isinstance(names, str) else () if names is None else tuple(names)


def _check_roles(keys: Sequence[Hashable], facts: Sequence[Hashable], numbers: Sequence[Hashable], absent: str) -> None:
    if len(keys) - 2 > MAX_LAYERS:
        raise InputError(f"The column {keys[2 + MAX_LAYERS]!r:.40} is one layer too many; the limit is {MAX_LAYERS}.")
    check_facts(len(facts))
    used = [name for name in (*keys, *facts, *numbers) if name is not None]
    for name in used:
        if isinstance(name, list):
            raise InputError(f"The rows, columns, values and count are one column each, not {name!r:.60}.")
        if used.count(name) > 1:
            raise InputError(f"The column {name!r:.40} is given two roles.")
    if absent not in ABSENT_MEANINGS:
        raise InputError(f"absent must be {' or '.join(map(repr, ABSENT_MEANINGS))}, not {absent!r:.40}.")


def _with_blank_label(layer: Labels, placed: Flags) -> Labels:
    """A line that leaves a layer blank still has its value, so blank becomes a label."""
    blank = placed & (layer.positions < 0)
    if not blank.any():
        return layer
    texts = layer.texts if NO_LABEL in layer.texts else [*layer.texts, NO_LABEL]
    return Labels(texts, np.where(blank, texts.index(NO_LABEL), layer.positions))


def _dimensions(
    source: Frame, names: Sequence[Hashable], labels: Sequence[Labels], facts: Sequence[Hashable]
) -> list[Dimension]:
    check_lines(len(labels[0].texts), len(labels[1].texts))
    for name, layer in zip(names[2:], labels[2:], strict=True):
        check_layer(str(name), len(layer.texts))
    owned: list[dict[str, list[str]]] = [{} for _ in labels]
    for name in facts:
        column, *sides = (Labelled(*each) for each in (source.labels(name), *labels[:2]))
        fact = find_fact(label_text(name), column, sides, np.arange(1, len(source) + 1))
        side = int(fact.side == "columns")
        owned[side][fact.name] = [fact.values.get(place, "") for place in range(len(labels[side].texts))]
    return [
        Dimension.of(each.texts, name=label_text(name), facts=known)
        for name, each, known in zip(names, labels, owned, strict=True)
    ]


def _own_labels(source: Frame, name: Hashable, labels: Labels) -> Key:
    """Each label as the first line that has it gives it."""
    first = np.full(len(labels.texts) + 1, len(source))  # The last is for the blanks.
    np.minimum.at(first, labels.positions, np.arange(len(source)))
    return Key.of(name, source.column(source.position(name)), first[:-1])


def _about_skipped(skipped: Flags) -> list[str]:
    if not skipped.any():
        return []
    lost = counted(int(skipped.sum()), "value")
    return [f"Skipped {lost} with no row or column label, the first in line {skipped.argmax() + 1:,}."]


def _in_given_order(dimension: Dimension) -> list[str]:
    return [dimension.labels[code] for code in dimension.codes.tolist()]
