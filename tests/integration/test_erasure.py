"""Erasure of conversations: what goes, what stays, and what happens to requests and backups."""

import shutil
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

import pytest

from slotscout.domain.examples import Example
from slotscout.domain.traffic import LogEntry
from slotscout.errors import UnavailableError
from slotscout.pipeline.batching import DynamicBatcher
from slotscout.services import erasure, ingestion, review
from slotscout.services.backup import create_backup, restore_backup
from slotscout.services.erasure import erase_conversation
from slotscout.services.jobs import list_recent_jobs
from slotscout.storage import audit
from slotscout.storage.traffic import load_utterances
from tests.support.factories import create_proposals, load_stored_texts, log_utterances
from tests.support.model_versions import register_stub_version
from tests.support.stored_data import load_all_rows, read_stored_bytes

CONVERSATION_IDS = ["a", "a\n", "a\nb", "\r\n", "a/b/", "/a", "a//b", "100%", "a?b#c", " ", "\0", "é😀", ""]


def test_erase_conversation_keeps_text_of_other_conversations_and_without_id(project):
    log_utterances(project, "mine", "mine", "shared", "shared", "anonymous", conversation_id="c-1")
    log_utterances(project, "mine", "shared", conversation_id="c-1")
    log_utterances(project, "shared", conversation_id="c-2")
    log_utterances(project, "anonymous")

    assert erase_conversation(project, "c-1") == 1
    counts = {row.text: row._mapping["count"] for row in load_all_rows(project)["utterances"]}
    assert counts == {"shared": 1, "anonymous": 1}

    assert erase_conversation(project, "c-1") == 0
    assert erase_conversation(project, "c-2") == 1
    assert load_stored_texts(project) == ["anonymous"]


def test_erase_conversation_keeps_approved_example_with_other_occurrences(project):
    log_utterances(project, "a booth please", conversation_id="c-1")
    log_utterances(project, "a booth please", conversation_id="c-2")
    [proposal] = create_proposals(project, ["a [booth](seat) please"])
    review.approve_proposal(project, proposal.id, "seat")
    spans = load_all_rows(project)["proposal_spans"]

    erase_conversation(project, "c-1")

    assert load_all_rows(project)["proposal_spans"] == spans


def test_erase_route_with_any_id_erases_exactly_that_conversation(open_project, create_admin_client):
    project = open_project()
    client = create_admin_client(project)
    texts = [f"text {index}" for index in range(len(CONVERSATION_IDS))]
    for text, conversation_id in zip(texts, CONVERSATION_IDS, strict=True):
        log_utterances(project, text, conversation_id=conversation_id)

    for conversation_id in reversed(CONVERSATION_IDS):
        client.delete(f"/admin/conversations/{quote(conversation_id, safe='')}").raise_for_status()
        texts.pop()
        assert load_stored_texts(project) == texts

    log_utterances(project, "dots", conversation_id="..")
    response = client.delete("/admin/conversations", params={"conversation_id": ".."})
    assert response.json() == {"erased_utterances": 1}


