"""Erasure of conversations, utterances and ingestions, on request and again after a restore."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from slotscout.domain.traffic import Erasure, get_erasure_key
from slotscout.errors import NotFoundError, UnavailableError
from slotscout.services.intent_proposals import reset_orphaned_names
from slotscout.services.jobs import schedule_automatic_retrain
from slotscout.services.project import Project
from slotscout.services.utterances import get_records
from slotscout.storage import audit, conversations, decisions, deletion, examples, ingestions
from slotscout.storage.database import Database, get_database_time
from slotscout.storage.erasure_log import ErasureLog
from slotscout.text.hashing import hash_text

# A larger SQLite file would block writers for seconds per erasure. `delete_expired_data` vacuums it once a day.
_MAX_IMMEDIATE_VACUUM_BYTES = 100_000_000
_WAL_TIMEOUT_S = 10
_WAL_RETRY_INTERVAL_S = 0.1
_MAX_LISTED_INGESTIONS = 5


def erase_conversation(project: Project, conversation_id: str) -> int:
    """Delete the utterances that only this conversation has, and all rows derived from them. Return their number.

    Raises `UnavailableError` if the erasure is incomplete. It can be repeated.
    """
    with _begin_erasure(project) as connection:
        erasure = Erasure(hash_text(conversation_id), get_database_time(connection))
        conversations.insert_erasure(connection, erasure)
        erased_count = conversations.delete_conversation(connection, erasure.conversation_hash)
        reset_orphaned_names(connection)
        audit.insert_entry(connection, "erase", f"a conversation of {erased_count} utterances")
    _complete_erasure(project, erasure, erased_count)
    return erased_count


def erase_utterance(project: Project, utterance_id: int) -> None:
    """Like `erase_conversation`, for all occurrences of one text. Raises `NotFoundError`."""
    with _begin_erasure(project) as connection:
        [record] = get_records(connection, [utterance_id])
        erasure = Erasure(get_erasure_key(record.id, record.first_seen), get_database_time(connection))
        conversations.insert_erasure(connection, erasure)  # so that a large SQLite file is vacuumed later
        deletion.delete_by_ids(connection, [utterance_id])
        reset_orphaned_names(connection)
        audit.insert_entry(connection, "erase", f"utterance {utterance_id}")
    _complete_erasure(project, erasure, erased_count=1)


def undo_ingestion(project: Project, ingestion_id: int) -> int:
    """Like `erase_conversation`, for the occurrences that one ingestion added. Raises `NotFoundError`."""
    with _begin_erasure(project) as connection:
        ingestion = ingestions.find_ingestion(connection, ingestion_id)
        if ingestion is None:
            raise _create_unknown_ingestion_error(connection, ingestion_id)
        erasure = Erasure(ingestion.erasure_key, get_database_time(connection))
        conversations.insert_erasure(connection, erasure)  # so that a large SQLite file is vacuumed later
        erased_count = ingestions.revert_ingestion(connection, ingestion_id)
        reset_orphaned_names(connection)
        audit.insert_entry(connection, "undo", f"ingestion {ingestion_id}, erasing {erased_count} utterances")
    _complete_erasure(project, erasure, erased_count)
    return erased_count


def apply_erasures(project: Project, location: str | None = None) -> tuple[int, int]:
    """Repeat every logged erasure, after adding those found at `location` to the project's log.

    Utterances that a conversation has sent since its erasure are kept. Return the number of erasures, and the
    number of utterances that they deleted.
    """
    erasure_log = ErasureLog.open(project.settings)
    if location is not None:
        erasure_log.copy_from(ErasureLog.open_location(location))
    erasures = erasure_log.load_erasures()
    with _begin_erasure(project) as connection:
        erased_count = sum(
            conversations.delete_conversation(connection, erasure.conversation_hash, until=erasure.erased_at)
            for erasure in erasures
        )
        erased_keys = {erasure.conversation_hash for erasure in erasures}
        erased_count += sum(
            ingestions.revert_ingestion(connection, ingestion.id)
            for ingestion in ingestions.list_undoable_ingestions(connection)
            if ingestion.erasure_key in erased_keys
        )
        erased_count += deletion.delete_by_erasure_keys(connection, erased_keys)
        if erased_count:
            reset_orphaned_names(connection)
            audit.insert_entry(connection, "erase", f"{erased_count} utterances of earlier erasures")
    if erased_count:
        project.database.vacuum()
    _truncate_wal(project.database)
    return len(erasures), erased_count


@contextmanager
def _begin_erasure(project: Project) -> Iterator[Connection]:
    """Open a write transaction. If it deletes an utterance that the active model may have learned, queue a rebuild.

    The model's weights, sentence vectors and word hashes are derived from that text.
    """

    def count_learned_utterances() -> int:
        return examples.count_pseudo_labeled_examples(connection) + decisions.count_reviewed_utterances(
            connection
        )

    with project.database.write_transaction() as connection:
        learned_count = count_learned_utterances()
        yield connection
        if count_learned_utterances() < learned_count:
            # Revoking decision 0 makes the next retrain of every existing version a rebuild.
            audit.insert_entry(
                connection, "forget", "erased utterances", is_decision=True, revoked_decision_id=0
            )
            schedule_automatic_retrain(connection, project.settings)


def _create_unknown_ingestion_error(connection: Connection, ingestion_id: int) -> NotFoundError:
    latest_ingestions = ingestions.list_undoable_ingestions(connection)[:_MAX_LISTED_INGESTIONS]
    choices = ", ".join(f"{other.id} ({other.created_at:%Y-%m-%d %H:%M} UTC)" for other in latest_ingestions)
    hint = f"The latest are: {choices}." if choices else "None is on record."
    return NotFoundError("unknown_ingestion", f"There is no ingestion {ingestion_id} to undo. {hint}")


def _complete_erasure(project: Project, erasure: Erasure, erased_count: int) -> None:
    """Log a committed erasure, and remove what SQLite's files still hold of the deleted rows."""
    ErasureLog.open(project.settings).add_erasures([erasure])
    if erased_count:
        project.database.vacuum(_MAX_IMMEDIATE_VACUUM_BYTES)
    _truncate_wal(project.database)


def _truncate_wal(database: Database) -> None:
    deadline = time.monotonic() + _WAL_TIMEOUT_S
    while not database.truncate_wal():
        if time.monotonic() >= deadline:
            raise UnavailableError(
                "erasure_incomplete",
                "The utterances are deleted, but their text is still in SQLite's files, because another "
                f"transaction has been open for {_WAL_TIMEOUT_S} s. Repeat the erasure after it has ended.",
            )
        time.sleep(_WAL_RETRY_INTERVAL_S)
