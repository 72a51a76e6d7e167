"""The list of open slot proposals, and its replacement after a discovery."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from sqlalchemy import Connection

from slotscout.domain.decisions import group_by_utterance
from slotscout.domain.proposal_plans import ProposalPlan, ProposalUpdate
from slotscout.domain.proposals import (
    ExampleFilter,
    MapPoint,
    Mention,
    Proposal,
    ProposalDraft,
    ProposalKind,
    ProposalSpan,
    TermCount,
    match_drafts,
)
from slotscout.services.decisions import get_state
from slotscout.services.project import Project
from slotscout.storage import proposal_queries, proposal_states, proposals, traffic
from slotscout.storage.database import get_database_time

# How long an admin can still decide a proposal after a discovery has removed it from the list.
_SUPERSEDED_RETENTION = timedelta(days=7)


def list_proposals(project: Project, limit: int | None = None) -> list[Proposal]:
    """Return the open proposals, highest priority first."""
    with project.database.read_transaction() as connection:
        return proposal_queries.list_open_proposals(connection, limit)


def get_proposal(project: Project, proposal_id: int) -> Proposal:
    """Return a proposal, whatever its status, or raise `NotFoundError`."""
    with project.database.read_transaction() as connection:
        get_state(connection, "slot", proposal_id)
        return proposal_queries.load_proposal(connection, proposal_id)


def list_examples(project: Project, proposal_id: int, example_filter: ExampleFilter) -> list[ProposalSpan]:
    """Return one page of a proposal's spans, or raise `NotFoundError`."""
    with project.database.read_transaction() as connection:
        get_state(connection, "slot", proposal_id)
        return proposal_queries.list_spans(connection, proposal_id, example_filter)


def list_values(project: Project, proposal_id: int, query: str, offset: int, limit: int) -> list[TermCount]:
    """Return one page of a proposal's values that contain `query`, or raise `NotFoundError`."""
    with project.database.read_transaction() as connection:
        get_state(connection, "slot", proposal_id)
        return proposal_queries.list_values(connection, proposal_id, query, offset, limit)


def load_map_points(project: Project) -> list[MapPoint]:
    with project.database.read_transaction() as connection:
        return proposal_queries.load_map_points(connection)


def supersede_proposals(
    connection: Connection, kind: ProposalKind, inherited_ids: Iterable[int | None], now: datetime
) -> None:
    """Supersede the unedited proposals that no draft continues, and delete those that were superseded long ago."""
    proposal_states.supersede_unedited(connection, kind, list(filter(None, inherited_ids)), now)
    proposal_states.delete_superseded_before(connection, now - _SUPERSEDED_RETENTION)


def plan_proposals(
    connection: Connection,
    drafts: Sequence[ProposalDraft],
    is_undecided: Callable[[Mention], bool] = lambda _mention: True,
) -> ProposalPlan:
    """Return the changes that make `drafts` the open proposals. This reads every span, and writes nothing.

    A draft may continue an open proposal (see `match_drafts`). The other open proposals are superseded, except
    those that an admin has edited, which stay unchanged. A mention is left out if it overlaps a span that has
    been reviewed or belongs to an edited proposal, or if its utterance has been deleted. A shown span is kept
    across discoveries only while it `is_undecided`.
    """
    shown_mentions = proposals.load_unedited_shown_mentions(connection)
    withdrawn_mentions = {
        mention: shown_mentions.pop(mention) for mention in list(shown_mentions) if not is_undecided(mention)
    }
    excluded_mentions = group_by_utterance(proposals.load_reviewed_or_edited_mentions(connection))
    utterance_ids = {mention.utterance_id for draft in drafts for mention in draft.mentions}
    existing_ids = traffic.filter_existing_ids(connection, utterance_ids)

    def filter_mentions(draft: ProposalDraft) -> ProposalDraft:
        mentions = [
            mention
            for mention in draft.mentions
            if mention.utterance_id in existing_ids
            and not mention.overlaps_any(excluded_mentions.get(mention.utterance_id, ()))
        ]
        return replace(draft, mentions=mentions)

    updates = []
    for draft, match in zip(drafts, match_drafts(map(filter_mentions, drafts), shown_mentions), strict=True):
        hidden_ids = (
            proposals.load_hidden_span_ids(connection, match.inherited_id) if match.inherited_id else {}
        )
        updates.append(ProposalUpdate.from_match(draft, match, hidden_ids))
    return ProposalPlan(proposal_states.load_review_state(connection), updates, withdrawn_mentions)


def is_plan_current(connection: Connection, plan: ProposalPlan) -> bool:
    """Return whether no decision has been made and no proposal has changed since `plan` was computed."""
    return proposal_states.load_review_state(connection) == plan.review_state


def apply_plan(connection: Connection, plan: ProposalPlan) -> list[int]:
    """Write a current plan, and return the proposal id of each draft. The time is proportional to the changes."""
    now = get_database_time(connection)
    for mention, proposal_id in plan.withdrawn_mentions.items():
        proposals.delete_span(connection, proposal_id, mention)
        proposal_states.increment_revision(connection, proposal_id)
    supersede_proposals(connection, "slot", (update.inherited_id for update in plan.updates), now)
    return [_apply_update(connection, update, now) for update in plan.updates]


def replace_open_proposals(connection: Connection, drafts: Sequence[ProposalDraft]) -> list[int]:
    """Plan and apply `drafts` in one transaction."""
    return apply_plan(connection, plan_proposals(connection, drafts))


def _apply_update(connection: Connection, update: ProposalUpdate, now: datetime) -> int:
    proposal_id = proposals.save_draft(connection, update.draft, update.inherited_id, now)
    proposals.delete_spans(connection, update.removed_ids)
    proposals.set_spans_shown(connection, update.newly_shown_ids)
    proposals.insert_spans(connection, proposal_id, update.added_shown_mentions, is_shown=True)
    proposals.insert_spans(connection, proposal_id, update.added_hidden_mentions, is_shown=False)
    if update.inherited_id and update.has_changes:
        proposal_states.increment_revision(connection, proposal_id)
    return proposal_id
