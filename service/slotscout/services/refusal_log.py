"""Counts the parse requests that get an error response, without making them wait for the database."""

import threading
from collections import Counter
from contextlib import suppress

from slotscout.domain.traffic import get_epoch_minute
from slotscout.errors import UnavailableError
from slotscout.services.project import Project
from slotscout.storage import activity
from slotscout.storage.database import get_database_time

_FLUSH_INTERVAL_S = 1


class RefusalLog:
    """Counts in memory, and adds the counts to the current minute's totals from a background thread."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._counts_by_status: Counter[int] = Counter()
        self._lock = threading.Lock()

    def add_refusal(self, status: int) -> None:
        with self._lock:
            self._counts_by_status[status] += 1

    def run_writer(self, stop_event: threading.Event) -> None:
        """Write the counts periodically until `stop_event` is set. During an outage, they accumulate."""
        while not stop_event.wait(_FLUSH_INTERVAL_S):
            with suppress(UnavailableError):
                self._flush()

    def _flush(self) -> None:
        with self._lock:
            counts_by_status = self._counts_by_status.copy()
        if not counts_by_status:
            return
        with self._project.database.write_transaction() as connection:
            activity.add_refusals(
                connection, get_epoch_minute(get_database_time(connection)), counts_by_status
            )
        with self._lock:
            self._counts_by_status -= counts_by_status
