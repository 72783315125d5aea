"""Answer links, and the ledgers of what viewers have been shown of a survey."""

import sqlalchemy as sql
from alembic import op

revision = "3"
down_revision = "2"


def upgrade() -> None:
    op.add_column("sheets", sql.Column("answer_token", sql.String(32)))
    op.add_column("sheets", sql.Column("takes_answers", sql.Boolean, nullable=False, server_default=sql.false()))
    op.create_index("ix_sheets_answer_token", "sheets", ["answer_token"], unique=True)
    op.create_table(
        "ledgers",
        sql.Column("sheet_id", sql.Integer, sql.ForeignKey("sheets.id", ondelete="CASCADE"), primary_key=True),
        sql.Column("revision", sql.Integer, primary_key=True),
        sql.Column("is_whole", sql.Boolean, nullable=False),
        sql.Column("data", sql.LargeBinary, nullable=False),
        sql.Column("blob", sql.String(16)),
    )
