from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from core import jobs, sheets, storage
from core.formats import Number, read_payload
from tests.support import eventually, generated


def fitted(fits, desk):
    return eventually(lambda: not (fit := fits.follow(desk.sheet.id, desk.table)).running and fit)


def slow_table():
    table = sheets.Table.from_source(read_payload(generated(600, 100)))
    return replace(table, settings=replace(table.settings, method="sgd", steps=10_000, rank=60))


def test_old_estimates_line_up_while_a_new_fit_runs(fits, desk):
    east, art = desk.id("East"), desk.id("Art")
    before = fitted(fits, desk).estimates.at([east], [art]).values[0, 0]
    desk.edit("insert", side="rows", beside=0, after=True, ids=[777])
    fit = fits.follow(desk.sheet.id, desk.table, allow_stale=True)
    assert fit.running
    np.testing.assert_equal(fit.estimates.at([777, east], [art]).values, [[np.nan], [before]])


def test_a_sorted_sheet_needs_no_new_fit(fits, desk):
    fitted(fits, desk)
    desk.edit("sort", side="rows", by=0, descending=True)
    assert not fits.follow(desk.sheet.id, desk.table).running


def test_a_slow_fit_reports_progress_blocks_no_other_and_gives_way(fits, new_desk):
    large, small = new_desk(), new_desk(",A,B\na,1,2\nb,3,")
    slow = slow_table()
    eventually(lambda: fits.follow(large.sheet.id, slow).progress)
    assert fitted(fits, small).estimates
    assert fits.current(sheets.Table.from_source(read_payload(generated(100, 60))), wait=20).model
    assert fits.follow(large.sheet.id, slow).progress < 0.5

    quick = replace(slow, settings=replace(slow.settings, method="average"))
    eventually(lambda: not fits.follow(large.sheet.id, quick).running)
    assert fits.follow(large.sheet.id, slow).running  # It was cut short, so it starts again.
    fits.follow(large.sheet.id, quick)


def test_abandoned_jobs_fill_only_part_of_the_queue_and_are_dropped(desk, monkeypatch):
    monkeypatch.setattr("core.jobs.fits._LEASE_SECONDS", 2)
    monkeypatch.setattr("core.jobs.fits._QUEUE", 3)
    with closing(jobs.Fits(storage.FitStore(desk.engine))) as fits:
        for name, text in (("steps", "10000"), ("rank", "60"), ("method", "sgd")):
            desk.edit("setting", name=name, text=text)
        slow, tables = desk.table.settings, []
        for seed in range(6):
            table = sheets.Table.from_source(read_payload(generated(200, 40, seed=seed)))
            tables.append(table)
        for table in tables[:4]:
            with pytest.raises(jobs.Busy):
                fits.current(replace(table, settings=slow), wait=0)
        with pytest.raises(jobs.Busy):
            fits.current(tables[4], wait=60)  # At once: were it queued, it would be done in that time.
        assert fits.follow(desk.sheet.id, tables[5]).running
        eventually(lambda: not fits.follow(desk.sheet.id, tables[5]).running)
        assert fits.current(tables[4], wait=60).model


def edited(table, row, value):
    return table.with_entries({(table.rows.ids[row], table.columns.ids[0]): Number(value, 0)})


def test_a_slow_fit_is_not_waited_for_and_a_quick_one_is(fits, new_desk, monkeypatch):
    monkeypatch.setattr("core.jobs.fits.PATIENCE_SECONDS", 60)
    for quick_seconds, is_slow in ((60, False), (0, True)):
        monkeypatch.setattr("core.jobs.fits._QUICK_SECONDS", quick_seconds)
        desk = new_desk()
        table = sheets.Table.from_source(read_payload(generated(120, 50, seed=int(is_slow))))
        eventually(lambda desk=desk, table=table: not fits.follow(desk.sheet.id, table).running)
        assert (fits.follow(desk.sheet.id, edited(table, 0, 1), allow_stale=True).provisional is not None) == is_slow
        assert fits.follow(desk.sheet.id, edited(table, 0, 2), wait=60, allow_stale=True).running == is_slow


def test_a_large_tables_fit_starts_by_itself_after_the_page_is_answered(fits, new_desk, monkeypatch):
    monkeypatch.setattr("core.jobs.fits._DEFERRED_VALUES", 1)
    monkeypatch.setattr("core.jobs.fits._QUICK_SECONDS", -1)
    desk = new_desk()
    sheet_id = desk.sheet.id
    first = fitted(fits, desk).estimates.key
    table = edited(desk.table, 1, 99)
    assert fits.follow(sheet_id, table, wait=60, allow_stale=True).provisional.edited(table.rows.ids).keys() == {2}
    stored = eventually(
        lambda: (found := storage.FitStore(desk.engine).latest(sheet_id)) and found.key != first and found
    )
    assert stored.key == fits.follow(sheet_id, table).estimates.key
