"""A soak test: two replicas under load, during a killed retrain, a database outage and repeated hot reloads."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event

import click
import httpx
from sqlalchemy import func, select

from benchmarks.support.command import benchmark_command
from benchmarks.support.monitoring import read_memory_mb, wait_for_training_stage
from benchmarks.support.projects import MANUAL_JOB_SETTINGS
from benchmarks.support.reporting import Row, print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.workspace import Workspace
from slotscout import Client
from slotscout.domain.examples import Example
from slotscout.services.backup import restore_backup
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage.tables.traffic import novel_spans, utterances
from slotscout.system.polling import wait_until
from slotscout.system.processes import spawn_subprocess
from slotscout_training.local.server import build_environment, find_free_port, run_local_service
from slotscout_training.local.simulated_admin import SimulatedAdmin
from tests.support.background_load import read_metric
from tests.support.servers import PostgresServer

REPLICA_COUNT = 2
# Discovery starts once the first replica has stored more log entries than this.
MIN_STORED_ENTRY_COUNT = 600
REVIEWED_PROPOSAL_COUNT = 5
OUTAGE_DURATION_S = 10
RELOAD_COUNT = 30
# The numbers of reloads after which memory use is reported.
REPORTED_RELOAD_COUNTS = (2, 10, 20, 30)
JOB_TIMEOUT_S = 300
RELOAD_TIMEOUT_S = 30
LOG_FLUSH_TIMEOUT_S = 30
STORED_ENTRIES_METRIC = "slotscout_stored_log_entries_total"
DROPPED_ENTRIES_METRIC = "slotscout_dropped_log_entries_total"


@dataclass(frozen=True)
class Deployment:
    """Replicas without workers, which share a PostgreSQL database and a bundle store."""

    postgres: PostgresServer
    project: Project
    replicas: Sequence[Client]
    worker_environment: Mapping[str, str]

    def sum_counter(self, name: str) -> int:
        """Return the sum of a Prometheus counter over the replicas."""
        return round(sum(read_metric(replica, name) for replica in self.replicas))


@dataclass
class RequestLog:
    """The outcomes of the requests to one replica."""

    success_count: int = 0
    failure_count: int = 0
    novel_span_counts: dict[str, int] = field(default_factory=dict)
    """The number of novel spans in the response, by text."""


@click.option("--minutes", default=10.0, show_default=True, help="The minimum duration of the load.")
@click.option("--rate", default=40, show_default=True, help="Requests per second to each replica.")
@benchmark_command
def main(data_directory: Path, workspace: Workspace, minutes: float, rate: int) -> None:
    """Run the soak test on snips-15. It requires the PostgreSQL server programs.

    It fails if a request fails, or if a novel span is neither stored nor counted as dropped.
    """
    split = load_benchmark_split(data_directory, "snips-15")
    model = workspace.load_or_train(split, "half")
    with run_deployment(model.home, workspace.directory) as deployment:
        texts = [example.text for example in split.traffic]
        start_time = time.monotonic()
        with run_constant_load(deployment.replicas, texts, rate) as request_logs:
            retrain_with_worker_crash(deployment, split.traffic)
            deployment.postgres.stop()
            time.sleep(OUTAGE_DURATION_S)
            deployment.postgres.start()
            memory_rows = reload_repeatedly(deployment.replicas, end_time=start_time + 60 * minutes)
        click.echo(f"The load ran for {(time.monotonic() - start_time) / 60:.1f} minutes.")
        report_results(deployment, request_logs, memory_rows)


@contextmanager
def run_deployment(source_home: Path, work_directory: Path) -> Iterator[Deployment]:
    """Start PostgreSQL, restore the project in `source_home` into it, and start the replicas."""
    with ExitStack() as stack:
        directory = Path(stack.enter_context(TemporaryDirectory(dir=work_directory))).absolute()
        postgres = PostgresServer()
        stack.callback(postgres.remove)
        database_url = postgres.create_database()
        store_url = (directory / "store").as_uri()
        project = Project.open(
            Settings(home=directory / "admin", database_url=database_url, store_url=store_url)
        )
        stack.callback(project.database.close)
        restore_backup(project, source_home)

        settings = {
            "database_url": database_url,
            "store_url": store_url,
            "job_lease_s": "10",
            **MANUAL_JOB_SETTINGS,
        }
        replicas = []
        for index in range(REPLICA_COUNT):
            service = run_local_service(
                directory / f"replica{index}", find_free_port(), "--no-worker", **settings
            )
            replicas.append(stack.enter_context(service))
        yield Deployment(postgres, project, replicas, build_environment(directory / "worker", **settings))


@contextmanager
def run_constant_load(
    replicas: Sequence[Client], texts: Sequence[str], rate: int
) -> Iterator[list[RequestLog]]:
    """Send `rate` requests per second to every replica until the block exits. Yield one log per replica."""
    request_logs = [RequestLog() for _ in replicas]
    stop_event = Event()

    def send_requests(replica_index: int) -> None:
        next_request_time = time.monotonic()
        for request_index in count(start=replica_index, step=len(replicas)):
            if stop_event.wait(max(next_request_time - time.monotonic(), 0)):
                return
            # Trailing spaces make the texts of every pass distinct, so that each is stored as a new utterance.
            pass_index, text_index = divmod(request_index, len(texts))
            send_request(
                replicas[replica_index], texts[text_index] + " " * pass_index, request_logs[replica_index]
            )
            next_request_time += 1 / rate

    with ThreadPoolExecutor() as executor:
        futures = [executor.submit(send_requests, index) for index in range(len(replicas))]
        try:
            yield request_logs
        finally:
            stop_event.set()
        for future in futures:
            future.result()  # Raises any exception of the thread.


def send_request(replica: Client, text: str, request_log: RequestLog) -> None:
    try:
        response = replica.http.post("/parse", json={"text": text}).raise_for_status()
    except httpx.HTTPError:
        request_log.failure_count += 1
    else:
        request_log.success_count += 1
        request_log.novel_span_counts[text] = len(response.json()["novel_slots"])


def retrain_with_worker_crash(deployment: Deployment, traffic: Sequence[Example]) -> None:
    """Discover and review, kill the worker during the retrain, and let a second worker finish that job."""
    client = deployment.replicas[0]
    admin = SimulatedAdmin(client, traffic)
    wait_until(lambda: read_metric(client, STORED_ENTRIES_METRIC) > MIN_STORED_ENTRY_COUNT, JOB_TIMEOUT_S)
    with spawn_subprocess("slotscout", "worker", environment=deployment.worker_environment) as worker:
        client.run_job("discover")
        for proposal in client.list_proposals()[:REVIEWED_PROPOSAL_COUNT]:
            admin.review_proposal(proposal)
        job = client.start_job("retrain")
        wait_for_training_stage(client, job.id, JOB_TIMEOUT_S)
        worker.kill()
    with spawn_subprocess("slotscout", "worker", environment=deployment.worker_environment):
        click.echo(client.wait_for_job(job))


def reload_repeatedly(replicas: Sequence[Client], end_time: float) -> list[Row]:
    """Activate versions 1 and 2 alternately, at even intervals until the monotonic time `end_time`.

    Returns table rows with the replicas' memory use.
    """
    rows: list[Row] = []
    for reload_index in range(RELOAD_COUNT):
        start_time = time.monotonic()
        interval_s = (end_time - start_time) / (RELOAD_COUNT - reload_index)
        # The receiving replica changes after every second request, so that each activates both versions.
        receiver = replicas[reload_index // 2 % len(replicas)]
        version = 1 + reload_index % 2
        receiver.activate_model(version)
        wait_for_version(replicas, version)
        time.sleep(max(start_time + interval_s - time.monotonic(), 0))
        if reload_index + 1 in REPORTED_RELOAD_COUNTS:
            memory = ", ".join(f"{read_memory_mb(replica):.0f} MB" for replica in replicas)
            rows.append([f"Memory after {reload_index + 1} reloads", memory])
    return rows


def wait_for_version(replicas: Sequence[Client], version: int) -> None:
    def is_loaded_everywhere() -> bool:
        return all(replica.get_model_version() == version for replica in replicas)

    wait_until(is_loaded_everywhere, RELOAD_TIMEOUT_S)


def load_novel_span_counts(project: Project) -> dict[str, int]:
    """Return the number of stored novel spans of every stored utterance, by text."""
    query = (
        select(utterances.c.text, func.count(novel_spans.c.start))
        .outerjoin(novel_spans)
        .group_by(utterances.c.id)
    )
    with project.database.read_transaction() as connection:
        return dict(connection.execute(query).all())


def report_results(
    deployment: Deployment, request_logs: Sequence[RequestLog], memory_rows: Sequence[Row]
) -> None:
    """Compare the responses with the database and print the results. Raises `ClickException` on any loss."""
    success_count = sum(log.success_count for log in request_logs)
    failure_count = sum(log.failure_count for log in request_logs)
    expected_counts = {
        text: span_count for log in request_logs for text, span_count in log.novel_span_counts.items()
    }

    def is_log_flushed() -> bool:
        entry_counts = map(deployment.sum_counter, (STORED_ENTRIES_METRIC, DROPPED_ENTRIES_METRIC))
        return sum(entry_counts) >= success_count

    wait_until(is_log_flushed, LOG_FLUSH_TIMEOUT_S)
    dropped_count = deployment.sum_counter(DROPPED_ENTRIES_METRIC)
    stored_counts = load_novel_span_counts(deployment.project)
    missing_count = len(expected_counts.keys() - stored_counts.keys())
    mismatch_count = sum(
        stored_counts[text] != expected_counts[text] for text in expected_counts.keys() & stored_counts.keys()
    )
    rows: list[Row] = [
        ["Successful requests", f"{success_count:,}"],
        ["Failed requests", failure_count],
        ["Utterances not stored", missing_count],
        ["Utterances counted as dropped", dropped_count],
        ["Novel spans stored", f"{sum(stored_counts.values()):,}"],
        ["Stored utterances whose span count differs from the response", mismatch_count],
    ]
    print_table(["Measurement", "Result"], [*rows, *memory_rows])
    if failure_count or mismatch_count or missing_count > dropped_count:
        raise click.ClickException(
            f"{failure_count} requests failed, {mismatch_count} utterances have the wrong spans, and "
            f"{missing_count} are missing while {dropped_count} were counted as dropped."
        )


if __name__ == "__main__":
    main()
