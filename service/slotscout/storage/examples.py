"""Queries on examples: the training data, admin-created examples and pseudo-labeled traffic.

Training data and pseudo-labeled traffic belong to model versions. Admin-created examples belong to the project.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, delete, exists, func, insert, select, update

from slotscout.domain.examples import Example, Provenance, TrainingData
from slotscout.storage.json_columns import (
    deserialize_rules,
    deserialize_slots,
    deserialize_spans,
    serialize_rules,
    serialize_slots,
    serialize_spans,
)
from slotscout.storage.tables.models import examples, model_versions, training_sets
from slotscout.storage.traffic import filter_existing_ids

_ACTIVE_VERSION = select(model_versions.c.version).where(model_versions.c.is_active).scalar_subquery()
_ACTIVE_SET_ID = select(model_versions.c.training_set_id).where(model_versions.c.is_active).scalar_subquery()
_IS_ACTIVE_FILE_EXAMPLE = examples.c.training_set_id == _ACTIVE_SET_ID
_IS_ACTIVE_PSEUDO_LABEL = examples.c.model_version == _ACTIVE_VERSION
# Only an example of the admin has a decision.
IS_ADMIN_EXAMPLE = (examples.c.decision_id > 0) & examples.c.removed_by_id.is_(None)


def insert_training_set(connection: Connection, training_data: TrainingData) -> int:
    """Store the examples, rules and slot types that came from the training files, and return the set's id."""
    slot_types = sorted({slot.type for example in training_data.train for slot in example.slots})
    statement = insert(training_sets).values(
        rules=serialize_rules(training_data.rules), slot_types=slot_types
    )
    training_set_id: int = connection.execute(statement.returning(training_sets.c.id)).scalar_one()
    rows = [
        *(serialize_example(example) for example in training_data.train),
        *(serialize_example(example, is_validation=True) for example in training_data.validation),
    ]
    _insert_rows(connection, rows, "file", training_set_id=training_set_id)
    return training_set_id


def load_training_data(connection: Connection, training_set_id: int | None = None) -> TrainingData:
    """Return a training set, by default the active version's. It is empty if it is not stored."""
    set_id = _ACTIVE_SET_ID if training_set_id is None else training_set_id
    rows = _load_rows(connection, examples.c.training_set_id == set_id)
    rules = connection.scalar(select(training_sets.c.rules).where(training_sets.c.id == set_id))
    return TrainingData(
        train=[deserialize_example(row) for row in rows if not row.is_validation],
        validation=[deserialize_example(row) for row in rows if row.is_validation],
        rules=deserialize_rules(rules or {}),
    )


def load_training_slot_types(connection: Connection) -> set[str]:
    """Return the slot types that occur in the active version's training split."""
    query = select(training_sets.c.slot_types).where(training_sets.c.id == _ACTIVE_SET_ID)
    return set(connection.scalar(query) or ())


def load_training_intents(connection: Connection) -> set[str]:
    """Return the intents that occur in the active version's training files."""
    query = select(examples.c.intent).where(_IS_ACTIVE_FILE_EXAMPLE, examples.c.intent.is_not(None))
    return set(connection.scalars(query.distinct()))


def insert_pseudo_labeled_examples(
    connection: Connection, version: int, examples_by_utterance: Mapping[int, Example]
) -> None:
    """Store the traffic that `version` was trained on. The examples of deleted utterances are skipped."""
    rows = [
        serialize_example(examples_by_utterance[utterance_id]) | {"utterance_id": utterance_id}
        for utterance_id in sorted(filter_existing_ids(connection, examples_by_utterance))
    ]
    _insert_rows(connection, rows, "model", model_version=version)


def load_pseudo_labeled_examples(connection: Connection) -> dict[int, Example]:
    """Return the traffic that the active version was trained on, by utterance id."""
    rows = _load_rows(connection, _IS_ACTIVE_PSEUDO_LABEL)
    return {row.utterance_id: deserialize_example(row) for row in rows}


def count_pseudo_labeled_examples(connection: Connection) -> int:
    """Return the number of utterances that the active version was trained on."""
    return connection.scalar(select(func.count()).where(_IS_ACTIVE_PSEUDO_LABEL)) or 0


def delete_version_data(connection: Connection, versions: Collection[int]) -> None:
    """Delete the pseudo-labeled examples of `versions`, and the training sets that no other version uses."""
    connection.execute(delete(examples).where(examples.c.model_version.in_(versions)))
    connection.execute(
        update(model_versions).where(model_versions.c.version.in_(versions)).values(training_set_id=None)
    )
    is_unused = ~exists().where(model_versions.c.training_set_id == training_sets.c.id)
    unused_ids = connection.scalars(select(training_sets.c.id).where(is_unused)).all()
    connection.execute(delete(examples).where(examples.c.training_set_id.in_(unused_ids)))
    connection.execute(delete(training_sets).where(training_sets.c.id.in_(unused_ids)))


def load_admin_examples(connection: Connection, *, include_traffic: bool = True) -> dict[int, Example]:
    """Return the admin's fully labeled examples by the id of the decision that added each, oldest first."""
    condition = IS_ADMIN_EXAMPLE & ~examples.c.is_intent_only
    if not include_traffic:
        condition &= examples.c.utterance_id.is_(None)
    rows = sorted(_load_rows(connection, condition), key=lambda row: row.decision_id)
    return {row.decision_id: deserialize_example(row) for row in rows}


def load_admin_slot_types(connection: Connection) -> set[str]:
    documents = connection.scalars(
        select(examples.c.slots).where(IS_ADMIN_EXAMPLE, ~examples.c.is_intent_only)
    )
    return {slot.type for document in documents for slot in deserialize_slots(document)}


def list_intent_names(connection: Connection) -> list[str]:
    """Return the distinct intents of the active version's examples and of the admin's, sorted."""
    query = select(examples.c.intent).where(_IS_ACTIVE_FILE_EXAMPLE | IS_ADMIN_EXAMPLE).distinct()
    return sorted(intent for intent in connection.scalars(query) if intent)


def _insert_rows(
    connection: Connection, rows: Sequence[Mapping[str, Any]], provenance: Provenance, **shared_values: object
) -> None:
    if rows:
        connection.execute(insert(examples).values(source=provenance, **shared_values), rows)


def _load_rows(connection: Connection, condition: ColumnElement[bool]) -> Sequence[Row[Any]]:
    return connection.execute(select(examples).where(condition).order_by(examples.c.id)).all()


def serialize_example(example: Example, *, is_validation: bool = False) -> dict[str, Any]:
    return {
        "text": example.text,
        "intent": example.intent,
        "slots": serialize_slots(example.slots),
        "ignored_spans": serialize_spans(example.ignored_spans),
        "requested_slots": example.requested_slots,
        "is_validation": is_validation,
    }


def deserialize_example(row: Row[Any]) -> Example:
    return Example(
        text=row.text,
        intent=row.intent,
        slots=deserialize_slots(row.slots),
        ignored_spans=deserialize_spans(row.ignored_spans),
        requested_slots=tuple(row.requested_slots),
    )
