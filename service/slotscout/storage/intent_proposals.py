"""Queries on intent proposals and their members.

Sizes and volumes are aggregated on every read, so they never include an erased utterance.
"""

from collections import defaultdict
from collections.abc import Generator
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, delete, func, insert, select, update

from slotscout.domain.intent_proposals import IntentExample, IntentProposal, IntentProposalDraft
from slotscout.domain.proposals import ExampleFilter, ProposalStatus
from slotscout.storage.example_search import filter_examples
from slotscout.storage.proposal_states import save_open_proposal, select_listed_ids, select_open_ids
from slotscout.storage.tables.review import decisions, intent_members, proposals
from slotscout.storage.tables.traffic import utterances
from slotscout.system.iteration import iter_chunks

_IS_MEMBER = intent_members.c.proposal_id == proposals.c.id
_MEMBER_COUNT = select(func.count()).where(_IS_MEMBER).scalar_subquery()
_SELECT_PROPOSALS = select(proposals, decisions.c.intent).outerjoin(decisions)
_SELECT_EXAMPLES = select(utterances.c.id, utterances.c.text, utterances.c.occurrence_count).join_from(
    intent_members, utterances
)


def save_draft(
    connection: Connection,
    draft: IntentProposalDraft,
    proposal_id: int | None,
    now: datetime,
    *,
    priority: float,
    is_name_verified: bool,
) -> int:
    """Store a draft, without its members, as the proposal `proposal_id` or as a new one, and return the id.

    `is_name_verified` says that the draft still has every utterance from which its name was derived.
    """
    return save_open_proposal(
        connection,
        proposal_id,
        now,
        kind="intent",
        suggested_name=draft.suggested_name,
        existing_intent=draft.existing_intent,
        priority=priority,
        named_member_count=len(draft.utterance_ids) if is_name_verified else None,
    )


def update_members(connection: Connection, proposal_id: int, draft: IntentProposalDraft) -> bool:
    """Give a proposal the members and the examples of `draft`, and return whether they changed.

    Only the rows that differ are written, so a hidden member keeps the position that it got when it joined.
    """
    stored_members = load_members(connection, proposal_id)
    members = dict.fromkeys((*draft.example_ids, *draft.utterance_ids), False)
    members |= dict.fromkeys(draft.example_ids, True)
    if members == stored_members:
        return False
    kept_ids = {
        member_id
        for member_id, is_shown in stored_members.items()
        if not is_shown and members.get(member_id) is False
    }
    for member_ids in iter_chunks(stored_members.keys() - kept_ids):
        statement = delete(intent_members).where(intent_members.c.utterance_id.in_(member_ids))
        connection.execute(statement.filter_by(proposal_id=proposal_id))
    new_rows = (
        {"utterance_id": member_id, "position": position, "is_shown": is_shown}
        for position, (member_id, is_shown) in enumerate(members.items())
        if member_id not in kept_ids
    )
    for rows in iter_chunks(new_rows):
        connection.execute(insert(intent_members).values(proposal_id=proposal_id), rows)
    return True


def load_members(connection: Connection, proposal_id: int) -> dict[int, bool]:
    """Return whether each member of a proposal is shown, by utterance id. The shown members are first."""
    query = select(intent_members.c.utterance_id, intent_members.c.is_shown).filter_by(
        proposal_id=proposal_id
    )
    rows = connection.execute(query.order_by(intent_members.c.is_shown.desc(), intent_members.c.position))
    return {row.utterance_id: row.is_shown for row in rows}


def load_unedited_examples(connection: Connection) -> dict[int, int]:
    """Return the proposal id of each shown member of the open, unedited proposals, in the order of display."""
    query = select(intent_members.c.utterance_id, intent_members.c.proposal_id).where(
        intent_members.c.proposal_id.in_(select_open_ids("intent", is_edited=False)),
        intent_members.c.is_shown,
    )
    rows = connection.execute(query.order_by(intent_members.c.position))
    return {row.utterance_id: row.proposal_id for row in rows}


