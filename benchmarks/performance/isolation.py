"""Whether large batches delay a short `/parse`, and whether their work stops when the clients disconnect."""

import json
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path
from select import select

import click
import numpy as np

from benchmarks.support.command import benchmark_command
from benchmarks.support.reporting import Row, print_table
from benchmarks.support.splits import load_benchmark_split
from benchmarks.support.workspace import Workspace
from slotscout import Client
from slotscout_training.local.server import find_free_port, run_local_service
from tests.support.background_load import read_metric

BATCH_COUNT = 10
BATCH_CHARACTERS = 1_950_000
# The two extremes of a full batch: as many texts as allowed, and texts as long as allowed.
TEXT_LENGTHS = (1_950, 10_000)
REQUEST_INTERVAL_S = 0.01
CPU_METRIC = "process_cpu_seconds_total"
CPU_SAMPLE_INTERVAL_S = 0.1
# The service is idle when it uses less than this fraction of a core.
IDLE_CPU_FRACTION = 0.25


@click.option("--duration", "duration_s", default=20, show_default=True, help="Seconds for each measurement.")
@benchmark_command
def main(data_directory: Path, workspace: Workspace, duration_s: int) -> None:
    """Time short Snips utterances beside ten 2 MB batches, and then disconnect the batches' clients."""
    split = load_benchmark_split(data_directory, "snips")
    with workspace.copy_home(split, "train-only") as home:
        rows = measure_isolation(home, [example.text for example in split.test], duration_s)
    print_table(["Load", "Median", "p99", "Maximum", "Idle after the disconnect"], rows)


def measure_isolation(home: Path, texts: Sequence[str], duration_s: float) -> list[Row]:
    with run_local_service(home, find_free_port(), "--no-worker") as client:
        rows: list[Row] = [["None", *measure_latency(client, texts, duration_s), ""]]
        for text_length in TEXT_LENGTHS:
            with send_batches(client, build_batch_body(texts, text_length)):
                latencies = measure_latency(client, texts, duration_s)
            load = f"{BATCH_COUNT} batches of {BATCH_CHARACTERS // text_length:,} texts of {text_length:,} characters"
            rows.append([load, *latencies, f"{measure_time_until_idle_s(client):.1f} s"])
    return rows


def build_batch_body(texts: Sequence[str], text_length: int) -> bytes:
    corpus = " ".join(text for text in texts if text.isascii() and '"' not in text)
    corpus *= BATCH_CHARACTERS // len(corpus) + 1
    long_texts = [corpus[start : start + text_length] for start in range(0, BATCH_CHARACTERS, text_length)]
    return json.dumps({"texts": long_texts}).encode()


@contextmanager
def send_batches(client: Client, body: bytes) -> Iterator[None]:
    """Keep `BATCH_COUNT` batches pending for the duration of a `with` block, and then disconnect."""
    url = client.http.base_url
    with ExitStack() as exit_stack:
        sockets = []
        for _ in range(BATCH_COUNT):
            connection = exit_stack.enter_context(closing(HTTPConnection(url.host, url.port)))
            connection.request("POST", "/parse/batch", body, {"Content-Type": "application/json"})
            sockets.append(connection.sock)
        yield
        answered_sockets, _, _ = select(sockets, [], [], 0)
        if answered_sockets:
            raise click.ClickException("A batch was refused, or finished before --duration had passed.")


def measure_latency(client: Client, texts: Sequence[str], duration_s: float) -> list[str]:
    """Send one text at a time for `duration_s`, and return the median, p99 and maximum latency."""
    latencies_ms = []
    end_time = time.perf_counter() + duration_s
    for text in cycle(texts):
        start_time = time.perf_counter()
        if start_time > end_time:
            break
        client.http.post("/parse", json={"text": text}).raise_for_status()
        latencies_ms.append(1_000 * (time.perf_counter() - start_time))
        time.sleep(REQUEST_INTERVAL_S)
    return [f"{latency_ms:.1f} ms" for latency_ms in np.percentile(latencies_ms, [50, 99, 100])]


def measure_time_until_idle_s(client: Client) -> float:
    """Return the time until the end of the first sample interval in which the service is idle."""
    start_time = time.perf_counter()
    while True:
        start_cpu_s = read_metric(client, CPU_METRIC)
        time.sleep(CPU_SAMPLE_INTERVAL_S)
        if read_metric(client, CPU_METRIC) - start_cpu_s < IDLE_CPU_FRACTION * CPU_SAMPLE_INTERVAL_S:
            return time.perf_counter() - start_time


if __name__ == "__main__":
    main()
