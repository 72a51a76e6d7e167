"""The parse routes and the middleware, with the demo's restaurant model."""

import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from fastapi.testclient import TestClient
from hypothesis import given, settings
from hypothesis import strategies as st

from slotscout.api.app import create_app
from slotscout.errors import UnavailableError
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage import tables
from slotscout.storage.traffic import load_utterances
from slotscout.system.polling import wait_until
from slotscout_training.demo.restaurant import generate_traffic
from tests.support.factories import ADMIN_TOKEN, load_stored_texts

NOVEL_SLOT_TEXT = "a table for two with a high chair"
JSON_HEADERS = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def client(trained_home_template):
    """A client of the shared template home. Requests must not be logged, or they would modify it."""
    project = Project.open(Settings(home=trained_home_template, admin_token=ADMIN_TOKEN))
    with TestClient(create_app(project)) as client:
        yield client
    project.database.close()


def parse_text(client, text, **options):
    response = client.post("/parse", json={"text": text, "log": False, **options})
    assert response.status_code == 200
    return response.json()


def summarize_spans(spans):
    return [(span.get("entity"), span["start"], span["end"], span["value"]) for span in spans]


def test_parse_with_known_and_novel_slot_returns_intent_and_both_spans(client):
    parse = parse_text(client, NOVEL_SLOT_TEXT)
    assert (parse["text"], parse["model_version"], parse["intent"]["name"]) == (
        NOVEL_SLOT_TEXT,
        1,
        "book_table",
    )
    assert parse["intent_ranking"][0] == parse["intent"]
    # The model may also guess a known type for the novel slot.
    assert summarize_spans(parse["entities"])[0] == ("party_size", 12, 15, "two")
    assert summarize_spans(parse["novel_slots"]) == [(None, 23, 33, "high chair")]


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("um a table for two please", id="filler words"),
        pytest.param("a tabel for two", id="typo"),
        pytest.param("a table for two ****", id="masked text"),
        pytest.param("a table for two!", id="punctuation"),
    ],
)
def test_parse_with_unseen_words_of_no_new_type_detects_no_novel_slot(client, text):
    assert parse_text(client, text)["novel_slots"] == []


def test_parse_with_unseen_value_of_known_type_returns_entity(client):
    parse = parse_text(client, "what are your hours in brooklyn")
    assert summarize_spans(parse["entities"]) == [("branch", 23, 31, "brooklyn")]
    assert all(span["conflicts_with"] == "branch" for span in parse["novel_slots"])


def test_parse_with_emoji_counts_offsets_in_code_points(client):
    parse = parse_text(client, "🚆🚆 what are your hours in soho")
    assert ("branch", 26, 30, "soho") in summarize_spans(parse["entities"])


@pytest.mark.parametrize("text", ["", "   ", "\u200b"])
def test_parse_with_blank_text_returns_no_spans(client, text):
    parse = parse_text(client, text)
    assert (parse["entities"], parse["novel_slots"], parse["intent"]["confidence"]) == ([], [], 0)


@settings(max_examples=40)
@given(st.lists(st.text(max_size=8) | st.sampled_from([NOVEL_SLOT_TEXT, " soho ", "[SEP]"]), max_size=25))
def test_parse_with_arbitrary_text_returns_disjoint_spans_of_the_text(client, fragments):
    text = "".join(fragments)
    parse = parse_text(client, text)
    for spans in (parse["entities"], parse["novel_slots"]):
        assert all(span["value"] and span["value"] == text[span["start"] : span["end"]] for span in spans)
        assert all(left["end"] <= right["start"] for left, right in pairwise(spans))
    for span in parse["novel_slots"]:
        overlapping_types = (
            entity["entity"]
            for entity in parse["entities"]
            if entity["start"] < span["end"] and span["start"] < entity["end"]
        )
        assert span["conflicts_with"] == next(overlapping_types, None)


def test_parse_with_long_text_finds_slots_at_its_end(client):
    text = "are you open today. " * 490
    day_entities = [entity for entity in parse_text(client, text)["entities"] if entity["entity"] == "day"]
    assert day_entities[-1]["start"] > len(text) - 100


