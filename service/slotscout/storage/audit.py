"""Queries on the audit log.

An entry that changes what a model should learn is a decision, and the entry's id is the decision id. Ids only
increase, so a model's lineage records its training state as the id of the last decision that it was trained on.
"""

from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, exists, func, insert, select, update

from slotscout.domain.audit import AuditAction, AuditEntry
from slotscout.storage.database import get_database_time
from slotscout.storage.tables.review import audit
from slotscout.system.logging import current_request_id


def insert_entry(
    connection: Connection,
    action: AuditAction,
    subject: str,
    *,
    is_decision: bool = False,
    revoked_decision_id: int | None = None,
) -> int:
    """Append an entry with the current time and request id, and return its id.

    `subject` must not contain an utterance, because erasure does not cover the audit log.
    `revoked_decision_id` is the earliest decision that this entry revokes.
    """
    statement = insert(audit).values(
        created_at=get_database_time(connection),
        action=action,
        subject=subject,
        request_id=current_request_id.get(),
        is_decision=is_decision,
        revoked_decision_id=revoked_decision_id,
    )
    entry_id: int = connection.execute(statement.returning(audit.c.id)).scalar_one()
    return entry_id


def list_entries(connection: Connection, before_id: int, limit: int) -> list[AuditEntry]:
    """Return up to `limit` entries with ids below `before_id`, newest first."""
    query = select(audit).where(audit.c.id < before_id).order_by(audit.c.id.desc()).limit(limit)
    return [_deserialize_entry(row) for row in connection.execute(query)]


def list_activations_since(connection: Connection, timestamp: datetime) -> list[AuditEntry]:
    query = select(audit).where(audit.c.action == "activate", audit.c.created_at >= timestamp)
    return [_deserialize_entry(row) for row in connection.execute(query)]


def get_last_decision_id(connection: Connection) -> int:
    """Return the id of the latest decision, or 0 if there is none."""
    return connection.scalar(select(func.max(audit.c.id)).where(audit.c.is_decision)) or 0


def clear_revocation(connection: Connection, entry_id: int) -> None:
    """Record that an entry no longer revokes anything, because it has been undone."""
    connection.execute(update(audit).where(audit.c.id == entry_id).values(revoked_decision_id=None))


def is_undone_at(connection: Connection, decision_id: int | None, timestamp: datetime) -> bool:
    is_undo = (audit.c.action == "undo") & (audit.c.revoked_decision_id == decision_id)
    return bool(connection.scalar(select(exists().where(is_undo, audit.c.created_at <= timestamp))))


def has_revoked_decision(connection: Connection, last_decision_id: int) -> bool:
    """Return whether an entry after `last_decision_id` revokes a decision up to and including that id."""
    is_revoked = exists().where(
        audit.c.id > last_decision_id, audit.c.revoked_decision_id <= last_decision_id
    )
    return bool(connection.scalar(select(is_revoked)))


def delete_non_decisions_before(connection: Connection, cutoff: datetime) -> None:
    """Delete the entries before `cutoff`. Decisions stay, because models, examples and undos refer to them."""
    connection.execute(delete(audit).where(audit.c.created_at < cutoff, ~audit.c.is_decision))


def _deserialize_entry(row: Row[Any]) -> AuditEntry:
    return AuditEntry(
        id=row.id,
        created_at=row.created_at,
        action=row.action,
        subject=row.subject,
        request_id=row.request_id,
    )
