"""The table, the edits that change it, and its cells read together with their estimates."""

from . import surveys
from .axis import LABELS, SIDES, Axis, Side
from .differences import list_differences
from .edits.draft import Draft
from .edits.history import restore
from .edits.imports import import_table, write_by_label
from .edits.merge import MergePlan, is_untouched, merge_table, without_estimates
from .edits.merge_lines import plan_merge
from .edits.protocol import carry_out, write_settings
from .finding import found_lines, line_groups
from .fitted.block import Block
from .fitted.estimates import Estimates
from .fitted.listing import list_lines
from .fitted.outputs import cell_errors, check_dense, check_picks, filled, long_csv, picks, without_spare
from .fitted.provisional import ProvisionalEstimates
from .fitted.report import column_accuracy, overall_style, report, typical_error
from .fitted.summing import summed
from .fitted.task import Task
from .pivoting import ROLES, roles_of
from .ranking import Answer, Question, questions, ranked, write_ranking
from .ranking.nouns import nouns
from .settings import SheetSettings, with_assumptions
from .table import Table
from .view import View
from .wording import cell_name, count_words, entry_name, line_name, view_words

__all__ = [
    "LABELS",
    "ROLES",
    "SIDES",
    "Answer",
    "Axis",
    "Block",
    "Draft",
    "Estimates",
    "MergePlan",
    "ProvisionalEstimates",
    "Question",
    "SheetSettings",
    "Side",
    "Table",
    "Task",
    "View",
    "carry_out",
    "cell_errors",
    "cell_name",
    "check_dense",
    "check_picks",
    "column_accuracy",
    "count_words",
    "entry_name",
    "filled",
    "found_lines",
    "import_table",
    "is_untouched",
    "line_groups",
    "line_name",
    "list_differences",
    "list_lines",
    "long_csv",
    "merge_table",
    "nouns",
    "overall_style",
    "picks",
    "plan_merge",
    "questions",
    "ranked",
    "report",
    "restore",
    "roles_of",
    "summed",
    "surveys",
    "typical_error",
    "view_words",
    "with_assumptions",
    "without_estimates",
    "without_spare",
    "write_by_label",
    "write_ranking",
    "write_settings",
]
