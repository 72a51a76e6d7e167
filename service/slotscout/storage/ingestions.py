"""Queries on ingestions and on the occurrences that each has added."""

import secrets
from collections.abc import Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from slotscout.domain.traffic import Ingestion
from slotscout.storage.conversations import delete_occurrences
from slotscout.storage.database import get_database_time
from slotscout.storage.tables.traffic import conversations, ingested_occurrences, ingestions


def insert_ingestion(connection: Connection) -> int:
    statement = insert(ingestions).values(
        erasure_key=secrets.token_hex(16), created_at=get_database_time(connection), is_undone=False
    )
    ingestion_id: int = connection.execute(statement.returning(ingestions.c.id)).scalar_one()
    return ingestion_id


def find_ingestion(connection: Connection, ingestion_id: int) -> Ingestion | None:
    row = connection.execute(select(ingestions).where(ingestions.c.id == ingestion_id)).first()
    return None if row is None else Ingestion(*row)


def list_undoable_ingestions(connection: Connection) -> list[Ingestion]:
    """Return the ingestions that have not been undone, newest first."""
    query = select(ingestions).where(~ingestions.c.is_undone).order_by(ingestions.c.id.desc())
    return [Ingestion(*row) for row in connection.execute(query)]


def insert_occurrences(
    connection: Connection, ingestion_id: int, occurrence_counts: Mapping[tuple[str | None, int], int]
) -> None:
    """Record the counts that an ingestion has added, which are keyed by conversation hash and utterance id."""
    rows = [
        {"conversation_hash": conversation_hash, "utterance_id": utterance_id, "occurrence_count": count}
        for (conversation_hash, utterance_id), count in occurrence_counts.items()
    ]
    if rows:
        connection.execute(insert(ingested_occurrences).values(ingestion_id=ingestion_id), rows)


def revert_ingestion(connection: Connection, ingestion_id: int) -> int:
    """Delete an ingestion's occurrences and the utterances that have no others, and return the utterance count."""
    is_reverted = ingested_occurrences.c.ingestion_id == ingestion_id
    _subtract_from_links(connection, is_reverted)
    deleted_count = delete_occurrences(connection, ingested_occurrences, is_reverted)
    connection.execute(delete(conversations).where(conversations.c.occurrence_count <= 0))
    connection.execute(update(ingestions).where(ingestions.c.id == ingestion_id).values(is_undone=True))
    return deleted_count


def delete_ingestions_before(connection: Connection, cutoff: datetime) -> None:
    """Delete the records of the ingestions before `cutoff`. Their utterances stay."""
    connection.execute(delete(ingestions).where(ingestions.c.created_at < cutoff))


def _subtract_from_links(connection: Connection, condition: ColumnElement[bool]) -> None:
    link_key = (ingested_occurrences.c.conversation_hash, ingested_occurrences.c.utterance_id)
    total_count = func.sum(ingested_occurrences.c.occurrence_count).label("total_count")
    totals = select(*link_key, total_count).where(condition).group_by(*link_key).subquery()
    connection.execute(
        update(conversations)
        .where(
            conversations.c.conversation_hash == totals.c.conversation_hash,
            conversations.c.utterance_id == totals.c.utterance_id,
        )
        .values(occurrence_count=conversations.c.occurrence_count - totals.c.total_count)
    )
