"""The console's routes: its files, sign-in, and the admin API behind a session."""

from typing import Annotated

from fastapi import APIRouter, Body, Depends, Request, Response

from slotscout.api.auth import compare_tokens
from slotscout.api.console.assets import ConsoleAssets
from slotscout.api.console.sessions import SessionManager, require_console_header
from slotscout.api.responses import create_json_response
from slotscout.api.schemas.base import UnicodeText
from slotscout.domain.parses import DialogueContext
from slotscout.errors import UnauthorizedError
from slotscout.services.parsing import ParseService
from slotscout.services.project import Project


def create_console_router(
    project: Project, parse_service: ParseService, admin_router: APIRouter, admin_token: str
) -> APIRouter:
    """Create every route under `/console`.

    `admin_router` is served again under `/console/admin`, with a session cookie replacing the bearer token.
    """
    sessions = SessionManager(project.database, admin_token)
    from_console = [Depends(require_console_header)]
    with_session = [*from_console, Depends(sessions.require_session)]
    router = APIRouter(prefix="/console")
    router.include_router(admin_router, prefix="/admin", dependencies=with_session)

    @router.post("/parse", dependencies=with_session)
    async def parse_text(text: Annotated[UnicodeText, Body(embed=True)]) -> Response:
        """Parse a text without storing it. `/parse` itself may require a token that the admin lacks."""
        [parse] = await parse_service.parse_texts([text], DialogueContext(), should_log=False)
        return create_json_response(parse)

    @router.post("/sign-in", dependencies=from_console, status_code=204)
    def sign_in(request: Request, response: Response, token: Annotated[str, Body(embed=True)]) -> None:
        provided_token = token.strip()
        if not provided_token or not compare_tokens(provided_token, admin_token):
            raise UnauthorizedError("invalid_token", "That is not the admin token.")
        sessions.start_session(request, response)

    @router.post("/sign-out", dependencies=from_console, status_code=204)
    def sign_out(request: Request, response: Response) -> None:
        sessions.end_session(request, response)

    assets = ConsoleAssets()
    router.add_api_route("/static/{path:path}", assets.get_file)
    # Every page is the same document, whose script reads the URL.
    router.add_api_route("", assets.get_index)
    router.add_api_route("/{page}", assets.get_index)
    return router
