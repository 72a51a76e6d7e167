"""The admin route that searches the open proposals."""

from fastapi import APIRouter

from slotscout.api.routes.parameters import MAX_PAGE_SIZE, FlagFilter, Offset, PageSize, TextFilter
from slotscout.api.schemas.review_queue import QueueItemResponse, QueueResponse
from slotscout.domain.proposals import ProposalKind
from slotscout.domain.review_queue import QueueOrder
from slotscout.services import review_queue
from slotscout.services.project import Project


def create_review_queue_router(project: Project) -> APIRouter:
    """Create the router of `/review-queue`."""
    router = APIRouter(prefix="/review-queue")

    @router.get("")
    def search_review_queue(
        kind: ProposalKind,
        query: TextFilter = "",
        new: FlagFilter = None,
        sort: QueueOrder = "priority",
        offset: Offset = 0,
        limit: PageSize = MAX_PAGE_SIZE,
    ) -> QueueResponse:
        """List the open proposals of a kind that have `query` in a name, a value or an utterance.

        `new` is false for those that appear to extend an existing slot type or intent.
        """
        items = review_queue.search_queue(project, kind, query, new, sort)
        page = items[offset : offset + limit]
        return QueueResponse(items=[QueueItemResponse.from_item(item) for item in page], total=len(items))

    return router
