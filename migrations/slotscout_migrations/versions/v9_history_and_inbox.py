"""Add the history of actions, labels of stored traffic, counts of refused requests, and the inbox's indexes."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from alembic import op

from slotscout.text.hashing import hash_text
from slotscout.text.words import normalize_text

revision = "9"
down_revision = "8"

_ID_TYPE = sa.BigInteger().with_variant(sa.Integer, "sqlite")
_CHANGE_ACTIONS = {"rename": "rename", "merge": "merge_types", "retire": "retire"}


def upgrade() -> None:
    _add_example_columns()
    _fill_history(_create_history())
    op.add_column(
        "proposals", sa.Column("is_admin_handled", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    # Only an undo had flagged an intent proposal as edited, and an undo no longer does.
    op.execute("UPDATE proposals SET shaped = false WHERE kind = 'intent'")
    op.add_column("jobs", sa.Column("request_count", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("model_versions", sa.Column("compared_parse_count", sa.Integer()))
    op.add_column("model_versions", sa.Column("changed_parse_count", sa.Integer()))
    op.create_table(
        "refused_requests",
        sa.Column("minute", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("status", sa.Integer(), primary_key=True, autoincrement=False),
        sa.Column("request_count", sa.Integer(), nullable=False),
    )
    priority = "(count * (1 - coalesce(confidence, 1)) * (1 - coalesce(confidence, 1)))"
    op.create_index("ix_utterances_priority", "utterances", [sa.text(priority), "id"])
    is_embedding = sa.text("start = -1")
    op.create_index(
        "ix_encodings_embeddings",
        "encodings",
        ["graph", "utterance_id"],
        sqlite_where=is_embedding,
        postgresql_where=is_embedding,
    )


def _add_example_columns() -> None:
    op.add_column(
        "examples", sa.Column("is_intent_only", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("examples", sa.Column("text_key", sa.String(32)))
    op.add_column("examples", sa.Column("added_by_id", _ID_TYPE))
    op.add_column("examples", sa.Column("removed_by_id", _ID_TYPE))
    for column in ("decision_id", "text_key", "added_by_id", "removed_by_id"):
        op.create_index(f"ix_examples_{column}", "examples", [column])
    connection = op.get_bind()
    statement = sa.text("UPDATE examples SET text_key = :text_key WHERE id = :id")
    for row in connection.execute(sa.text("SELECT id, text FROM examples WHERE source = 'admin'")).all():
        connection.execute(statement, {"id": row.id, "text_key": hash_text(normalize_text(row.text))})


def _create_history() -> sa.Table:
    return op.create_table(
        "history",
        sa.Column("id", _ID_TYPE, primary_key=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("action", sa.String(16), nullable=False),
        sa.Column("decision_id", _ID_TYPE, index=True),
        sa.Column("job_id", _ID_TYPE),
        sa.Column("proposal_id", _ID_TYPE, index=True),
        sa.Column("target_id", _ID_TYPE, index=True),
        sa.Column("name", sa.Text()),
        sa.Column("new_name", sa.Text()),
        sa.Column("example_count", sa.Integer(), nullable=False, server_default="0"),
        sa.Column("shown_span_ids", sa.JSON()),
        sa.Column("is_undone", sa.Boolean(), nullable=False, server_default=sa.false()),
        sqlite_autoincrement=True,
    )


def _fill_history(history: sa.Table) -> None:
    """Add an entry for every earlier action that can still be undone. Splits were not recorded."""
    connection = op.get_bind()
    for created_at, values in sorted(_iter_actions(), key=lambda action: action[0]):
        connection.execute(history.insert().values(created_at=created_at, **values))
    op.execute(
        "UPDATE examples SET added_by_id = (SELECT id FROM history WHERE history.decision_id = examples.decision_id) "
        "WHERE source = 'admin'"
    )


def _iter_actions() -> Iterator[tuple[datetime, dict[str, Any]]]:
    for row in _select_rows("SELECT decisions.*, audit.at FROM decisions JOIN audit USING (id)"):
        name = row.slot_type or row.intent
        action = "approve" if name else "reject"
        yield row.at, {"action": action, "decision_id": row.id, "proposal_id": row.proposal_id, "name": name}
    for row in _select_rows(
        "SELECT id, merged_into, updated_at AS at FROM proposals WHERE status = 'merged'"
    ):
        yield row.at, {"action": "merge", "proposal_id": row.id, "target_id": row.merged_into}
    for row in _select_rows(
        "SELECT id, kind, name, new_name, at FROM slot_type_changes JOIN audit USING (id)"
    ):
        action = _CHANGE_ACTIONS[row.kind]
        yield row.at, {"action": action, "decision_id": row.id, "name": row.name, "new_name": row.new_name}
    for row in _select_rows(
        "SELECT audit.id, at FROM examples JOIN audit ON audit.id = examples.decision_id"
    ):
        yield row.at, {"action": "add_examples", "decision_id": row.id, "example_count": 1}


def _select_rows(query: str) -> list[sa.Row[Any]]:
    """Return the rows of a query that has the time column `at`."""
    return list(op.get_bind().execute(sa.text(query).columns(at=sa.DateTime)))
