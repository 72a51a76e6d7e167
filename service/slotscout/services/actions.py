"""The steps that every action which changes what a model should learn has in common, and those of its undo."""

from dataclasses import replace

from sqlalchemy import Connection

from slotscout.domain.history import Action, ActionResult, HistoryEntry
from slotscout.services.jobs import schedule_retrain, withdraw_retrain
from slotscout.settings import Settings
from slotscout.storage import audit, history


def record_action(
    connection: Connection, settings: Settings, action: Action, decision_id: int, **entry_fields: object
) -> ActionResult:
    """Schedule a retrain, and add the action to the history. `decision_id` is its first audit entry."""
    job = schedule_retrain(connection, settings)
    entry = history.insert_entry(connection, action, decision_id=decision_id, job_id=job.id, **entry_fields)
    return ActionResult(entry, job)


def record_undo(
    connection: Connection, settings: Settings, entry: HistoryEntry, subject: str
) -> ActionResult:
    """Mark an action as undone, and have a model that has learned it rebuilt. `subject` is for the audit log.

    If no model has learned the action, the retrain that it requested is withdrawn instead.
    """
    assert entry.decision_id is not None
    audit.clear_revocation(connection, entry.decision_id)
    audit.insert_entry(connection, "undo", subject, is_decision=True, revoked_decision_id=entry.decision_id)
    job = withdraw_retrain(connection, entry) or schedule_retrain(connection, settings)
    return ActionResult(mark_undone(connection, entry), job)


def mark_undone(connection: Connection, entry: HistoryEntry) -> HistoryEntry:
    history.mark_undone(connection, entry.id)
    return replace(entry, is_undone=True)
