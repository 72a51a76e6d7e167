"""A service with several processes behind one port."""

import json
import os
import re
import signal
import socket
from contextlib import ExitStack, contextmanager

import pytest

from slotscout import Client
from slotscout.errors import UnavailableError
from slotscout.system.polling import wait_until
from slotscout_training.local.server import find_free_port, run_local_service
from tests.support.background_load import read_metric
from tests.support.factories import load_stored_texts
from tests.support.model_versions import add_inactive_version

TIMEOUT_S = 60


def wait_for_process_ids(home, count):
    """Return the ids of the serving processes in the order of their start, once `count` have started."""
    log_path = home / "service.log"
    wait_until(lambda: log_path.read_text().count("Application startup complete") == count, TIMEOUT_S)
    return [int(number) for number in re.findall(r"Started server process \[(\d+)]", log_path.read_text())]


@contextmanager
def connect_to_processes(service, process_ids):
    """Yield a client for each of two processes. A connection goes to the one that is not suspended."""
    with ExitStack() as exit_stack:
        clients = []
        for other_id in reversed(process_ids):
            client = exit_stack.enter_context(
                Client(str(service.http.base_url), admin_token=service.admin_token)
            )
            os.kill(other_id, signal.SIGSTOP)
            try:
                client.get_model_version()
            finally:
                os.kill(other_id, signal.SIGCONT)
            clients.append(client)
        yield clients


def is_port_open(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_service_with_two_processes_shares_traffic_model_and_metrics(tiny_home, open_project):
    project = open_project()
    add_inactive_version(project)
    with run_local_service(tiny_home, find_free_port(), "--no-worker", process_count="2") as service:
        process_ids = wait_for_process_ids(tiny_home, 2)
        with connect_to_processes(service, process_ids) as (first, second):
            for client in (first, second):
                client.http.post("/parse", json={"text": "call 4111 1111 1111 1111", "conversation_id": "c"})
            # The other process has flushed its queue, and has created the same surrogate.
            assert first.request_json("DELETE", "/admin/conversations/c") == {"erased_utterances": 1}

            first.activate_model(2)
            assert second.get_model_version() == 2
            assert read_metric(first, "slotscout_stored_log_entries_total") == 2

            os.kill(process_ids[0], signal.SIGKILL)
            second.activate_model(1)
            assert read_metric(second, "slotscout_utterances_total") == 2

        with connect_to_processes(service, wait_for_process_ids(tiny_home, 3)[1:]) as clients:
            for client, text in zip(clients, ["hello", "goodbye"], strict=True):
                assert client.parse_texts([text])[0].model_version == 1
            assert read_metric(clients[1], "slotscout_utterances_total") == 4
        service.process.terminate()
        assert service.process.wait(TIMEOUT_S) == 0

    assert sorted(load_stored_texts(project)) == ["goodbye", "hello"]
    records = map(json.loads, (tiny_home / "service.log").read_text().splitlines())
    assert [record for record in records if record["level"] != "INFO"] == []


def test_serving_processes_with_killed_supervisor_release_port(tmp_path):
    port = find_free_port()
    with run_local_service(tmp_path, port, "--no-worker", process_count="2") as service:
        service.process.kill()
        wait_until(lambda: not is_port_open(port), TIMEOUT_S)


def test_service_with_process_that_cannot_start_exits_with_cause(tiny_home):
    next(tiny_home.glob("bundles/*/manifest.json")).write_text("{")
    with (
        pytest.raises(UnavailableError, match=r"(?s)manifest\.json is damaged.*could not start"),
        run_local_service(tiny_home, find_free_port(), "--no-worker", process_count="2"),
    ):
        pass
