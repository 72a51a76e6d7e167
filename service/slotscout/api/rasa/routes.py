"""The routes that Rasa's dialogue manager and other Rasa clients call."""

import asyncio
from collections.abc import Callable, Coroutine
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import Any
from zoneinfo import ZoneInfo

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from fastapi.routing import APIRoute
from pydantic import Field, ValidationError

from slotscout.api.auth import PARSE_TOKEN_VARIABLE, verify_token
from slotscout.api.rasa.conversion import JsonObject, convert_parse, parse_shorthand
from slotscout.api.rasa.duckling import extract_entities
from slotscout.api.responses import create_json_response
from slotscout.api.schemas.base import LenientModel, UnicodeText
from slotscout.api.schemas.parsing import EXAMPLE_TEXT
from slotscout.api.warnings import describe_unknown_fields
from slotscout.domain.parses import DialogueContext
from slotscout.domain.validation import check_text_length
from slotscout.errors import InvalidInputError, SlotscoutError, format_validation_errors
from slotscout.services.parsing import ParseService
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage.jobs import list_current_jobs

# Clients choose their protocol by the reported version, so this is the Rasa release whose formats are used.
_RASA_VERSION = "3.6.21"
_MIN_COMPATIBLE_RASA_VERSION = "3.0.0"
# The errors for which Rasa uses a different HTTP status than slotscout's own routes do.
_RASA_STATUS_BY_ERROR_CODE = {"no_model": 409, "invalid_request": 400}
# The Duckling entities of a longer text could block the event loop for over a millisecond or two.
_MAX_INLINE_CHARACTERS = 200


class RasaParseRequest(LenientModel):
    """The body of `POST /model/parse`."""

    text: UnicodeText | None = Field(examples=[EXAMPLE_TEXT])
    message_id: UnicodeText | int | None = Field(None, description="Rasa sends the conversation id here.")
    conversation_id: UnicodeText | int | None = Field(None, description="If set, it replaces `message_id`.")
    token: UnicodeText | None = None
    log: bool = True

    def get_conversation_id(self) -> str | None:
        conversation_id = self.message_id if self.conversation_id is None else self.conversation_id
        return None if conversation_id is None else str(conversation_id)


class _RasaErrorRoute(APIRoute):
    """A route that reports a `SlotscoutError` in Rasa's error format."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle_request = super().get_route_handler()

        async def handle_request_with_rasa_errors(request: Request) -> Response:
            try:
                return await handle_request(request)
            except SlotscoutError as error:
                return _create_rasa_error_response(error)

        return handle_request_with_rasa_errors


def create_rasa_router(project: Project, parse_service: ParseService) -> APIRouter:
    """Create the router of `/model/parse`, `/`, `/version` and `/status`."""
    router = APIRouter(tags=["rasa"], route_class=_RasaErrorRoute)
    settings = project.settings
    # The handler reads the body itself, so FastAPI cannot derive the schema.
    request_content = {"application/json": {"schema": RasaParseRequest.model_json_schema()}}

    @router.post(
        "/model/parse", openapi_extra={"requestBody": {"required": True, "content": request_content}}
    )
    async def parse_rasa_message(request: Request) -> Response:
        """Parse a message. The body is read as JSON whatever its content type. Offsets refer to the stripped text."""
        message = await _read_message(request)
        _verify_parse_token(request, settings, body_token=message.token)
        text = (message.text or "").strip()
        check_text_length(text, settings.max_text_characters, "The text")

        shorthand_response = parse_shorthand(text)
        if shorthand_response is not None:
            return create_json_response(shorthand_response)

        response = await _parse_message(parse_service, text, message)
        if warnings := list(describe_unknown_fields(message)):
            response["warnings"] = warnings
        return create_json_response(response)

    @router.get("/", response_class=PlainTextResponse)
    async def get_greeting() -> str:
        """Return a line of text that shows that the service is running."""
        return (
            f"Hello from slotscout {version('slotscout')}. The console is at /console, and the API at /docs."
        )

    @router.get("/version")
    async def get_rasa_version() -> dict[str, str]:
        """Return the Rasa version that these routes are compatible with, and the version of slotscout."""
        return {
            "version": _RASA_VERSION,
            "minimum_compatible_version": _MIN_COMPATIBLE_RASA_VERSION,
            "slotscout": version("slotscout"),
        }

    @router.get("/status")
    def get_rasa_status(request: Request) -> dict[str, str | int]:
        """Return the active model version and the number of running training jobs."""
        _verify_parse_token(request, settings)
        model_version = parse_service.active_model.parser.version
        return {
            "model_file": f"slotscout-{model_version}",
            "model_id": str(model_version),
            "num_active_training_jobs": _count_running_training_jobs(project),
        }

    return router


async def _parse_message(parse_service: ParseService, text: str, message: RasaParseRequest) -> JsonObject:
    """Parse `text` with the time zone, the Duckling dimensions and the fallback of the bot's `config.yml`."""
    settings, options = parse_service.settings, parse_service.active_model.rasa_options
    now = datetime.now(ZoneInfo(options.timezone) if options.timezone else UTC)
    [parse] = await parse_service.parse_texts(
        [text],
        DialogueContext(reference_time=now),
        conversation_id=message.get_conversation_id(),
        should_log=message.log,
    )
    response = convert_parse(
        parse,
        fallback_threshold=_select_option(settings, "fallback_threshold", options.fallback_threshold),
        fallback_margin=_select_option(settings, "fallback_margin", options.fallback_margin),
    )
    if options.duckling_dimensions:
        grammar = parse_service.active_model.parser.resolver.grammar
        extract = partial(extract_entities, grammar, text, options.duckling_dimensions, now)
        response["entities"] += (
            extract() if len(text) <= _MAX_INLINE_CHARACTERS else await asyncio.to_thread(extract)
        )
    return response


def _select_option(settings: Settings, name: str, bot_value: float | None) -> float:
    """Return the setting `name` if it is set explicitly, or else the bot's value, or else the setting's default."""
    if bot_value is None or name in settings.model_fields_set:
        return float(getattr(settings, name))
    return bot_value


async def _read_message(request: Request) -> RasaParseRequest:
    try:
        return RasaParseRequest.model_validate_json(await request.body())
    except ValidationError as error:
        raise InvalidInputError("invalid_request", format_validation_errors(error.errors())) from None


def _verify_parse_token(request: Request, settings: Settings, body_token: str | None = None) -> None:
    """Require the parse token, if one is set, in the body, the query string or the `Authorization` header."""
    if not settings.parse_token:
        return
    _, _, header_token = request.headers.get("authorization", "").partition(" ")
    provided_tokens = [body_token, request.query_params.get("token"), header_token]
    verify_token(provided_tokens, settings.parse_token.get_secret_value(), PARSE_TOKEN_VARIABLE)


def _count_running_training_jobs(project: Project) -> int:
    with project.database.read_transaction() as connection:
        current_jobs = list_current_jobs(connection)
    return sum(job.status == "running" and job.kind != "discover" for job in current_jobs)


def _create_rasa_error_response(error: SlotscoutError) -> Response:
    status = _RASA_STATUS_BY_ERROR_CODE.get(error.code, error.status)
    body: dict[str, object] = {
        "version": _RASA_VERSION,
        "status": "failure",
        "message": str(error),
        "reason": error.code,
        "details": {},
        "help": None,
        "code": status,
    }
    return create_json_response(body, status)
