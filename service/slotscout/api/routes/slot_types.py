"""Admin routes for slot types."""

from fastapi import APIRouter

from slotscout.api.errors import get_error_responses
from slotscout.api.routes.parameters import PathId
from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.history import ActionResponse
from slotscout.api.schemas.slot_types import RenameSlotTypeRequest, SlotTypeChangeResponse, SlotTypeResponse
from slotscout.services import slot_type_changes, slot_types
from slotscout.services.project import Project


def create_slot_types_router(project: Project) -> APIRouter:
    """Create the router of `/types`. A name may contain slashes, so it is matched as a `path`."""
    router = APIRouter(prefix="/types", responses=get_error_responses(404, 409))

    @router.get("")
    def list_slot_types() -> ListResponse[SlotTypeResponse]:
        """List the slot types that the active model fills or that an admin has approved."""
        items = [
            SlotTypeResponse.from_slot_type(slot_type) for slot_type in slot_types.list_slot_types(project)
        ]
        return ListResponse(items=items)

    @router.get("/changes")
    def list_changes() -> ListResponse[SlotTypeChangeResponse]:
        """List the renames, merges and retirements that have not been undone, newest first."""
        changes = slot_type_changes.list_changes(project)
        return ListResponse(items=[SlotTypeChangeResponse.from_change(change) for change in changes])

    @router.post("/changes/{change_id}/undo")
    def undo_change(change_id: PathId) -> ActionResponse:
        """Restore the approvals and labels that a rename, merge or retirement changed, and schedule a retrain."""
        return ActionResponse.from_result(slot_type_changes.undo_change(project, change_id))

    @router.post("/{name:path}/rename")
    def rename_slot_type(name: str, request: RenameSlotTypeRequest) -> ActionResponse:
        """Rename an approved type, or merge it into an existing one, and schedule a retrain."""
        result = slot_type_changes.rename_slot_type(project, name, request.name, allow_merge=request.merge)
        return ActionResponse.from_result(result)

    @router.post("/{name:path}/retire")
    def retire_slot_type(name: str) -> ActionResponse:
        """Revoke every approval of a type, and schedule a retrain."""
        return ActionResponse.from_result(slot_type_changes.retire_slot_type(project, name))

    return router
