"""The database: which sheets exist, their change logs, and their backups."""

from .backup import back_up, restore_backup
from .catalog import KEPT_DAYS, TOKEN_PATTERN, Catalog, Role, Sheet
from .database import FILE_NAME, DatabaseError, open_database
from .fit_store import FitStore
from .inbox import Inbox, LinkEnded
from .log import Change, State
from .news import News, news_for
from .quota import Quota, RateLimited, StorageFull
from .store import Author, Plan, Store

__all__ = [
    "FILE_NAME",
    "KEPT_DAYS",
    "TOKEN_PATTERN",
    "Author",
    "Catalog",
    "Change",
    "DatabaseError",
    "FitStore",
    "Inbox",
    "LinkEnded",
    "News",
    "Plan",
    "Quota",
    "RateLimited",
    "Role",
    "Sheet",
    "State",
    "StorageFull",
    "Store",
    "back_up",
    "news_for",
    "open_database",
    "restore_backup",
]
