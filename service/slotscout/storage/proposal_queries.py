"""Read-only queries on slot proposals.

Statistics are aggregated from the spans on every read, so they never include an erased utterance.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Column, ColumnElement, Connection, Row, Select, bindparam, func, select

from slotscout.domain.decisions import ADMIN_STATUSES
from slotscout.domain.proposals import (
    ExampleFilter,
    MapPoint,
    Proposal,
    ProposalSpan,
    TermCount,
)
from slotscout.storage.database import MAX_ID, get_database_time
from slotscout.storage.example_search import filter_examples
from slotscout.storage.proposal_states import select_listed_ids
from slotscout.storage.tables.review import map_points, proposal_spans, proposals
from slotscout.storage.tables.traffic import utterances
from slotscout.storage.text_search import match_substring
from slotscout.system.iteration import iter_chunks

# The lengths of the lists in a `Proposal`.
_TOP_TERM_COUNT = 8
_TREND_DAY_COUNT = 14

_IS_SLOT_PROPOSAL = proposals.c.kind == "slot"
_IS_HANDLED = proposals.c.is_manually_edited | proposals.c.is_admin_handled
_SELECT_SPANS = (
    select(
        proposal_spans.c.id,
        proposal_spans.c.proposal_id,
        proposal_spans.c.start,
        proposal_spans.c.end,
        proposal_spans.c.normalized_text,
        proposal_spans.c.is_shown,
        proposal_spans.c.is_corrected,
        utterances.c.text,
    )
    .select_from(proposal_spans.join(utterances))
    .order_by(proposal_spans.c.id)
)


def load_spans(
    connection: Connection, proposal_id: int, *conditions: ColumnElement[bool]
) -> dict[int, ProposalSpan]:
    """Return the spans of a proposal that match `conditions` by id, in ascending order."""
    rows = connection.execute(_SELECT_SPANS.where(proposal_spans.c.proposal_id == proposal_id, *conditions))
    return {row.id: _deserialize_span(row) for row in rows}


def load_spans_to_review(
    connection: Connection, proposal_id: int, span_ids: Iterable[int] = (), values: Iterable[str] = ()
) -> dict[int, ProposalSpan]:
    """Return a proposal's shown spans, those of `span_ids` and those with one of `values`, by id."""
    spans = load_spans(connection, proposal_id, proposal_spans.c.is_shown)
    for id_chunk in iter_chunks(span_id for span_id in span_ids if 0 <= span_id <= MAX_ID):
        spans |= load_spans(connection, proposal_id, proposal_spans.c.id.in_(id_chunk))
    for value_chunk in iter_chunks(values):
        spans |= load_spans(connection, proposal_id, proposal_spans.c.normalized_text.in_(value_chunk))
    return spans


def load_spans_by_value(connection: Connection, proposal_id: int) -> dict[int, ProposalSpan]:
    """Return a proposal's shown spans and the last span of each of its values, by id."""
    last_ids = (
        select(func.max(proposal_spans.c.id))
        .filter_by(proposal_id=proposal_id)
        .group_by(proposal_spans.c.normalized_text)
    )
    return load_spans_to_review(connection, proposal_id, connection.scalars(last_ids).all())


def list_spans(connection: Connection, proposal_id: int, example_filter: ExampleFilter) -> list[ProposalSpan]:
    """Return a page of a proposal's spans, highest id first."""
    query = filter_examples(connection, _SELECT_SPANS, "slot", proposal_id, example_filter)
    return [_deserialize_span(row) for row in connection.execute(query)]


def list_values(
    connection: Connection, proposal_id: int, query: str, offset: int, limit: int
) -> list[TermCount]:
    """Return a page of the values of a proposal that contain `query`, the most frequent first."""
    column = proposal_spans.c.normalized_text
    statement = _select_term_counts(column).offset(offset).limit(limit)
    if query:
        statement = statement.where(match_substring(connection, column, query))
    return _load_term_counts(connection, statement, proposal_id)


def load_edited_names(connection: Connection) -> set[str]:
    """Return the suggested names of the proposals that an admin has edited."""
    query = select(proposals.c.suggested_name).where(_IS_SLOT_PROPOSAL, proposals.c.is_manually_edited)
    return set(connection.scalars(query))


def list_open_proposals(connection: Connection, limit: int | None = None) -> list[Proposal]:
    """Return the open proposals that have a shown span, highest priority first."""
    return _load_proposals(connection, select_listed_ids("slot"), limit)


def load_proposal(connection: Connection, proposal_id: int) -> Proposal:
    """Return a slot proposal that exists, whatever its status."""
    [proposal] = _load_proposals(connection, [proposal_id])
    return proposal


