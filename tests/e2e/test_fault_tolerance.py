"""The service and the worker under production failures: crashes, outages, full disks and overload."""

import json
import resource
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from unittest.mock import Mock

import pytest

from slotscout.bundle.manifest import GRAPH_FILE, INT8_GRAPH_FILE, MANIFEST_FILE
from slotscout.errors import SlotscoutError, UnavailableError
from slotscout.services import jobs
from slotscout.services.backup import restore_backup
from slotscout.services.model_registry import clean_up_bundles, record_activation
from slotscout.services.review import approve_proposal
from slotscout.system.polling import wait_until
from slotscout.system.processes import spawn_subprocess
from slotscout.system.threads import run_background_thread
from slotscout_training.local.server import build_environment, find_free_port, run_local_service
from slotscout_training.worker.supervisor import run_worker
from tests.support.background_load import read_metric, run_background_load
from tests.support.factories import create_proposals, load_stored_texts, log_utterances
from tests.support.model_versions import add_inactive_version

SEAT_EXAMPLES = [f"a table for two with a [{seat}](seat)" for seat in ("sofa", "booth")]


def approve_seat_proposal(project):
    """Create and approve a proposal for the slot type `seat`, and return the queued retrain job."""
    [proposal] = create_proposals(project, SEAT_EXAMPLES)
    return approve_proposal(project, proposal.id, "seat").job


def count_seat_labels_per_line(run_cli):
    return [line.count('"seat"') for line in run_cli("data", "export").stdout.splitlines()]


def wait_for_job_stage(project, job_id, stage):
    """Poll more often than `wait_until` does, because a stage of the tiny model is short."""
    while (job := jobs.get_job(project, job_id)).stage != stage:
        assert job.status in ("queued", "running")
        time.sleep(0.02)


def wait_for_dropped_log_entry(client):
    wait_until(lambda: read_metric(client, "slotscout_dropped_log_entries_total") == 1, timeout_s=30)


@contextmanager
def limit_file_size(process_id, max_bytes):
    """Simulate a full disk: a write beyond `max_bytes` of any file fails. Process id 0 is this process."""
    soft_limit, hard_limit = resource.prlimit(process_id, resource.RLIMIT_FSIZE)
    resource.prlimit(process_id, resource.RLIMIT_FSIZE, (max_bytes, hard_limit))
    try:
        yield
    finally:
        resource.prlimit(process_id, resource.RLIMIT_FSIZE, (soft_limit, hard_limit))


def corrupt_graphs(bundle_directory):
    for file_name in (GRAPH_FILE, INT8_GRAPH_FILE):
        (bundle_directory / file_name).write_bytes(b"not a graph")


def delete_manifest(bundle_directory):
    (bundle_directory / MANIFEST_FILE).unlink()


def set_future_format_version(bundle_directory):
    manifest_path = bundle_directory / MANIFEST_FILE
    manifest = json.loads(manifest_path.read_text())
    manifest_path.write_text(json.dumps({**manifest, "format_version": 99}))


def test_retrain_job_with_worker_killed_in_any_stage_is_completed_by_next_worker(
    tiny_home, open_project, run_cli
):
    project = open_project(retrain_delay_s=0)
    log_utterances(project, *(f"a table for {party_size} with a sofa" for party_size in range(500)))
    job_id = approve_seat_proposal(project).id
    expected_label_counts = count_seat_labels_per_line(run_cli)
    environment = build_environment(tiny_home, job_lease_s="3")

    for stage in ("relabelling", "training", "exporting", "checking"):
        with spawn_subprocess("slotscout", "worker", environment=environment) as worker:
            wait_for_job_stage(project, job_id, stage)
            worker.kill()
        # Bypass the limit on attempts, which has its own test.
        with project.database.write_transaction() as connection:
            connection.exec_driver_sql("UPDATE jobs SET attempt = 0")
        assert project.get_active_model().version == 1

    with spawn_subprocess("slotscout", "worker", environment=environment):
        wait_until(lambda: jobs.get_job(project, job_id).status == "succeeded", timeout_s=300)
    active_model = project.get_active_model()
    assert active_model.version == 2
    assert active_model.added_types == ["seat"]
    assert count_seat_labels_per_line(run_cli) == expected_label_counts


