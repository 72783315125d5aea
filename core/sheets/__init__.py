"""The table, its changes, their storage, and the fits that run in the background."""

from ..formats import counted, shortened
from .axis import LABELS, SIDES, Axis, Side
from .backup import back_up, restore_backup
from .block import Block
from .catalog import KEPT_DAYS, TOKEN_PATTERN, Catalog, Role, Sheet
from .cell_edits import import_table, merge_table, write_by_label
from .database import FILE_NAME, DatabaseError, open_database
from .edits import carry_out
from .estimates import Estimates
from .fits import Aside, Busy, Fit, Fits
from .log import Change, State
from .news import News, news_for
from .outputs import check_dense, check_picks, filled, picks
from .quota import Full, Quota, TooMany
from .report import column_accuracy, overall_style, report
from .store import Author, Plan, Store
from .table import Table
from .task import Task
from .time_edits import restore
from .wording import cell_name
from .workers import Workers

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
    "Role",
    "Sheet",
    "Side",
    "State",
    "Store",
    "Table",
    "Task",
    "TooMany",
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
