"""The `ingest` command with tables, and its undo."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import update

from slotscout.data.conversations import Turn
from slotscout.errors import ConflictError
from slotscout.services.backup import create_backup, restore_backup
from slotscout.services.erasure import erase_conversation, undo_ingestion
from slotscout.services.ingestion import ingest_turns
from slotscout.services.retention import delete_expired_data
from slotscout.storage import tables
from tests.support.factories import load_stored_texts, log_utterances
from tests.support.stored_data import load_all_rows, read_stored_bytes


def ingest(project, *turns):
    """Ingest `(text, conversation_id)` pairs, and return the ingestion's id."""
    ingestion_ids = []
    ingest_turns(
        project,
        lambda: [Turn(text=text, conversation_id=conversation_id) for text, conversation_id in turns],
        on_start=ingestion_ids.append,
    )
    return ingestion_ids[0]


def load_counts(project):
    return {row.text: row._mapping["count"] for row in load_all_rows(project)["utterances"]}


def test_ingest_with_table_stores_erasable_user_turns(run_cli, open_project, tmp_path):
    path = tmp_path / "chats.csv"
    path.write_text("Fall;role;Frage\n17;user;hello\n17;bot;Welcome\n18;user;goodbye\n")
    result = run_cli("ingest", path, "--text-column", "Frage", "--conversation-column", "Fall")
    assert "Skipped 1 turns: 1 not from the user." in result.output
    project = open_project()
    assert load_stored_texts(project) == ["hello", "goodbye"]
    erase_conversation(project, "17")
    assert load_stored_texts(project) == ["goodbye"]


def test_ingest_with_ambiguous_sender_in_last_row_stores_nothing(run_cli, open_project, tmp_path):
    path = tmp_path / "chats.csv"
    path.write_text("sender,text\nuser,hello\nMax,Welcome\n")
    assert "--bot-sender" in run_cli("ingest", path, expected_exit_code=1).output
    assert load_stored_texts(open_project()) == []


def test_ingest_command_prints_undo_command_that_erases_its_utterances(run_cli, open_project, tmp_path):
    path = tmp_path / "chats.txt"
    path.write_text("zorblatt\nhello\n")
    log_utterances(open_project(), "hello")
    assert "`slotscout ingest --undo 1`" in run_cli("ingest", path).stdout
    assert "The latest are: 1 (" in run_cli("ingest", "--undo", 2, expected_exit_code=1).stderr
    run_cli("ingest", path, "--undo", 1, expected_exit_code=2)
    run_cli("ingest", expected_exit_code=2)

    assert "erased the 1 utterances" in run_cli("ingest", "--undo", 1).stdout

    assert load_counts(open_project()) == {"hello": 1}
    assert b"zorblatt" not in read_stored_bytes(open_project())


def test_undo_ingestion_subtracts_only_its_own_occurrences_once(project):
    log_utterances(project, "live", conversation_id="c-1")
    ingest(project, ("twice", "c-2"))
    turns = [
        ("live", "c-1"),
        ("live", "c-3"),
        ("live", None),
        ("twice", "c-2"),
        ("own", "c-1"),
        ("own", None),
    ]
    ingestion_id = ingest(project, *turns, *turns)

    assert undo_ingestion(project, ingestion_id) == 1
    assert undo_ingestion(project, ingestion_id) == 0

    assert load_counts(project) == {"live": 1, "twice": 1}
    assert len(load_all_rows(project)["conversations"]) == 2
    assert erase_conversation(project, "c-1") == 1


@pytest.mark.parametrize("removal", ["erasure", "expiry"])
def test_undo_ingestion_after_removal_of_its_conversation_keeps_other_occurrences(project, removal):
    ingestion_id = ingest(project, ("hello", "c-1"))
    log_utterances(project, "hello")
    if removal == "erasure":
        erase_conversation(project, "c-1")
    else:
        with project.database.write_transaction() as connection:
            last_seen = datetime.now(UTC) - timedelta(days=31)
            connection.execute(update(tables.traffic.conversations).values(last_seen=last_seen))
        delete_expired_data(project)

    undo_ingestion(project, ingestion_id)

    assert load_counts(project) == {"hello": 1}


def test_ingest_turns_when_undone_meanwhile_stops(open_project):
    project = open_project()
    with pytest.raises(ConflictError, match="undone while it was running"):
        ingest_turns(
            project, lambda: [Turn(text="hello")], lambda ingestion_id: undo_ingestion(project, ingestion_id)
        )
    assert load_stored_texts(project) == []


def test_restore_backup_made_before_undo_repeats_it(project, open_project, tmp_path):
    source = open_project(database_url=f"sqlite:///{tmp_path / 'source.db'}")
    ingest(source, ("kept", "c-1"))
    ingestion_id = ingest(source, ("undone", "c-1"))
    create_backup(source, tmp_path / "backup")
    undo_ingestion(source, ingestion_id)

    restore_backup(project, tmp_path / "backup")

    assert load_stored_texts(project) == ["kept"]
