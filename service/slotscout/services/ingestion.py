"""Masking and storing of utterances. All traffic enters the database through `store_log_entries`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection

from slotscout.data.conversations import Turn
from slotscout.domain.masking import MaskingPolicy
from slotscout.domain.traffic import Activity, LogEntry, get_epoch_minute, remove_erased_entries
from slotscout.errors import ConflictError, UnavailableError
from slotscout.pipeline.parser import Parser
from slotscout.services.project import Project
from slotscout.services.retention import delete_expired_data
from slotscout.storage import audit, conversations, ingestions, traffic
from slotscout.storage.activity import add_activity
from slotscout.storage.database import get_database_time
from slotscout.storage.model_versions import find_active_version
from slotscout.system.iteration import iter_chunks
from slotscout.values.kept_spans import create_masking_policy


def store_log_entries(
    project: Project,
    entries: Sequence[LogEntry],
    activity: Activity | None = None,
    ingestion_id: int | None = None,
) -> None:
    """Mask and store `entries` in one transaction, skipping blank texts and erased conversations.

    `activity` is added to the request totals of the last entry's minute. With `ingestion_id`, the entries are
    recorded as that ingestion's, or `ConflictError` is raised if it has been undone.
    """
    policy = create_masking_policy(project.settings)
    masked_entries = [_mask_entry(entry, policy) for entry in entries if entry.text.strip()]
    with project.database.write_transaction() as connection:
        if ingestion_id is not None:
            _check_not_undone(connection, ingestion_id)
        erasure_times = _load_erasure_times(connection, masked_entries)
        traffic.upsert_log_entries(
            connection, remove_erased_entries(masked_entries, erasure_times), ingestion_id
        )
        if activity is not None:
            add_activity(connection, get_epoch_minute(entries[-1].seen_at), activity)


def store_texts(project: Project, texts: Iterable[str]) -> None:
    """Store texts as unparsed traffic that belongs to no conversation."""
    seen_at = datetime.now(UTC)
    for chunk in iter_chunks(texts):
        store_log_entries(project, [LogEntry(text, seen_at) for text in chunk])


def ingest_turns(
    project: Project,
    iter_turns: Callable[[], Iterable[Turn]],
    on_start: Callable[[int], None] = lambda _ingestion_id: None,
) -> int:
    """Store the turns of past conversations as traffic, and return their number.

    `iter_turns` is called twice: the first pass validates the input, so an invalid line raises before any write.
    `on_start` then gets the ingestion's id, with which `undo_ingestion` reverts it even if it is interrupted.
    """
    seen_at = datetime.now(UTC)
    turn_count = sum(1 for _ in iter_turns())
    parser = _load_parser_for_masking(project)
    if not turn_count:
        return 0
    with project.database.write_transaction() as connection:
        ingestion_id = ingestions.insert_ingestion(connection)
        audit.insert_entry(connection, "ingest", f"ingestion {ingestion_id} of {turn_count} utterances")
    on_start(ingestion_id)
    for turns in iter_chunks(iter_turns()):
        entries = [
            LogEntry(turn.text, seen_at, turn.conversation_id, requested_slots=turn.requested_slots or ())
            for turn in turns
        ]
        if parser:
            parses = parser.parse_utterances(entries)
            entries = [replace(entry, parse=parse) for entry, parse in zip(entries, parses, strict=True)]
        store_log_entries(project, entries, ingestion_id=ingestion_id)
    delete_expired_data(project)
    return turn_count


def _check_not_undone(connection: Connection, ingestion_id: int) -> None:
    ingestion = ingestions.find_ingestion(connection, ingestion_id)
    if ingestion is None or ingestion.is_undone:
        raise ConflictError("ingestion_undone", f"Ingestion {ingestion_id} was undone while it was running.")


def _load_parser_for_masking(project: Project) -> Parser | None:
    """Return the active model's parser if it has a sensitive slot type, whose values only it can find."""
    with project.database.read_transaction() as connection:
        active_model = find_active_version(connection)
    if active_model is None and project.settings.sensitive_slot_types:
        raise UnavailableError(
            "no_model",
            "SLOTSCOUT_SENSITIVE_SLOT_TYPES is set, and only a model can find those slots. "
            "Run `slotscout train FILE` before `slotscout ingest`.",
        )
    policy = create_masking_policy(project.settings)
    if active_model and any(map(policy.is_sensitive_type, active_model.slot_types)):
        return project.load_parser(active_model)
    return None


def _load_erasure_times(connection: Connection, entries: Iterable[LogEntry]) -> dict[str, datetime]:
    """Return when the conversations of `entries` were erased, converted to the clock of `LogEntry.seen_at`."""
    clock_offset = get_database_time(connection) - datetime.now(UTC)
    conversation_hashes = set(filter(None, (entry.conversation_hash for entry in entries)))
    erasure_times = conversations.load_erasure_times(connection, conversation_hashes)
    return {conversation_hash: time - clock_offset for conversation_hash, time in erasure_times.items()}


def _mask_entry(entry: LogEntry, policy: MaskingPolicy) -> LogEntry:
    """Replace the entry's text. Only the offsets and labels of its parse are stored, and those still hold."""
    slots, novel_slots = (entry.parse.slots, entry.parse.novel_slots) if entry.parse else ((), [])
    return replace(entry, text=policy.mask_utterance(entry.text, slots, entry.requested_slots, novel_slots))
