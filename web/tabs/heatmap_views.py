"""The heatmap's four views: what colours each cell, and what is written in it."""

import numpy as np
from flask import request

from ..bridge import cached_property, formats, sheets
from ..charts import colours
from ..charts.colours import Colouring, Flags, Floats, Palette, Scope
from ..charts.heatmap import Texts, estimated_cells
from ..charts.text import CellText, cell_text, signed
from ..parts.cache import cached_render
from .exploration import Exploration


class ValuesView:
    """Entered values and estimates. The other views vary it."""

    name = "Values and estimates"
    key = ""  # What the colours mean, where that is not plain.
    if_empty = "The heatmap appears when the table shows a number."
    marks_estimates = True
    palette: Palette = colours.VALUES

    def __init__(self, sheet: Exploration, block: sheets.Block) -> None:
        self.sheet = sheet
        self.block = block
        self.places = formats.asked_places(request.args)

    @cached_property
    def numbers(self) -> Floats:
        """(rows, columns): what each cell's colour shows; NaN for a blank."""
        return self.block.completed

    @property
    def is_marked(self) -> Flags:
        """The cells that are marked as estimates."""
        return estimated_cells(self.block) & ~np.isnan(self.numbers) & self.marks_estimates

    def colouring(self, numbers: Floats, counted: Flags, scope: Scope) -> Colouring:
        """Where numbers of this view sit on one colour scale, or on one for each column or row."""
        return colours.sequential(numbers, counted, self._tick, scope)

    def texts(self) -> Texts:
        """What each cell shows, and what pointing at it says."""
        texts = Texts([], [])
        for i, (row, cells) in enumerate(zip(self.block.rows, self.block.cells, strict=True)):
            styles = [self.block.table.style_at((row, column), self.places) for column in self.block.columns]
            line = [self._text(cell, styles[j], (i, j)) for j, cell in enumerate(cells)]
            texts.shown.append([text.shown for text in line])
            texts.hover.append([text.hover + self._basis(styles[j], (i, j)) for j, text in enumerate(line)])
        return texts

    def cached_texts(self) -> Texts:
        """`texts`, worked out by the first of the pages that show this state of the sheet."""
        key = self.name, self.block.table.view, self.places, tuple(self.block.rows), tuple(self.block.columns)
        return cached_render(self.sheet.fit, self.numbers.size, *key, caller=self.texts)

    def _basis(self, style: formats.Style, at: tuple[int, int]) -> str:
        """What a cell with answers rests on."""
        block = self.block
        count = f"n = {block.counts[at]:,.0f}" if block.counts[at] > 0 else ""
        if block.table.view.is_best and not np.isnan(block.measured[at] + block.estimated.values[at]):
            count = f"measured as {style.roughly(block.measured[at], 4)}{count and ', '}{count}"
        return count and f"<br>{count}"

    def _text(self, cell: formats.Cell, style: formats.Style, at: tuple[int, int]) -> CellText:
        return cell_text(cell, style)

    @cached_property
    def _style(self) -> formats.Style:
        return sheets.overall_style(self.block.table)

    def _tick(self, number: float) -> str:
        return self._style.roughly(number, 12)


class EnteredView(ValuesView):
    """The same, with the gaps blank."""

    name = "Entered values only"
    key = "Gaps are blank."
    marks_estimates = False

    @cached_property
    def numbers(self) -> Floats:
        """The entered values."""
        return self.block.measured

    def _text(self, cell: formats.Cell, style: formats.Style, at: tuple[int, int]) -> CellText:
        text = cell_text(cell, style)
        if np.isnan(self.numbers[at]):
            return CellText("", text.hover)
        return CellText(style.roughly(self.numbers[at], 4), text.hover) if cell.estimated else text


class UncertaintyView(ValuesView):
    """How wide each estimate's range is."""

    name = "Uncertainty"
    key = "Half the width of each estimate’s 90% range. Entered cells are blank."
    if_empty = "No estimate here has a range: either nothing is missing, or there are too few values to check."
    marks_estimates = False
    palette = colours.UNCERTAINTY

    @cached_property
    def numbers(self) -> Floats:
        """The half-widths."""
        return (self.block.estimated.high - self.block.estimated.low) / 2

    def _text(self, cell: formats.Cell, style: formats.Style, at: tuple[int, int]) -> CellText:
        half_width = self.numbers[at]
        return CellText("" if np.isnan(half_width) else f"±{style.roughly(half_width)}", cell_text(cell, style).hover)

    def _tick(self, number: float) -> str:
        return f"±{super()._tick(number)}"


class ResidualView(ValuesView):
    """Each value against its row and column effects."""

    name = "Better or worse than expected"
    key = "Each value against what its row and its column imply."
    palette = colours.DIVERGING

    @cached_property
    def numbers(self) -> Floats:
        """The residuals, on the effects' scale."""
        effects = self.sheet.insights.effects
        comparable = self.block.comparable
        if not comparable.any():
            return np.full(comparable.shape, np.nan)
        residuals = effects.residuals(self.block.completed, *self._codes)
        # Rounding error must not be stretched over the whole scale.
        is_rounding = np.abs(residuals) <= 1e-6 * abs(effects.level) + 1e-6 * effects.residual_sd
        return np.where(comparable, np.where(is_rounding, 0, residuals), np.nan)

    def colouring(self, numbers: Floats, counted: Flags, scope: Scope) -> Colouring:
        """Above and below what is expected, in two colours."""
        has_no_unit = self.sheet.insights.units or self.sheet.insights.effects.are_shifted
        return colours.diverging(numbers, counted, None if has_no_unit else self._tick, scope)

    @cached_property
    def _codes(self) -> tuple[sheets.axis.Indices, sheets.axis.Indices]:
        rows = sheets.axis.locate(self.block.rows, self.sheet.task.row_ids)
        columns = sheets.axis.locate(self.block.columns, self.sheet.task.column_ids)
        return rows[:, None], columns

    @cached_property
    def _expected(self) -> Floats:
        return np.asarray(self.sheet.insights.effects.expected(*self._codes), float)

    @cached_property
    def _by_ratios(self) -> bool:
        return self.sheet.insights.effects.are_ratios

    def _text(self, cell: formats.Cell, style: formats.Style, at: tuple[int, int]) -> CellText:
        hover = cell_text(cell, style).hover
        residual = self.numbers[at]
        if cell.value is None or np.isnan(residual):
            return CellText("", hover)
        expected = self._expected[at]
        difference = cell.value - expected if residual else 0.0
        figure = self._tick(residual) if self._by_ratios else signed(style.roughly(difference))
        hover += f"<br>{figure} against an expected {style.roughly(expected, 3)}"
        return CellText(f"≈ {figure}" if cell.estimated else figure, hover)

    def _tick(self, number: float) -> str:
        return signed(f"{np.expm1(min(number, 50)):z,.0%}" if self._by_ratios else self._style.roughly(number))


# By their names in the URL.
VIEWS: dict[str, type[ValuesView]] = {
    "values": ValuesView,
    "entered": EnteredView,
    "uncertainty": UncertaintyView,
    "surprise": ResidualView,
}
