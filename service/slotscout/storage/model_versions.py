"""Queries on model versions and their parse diffs."""

from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, exists, func, insert, select, update

from slotscout.domain.examples import Example
from slotscout.domain.model_versions import ModelVersion, ParseDiff, RecallCounts, Scores
from slotscout.storage.database import get_database_time
from slotscout.storage.json_columns import (
    deserialize_slots,
    deserialize_spans,
    serialize_slots,
    serialize_spans,
)
from slotscout.storage.tables.models import model_versions, parse_diffs
from slotscout.storage.tables.traffic import utterances
from slotscout.storage.traffic import filter_existing_ids

# The stored JSON key of each field of `Scores`. Existing databases depend on these keys.
_SCORES_KEYS = {
    "example_count": "examples",
    "intent_accuracy": "intent_accuracy",
    "slot_f1": "slot_f1",
    "false_alarm_rate": "false_alarm_rate",
    "f1_by_type": "f1_by_type",
    "recall_by_approved_type": "recall_by_approved_type",
}
_RECALL_COUNTS_KEY = "recall_counts_by_type"
_MAX_PARSE_DIFFS = 50


def list_versions(connection: Connection) -> list[ModelVersion]:
    """Return all model versions, newest first."""
    rows = connection.execute(select(model_versions).order_by(model_versions.c.version.desc()))
    return [_deserialize_version(row) for row in rows]


def find_version(connection: Connection, version: int) -> ModelVersion | None:
    row = connection.execute(select(model_versions).where(model_versions.c.version == version)).first()
    return None if row is None else _deserialize_version(row)


def find_active_version(connection: Connection) -> ModelVersion | None:
    row = connection.execute(select(model_versions).where(model_versions.c.is_active)).first()
    return None if row is None else _deserialize_version(row)


def find_active_version_number(connection: Connection) -> int | None:
    version: int | None = connection.scalar(
        select(model_versions.c.version).where(model_versions.c.is_active)
    )
    return version


def get_latest_version_number(connection: Connection) -> int:
    """Return the highest version number, or 0 if there is no model."""
    return connection.scalar(select(func.max(model_versions.c.version))) or 0


def has_version_since(connection: Connection, timestamp: datetime) -> bool:
    return bool(connection.scalar(select(exists().where(model_versions.c.created_at >= timestamp))))


def insert_version(
    connection: Connection,
    *,
    bundle_name: str,
    parent_version: int | None,
    training_set_id: int | None,
    slot_types: Sequence[str],
    added_types: Sequence[str],
    scores: Scores,
    is_gated: bool,
    rejection_reasons: Sequence[str],
) -> int:
    """Insert an inactive model version, and return its number."""
    statement = insert(model_versions).values(
        bundle_name=bundle_name,
        is_active=False,
        parent_version=parent_version,
        training_set_id=training_set_id,
        created_at=get_database_time(connection),
        slot_types=slot_types,
        added_types=added_types,
        scores=_serialize_scores(scores),
        is_gated=is_gated,
        rejection_reasons=rejection_reasons,
    )
    version: int = connection.execute(statement.returning(model_versions.c.version)).scalar_one()
    return version


def set_active_version(connection: Connection, version: int, activation_id: int) -> None:
    # Two statements, because the unique index on active versions is checked after each row.
    connection.execute(
        update(model_versions).where(model_versions.c.is_active).values(is_active=False, is_pinned=False)
    )
    connection.execute(
        update(model_versions)
        .where(model_versions.c.version == version)
        .values(is_active=True, activation_id=activation_id)
    )


def set_active_version_pinned(connection: Connection, is_pinned: bool) -> None:
    connection.execute(update(model_versions).where(model_versions.c.is_active).values(is_pinned=is_pinned))


def clear_bundle_names(connection: Connection, versions: Collection[int]) -> None:
    connection.execute(
        update(model_versions).where(model_versions.c.version.in_(versions)).values(bundle_name=None)
    )


def insert_parse_diffs(
    connection: Connection, version: int, diffs_by_utterance: Mapping[int, ParseDiff]
) -> None:
    """Store how many of the compared parses changed, and the newest of those whose utterances still exist."""
    changed_ids = [utterance_id for utterance_id, diff in diffs_by_utterance.items() if diff.is_changed]
    statement = update(model_versions).where(model_versions.c.version == version)
    connection.execute(
        statement.values(compared_parse_count=len(diffs_by_utterance), changed_parse_count=len(changed_ids))
    )
    for utterance_id in sorted(filter_existing_ids(connection, changed_ids))[-_MAX_PARSE_DIFFS:]:
        diff = diffs_by_utterance[utterance_id]
        labels = [
            [
                diff.before.intent,
                serialize_slots(diff.before.slots),
                serialize_spans(diff.novel_spans_before),
            ],
            [diff.after.intent, serialize_slots(diff.after.slots), serialize_spans(diff.novel_spans_after)],
        ]
        connection.execute(
            insert(parse_diffs).values(version=version, utterance_id=utterance_id, labels=labels)
        )


def load_parse_counts(connection: Connection, version: int) -> tuple[int | None, int | None]:
    """Return the number of parses that were compared with those of the parent, and the number that changed."""
    query = select(model_versions.c.compared_parse_count, model_versions.c.changed_parse_count)
    compared_count, changed_count = connection.execute(query.filter_by(version=version)).one()
    return compared_count, changed_count


def load_parse_diffs(connection: Connection, version: int) -> list[ParseDiff]:
    query = (
        select(parse_diffs.c.labels, utterances.c.text)
        .select_from(parse_diffs.join(utterances))
        .where(parse_diffs.c.version == version)
    )
    diffs = []
    for row in connection.execute(query):
        before, after = (Example(row.text, labels[0], deserialize_slots(labels[1])) for labels in row.labels)
        # Releases up to 0.6 stored no novel spans.
        novel_spans = [deserialize_spans(labels[2]) for labels in row.labels if len(labels) > 2]
        diffs.append(ParseDiff(before, after, *novel_spans))
    return diffs


def _deserialize_version(row: Row[Any]) -> ModelVersion:
    return ModelVersion(
        version=row.version,
        is_active=row.is_active,
        parent_version=row.parent_version,
        created_at=row.created_at,
        bundle_name=row.bundle_name,
        slot_types=row.slot_types,
        added_types=row.added_types,
        scores=_deserialize_scores(row.scores),
        is_gated=row.is_gated,
        rejection_reasons=row.rejection_reasons,
        training_set_id=row.training_set_id,
        activation_id=row.activation_id,
        is_pinned=row.is_pinned,
    )


def _serialize_scores(scores: Scores) -> dict[str, Any]:
    document = {key: getattr(scores, field) for field, key in _SCORES_KEYS.items()}
    document[_RECALL_COUNTS_KEY] = {
        slot_type: [counts.found_count, counts.held_out_count]
        for slot_type, counts in scores.recall_counts_by_type.items()
    }
    return document


def _deserialize_scores(document: dict[str, Any]) -> Scores:
    return Scores(
        **{field: document[key] for field, key in _SCORES_KEYS.items()},
        recall_counts_by_type={
            slot_type: RecallCounts(*counts)
            for slot_type, counts in document.get(_RECALL_COUNTS_KEY, {}).items()
        },
    )
