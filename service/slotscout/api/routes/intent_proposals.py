"""Admin routes for reviewing intent proposals."""

from typing import Literal

from fastapi import APIRouter

from slotscout.api.errors import get_error_responses
from slotscout.api.routes.parameters import ExamplePage, PathId
from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.intent_proposals import (
    ApproveIntentProposalRequest,
    IntentExampleResponse,
    IntentProposalResponse,
)
from slotscout.api.schemas.proposals import DecisionRequest, DecisionResponse
from slotscout.services import intent_proposals, intent_review, review_undo
from slotscout.services.project import Project


def create_intent_proposals_router(project: Project) -> APIRouter:
    """Create the router of `/intent-proposals`."""
    router = APIRouter(prefix="/intent-proposals", responses=get_error_responses(404, 409))

    @router.get("")
    def list_intent_proposals(
        status: Literal["open", "approved", "rejected"] = "open",
    ) -> ListResponse[IntentProposalResponse]:
        """List the open intent proposals, the most useful first, or the decided ones, the latest first."""
        proposals = intent_proposals.list_intent_proposals(project, status)
        return ListResponse(items=[IntentProposalResponse.from_proposal(proposal) for proposal in proposals])

    @router.get("/{proposal_id}")
    def get_intent_proposal(proposal_id: PathId) -> IntentProposalResponse:
        """Return an intent proposal, whatever its status."""
        return IntentProposalResponse.from_proposal(
            intent_proposals.get_intent_proposal(project, proposal_id)
        )

    @router.get("/{proposal_id}/examples")
    def list_intent_proposal_examples(
        proposal_id: PathId, page: ExamplePage
    ) -> ListResponse[IntentExampleResponse]:
        """List the proposal's utterances, displayed or not, whose ids are less than `before`, newest first."""
        examples = intent_proposals.list_examples(project, proposal_id, page)
        return ListResponse(items=[IntentExampleResponse.from_example(example) for example in examples])

    @router.post("/{proposal_id}/approve")
    def approve_intent_proposal(
        proposal_id: PathId, request: ApproveIntentProposalRequest
    ) -> DecisionResponse:
        """Approve the proposal as a new or an existing intent, and schedule a retrain."""
        excluded_ids = set(request.exclude or ())
        result = intent_review.approve_intent_proposal(
            project, proposal_id, request.name, excluded_ids, request.revision
        )
        return DecisionResponse.from_decision(proposal_id, "approved", result.entry, result.job)

    @router.post("/{proposal_id}/reject")
    def reject_intent_proposal(
        proposal_id: PathId, request: DecisionRequest | None = None
    ) -> DecisionResponse:
        """Reject the proposal, and schedule a retrain that learns that its utterances are out of scope."""
        result = intent_review.reject_intent_proposal(
            project, proposal_id, request.revision if request else None
        )
        return DecisionResponse.from_decision(proposal_id, "rejected", result.entry, result.job)

    @router.post("/{proposal_id}/undo")
    def undo_intent_decision(proposal_id: PathId, request: DecisionRequest | None = None) -> DecisionResponse:
        """Reopen an approved or rejected proposal. A model trained on the decision is rebuilt."""
        result = review_undo.undo_decision(
            project, "intent", proposal_id, request.revision if request else None
        )
        return DecisionResponse.from_decision(proposal_id, "open", result.entry, result.job)

    return router
