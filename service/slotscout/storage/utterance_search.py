"""Queries that search and summarize the stored traffic."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import ColumnElement, Connection, Row, func, select, union_all

from slotscout.domain.parses import NovelSlot
from slotscout.domain.utterance_search import (
    LOW_CONFIDENCE,
    TrafficSummary,
    UtteranceFilter,
    UtteranceLabel,
    UtteranceOrder,
    UtteranceRecord,
)
from slotscout.storage import admin_examples
from slotscout.storage.examples import IS_ADMIN_EXAMPLE
from slotscout.storage.json_columns import deserialize_slots
from slotscout.storage.tables.models import examples
from slotscout.storage.tables.review import decisions, intent_members
from slotscout.storage.tables.traffic import LABELING_PRIORITY, novel_spans, utterances
from slotscout.storage.text_search import match_substring
from slotscout.text.spans import Slot, Span

_HAS_LOW_CONFIDENCE = ~utterances.c.is_out_of_scope & (
    func.coalesce(utterances.c.confidence, 1) < LOW_CONFIDENCE
)
_HAS_NOVEL_SLOT = utterances.c.id.in_(select(novel_spans.c.utterance_id))
_IS_JUDGED_MEMBER = intent_members.c.review_status.in_(("accepted", "rejected"))
_IS_LABELED = utterances.c.id.in_(
    union_all(
        select(examples.c.utterance_id).where(IS_ADMIN_EXAMPLE, examples.c.utterance_id.is_not(None)),
        select(intent_members.c.utterance_id).where(
            intent_members.c.proposal_id.in_(select(decisions.c.proposal_id)),
            intent_members.c.is_shown,
            _IS_JUDGED_MEMBER,
        ),
    )
)
_SORT_KEYS: dict[UtteranceOrder, ColumnElement[Any]] = {
    "priority": LABELING_PRIORITY,
    "count": utterances.c.occurrence_count,
    "last_seen": utterances.c.last_seen,
}


def search_utterances(
    connection: Connection, utterance_filter: UtteranceFilter, order: UtteranceOrder, offset: int, limit: int
) -> list[UtteranceRecord]:
    """Return one page of the matching utterances, in descending `order`."""
    query = select(utterances.c.id).where(*_iter_conditions(connection, utterance_filter))
    if order != "newest":
        sort_key = _SORT_KEYS[order]
        # Walking an index in search of rare rows is several times slower than a scan. The function hides the index.
        is_selective = (
            replace(utterance_filter, is_labeled=None) != UtteranceFilter() or utterance_filter.is_labeled
        )
        query = query.order_by((func.coalesce(sort_key, None) if is_selective else sort_key).desc())
    query = query.order_by(utterances.c.id.desc()).offset(offset).limit(limit)
    return load_records(connection, connection.scalars(query).all())


def load_records(connection: Connection, utterance_ids: Sequence[int]) -> list[UtteranceRecord]:
    """Return the utterances of `utterance_ids` that are stored, in that order."""
    query = select(utterances).where(utterances.c.id.in_(utterance_ids))
    span_rows = _load_novel_span_rows(connection, utterance_ids)
    labels = _load_labels(connection, utterance_ids)
    records = {
        row.id: _deserialize_record(row, span_rows[row.id], labels.get(row.id))
        for row in connection.execute(query)
    }
    return [records[utterance_id] for utterance_id in utterance_ids if utterance_id in records]


def load_texts_by_intent(connection: Connection, nearest_intent: str | None, limit: int) -> dict[int, str]:
    """Return the newest texts that have `nearest_intent`, by id."""
    newest_ids = (
        select(utterances.c.id).filter_by(nearest_intent=nearest_intent).order_by(utterances.c.id.desc())
    )
    query = select(utterances.c.id, utterances.c.text)
    rows = connection.execute(query.where(utterances.c.id.in_(newest_ids.limit(limit).correlate(None))))
    return {row.id: row.text for row in rows}


def summarize_traffic(connection: Connection) -> TrafficSummary:
    occurrence_count = func.sum(utterances.c.occurrence_count)
    conditions = (utterances.c.model_version.is_not(None), utterances.c.is_out_of_scope, _HAS_LOW_CONFIDENCE)
    totals = connection.execute(select(func.count(), *map(occurrence_count.filter, conditions))).one()
    novel_slot_count = connection.scalar(select(occurrence_count).where(_HAS_NOVEL_SLOT))
    return TrafficSummary(*(int(total or 0) for total in (*totals, novel_slot_count)))


def _iter_conditions(
    connection: Connection, utterance_filter: UtteranceFilter
) -> Iterator[ColumnElement[bool]]:
    if utterance_filter.before_id is not None:
        yield utterances.c.id < utterance_filter.before_id
    if utterance_filter.intent:
        yield utterances.c.intent == utterance_filter.intent
    if utterance_filter.nearest_intent:
        yield utterances.c.nearest_intent == utterance_filter.nearest_intent
    if utterance_filter.model_version is not None:
        yield utterances.c.model_version == utterance_filter.model_version
    if utterance_filter.query:
        yield match_substring(connection, utterances.c.text, utterance_filter.query)
    for condition, expected in (
        (utterances.c.is_out_of_scope.is_(True), utterance_filter.is_out_of_scope),
        (_HAS_LOW_CONFIDENCE, utterance_filter.has_low_confidence),
        (_HAS_NOVEL_SLOT, utterance_filter.has_novel_slots),
        (_IS_LABELED, utterance_filter.is_labeled),
    ):
        if expected is not None:
            yield condition if expected else ~condition


def _load_labels(connection: Connection, utterance_ids: Collection[int]) -> dict[int, UtteranceLabel]:
    """Return the labels that training uses: a full example, or else the latest decision on the intent."""
    member_query = (
        select(intent_members.c.utterance_id, decisions.c.id, decisions.c.intent)
        .join(decisions, decisions.c.proposal_id == intent_members.c.proposal_id)
        .where(intent_members.c.utterance_id.in_(utterance_ids), _IS_JUDGED_MEMBER)
        .order_by(decisions.c.id)
    )
    member_rows = {row.utterance_id: row for row in connection.execute(member_query)}
    labels = {utterance_id: UtteranceLabel(row.intent) for utterance_id, row in member_rows.items()}
    for example_id, stored in admin_examples.load_by_utterance_ids(connection, utterance_ids).items():
        assert stored.utterance_id is not None
        member_row = member_rows.get(stored.utterance_id)
        if not (stored.is_intent_only and member_row and member_row.id > example_id):
            slots = None if stored.is_intent_only else stored.example.slots
            labels[stored.utterance_id] = UtteranceLabel(
                stored.example.intent, slots, example_id, stored.example.text
            )
    return labels


def _load_novel_span_rows(
    connection: Connection, utterance_ids: Collection[int]
) -> dict[int, list[Row[Any]]]:
    query = select(novel_spans).where(novel_spans.c.utterance_id.in_(utterance_ids))
    rows_by_utterance = defaultdict(list)
    for row in connection.execute(query.order_by(novel_spans.c.start)):
        rows_by_utterance[row.utterance_id].append(row)
    return rows_by_utterance


def _deserialize_record(
    row: Row[Any], span_rows: Sequence[Row[Any]], label: UtteranceLabel | None
) -> UtteranceRecord:
    slots = deserialize_slots(row.slots)
    return UtteranceRecord(
        id=row.id,
        text=row.text,
        occurrence_count=row.occurrence_count,
        first_seen=row.first_seen,
        last_seen=row.last_seen,
        requested_slots=tuple(row.requested_slots),
        label=label,
        model_version=row.model_version,
        nearest_intent=row.nearest_intent,
        confidence=row.confidence,
        is_out_of_scope=row.is_out_of_scope,
        slots=slots,
        novel_slots=[_deserialize_novel_slot(span_row, row.text, slots) for span_row in span_rows],
    )


def _deserialize_novel_slot(row: Row[Any], text: str, slots: Sequence[Slot]) -> NovelSlot:
    span = Span(row.start, row.end)
    conflicting_type = next((slot.type for slot in slots if span.overlaps_any([slot])), None)
    return NovelSlot(span.start, span.end, span.get_text(text), row.confidence, conflicting_type)
