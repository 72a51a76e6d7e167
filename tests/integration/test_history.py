"""The history, and that the undo of each action restores the state before it."""

import pytest
import sqlalchemy as sa

from slotscout.services.erasure import erase_conversation
from slotscout.services.jobs import claim_job
from slotscout.services.proposals import apply_plan, is_plan_current, plan_proposals
from slotscout.services.retention import delete_expired_data
from slotscout.storage import audit
from slotscout.storage.tables.review import proposals
from tests.integration.test_review_decisions import create_released_decisions
from tests.support.admin_api import get_json, list_items, send_action, undo_action
from tests.support.factories import create_drafts, create_proposals, log_utterances
from tests.support.intent_proposals import create_intent_proposals, generate_texts
from tests.support.model_versions import register_stub_version

SEATS = [f"{text} [{value}](seat)" for text in generate_texts("table", 7) for value in ("sofa", "vegan")]
FILLERS = ["[erm](filler) a table", "[uhm](filler) a table"]
STOOL = {"text": "a stool", "intent": "book", "slots": [{"start": 2, "end": 7, "type": "chair"}]}


@pytest.fixture
def sqlite_project(open_project):
    return open_project()


@pytest.fixture
def client(sqlite_project, create_admin_client):
    """An admin client of a project with the slot proposals 1 and 2."""
    create_proposals(sqlite_project, SEATS, FILLERS)
    return create_admin_client(sqlite_project)


def load_state(project, client):
    """Return everything that an undo restores."""
    with project.database.read_transaction() as connection:
        edited_ids = connection.scalars(sa.select(proposals.c.id).where(proposals.c.is_manually_edited)).all()
    items = [list_items(client, path) for path in ("proposals", "intent-proposals", "examples", "types")]
    return edited_ids, [[item | {"revision": None} for item in path_items] for path_items in items]


def test_undo_of_every_action_restores_state_and_cancels_its_retrain(project, create_admin_client):
    client = create_admin_client(project)
    create_proposals(project, SEATS, FILLERS)
    create_intent_proposals(project, {"joke": generate_texts("joke", 3)})
    send_action(client, "examples", {"examples": [STOOL]})
    [example] = list_items(client, "examples")
    client.post("/admin/jobs", json={"kind": "retrain"})
    with project.database.write_transaction() as connection:
        claim_job(connection, lease_s=100)
        learned_decision_id = audit.get_last_decision_id(connection)
    state_before = load_state(project, client)
    actions = {
        "Approved the slot proposal seat as sofa.": ("proposals/1/approve", {"name": "sofa", "exclude": [1]}),
        "Rejected the slot proposal seat.": ("proposals/1/reject",),
        "Merged the slot proposal filler into seat.": ("proposals/2/merge", {"into": 1}),
        "Split 7 examples off the slot proposal seat.": ("proposals/1/split", {"values": ["vegan"]}),
        "Approved the intent proposal joke as pun.": ("intent-proposals/3/approve", {"name": "pun"}),
        "Renamed the slot type chair to stool.": ("types/chair/rename", {"name": "stool"}),
        "Retired the slot type chair.": ("types/chair/retire",),
        "Added 1 example.": ("examples", {"examples": [STOOL | {"intent": "buy"}]}),
        "Edited an example.": (f"examples/{example['id']}", STOOL | {"slots": []}, "PUT"),
        "Deleted an example.": (f"examples/{example['id']}", None, "DELETE"),
        "Labeled 1 utterance as book.": ("utterances/labels", {"labels": [{"id": 1, "intent": "book"}]}),
    }

    for summary, request in actions.items():
        entry_id = send_action(client, *request)
        assert load_state(project, client) != state_before, summary
        assert undo_action(client, entry_id)["history_entry"]["summary"] == summary
        assert undo_action(client, entry_id)["code"] == "already_undone"
        assert load_state(project, client) == state_before, summary
        assert "queued" not in [job["status"] for job in list_items(client, "jobs")], summary

    with project.database.read_transaction() as connection:
        assert not audit.has_revoked_decision(connection, learned_decision_id)
    newest, *others = list_items(client, "history", limit=3)
    assert [entry["undone"] for entry in list_items(client, "history")] == [True] * len(actions) + [False]
    assert list_items(client, "history", before=newest["id"], limit=2) == others


def test_undo_keeps_retrain_that_another_decision_or_a_trained_model_needs(sqlite_project, client):
    approval_id = send_action(client, "proposals/1/approve", {"name": "seat"})
    rejection_id = send_action(client, "proposals/2/reject")
    assert undo_action(client, approval_id)["job"]["status"] == "queued"

    register_stub_version(sqlite_project)

    assert undo_action(client, rejection_id)["job"]["status"] == "queued"


def test_undo_of_approval_returns_excluded_examples_and_values(client):
    approval = {"name": "seat", "exclude": [1], "exclude_values": ["vegan"]}
    response = undo_action(client, send_action(client, "proposals/1/approve", approval))
    assert (response["exclude"], response["exclude_values"]) == ([1], ["vegan"])

    response = client.post("/admin/proposals/1/approve", json=approval | {"exclude_values": ["vgean"]})
    assert response.json()["code"] == "unknown_value"


