"""The list of intent proposals, and its replacement after a discovery."""

from collections.abc import Sequence
from contextlib import closing

from sqlalchemy import Connection

from slotscout.domain.intent_proposals import (
    IntentExample,
    IntentProposal,
    IntentProposalDraft,
    filter_draft,
    is_name_in_texts,
    match_intent_drafts,
)
from slotscout.domain.proposals import ExampleFilter, ProposalStatus
from slotscout.services.decisions import get_state
from slotscout.services.project import Project
from slotscout.services.proposals import supersede_proposals
from slotscout.storage import decisions, intent_proposals, proposal_states, traffic
from slotscout.storage.database import get_database_time


def list_intent_proposals(
    project: Project, status: ProposalStatus = "open", limit: int | None = None
) -> list[IntentProposal]:
    """Return the open proposals, highest priority first, or those with another `status`, latest first."""
    with project.database.read_transaction() as connection:
        return intent_proposals.list_proposals(connection, status, limit)


def get_intent_proposal(project: Project, proposal_id: int) -> IntentProposal:
    """Return a proposal, whatever its status, or raise `NotFoundError`."""
    with project.database.read_transaction() as connection:
        get_state(connection, "intent", proposal_id)
        return intent_proposals.load_proposal(connection, proposal_id)


def list_examples(project: Project, proposal_id: int, example_filter: ExampleFilter) -> list[IntentExample]:
    """Return one page of a proposal's members, or raise `NotFoundError`."""
    with project.database.read_transaction() as connection:
        get_state(connection, "intent", proposal_id)
        return intent_proposals.list_members(connection, proposal_id, example_filter)


def replace_open_intent_proposals(
    connection: Connection, drafts: Sequence[IntentProposalDraft], last_decision_id: int = 0
) -> list[int]:
    """Make `drafts`, which are ranked and disjoint, the open intent proposals. Return the ids of those stored.

    A draft may continue an open proposal (see `match_intent_drafts`). The others are superseded. An utterance
    is left out if it has been deleted, or is settled for a model that is trained up to `last_decision_id`. A draft
    that loses most of its members is dropped.
    """
    unavailable_ids = {
        review.utterance_id
        for review in decisions.load_reviewed_utterances(connection)
        if review.is_settled(last_decision_id)
    }
    drafts_by_member_id = {member_id: draft for draft in drafts for member_id in draft.utterance_ids}
    available_ids = traffic.filter_existing_ids(connection, drafts_by_member_id) - unavailable_ids
    shown_examples = {
        utterance_id: proposal_id
        for utterance_id, proposal_id in intent_proposals.load_unedited_examples(connection).items()
        if utterance_id not in unavailable_ids
    }
    filtered_drafts = list(filter(None, (filter_draft(draft, available_ids) for draft in drafts)))
    matches = match_intent_drafts(filtered_drafts, shown_examples)

    now = get_database_time(connection)
    supersede_proposals(connection, "intent", (inherited_id for inherited_id, _ in matches), now)
    proposal_ids = []
    for rank, (inherited_id, draft) in enumerate(matches):
        original_draft = drafts_by_member_id[draft.utterance_ids[0]]
        is_complete = set(draft.utterance_ids).issuperset(original_draft.utterance_ids)
        proposal_id = intent_proposals.save_draft(
            connection, draft, inherited_id, now, priority=-rank, is_name_verified=is_complete
        )
        if intent_proposals.update_members(connection, proposal_id, draft) and inherited_id:
            proposal_states.increment_revision(connection, proposal_id)
        proposal_ids.append(proposal_id)
    reset_orphaned_names(connection)
    return proposal_ids


def reset_orphaned_names(connection: Connection) -> None:
    """Replace each suggested name that has a word which none of the proposal's members has any longer.

    A name is made of its members' words, so it must not outlive them. Call this after deleting utterances.
    """
    for proposal_id, name in intent_proposals.load_unverified_names(connection).items():
        neutral_name = f"new_intent_{proposal_id}"
        with closing(intent_proposals.iter_member_texts(connection, proposal_id)) as texts:
            is_kept = name == neutral_name or is_name_in_texts(name, texts)
        intent_proposals.save_verified_name(connection, proposal_id, name if is_kept else neutral_name)
