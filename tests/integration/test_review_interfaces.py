"""Intent proposals, revisions and paged examples, through the admin API and the command line."""

import json

import pytest

from slotscout.services import review, review_undo
from slotscout.services.examples import add_admin_examples
from tests.support.factories import create_proposals, log_utterances, parse_example
from tests.support.intent_proposals import create_intent_proposals, generate_texts

CARDS = generate_texts("block card", 12)
JOKES = generate_texts("tell joke", 4)
SEATS = [f"{text} [sofa](seat)" for text in generate_texts("table", 12)]
FILLERS = ["[erm](filler) a table", "[uhm](filler) a table"]
URL = "/admin/intent-proposals"


@pytest.fixture
def sqlite_project(open_project):
    return open_project()


@pytest.fixture
def client(sqlite_project, create_admin_client):
    return create_admin_client(sqlite_project)


def list_items(client, url, **parameters):
    return client.get(url, params=parameters).raise_for_status().json()["items"]


def get_error(response):
    return response.status_code, response.json()["code"]


def test_intent_routes_list_approve_reject_and_undo(sqlite_project, client):
    log_utterances(sqlite_project, CARDS[0], CARDS[0])
    create_intent_proposals(sqlite_project, {"block_card": CARDS, "tell_joke": JOKES})
    cards, jokes = list_items(client, URL)
    assert (cards["suggested_name"], cards["status"], cards["size"], cards["volume"]) == (
        "block_card",
        "open",
        12,
        13,
    )
    assert cards["examples"][0] == {"id": 1, "text": CARDS[0], "count": 2}

    approval = {"name": "faq/cards", "exclude": [1], "revision": cards["revision"]}
    assert client.post(f"{URL}/{cards['id']}/approve", json=approval).json()["job"]["kind"] == "retrain"
    assert client.post(f"{URL}/{jokes['id']}/reject").json()["status"] == "rejected"

    assert list_items(client, URL) == []
    assert list_items(client, URL, status="approved") == [
        cards | {"status": "approved", "approved_intent": "faq/cards"}
    ]
    assert list_items(client, "/admin/intents") == [
        {
            "name": "faq/cards",
            "approved": True,
            "live": False,
            "withdrawn": False,
            "domain_lines": 'intents:\n  - "faq"\n',
        }
    ]
    assert get_error(client.post(f"{URL}/{cards['id']}/reject")) == (409, "already_decided")

    client.post(f"{URL}/{cards['id']}/undo", json={"revision": cards["revision"]}).raise_for_status()
    assert list_items(client, URL) == [cards | {"revision": 2}]
    assert list_items(client, "/admin/intents") == []
    assert get_error(client.post(f"{URL}/{cards['id']}/undo")) == (409, "not_decided")
    assert [(entry["action"], entry["subject"]) for entry in list_items(client, "/admin/audit")] == [
        ("undo", "intent proposal 1"),
        ("reject", "intent proposal 2"),
        ("approve", "intent proposal 1 as faq/cards"),
    ]


def test_approve_intent_with_invalid_request_names_cause_and_changes_nothing(sqlite_project, client):
    add_admin_examples(sqlite_project, [parse_example("hello", "greet")])
    [jokes] = create_intent_proposals(sqlite_project, {"tell_joke": JOKES})
    [seats] = create_proposals(sqlite_project, SEATS)
    listed_proposals = list_items(client, URL)

    def approve(**body):
        return get_error(client.post(f"{URL}/{jokes.id}/approve", json={"name": "joke"} | body))

    assert approve(name="nlu_fallback") == (422, "reserved_name")
    assert approve(name="Greet") == (422, "similar_name")
    assert approve(name=' "x"')[0] == approve(exlude=[1])[0] == 422
    assert approve(exclude=[2**70]) == (422, "unknown_example")
    assert approve(exclude=[1, 2, 3, 4]) == (422, "nothing_approved")
    assert approve(revision=2) == (409, "stale_proposal")
    assert get_error(client.post(f"{URL}/{seats.id}/reject")) == (404, "unknown_proposal")
    assert get_error(client.post(f"/admin/proposals/{seats.id}/merge", json={"into": jokes.id}))[0] == 404
    assert list_items(client, URL) == listed_proposals
    client.post(f"{URL}/{jokes.id}/approve", json={"name": "greet"}).raise_for_status()