def test_worker_when_lease_renewal_fails_completes_job(tiny_home, open_project, monkeypatch):
    project = open_project(job_lease_s=0.3)
    with project.database.write_transaction() as connection:
        job_id = jobs.enqueue_job(connection, "discover").id
    renew_lease = Mock(side_effect=UnavailableError("database_unavailable", "The database is locked."))
    monkeypatch.setattr(jobs, "renew_lease", renew_lease)
    monkeypatch.setenv("SLOTSCOUT_HOME", str(tiny_home))

    with run_background_thread(lambda stop_event: run_worker(project, stop_event)):
        wait_until(lambda: jobs.get_job(project, job_id).status in ("succeeded", "failed"), timeout_s=120)

    assert renew_lease.called
    assert jobs.get_job(project, job_id).status == "succeeded"


def test_service_during_database_outage_keeps_parsing(tiny_home_template, home, postgres, open_project):
    database_url = postgres.create_database()
    project = open_project(database_url=database_url)
    restore_backup(project, tiny_home_template)
    approve_seat_proposal(project)

    with ExitStack() as outage:
        with run_local_service(home, find_free_port(), "--no-worker", database_url=database_url) as client:
            with run_background_load(client, ["hello"]) as load_statistics:
                postgres.stop()
                outage.callback(postgres.start)
                client.parse_texts(["sent during the outage"])
                wait_for_dropped_log_entry(client)
            assert load_statistics.failure_count == 0
            with pytest.raises(SlotscoutError, match="database failed"):
                client.list_proposals()

        # A service that starts during the outage serves the last model, and reconnects afterward.
        with run_local_service(home, find_free_port(), "--no-worker", database_url=database_url) as client:
            assert client.parse_text("hello", log=False).model_version == 1
            outage.close()
            client.parse_texts(["sent after the outage"])
            wait_until(lambda: "sent after the outage" in load_stored_texts(project), timeout_s=30)
            slot_types = client.request_json("GET", "/admin/types")["items"]
            assert "seat" in [slot_type["name"] for slot_type in slot_types]


@pytest.mark.parametrize(
    ("damage_bundle", "expected_reason"),
    [
        (corrupt_graphs, "checksum"),
        (delete_manifest, "manifest.json"),
        (set_future_format_version, "format 99"),
    ],
)
def test_activate_with_damaged_bundle_names_it_and_keeps_serving_old_model(
    tiny_home, open_project, create_admin_client, damage_bundle, expected_reason
):
    project = open_project()
    bundle_directory = add_inactive_version(project)
    damage_bundle(bundle_directory)

    message = create_admin_client(project).post("/admin/models/2/activate").json()["message"]
    assert bundle_directory.name in message
    assert expected_reason in message

    # Simulate an activation by another replica.
    with project.database.write_transaction() as connection:
        record_activation(connection, 2)
    assert create_admin_client(project).post("/parse", json={"text": "hi"}).json()["model_version"] == 1


def test_service_with_full_disk_drops_log_entries_and_recovers(tiny_home, open_project):
    [proposal] = create_proposals(open_project(), SEAT_EXAMPLES)
    approve_path = f"/admin/proposals/{proposal.id}/approve"
    with run_local_service(tiny_home, find_free_port(), "--no-worker") as client:
        with limit_file_size(client.process.pid, max_bytes=0):
            client.parse_texts(["no room for this"])
            wait_for_dropped_log_entry(client)
            with pytest.raises(SlotscoutError, match="database failed"):
                client.request_json("POST", approve_path, {"name": "seat"})
        assert client.request_json("POST", approve_path, {"name": "seat"})["status"] == "approved"


