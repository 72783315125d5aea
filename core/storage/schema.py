"""The database's tables. A change here needs a migration in migrations/versions."""

import sqlalchemy as sql

metadata = sql.MetaData()


def _blob() -> sql.Column[str]:
    """Set when the row's data is in `pieces`."""
    return sql.Column("blob", sql.String(16))


def _sheet_key() -> sql.Column[int]:
    return sql.Column("sheet_id", sql.ForeignKey("sheets.id", ondelete="CASCADE"), primary_key=True)


sheets = sql.Table(
    "sheets",
    metadata,
    sql.Column("id", sql.Integer, primary_key=True),
    sql.Column("edit_token", sql.String(32), nullable=False, unique=True),
    sql.Column("view_token", sql.String(32), nullable=False, unique=True),
    sql.Column("secret", sql.String(32), nullable=False),
    sql.Column("revision", sql.Integer, nullable=False),
    sql.Column("created_at", sql.Double, nullable=False, index=True),
    sql.Column("deleted_at", sql.Double),
    sql.Column("log_bytes", sql.BigInteger, nullable=False, server_default="0"),
    sql.Column("answer_token", sql.String(32), unique=True, index=True),
    sql.Column("takes_answers", sql.Boolean, nullable=False, server_default=sql.false()),
    sqlite_autoincrement=True,  # Caches go by id, so a purged sheet's id must not come back.
)

changes = sql.Table(
    "changes",
    metadata,
    _sheet_key(),
    sql.Column("revision", sql.Integer, primary_key=True),
    sql.Column("id", sql.String(64), nullable=False),
    sql.Column("made_at", sql.Double, nullable=False),
    sql.Column("author", sql.Text, nullable=False),
    sql.Column("page", sql.String(64), nullable=False),
    sql.Column("summary", sql.Text, nullable=False),
    sql.Column("remark", sql.Text, nullable=False),
    sql.Column("steps", sql.Text, nullable=False),
    _blob(),
    sql.UniqueConstraint("sheet_id", "id", name="one_change_per_id"),
)

snapshots = sql.Table(
    "snapshots",
    metadata,
    _sheet_key(),
    sql.Column("revision", sql.Integer, primary_key=True),
    sql.Column("data", sql.LargeBinary, nullable=False),
    _blob(),
)

ledgers = sql.Table(
    "ledgers",
    metadata,
    _sheet_key(),
    sql.Column("revision", sql.Integer, primary_key=True),
    sql.Column("is_whole", sql.Boolean, nullable=False),
    sql.Column("data", sql.LargeBinary, nullable=False),
    _blob(),
)

pieces = sql.Table(
    "pieces",
    metadata,
    sql.Column("blob", sql.String(16), primary_key=True),
    sql.Column("place", sql.Integer, primary_key=True),
    sql.Column("made_at", sql.Double, nullable=False),
    sql.Column("data", sql.LargeBinary, nullable=False),
)

# A cache: a fit by another version of the estimator is ignored, so its format needs no migration.
fits = sql.Table(
    "fits",
    metadata,
    _sheet_key(),
    sql.Column("version", sql.Integer, nullable=False),
    sql.Column("key", sql.String(64), nullable=False),
    _blob(),
    sql.Column("data", sql.LargeBinary, nullable=False),
)
