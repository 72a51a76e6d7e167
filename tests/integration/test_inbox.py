"""Searching, labeling and erasing stored utterances, and searching proposals."""

import json

import numpy as np
import pytest

from slotscout.services.backup import create_backup, restore_backup
from slotscout.services.retention import delete_expired_data
from slotscout.storage import audit, prediction_cache
from slotscout_training.jobs.snapshots import load_snapshot
from tests.support.admin_api import get_json, list_items, send_action
from tests.support.factories import (
    create_parse,
    create_proposals,
    load_stored_texts,
    log_utterances,
    store_parses,
)
from tests.support.intent_proposals import create_intent_proposals
from tests.support.stored_data import read_stored_bytes

GREETING = create_parse("hello", "greet", 0.99)
BOOKING = create_parse("a [sofa](novel) for [two](size)", "book", 0.6, model_version=2)
JOKE = create_parse("tell a zanzibar joke", "greet", 0.1, out_of_scope=True)
SIZE_SLOT = {"start": 11, "end": 14, "type": "size"}


@pytest.fixture
def sqlite_project(open_project):
    """A project with the utterances 1 to 3."""
    project = open_project()
    store_parses(project, GREETING, BOOKING, JOKE)
    return project


@pytest.fixture
def client(sqlite_project, create_admin_client):
    return create_admin_client(sqlite_project)


def list_texts(client, path="utterances", **parameters):
    return [item["text"] for item in list_items(client, path, **parameters)]


def label_utterances(client, *labels):
    return send_action(client, "utterances/labels", {"labels": labels})


def test_list_utterances_sorts_and_filters_and_overview_counts_occurrences(project, create_admin_client):
    client = create_admin_client(project)
    greeting_id, *_ = store_parses(project, *[GREETING] * 50, *[BOOKING] * 2, JOKE)
    log_utterances(project, "unparsed ^[ü]*")
    label_utterances(client, {"id": greeting_id, "intent": "greet"})

    assert list_texts(client, sort="priority", limit=3) == [JOKE.text, BOOKING.text, GREETING.text]
    assert list_texts(client, sort="priority", labeled=False, query="A ", offset=1) == [BOOKING.text]
    assert list_texts(client, sort="count", limit=1) == list_texts(client, labeled=True) == [GREETING.text]
    assert list_texts(client, low_confidence=True) == list_texts(client, model_version=2) == [BOOKING.text]
    assert list_texts(client, query=" ^[Ü]*") == ["unparsed ^[ü]*"]
    assert list_texts(client, query="ü*") == []
    overview = get_json(client, "overview")
    counts = [
        overview[name]
        for name in ("utterances", "parsed", "out_of_scope", "low_confidence", "with_novel_slots")
    ]
    assert counts == [4, 53, 1, 2, 2]


def test_labels_reach_training_and_export_without_predicted_or_absent_slots(sqlite_project, client, run_cli):
    label_utterances(
        client,
        {"id": 1, "intent": "hail", "slots": []},
        {"id": 2, "intent": "book"},
        {"id": 3, "out_of_scope": True},
    )

    with sqlite_project.database.read_transaction() as connection:
        snapshot = load_snapshot(connection)
    assert [(example.text, example.intent) for example in snapshot.admin_examples.values()] == [
        ("hello", "hail")
    ]
    reviews = [
        (review.utterance_id, review.intent, review.provenance) for review in snapshot.reviewed_utterances
    ]
    assert reviews == [(3, None, "admin"), (2, "book", "admin")]
    booking, greeting = map(json.loads, run_cli("data", "export").stdout.splitlines())
    assert (booking["intent"], booking.get("slots", []), len(booking["ignored_spans"])) == ("book", [], 1)
    assert (greeting["intent"], "ignored_spans" in greeting) == ("hail", False)


def test_label_of_labeled_utterance_replaces_intent_and_keeps_slots(sqlite_project, client, open_project):
    label_utterances(client, {"id": 2, "intent": "book", "slots": [SIZE_SLOT]})
    label_utterances(client, {"id": 2, "intent": "buy"})
    log_utterances(sqlite_project, "newer")

    delete_expired_data(open_project(max_utterances=1))

    [example] = list_items(client, "examples")
    [_, utterance] = list_items(client, "utterances")
    assert (utterance["label"]["intent"], utterance["label"]["example_id"]) == ("buy", example["id"])
    assert [slot["type"] for slot in example["slots"]] == ["size"]


