"""Prometheus metrics."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector
from prometheus_client.registry import Collector

from slotscout.domain.parses import Parse
from slotscout.errors import NoModelError
from slotscout.services.active_model import ActiveModel
from slotscout.system.peers import NO_PEERS, Peers

_STAGES = ("queue", "model", "request")
# From 0.25 ms to about 4 s.
_LATENCY_BUCKETS_S = [0.00025 * 2**exponent for exponent in range(15)]
# The process metrics that are added up over the serving processes.
_SUMMED_PROCESS_METRICS = (
    "process_cpu_seconds",
    "process_resident_memory_bytes",
    "process_virtual_memory_bytes",
)


class ServiceMetrics(Collector):
    """Collects the metrics of a service in `registry`.

    Counters and histograms cover all of its processes, including those that have exited, so they never fall.
    """

    def __init__(self, active_model: ActiveModel, peers: Peers = NO_PEERS) -> None:
        self._active_model = active_model
        self._peers = peers
        self.registry = CollectorRegistry()
        self.registry.register(self)
        own_registry = None if peers.directory else self.registry
        if peers.directory:
            MultiProcessCollector(self.registry, str(peers.directory))  # type: ignore[no-untyped-call]

        def create_counter(name: str, description: str) -> Counter:
            return Counter(name, description, registry=own_registry)

        self._utterances = create_counter("slotscout_utterances", "Utterances parsed.")
        self._novel_utterances = create_counter(
            "slotscout_flagged_utterances", "Parsed utterances with a novel slot."
        )
        self._out_of_scope_utterances = create_counter(
            "slotscout_out_of_scope_utterances", "Parsed utterances that fit no intent."
        )
        self._stored_entries = create_counter("slotscout_stored_log_entries", "Utterances stored as traffic.")
        self._dropped_entries = create_counter(
            "slotscout_dropped_log_entries",
            "Utterances not stored because the log queue was full or the write failed.",
        )
        stage_histogram = Histogram(
            "slotscout_stage_seconds",
            "Time in the queue, in the model (including tokenization and decoding), and for the whole request.",
            labelnames=["stage"],
            buckets=_LATENCY_BUCKETS_S,
            registry=own_registry,
        )
        self._histograms_by_stage = {stage: stage_histogram.labels(stage) for stage in _STAGES}

    def record_stage_duration(self, stage: str, duration_s: float) -> None:
        """Record the duration of the stage "queue", "model" or "request"."""
        self._histograms_by_stage[stage].observe(duration_s)

    def record_request(self, parses: Sequence[Parse], latency_s: float) -> None:
        """Count the utterances of one successful parse request, and record its latency."""
        self._utterances.inc(len(parses))
        for parse in parses:
            if parse.novel_slots:
                self._novel_utterances.inc()
            if parse.out_of_scope:
                self._out_of_scope_utterances.inc()
        self.record_stage_duration("request", latency_s)

    def record_log_entries(self, entry_count: int, is_stored: bool) -> None:
        """Count log entries as stored, or else as dropped."""
        (self._stored_entries if is_stored else self._dropped_entries).inc(entry_count)

    def collect(self) -> Iterator[Metric]:
        """Yield the process metrics, and the model version if a model is active. Called on each scrape."""
        yield from self._collect_process_metrics()
        with suppress(NoModelError):
            version = self._active_model.parser.version
            yield GaugeMetricFamily("slotscout_model_version", "The model version being served.", version)

    def _collect_process_metrics(self) -> list[Metric]:
        metrics = {metric.name: metric for metric in collect_process_metrics("self")}
        for process_id in self._peers.list_process_ids():
            for peer_metric in collect_process_metrics(process_id):
                if peer_metric.name in _SUMMED_PROCESS_METRICS:
                    [sample] = samples = metrics[peer_metric.name].samples
                    samples[0] = sample._replace(value=sample.value + peer_metric.samples[0].value)
        return list(metrics.values())


def collect_process_metrics(process_id: int | str) -> list[Metric]:
    """Return the standard metrics of a process. There are none if it has exited, or outside Linux."""
    return list(ProcessCollector(pid=lambda: process_id, registry=None).collect())
