"""Admin routes for reviewing slot proposals."""

from fastapi import APIRouter

from slotscout.api.errors import get_error_responses
from slotscout.api.routes.parameters import MAX_PAGE_SIZE, ExamplePage, Offset, PageSize, PathId, TextFilter
from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.proposals import (
    ApproveProposalRequest,
    DecisionRequest,
    DecisionResponse,
    MergeProposalRequest,
    ProposalExampleResponse,
    ProposalResponse,
    SplitProposalRequest,
    TermCountResponse,
)
from slotscout.api.schemas.review_queue import MapPointResponse
from slotscout.services import proposals, review, review_undo
from slotscout.services.project import Project
from slotscout.text.spans import Span


def create_proposals_router(project: Project) -> APIRouter:
    """Create the router of `/proposals`."""
    router = APIRouter(prefix="/proposals", responses=get_error_responses(404, 409))

    @router.get("")
    def list_proposals() -> ListResponse[ProposalResponse]:
        """List the open proposals, highest priority first."""
        open_proposals = proposals.list_proposals(project)
        return ListResponse(items=[ProposalResponse.from_proposal(proposal) for proposal in open_proposals])

    @router.get("/map")
    def list_map_points() -> ListResponse[MapPointResponse]:
        """List the points of the map of spans, for the known slot types and the open proposals."""
        points = proposals.load_map_points(project)
        return ListResponse(items=[MapPointResponse.from_point(point) for point in points])

    @router.get("/{proposal_id}")
    def get_proposal(proposal_id: PathId) -> ProposalResponse:
        """Return a proposal, whatever its status."""
        return ProposalResponse.from_proposal(proposals.get_proposal(project, proposal_id))

    @router.get("/{proposal_id}/examples")
    def list_proposal_examples(
        proposal_id: PathId, page: ExamplePage
    ) -> ListResponse[ProposalExampleResponse]:
        """List the proposal's spans, displayed or not, whose ids are less than `before`, highest id first."""
        spans = proposals.list_examples(project, proposal_id, page)
        return ListResponse(items=[ProposalExampleResponse.from_span(span) for span in spans])

    @router.get("/{proposal_id}/values")
    def list_proposal_values(
        proposal_id: PathId, query: TextFilter = "", offset: Offset = 0, limit: PageSize = MAX_PAGE_SIZE
    ) -> ListResponse[TermCountResponse]:
        """List the proposal's values that contain `query`, the most frequent first."""
        values = proposals.list_values(project, proposal_id, query, offset, limit)
        return ListResponse(items=[TermCountResponse.from_term_count(value) for value in values])

    @router.post("/{proposal_id}/approve")
    def approve_proposal(proposal_id: PathId, request: ApproveProposalRequest) -> DecisionResponse:
        """Approve the proposal as a slot type, and schedule a retrain."""
        confirmed_spans = None
        if request.examples is not None:
            confirmed_spans = {example.id: Span(example.start, example.end) for example in request.examples}
        result = review.approve_proposal(
            project,
            proposal_id,
            request.name,
            confirmed_spans,
            set(request.exclude or ()),
            request.revision,
            excluded_values=set(request.exclude_values),
        )
        return DecisionResponse.from_decision(proposal_id, "approved", result.entry, result.job)

    @router.post("/{proposal_id}/reject")
    def reject_proposal(proposal_id: PathId, request: DecisionRequest | None = None) -> DecisionResponse:
        """Reject the proposal. Its values are not proposed again, and a retrain stops their detection."""
        result = review.reject_proposal(project, proposal_id, request.revision if request else None)
        return DecisionResponse.from_decision(proposal_id, "rejected", result.entry, result.job)

    @router.post("/{proposal_id}/merge")
    def merge_proposal(proposal_id: PathId, request: MergeProposalRequest) -> DecisionResponse:
        """Move the proposal's spans to another proposal, so that they are reviewed together."""
        entry = review.merge_proposals(
            project, proposal_id, request.into, request.revision, request.into_revision
        )
        return DecisionResponse.from_decision(proposal_id, "merged", entry)

    @router.post("/{proposal_id}/split")
    def split_proposal(proposal_id: PathId, request: SplitProposalRequest) -> DecisionResponse:
        """Move examples, and other spans with the same values, to a new proposal. Return that proposal's id."""
        entry = review.split_proposal(
            project, proposal_id, set(request.examples), request.revision, values=set(request.values)
        )
        assert entry.target_id is not None
        return DecisionResponse.from_decision(entry.target_id, "open", entry)

    @router.post("/{proposal_id}/undo")
    def undo_decision(proposal_id: PathId, request: DecisionRequest | None = None) -> DecisionResponse:
        """Reopen an approved, rejected or merged proposal. A model trained on the decision is rebuilt."""
        result = review_undo.undo_decision(
            project, "slot", proposal_id, request.revision if request else None
        )
        return DecisionResponse.from_decision(proposal_id, "open", result.entry, result.job)

    return router
