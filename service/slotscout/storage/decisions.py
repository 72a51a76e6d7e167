"""Queries on decisions about proposals and on the review statuses of their members."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from sqlalchemy import Connection, bindparam, delete, func, insert, select, update

from slotscout.domain.decisions import APPROVED_STATUSES, Exclusions, ReviewedSpan, ReviewStatus, SpanReview
from slotscout.domain.intent_proposals import ReviewedUtterance
from slotscout.domain.proposals import ProposalKind
from slotscout.domain.slot_type_changes import Approval
from slotscout.domain.traffic import Utterance
from slotscout.storage.admin_examples import IS_INTENT_ONLY_LABEL
from slotscout.storage.proposal_states import MEMBER_ID_COLUMNS, MEMBER_TABLES
from slotscout.storage.tables.models import examples
from slotscout.storage.tables.review import decisions, intent_members, proposal_spans
from slotscout.storage.tables.traffic import utterances
from slotscout.storage.traffic import load_utterances
from slotscout.system.iteration import iter_chunks


def insert_decision(
    connection: Connection,
    decision_id: int,
    proposal_id: int,
    slot_type: str | None = None,
    intent: str | None = None,
) -> None:
    """Store an approval as `slot_type` or `intent`, or else a rejection. `decision_id` is an audit entry's id."""
    connection.execute(
        insert(decisions).values(id=decision_id, proposal_id=proposal_id, slot_type=slot_type, intent=intent)
    )


def delete_decision(connection: Connection, proposal_id: int) -> None:
    """Delete the decision on a proposal, and the review statuses of its members."""
    for members in MEMBER_TABLES.values():
        connection.execute(
            update(members)
            .where(members.c.proposal_id == proposal_id, members.c.review_status.is_not(None))
            .values(review_status=None, is_validation=False)
        )
    connection.execute(delete(decisions).where(decisions.c.proposal_id == proposal_id))


def load_exclusions(connection: Connection, kind: ProposalKind, proposal_id: int) -> Exclusions:
    """Return what a proposal's approval excluded. A value stands for its spans if it has several, all excluded."""
    id_query = select(MEMBER_ID_COLUMNS[kind]).filter_by(proposal_id=proposal_id, review_status="excluded")
    values: Sequence[str] = ()
    if kind == "slot":
        value = proposal_spans.c.normalized_text
        excluded_count = func.count().filter(proposal_spans.c.review_status == "excluded")
        value_query = select(value).filter_by(proposal_id=proposal_id).group_by(value).correlate(None)
        value_query = value_query.having(excluded_count == func.count(), func.count() > 1)
        values = sorted(connection.scalars(value_query))
        id_query = id_query.where(value.not_in(value_query))
    return Exclusions(sorted(connection.scalars(id_query)), values)


def load_approved_names(connection: Connection) -> set[str]:
    """Return the slot types under which proposals are approved."""
    return set(connection.scalars(select(decisions.c.slot_type).where(decisions.c.slot_type.is_not(None))))


def load_approved_intents(connection: Connection) -> set[str]:
    """Return the intents under which proposals are approved, unless all of their examples have been erased."""
    proposal_ids = select(intent_members.c.proposal_id).where(
        intent_members.c.is_shown, intent_members.c.review_status.in_(APPROVED_STATUSES)
    )
    return set(
        connection.scalars(select(decisions.c.intent).where(decisions.c.proposal_id.in_(proposal_ids)))
    )


def load_approvals(connection: Connection, slot_type: str) -> list[Approval]:
    """Return the approvals of `slot_type`, oldest first."""
    decision_query = select(decisions).where(decisions.c.slot_type == slot_type).order_by(decisions.c.id)
    span_query = (
        select(proposal_spans)
        .join(decisions, decisions.c.proposal_id == proposal_spans.c.proposal_id)
        .where(decisions.c.slot_type == slot_type, proposal_spans.c.review_status.is_not(None))
    )
    reviews_by_proposal = defaultdict(list)
    for row in connection.execute(span_query):
        reviews_by_proposal[row.proposal_id].append(
            SpanReview(row.start, row.end, row.id, row.review_status, row.is_validation, row.is_corrected)
        )
    return [
        Approval(row.id, row.proposal_id, reviews_by_proposal[row.proposal_id])
        for row in connection.execute(decision_query)
    ]


