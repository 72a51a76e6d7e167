"""Queries on the links between conversations and utterances, and on recent erasures.

A link counts a conversation's occurrences of an utterance. They are included in the utterance's own count,
whose remainder are the occurrences without a conversation id.
"""

from collections.abc import Collection, Mapping
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, Table, delete, func, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite

from slotscout.domain.traffic import Erasure
from slotscout.storage.deletion import delete_utterances
from slotscout.storage.tables.traffic import conversations, erasures, utterances


def upsert_links(
    connection: Connection, occurrence_counts: Mapping[tuple[str | None, int], int], now: datetime
) -> None:
    """Add to the counts of links, which are keyed by conversation hash and utterance id. None has no link."""
    dialect = sqlite if connection.dialect.name == "sqlite" else postgresql
    statement = dialect.insert(conversations).values(last_seen=now)
    total_count = conversations.c.occurrence_count + statement.excluded.occurrence_count
    statement = statement.on_conflict_do_update(
        index_elements=conversations.primary_key, set_={"occurrence_count": total_count, "last_seen": now}
    )
    rows = [
        {"conversation_hash": conversation_hash, "utterance_id": utterance_id, "occurrence_count": count}
        for (conversation_hash, utterance_id), count in occurrence_counts.items()
        if conversation_hash
    ]
    if rows:
        connection.execute(statement, rows)


def delete_conversation(connection: Connection, conversation_hash: str, until: datetime | None = None) -> int:
    """Delete a conversation's occurrences and the utterances that have no others, and return the utterance count.

    With `until`, the utterances that the conversation has sent after that time are kept.
    """
    is_erased = conversations.c.conversation_hash == conversation_hash
    if until is not None:
        is_erased &= conversations.c.last_seen <= until
    return delete_occurrences(connection, conversations, is_erased)


def delete_occurrences(connection: Connection, links: Table, link_condition: ColumnElement[bool]) -> int:
    """Delete the matching rows of `links`, and the utterances that have no other occurrence. Return their number.

    `links` has the columns `utterance_id` and `occurrence_count`.
    """
    subtract_occurrences(connection, links, link_condition)
    linked_ids = select(links.c.utterance_id).where(link_condition)
    id_query = select(utterances.c.id).where(
        utterances.c.id.in_(linked_ids), utterances.c.occurrence_count <= 0
    )
    deleted_count = delete_utterances(connection, id_query)
    connection.execute(delete(links).where(link_condition))
    return deleted_count


def subtract_occurrences(connection: Connection, links: Table, link_condition: ColumnElement[bool]) -> None:
    """Subtract the counts of the links that match `link_condition` from those of their utterances."""
    totals = (
        select(links.c.utterance_id, func.sum(links.c.occurrence_count).label("total_count"))
        .where(link_condition)
        .group_by(links.c.utterance_id)
        .subquery()
    )
    connection.execute(
        update(utterances)
        .where(utterances.c.id == totals.c.utterance_id)
        .values(occurrence_count=utterances.c.occurrence_count - totals.c.total_count)
    )


def insert_erasure(connection: Connection, erasure: Erasure) -> None:
    connection.execute(
        insert(erasures).values(conversation_hash=erasure.conversation_hash, erased_at=erasure.erased_at)
    )


def load_erasure_times(connection: Connection, conversation_hashes: Collection[str]) -> dict[str, datetime]:
    """Return the time of the latest erasure of each of `conversation_hashes` that was recently erased."""
    query = select(erasures).where(erasures.c.conversation_hash.in_(conversation_hashes))
    return {row.conversation_hash: row.erased_at for row in connection.execute(query.order_by(erasures.c.id))}


def delete_erasures_before(connection: Connection, cutoff: datetime) -> int:
    """Delete the erasures before `cutoff`, and return their number."""
    return connection.execute(delete(erasures).where(erasures.c.erased_at < cutoff)).rowcount
