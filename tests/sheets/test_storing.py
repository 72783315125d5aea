import os
import stat
import time

import pytest
import sqlalchemy as sql
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from core import InputError, sheets
from core.sheets import schema


def count(desk, table, sheet):
    with desk.engine.connect() as connection:
        return connection.scalar(sql.select(sql.func.count()).where(table.c.sheet_id == sheet.id))


def test_the_migrations_make_the_schema(desk):
    with desk.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_a_retried_change_applies_once(desk):
    desk.type("North", "Law", "70", change_id="same")
    desk.type("North", "Law", "1", change_id="first")
    desk.type("North", "Law", "2")
    desk.type("North", "Law", "70", change_id="same")
    desk.type("North", "Law", "1", change_id="first")
    assert "North,2," in desk.text()
    assert desk.sheet.revision == 3


def test_a_long_history_keeps_two_snapshots_and_every_state(desk):
    for value in range(1, 251):
        desk.type("East", "Art", str(value))
    assert count(desk, schema.snapshots, desk.sheet) == 2
    key = desk.id("East"), desk.id("Art")
    for revision in (1, 99, 100, 150, 200, 250):
        assert desk.reloaded(revision).entries_at([key])[key].value == revision


def test_a_store_sees_what_another_wrote(desk):
    other = sheets.Store(desk.engine)
    other.state(desk.sheet)
    desk.type("East", "Art", "1")
    assert other.state(desk.sheet).table.same_as(desk.table)


def test_a_deleted_sheet_is_purged_after_thirty_days(desk):
    desk.type("East", "Art", "1")
    sheet = desk.catalog.delete(desk.sheet)
    for days, kept in ((29, 1), (31, 0)):
        with desk.engine.begin() as connection:
            row = schema.sheets.update().where(schema.sheets.c.id == sheet.id)
            connection.execute(row.values(deleted_at=time.time() - days * 86_400))
        desk.catalog.purge()
        assert count(desk, schema.changes, sheet) == count(desk, schema.snapshots, sheet) == kept


def test_only_the_overwritten_page_is_told(desk):
    desk.type("East", "Art", "1", page="me")
    desk.type("East", "Art", "2", page="editor b")
    with desk.store.log(desk.sheet, 2) as log:
        mine, bystanders = (sheets.news_for(log, desk.table, page, 1) for page in ("me", "other"))
    assert mine.overwritten == ["Editor B changed East / Art from your 1 to 2."]
    assert (bystanders.overwritten, bystanders.changed) == ([], [(desk.id("East"), desk.id("Art"))])


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_only_its_owner_can_read_the_database(tmp_path):
    sheets.open_database(tmp_path).dispose()
    assert stat.S_IMODE((tmp_path / "sheets.sqlite").stat().st_mode) == 0o600


def test_a_database_from_a_newer_version_is_refused(tmp_path):
    with sheets.open_database(tmp_path).begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = 'later'")
    with pytest.raises(InputError, match="newer Gapsheet"):
        sheets.open_database(tmp_path)
