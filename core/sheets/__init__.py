"""The table, its changes, their storage, and the fits that run in the background."""

from importlib import import_module
from typing import TYPE_CHECKING

from ..formats import counted, shortened
from .axis import LABELS, SIDES, Axis, Side
from .block import Block
from .cell_edits import import_table, merge_table, write_by_label
from .estimates import Estimates
from .outputs import check_dense, check_picks, filled, picks
from .recent import Recent
from .report import column_accuracy, overall_style, report
from .table import Table
from .task import Task
from .turns import Turns
from .wording import cell_name

if TYPE_CHECKING:
    from .backup import back_up, restore_backup
    from .catalog import KEPT_DAYS, TOKEN_PATTERN, Catalog, Role, Sheet
    from .database import FILE_NAME, DatabaseError, open_database
    from .edits import carry_out
    from .fits import Aside, Busy, Fit, Fits
    from .log import Change, State
    from .news import News, news_for
    from .quota import Full, Quota, TooMany
    from .store import Author, Plan, Store
    from .time_edits import restore
    from .workers import Workers

_STORAGE = ("backup", "catalog", "database", "edits", "fits", "log", "news", "quota", "store", "time_edits", "workers")

__all__ = [
    "FILE_NAME",
    "KEPT_DAYS",
    "LABELS",
    "SIDES",
    "TOKEN_PATTERN",
    "Aside",
    "Author",
    "Axis",
    "Block",
    "Busy",
    "Catalog",
    "Change",
    "DatabaseError",
    "Estimates",
    "Fit",
    "Fits",
    "Full",
    "News",
    "Plan",
    "Quota",
    "Recent",
    "Role",
    "Sheet",
    "Side",
    "State",
    "Store",
    "Table",
    "Task",
    "TooMany",
    "Turns",
    "Workers",
    "back_up",
    "carry_out",
    "cell_name",
    "check_dense",
    "check_picks",
    "column_accuracy",
    "counted",
    "filled",
    "import_table",
    "merge_table",
    "news_for",
    "open_database",
    "overall_style",
    "picks",
    "report",
    "restore",
    "restore_backup",
    "shortened",
    "write_by_label",
]


def __getattr__(name: str) -> object:
    """Load storage, and SQLAlchemy with it, on first use: the file commands need none of it."""
    for module in _STORAGE if name in __all__ else ():
        if name in vars(loaded := import_module(f".{module}", __name__)):
            return globals().setdefault(name, vars(loaded)[name])
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
