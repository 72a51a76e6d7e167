"""Background logging of parsed utterances, so that a parse request never waits for the database."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from datetime import datetime

from slotscout.domain.parses import Parse
from slotscout.domain.traffic import Activity, LogEntry
from slotscout.errors import SlotscoutError
from slotscout.services.ingestion import store_log_entries
from slotscout.services.project import Project
from slotscout.services.retention import delete_expired_data
from slotscout.system.peers import NO_PEERS, Peers

_MAX_QUEUED_BYTES = 64_000_000
# Upper estimates of memory use: of a character, of an intent or a slot in a parse, and of the rest of an entry.
_CHARACTER_BYTES = 4
_LABEL_BYTES = 200
_ENTRY_BYTES = 500
_WRITE_BATCH_SIZE = 500
_FLUSH_INTERVAL_S = 0.25
_RETENTION_INTERVAL_S = 60

logger = logging.getLogger(__name__)


class TrafficLog:
    """A bounded queue of log entries. When it is full or a write fails, entries are dropped and counted."""

    def __init__(
        self,
        project: Project,
        record_entries: Callable[[int, bool], None] = lambda *_: None,
        peers: Peers = NO_PEERS,
    ) -> None:
        """`record_entries` is called with a number of entries, and with whether they were stored or dropped."""
        self._project = project
        self._record_entries = record_entries
        self._peers = peers
        self._entries: deque[tuple[LogEntry, int]] = deque()  # each with its estimated size in bytes
        self._latencies_s: deque[float] = deque()
        self._flush_lock = threading.Lock()
        # `add_parses` takes no lock, so it writes only the first counter, and `flush_queue` only the second.
        self._enqueued_bytes = 0
        self._dequeued_bytes = 0

    def add_parses(
        self,
        parses: Sequence[Parse],
        conversation_id: str | None,
        requested_slots: tuple[str, ...],
        latency_s: float,
        received_at: datetime,
    ) -> None:
        """Enqueue the parses of one request without blocking. Must be called from a single thread.

        They are not stored if the conversation has been erased since `received_at`.
        """
        if not parses:
            return
        if self._enqueued_bytes - self._dequeued_bytes >= _MAX_QUEUED_BYTES:
            self._record_entries(len(parses), False)
            return
        # The entries of a request share these strings, so only its last entry accounts for them.
        context_strings = (conversation_id or "", *requested_slots)
        byte_counts = list(map(_estimate_parse_bytes, parses))
        byte_counts[-1] += sum(_LABEL_BYTES + _CHARACTER_BYTES * len(string) for string in context_strings)
        self._enqueued_bytes += sum(byte_counts)
        self._entries.extend(
            (LogEntry(parse.text, received_at, conversation_id, parse, requested_slots), byte_count)
            for parse, byte_count in zip(parses, byte_counts, strict=True)
        )
        self._latencies_s.append(latency_s)

    def flush(self) -> None:
        """Write the entries that any process of the service has queued before this call."""
        self._peers.run_command("flush_log")
        self.flush_queue()

    def flush_queue(self) -> None:
        """Write the entries that this process has queued before this call."""
        with self._flush_lock:
            remaining_count = len(self._entries)
            while remaining_count:
                batch_size = min(remaining_count, _WRITE_BATCH_SIZE)
                self._write_batch(batch_size)
                remaining_count -= batch_size

    def run_writer(self, stop_event: threading.Event) -> None:
        """Periodically flush the queue and delete expired data. When `stop_event` is set, flush and return."""
        next_retention_time = 0.0
        while not stop_event.wait(_FLUSH_INTERVAL_S):
            self.flush_queue()
            if time.monotonic() >= next_retention_time:
                next_retention_time = time.monotonic() + _RETENTION_INTERVAL_S
                try:
                    delete_expired_data(self._project)
                except Exception as error:
                    logger.error("Failed to delete expired data. %s", _describe_error(error))
        self.flush_queue()

    def _write_batch(self, batch_size: int) -> None:
        entries, byte_counts = zip(*(self._entries.popleft() for _ in range(batch_size)), strict=True)
        self._dequeued_bytes += sum(byte_counts)
        latencies_s = [self._latencies_s.popleft() for _ in range(len(self._latencies_s))]
        activity = Activity(
            request_count=len(latencies_s),
            utterance_count=len(entries),
            novel_utterance_count=sum(1 for entry in entries if entry.parse and entry.parse.novel_slots),
            total_latency_s=sum(latencies_s),
            out_of_scope_count=sum(1 for entry in entries if entry.parse and entry.parse.out_of_scope),
        )
        try:
            store_log_entries(self._project, entries, activity)
            self._record_entries(len(entries), True)
        except Exception as error:
            self._record_entries(len(entries), False)
            logger.error("Dropped %d log entries. %s", len(entries), _describe_error(error))


def _estimate_parse_bytes(parse: Parse) -> int:
    label_count = len(parse.intent_ranking) + len(parse.entities) + len(parse.novel_slots)
    return _ENTRY_BYTES + _CHARACTER_BYTES * len(parse.text) + _LABEL_BYTES * label_count


def _describe_error(error: Exception) -> str:
    """Return a description that is safe to log. A driver's message may quote a row, and so an utterance."""
    return str(error) if isinstance(error, SlotscoutError) else type(error).__name__
