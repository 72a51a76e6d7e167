"""Review of intent proposals: approve and reject.

An example id here is an utterance id. The errors are those of `slotscout.services.review`.
"""

from collections.abc import Collection

from slotscout.domain.decisions import VALIDATION_SLICE
from slotscout.domain.history import ActionResult
from slotscout.services.decisions import (
    check_approved_count,
    check_example_ids,
    check_undecided,
    record_decision,
)
from slotscout.services.intents import check_intent_name
from slotscout.services.project import Project
from slotscout.storage import decisions, intent_proposals


def approve_intent_proposal(
    project: Project,
    proposal_id: int,
    intent: str,
    excluded_ids: Collection[int] = (),
    revision: int | None = None,
) -> ActionResult:
    """Approve a proposal as a new or an existing intent, and schedule a retrain.

    The shown examples become the admin's labels. `excluded_ids` are members, shown or not, that are not `intent`.
    """
    with project.database.write_transaction() as connection:
        check_undecided(connection, "intent", proposal_id, revision)
        check_intent_name(connection, intent)
        members = intent_proposals.load_members(connection, proposal_id)
        check_example_ids(proposal_id, members, excluded_ids)
        approved_ids = [
            member_id for member_id, is_shown in members.items() if is_shown and member_id not in excluded_ids
        ]
        check_approved_count(len(approved_ids))
        decisions.save_member_reviews(
            connection, proposal_id, approved_ids, "accepted", approved_ids[VALIDATION_SLICE]
        )
        decisions.save_member_reviews(connection, proposal_id, excluded_ids, "excluded")
        return record_decision(connection, project.settings, "intent", proposal_id, intent)


def reject_intent_proposal(project: Project, proposal_id: int, revision: int | None = None) -> ActionResult:
    """Reject a proposal, and schedule the retrain that learns that its utterances are out of scope."""
    with project.database.write_transaction() as connection:
        check_undecided(connection, "intent", proposal_id, revision)
        members = intent_proposals.load_members(connection, proposal_id)
        shown_ids = [member_id for member_id, is_shown in members.items() if is_shown]
        decisions.save_member_reviews(
            connection, proposal_id, shown_ids, "rejected", shown_ids[VALIDATION_SLICE]
        )
        return record_decision(connection, project.settings, "intent", proposal_id, None)
