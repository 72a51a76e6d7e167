"""Recovery from killed processes and database outages: further attempts, and the removal of leaked bundles."""

import threading
from contextlib import contextmanager
from unittest.mock import Mock

import pytest

from slotscout.errors import InvalidInputError, UnavailableError
from slotscout.services import jobs
from slotscout.services.bundle_leases import claim_bundle, write_leased_bundle
from slotscout.services.model_registry import clean_up_bundles
from slotscout.storage import unregistered_bundles
from slotscout.storage.database import Database, get_database_time
from slotscout.system.polling import wait_until
from slotscout.system.threads import run_background_thread
from slotscout_training.jobs.commit import create_no_op_commit
from slotscout_training.local.server import find_free_port
from slotscout_training.worker import runner, supervisor

BUNDLE = Mock(serialize=lambda: {"model.onnx": b"graph", "manifest.json": b"{}"})


def list_bundle_names(home):
    return {path.name for path in (home / "bundles").iterdir()}


def expire_bundle_lease(project, name):
    with project.database.write_transaction() as connection:
        unregistered_bundles.set_lease_expiry(connection, name, get_database_time(connection))


def fail_next_write_transactions(monkeypatch, failure_count):
    errors = [UnavailableError("database_unavailable", "The database is read-only.")] * failure_count
    write_transaction = Database.write_transaction

    def open_transaction(database):
        if errors:
            raise errors.pop()
        return write_transaction(database)

    monkeypatch.setattr(Database, "write_transaction", open_transaction)


def test_run_worker_after_outage_gives_killed_job_three_attempts(project, monkeypatch):
    attempts = []

    @contextmanager
    def spawn_killed_process(module, job_id, attempt):
        attempts.append(int(attempt))
        yield Mock(returncode=-9)

    monkeypatch.setattr(supervisor, "spawn_subprocess", spawn_killed_process)
    monkeypatch.setattr(supervisor, "_POLL_INTERVAL_S", 0.01)
    monkeypatch.setattr(supervisor, "_DATABASE_RETRY_DELAY_S", 0)
    job_id = jobs.start_job(project, "retrain").id
    fail_next_write_transactions(monkeypatch, failure_count=2)

    with run_background_thread(lambda stop_event: supervisor.run_worker(project, stop_event)):
        wait_until(lambda: jobs.get_job(project, job_id).status == "failed", timeout_s=30)

    assert attempts == [1, 2, 3]
    assert "each of 3 attempts" in jobs.get_job(project, job_id).error


def test_run_job_with_outage_at_commit_succeeds_afterward(open_project, monkeypatch):
    project = open_project()
    jobs.start_job(project, "discover")
    with project.database.write_transaction() as connection:
        lease = jobs.claim_job(connection, lease_s=30)
    monkeypatch.setattr(runner, "_dispatch_job", Mock(return_value=create_no_op_commit("this is a stub")))
    monkeypatch.setattr(runner, "_COMMIT_RETRY_DELAY_S", 0)
    fail_next_write_transactions(monkeypatch, failure_count=2)

    runner.run_job(project, lease)

    assert jobs.get_job(project, lease.job_id).status == "succeeded"


def test_clean_up_bundles_deletes_only_own_bundle_with_expired_lease(project, home):
    leaked_name, leased_name, claimed_name = (write_leased_bundle(project, BUNDLE) for _ in range(3))
    other_project_name = project.bundles.write_bundle(BUNDLE)
    (home / "bundles" / leaked_name / "weights.safetensors#1").write_bytes(b"an interrupted write")
    for name in (leaked_name, claimed_name):
        expire_bundle_lease(project, name)
    with project.database.write_transaction() as connection:
        assert claim_bundle(connection, project, BUNDLE, claimed_name) == claimed_name

    clean_up_bundles(project)

    assert list_bundle_names(home) == {leased_name, claimed_name, other_project_name}


def test_write_leased_bundle_during_slow_write_renews_lease(open_project, monkeypatch):
    renewed_event = threading.Event()
    monkeypatch.setattr(unregistered_bundles, "set_lease_expiry", lambda *_: renewed_event.set())

    def serialize_after_renewal():
        assert renewed_event.wait(timeout=30)
        return BUNDLE.serialize()

    write_leased_bundle(open_project(job_lease_s=0.03), Mock(serialize=serialize_after_renewal))


def test_claim_bundle_after_its_deletion_writes_it_again(project, home):
    deleted_name = write_leased_bundle(project, BUNDLE)
    expire_bundle_lease(project, deleted_name)
    clean_up_bundles(project)

    with project.database.write_transaction() as connection:
        name = claim_bundle(connection, project, BUNDLE, deleted_name)
    clean_up_bundles(project)

    assert list_bundle_names(home) == {name}
    assert (home / "bundles" / name / "model.onnx").read_bytes() == b"graph"


def test_open_project_with_http_s3_endpoint_names_setting(open_project, monkeypatch):
    monkeypatch.delenv("AWS_ALLOW_HTTP", raising=False)
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{find_free_port()}")

    with pytest.raises(InvalidInputError, match="AWS_ALLOW_HTTP"):
        open_project(store_url="s3://models")
