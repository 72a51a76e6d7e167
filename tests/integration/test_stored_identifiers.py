"""Identifiers and sensitive slots never reach storage, and a migration replaces those that already have."""

from datetime import UTC, datetime

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine, insert, make_url

from slotscout.data.conversations import Turn
from slotscout.errors import UnavailableError
from slotscout.services.erasure import erase_conversation
from slotscout.services.ingestion import ingest_turns
from slotscout.text.hashing import hash_text
from slotscout.text.words import normalize_text
from slotscout_training.demo.restaurant import generate_training_examples
from tests.support.factories import load_stored_texts
from tests.support.stored_data import load_all_rows, read_stored_bytes

EMPTY_SCORES = {
    "examples": 0,
    **dict.fromkeys(("intent_accuracy", "slot_f1", "false_alarm_rate")),
    "f1_by_type": {},
    "recall_by_approved_type": {},
}
ACCOUNT_NUMBER = "83920174655"
ACCOUNT_TEXT = f"account {ACCOUNT_NUMBER} please"


def test_parse_with_identifiers_stores_parses_without_originals_or_their_hashes(
    tiny_home, open_project, create_admin_client
):
    project = open_project()
    client = create_admin_client(project)
    client.post("/parse", json={"text": ACCOUNT_TEXT}).raise_for_status()
    client.post("/parse", json={"text": "zorblatt", "requested_slots": ["password"]}).raise_for_status()
    client.delete("/admin/conversations/other")  # flushes the log

    content = read_stored_bytes(project)
    for original in (ACCOUNT_NUMBER, "zorblatt", hash_text(ACCOUNT_TEXT), hash_text("zorblatt")):
        assert original.encode() not in content
    rows = load_all_rows(project)["utterances"]
    assert [(len(row.text), row.model_version) for row in rows] == [(len(ACCOUNT_TEXT), 1), (8, 1)]


@pytest.mark.parametrize("source", ["parse", "ingest", "admin"])
def test_sensitive_slot_type_is_replaced_in_text_from_any_source(
    source, tiny_home, open_project, create_admin_client
):
    example, slot = next(
        (example, slot)
        for example in generate_training_examples()
        for slot in example.slots
        if slot.get_text(example.text) == "islington"
    )
    project = open_project(sensitive_slot_types={"branch"})
    client = create_admin_client(project)
    if source == "parse":
        client.post("/parse", json={"text": example.text}).raise_for_status()
        client.delete("/admin/conversations/other")  # flushes the log
    elif source == "ingest":
        ingest_turns(project, lambda: [Turn(text=example.text)])
    else:
        labels = {
            "intent": example.intent,
            "slots": [{"start": slot.start, "end": slot.end, "type": "branch"}],
        }
        client.post(
            "/admin/examples", json={"examples": [{"text": example.text, **labels}]}
        ).raise_for_status()

    admin_texts = [item["text"] for item in client.get("/admin/examples").json()["items"]]
    [stored_text] = load_stored_texts(project) + admin_texts
    assert stored_text.replace(slot.get_text(stored_text), "islington") == example.text != stored_text


def test_ingest_turns_with_sensitive_types_and_no_model_stores_nothing(open_project):
    project = open_project(sensitive_slot_types={"person"})
    with pytest.raises(UnavailableError, match="slotscout train"):
        ingest_turns(project, lambda: [Turn(text="pay Zofia")])
    assert load_stored_texts(project) == []


def create_revision_2_database(project, rows_by_table):
    url = project.settings.database_url
    engine = create_engine(
        make_url(url.get_secret_value()).set(drivername="postgresql+psycopg")
        if url
        else f"sqlite:///{project.settings.home}/slotscout.db"
    )
    with engine.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", "slotscout_migrations:")
        command.upgrade(config, "2")
        metadata = MetaData()
        metadata.reflect(connection)
        for table_name, rows in rows_by_table.items():
            for row in rows:
                connection.execute(insert(metadata.tables[table_name]).values(row))
        connection.exec_driver_sql("DELETE FROM utterances WHERE count = 0")  # stays in SQLite's free space
    engine.dispose()


def build_revision_2_rows():
    now = datetime.now(UTC).replace(tzinfo=None)

    def build_utterance(text, count, requested_slots=()):
        times = {"first_seen": now, "last_seen": now}
        labels = {"slots": [], "requested_slots": list(requested_slots)}
        return {"digest": hash_text(text), "text": text, "count": count, **times, **labels}

    example = {"held_back": False, "text": ACCOUNT_TEXT, "slots": [], "doubtful": [], "requested_slots": []}
    span = {"proposal_id": 1, "utterance_id": 1, "shown": True, "held_back": False, "day": 1}
    proposal = {"status": "open", "usefulness": 1, "updated_at": now, "shaped": False}
    return {
        "utterances": [
            build_utterance(ACCOUNT_TEXT, 5),
            build_utterance("zorblatt", 1, ["password"]),
            build_utterance("pay $250 on 2027-01-06", 1, ["x" * 200, "y" * 200]),
            build_utterance(f"deleted {ACCOUNT_NUMBER} {'z' * 9_000} {ACCOUNT_NUMBER}", 0),
        ],
        "conversations": [{"digest": hash_text(name), "utterance_id": 1} for name in ("c-1", "c-2")],
        "model_versions": [
            {"active": True, "created_at": now, "gated": False, "bundle": "b", "scores": EMPTY_SCORES}
            | {name: [] for name in ("slot_types", "added_types", "refusals")}
        ],
        "file_set": [{"rules": {}, "slot_types": []}],
        "audit": [{"at": now, "action": "teach", "subject": "an example", "teaches": True}],
        "examples": [
            example | {"source": "model", "utterance_id": 1},
            example | {"source": "admin", "decision_id": 1},
            example | {"source": "file", "text": "account 11223344"},
        ],
        "proposals": [proposal | {"suggested_name": f"like_{ACCOUNT_NUMBER}"}],
        "proposal_spans": [
            span | {"start": 8, "end": 19, "value": ACCOUNT_NUMBER, "cue": "account"},
            span | {"start": 20, "end": 26, "value": "please", "cue": ACCOUNT_NUMBER},
        ],
        "encodings": [
            {"utterance_id": 1, "start": 0, "end": 0, "graph": "g", "content": ACCOUNT_TEXT.encode()}
        ],
    }


def test_migration_with_stored_identifiers_leaves_no_original_and_keeps_structure(project):
    create_revision_2_database(project, build_revision_2_rows())

    account_text, password, payment_text = load_stored_texts(project)

    content = read_stored_bytes(project)
    for original in (ACCOUNT_NUMBER, "zorblatt", hash_text(ACCOUNT_TEXT), hash_text("zorblatt")):
        assert original.encode() not in content
    assert (len(account_text), len(password), payment_text) == (
        len(ACCOUNT_TEXT),
        8,
        "pay $250 on 2027-01-06",
    )
    rows = load_all_rows(project)
    surrogate = normalize_text(account_text[8:19])
    assert [(row.value, row.cue) for row in rows["proposal_spans"]] == [
        (surrogate, "account"),
        ("please", surrogate),
    ]
    assert {row.source: row.text for row in rows["examples"]} == {
        "model": account_text,
        "admin": account_text,
        "file": "account 11223344",
    }
    assert rows["utterances"][2].requested_slots == ["x" * 200]
    assert [erase_conversation(project, name) for name in ("c-1", "c-2")] == [0, 1]
