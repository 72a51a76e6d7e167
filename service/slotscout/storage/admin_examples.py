"""Queries that search and change the admin's examples. An example's id is that of the decision that added it.

A removed example keeps its row until it expires, so that the removal can be undone.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, cast, delete, exists, insert, select, update

from slotscout.domain.examples import AdminExample
from slotscout.storage.examples import IS_ADMIN_EXAMPLE, deserialize_example, serialize_example
from slotscout.storage.json_columns import serialize_slots
from slotscout.storage.tables.models import examples
from slotscout.storage.tables.review import history
from slotscout.storage.text_search import match_substring
from slotscout.text.hashing import hash_text
from slotscout.text.spans import Slot
from slotscout.text.words import normalize_text

IS_INTENT_ONLY_LABEL = IS_ADMIN_EXAMPLE & examples.c.is_intent_only

_SELECT_EXAMPLES = select(examples).where(IS_ADMIN_EXAMPLE)


def get_text_key(text: str) -> str:
    """Return a key that texts share if they differ only in case, typography and spacing."""
    return hash_text(normalize_text(text))


def search_examples(
    connection: Connection, query: str, *, is_newest_first: bool, offset: int, limit: int | None
) -> dict[int, AdminExample]:
    """Return the examples whose text, intent or a slot type contains `query`, by id."""
    statement = _SELECT_EXAMPLES
    if query:
        in_text, in_intent, in_slots = (
            match_substring(connection, column, query)
            for column in (examples.c.text, examples.c.intent, cast(examples.c.slots, Text))
        )
        # The JSON of the slots also has offsets and nulls, which a query must not match.
        is_name = query[0].isalpha() and query.casefold() not in "null"
        statement = statement.where(in_text | in_intent | in_slots if is_name else in_text | in_intent)
    order = examples.c.decision_id.desc() if is_newest_first else examples.c.decision_id
    return _load_examples(connection, statement.order_by(order).offset(offset).limit(limit))


def find_example(connection: Connection, example_id: int) -> AdminExample | None:
    return _load_matching(connection, examples.c.decision_id == example_id).get(example_id)


def load_by_utterance_ids(connection: Connection, utterance_ids: Collection[int]) -> dict[int, AdminExample]:
    return _load_matching(connection, examples.c.utterance_id.in_(utterance_ids))


def load_by_texts(connection: Connection, texts: Iterable[str]) -> dict[int, AdminExample]:
    """Return the examples that have the key of one of `texts`."""
    return _load_matching(connection, examples.c.text_key.in_(list(map(get_text_key, texts))))


def insert_examples(
    connection: Connection, entry_id: int, examples_by_id: Mapping[int, AdminExample]
) -> None:
    """Store examples as added by the history entry `entry_id`."""
    rows = [
        {
            **serialize_example(admin_example.example),
            "decision_id": example_id,
            "utterance_id": admin_example.utterance_id,
            "is_intent_only": admin_example.is_intent_only,
            "text_key": get_text_key(admin_example.example.text),
        }
        for example_id, admin_example in examples_by_id.items()
    ]
    if rows:
        connection.execute(insert(examples).values(source="admin", added_by_id=entry_id), rows)


def remove_examples(connection: Connection, entry_id: int, example_ids: Collection[int]) -> None:
    """Mark examples as removed by the history entry `entry_id`."""
    statement = update(examples).where(examples.c.decision_id.in_(example_ids))
    connection.execute(statement.values(removed_by_id=entry_id))


def set_slots(connection: Connection, example_id: int, slots: Sequence[Slot]) -> None:
    connection.execute(
        update(examples).filter_by(decision_id=example_id).values(slots=serialize_slots(slots))
    )


def find_later_entry_id(connection: Connection, entry_id: int) -> int | None:
    """Return a later history entry that removed an example of `entry_id`, or added a text that it removed."""
    removing_ids = select(examples.c.removed_by_id).where(
        examples.c.added_by_id == entry_id, examples.c.removed_by_id.is_not(None)
    )
    removed = examples.alias()
    is_removed_text = exists().where(
        removed.c.removed_by_id == entry_id,
        removed.c.text_key == examples.c.text_key,
        removed.c.utterance_id.is_not_distinct_from(examples.c.utterance_id)
        | examples.c.utterance_id.is_(None),
    )
    adding_ids = select(examples.c.added_by_id).where(
        examples.c.added_by_id > entry_id, IS_ADMIN_EXAMPLE, is_removed_text
    )
    return max(connection.scalars(removing_ids.union(adding_ids)), default=None)


def revert_entry(connection: Connection, entry_id: int) -> int:
    """Delete the examples that a history entry added, restore those that it removed, and return their number."""
    deletion = delete(examples).filter_by(added_by_id=entry_id)
    restoration = update(examples).filter_by(removed_by_id=entry_id).values(removed_by_id=None)
    return connection.execute(deletion).rowcount + connection.execute(restoration).rowcount


def delete_removed_before(connection: Connection, cutoff: datetime) -> None:
    is_expired = exists().where(history.c.id == examples.c.removed_by_id, history.c.created_at < cutoff)
    connection.execute(delete(examples).where(examples.c.removed_by_id > 0, is_expired))


def _load_matching(connection: Connection, condition: ColumnElement[bool]) -> dict[int, AdminExample]:
    return _load_examples(connection, _SELECT_EXAMPLES.where(condition))


def _load_examples(connection: Connection, query: Select[*tuple[Any, ...]]) -> dict[int, AdminExample]:
    return {
        row.decision_id: AdminExample(deserialize_example(row), row.utterance_id, row.is_intent_only)
        for row in connection.execute(query)
    }
