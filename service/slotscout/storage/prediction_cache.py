"""Queries on cached network outputs, which save a job from running the model twice on one utterance.

An entry is opaque bytes about one utterance. `graph_hash` identifies the models that produced it.
"""

from collections.abc import Collection, Mapping

from sqlalchemy import Connection, delete, literal_column, select

from slotscout.domain.traffic import SpanKey
from slotscout.storage.database import insert_or_ignore
from slotscout.storage.tables.traffic import prediction_cache
from slotscout.storage.traffic import filter_existing_ids

# A key's start offset tells the kind of its entry.
_PREDICTION_START = 0
_EMBEDDING_START = -1
_ANALYSIS_START = -2


def get_utterance_key(utterance_id: int) -> SpanKey:
    """Return the key of the entry for an utterance's prediction."""
    return SpanKey(utterance_id, _PREDICTION_START, 0)


def get_embedding_key(utterance_id: int) -> SpanKey:
    """Return the key of the entry for an utterance's sentence embedding."""
    return SpanKey(utterance_id, _EMBEDDING_START, 0)


def get_analysis_key(utterance_id: int) -> SpanKey:
    """Return the key of the entry for an utterance's candidate spans."""
    return SpanKey(utterance_id, _ANALYSIS_START, 0)


def load_entries(connection: Connection, graph_hash: str, keys: Collection[SpanKey]) -> dict[SpanKey, bytes]:
    """Return the cached entries of `keys`, which must be of one kind."""
    columns = prediction_cache.c
    query = select(columns.utterance_id, columns.start, columns.end, columns.content).where(
        columns.utterance_id.in_([key.utterance_id for key in keys]),
        columns.start.in_({key.start for key in keys}),
        columns.graph_hash == graph_hash,
    )
    return {
        SpanKey(utterance_id, start, end): content
        for utterance_id, start, end, content in connection.execute(query)
    }


def load_comparable_embeddings(connection: Connection, utterance_id: int, limit: int) -> dict[int, bytes]:
    """Return the sentence embedding of an utterance and the newest others of its graph, or none if it has none."""
    # The partial index applies only if the constant is a literal.
    is_embedding = prediction_cache.c.start == literal_column(str(_EMBEDDING_START))
    own_query = select(prediction_cache).where(is_embedding).filter_by(utterance_id=utterance_id)
    own_row = connection.execute(own_query).first()
    if own_row is None:
        return {}
    query = select(prediction_cache.c.utterance_id, prediction_cache.c.content).where(
        is_embedding, prediction_cache.c.graph_hash == own_row.graph_hash
    )
    rows = connection.execute(query.order_by(prediction_cache.c.utterance_id.desc()).limit(limit))
    return dict(rows.all()) | {utterance_id: own_row.content}


def insert_entries(connection: Connection, graph_hash: str, entries: Mapping[SpanKey, bytes]) -> None:
    """Cache `entries`, skipping keys that are already cached and those of deleted utterances."""
    existing_ids = filter_existing_ids(connection, (key.utterance_id for key in entries))
    rows = [
        {
            "utterance_id": key.utterance_id,
            "start": key.start,
            "end": key.end,
            "graph_hash": graph_hash,
            "content": content,
        }
        for key, content in entries.items()
        if key.utterance_id in existing_ids
    ]
    insert_or_ignore(connection, prediction_cache, rows)


def delete_stale_entries(
    connection: Connection, graph_hashes: Collection[str], max_utterance_count: int
) -> bool:
    """Delete other graphs' entries for up to `max_utterance_count` utterances, and return whether any existed."""
    is_stale = prediction_cache.c.graph_hash.not_in(graph_hashes)
    utterance_ids = (
        select(prediction_cache.c.utterance_id).where(is_stale).limit(max_utterance_count).correlate(None)
    )
    statement = delete(prediction_cache).where(is_stale, prediction_cache.c.utterance_id.in_(utterance_ids))
    return connection.execute(statement).rowcount > 0