def load_admin_handled_values(connection: Connection) -> list[str]:
    """Return the distinct span texts of the proposals that an admin has decided, reopened or edited."""
    reviewed_spans = proposal_spans.alias()
    decided_ids = select(reviewed_spans.c.proposal_id).where(
        reviewed_spans.c.review_status.in_(ADMIN_STATUSES)
    )
    span_length = proposal_spans.c.end - proposal_spans.c.start
    query = (
        select(func.substr(utterances.c.text, proposal_spans.c.start + 1, span_length))
        .select_from(proposal_spans.join(utterances).join(proposals))
        .where(_IS_HANDLED | proposals.c.id.in_(decided_ids))
    )
    return list(connection.scalars(query.distinct()))


def load_map_points(connection: Connection) -> list[MapPoint]:
    """Return the points of the known types and of the open proposals."""
    query = (
        select(map_points)
        .outerjoin(proposals)
        .where(map_points.c.proposal_id.is_(None) | (proposals.c.status == "open"))
    )
    return [MapPoint(row.x, row.y, row.slot_type, row.proposal_id) for row in connection.execute(query)]


def load_shown_spans(connection: Connection, proposal_ids: Sequence[int]) -> dict[int, list[ProposalSpan]]:
    query = _SELECT_SPANS.where(proposal_spans.c.proposal_id.in_(proposal_ids), proposal_spans.c.is_shown)
    spans_by_proposal = defaultdict(list)
    for row in connection.execute(query):
        spans_by_proposal[row.proposal_id].append(_deserialize_span(row))
    return spans_by_proposal


def _load_proposals(
    connection: Connection, selected_ids: Select[int] | Sequence[int], limit: int | None = None
) -> list[Proposal]:
    query = select(proposals).where(proposals.c.id.in_(selected_ids))
    rows = connection.execute(query.order_by(proposals.c.priority.desc(), proposals.c.id).limit(limit)).all()
    proposal_ids = [row.id for row in rows]
    shown_spans = load_shown_spans(connection, proposal_ids)
    day_counts = _count_spans_by_day(connection, proposal_ids)
    top_values = _load_top_terms(connection, proposal_ids, proposal_spans.c.normalized_text)
    top_previous_words = _load_top_terms(connection, proposal_ids, proposal_spans.c.previous_word)
    today = get_database_time(connection).toordinal()
    trend_days = range(today - _TREND_DAY_COUNT + 1, today + 1)
    return [
        Proposal(
            id=row.id,
            revision=row.revision,
            status=row.status,
            suggested_name=row.suggested_name,
            span_count=day_counts[row.id].total(),
            nearest_type=row.nearest_type,
            known_type=row.known_type,
            top_values=top_values[row.id],
            # The previous word is empty for a span at the start of its utterance.
            top_previous_words=[term for term in top_previous_words[row.id] if term.text],
            daily_span_counts=[day_counts[row.id][day] for day in trend_days],
            examples=shown_spans[row.id],
        )
        for row in rows
    ]


def _count_spans_by_day(connection: Connection, proposal_ids: Sequence[int]) -> dict[int, Counter[int]]:
    columns = (proposal_spans.c.proposal_id, proposal_spans.c.first_seen_day)
    query = select(*columns, func.count()).where(proposal_spans.c.proposal_id.in_(proposal_ids))
    counts_by_proposal: dict[int, Counter[int]] = defaultdict(Counter)
    for proposal_id, day, span_count in connection.execute(query.group_by(*columns)):
        counts_by_proposal[proposal_id][day] = span_count
    return counts_by_proposal


def _load_top_terms(
    connection: Connection, proposal_ids: Iterable[int], column: Column[str]
) -> dict[int, list[TermCount]]:
    """Return each proposal's most frequent values of `column`."""
    query = _select_term_counts(column).limit(_TOP_TERM_COUNT)
    return {proposal_id: _load_term_counts(connection, query, proposal_id) for proposal_id in proposal_ids}


def _select_term_counts(column: Column[str]) -> Select[str, int]:
    query = select(column, func.count()).where(proposal_spans.c.proposal_id == bindparam("proposal_id"))
    return query.group_by(column).order_by(func.count().desc(), column)


def _load_term_counts(connection: Connection, query: Select[str, int], proposal_id: int) -> list[TermCount]:
    return [TermCount(*row) for row in connection.execute(query, {"proposal_id": proposal_id})]


def _deserialize_span(row: Row[*tuple[Any, ...]]) -> ProposalSpan:
    return ProposalSpan(
        start=row.start,
        end=row.end,
        id=row.id,
        text=row.text,
        normalized_text=row.normalized_text,
        is_shown=row.is_shown,
        is_corrected=row.is_corrected,
    )
