"""Observation of running servers: their memory use and the progress of their jobs."""

from slotscout import Client
from slotscout.api.metrics import collect_process_metrics
from slotscout.system.polling import wait_until
from tests.support.background_load import read_metric

BYTES_PER_MB = 1e6
MEMORY_METRIC = "process_resident_memory_bytes"


def read_memory_mb(client: Client) -> float:
    """Return the resident memory that the service reports at `/metrics`."""
    return read_metric(client, MEMORY_METRIC) / BYTES_PER_MB


def read_process_memory_mb(pid: int) -> float:
    """Return the resident memory of any process, measured as the service measures its own."""
    metrics = collect_process_metrics(pid)
    [memory_metric] = [metric for metric in metrics if metric.name == MEMORY_METRIC]
    return memory_metric.samples[0].value / BYTES_PER_MB


def wait_for_training_stage(client: Client, job_id: int, timeout_s: float) -> None:
    wait_until(lambda: client.get_job(job_id).stage == "training", timeout_s)
