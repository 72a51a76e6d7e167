"""The admin routes. Tests that use the `project` fixture run on both SQLite and PostgreSQL."""

import json
import stat

import pytest

from tests.support.admin_api import list_items
from tests.support.factories import create_proposals, load_stored_texts, log_utterances

SEAT_UTTERANCES = [f"a [{value}](seat) please" for value in ("booth", "sofa", "high chair", "bar stool")]
FILLER_UTTERANCES = [f"[{value}](filler) a table" for value in ("erm", "uhm", "well")]


@pytest.fixture
def client(project, create_admin_client):
    return create_admin_client(project)


def list_proposal_sizes(client):
    """Return the id and the span count of each open proposal."""
    return [(proposal["id"], proposal["size"]) for proposal in list_items(client, "proposals")]


def test_admin_routes_with_wrong_token_return_401(open_project, create_client):
    client = create_client(open_project())
    operations_by_path = client.get("/openapi.json").json()["paths"]
    admin_paths = [path for path in operations_by_path if path.startswith("/admin")]
    assert admin_paths
    for path in admin_paths:
        for method in operations_by_path[path]:
            response = client.request(method, path, headers={"Authorization": "Bearer wrong"})
            assert response.status_code == 401, f"{method} {path}"


def test_admin_token_when_unset_is_generated_in_owner_only_file(home, open_project, create_client):
    client = create_client(open_project(admin_token=None))
    token_path = home / "admin-token"
    assert stat.S_IMODE(token_path.stat().st_mode) == 0o600
    headers = {"Authorization": f"Bearer {token_path.read_text().strip()}"}
    assert client.get("/admin/models", headers=headers).json() == {"items": []}


def test_decision_on_open_proposal_closes_it_and_schedules_one_retrain(project, client):
    seats, fillers = create_proposals(project, SEAT_UTTERANCES, FILLER_UTTERANCES)
    job = client.post(f"/admin/proposals/{seats.id}/approve", json={"name": "Seating"}).json()["job"]
    assert (job["kind"], job["status"]) == ("retrain", "queued")
    assert list_proposal_sizes(client) == [(fillers.id, 3)]
    assert client.post(f"/admin/proposals/{seats.id}/reject").status_code == 409
    assert client.post(f"/admin/proposals/{fillers.id}/reject").json()["job"]["id"] == job["id"]
    assert client.post("/admin/proposals/99/reject").status_code == 404


def test_approve_with_corrected_span_exports_only_confirmed_example(
    open_project, create_admin_client, run_cli
):
    project = open_project()
    [seats] = create_proposals(project, SEAT_UTTERANCES)
    booth, sofa, *_ = seats.examples
    approval = {"name": "Seating", "examples": [{"id": booth.id, "start": 0, "end": 7}], "exclude": [sofa.id]}
    create_admin_client(project).post(f"/admin/proposals/{seats.id}/approve", json=approval)

    [exported] = map(json.loads, run_cli("data", "export", "--format", "jsonl").stdout.splitlines())
    assert exported["text"] == booth.text
    assert exported["slots"] == [{"start": 0, "end": 7, "type": "Seating"}]


@pytest.mark.parametrize(
    "approval",
    [
        pytest.param({"name": ""}, id="empty name"),
        pytest.param({"name": "seat", "exlude": [1]}, id="misspelled field"),
        pytest.param({"name": "seat", "exclude": [99]}, id="unknown example"),
        pytest.param({"name": "seat", "exclude": [1, 2, 3, 4]}, id="all excluded"),
        pytest.param(
            {"name": "seat", "examples": [{"id": 1, "start": 2, "end": 99}]}, id="span outside text"
        ),
    ],
)
def test_approve_with_invalid_request_changes_nothing(project, client, approval):
    [seats] = create_proposals(project, SEAT_UTTERANCES)
    proposals_before = list_items(client, "proposals")
    assert client.post(f"/admin/proposals/{seats.id}/approve", json=approval).status_code == 422
    assert list_items(client, "proposals") == proposals_before


def test_proposal_after_another_discovery_keeps_id_and_examples(project):
    [original] = create_proposals(project, SEAT_UTTERANCES)
    _, updated = create_proposals(project, FILLER_UTTERANCES, [*SEAT_UTTERANCES, "a [bench](seat) please"])
    assert (updated.id, updated.span_count, updated.examples[:4]) == (original.id, 5, original.examples)


def test_merge_after_another_discovery_persists_and_can_be_undone(project, client):
    seats, fillers = create_proposals(project, SEAT_UTTERANCES, FILLER_UTTERANCES)
    client.post(f"/admin/proposals/{fillers.id}/merge", json={"into": seats.id})
    create_proposals(project, SEAT_UTTERANCES, FILLER_UTTERANCES)
    assert list_proposal_sizes(client) == [(seats.id, 7)]

    client.post(f"/admin/proposals/{fillers.id}/undo")
    assert list_proposal_sizes(client) == [(seats.id, 4), (fillers.id, 3)]


