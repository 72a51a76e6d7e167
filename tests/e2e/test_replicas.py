"""Replicas with separate home directories, which share only PostgreSQL and an S3 store."""

import pytest

from slotscout.services.backup import restore_backup
from slotscout.system.polling import wait_until
from slotscout_training.local.server import find_free_port, run_local_service
from tests.support.factories import create_proposals
from tests.support.servers import run_s3_server

SEAT_EXAMPLES = [f"a table for two with a [{seat}](seat)" for seat in ("sofa", "booth")]


@pytest.fixture
def shared_settings(tmp_path, postgres, monkeypatch):
    """The settings that connect a replica to an empty PostgreSQL database and an empty S3 bucket."""
    with run_s3_server(tmp_path) as environment:
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        yield {"database_url": postgres.create_database(), "store_url": "s3://models/bot"}


def wait_for_model_version(client, version):
    wait_until(lambda: client.get_model_version() == version, timeout_s=20)


def test_replicas_with_shared_storage_load_active_version_and_run_job_once(
    tiny_home_template, tmp_path, shared_settings, open_project
):
    project = open_project(**shared_settings)
    restore_backup(project, tiny_home_template)
    first_home, second_home = tmp_path / "first", tmp_path / "second"
    with (
        run_local_service(first_home, find_free_port(), **shared_settings) as first_replica,
        run_local_service(second_home, find_free_port(), **shared_settings) as second_replica,
    ):
        [proposal] = create_proposals(project, SEAT_EXAMPLES)
        first_replica.request_json("POST", f"/admin/proposals/{proposal.id}/approve", {"name": "seat"})
        assert "Model version 2 is active" in second_replica.run_job("retrain")
        wait_for_model_version(first_replica, 2)

        first_replica.activate_model(1)
        wait_for_model_version(second_replica, 1)

    logs = (first_home / "service.log").read_text() + (second_home / "service.log").read_text()
    assert logs.count("(retrain) started") == 1
    assert not list(tmp_path.glob("*/bundles"))
