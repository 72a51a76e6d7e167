"""Request ids, which connect a response to its log records and audit entries."""

import logging
import random
import re
from collections.abc import Callable

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from slotscout.errors import OverloadedError
from slotscout.system.logging import current_request_id

_REQUEST_ID_HEADER = b"x-request-id"
_VALID_REQUEST_ID = re.compile(rb"[\w.:-]{1,64}")
_PARSE_PATHS = ("/parse", "/parse/batch", "/model/parse")

logger = logging.getLogger(__name__)


class RequestIdMiddleware:
    """Gives each request an id, returns it in `X-Request-ID`, and logs error responses under it.

    `record_refusal` is called with the status of each error response to a parse request.
    """

    def __init__(self, app: ASGIApp, record_refusal: Callable[[int], None]) -> None:
        self._app = app
        self._record_refusal = record_refusal

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        request_id = _choose_request_id(scope)
        current_request_id.set(request_id.decode())

        async def send_with_request_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (_REQUEST_ID_HEADER, request_id)]
                status = message["status"]
                if status >= 400 and scope["path"] in _PARSE_PATHS:
                    self._record_refusal(status)
                if status >= 400 and status != OverloadedError.status:
                    _log_error_response(scope, status)
            await send(message)

        await self._app(scope, receive, send_with_request_id)


def _choose_request_id(scope: Scope) -> bytes:
    """Return the client's request id if it is valid, or else a random one."""
    client_request_id: bytes | None = dict(scope["headers"]).get(_REQUEST_ID_HEADER)
    if client_request_id and _VALID_REQUEST_ID.fullmatch(client_request_id):
        return client_request_id
    return b"%016x" % random.getrandbits(64)


def _log_error_response(scope: Scope, status: int) -> None:
    """Log the route's name instead of the URL, whose path can hold a conversation id and its query a token."""
    route_name = getattr(scope.get("route"), "name", "an unknown route")
    logger.info("%s %s returned status %d.", scope["method"], route_name, status)
