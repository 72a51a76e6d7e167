"""The admin route that lists intents."""

from fastapi import APIRouter

from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.intents import KnownIntentResponse
from slotscout.services import intents
from slotscout.services.active_model import ActiveModel
from slotscout.services.project import Project


def create_intents_router(project: Project, active_model: ActiveModel) -> APIRouter:
    """Create the router of `/intents`."""
    router = APIRouter(prefix="/intents")

    @router.get("")
    def list_intents() -> ListResponse[KnownIntentResponse]:
        """List the intents that the active model predicts or that an admin has approved."""
        known_intents = intents.list_intents(project, active_model)
        return ListResponse(items=[KnownIntentResponse.from_intent(intent) for intent in known_intents])

    return router
