"""Admin routes for the training examples that admins create."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from slotscout.api.errors import get_error_responses
from slotscout.api.routes.parameters import MAX_PAGE_SIZE, Offset, PathId, TextFilter
from slotscout.api.schemas.base import ListResponse
from slotscout.api.schemas.examples import (
    AdminExampleResponse,
    CreateExamplesRequest,
    ExampleCreate,
    ExampleUpdate,
    SavedExamplesResponse,
)
from slotscout.api.schemas.history import ActionResponse
from slotscout.domain.examples import Example
from slotscout.domain.validation import check_text_length
from slotscout.services import examples
from slotscout.services.project import Project


def create_examples_router(project: Project) -> APIRouter:
    """Create the router of `/examples`."""
    router = APIRouter(prefix="/examples", responses=get_error_responses(404, 409))

    def convert_example(location: str, request: ExampleCreate | ExampleUpdate) -> Example:
        check_text_length(request.text, project.settings.max_text_characters, location)
        slots = tuple(slot.to_slot() for slot in request.slots or ())
        return examples.validate_example(location, Example(request.text, request.intent, slots))

    @router.get("")
    def list_examples(
        query: TextFilter = "",
        sort: Literal["oldest", "newest"] = "oldest",
        offset: Offset = 0,
        limit: Annotated[int | None, Query(ge=1, le=MAX_PAGE_SIZE, description="Default: all.")] = None,
    ) -> ListResponse[AdminExampleResponse]:
        """List the admin's examples and labels that have `query` in their text, intent or a slot type."""
        examples_by_id = examples.search_admin_examples(
            project, query, is_newest_first=sort == "newest", offset=offset, limit=limit
        )
        return ListResponse(
            items=[AdminExampleResponse.from_example(*item) for item in examples_by_id.items()]
        )

    @router.post("", responses=get_error_responses(413))
    def create_examples(request: CreateExamplesRequest) -> SavedExamplesResponse:
        """Add fully labeled examples, each of which replaces any with the same text, and schedule a retrain."""
        new_examples = [
            convert_example(f"Example {number}", example)
            for number, example in enumerate(request.examples, start=1)
        ]
        result = examples.add_admin_examples(project, new_examples)
        return SavedExamplesResponse.from_result(result, warnings=result.warnings)

    @router.put("/{example_id}", responses=get_error_responses(413))
    def replace_example(example_id: PathId, request: ExampleUpdate) -> SavedExamplesResponse:
        """Replace an example, which gets a new id, and schedule a retrain."""
        example = convert_example("The example", request)
        result = examples.edit_admin_example(
            project, example_id, example, is_intent_only=request.slots is None
        )
        return SavedExamplesResponse.from_result(result, warnings=result.warnings)

    @router.delete("/{example_id}")
    def delete_example(example_id: PathId) -> ActionResponse:
        """Delete an example, and schedule a retrain."""
        return ActionResponse.from_result(examples.delete_admin_example(project, example_id))

    return router
