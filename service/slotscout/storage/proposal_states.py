"""Queries on the status and the revision of a proposal of either kind."""

from collections.abc import Collection, Hashable, Mapping
from datetime import datetime

from sqlalchemy import (
    Column,
    ColumnElement,
    Connection,
    Select,
    Table,
    delete,
    exists,
    insert,
    select,
    update,
)

from slotscout.domain.proposals import MAX_SHOWN_SPANS, ProposalKind, ProposalState, ProposalStatus
from slotscout.storage.audit import get_last_decision_id
from slotscout.storage.database import get_database_time
from slotscout.storage.tables.review import intent_members, proposal_spans, proposals

MEMBER_TABLES: Mapping[ProposalKind, Table] = {"slot": proposal_spans, "intent": intent_members}
# What an example id refers to.
MEMBER_ID_COLUMNS: Mapping[ProposalKind, Column[int]] = {
    "slot": proposal_spans.c.id,
    "intent": intent_members.c.utterance_id,
}


def select_open_ids(kind: ProposalKind, *, is_edited: bool) -> Select[int]:
    """Return a query for the ids of the open proposals that an admin has edited, or of the others."""
    query = select(proposals.c.id).where(
        proposals.c.kind == kind, proposals.c.status == "open", proposals.c.is_manually_edited == is_edited
    )
    return query.correlate(None)


def select_listed_ids(kind: ProposalKind, status: ProposalStatus = "open") -> Select[int]:
    """Return a query for the ids of the proposals with `status` that have an example to show."""
    members = MEMBER_TABLES[kind]
    has_example = exists().where(members.c.proposal_id == proposals.c.id, members.c.is_shown)
    query = select(proposals.c.id).where(proposals.c.kind == kind, proposals.c.status == status, has_example)
    return query.correlate(None)


def find_proposal_state(connection: Connection, proposal_id: int) -> ProposalState | None:
    row = connection.execute(select(proposals).where(proposals.c.id == proposal_id)).first()
    if row is None:
        return None
    return ProposalState(row.kind, row.suggested_name, row.status, row.merged_into_id, row.revision)


def load_review_state(connection: Connection) -> Hashable:
    """Return a value that changes with every decision, and with the status or the revision of any proposal."""
    query = select(proposals.c.id, proposals.c.status, proposals.c.revision).order_by(proposals.c.id)
    return get_last_decision_id(connection), tuple(map(tuple, connection.execute(query)))


def save_open_proposal(
    connection: Connection, proposal_id: int | None, now: datetime, **column_values: object
) -> int:
    """Overwrite the proposal `proposal_id`, or insert one if that is None, and return its id."""
    values = {"status": "open", "updated_at": now, "is_manually_edited": False, **column_values}
    if proposal_id is None:
        new_id: int = connection.execute(
            insert(proposals).values(values).returning(proposals.c.id)
        ).scalar_one()
        return new_id
    _update_proposal(connection, proposal_id, **values)
    return proposal_id


def set_status(connection: Connection, proposal_id: int, status: ProposalStatus) -> None:
    _update_proposal(connection, proposal_id, status=status, updated_at=get_database_time(connection))


def flag_as_handled(connection: Connection, proposal_id: int) -> None:
    """Keep unattended mode from approving the proposal's values."""
    _update_proposal(connection, proposal_id, is_admin_handled=True)


def set_manually_edited(connection: Connection, proposal_id: int, *, is_edited: bool) -> None:
    """Set whether discovery leaves the proposal unchanged."""
    _update_proposal(connection, proposal_id, is_manually_edited=is_edited)


def mark_merged(connection: Connection, proposal_id: int, target_id: int) -> None:
    set_status(connection, proposal_id, "merged")
    _update_proposal(connection, proposal_id, merged_into_id=target_id, is_manually_edited=True)


def mark_open(connection: Connection, proposal_id: int) -> None:
    """Make a proposal open, with a new revision."""
    set_status(connection, proposal_id, "open")
    _update_proposal(connection, proposal_id, merged_into_id=None, revision=proposals.c.revision + 1)


def mark_edited(connection: Connection, proposal_id: int) -> None:
    """Make a proposal open, with a new revision, and flag it so that discovery leaves it unchanged."""
    mark_open(connection, proposal_id)
    set_manually_edited(connection, proposal_id, is_edited=True)


def replace_lost_examples(connection: Connection, kind: ProposalKind, proposal_id: int) -> None:
    """Show other members of a proposal whose examples have all been deleted. Without any, it is superseded."""
    members, member_id = MEMBER_TABLES[kind], MEMBER_ID_COLUMNS[kind]
    is_member = members.c.proposal_id == proposal_id
    if connection.scalar(select(exists().where(is_member, members.c.is_shown))):
        return
    member_ids = connection.scalars(select(member_id).where(is_member).limit(MAX_SHOWN_SPANS)).all()
    connection.execute(update(members).where(is_member, member_id.in_(member_ids)).values(is_shown=True))
    if not member_ids:
        set_status(connection, proposal_id, "superseded")


def delete_proposal(connection: Connection, proposal_id: int) -> None:
    connection.execute(delete(proposals).where(proposals.c.id == proposal_id))


def increment_revision(connection: Connection, proposal_id: int) -> None:
    _increment_revisions(connection, proposals.c.id == proposal_id)


def increment_showing_revisions(connection: Connection, utterance_ids: Collection[int]) -> None:
    """Increment the revision of every proposal that shows one of `utterance_ids` as an example."""
    for members in MEMBER_TABLES.values():
        proposal_ids = select(members.c.proposal_id).where(
            members.c.utterance_id.in_(utterance_ids), members.c.is_shown
        )
        _increment_revisions(connection, proposals.c.id.in_(proposal_ids))


def supersede_unedited(
    connection: Connection, kind: ProposalKind, continued_ids: Collection[int], now: datetime
) -> None:
    """Supersede the open proposals that are neither edited nor continued, and delete their hidden members."""
    superseded_ids = select_open_ids(kind, is_edited=False).where(proposals.c.id.not_in(continued_ids))
    members = MEMBER_TABLES[kind]
    connection.execute(delete(members).where(members.c.proposal_id.in_(superseded_ids), ~members.c.is_shown))
    connection.execute(
        update(proposals)
        .where(proposals.c.id.in_(superseded_ids))
        .values(status="superseded", updated_at=now, revision=proposals.c.revision + 1)
    )


def delete_superseded_before(connection: Connection, cutoff: datetime) -> None:
    """Delete old superseded proposals, except those whose values unattended mode must leave alone."""
    is_expired = (proposals.c.status == "superseded") & (proposals.c.updated_at < cutoff)
    connection.execute(delete(proposals).where(is_expired, ~proposals.c.is_admin_handled))


def _update_proposal(connection: Connection, proposal_id: int, **column_values: object) -> None:
    connection.execute(update(proposals).where(proposals.c.id == proposal_id).values(column_values))


def _increment_revisions(connection: Connection, condition: ColumnElement[bool]) -> None:
    connection.execute(update(proposals).where(condition).values(revision=proposals.c.revision + 1))
