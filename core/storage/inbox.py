"""Answers wait here for a moment, so that all that arrive during one commit share the next."""

import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial

from cachetools import TTLCache

from ..errors import InputError
from ..sheets.edits.answers import RESPONDENTS
from ..sheets.edits.draft import Draft
from ..sheets.surveys import Intake, Submission
from .catalog import Catalog, Sheet
from .log import Change, Log, State
from .quota import RateLimited
from .store import Author, Store, new_change

ANSWERS_PER_MINUTE = 2_000
_TRUSTED_SECONDS = 0.5
_GATHERING_SECONDS = 0.015  # Between commits, while answers crowd in. A commit costs as much as thirty answers in it.


class LinkEnded(Exception):
    """The answer link is closed or, if `is_gone`, no longer leads to a sheet."""

    def __init__(self, is_gone: bool) -> None:
        self.is_gone = is_gone


@dataclass
class _Waiting:
    token: str
    submission: Submission
    outcome: Future[None] = field(default_factory=Future)
    refusal: Exception | None = None


class Inbox:
    """Each answer is a change of its own, with no author. None starts a fit: the pages that are open do that."""

    def __init__(self, catalog: Catalog, store: Store, per_minute: int = ANSWERS_PER_MINUTE) -> None:
        self._catalog = catalog
        self._store = store
        self._per_minute = per_minute
        self._lock = threading.Lock()
        self._waiting: dict[int, list[_Waiting]] = {}  # By the ids of the sheets that have a writer at work.
        self._found: TTLCache[str, Sheet] = TTLCache(1_000, _TRUSTED_SECONDS)

    def find(self, token: str) -> Sheet | None:
        """The sheet of an answer link, as it was a moment ago. Each commit checks its link again."""
        with self._lock:
            sheet = self._found.get(token)
        if sheet is None and (sheet := self._catalog.find("answer", token)):
            with self._lock:
                self._found[token] = sheet
        return sheet

    def submit(self, sheet: Sheet, submission: Submission) -> None:
        """Return once it is on disk, or raise why it is not."""
        waiting = _Waiting(sheet.token("answer"), submission)
        with self._lock:
            if sheet.id not in self._waiting:
                threading.Thread(target=self._write, args=[sheet], name="saving answers").start()
            self._waiting.setdefault(sheet.id, []).append(waiting)
        waiting.outcome.result()

    def _write(self, sheet: Sheet) -> None:
        while group := self._next_group(sheet):
            failure = None
            try:
                if admitted := self._admitted(group):
                    self._store.change_together(sheet, partial(self._plan, admitted))
            except Exception as error:  # It is raised in each request that waits.
                failure = error
            for waiting in group:
                if reason := failure or waiting.refusal:
                    waiting.outcome.set_exception(reason)
                else:
                    waiting.outcome.set_result(None)
            if len(group) > 1:
                time.sleep(_GATHERING_SECONDS)

    def _admitted(self, group: list[_Waiting]) -> list[_Waiting]:
        """A closed link still lets people withdraw."""
        sheets = {token: self._catalog.find("answer", token) for token in {waiting.token for waiting in group}}
        for waiting in group:
            sheet = sheets[waiting.token]
            if sheet is None or not (sheet.takes_answers or waiting.submission.action == "withdraw"):
                waiting.refusal = LinkEnded(is_gone=sheet is None)
        return [waiting for waiting in group if waiting.refusal is None]

    def _next_group(self, sheet: Sheet) -> list[_Waiting]:
        with self._lock:
            if group := self._waiting.pop(sheet.id):
                self._waiting[sheet.id] = []
            return group

    def _plan(self, group: list[_Waiting], log: Log, state: State) -> tuple[list[Change], Draft]:
        submissions = [waiting.submission for waiting in group]
        intake = Intake(state.table, state.ledger.added_labels if state.ledger else (), submissions)
        seen = log.logged([each.change_id for each in submissions if each.change_id])
        room = self._per_minute - log.count_recent(RESPONDENTS, time.time() - 60, 2 * self._per_minute)
        changes: list[Change] = []
        for waiting, submission in zip(group, submissions, strict=True):
            waiting.refusal = None
            if submission.change_id in seen:
                continue
            try:
                if len(changes) >= room and submission.action != "withdraw":
                    limit = f"{self._per_minute:,} answers a minute"
                    raise RateLimited(f"This sheet has reached its limit of {limit}. Try again in a minute.")
                summary, steps = intake.take(submission)
            except InputError as error:
                waiting.refusal = error
                continue
            if steps:
                author = Author(page=RESPONDENTS)
                changes.append(new_change(log, len(changes) + 1, submission.change_id, author, summary, steps))
                seen.add(changes[-1].id)
        return changes, intake.finish()
