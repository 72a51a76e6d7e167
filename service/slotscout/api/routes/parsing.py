"""The parse routes, which a dialogue manager calls."""

from dataclasses import fields

from fastapi import APIRouter, Response

from slotscout.api.errors import get_error_responses
from slotscout.api.responses import create_json_response, serialize_items
from slotscout.api.schemas.parsing import (
    EXAMPLE_PARSE,
    BatchParseRequest,
    BatchParseResponse,
    ParseOptions,
    ParseRequest,
    ParseResponse,
)
from slotscout.api.warnings import describe_unknown_fields, describe_unknown_slots
from slotscout.domain.parses import Parse
from slotscout.services.parsing import ParseService


def create_parse_router(parse_service: ParseService) -> APIRouter:
    """Create the router of `/parse` and `/parse/batch`."""
    router = APIRouter(tags=["parsing"], responses=get_error_responses(401, 413, 422, 429, 503))

    # `ParseFastPath` handles most valid requests before they reach this route.
    @router.post(
        "/parse",
        response_model=ParseResponse,
        responses={200: {"content": {"application/json": {"example": EXAMPLE_PARSE}}}},
    )
    async def parse_text(request: ParseRequest) -> Response:
        """Return the intent, slots and novel slots of a text. Offsets count code points; `end` is exclusive."""
        return create_json_response(await run_parse_request(parse_service, request))

    @router.post("/parse/batch", response_model=BatchParseResponse)
    async def parse_batch(request: BatchParseRequest) -> Response:
        """Parse each text as `/parse` would. One model version parses the whole batch."""
        parse_service.check_batch_size(request.texts)
        parses = await parse_service.parse_texts(
            request.texts,
            request.build_context(),
            conversation_id=request.conversation_id,
            should_log=request.log,
        )
        response: dict[str, object] = {"results": await serialize_items(parses)}
        if warnings := _list_warnings(parse_service, request):
            response["warnings"] = warnings
        return create_json_response(response)

    return router


async def run_parse_request(parse_service: ParseService, request: ParseRequest) -> Parse:
    """Parse the text of `request`. The route and `ParseFastPath` both call this, so their results are equal."""
    [parse] = await parse_service.parse_texts(
        [request.text],
        request.build_context(),
        conversation_id=request.conversation_id,
        should_log=request.log,
    )
    if warnings := _list_warnings(parse_service, request):
        return ParseResponse(
            **{field.name: getattr(parse, field.name) for field in fields(parse)}, warnings=warnings
        )
    return parse


def _list_warnings(parse_service: ParseService, request: ParseOptions) -> list[str]:
    warnings = list(describe_unknown_fields(request)) if request.model_extra else []
    if request.requested_slots:
        warnings += describe_unknown_slots(request.requested_slots, parse_service.list_requestable_slots())
    return warnings
