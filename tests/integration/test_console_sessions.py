"""The console's sessions, on both databases."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import func, select

from slotscout.api.console import sessions
from slotscout.storage.tables.sessions import console_sessions
from tests.support.factories import ADMIN_TOKEN

CONSOLE_HEADERS = {"X-Slotscout-Console": "1"}


@pytest.fixture
def create_replica(project, open_project, create_client):
    return lambda **settings: create_client(
        open_project(database_url=project.settings.database_url, **settings)
    )


def sign_in(client):
    """Start a new session, and return the headers that use it."""
    response = client.post("/console/sign-in", json={"token": ADMIN_TOKEN}, headers=CONSOLE_HEADERS)
    client.cookies.clear()
    return {**CONSOLE_HEADERS, "Cookie": f"slotscout_session={response.cookies['slotscout_session']}"}


def get_status(client, headers):
    return client.get("/console/admin/status", headers=headers).status_code


def test_session_holds_on_every_replica_until_sign_out_or_token_change(create_replica):
    first_replica, second_replica = create_replica(), create_replica()
    headers, other_admin_headers = sign_in(first_replica), sign_in(first_replica)
    assert get_status(second_replica, headers) == 200

    second_replica.post("/console/sign-out", headers=headers)

    assert get_status(first_replica, headers) == 401
    assert get_status(first_replica, other_admin_headers) == 200
    assert get_status(create_replica(admin_token="new-token"), other_admin_headers) == 401


def test_session_after_expiry_is_refused_and_deleted(project, create_client, monkeypatch):
    client = create_client(project)
    with monkeypatch.context() as patch:
        patch.setattr(sessions, "_SESSION_LIFETIME", timedelta(microseconds=1))
        client.post("/console/sign-in", json={"token": ADMIN_TOKEN}, headers=CONSOLE_HEADERS)
    headers = sign_in(client)
    with project.database.write_transaction() as connection:
        assert connection.scalar(select(func.count()).select_from(console_sessions)) == 1
        connection.execute(
            console_sessions.update().values(expires_at=datetime.now(UTC) - timedelta(minutes=1))
        )

    assert get_status(client, headers) == 401


def test_console_routes_without_session_or_header_deny_access(open_project, create_client):
    client = create_client(open_project())
    headers = sign_in(client)

    assert get_status(client, {**CONSOLE_HEADERS, "Cookie": "slotscout_session=99999999999.00"}) == 401
    assert client.post("/console/parse", json={"text": "hi"}, headers=CONSOLE_HEADERS).status_code == 401
    assert get_status(client, {"Cookie": headers["Cookie"]}) == 403
    assert get_status(client, headers) == 200


def test_sign_in_with_admin_token_sets_protected_cookie(open_project, create_client):
    client = create_client(open_project())
    response = client.post("/console/sign-in", json={"token": ADMIN_TOKEN}, headers=CONSOLE_HEADERS)
    cookie = response.headers["set-cookie"]
    assert "HttpOnly" in cookie
    assert "SameSite=strict" in cookie
    assert ADMIN_TOKEN not in cookie


def test_console_files_have_media_types_and_security_headers(open_project, create_client):
    client = create_client(open_project())
    for path, media_type in (
        ("/console/inbox", "text/html"),
        ("/console/static/styles/base.css", "text/css"),
        ("/console/static/vendor/preact.js", "text/javascript"),
        ("/console/static/icon.svg", "image/svg+xml"),
    ):
        headers = client.get(path).headers
        assert headers["content-type"].startswith(media_type)
        assert "default-src 'none'" in headers["content-security-policy"]
        assert headers["x-content-type-options"] == "nosniff"
    for path in ("missing.js", "%2e%2e/routes.py"):
        assert client.get(f"/console/static/{path}").json()["code"] == "not_found"
