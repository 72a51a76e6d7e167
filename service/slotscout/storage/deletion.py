"""The deletion of utterances, which erasure and expiry share."""

from collections.abc import Collection, Sequence

from sqlalchemy import Connection, Select, delete, select

from slotscout.domain.traffic import get_erasure_key
from slotscout.storage.proposal_states import increment_showing_revisions
from slotscout.storage.tables.traffic import utterances
from slotscout.system.iteration import iter_chunks


def delete_utterances(connection: Connection, id_query: Select[int]) -> int:
    """Delete the utterances that `id_query` selects and all rows derived from them, and return their number."""
    return delete_by_ids(connection, connection.scalars(id_query).all())


def delete_by_erasure_keys(connection: Connection, erasure_keys: Collection[str]) -> int:
    """Like `delete_utterances`, for those whose `get_erasure_key` is one of `erasure_keys`."""
    rows = connection.execute(select(utterances.c.id, utterances.c.first_seen)) if erasure_keys else ()
    return delete_by_ids(connection, [row.id for row in rows if get_erasure_key(*row) in erasure_keys])


def delete_by_ids(connection: Connection, utterance_ids: Sequence[int]) -> int:
    for chunk in iter_chunks(utterance_ids):
        increment_showing_revisions(connection, chunk)
        connection.execute(delete(utterances).where(utterances.c.id.in_(chunk)))
    return len(utterance_ids)
