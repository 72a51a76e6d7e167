"""Queries that list and search the open proposals of either kind, without the statistics of their values."""

from collections import Counter

from sqlalchemy import Connection, exists, func, select

from slotscout.domain.proposals import ProposalKind
from slotscout.domain.review_queue import QueueItem
from slotscout.storage import intent_proposals, proposal_queries
from slotscout.storage.proposal_states import select_listed_ids
from slotscout.storage.tables.review import intent_members, proposal_spans, proposals
from slotscout.storage.tables.traffic import utterances
from slotscout.storage.text_search import match_substring

_SAMPLE_COUNT = 4


def load_items(connection: Connection, kind: ProposalKind) -> list[QueueItem]:
    """Return the open proposals of `kind`, highest priority first."""
    return _load_slot_items(connection) if kind == "slot" else _load_intent_items(connection)


def count_items(connection: Connection, kind: ProposalKind) -> int:
    return connection.scalar(select(func.count()).select_from(select_listed_ids(kind).subquery())) or 0


def search_ids(connection: Connection, kind: ProposalKind, query: str) -> set[int]:
    """Return the open proposals that have `query` in a name, and else in a value or in a member's text."""
    if kind == "slot":
        existing_name = proposals.c.known_type
        has_match = exists().where(
            proposal_spans.c.proposal_id == proposals.c.id,
            match_substring(connection, proposal_spans.c.normalized_text, query),
        )
    else:
        existing_name = proposals.c.existing_intent
        has_match = exists().where(
            intent_members.c.proposal_id == proposals.c.id,
            intent_members.c.utterance_id == utterances.c.id,
            match_substring(connection, utterances.c.text, query),
        )
    in_suggested_name = match_substring(connection, proposals.c.suggested_name, query)
    in_existing_name = match_substring(connection, existing_name, query)
    return set(
        connection.scalars(select_listed_ids(kind).where(in_suggested_name | in_existing_name | has_match))
    )


def _load_slot_items(connection: Connection) -> list[QueueItem]:
    span_count = select(func.count()).where(proposal_spans.c.proposal_id == proposals.c.id).scalar_subquery()
    query = select(proposals, span_count.label("size")).where(proposals.c.id.in_(select_listed_ids("slot")))
    rows = connection.execute(query.order_by(proposals.c.priority.desc(), proposals.c.id)).all()
    shown_spans = proposal_queries.load_shown_spans(connection, [row.id for row in rows])

    def select_samples(proposal_id: int) -> list[str]:
        value_counts = Counter(span.get_text(span.text) for span in shown_spans[proposal_id])
        return [value for value, _ in value_counts.most_common(_SAMPLE_COUNT)]

    return [
        QueueItem(
            id=row.id,
            kind="slot",
            revision=row.revision,
            suggested_name=row.suggested_name,
            existing_name=row.known_type,
            size=row.size,
            occurrence_count=None,
            samples=select_samples(row.id),
        )
        for row in rows
    ]


def _load_intent_items(connection: Connection) -> list[QueueItem]:
    return [
        QueueItem(
            id=proposal.id,
            kind="intent",
            revision=proposal.revision,
            suggested_name=proposal.suggested_name,
            existing_name=proposal.existing_intent,
            size=proposal.utterance_count,
            occurrence_count=proposal.occurrence_count,
            samples=[example.text for example in proposal.examples[:_SAMPLE_COUNT]],
        )
        for proposal in intent_proposals.list_proposals(connection, "open", limit=None)
    ]
