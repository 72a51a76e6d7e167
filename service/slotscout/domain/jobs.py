"""Background jobs and the leases under which workers run them."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal, Self

JobKind = Literal["discover", "retrain", "rebuild"]
JobStatus = Literal["queued", "running", "succeeded", "failed"]

# The kinds of job that can activate a model version.
TRAINING_KINDS: tuple[JobKind, ...] = ("retrain", "rebuild")

# An idle worker polls the queue several times in this time.
_CLAIM_TIMEOUT = timedelta(seconds=5)


@dataclass(frozen=True)
class Job:
    """A queued, running or finished job."""

    id: int
    kind: JobKind
    status: JobStatus
    stage: str | None
    progress: float
    """The completed fraction of the work, in [0, 1]."""
    result: str | None
    error: str | None


@dataclass(frozen=True)
class Lease:
    """A worker's claim on one attempt of a job. It is lost when another worker starts the next attempt."""

    job_id: int
    attempt: int


@dataclass(frozen=True)
class QueueEntry:
    """The scheduling state of a queued or running job."""

    job_id: int
    kind: JobKind
    due_at: datetime
    attempt: int
    """The number of attempts started so far."""
    released_attempt_count: int
    """The number of those that a worker gave up because it was shutting down."""
    leased_until: datetime | None
    """None while the job is queued."""

    @property
    def is_queued(self) -> bool:
        return self.leased_until is None

    @property
    def counted_attempts(self) -> int:
        """The number of attempts that count toward the limit."""
        return self.attempt - self.released_attempt_count


@dataclass(frozen=True)
class JobState:
    """A job, and whether a worker is attending to it."""

    job: Job
    starts_in_s: float = 0
    """The time until a queued job is due."""
    is_stalled: bool = False
    """Whether a running job has lost its worker, or no worker has claimed a job that is due."""

    @classmethod
    def from_queue(
        cls, job: Job, entry: QueueEntry | None, last_lease_end: datetime | None, now: datetime
    ) -> Self:
        """`entry` is None for a finished job. `last_lease_end` is the latest time to which any job was leased."""
        if entry is None:
            return cls(job)
        claimable_at = entry.leased_until or max(entry.due_at, last_lease_end or entry.due_at)
        starts_in_s = (entry.due_at - now).total_seconds() if entry.is_queued else 0
        return cls(job, max(starts_in_s, 0), is_stalled=now - claimable_at > _CLAIM_TIMEOUT)


def select_next_job(queue: Collection[QueueEntry], now: datetime) -> QueueEntry | None:
    """Return the job that a worker may claim at `now`, if any.

    Only one job runs at a time, because each builds on the results of the previous one. A running job can be
    claimed again once its lease has expired. With no running job, the job that has been due longest is next.
    """
    for entry in queue:
        if entry.leased_until is not None:
            return entry if entry.leased_until <= now else None
    due_entries = [entry for entry in queue if entry.due_at <= now]
    return min(due_entries, key=lambda entry: entry.due_at, default=None)