def test_list_intents_with_model_marks_its_intents_live(tiny_home, client):
    intents = {
        item["name"]: (item["approved"], item["live"]) for item in list_items(client, "/admin/intents")
    }
    assert intents["book_table"] == (False, True)


def test_slot_decisions_after_change_return_stale_proposal(project, create_admin_client):
    client = create_admin_client(project)
    seats, fillers = create_proposals(project, SEATS[:11], FILLERS)
    url = f"/admin/proposals/{seats.id}"
    all_examples = list_items(client, f"{url}/examples")
    assert create_proposals(project, SEATS[:11], FILLERS) == [seats, fillers]
    assert list_items(client, f"{url}/examples") == all_examples

    create_proposals(project, SEATS, FILLERS)  # adds a span that is not shown

    bodies = {
        "approve": {"name": "seat"},
        "reject": {},
        "merge": {"into": fillers.id},
        "split": {"examples": [1]},
    }
    for decision, body in bodies.items():
        response = client.post(f"{url}/{decision}", json=body | {"revision": seats.revision})
        assert get_error(response) == (409, "stale_proposal")
    review.merge_proposals(project, fillers.id, seats.id)
    review_undo.undo_decision(project, "slot", fillers.id, fillers.revision)
    assert [item["revision"] for item in list_items(client, "/admin/proposals")] == [4, 2]
    client.post(f"{url}/reject", json={"revision": 4}).raise_for_status()
    assert get_error(client.post(f"{url}/undo", json={"revision": 3})) == (409, "stale_proposal")


def test_examples_routes_page_through_all_members(project, create_admin_client):
    client = create_admin_client(project)
    texts = generate_texts("sofa", 205)
    [slot_proposal] = create_proposals(project, [text.replace("sofa", "[sofa](seat)") for text in texts])
    [intent_proposal] = create_intent_proposals(project, {"sofa": texts})

    for url in (f"/admin/proposals/{slot_proposal.id}/examples", f"{URL}/{intent_proposal.id}/examples"):
        first_page = list_items(client, url, before="")
        second_page = list_items(client, url, before=first_page[-1]["id"])
        assert len(first_page) == 200
        assert [example["text"] for example in first_page + second_page] == texts[::-1]
    assert client.get(f"{URL}/99/examples").status_code == 404


def test_proposals_command_lists_and_decides_both_kinds(sqlite_project, client, run_cli):
    create_proposals(sqlite_project, SEATS)
    cards, jokes = create_intent_proposals(
        sqlite_project, {"block_card": CARDS, "tell_joke": ["\x1bc joke", *JOKES]}
    )
    output = run_cli("proposals").stdout
    assert "Proposal 1: seat" in output
    assert "Intent proposal 2: block_card (12 utterances" in output
    assert "\x1b" not in output
    assert json.loads(run_cli("proposals", "--kind", "intent", "--json").stdout) == client.get(URL).json()
    assert (
        "only to slot proposals"
        in run_cli("proposals", "merge", cards.id, jokes.id, expected_exit_code=2).stderr
    )

    run_cli("proposals", "reject", cards.id)
    run_cli("proposals", "undo", cards.id)
    run_cli("proposals", "approve", cards.id, "lost", "--exclude", cards.examples[0].utterance_id)

    records = map(json.loads, run_cli("data", "export").stdout.splitlines())
    assert [(record["text"], record["intent"]) for record in records] == [
        (text, "lost") for text in CARDS[1:10]
    ]


def test_decision_command_after_change_since_listing_fails_until_listed_again(sqlite_project, run_cli):
    seats, fillers = create_proposals(sqlite_project, SEATS[:11], FILLERS)
    run_cli("proposals")
    create_proposals(sqlite_project, SEATS, FILLERS)
    run_cli("proposals", "merge", fillers.id, seats.id)
    assert "has changed since" in run_cli("proposals", "reject", seats.id, expected_exit_code=1).stderr

    run_cli("proposals")
    run_cli("proposals", "undo", fillers.id)  # the command's own changes do not make the listing stale
    run_cli("proposals", "split", seats.id, seats.examples[0].id)
    run_cli("proposals", "reject", seats.id, "--revision", 1, expected_exit_code=1)
    run_cli("proposals", "reject", seats.id)
