"""The question that a long file's preview begins with: which of its columns goes where."""

from dataclasses import dataclass
from typing import NamedTuple

from ..bridge import formats


class Option(NamedTuple):
    """A column of the file that could have some role. `column` names it as a choice does."""

    column: str
    name: str
    examples: str
    is_chosen: bool


@dataclass(frozen=True)
class PivotQuestion:
    """`roles` are the columns in each role, by position."""

    reading: formats.Reading
    roles: dict[str, list[int]]
    most_layers: int = formats.MAX_LAYERS
    most_facts: int = formats.MAX_FACTS

    @property
    def combines(self) -> bool:
        """Whether there are lines to combine, in a cell or across layers."""
        return self.reading.has_repeats or bool(self.roles["layers"])

    @property
    def listed_gaps(self) -> str:
        """As in "12 cells"."""
        return formats.counted(self.reading.listed_gaps, "cell")

    def options(self, role: str) -> list[Option]:
        """The columns that have this role or could take it. Labels that are joined from several are one option."""
        chosen = self.roles[role]
        found = sorted({*chosen, *formats.candidates(self.reading.columns, self.roles, role)})
        if len(chosen) > 1 and role in ("row_labels", "column_labels"):
            return [self._option(chosen, True), *(self._option([j], False) for j in found)]
        return [self._option([j], j in chosen) for j in found]

    def _option(self, positions: list[int], is_chosen: bool) -> Option:
        columns = [self.reading.columns[j] for j in positions]
        names = (column.name or f"Column {formats.column_letters(column.position)}" for column in columns)
        examples = f"{formats.counted(columns[0].distinct, 'label')}, such as {formats.listed(columns[0].sample[:3])}"
        return Option(formats.as_choice(positions), formats.shortened(" | ".join(names), 80), examples, is_chosen)
