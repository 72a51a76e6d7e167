"""Admin routes for model versions."""

from fastapi import APIRouter

from slotscout.api.errors import get_error_responses
from slotscout.api.routes.parameters import PathId
from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.model_changes import VersionChangesResponse
from slotscout.api.schemas.models import ModelVersionResponse
from slotscout.services.active_model import ActiveModel
from slotscout.services.model_registry import get_version_changes, list_model_versions
from slotscout.services.project import Project


def create_models_router(project: Project, active_model: ActiveModel) -> APIRouter:
    """Create the router of `/models`."""
    router = APIRouter(prefix="/models")

    @router.get("")
    def list_models() -> ListResponse[ModelVersionResponse]:
        """List every model version with its lineage and scores, newest first."""
        model_versions = list_model_versions(project)
        return ListResponse(
            items=[ModelVersionResponse.from_model_version(model) for model in model_versions]
        )

    @router.get("/{version}/changes", responses=get_error_responses(404))
    def get_model_changes(version: PathId) -> VersionChangesResponse:
        """Return the slot types that a version renamed or removed, and the parses that it changed."""
        return VersionChangesResponse.from_changes(get_version_changes(project, version))

    @router.post("/{version}/activate", responses=get_error_responses(404, 409))
    def activate_model(version: PathId) -> ModelVersionResponse:
        """Serve an older or newer model version, and restore its training data.

        Review decisions and admin-created examples do not change. A rollback cancels queued and running retrains,
        and stays in force until the next decision or the next retrain that is started by hand.
        """
        return ModelVersionResponse.from_model_version(active_model.activate_version(version))

    return router
