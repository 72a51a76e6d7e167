"""Queries on the history of actions."""

from collections.abc import Collection
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, insert, select, update

from slotscout.domain.history import REGROUPING_ACTIONS, Action, HistoryEntry
from slotscout.storage.database import get_database_time
from slotscout.storage.tables.models import examples
from slotscout.storage.tables.review import history, proposals

_targets = proposals.alias()
_ADDED_TEXT, _REMOVED_TEXT = (
    select(examples.c.text).where(entry_id == history.c.id).limit(1).scalar_subquery()
    for entry_id in (examples.c.added_by_id, examples.c.removed_by_id)
)
_SELECT_ENTRIES = (
    select(
        history,
        proposals.c.kind,
        proposals.c.suggested_name,
        _targets.c.suggested_name.label("target_name"),
        func.coalesce(_ADDED_TEXT, _REMOVED_TEXT).label("example_text"),
    )
    .outerjoin(proposals, proposals.c.id == history.c.proposal_id)
    .outerjoin(_targets, _targets.c.id == history.c.target_id)
    .order_by(history.c.id.desc())
)


def insert_entry(connection: Connection, action: Action, **column_values: object) -> HistoryEntry:
    statement = insert(history).values(
        created_at=get_database_time(connection), action=action, **column_values
    )
    entry_id = connection.execute(statement.returning(history.c.id)).scalar_one()
    [entry] = _load_entries(connection, history.c.id == entry_id)
    return entry


def find_entry(connection: Connection, entry_id: int) -> HistoryEntry | None:
    return next(iter(_load_entries(connection, history.c.id == entry_id)), None)


def list_entries(connection: Connection, before_id: int, limit: int) -> list[HistoryEntry]:
    """Return up to `limit` entries with ids below `before_id`, newest first."""
    return _load_entries(connection, history.c.id < before_id, limit=limit)


def list_renames(connection: Connection) -> list[HistoryEntry]:
    """Return the renames and merges of slot types, undone or not, newest first."""
    return _load_entries(connection, history.c.new_name.is_not(None))


def get_latest_entry(
    connection: Connection, actions: Collection[Action], **column_values: int
) -> HistoryEntry:
    """Return the latest entry that is not undone and has one of `actions` and `column_values`. It must exist."""
    conditions = (history.c[column] == value for column, value in column_values.items())
    [entry] = _load_entries(
        connection, ~history.c.is_undone, history.c.action.in_(actions), *conditions, limit=1
    )
    return entry


def list_regroupings(connection: Connection, proposal_id: int) -> list[HistoryEntry]:
    """Return the merges and splits that involve a proposal and are not undone, newest first."""
    is_involved = (history.c.proposal_id == proposal_id) | (history.c.target_id == proposal_id)
    return _load_entries(
        connection, is_involved, ~history.c.is_undone, history.c.action.in_(REGROUPING_ACTIONS)
    )


def mark_undone(connection: Connection, entry_id: int) -> None:
    connection.execute(update(history).where(history.c.id == entry_id).values(is_undone=True))


def _load_entries(
    connection: Connection, *conditions: ColumnElement[bool], limit: int | None = None
) -> list[HistoryEntry]:
    return list(map(_deserialize_entry, connection.execute(_SELECT_ENTRIES.where(*conditions).limit(limit))))


def _deserialize_entry(row: Row[*tuple[Any, ...]]) -> HistoryEntry:
    return HistoryEntry(
        id=row.id,
        created_at=row.created_at,
        action=row.action,
        is_undone=row.is_undone,
        decision_id=row.decision_id,
        job_id=row.job_id,
        proposal_id=row.proposal_id,
        target_id=row.target_id,
        name=row.name,
        new_name=row.new_name,
        example_count=row.example_count,
        shown_span_ids=row.shown_span_ids or (),
        proposal_kind=row.kind,
        proposal_name=row.suggested_name,
        target_name=row.target_name,
        example_text=row.example_text,
    )
