"""Disconnects, misspelled fields, unexpected errors and the API documentation."""

import asyncio
import json
import re
import shutil
from concurrent.futures import CancelledError
from unittest.mock import Mock

import pytest
from fastapi.testclient import TestClient

from slotscout.api.app import create_app
from slotscout.api.responses import create_json_response, serialize_items
from slotscout.services.parsing import ParseService

TIMEOUT_S = 10
BODY_BY_PATH = {"/parse": {"text": "hi"}, "/parse/batch": {"texts": ["hi"]}, "/model/parse": {"text": "hi"}}


@pytest.fixture
def client(open_project, create_client):
    return create_client(open_project())


@pytest.fixture
def conversation_ids(monkeypatch):
    """The conversation id of each parse request. Parsing itself raises an unexpected error."""
    conversation_ids = []

    async def record_and_fail(*_arguments, conversation_id, **_options):
        conversation_ids.append(conversation_id)
        raise RuntimeError("inference failed")

    monkeypatch.setattr(ParseService, "parse_texts", record_and_fail)
    return conversation_ids


@pytest.mark.parametrize(
    ("path", "content_type"),
    [*((path, "application/json") for path in BODY_BY_PATH), ("/parse", "application/vnd.bot+json")],
)
def test_parse_when_client_disconnects_is_cancelled(open_project, monkeypatch, path, content_type):
    cancellations = []
    incoming_messages = [{"type": "http.request", "body": json.dumps(BODY_BY_PATH[path]).encode()}]
    headers = [(b"content-type", content_type.encode())]
    scope = {"type": "http", "method": "POST", "path": path, "query_string": b"", "headers": headers}
    has_started = asyncio.Event()

    async def parse_forever(*_arguments, **_options):
        has_started.set()
        try:
            await asyncio.Event().wait()
        finally:
            cancellations.append(path)

    async def receive():
        if incoming_messages:
            return incoming_messages.pop()
        await has_started.wait()
        return {"type": "http.disconnect"}

    async def send(message):
        pytest.fail(f"{message} was sent to a disconnected client")

    monkeypatch.setattr(ParseService, "parse_texts", parse_forever)
    asyncio.run(asyncio.wait_for(create_app(open_project())(scope, receive, send), TIMEOUT_S))
    assert cancellations == [path]


def test_parser_when_cancelled_within_long_text_stops(tiny_home, open_project):
    check_cancelled = Mock(side_effect=[None, CancelledError])
    with pytest.raises(CancelledError):
        open_project().load_active_parser().parse_texts(["word " * 2_000], check_cancelled=check_cancelled)


def test_serialize_items_with_large_response_lets_other_tasks_run():
    items = [["word"] * 1_000] * 2_000

    async def serialize_beside_task():
        other_task = asyncio.create_task(asyncio.sleep(0))
        fragments = await serialize_items(items)
        return fragments, other_task.done()

    fragments, has_other_task_run = asyncio.run(serialize_beside_task())
    assert has_other_task_run
    assert create_json_response(fragments).body == create_json_response(items).body


@pytest.mark.parametrize(
    ("path", "name", "expected_name"),
    [
        *((path, "conversationId", "conversation_id") for path in BODY_BY_PATH),
        ("/parse", "Conversation-ID", "conversation_id"),
        ("/parse", "converstaion_id", "conversation_id"),
        ("/parse", "conversation", "conversation_id"),
        ("/parse", "requestedSlots", "requested_slots"),
        ("/parse", "requested_slot", "requested_slots"),
        ("/parse/batch", "referenceTime", "reference_time"),
        ("/parse/batch", "time_zone", "timezone"),
        ("/parse/batch", "Log", "log"),
        ("/model/parse", "messageId", "message_id"),
    ],
)
def test_parse_with_misspelled_field_names_right_spelling(client, path, name, expected_name):
    response = client.post(path, json={**BODY_BY_PATH[path], name: "value"})
    assert response.status_code == (400 if path == "/model/parse" else 422)
    assert f"{name!r} is not a field. Spell it {expected_name!r}." in response.json()["message"]


@pytest.mark.parametrize("path", BODY_BY_PATH)
def test_parse_with_unrelated_fields_ignores_them(client, path):
    names = [
        "context",
        "metadata",
        "long",
        "lang",
        "reference_id",
        "request_id",
        "conversation_type",
        "time",
        "",
    ]
    response = client.post(path, json=BODY_BY_PATH[path] | dict.fromkeys(names, "value"))
    assert "no_model" in response.text


@pytest.mark.parametrize("path", BODY_BY_PATH)
def test_parse_with_unexpected_error_returns_request_id(open_project, conversation_ids, path):
    client = TestClient(create_app(open_project()), raise_server_exceptions=False)
    body = {**BODY_BY_PATH[path], "conversation_id": "c-1", "conversationId": "c-1"}
    response = client.post(path, json=body, headers={"X-Request-ID": "r-1"})
    assert (response.status_code, response.headers.get_list("x-request-id")) == (500, ["r-1"])
    assert conversation_ids == ["c-1"]


def test_rasa_shorthand_with_any_nesting_depth_keeps_intent(client):
    for depth in (*range(248, 260), 300, 2_000):
        for value in ("[" * depth + "]" * depth, '{"a":' * depth + "1" + "}" * depth):
            response = client.post("/model/parse", json={"text": f'/inform{{"city": {value}}}'[:10_000]})
            assert response.json()["intent"]["name"] == "inform"


@pytest.mark.parametrize("path", ["/docs", "/redoc"])
def test_api_documentation_loads_only_own_assets(client, path):
    page = client.get(path).text
    asset_paths = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert "//" not in page
    assert {client.get(asset_path).status_code for asset_path in asset_paths} == {200}


@pytest.mark.parametrize("path", BODY_BY_PATH)
def test_parse_with_loaded_model_does_not_read_bundle_store(tiny_home, open_project, create_client, path):
    client = create_client(open_project())
    shutil.rmtree(tiny_home / "bundles")
    assert client.post(path, json={**BODY_BY_PATH[path], "requested_slots": ["day"]}).status_code == 200