def set_slot_type(connection: Connection, decision_id: int, slot_type: str) -> None:
    connection.execute(update(decisions).where(decisions.c.id == decision_id).values(slot_type=slot_type))


def save_span_reviews(connection: Connection, proposal_id: int, reviews: Iterable[SpanReview]) -> None:
    """Store review statuses and boundaries. A span that the proposal no longer has is skipped."""
    statement = update(proposal_spans).where(
        proposal_spans.c.id == bindparam("span_id"), proposal_spans.c.proposal_id == proposal_id
    )
    rows = [
        {
            "span_id": review.span_id,
            "start": review.start,
            "end": review.end,
            "review_status": review.status,
            "is_validation": review.is_validation,
            "is_corrected": review.is_corrected,
        }
        for review in reviews
    ]
    if rows:
        connection.execute(statement, rows)


def save_member_reviews(
    connection: Connection,
    proposal_id: int,
    utterance_ids: Iterable[int],
    status: ReviewStatus,
    validation_ids: Collection[int] = (),
) -> None:
    """Give members of an intent proposal a review status, and hold out those in `validation_ids`."""
    for chunk in iter_chunks(utterance_ids):
        connection.execute(
            update(intent_members)
            .where(intent_members.c.proposal_id == proposal_id, intent_members.c.utterance_id.in_(chunk))
            .values(review_status=status, is_validation=intent_members.c.utterance_id.in_(validation_ids))
        )


def load_reviewed_spans(connection: Connection) -> list[ReviewedSpan]:
    """Return all spans of approved and rejected proposals. The latest decision, which has precedence, is first."""
    query = (
        select(proposal_spans, decisions.c.id.label("decision_id"), decisions.c.slot_type)
        .join(decisions, decisions.c.proposal_id == proposal_spans.c.proposal_id)
        .order_by(decisions.c.id.desc(), proposal_spans.c.id)
    )
    return [
        ReviewedSpan(
            start=row.start,
            end=row.end,
            utterance_id=row.utterance_id,
            decision_id=row.decision_id,
            slot_type=row.slot_type,
            status=row.review_status,
            is_validation=row.is_validation,
            is_corrected=row.is_corrected,
        )
        for row in connection.execute(query)
    ]


def load_reviewed_utterances(connection: Connection) -> list[ReviewedUtterance]:
    """Return all members of decided intent proposals and the intent-only labels, latest decision first.

    Within a decision, the shown members come first, and then the others from most to least typical.
    """
    member_query = (
        select(
            intent_members.c.utterance_id,
            decisions.c.id,
            decisions.c.intent,
            intent_members.c.review_status,
            intent_members.c.is_validation,
        )
        .join(decisions, decisions.c.proposal_id == intent_members.c.proposal_id)
        .order_by(intent_members.c.is_shown.desc(), intent_members.c.position)
    )
    reviews = [ReviewedUtterance(*row) for row in connection.execute(member_query)]
    label_query = select(examples.c.utterance_id, examples.c.decision_id, examples.c.intent)
    reviews += [
        ReviewedUtterance(utterance_id, decision_id, intent, "confirmed" if intent else "rejected", False)
        for utterance_id, decision_id, intent in connection.execute(label_query.where(IS_INTENT_ONLY_LABEL))
    ]
    return sorted(reviews, key=lambda review: -review.decision_id)


def count_reviewed_utterances(connection: Connection) -> int:
    """Return the number of members of decided intent proposals, plus that of the admin's labels of traffic."""
    members = intent_members.join(decisions, decisions.c.proposal_id == intent_members.c.proposal_id)
    # A removed label counts too, because the active model may have learned it.
    is_label = examples.c.decision_id.is_not(None) & examples.c.utterance_id.is_not(None)
    queries = (select(func.count()).select_from(members), select(func.count()).where(is_label))
    return sum(connection.scalar(query) or 0 for query in queries)


def load_utterances_with_status(connection: Connection) -> list[Utterance]:
    """Return the utterances that have a review status, a span with one or an intent-only label, oldest first."""
    span_ids, member_ids = (
        select(members.c.utterance_id).where(members.c.review_status.is_not(None))
        for members in MEMBER_TABLES.values()
    )
    labeled_ids = select(examples.c.utterance_id).where(IS_INTENT_ONLY_LABEL)
    return load_utterances(connection, utterances.c.id.in_(span_ids.union(member_ids, labeled_ids)))
