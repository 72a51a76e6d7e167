"""Cookie sessions and cross-site request protection for the console."""

import hmac
import secrets
from datetime import timedelta

from fastapi import Request, Response

from slotscout.errors import ForbiddenError, UnauthorizedError
from slotscout.storage import sessions
from slotscout.storage.database import Database, get_database_time

_COOKIE_NAME = "slotscout_session"
_COOKIE_PATH = "/console"
_COOKIE_BYTES = 32
_SESSION_LIFETIME = timedelta(hours=12)


class SessionManager:
    """Starts, verifies and ends sessions. They are stored in the database, so all replicas agree on them.

    A cookie is random. The database holds only its hash, keyed with the admin token, so changing the token ends
    every session.
    """

    def __init__(self, database: Database, admin_token: str) -> None:
        self._database = database
        self._admin_token = admin_token

    def start_session(self, request: Request, response: Response) -> None:
        """Start a session, which replaces any that `request` has."""
        cookie = secrets.token_urlsafe(_COOKIE_BYTES)
        with self._database.write_transaction() as connection:
            now = get_database_time(connection)
            sessions.delete_expired_sessions(connection, now)
            sessions.delete_session(connection, self._hash_cookie(_get_cookie(request)))
            sessions.insert_session(connection, self._hash_cookie(cookie), now + _SESSION_LIFETIME)
        response.set_cookie(
            _COOKIE_NAME,
            cookie,
            max_age=int(_SESSION_LIFETIME.total_seconds()),
            path=_COOKIE_PATH,
            secure=request.url.scheme == "https",
            httponly=True,
            samesite="strict",
        )

    def end_session(self, request: Request, response: Response) -> None:
        if self.is_signed_in(request):  # an anonymous client must not be able to take the write lock
            with self._database.write_transaction() as connection:
                sessions.delete_session(connection, self._hash_cookie(_get_cookie(request)))
        response.delete_cookie(_COOKIE_NAME, path=_COOKIE_PATH)

    def is_signed_in(self, request: Request) -> bool:
        cookie = _get_cookie(request)
        if not cookie:
            return False
        with self._database.read_transaction() as connection:
            expires_at = sessions.find_expiry_time(connection, self._hash_cookie(cookie))
            return expires_at is not None and expires_at > get_database_time(connection)

    def require_session(self, request: Request) -> None:
        """Raise `UnauthorizedError` unless `request` has a valid session cookie. A FastAPI dependency."""
        if not self.is_signed_in(request):
            raise UnauthorizedError("signed_out", "Your session has expired. Sign in again.")

    def _hash_cookie(self, cookie: str) -> str:
        return hmac.new(self._admin_token.encode(), cookie.encode(), "sha256").hexdigest()


def _get_cookie(request: Request) -> str:
    return request.cookies.get(_COOKIE_NAME, "")


async def require_console_header(request: Request) -> None:
    """Raise `ForbiddenError` unless `request` has the header that the console's script sends.

    This prevents cross-site request forgery: a page on another origin can add a header only with CORS
    permission, which the service never grants. `SameSite` alone is not enough, because it ignores ports.
    """
    if "x-slotscout-console" not in request.headers:
        raise ForbiddenError("cross_site_request", "Only the console's own pages may call this route.")