@pytest.mark.parametrize(("text", "slot_type"), [("4", "party_size"), ("7", "time"), ("6 please", "time")])
def test_parse_with_short_answer_fills_requested_slot(client, text, slot_type):
    parse = parse_text(client, text, requested_slots=[slot_type])
    assert summarize_spans(parse["entities"]) == [(slot_type, 0, 1, text[0])]
    assert parse["novel_slots"] == []


def test_parse_with_value_kinds_resolves_values_in_the_users_time_zone(
    trained_home, open_project, create_client
):
    client = create_client(open_project(value_kinds={"party_size": "number", "day": "date", "time": "time"}))
    text = "a table for two tomorrow at 7 pm"
    parse = parse_text(client, text, reference_time="2031-03-01T23:30:00Z", timezone="Asia/Tokyo")
    assert [(entity["value"], entity["resolved"]) for entity in parse["entities"]] == [
        ("two", 2),
        ("tomorrow", "2031-03-03"),
        ("7 pm", "19:00"),
    ]


def test_parse_without_settings_returns_builtin_entities_in_requested_direction(client):
    options = {"reference_time": "2031-03-05T10:00:00Z", "date_direction": "past"}
    parse = parse_text(client, "send $250 on Friday", **options)
    assert parse["builtin_entities"] == [
        {
            "entity": "money",
            "start": 5,
            "end": 9,
            "value": "$250",
            "resolved": {"amount": 250, "currency": "USD"},
        },
        {"entity": "date", "start": 13, "end": 19, "value": "Friday", "resolved": "2031-02-28"},
    ]


def test_parse_with_builtin_kind_as_requested_slot_fills_it(client):
    parse = parse_text(client, "you can reach me on +44 20 7946 0958", requested_slots=["phone"])
    resolved_values = {entity["entity"]: entity["resolved"] for entity in parse["entities"]}
    assert resolved_values["phone"] == "+442079460958"


@pytest.mark.parametrize(("path", "body"), [("/parse", {"text": "4"}), ("/parse/batch", {"texts": ["4"]})])
def test_parse_with_unknown_field_or_requested_slot_warns_only_then(client, path, body):
    body = {**body, "log": False, "message_id": "c-17", "requested_slots": ["party_size"]}
    assert "warnings" not in client.post(path, json=body).json()

    response = client.post(path, json={**body, "model": "v2", "requested_slots": ["party_sise"]})
    field_warning, slot_warning = response.json()["warnings"]
    assert "'model' is not a field" in field_warning
    assert slot_warning.endswith("Did you mean 'party_size'?")


def test_parse_in_batch_or_concurrently_matches_sequential_requests(client):
    texts = [example.text for example in generate_traffic()[:40]]
    long_texts = [" ".join(texts[:count]) for count in (2, 3, 4, 12)]
    texts += ["", *long_texts]
    expected_parses = [parse_text(client, text) for text in texts]

    batch_parses = client.post("/parse/batch", json={"texts": texts, "log": False}).json()["results"]
    with ThreadPoolExecutor(8) as executor:
        concurrent_parses = list(executor.map(lambda text: parse_text(client, text), texts))

    assert batch_parses == expected_parses
    assert concurrent_parses == expected_parses


@pytest.mark.parametrize(
    ("text", "expected_status"), [(NOVEL_SLOT_TEXT, 200), ("a" * 10_001, 413)], ids=["valid", "too long"]
)
def test_fast_path_for_same_request_returns_same_response_as_route(client, text, expected_status):
    body = json.dumps({"text": text, "log": False, "requested_slots": ["time"], "timezone": "Asia/Tokyo"})

    def post_body(content_type):
        return client.post(
            "/parse", content=body, headers={"Content-Type": content_type, "X-Request-ID": "r-1"}
        )

    fast_path_response = post_body("application/json")
    route_response = post_body("application/vnd.bot+json")  # JSON to FastAPI, but not to the fast path
    assert fast_path_response.status_code == route_response.status_code == expected_status
    assert fast_path_response.content == route_response.content
    assert dict(fast_path_response.headers) == dict(route_response.headers)


