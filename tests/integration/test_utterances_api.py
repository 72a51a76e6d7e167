"""Stored parses: their search, and what counts the out-of-scope ones."""

from dataclasses import replace
from datetime import UTC, datetime

from slotscout.api.metrics import ServiceMetrics
from slotscout.domain.parses import Entity, Intent, NovelSlot, Parse
from slotscout.domain.traffic import get_epoch_minute
from slotscout.services.active_model import ActiveModel
from slotscout.services.traffic_log import TrafficLog
from slotscout.storage.activity import load_activity_series
from slotscout.storage.traffic import count_new_candidates
from tests.support.factories import log_utterances
from tests.support.intent_proposals import generate_texts

GREETING = Parse("Grüß dich (du)", 1, Intent("greet", 0.9), [Intent("greet", 0.9)], [], [])
BOOKING = Parse(
    "two sofas",
    1,
    Intent("book", 0.8),
    [Intent("book", 0.8)],
    [Entity(0, 3, "size", "two", 0.9)],
    [NovelSlot(0, 9, "two sofas", 0.5, "size")],
)
JOKE = replace(
    GREETING, text="100% JOKE", intent=Intent("", 0), intent_ranking=[Intent("greet", 0.2)], out_of_scope=True
)


def log_parses(project, *parses):
    traffic_log = TrafficLog(project)
    traffic_log.add_parses(parses, None, (), latency_s=0.01, received_at=datetime.now(UTC))
    traffic_log.flush()
    return traffic_log


def test_list_utterances_returns_parses_and_applies_filters(project, create_admin_client):
    client = create_admin_client(project)
    log_parses(project, GREETING, BOOKING, JOKE, JOKE)
    log_utterances(project, "unparsed")

    def search(**parameters):
        return client.get("/admin/utterances", params=parameters).raise_for_status().json()["items"]

    unparsed, joke, booking, greeting = search(
        query="", intent="", out_of_scope="", has_novel_slots="", before=""
    )
    assert (unparsed["intent"], unparsed["model_version"]) == (None, None)
    assert (joke["count"], joke["out_of_scope"], joke["intent"]) == (2, True, {"name": "", "confidence": 0})
    assert joke["nearest_intent"] == {"name": "greet", "confidence": 0.2}
    assert booking["intent"] == {"name": "book", "confidence": 0.8}
    assert [(entity["entity"], entity["value"]) for entity in booking["entities"]] == [("size", "two")]
    assert booking["novel_slots"] == [
        {"start": 0, "end": 9, "value": "two sofas", "confidence": 0.5, "conflicts_with": "size"}
    ]

    assert search(query="joke") == search(query="%") == search(out_of_scope=True) == [joke]
    assert search(query="GRÜß DICH (") == search(intent="greet") == [greeting]
    assert search(query="_") == search(query="ü.") == search(query="ü\\") == []
    assert search(nearest_intent="greet") == [joke, greeting]
    assert search(has_novel_slots=True) == [booking]
    assert search(has_novel_slots=False, out_of_scope=False, before=unparsed["id"]) == [greeting]
    assert client.get("/admin/utterances", params={"intent": "a\0"}).status_code == 422


def test_list_utterances_returns_pages_of_200(open_project, create_admin_client):
    project = open_project()
    log_utterances(project, *generate_texts("text", 201))
    client = create_admin_client(project)

    first_page = client.get("/admin/utterances").json()["items"]
    [oldest] = client.get("/admin/utterances", params={"before": first_page[-1]["id"]}).json()["items"]

    assert (len(first_page), oldest["text"]) == (200, "text a")


def test_out_of_scope_parses_count_in_activity_metrics_and_discovery_trigger(project):
    first_minute = get_epoch_minute(datetime.now(UTC))
    log_parses(project, GREETING, JOKE, JOKE)
    metrics = ServiceMetrics(ActiveModel(project))
    metrics.record_request([GREETING, JOKE, JOKE], latency_s=0.01)

    assert metrics.registry.get_sample_value("slotscout_out_of_scope_utterances_total") == 2
    with project.database.read_transaction() as connection:
        [totals] = load_activity_series(connection, first_minute, step_minutes=5, step_count=1)
        assert (totals.utterance_count, totals.out_of_scope_count) == (3, 2)
        assert count_new_candidates(connection, since=None) == 1
