"""Renaming, merging and retiring slot types, and undoing that, on both databases."""

import pytest
from sqlalchemy import select

from slotscout.services.erasure import erase_conversation
from slotscout.services.retention import delete_expired_data
from slotscout.storage import audit, decisions, examples, tables
from tests.support.admin_api import list_items
from tests.support.factories import create_proposals, log_utterances

SEATS = [f"a [{value}](seat) please" for value in ("booth", "zanzibar", "high chair", "bar stool")]
CHANGES = {
    "rename": ("rename", {"name": "seating"}),
    "merge": ("rename", {"name": "diet", "merge": True}),
    "retire": ("retire", None),
}


@pytest.fixture
def client(project, create_admin_client):
    """An admin client. `seat` (proposal 1) and `diet` each have an approval and a slot in an admin example."""
    client = create_admin_client(project)
    log_utterances(project, "a zanzibar please", conversation_id="c-1")
    seats, diets = create_proposals(project, SEATS, ["a [vegan](diet) meal"])
    *confirmed_spans, excluded_span = seats.examples
    corrections = [{"id": span.id, "start": span.start, "end": span.end} for span in confirmed_spans]
    corrections[0]["start"] = 0
    approval = {"name": "seat", "examples": corrections, "exclude": [excluded_span.id]}
    client.post(f"/admin/proposals/{seats.id}/approve", json=approval).raise_for_status()
    client.post(f"/admin/proposals/{diets.id}/approve", json={"name": "diet"}).raise_for_status()
    slots = [{"start": 0, "end": 4, "type": "seat", "role": "first"}, {"start": 6, "end": 11, "type": "diet"}]
    client.post("/admin/examples", json={"examples": [{"text": "sofa, halal", "slots": slots}]})
    return client


def load_labels(project):
    with project.database.read_transaction() as connection:
        # `repr` includes the roles, which the equality of slots ignores.
        return decisions.load_reviewed_spans(connection), repr(examples.load_admin_examples(connection))


def change_type(client, name, action, body=None):
    """Apply a change, and return the path that undoes it."""
    client.post(f"/admin/types/{name}/{action}", json=body).raise_for_status()
    return f"/admin/types/changes/{list_items(client, 'types/changes')[0]['id']}/undo"


@pytest.mark.parametrize("kind", CHANGES)
def test_undo_of_change_restores_all_labels_and_forces_rebuild(project, client, kind):
    labels_before = load_labels(project)
    undo_path = change_type(client, "seat", *CHANGES[kind])
    [change] = list_items(client, "types/changes")
    assert (change["kind"], change["name"]) == (kind, "seat")
    assert "seat" not in [slot_type["name"] for slot_type in list_items(client, "types")]

    assert client.post(undo_path).json()["kind"] == "retrain"

    assert load_labels(project) == labels_before
    assert list_items(client, "proposals") == []
    assert client.post(undo_path).status_code == 404
    with project.database.read_transaction() as connection:
        assert audit.has_revoked_decision(connection, last_decision_id=change["id"])


def test_rename_to_same_or_unconfirmed_existing_name_changes_nothing(project, client):
    state_before = load_labels(project), list_items(client, "audit")

    assert client.post("/admin/types/seat/rename", json={"name": "seat", "merge": True}).status_code == 422
    assert client.post("/admin/types/seat/rename", json={"name": "diet"}).status_code == 409

    assert (load_labels(project), list_items(client, "audit")) == state_before


def test_merge_into_type_of_training_data_needs_confirmation_and_can_be_undone(
    tiny_home, open_project, create_admin_client
):
    client = create_admin_client(open_project())
    example = {"text": "friday", "slots": [{"start": 0, "end": 6, "type": "weekday"}]}
    client.post("/admin/examples", json={"examples": [example]})
    assert client.post("/admin/types/weekday/rename", json={"name": "day"}).status_code == 409

    client.post(change_type(client, "weekday", "rename", {"name": "day", "merge": True})).raise_for_status()

    assert list_items(client, "examples")[0]["slots"][0]["type"] == "weekday"


def test_undo_after_later_changes_conflicts_until_those_are_undone(project, client):
    labels_before = load_labels(project)
    undo_merge_path = change_type(client, "seat", *CHANGES["merge"])
    undo_retirement_path = change_type(client, "diet", "retire")
    client.post("/admin/proposals/1/reject").raise_for_status()

    assert client.post(undo_merge_path).json()["code"] == "changed_again"
    assert client.post(undo_retirement_path).json()["code"] == "already_decided"
    for path in ("/admin/proposals/1/undo", undo_retirement_path, undo_merge_path):
        client.post(path).raise_for_status()

    assert load_labels(project) == labels_before


def test_undo_with_old_name_in_use_conflicts(client):
    undo_path = change_type(client, "seat", *CHANGES["rename"])
    change_type(client, "diet", "rename", {"name": "seat"})
    assert client.post(undo_path).json()["code"] == "slot_type_exists"


def test_undo_of_retirement_after_erasure_and_expiry_restores_all_but_erased_span(
    project, client, open_project
):
    spans_before, _ = load_labels(project)
    undo_path = change_type(client, "seat", "retire")
    erase_conversation(project, "c-1")
    delete_expired_data(open_project(database_url=project.settings.database_url, max_utterances=1))
    with project.database.read_transaction() as connection:
        assert "zanzibar" not in str(connection.execute(select(tables.review.slot_type_changes)).all())

    client.post(undo_path).raise_for_status()

    spans, _ = load_labels(project)
    assert spans == [span for span in spans_before if span.utterance_id != 1]