@pytest.mark.parametrize(
    ("path", "body", "status", "code"),
    [
        ("/parse", json.dumps({"text": "a" * 10_001}), 413, "text_too_long"),
        ("/parse/batch", json.dumps({"texts": ["a"] * 1_001}), 413, "batch_too_large"),
        ("/parse/batch", json.dumps({"texts": ["a" * 9_000] * 300}), 413, "body_too_large"),
        ("/parse", '{"text": "\\ud800"}', 422, "invalid_request"),
        ("/parse", '{"text": 7}', 422, "invalid_request"),
        ("/parse", "{", 422, "invalid_request"),
        ("/parse", '{"timezone": "Nowhere/Land", "text": "hi"}', 422, "invalid_request"),
        ("/parse", '{"reference_time": "1800-01-01T00:00:00", "text": "hi"}', 422, "invalid_request"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_parse_with_invalid_request_returns_status_and_error_code(client, path, body, status, code):
    response = client.post(path, content=body, headers=JSON_HEADERS)
    assert (response.status_code, response.json()["code"]) == (status, code)


@pytest.mark.parametrize(("byte_count", "expected_code"), [(100, "no_model"), (101, "body_too_large")])
def test_body_limit_without_content_length_counts_received_bytes(
    open_project, create_client, byte_count, expected_code
):
    client = create_client(open_project(max_body_bytes=100))
    body = b'{"text": "hi"}'.ljust(byte_count)
    response = client.post("/parse", content=iter([body]), headers=JSON_HEADERS)
    assert "content-length" not in response.request.headers
    assert response.json()["code"] == expected_code


def test_request_id_from_client_is_returned_only_if_valid(client):
    def get_request_id(client_request_id):
        return client.get("/healthz", headers={"X-Request-ID": client_request_id}).headers["x-request-id"]

    assert get_request_id("trace:1.a-b") == "trace:1.a-b"
    assert get_request_id("has spaces") not in ("has spaces", get_request_id("has spaces"))


def test_parse_with_token_configured_requires_token(trained_home, open_project, create_client):
    client = create_client(open_project(parse_token="sesame"))

    def get_status(headers):
        return client.post("/parse", json={"text": "hi"}, headers=headers).status_code

    assert get_status({}) == 401
    assert get_status({"Authorization": "Bearer wrong"}) == 401
    assert get_status({"Authorization": "Bearer sesame"}) == 200


def test_parse_stores_utterance_and_novel_span_unless_log_is_false(trained_home, open_project, create_client):
    project = open_project()
    client = create_client(project)
    client.post("/parse", json={"text": "a secret", "log": False})
    client.post("/parse", json={"text": NOVEL_SLOT_TEXT})
    wait_until(lambda: load_stored_texts(project), 10)

    with project.database.read_transaction() as connection:
        [utterance] = load_utterances(connection)
        [span] = connection.execute(tables.traffic.novel_spans.select())
    assert (utterance.text, utterance.model_version) == (NOVEL_SLOT_TEXT, 1)
    assert NOVEL_SLOT_TEXT[span.start : span.end] == "high chair"


def test_parse_with_zero_false_alarm_rate_detects_no_novel_slot(trained_home, open_project, create_client):
    client = create_client(open_project(false_alarm_rate=0))
    assert parse_text(client, NOVEL_SLOT_TEXT)["novel_slots"] == []


def test_metrics_after_batch_count_utterances_and_one_request(trained_home, open_project, create_client):
    client = create_client(open_project())
    client.post("/parse/batch", json={"texts": [NOVEL_SLOT_TEXT, "a table for two"], "log": False})
    assert set(client.get("/metrics").text.splitlines()) >= {
        "slotscout_utterances_total 2.0",
        "slotscout_flagged_utterances_total 1.0",
        'slotscout_stage_seconds_count{stage="request"} 1.0',
        "slotscout_model_version 1.0",
    }


def test_service_without_model_is_not_ready_and_names_train_command(open_project, create_client):
    client = create_client(open_project())
    assert client.get("/healthz").status_code == 200
    assert client.get("/metrics").status_code == 200
    assert client.get("/readyz").status_code == 503
    assert "slotscout train" in client.post("/parse", json={"text": "hi"}).json()["message"]


def test_create_app_with_unavailable_cuda_raises_error(trained_home, open_project):
    if open_project().load_active_parser().device == "cuda":
        pytest.skip("this machine has a GPU")
    with pytest.raises(UnavailableError, match="SLOTSCOUT_DEVICE is cuda"):
        create_app(open_project(device="cuda"))


def test_openapi_schema_of_parse_request_has_examples(client):
    assert client.get("/docs").status_code == 200
    assert client.get("/openapi.json").json()["components"]["schemas"]["ParseRequest"]["examples"]