def test_label_with_invalid_request_stores_nothing(client):
    label_utterances(client, {"id": 1, "intent": "greet"})
    for label, expected_code in (
        ({"id": 2}, "invalid_request"),
        ({"id": 2, "intent": "book", "out_of_scope": True}, "invalid_request"),
        ({"id": 9, "intent": "book"}, "unknown_utterance"),
        ({"id": 2, "intent": "Greet"}, "similar_name"),
        ({"id": 2, "intent": "nlu_fallback"}, "reserved_name"),
        ({"id": 2, "slots": [SIZE_SLOT | {"end": 99}]}, "invalid_data"),
    ):
        response = client.post(
            "/admin/utterances/labels", json={"labels": [{"id": 3, "intent": "joke"}, label]}
        )
        assert response.json()["code"] == expected_code
    assert list_texts(client, "examples") == ["hello"]


def test_approved_example_of_intent_proposal_counts_as_labeled(sqlite_project, client):
    [proposal] = create_intent_proposals(sqlite_project, {"joke": [JOKE.text, GREETING.text]})
    send_action(client, f"intent-proposals/{proposal.id}/approve", {"name": "joke", "exclude": [1]})

    [utterance] = list_items(client, "utterances", labeled=True)

    assert (utterance["text"], utterance["label"]["intent"]) == (JOKE.text, "joke")


def test_erase_utterance_removes_label_and_holds_after_restore(
    project, create_admin_client, open_project, tmp_path
):
    client = create_admin_client(project)
    _, joke_id = store_parses(project, GREETING, JOKE)
    label_utterances(client, {"id": joke_id, "intent": "joke", "slots": []})
    create_backup(project, tmp_path / "backup")
    with project.database.read_transaction() as connection:
        learned_decision_id = audit.get_last_decision_id(connection)

    assert client.delete(f"/admin/utterances/{joke_id}").json() == {"erased_utterances": 1}

    assert b"zanzibar" not in read_stored_bytes(project)
    assert client.delete(f"/admin/utterances/{joke_id}").status_code == 404
    with project.database.read_transaction() as connection:
        assert audit.has_revoked_decision(connection, learned_decision_id)
    restored_project = open_project(database_url=f"sqlite:///{tmp_path}/restored.db")
    restore_backup(restored_project, tmp_path / "backup")
    assert load_stored_texts(restored_project) == ["hello"]


def test_similar_utterances_come_from_shared_words_and_cached_embeddings(project, create_admin_client):
    texts = ["block my card", "my balance please", "card blocked", "freeze it", "weather today"]
    intents = ["card", "card", "card", "other", "other"]
    ids = store_parses(project, *map(create_parse, texts, intents))
    client = create_admin_client(project)
    assert list_texts(client, f"utterances/{ids[0]}/similar") == [texts[0], texts[2], texts[1]]

    vectors = {ids[0]: [1, 0], ids[3]: [0.8, 0.6], ids[4]: [0, 1]}
    entries = {
        prediction_cache.get_embedding_key(utterance_id): np.array(vector, np.float16).tobytes()
        for utterance_id, vector in vectors.items()
    }
    with project.database.write_transaction() as connection:
        prediction_cache.insert_entries(connection, "graph", entries)

    assert set(list_texts(client, f"utterances/{ids[0]}/similar", limit=3)) == {texts[0], texts[2], texts[3]}


def test_review_queue_searches_sorts_and_pages_both_kinds(project, create_admin_client):
    client = create_admin_client(project)
    create_proposals(
        project, ["a [vegan](diet) meal"], ["a [sofa](seat)", "one [sofa](seat)", "a [bänk](seat)"]
    )
    create_intent_proposals(project, {"joke": ["tell a pun"], "bye": ["see you", "so long"]})

    def list_names(kind, **parameters):
        return [
            item["suggested_name"] for item in list_items(client, "review-queue", kind=kind, **parameters)
        ]

    assert list_names("slot") == list_names("slot", sort="name", new=True) == ["diet", "seat"]
    assert list_names("slot", query="BÄN") == list_names("slot", sort="size", limit=1) == ["seat"]
    assert list_names("intent", query="pun") == list_names("intent", sort="newest", offset=1) == ["joke"]
    assert list_names("slot", new=False) == []
    assert list_items(client, "proposals/2/values") == [
        {"text": "sofa", "count": 2},
        {"text": "bänk", "count": 1},
    ]
    assert list_texts(client, "proposals/2/examples", id=[1, 2, 3], query="one") == ["one sofa"]