def list_proposals(connection: Connection, status: ProposalStatus, limit: int | None) -> list[IntentProposal]:
    """Return the proposals with `status` that have a shown member, by priority if open, and else latest first."""
    order = proposals.c.priority if status == "open" else proposals.c.updated_at
    query = _SELECT_PROPOSALS.where(proposals.c.id.in_(select_listed_ids("intent", status)))
    return _load_proposals(connection, query.order_by(order.desc(), proposals.c.id).limit(limit))


def load_proposal(connection: Connection, proposal_id: int) -> IntentProposal:
    """Return an intent proposal that exists, whatever its status."""
    [proposal] = _load_proposals(connection, _SELECT_PROPOSALS.where(proposals.c.id == proposal_id))
    return proposal


def _load_proposals(connection: Connection, query: Select[*tuple[Any, ...]]) -> list[IntentProposal]:
    rows = connection.execute(query).all()
    is_listed = intent_members.c.proposal_id.in_([row.id for row in rows])
    totals = defaultdict(lambda: (0, 0), _load_totals(connection, is_listed))
    examples = _load_shown_examples(connection, is_listed)
    return [
        IntentProposal(
            id=row.id,
            revision=row.revision,
            status=row.status,
            suggested_name=row.suggested_name,
            existing_intent=row.existing_intent,
            approved_intent=row.intent,
            utterance_count=totals[row.id][0],
            occurrence_count=totals[row.id][1],
            examples=examples[row.id],
        )
        for row in rows
    ]


def list_members(
    connection: Connection, proposal_id: int, example_filter: ExampleFilter
) -> list[IntentExample]:
    """Return a page of a proposal's members, newest first."""
    query = filter_examples(connection, _SELECT_EXAMPLES, "intent", proposal_id, example_filter)
    return [IntentExample(*row) for row in connection.execute(query)]


def load_unverified_names(connection: Connection) -> dict[int, str]:
    """Return the suggested names, by id, of the proposals that have lost a member since they were named.

    An existing intent's name is left out, because it does not come from the traffic.
    """
    query = select(proposals.c.id, proposals.c.suggested_name).where(
        proposals.c.kind == "intent",
        proposals.c.suggested_name.is_distinct_from(proposals.c.existing_intent),
        proposals.c.named_member_count.is_distinct_from(_MEMBER_COUNT),
    )
    return {row.id: row.suggested_name for row in connection.execute(query)}


def iter_member_texts(connection: Connection, proposal_id: int) -> Generator[str, None, None]:
    """Yield the texts of a proposal's members from a cursor that stays open until the generator is closed."""
    query = _SELECT_EXAMPLES.where(intent_members.c.proposal_id == proposal_id)
    with connection.execute(query.execution_options(yield_per=100)) as rows:
        yield from (row.text for row in rows)


def save_verified_name(connection: Connection, proposal_id: int, suggested_name: str) -> None:
    statement = update(proposals).where(proposals.c.id == proposal_id)
    connection.execute(statement.values(suggested_name=suggested_name, named_member_count=_MEMBER_COUNT))


def _load_totals(connection: Connection, condition: ColumnElement[bool]) -> dict[int, tuple[int, int]]:
    """Return the number of members and the sum of their occurrence counts, by proposal id."""
    query = (
        select(intent_members.c.proposal_id, func.count(), func.sum(utterances.c.occurrence_count))
        .join_from(intent_members, utterances)
        .where(condition)
        .group_by(intent_members.c.proposal_id)
    )
    return {proposal_id: (size, int(volume)) for proposal_id, size, volume in connection.execute(query)}


def _load_shown_examples(
    connection: Connection, condition: ColumnElement[bool]
) -> dict[int, list[IntentExample]]:
    query = _SELECT_EXAMPLES.add_columns(intent_members.c.proposal_id).where(
        condition, intent_members.c.is_shown
    )
    examples_by_proposal = defaultdict(list)
    for row in connection.execute(query.order_by(intent_members.c.position)):
        examples_by_proposal[row.proposal_id].append(IntentExample(row.id, row.text, row.occurrence_count))
    return examples_by_proposal
