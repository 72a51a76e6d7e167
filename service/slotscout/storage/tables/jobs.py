"""The table of the job queue."""

from sqlalchemy import (
    Column,
    Float,
    Index,
    Integer,
    String,
    Table,
    Text,
    text,
)

from slotscout.storage.tables.base import ID_TYPE, UserText, UtcDateTime, metadata

jobs = Table(
    "jobs",
    metadata,
    Column("id", ID_TYPE, primary_key=True),
    Column("kind", String(16), nullable=False),
    Column("status", String(16), nullable=False, index=True),
    Column("due_at", UtcDateTime, nullable=False),
    Column("attempt", Integer, nullable=False),
    Column("released_attempt_count", Integer, nullable=False, server_default="0"),
    Column("request_count", Integer, nullable=False, server_default="1"),  # enqueues that were not withdrawn
    Column("started_at", UtcDateTime),
    Column("leased_until", UtcDateTime),
    Column("stage", Text),
    Column("progress", Float, nullable=False),
    Column("result", Text),
    Column("error", UserText),
    Index(
        "one_queued_job_of_a_kind",
        "kind",
        unique=True,
        sqlite_where=text("status = 'queued'"),
        postgresql_where=text("status = 'queued'"),
    ),
    sqlite_autoincrement=True,
)