def test_undo_of_chained_merges_restores_spans_of_every_proposal(project, client):
    first, second, third = create_proposals(
        project, SEAT_UTTERANCES, FILLER_UTTERANCES, ["a [vegan](diet) meal"]
    )
    for source, target in ((first, second), (second, third)):
        client.post(f"/admin/proposals/{source.id}/merge", json={"into": target.id})
    for source in (second, first):
        client.post(f"/admin/proposals/{source.id}/undo").raise_for_status()
    assert list_proposal_sizes(client) == [(first.id, 4), (second.id, 3), (third.id, 1)]


def test_split_with_shown_examples_also_moves_hidden_spans_of_same_value(project, client):
    utterances = [f"table {index} [{value}](seat)" for index in range(8) for value in ("sofa", "vegan")]
    [mixed] = create_proposals(project, utterances)
    vegan_ids = [example.id for example in mixed.examples if example.text.endswith("vegan")]
    client.post(f"/admin/proposals/{mixed.id}/split", json={"examples": vegan_ids})

    remaining, moved = list_items(client, "proposals")
    assert (remaining["values"], len(remaining["examples"])) == ([{"text": "sofa", "count": 8}], 8)
    assert (moved["values"], len(moved["examples"])) == ([{"text": "vegan", "count": 8}], 8)


def test_example_after_creation_is_listed_until_deleted(client):
    slot = {"start": 2, "end": 7, "type": "seat", "role": "preferred", "group": None}
    example = {"text": "a stool", "intent": "book_table", "slots": [slot]}
    assert client.post("/admin/examples", json={"examples": [example]}).json()["kind"] == "retrain"
    [stored_example] = list_items(client, "examples")
    example_id = stored_example.pop("id")
    assert stored_example == example | {"utterance_id": None, "intent_only": False}

    client.delete(f"/admin/examples/{example_id}").raise_for_status()
    assert list_items(client, "examples") == []


def test_create_examples_with_overlapping_slots_stores_nothing(client):
    slots = [{"start": 2, "end": 11, "type": "seat"}, {"start": 6, "end": 11, "type": "furniture"}]
    examples = [{"text": "hello"}, {"text": "a bar stool", "slots": slots}]
    response = client.post("/admin/examples", json={"examples": examples})
    assert (response.status_code, response.json()["code"]) == (422, "invalid_data")
    assert "Example 2" in response.json()["message"]
    assert list_items(client, "examples") == []


def test_slot_type_when_renamed_and_retired_reopens_proposal_and_audits_every_step(project, client):
    [seats] = create_proposals(project, SEAT_UTTERANCES)
    client.post(
        f"/admin/proposals/{seats.id}/approve", json={"name": "seat/kind"}, headers={"X-Request-ID": "r-1"}
    )
    example = {"text": "a stool", "slots": [{"start": 2, "end": 7, "type": "seat/kind"}]}
    client.post("/admin/examples", json={"examples": [example]})

    client.post("/admin/types/seat/kind/rename", json={"name": "seating"})
    [slot_type] = list_items(client, "types")
    assert (slot_type["name"], slot_type["approved"], slot_type["live"]) == ("seating", True, False)

    client.post("/admin/types/seating/retire")
    assert list_items(client, "types") == []
    assert list_proposal_sizes(client) == [(seats.id, 4)]

    audit_entries = list_items(client, "audit")
    assert [entry["action"] for entry in audit_entries] == ["retire", "rename", "teach", "approve"]
    assert audit_entries[-1]["request_id"] == "r-1"


def test_erase_conversation_with_slash_and_space_in_id_deletes_utterances(project, client):
    log_utterances(project, "mine", conversation_id="team/c 17")
    assert client.delete("/admin/conversations/team/c 17").json() == {"erased_utterances": 1}
    assert load_stored_texts(project) == []


def test_erase_conversation_removes_text_from_proposals_and_database_files(
    home, open_project, create_admin_client
):
    project = open_project()
    log_utterances(project, "a zanzibar please", conversation_id="c-1")
    create_proposals(project, [*SEAT_UTTERANCES, "a [zanzibar](seat) please"])
    client = create_admin_client(project)
    assert "zanzibar" in client.get("/admin/proposals").text

    client.delete("/admin/conversations/c-1")
    assert "zanzibar" not in client.get("/admin/proposals").text
    assert not any(b"zanzibar" in path.read_bytes() for path in home.glob("slotscout.db*"))
