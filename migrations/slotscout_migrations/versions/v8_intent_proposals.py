"""Add intent proposals, proposal revisions, the scope and confidence of stored parses, and undoable ingestions."""

import sqlalchemy as sa
from alembic import op

revision = "8"
down_revision = "7"

_ID_TYPE = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    _add_intent_proposals()
    _add_parse_scope()
    _add_ingestions()


def _add_intent_proposals() -> None:
    op.add_column("proposals", sa.Column("kind", sa.String(16), nullable=False, server_default="slot"))
    op.add_column("proposals", sa.Column("revision", sa.Integer(), nullable=False, server_default="1"))
    op.add_column("proposals", sa.Column("existing_intent", sa.Text()))
    op.add_column("proposals", sa.Column("named_member_count", sa.Integer()))
    op.add_column("decisions", sa.Column("intent", sa.Text()))
    op.create_table(
        "intent_members",
        sa.Column("proposal_id", _ID_TYPE, _create_cascading_key("proposals.id"), primary_key=True),
        sa.Column(
            "utterance_id", _ID_TYPE, _create_cascading_key("utterances.id"), primary_key=True, index=True
        ),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("is_shown", sa.Boolean(), nullable=False),
        sa.Column("review_status", sa.String(16)),
        sa.Column("is_validation", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Index("ix_intent_members_shown", "proposal_id", "is_shown"),
    )


def _add_parse_scope() -> None:
    op.add_column("utterances", sa.Column("nearest_intent", sa.Text()))
    op.add_column("utterances", sa.Column("confidence", sa.Float()))
    op.add_column(
        "utterances", sa.Column("is_out_of_scope", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.execute("UPDATE utterances SET nearest_intent = intent WHERE intent IS NOT NULL")
    op.create_index("ix_utterances_scope", "utterances", ["is_out_of_scope", "confidence"])
    op.create_index("ix_utterances_nearest_intent", "utterances", ["nearest_intent", "confidence"])
    op.add_column(
        "activity", sa.Column("out_of_scope_count", sa.Integer(), nullable=False, server_default="0")
    )


def _add_ingestions() -> None:
    op.create_table(
        "ingestions",
        sa.Column("id", _ID_TYPE, primary_key=True),
        sa.Column("erasure_key", sa.String(32), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("is_undone", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "ingested_occurrences",
        sa.Column("id", _ID_TYPE, primary_key=True),
        sa.Column(
            "ingestion_id", _ID_TYPE, _create_cascading_key("ingestions.id"), nullable=False, index=True
        ),
        sa.Column("utterance_id", _ID_TYPE, _create_cascading_key("utterances.id"), nullable=False),
        sa.Column("conversation_hash", sa.String(32)),
        sa.Column("occurrence_count", _ID_TYPE, nullable=False),
        sa.ForeignKeyConstraint(
            ["conversation_hash", "utterance_id"],
            ["conversations.digest", "conversations.utterance_id"],
            ondelete="CASCADE",
        ),
        sa.Index("ix_ingested_occurrences_link", "utterance_id", "conversation_hash"),
    )


def _create_cascading_key(column: str) -> sa.ForeignKey:
    return sa.ForeignKey(column, ondelete="CASCADE")