def test_erase_conversation_on_other_replica_during_batch_prevents_storing_it(
    tiny_home, open_project, create_admin_client, monkeypatch
):
    project, other_replica = open_project(), open_project()
    client = create_admin_client(project)
    parse_texts = DynamicBatcher.parse_texts

    async def erase_and_parse(*arguments, **options):
        erase_conversation(other_replica, "c-1")
        return await parse_texts(*arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(DynamicBatcher, "parse_texts", erase_and_parse)
        client.post(
            "/parse/batch", json={"texts": ["one", "two"], "conversation_id": "c-1"}
        ).raise_for_status()
    client.post("/parse", json={"text": "later", "conversation_id": "c-1"}).raise_for_status()
    client.delete("/admin/conversations/other")  # flushes the log

    assert load_stored_texts(project) == ["later"]


def test_store_log_entries_on_replica_with_fast_clock_drops_erased_entry(project, monkeypatch):
    class FastClock:
        @staticmethod
        def now(timezone):
            return datetime.now(timezone) + timedelta(minutes=5)

    monkeypatch.setattr(ingestion, "datetime", FastClock)
    entry = LogEntry("queued", FastClock.now(UTC), "c-1")
    erase_conversation(project, "c-1")

    ingestion.store_log_entries(project, [entry])

    assert load_stored_texts(project) == []


def test_erase_conversation_with_open_reader_raises_until_reader_has_ended(open_project, monkeypatch):
    monkeypatch.setattr(erasure, "_WAL_TIMEOUT_S", 0)
    project = open_project()
    log_utterances(project, "zorblatt", conversation_id="c-1")

    with open_project().database.read_transaction() as connection:
        connection.exec_driver_sql("SELECT count(*) FROM utterances").all()
        with pytest.raises(UnavailableError, match="Repeat the erasure"):
            erase_conversation(project, "c-1")
    erase_conversation(project, "c-1")

    assert b"zorblatt" not in read_stored_bytes(project)


def test_erase_conversation_removes_stale_copies_from_sqlite_file(open_project):
    project = open_project()
    log_utterances(project, "zorblatt", conversation_id="c-1")
    with project.database.write_transaction() as connection:
        # Leaves a copy outside any row, as a page split can.
        connection.exec_driver_sql("PRAGMA secure_delete=OFF")
        connection.exec_driver_sql(f"CREATE TABLE stale AS SELECT text || '{'z' * 9_000}' FROM utterances")
        connection.exec_driver_sql("DROP TABLE stale")
    project.database.close()

    erase_conversation(project, "c-1")

    assert b"zorblatt" not in read_stored_bytes(project)


@pytest.fixture
def backup_before_erasure(open_project, tmp_path):
    """A backup with the conversations "erased" and "kept". The first was erased later; then the database was lost."""
    project = open_project()
    log_utterances(project, "zorblatt", conversation_id="erased")
    log_utterances(project, "hello", conversation_id="kept")
    create_backup(project, tmp_path / "backup")
    erase_conversation(project, "erased")
    project.database.close()
    (project.settings.home / "slotscout.db").unlink()
    return tmp_path / "backup"


def test_restore_backup_after_database_loss_repeats_erasure(backup_before_erasure, project):
    restore_backup(project, backup_before_erasure)

    assert load_stored_texts(project) == ["hello"]
    assert b"zorblatt" not in read_stored_bytes(project)


def test_apply_erasures_command_with_log_of_other_home_repeats_erasure(
    backup_before_erasure, home, tmp_path, open_project, run_cli
):
    old_home = shutil.move(home, tmp_path / "old-home")
    assert "apply-erasures" in run_cli("restore", backup_before_erasure).stdout

    assert "1 erasures, which deleted 1 utterances" in run_cli("apply-erasures", old_home).stdout

    assert load_stored_texts(open_project()) == ["hello"]
    assert "neither a directory" in run_cli("apply-erasures", tmp_path / "typo", expected_exit_code=1).stderr


def test_restore_backup_made_after_erasure_keeps_later_utterances_and_log(open_project, tmp_path):
    project = open_project(store_url=(tmp_path / "store").as_uri())
    erase_conversation(project, "c-1")
    log_utterances(project, "later", conversation_id="c-1")
    create_backup(project, tmp_path / "backup")
    restored_project = open_project(home=tmp_path / "restored")

    restore_backup(restored_project, tmp_path / "backup")

    assert load_stored_texts(restored_project) == ["later"]
    assert erasure.apply_erasures(restored_project) == (1, 0)


def test_erase_conversation_queues_rebuild_only_if_active_model_was_trained_on_it(project):
    def get_rebuild_state():
        with project.database.read_transaction() as connection:
            return audit.has_revoked_decision(connection, 0), [job.kind for job in list_recent_jobs(project)]

    log_utterances(project, "learned", conversation_id="c-1")
    log_utterances(project, "only stored", conversation_id="c-2")
    with project.database.read_transaction() as connection:
        learned, _ = load_utterances(connection)
    register_stub_version(project, pseudo_labeled_examples={learned.id: Example(learned.text)})

    erase_conversation(project, "c-2")
    assert get_rebuild_state() == (False, [])
    erase_conversation(project, "c-1")
    assert get_rebuild_state() == (True, ["retrain"])