def test_undo_with_later_dependent_action_conflicts_until_that_is_undone(sqlite_project, client):
    state_before = load_state(sqlite_project, client)
    entry_ids = [
        send_action(client, "proposals/2/merge", {"into": 1}),
        send_action(client, "proposals/1/split", {"values": ["erm", "uhm"]}),
        send_action(client, "proposals/3/approve", {"name": "filler"}),
        send_action(client, "types/filler/retire"),
    ]

    for index in reversed(range(1, len(entry_ids))):
        assert undo_action(client, entry_ids[index - 1])["code"] in ("changed_again", "already_decided")
        assert undo_action(client, entry_ids[index])["history_entry"]["undone"]
    undo_action(client, entry_ids[0])

    assert load_state(sqlite_project, client) == state_before


def test_undo_of_approval_after_erasure_of_its_examples_shows_other_spans(
    sqlite_project, create_admin_client
):
    client = create_admin_client(sqlite_project)
    log_utterances(
        sqlite_project,
        *(text.replace("[", "").replace("](seat)", "") for text in SEATS[:10]),
        conversation_id="c",
    )
    create_proposals(sqlite_project, SEATS)
    entry_id = send_action(client, "proposals/1/approve", {"name": "seat"})
    erase_conversation(sqlite_project, "c")

    undo_action(client, entry_id)

    assert len(get_json(client, "proposals/1")["examples"]) == 4


def test_example_with_same_text_replaces_earlier_one_and_undoes_in_order(client):
    first_id = send_action(client, "examples", {"examples": [STOOL]})
    response = client.post(
        "/admin/examples", json={"examples": [STOOL | {"text": "A Stool", "intent": "Book"}]}
    ).json()
    [example] = list_items(client, "examples", query="CHAIR")
    assert example["intent"] == "Book"
    assert ["letter case" in response["warnings"][0], "replaced" in response["warnings"][1]] == [True, True]
    assert undo_action(client, first_id)["code"] == "changed_again"

    deletion_id = send_action(client, f"examples/{example['id']}", method="DELETE")
    send_action(client, "examples", {"examples": [STOOL]})

    assert undo_action(client, deletion_id)["code"] == "changed_again"
    assert list_items(client, "examples", query="null") == []


def test_deleted_example_after_retention_is_gone_for_good(client, open_project):
    send_action(client, "examples", {"examples": [STOOL]})
    deletion_id = send_action(client, f"examples/{list_items(client, 'examples')[0]['id']}", method="DELETE")

    delete_expired_data(open_project(retention_days=1e-9))

    assert undo_action(client, deletion_id)["code"] == "examples_expired"
    assert [entry["example_text"] for entry in list_items(client, "history")] == [None, None]


def test_migration_adds_earlier_decisions_to_history(open_project, create_admin_client, tmp_path):
    url = f"sqlite:///{tmp_path}/released.db"
    engine = sa.create_engine(url)
    with engine.begin() as connection:
        create_released_decisions(connection)
        connection.exec_driver_sql(
            "INSERT INTO audit (id, at, action, subject, teaches) VALUES (3, '2999-01-01 00:00:00', 'teach', '', 1)"
        )
        connection.exec_driver_sql(
            "INSERT INTO examples (source, held_back, text, slots, doubtful, requested_slots, decision_id) "
            "VALUES ('admin', 0, 'A stool', '[]', '[]', '[]', 3)"
        )
    engine.dispose()
    client = create_admin_client(open_project(database_url=url))

    entries = list_items(client, "history")

    assert [entry["action"] for entry in entries] == ["add_examples", "reject", "approve"]
    undo_action(client, send_action(client, "examples", {"examples": [STOOL]}))
    for entry in entries:
        assert undo_action(client, entry["id"])["history_entry"]["undone"]
    assert (len(list_items(client, "proposals")), list_items(client, "examples")) == (2, [])


def test_plan_writes_only_changed_spans_and_expires_with_any_decision(project, create_admin_client):
    client = create_admin_client(project)
    create_proposals(project, SEATS[:13], FILLERS)
    spans_before = list_items(client, "proposals/1/examples")
    drafts = create_drafts(project, [*SEATS[:11], *SEATS[12:]], FILLERS)

    with project.database.write_transaction() as connection:
        plan = plan_proposals(connection, drafts)
        assert is_plan_current(connection, plan)
        apply_plan(connection, plan)
        next_plan = plan_proposals(connection, drafts)

    seats, fillers = plan.updates
    assert (len(seats.added_hidden_mentions), len(seats.removed_ids), fillers.has_changes) == (1, 1, False)
    assert list_items(client, "proposals/1/examples")[1:] == [spans_before[0], *spans_before[2:]]
    send_action(client, "examples", {"examples": [STOOL]})
    with project.database.read_transaction() as connection:
        assert not is_plan_current(connection, next_plan)