def test_write_bundle_with_full_disk_leaves_no_files(tiny_home, open_project):
    project = open_project()
    original_files = set(tiny_home.glob("bundles/*/*"))
    with (
        limit_file_size(process_id=0, max_bytes=100_000),
        pytest.raises(SlotscoutError, match="cannot be written"),
    ):
        add_inactive_version(project)
    assert set(tiny_home.glob("bundles/*/*")) == original_files


def test_service_on_sigterm_finishes_pending_request_and_stores_its_traffic(tiny_home, open_project):
    body = json.dumps({"text": "sent during shutdown"})
    request_head = (
        "POST /parse HTTP/1.1\r\n"
        "Host: test\r\n"
        "Content-Type: application/json\r\n"
        f"Content-Length: {len(body)}\r\n"
        "Expect: 100-continue\r\n"
        "\r\n"
    )
    port = find_free_port()
    with (
        run_local_service(tiny_home, port, "--no-worker") as client,
        socket.create_connection(("127.0.0.1", port)) as connection,
    ):
        connection.sendall(request_head.encode())
        assert b"100 Continue" in connection.recv(100)

        client.process.send_signal(signal.SIGTERM)
        wait_until(lambda: "Waiting for connections" in (tiny_home / "service.log").read_text(), timeout_s=30)

        connection.sendall(body.encode())
        assert b"200 OK" in connection.recv(1_000)
        assert client.process.wait(timeout=30) == 0
    assert load_stored_texts(open_project()) == ["sent during shutdown"]


def test_service_under_tenfold_overload_returns_429_and_recovers(tiny_home):
    batch = {"texts": ["a table for two at noon"] * 1_000, "log": False}
    with run_local_service(tiny_home, find_free_port(), "--no-worker", max_waiting_requests="3") as client:
        with ThreadPoolExecutor(max_workers=30) as executor:
            futures = [executor.submit(client.http.post, "/parse/batch", json=batch) for _ in range(30)]
        responses = [future.result() for future in futures]

        assert {response.status_code for response in responses} == {200, 429}
        assert all(response.headers["retry-after"] for response in responses if response.is_error)
        assert client.parse_texts(["hello"])


def test_clean_up_bundles_over_limit_deletes_oldest_inactive_bundle(
    tiny_home, open_project, create_admin_client
):
    project = open_project(kept_versions=1)
    older_directory = add_inactive_version(project)
    newer_directory = add_inactive_version(project)

    clean_up_bundles(project)

    assert list(older_directory.glob("*")) == []
    assert list(newer_directory.glob("*")) != []
    assert project.load_active_parser().version == 1
    assert create_admin_client(project).post("/admin/models/2/activate").json()["code"] == "bundle_removed"


def test_service_log_is_json_with_request_ids_and_no_tokens_or_utterances(tiny_home):
    with run_local_service(tiny_home, find_free_port(), "--no-worker", parse_token="sesame") as client:
        client.http.post("/model/parse?token=sesame", json={"text": "zanzibar"})
        client.http.post("/model/parse?token=sesame", json={"text": ["zanzibar"]})
        unauthorized_response = client.http.delete(
            "/admin/conversations/zanzibar", headers={"Authorization": "Bearer sesame"}
        )

    log = (tiny_home / "service.log").read_text()
    for secret in ("zanzibar", "sesame", client.admin_token):
        assert secret not in log
    logged_request_ids = [json.loads(line).get("request_id") for line in log.splitlines()]
    assert unauthorized_response.headers["x-request-id"] in logged_request_ids


def test_api_with_generated_requests_returns_no_server_error(tiny_home, open_project, tmp_path):
    create_proposals(open_project(), SEAT_EXAMPLES)
    with run_local_service(tiny_home, find_free_port(), "--no-worker") as client:
        schema_url = str(client.http.base_url.join("/openapi.json"))
        options = [
            "--checks=not_a_server_error",
            "--max-examples=25",
            "--seed=0",
            "--phases=examples,coverage,fuzzing",
            f"--header=Authorization: Bearer {client.admin_token}",
        ]
        command = [sys.executable, "-m", "schemathesis.cli", "run", schema_url, *options]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
