"""Admin routes for the history of actions."""

from fastapi import APIRouter

from slotscout.api.errors import get_error_responses
from slotscout.api.routes.parameters import MAX_PAGE_SIZE, BeforeId, PageSize, PathId
from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.history import HistoryEntryResponse, UndoResponse
from slotscout.services import history
from slotscout.services.project import Project
from slotscout.storage.database import MAX_ID


def create_history_router(project: Project) -> APIRouter:
    """Create the router of `/history`."""
    router = APIRouter(prefix="/history")

    @router.get("")
    def list_history(
        before: BeforeId = MAX_ID, limit: PageSize = MAX_PAGE_SIZE
    ) -> ListResponse[HistoryEntryResponse]:
        """List the actions on proposals, examples and slot types whose ids are less than `before`, newest first."""
        entries = history.list_history(project, before, limit)
        return ListResponse(items=[HistoryEntryResponse.from_entry(entry) for entry in entries])

    @router.post("/{entry_id}/undo", responses=get_error_responses(404, 409))
    def undo_entry(entry_id: PathId) -> UndoResponse:
        """Restore the state before an action. Repeating the request is a 409, and undoes nothing else."""
        return UndoResponse.from_result(history.undo_entry(project, entry_id))

    return router
