"""Queries that discovery and review use to create and change slot proposals and their spans."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, func, insert, select, update

from slotscout.domain.proposals import MapPoint, Mention, ProposalDraft, ProposalSpan
from slotscout.storage.database import get_database_time
from slotscout.storage.proposal_states import save_open_proposal, select_open_ids
from slotscout.storage.tables.review import map_points, proposal_spans, proposals
from slotscout.storage.traffic import filter_existing_ids, load_first_seen_days
from slotscout.system.iteration import iter_chunks

_IS_IN_UNEDITED_PROPOSAL = proposal_spans.c.proposal_id.in_(select_open_ids("slot", is_edited=False))
_IS_IN_EDITED_PROPOSAL = proposal_spans.c.proposal_id.in_(select_open_ids("slot", is_edited=True))


def save_draft(connection: Connection, draft: ProposalDraft, proposal_id: int | None, now: datetime) -> int:
    """Store a draft, without its mentions, as an open proposal, and return the proposal's id.

    The proposal `proposal_id` is overwritten. If that is None, a new one is inserted.
    """
    return save_open_proposal(
        connection,
        proposal_id,
        now,
        suggested_name=draft.suggested_name,
        nearest_type=draft.nearest_type,
        known_type=draft.known_type,
        priority=draft.priority,
    )


def copy_proposal(connection: Connection, source_id: int, suggested_name: str) -> int:
    """Insert an open, manually edited copy of a proposal without its spans, and return the copy's id."""
    source = connection.execute(select(proposals).where(proposals.c.id == source_id)).one()
    return save_open_proposal(
        connection,
        None,
        get_database_time(connection),
        suggested_name=suggested_name,
        nearest_type=source.nearest_type,
        known_type=source.known_type,
        priority=source.priority,
        is_manually_edited=True,
    )


def load_hidden_span_ids(connection: Connection, proposal_id: int) -> dict[Mention, int]:
    """Return the spans of a proposal that are not shown, with their ids."""
    query = select(
        proposal_spans.c.id, proposal_spans.c.start, proposal_spans.c.end, proposal_spans.c.utterance_id
    ).where(proposal_spans.c.proposal_id == proposal_id, ~proposal_spans.c.is_shown)
    return {Mention(row.start, row.end, row.utterance_id): row.id for row in connection.execute(query)}


def load_unedited_shown_mentions(connection: Connection) -> dict[Mention, int]:
    """Return the shown spans of the open proposals that no admin has edited, with their proposal ids."""
    return _load_mentions(connection, _IS_IN_UNEDITED_PROPOSAL & proposal_spans.c.is_shown)


def load_reviewed_or_edited_mentions(connection: Connection) -> set[Mention]:
    """Return the spans that have a review status or belong to an open, manually edited proposal."""
    return set(
        _load_mentions(connection, proposal_spans.c.review_status.is_not(None) | _IS_IN_EDITED_PROPOSAL)
    )


def _load_mentions(connection: Connection, condition: ColumnElement[bool]) -> dict[Mention, int]:
    query = select(
        proposal_spans.c.start,
        proposal_spans.c.end,
        proposal_spans.c.utterance_id,
        proposal_spans.c.normalized_text,
        proposal_spans.c.proposal_id,
    ).where(condition)
    return {
        Mention(row.start, row.end, row.utterance_id, row.normalized_text): row.proposal_id
        for row in connection.execute(query)
    }


def insert_spans(
    connection: Connection, proposal_id: int, mentions: Iterable[Mention], *, is_shown: bool
) -> None:
    """Add mentions to a proposal. Those of deleted utterances are skipped."""
    statement = insert(proposal_spans).values(proposal_id=proposal_id, is_shown=is_shown, is_validation=False)
    for chunk in iter_chunks(mentions):
        first_seen_days = load_first_seen_days(connection, {mention.utterance_id for mention in chunk})
        rows = [
            {
                "utterance_id": mention.utterance_id,
                "start": mention.start,
                "end": mention.end,
                "normalized_text": mention.normalized_text,
                "previous_word": mention.previous_word,
                "first_seen_day": first_seen_days[mention.utterance_id],
            }
            for mention in chunk
            if mention.utterance_id in first_seen_days
        ]
        if rows:
            connection.execute(statement, rows)


def delete_span(connection: Connection, proposal_id: int, mention: Mention) -> None:
    connection.execute(
        delete(proposal_spans).filter_by(
            proposal_id=proposal_id, utterance_id=mention.utterance_id, start=mention.start, end=mention.end
        )
    )


def delete_spans(connection: Connection, span_ids: Iterable[int]) -> None:
    for chunk in iter_chunks(span_ids):
        connection.execute(delete(proposal_spans).where(proposal_spans.c.id.in_(chunk)))


def move_spans(connection: Connection, spans: Iterable[ProposalSpan], target_id: int) -> None:
    for span_ids in iter_chunks(span.id for span in spans):
        statement = update(proposal_spans).where(proposal_spans.c.id.in_(span_ids))
        connection.execute(statement.values(proposal_id=target_id))


def move_all_spans(connection: Connection, source_id: int, target_id: int) -> None:
    connection.execute(update(proposal_spans).filter_by(proposal_id=source_id).values(proposal_id=target_id))


def has_corrected_span(connection: Connection, proposal_id: int) -> bool:
    is_corrected = exists().where(proposal_spans.c.proposal_id == proposal_id, proposal_spans.c.is_corrected)
    return bool(connection.scalar(select(is_corrected)))


def set_spans_shown(connection: Connection, span_ids: Iterable[int], *, is_shown: bool = True) -> None:
    for chunk in iter_chunks(span_ids):
        connection.execute(
            update(proposal_spans).where(proposal_spans.c.id.in_(chunk)).values(is_shown=is_shown)
        )


def merge_spans(connection: Connection, source_id: int, target_id: int) -> None:
    """Move all spans of one proposal to another, recording each span's original proposal."""
    connection.execute(
        update(proposal_spans)
        .where(proposal_spans.c.proposal_id == source_id)
        .values(
            proposal_id=target_id, merged_from_id=func.coalesce(proposal_spans.c.merged_from_id, source_id)
        )
    )


def unmerge_spans(connection: Connection, source_id: int, target_id: int) -> None:
    """Reverse `merge_spans`, including for the spans that had earlier been merged into the source."""
    origin_ids: list[int] = []
    frontier_ids = [source_id]
    while frontier_ids:
        origin_ids += frontier_ids
        query = select(proposals.c.id).where(proposals.c.merged_into_id.in_(frontier_ids))
        frontier_ids = list(connection.scalars(query))
    connection.execute(
        update(proposal_spans)
        .where(proposal_spans.c.merged_from_id.in_(origin_ids), proposal_spans.c.proposal_id == target_id)
        .values(proposal_id=source_id, merged_from_id=func.nullif(proposal_spans.c.merged_from_id, source_id))
    )


def replace_map_points(connection: Connection, points: Sequence[MapPoint]) -> None:
    """Replace all points. Those of deleted utterances are skipped."""
    connection.execute(delete(map_points))
    existing_ids = filter_existing_ids(
        connection, {point.utterance_id for point in points if point.utterance_id}
    )
    rows = [
        asdict(point) for point in points if point.utterance_id is None or point.utterance_id in existing_ids
    ]
    if rows:
        connection.execute(insert(map_points), rows)
