"""The admin route that lists the audit log."""

from fastapi import APIRouter

from slotscout.api.routes.parameters import BeforeId
from slotscout.api.schemas.audit import AuditEntryResponse
from slotscout.api.schemas.base import ListResponse
from slotscout.services import audit
from slotscout.services.project import Project
from slotscout.storage.database import MAX_ID


def create_audit_router(project: Project) -> APIRouter:
    """Create the router of `/audit`."""
    router = APIRouter(prefix="/audit")

    @router.get("")
    def list_audit_entries(before: BeforeId = MAX_ID) -> ListResponse[AuditEntryResponse]:
        """List the 200 most recent entries whose ids are less than `before`, newest first."""
        entries = audit.list_audit_entries(project, before_id=before)
        return ListResponse(items=[AuditEntryResponse.from_entry(entry) for entry in entries])

    return router
