"""Stored data and the log queue stay in proportion to the input, and expire."""

from datetime import UTC, datetime, timedelta

from sqlalchemy import update

from slotscout.domain.parses import Intent, Parse
from slotscout.domain.traffic import LogEntry
from slotscout.services import review
from slotscout.services.erasure import erase_conversation
from slotscout.services.ingestion import store_log_entries
from slotscout.services.jobs import start_job
from slotscout.services.retention import delete_expired_data
from slotscout.services.traffic_log import TrafficLog
from slotscout.storage import audit, tables, traffic
from slotscout_training.jobs.prediction_cache import PredictionCache
from tests.support.factories import create_proposals, load_stored_texts, log_utterances
from tests.support.stored_data import load_all_rows

LONG_REQUESTED_SLOTS = tuple(f"{index}{'😀' * 190}" for index in range(50))


def set_times_back(project, *columns):
    with project.database.write_transaction() as connection:
        for column in columns:
            connection.execute(update(column.table).values({column: datetime.now(UTC) - timedelta(days=400)}))


def set_traffic_back(project):
    set_times_back(project, tables.traffic.utterances.c.last_seen, tables.traffic.conversations.c.last_seen)


def approve_span(project, markup):
    [proposal] = create_proposals(project, [markup])
    review.approve_proposal(project, proposal.id, "seat")


def test_store_log_entries_with_long_requested_slots_stores_first_names(project):
    store_log_entries(
        project, [LogEntry("a", datetime.now(UTC), requested_slots=("day", *LONG_REQUESTED_SLOTS))]
    )
    assert [row.requested_slots for row in load_all_rows(project)["utterances"]] == [["day"]]


def test_traffic_log_with_long_requested_slots_drops_entries_until_flushed(open_project):
    records = []
    traffic_log = TrafficLog(open_project(), lambda *record: records.append(record))
    parse = Parse(" ", 1, Intent("", 0), [], [], [])
    for _ in range(2_000):
        traffic_log.add_parses([parse], None, LONG_REQUESTED_SLOTS, 0, datetime.now(UTC))
    assert set(records) == {(1, False)}
    assert len(records) < 1_000

    traffic_log.flush()
    records.clear()
    traffic_log.add_parses([parse], None, LONG_REQUESTED_SLOTS, 0, datetime.now(UTC))
    assert records == []


def test_prediction_cache_with_long_text_stores_only_short_text(tiny_home, open_project):
    project = open_project()
    log_utterances(project, "a table", "a table for two " * 50)
    with project.database.read_transaction() as connection:
        utterances = traffic.load_utterances(connection)
    cache = PredictionCache(project.database, project.load_active_parser(), tagger=None)

    for _ in range(2):
        assert [len(prediction.word_offsets) for prediction in cache.predict_utterances(utterances)] == [
            2,
            200,
        ]

    assert [row.utterance_id for row in load_all_rows(project)["encodings"]] == [utterances[0].id]


def test_delete_expired_data_deletes_old_links_of_recently_seen_text(project):
    log_utterances(project, "hello", conversation_id="old")
    set_traffic_back(project)
    log_utterances(project, "hello", conversation_id="new")

    delete_expired_data(project)

    assert len(load_all_rows(project)["conversations"]) == 1
    assert erase_conversation(project, "new") == 1


def test_delete_expired_data_leaves_old_example_erasable(project):
    log_utterances(project, "a booth", conversation_id="c-1")
    approve_span(project, "a [booth](seat)")
    set_traffic_back(project)

    delete_expired_data(project)

    assert erase_conversation(project, "c-1") == 1


def test_delete_expired_data_deletes_old_links_of_common_example_and_keeps_it(project):
    store_log_entries(project, [LogEntry("a booth", datetime.now(UTC), f"c-{index}") for index in range(30)])
    approve_span(project, "a [booth](seat)")
    set_traffic_back(project)

    delete_expired_data(project)

    assert load_all_rows(project)["conversations"] == []
    log_utterances(project, "a booth", conversation_id="new")
    assert erase_conversation(project, "new") == 0
    assert load_stored_texts(project) == ["a booth"]


def test_delete_expired_data_deletes_old_jobs_and_audit_entries_but_not_decisions(project):
    approve_span(project, "a [booth](seat)")
    jobs = tables.jobs.jobs
    for _ in range(3):
        start_job(project, "discover")
        with project.database.write_transaction() as connection:
            connection.execute(update(jobs).where(jobs.c.kind == "discover").values(status="succeeded"))
    erase_conversation(project, "c-1")
    erased_at = tables.traffic.erasures.c.erased_at
    set_times_back(project, jobs.c.due_at, jobs.c.started_at, tables.review.audit.c.created_at, erased_at)

    delete_expired_data(project)

    rows = load_all_rows(project)
    assert [(row.kind, row.status) for row in rows["jobs"]] == [
        ("retrain", "queued"),
        ("discover", "succeeded"),
    ]
    assert rows["erasures"] == []
    [approval] = rows["audit"]
    with project.database.read_transaction() as connection:
        assert audit.get_last_decision_id(connection) == approval.id
