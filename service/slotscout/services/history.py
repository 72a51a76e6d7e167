"""Listing of the history, and the undo of any of its entries."""

from slotscout.domain.history import DECIDING_ACTIONS, TYPE_ACTIONS, HistoryEntry, UndoResult
from slotscout.errors import ConflictError, NotFoundError
from slotscout.services import examples, review_undo, slot_type_changes
from slotscout.services.project import Project
from slotscout.storage import history


def list_history(project: Project, before_id: int, limit: int) -> list[HistoryEntry]:
    """Return up to `limit` entries with ids below `before_id`, newest first."""
    with project.database.read_transaction() as connection:
        return history.list_entries(connection, before_id, limit)


def undo_entry(project: Project, entry_id: int) -> UndoResult:
    """Restore the state before an action. Raises `ConflictError` if a later action must be undone first."""
    with project.database.write_transaction() as connection:
        entry = history.find_entry(connection, entry_id)
        if entry is None:
            raise NotFoundError("unknown_history_entry", f"The history has no entry {entry_id}.")
        if entry.is_undone:
            raise ConflictError("already_undone", f"This has already been undone: {entry.summary}")
        if entry.action in DECIDING_ACTIONS:
            return review_undo.reopen_proposal(connection, project.settings, entry)
        if entry.action == "split":
            return review_undo.revert_split(connection, entry)
        revert = slot_type_changes.revert_change if entry.action in TYPE_ACTIONS else examples.revert_examples
        result = revert(connection, project.settings, entry)
        return UndoResult(result.entry, result.job)
