"""The heatmap's view of each value against its row and column effects."""

import numpy as np

from ..bridge import cached_property, formats, sheets
from . import colours
from .colours import Colours, Floats, Palette
from .plot_text import figure_and_words, signed
from .views import Values, completed, parts


class Surprise(Values):
    name, key = "Better or worse than expected", "Each value against what its row and its column imply."

    @property
    def palette(self) -> Palette:
        return colours.EITHER_WAY

    @cached_property
    def _indices(self) -> tuple[sheets.axis.Indices, sheets.axis.Indices]:
        task, locate = self.sheet.task, sheets.axis.locate
        return locate(self.block.rows, task.row_ids)[:, None], locate(self.block.columns, task.column_ids)

    @cached_property
    def numbers(self) -> Floats:
        effects, inside = self.sheet.insights.effects, parts(self.block)
        if not inside.any():
            return np.full(inside.shape, np.nan)
        found = effects.surprise(completed(self.block), *self._indices)
        # Rounding error must not be stretched over the whole scale.
        return np.where(
            inside, np.where(np.abs(found) > 1e-6 * abs(effects.level) + 1e-6 * effects.noise, found, 0 * found), np.nan
        )

    @cached_property
    def _expected(self) -> Floats:
        return np.asarray(self.sheet.insights.effects.expected(*self._indices), float)

    def colours(self, by_column: bool) -> Colours:
        has_no_unit = self.sheet.insights.mixed_units or self.sheet.insights.effects.scale.shift
        return colours.diverging(self.numbers, self._counted(), None if has_no_unit else self._tick, by_column)

    def _text(self, cell: formats.Cell, style: formats.Style, at: tuple[int, int]) -> tuple[str, str]:
        words = figure_and_words(cell, style)[1]
        if cell.value is None or np.isnan(self.numbers[at]):
            return "", words
        expected = self._expected[at]
        figure = signed(style.roughly((cell.value - expected) * bool(self.numbers[at])))
        figure = self._tick(self.numbers[at]) if self._by_ratios else figure
        words += f"<br>{figure} against an expected {style.roughly(expected, 3)}"
        return figure if cell.entry else f"≈ {figure}", words

    @property
    def _by_ratios(self) -> bool:
        return self.sheet.insights.effects.scale.shift == 0

    def _tick(self, number: float) -> str:
        return signed(f"{np.expm1(min(number, 50)):z,.0%}" if self._by_ratios else self._style.roughly(number))
