"""What was understood of a file."""

from dataclasses import dataclass, field

from ...errors import InputError
from ..source import Source
from .cells import Cells
from .findings import Findings
from .frame import Frame
from .roles import Roles

_ANSWERS = {
    "decimal": "Set `decimal` to point or comma.",
    "layout": "Set `layout` to wide or, for a long table, choose its `row_labels`, `column_labels` and `values`.",
    "header_row": "Mend the file, or set `header_row` to read it as it stands.",
    "values": "Choose its `row_labels`, `column_labels` and `values`.",
}


@dataclass
class Reading(Findings):
    """Filled in as far as the reading got. Without a `source`, `problem` says why."""

    worksheets: list[str] = field(default_factory=list)
    worksheet: str = ""
    cells: Cells | None = None
    frame: Frame | None = None
    roles: Roles | None = None
    source: Source | None = None
    problem: str = ""

    @property
    def is_clean(self) -> bool:
        return not (self.problem or self.questions or self.remarks)

    @property
    def notes(self) -> list[str]:
        return self.remarks + self.asides

    def table(self) -> Source:
        """The table, unless that would mean guessing at what is ambiguous."""
        for choice, question in self.questions.items():
            raise InputError(f"{question} {_ANSWERS[choice]}")
        if self.source is None:
            raise InputError(self.problem)
        return self.source
