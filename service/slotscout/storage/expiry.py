"""Queries that delete expired utterances and conversation links.

An utterance is retained, whatever its age, while it has an example, a review status or a reviewed span,
or is shown in an open proposal that an admin has edited.
"""

from datetime import datetime

from sqlalchemy import ColumnElement, Connection, delete, exists, func, select

from slotscout.domain.proposals import ProposalKind
from slotscout.storage.conversations import subtract_occurrences
from slotscout.storage.deletion import delete_utterances
from slotscout.storage.proposal_states import MEMBER_TABLES, select_open_ids
from slotscout.storage.tables.models import examples
from slotscout.storage.tables.traffic import conversations, utterances


def _is_retained_member(kind: ProposalKind) -> ColumnElement[bool]:
    members = MEMBER_TABLES[kind]
    is_in_edited_proposal = members.c.proposal_id.in_(select_open_ids(kind, is_edited=True))
    return exists().where(
        members.c.utterance_id == utterances.c.id,
        members.c.review_status.is_not(None) | (members.c.is_shown & is_in_edited_proposal),
    )


_CAN_EXPIRE = ~(
    exists().where(examples.c.utterance_id == utterances.c.id)
    | _is_retained_member("slot")
    | _is_retained_member("intent")
)


def delete_utterances_before(connection: Connection, cutoff: datetime) -> None:
    """Delete the utterances that were last seen before `cutoff`, except the retained ones."""
    delete_utterances(connection, select(utterances.c.id).where(utterances.c.last_seen < cutoff, _CAN_EXPIRE))


def delete_excess_utterances(connection: Connection, max_count: int) -> None:
    """Delete all utterances except the retained ones and the `max_count` most recently seen others."""
    excess_ids = (
        select(utterances.c.id)
        .where(_CAN_EXPIRE)
        .order_by(utterances.c.last_seen.desc(), utterances.c.id.desc())
        .offset(max_count)
    )
    delete_utterances(connection, excess_ids)


def delete_links_before(connection: Connection, cutoff: datetime, max_retained_count: int) -> None:
    """Delete the conversation links that were last seen before `cutoff`, with their occurrences.

    A retained utterance keeps its links so that it can still be erased. If more than `max_retained_count` of them
    have expired, those are deleted too, and their occurrences then count as having no conversation id.
    """
    is_old = conversations.c.last_seen < cutoff
    is_expired = is_old & exists().where(utterances.c.id == conversations.c.utterance_id, _CAN_EXPIRE)
    subtract_occurrences(connection, conversations, is_expired)
    connection.execute(delete(conversations).where(is_expired))

    common_ids = (
        select(conversations.c.utterance_id)
        .where(is_old)
        .group_by(conversations.c.utterance_id)
        .having(func.count() > max_retained_count)
        .correlate(None)
    )
    connection.execute(delete(conversations).where(is_old, conversations.c.utterance_id.in_(common_ids)))
