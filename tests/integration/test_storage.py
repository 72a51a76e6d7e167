"""Migrations, stored traffic, retention and the replacement of proposals, on both databases."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import select, update

from slotscout.domain.examples import Example
from slotscout.domain.traffic import LogEntry
from slotscout.errors import UnavailableError
from slotscout.services import review
from slotscout.services.erasure import erase_conversation
from slotscout.services.ingestion import store_log_entries
from slotscout.services.retention import delete_expired_data
from slotscout.storage import examples, tables, traffic
from slotscout_migrations import HEAD_REVISION
from tests.support.factories import create_proposals, load_stored_texts, log_utterances
from tests.support.model_versions import register_stub_version

SEATS = [f"a table with a [{seat}](seat)" for seat in ("sofa", "booth", "stool")]
DIETS = [f"something [{diet}](diet)" for diet in ("vegan", "halal")]


def store_pseudo_labeled_example(project, text):
    with project.database.read_transaction() as connection:
        [utterance_id] = (
            utterance.id for utterance in traffic.load_utterances(connection) if utterance.text == text
        )
    register_stub_version(project, pseudo_labeled_examples={utterance_id: Example(text)})


def test_migrations_on_empty_database_create_declared_schema(project):
    with project.database.read_transaction() as connection:
        assert compare_metadata(MigrationContext.configure(connection), tables.metadata) == []


def test_migrations_on_empty_database_end_at_head_revision(project):
    with project.database.read_transaction() as connection:
        assert MigrationContext.configure(connection).get_current_revision() == HEAD_REVISION


def test_migrations_with_concurrent_starts_run_once(project, open_project):
    texts = [f"from replica {index}" for index in range(4)]

    def start_replica(text):
        log_utterances(open_project(database_url=project.settings.database_url), text)

    with ThreadPoolExecutor(len(texts)) as executor:
        list(executor.map(start_replica, texts))

    assert sorted(load_stored_texts(project)) == texts


def test_database_with_newer_revision_raises_unavailable(open_project):
    with open_project().database.write_transaction() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")

    with pytest.raises(UnavailableError, match="newer slotscout"):
        open_project().get_active_model()


def test_store_log_entries_with_repeated_text_stores_one_row_with_count(project):
    sql_text = "'; DROP TABLE utterances; --"
    log_utterances(project, "hello", sql_text, "hello")
    log_utterances(project, "hello", "nul\0byte")

    with project.database.read_transaction() as connection:
        rows = connection.execute(
            select(tables.traffic.utterances.c.text, tables.traffic.utterances.c.occurrence_count)
        ).all()

    assert dict(rows) == {"hello": 3, sql_text: 1, "nul byte": 1}


def test_delete_expired_data_deletes_old_and_excess_utterances_but_not_examples(project):
    log_utterances(project, "labeled", "old")
    store_pseudo_labeled_example(project, "labeled")
    with project.database.write_transaction() as connection:
        connection.execute(
            update(tables.traffic.utterances).values(last_seen=datetime.now(UTC) - timedelta(days=31))
        )
    log_utterances(project, "one", "two", "three")

    delete_expired_data(project)
    assert load_stored_texts(project) == ["labeled", "one", "two", "three"]

    delete_expired_data(replace(project, settings=project.settings.model_copy(update={"max_utterances": 2})))
    assert load_stored_texts(project) == ["labeled", "two", "three"]


def test_erase_conversation_deletes_examples_and_rejects_queued_entries(project):
    queued_entry = LogEntry("queued", datetime.now(UTC), "c-1")
    log_utterances(project, "erased", conversation_id="c-1")
    log_utterances(project, "unrelated", conversation_id="c-2")
    store_pseudo_labeled_example(project, "erased")

    assert erase_conversation(project, "c-1") == 1
    store_log_entries(project, [queued_entry])

    assert load_stored_texts(project) == ["unrelated"]
    with project.database.read_transaction() as connection:
        assert examples.load_pseudo_labeled_examples(connection) == {}


def test_replace_open_proposals_with_continued_proposal_keeps_ids_and_supersedes_others(project):
    old_seats, old_diets = create_proposals(project, SEATS[:2], DIETS)

    [seats] = create_proposals(project, SEATS)

    assert (seats.id, seats.span_count) == (old_seats.id, 3)
    assert seats.examples[:2] == old_seats.examples
    # A superseded proposal can still be decided.
    assert review.approve_proposal(project, old_diets.id, "diet").job.kind == "retrain"


def test_replace_open_proposals_with_edited_proposal_leaves_it_unchanged(project):
    seats, diets = create_proposals(project, SEATS[:2], DIETS)
    review.merge_proposals(project, diets.id, seats.id)

    merged_proposal, new_proposal = create_proposals(project, SEATS)

    assert (merged_proposal.id, merged_proposal.span_count) == (seats.id, 4)
    assert [span.get_text(span.text) for span in new_proposal.examples] == ["stool"]
