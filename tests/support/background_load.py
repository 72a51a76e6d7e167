"""Sends `/parse` requests from a background thread, and reads the service's metrics."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import cycle

import httpx
from prometheus_client.parser import text_string_to_metric_families

from slotscout import Client
from slotscout.system.threads import run_background_thread

_REQUEST_INTERVAL_S = 0.1


@dataclass
class LoadStatistics:
    """What the background requests observed. `latencies_s` includes the failed requests."""

    latencies_s: list[float] = field(default_factory=list)
    failure_count: int = 0
    model_versions: set[int] = field(default_factory=set)


@contextmanager
def run_background_load(client: Client, texts: Sequence[str]) -> Iterator[LoadStatistics]:
    """Parse `texts` in a loop, one unlogged request at a time, until the block exits."""
    statistics = LoadStatistics()

    def send_requests(stop_event: threading.Event) -> None:
        for text in cycle(texts):
            start_time = time.perf_counter()
            try:
                response = client.http.post("/parse", json={"text": text, "log": False}).raise_for_status()
                statistics.model_versions.add(response.json()["model_version"])
            except httpx.HTTPError:
                statistics.failure_count += 1
            statistics.latencies_s.append(time.perf_counter() - start_time)
            if stop_event.wait(_REQUEST_INTERVAL_S):
                return

    with run_background_thread(send_requests):
        yield statistics


def read_metric(client: Client, name: str) -> float:
    """Return the value of the first Prometheus sample called `name`."""
    families = text_string_to_metric_families(client.http.get("/metrics").text)
    return next(sample.value for family in families for sample in family.samples if sample.name == name)
