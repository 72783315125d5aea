"""A worksheet's cells as arrays, and the texts that a spreadsheet shows for them."""

from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..fields import Codes, Fields, numbered
from .number_formats import number_format, shown_format
from .workbook_process.contents import Look


@dataclass(frozen=True, eq=False)
class Worksheet:
    """Each array is (rows, columns). The rest is as in `Contents`."""

    numbers: NDArray[np.float64]  # NaN for a text or an empty cell
    text_of: Codes  # Positions in `texts`, whose first is ""
    look_of: Codes  # Positions in `looks`, whose last is that of a cell with none
    texts: list[str]
    looks: list[Look]
    merges: list[tuple[int, int, int, int]]
    hidden_rows: list[int]
    hidden_columns: list[int]
    uncalculated: list[tuple[int, int]]
    counts_from_1904: bool

    @classmethod
    def of(cls, contents: dict[str, Any]) -> Self:
        """From `Contents`, as its JSON has it."""
        rows, columns, looks = (np.frombuffer(b64decode(contents[n]), np.intc) for n in ("rows", "columns", "look_of"))
        values = np.frombuffer(b64decode(contents["numbers"]))
        is_text = np.isnan(values)
        texts, codes = numbered(["", *contents["texts"]])
        shape = contents["height"], contents["width"]
        sheet = cls(
            numbers=np.full(shape, np.nan),
            text_of=np.zeros(shape, np.int32),
            look_of=np.full(shape, len(contents["looks"]), np.int32),
            texts=texts,
            looks=[*(Look(*look) for look in contents["looks"]), Look()],
            merges=list(map(tuple, contents["merges"])),
            **{name: contents[name] for name in ("hidden_rows", "hidden_columns", "uncalculated", "counts_from_1904")},
        )
        sheet.numbers[rows, columns] = values
        sheet.text_of[rows[is_text], columns[is_text]] = codes[1:]
        sheet.look_of[rows, columns] = np.where((looks < 0) | (looks >= len(sheet.looks)), len(sheet.looks) - 1, looks)
        return sheet

    def labels(self, side: str) -> list[str | float]:
        """The first cell of each of its "rows" or "columns"."""
        first = np.s_[:, :1] if side == "rows" else np.s_[:1, :]
        cells = zip(self.numbers[first].ravel().tolist(), self.text_of[first].ravel().tolist(), strict=True)
        return [number if number == number else self.texts[text] for number, text in cells]

    def by_look(self, items: Sequence[int] | Codes) -> NDArray[Any]:
        """For each cell, the item of its look."""
        return np.asarray(items)[self.look_of]

    def fields(self, exact: bool) -> Fields:
        """The cells as they are shown. Each distinct number is written once in each format. `exact` is `field`'s."""
        formats, format_of = numbered(
            shown_format(look.shown, look.example) or number_format(look.code) for look in self.looks
        )
        numbers = self.numbers.ravel()
        kinds = np.where(np.isnan(numbers), -1, self.by_look(format_of).ravel())
        order = np.argsort(kinds, kind="stable")
        used, starts = np.unique(kinds[order], return_index=True)
        # By cell: the first cell that shows the same, and for such a first one its text and number.
        first_of = np.empty(len(numbers), np.intp)
        texts = np.empty(len(numbers), object)
        stored = np.full(len(numbers), np.nan)
        for kind, cells in zip(used.tolist(), np.split(order, starts[1:]), strict=False):
            keys = self.text_of.ravel()[cells] if kind < 0 else numbers[cells]
            distinct, inverse = np.unique(keys, return_inverse=True)
            firsts = np.full(len(distinct), len(numbers))
            np.minimum.at(firsts, inverse, cells)
            first_of[cells] = firsts[inverse]
            firsts.sort()
            if kind < 0:
                words = map(self.texts.__getitem__, self.text_of.ravel()[firsts].tolist())
                texts[firsts] = [text.replace("\0", "").removeprefix("\ufeff").strip() for text in words]
            else:
                texts[firsts], stored[firsts] = formats[kind].fields(numbers[firsts], self.counts_from_1904, exact)
        # Codes go in order of appearance, after that of the empty cell.
        is_empty = (kinds < 0) & (self.text_of.ravel() == 0)
        is_first = (first_of == np.arange(len(numbers))) & ~is_empty
        codes = np.cumsum(is_first, dtype=np.int32)[first_of] * ~is_empty
        return Fields(
            ["", *texts[is_first].tolist()],
            codes.reshape(self.numbers.shape),
            np.append(np.nan, stored[is_first]),
            merges=self.merges,
            hidden_rows=self.hidden_rows,
            hidden_columns=self.hidden_columns,
        )
