"""Queries on logged utterances and their latest parses."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, func, insert, select, update

from slotscout.domain.parses import Parse
from slotscout.domain.traffic import LogEntry, Utterance, truncate_requested_slots
from slotscout.storage.conversations import upsert_links
from slotscout.storage.database import get_database_time
from slotscout.storage.ingestions import insert_occurrences
from slotscout.storage.json_columns import serialize_slots
from slotscout.storage.tables.traffic import novel_spans, utterances
from slotscout.system.iteration import iter_chunks
from slotscout.text.hashing import hash_text


class _UtteranceRow(NamedTuple):
    id: int
    model_version: int | None


def upsert_log_entries(
    connection: Connection, entries: Sequence[LogEntry], ingestion_id: int | None = None
) -> None:
    """Store each distinct text once, with its occurrence count, its latest parse and its conversations."""
    if not entries:
        return
    text_hashes = [hash_text(entry.text) for entry in entries]
    latest_entries = dict(zip(text_hashes, entries, strict=True))
    now = get_database_time(connection)
    rows = _upsert_utterances(connection, latest_entries, Counter(text_hashes), now)

    new_parses = {
        rows[text_hash].id: entry.parse
        for text_hash, entry in latest_entries.items()
        if entry.parse and entry.parse.model_version != rows[text_hash].model_version
    }
    replace_parses(connection, new_parses)

    link_counts = Counter(
        (entry.conversation_hash, rows[text_hash].id)
        for text_hash, entry in zip(text_hashes, entries, strict=True)
    )
    upsert_links(connection, link_counts, now)
    if ingestion_id is not None:
        insert_occurrences(connection, ingestion_id, link_counts)


def _upsert_utterances(
    connection: Connection,
    entries: Mapping[str, LogEntry],
    occurrence_counts: Mapping[str, int],
    now: datetime,
) -> dict[str, _UtteranceRow]:
    """Add to the counts of stored texts and insert the others. All mappings are keyed by text hash."""
    columns = (utterances.c.text_hash, utterances.c.id, utterances.c.model_version)
    rows = list(connection.execute(select(*columns).where(utterances.c.text_hash.in_(list(entries)))))
    if rows:
        connection.execute(
            update(utterances)
            .where(utterances.c.id == bindparam("utterance_id"))
            .values(occurrence_count=utterances.c.occurrence_count + bindparam("increment"), last_seen=now),
            [{"utterance_id": row.id, "increment": occurrence_counts[row.text_hash]} for row in rows],
        )

    existing_hashes = {row.text_hash for row in rows}
    new_rows = [
        {
            "text_hash": text_hash,
            "text": entry.text,
            "occurrence_count": occurrence_counts[text_hash],
            "requested_slots": truncate_requested_slots(entry.requested_slots),
        }
        for text_hash, entry in entries.items()
        if text_hash not in existing_hashes
    ]
    if new_rows:
        statement = insert(utterances).values(first_seen=now, last_seen=now, slots=[])
        rows.extend(connection.execute(statement.returning(*columns), new_rows))
    return {row.text_hash: _UtteranceRow(row.id, row.model_version) for row in rows}


def replace_parses(connection: Connection, parses: Mapping[int, Parse]) -> None:
    """Replace the stored parses and novel spans, by utterance id. Deleted utterances are skipped."""
    utterance_ids = filter_existing_ids(connection, parses)
    if not utterance_ids:
        return
    parse_rows = [
        {"utterance_id": utterance_id, **_serialize_parse(parses[utterance_id])}
        for utterance_id in utterance_ids
    ]
    connection.execute(update(utterances).where(utterances.c.id == bindparam("utterance_id")), parse_rows)

    connection.execute(delete(novel_spans).where(novel_spans.c.utterance_id.in_(utterance_ids)))
    span_rows = [
        {
            "utterance_id": utterance_id,
            "start": span.start,
            "end": span.end,
            "confidence": span.confidence,
            "model_version": parses[utterance_id].model_version,
        }
        for utterance_id in utterance_ids
        for span in parses[utterance_id].novel_slots
    ]
    if span_rows:
        connection.execute(insert(novel_spans), span_rows)


def _serialize_parse(parse: Parse) -> dict[str, object]:
    nearest_intent = parse.intent_ranking[0] if parse.out_of_scope and parse.intent_ranking else parse.intent
    return {
        "model_version": parse.model_version,
        "intent": parse.intent.name or None,
        "slots": serialize_slots(parse.slots),
        "nearest_intent": nearest_intent.name or None,
        "confidence": nearest_intent.confidence,
        "is_out_of_scope": parse.out_of_scope,
    }


def filter_existing_ids(connection: Connection, utterance_ids: Iterable[int]) -> set[int]:
    """Return the ids that are still stored. An utterance can expire or be erased while a job processes it."""
    existing_ids: set[int] = set()
    for chunk in iter_chunks(utterance_ids):
        existing_ids.update(connection.scalars(select(utterances.c.id).where(utterances.c.id.in_(chunk))))
    return existing_ids


def load_first_seen_days(connection: Connection, utterance_ids: Collection[int]) -> dict[int, int]:
    """Return the ordinal of the date on which each utterance was first seen. Deleted utterances are omitted."""
    days = {}
    for chunk in iter_chunks(utterance_ids):
        query = select(utterances.c.id, utterances.c.first_seen).where(utterances.c.id.in_(chunk))
        for row in connection.execute(query):
            days[row.id] = row.first_seen.toordinal()
    return days


def load_utterances(connection: Connection, *conditions: ColumnElement[bool]) -> list[Utterance]:
    """Return the utterances that match `conditions`, oldest first."""
    query = select(
        utterances.c.id,
        utterances.c.text,
        utterances.c.model_version,
        utterances.c.requested_slots,
        utterances.c.occurrence_count,
    )
    return [
        Utterance(
            row.id,
            row.text,
            row.model_version,
            tuple(row.requested_slots),
            occurrence_count=row.occurrence_count,
        )
        for row in connection.execute(query.where(*conditions).order_by(utterances.c.id))
    ]


def count_utterances(connection: Connection) -> int:
    return connection.execute(select(func.count()).select_from(utterances)).scalar_one()


def count_new_candidates(connection: Connection, since: datetime | None) -> int:
    """Count the novel spans, and the out-of-scope or unparsed utterances, first seen after `since` if it is set."""
    query = (
        select(func.count())
        .select_from(utterances.outerjoin(novel_spans))
        .where(
            novel_spans.c.start.is_not(None)
            | utterances.c.is_out_of_scope
            | utterances.c.model_version.is_(None)
        )
    )
    if since is not None:
        query = query.where(utterances.c.first_seen > since)
    return connection.execute(query).scalar_one()
