"""The HTTP client, against a mock transport."""

import json
from datetime import datetime
from zoneinfo import ZoneInfo

import httpx
import orjson
import pytest

from slotscout import Client, Entity, Intent, Parse, SlotscoutError
from slotscout.errors import ConflictError, UnavailableError
from slotscout.settings import Settings

PARSE = Parse(
    text="two",
    model_version=1,
    intent=Intent("inform", 1.0),
    intent_ranking=[Intent("inform", 1.0)],
    entities=[Entity(0, 3, "party_size", "two", 0.5, resolved=2)],
    novel_slots=[],
)
QUEUED_JOB = {
    "id": 4,
    "kind": "retrain",
    "status": "queued",
    "stage": None,
    "progress": 0,
    "result": None,
    "error": None,
}


def create_client(create_body, status=200):
    """Return a client whose requests `create_body` answers, and the list in which they are recorded."""
    requests = []

    def handle_request(request):
        requests.append(request)
        return httpx.Response(status, content=orjson.dumps(create_body(request)))

    transport = httpx.MockTransport(handle_request)
    return Client("http://bot.invalid/nlu", parse_token="p", admin_token="a", transport=transport), requests


def test_parse_text_with_fields_of_newer_service_returns_equal_parse():
    client, _ = create_client(lambda _: {**orjson.loads(orjson.dumps(PARSE)), "sentiment": 1})
    parse = client.parse_text("two")
    assert parse == PARSE
    assert type(parse.entities[0].resolved) is int


def test_parse_text_with_options_sends_time_zone_and_only_parse_token():
    client, requests = create_client(lambda _: PARSE)
    reference_time = datetime(2031, 3, 5, 9, tzinfo=ZoneInfo("Europe/Oslo"))
    client.parse_text("two", requested_slots=("party_size",), reference_time=reference_time, log=False)
    [request] = requests
    assert (request.url.path, request.headers["Authorization"]) == ("/nlu/parse", "Bearer p")
    assert json.loads(request.content) == {
        "text": "two",
        "requested_slots": ["party_size"],
        "reference_time": "2031-03-05T09:00:00+01:00",
        "timezone": "Europe/Oslo",
        "date_direction": None,
        "conversation_id": None,
        "log": False,
    }


@pytest.mark.parametrize("texts", [[], list(map(str, range(1_001))), ["😀" * 10_000] * 40])
def test_parse_texts_with_any_amount_keeps_order_within_default_limits(texts):
    client, requests = create_client(
        lambda request: {"results": [PARSE] * len(json.loads(request.content)["texts"])}
    )
    assert len(client.parse_texts(iter(texts))) == len(texts)
    batches = [json.loads(request.content)["texts"] for request in requests]
    assert [text for batch in batches for text in batch] == texts
    assert all(len(batch) <= Settings().max_batch_texts for batch in batches)
    assert all(len(request.content) <= Settings().max_body_bytes for request in requests)


def test_parse_texts_with_string_raises_type_error():
    client, _ = create_client(lambda _: {"results": []})
    with pytest.raises(TypeError, match="parse_text"):
        client.parse_texts("hello")


def test_approve_proposal_with_intent_proposal_sends_its_revision():
    item = {
        "id": 7,
        "revision": 3,
        "suggested_name": "park",
        "size": 9,
        "examples": [{"id": 1, "text": "hi"}],
    }
    client, requests = create_client(lambda _: {"items": [item]})
    [proposal] = client.list_intent_proposals()
    client.approve_proposal(proposal, "ask_parking", exclude={proposal.examples[0].id})
    assert requests[-1].url.path == "/nlu/admin/intent-proposals/7/approve"
    assert requests[-1].headers["Authorization"] == "Bearer a"
    assert json.loads(requests[-1].content) == {"name": "ask_parking", "exclude": [1], "revision": 3}


@pytest.mark.parametrize(
    ("status", "body", "error_class", "code"),
    [
        (409, {"code": "stale_proposal", "message": "It changed."}, ConflictError, "stale_proposal"),
        (503, "<h1>No upstream</h1>", UnavailableError, "unexpected_response"),
        (301, "", SlotscoutError, "unexpected_response"),
        (200, {"hello": "world"}, SlotscoutError, "unexpected_response"),
    ],
)
def test_request_with_failed_or_foreign_response_raises_error_with_code(status, body, error_class, code):
    client, _ = create_client(lambda _: body, status)
    with pytest.raises(error_class) as error_info:
        client.parse_text("hello")
    assert error_info.value.code == code


def test_request_with_refused_connection_raises_unavailable_error():
    def refuse_connection(_):
        raise httpx.ConnectError("Connection refused")

    client, _ = create_client(refuse_connection)
    with pytest.raises(UnavailableError, match=r"bot\.invalid.*refused"):
        client.get_model_version()


@pytest.mark.parametrize(
    ("job", "expected_message"),
    [(QUEUED_JOB, "No worker finished"), (QUEUED_JOB | {"status": "failed", "error": "No disk."}, "No disk")],
)
def test_run_job_without_success_raises(job, expected_message):
    client, _ = create_client(lambda _: job)
    with pytest.raises(SlotscoutError, match=expected_message):
        client.run_job("retrain", timeout_s=0)
