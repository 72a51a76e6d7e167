"""Queries on the job queue."""

from collections.abc import Collection
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, func, insert, select, update

from slotscout.domain.jobs import Job, JobKind, Lease, QueueEntry
from slotscout.storage.tables.jobs import jobs

_IS_UNFINISHED = jobs.c.status.in_(("queued", "running"))


def find_job(connection: Connection, job_id: int) -> Job | None:
    row = connection.execute(select(jobs).where(jobs.c.id == job_id)).first()
    return None if row is None else _deserialize_job(row)


def list_jobs(connection: Connection, limit: int) -> list[Job]:
    """Return up to `limit` jobs, newest first."""
    rows = connection.execute(select(jobs).order_by(jobs.c.id.desc()).limit(limit))
    return [_deserialize_job(row) for row in rows]


def list_current_jobs(connection: Connection) -> list[Job]:
    """Return the queued and running jobs, and the finished job that started last, oldest first."""
    finished_ids = select(jobs.c.id).where(~_IS_UNFINISHED, jobs.c.started_at.is_not(None))
    last_id = finished_ids.order_by(jobs.c.started_at.desc()).limit(1).correlate(None).scalar_subquery()
    rows = connection.execute(select(jobs).where(_IS_UNFINISHED | (jobs.c.id == last_id)).order_by(jobs.c.id))
    return [_deserialize_job(row) for row in rows]


def find_last_lease_end(connection: Connection) -> datetime | None:
    leased_until: datetime | None = connection.scalar(select(func.max(jobs.c.leased_until)))
    return leased_until


def load_queue(connection: Connection) -> list[QueueEntry]:
    """Return the queued and running jobs, oldest first."""
    rows = connection.execute(select(jobs).where(_IS_UNFINISHED).order_by(jobs.c.id))
    return [
        QueueEntry(
            job_id=row.id,
            kind=row.kind,
            due_at=row.due_at,
            attempt=row.attempt,
            released_attempt_count=row.released_attempt_count,
            leased_until=row.leased_until,
        )
        for row in rows
    ]


def find_last_start_time(connection: Connection, kind: JobKind) -> datetime | None:
    started_at: datetime | None = connection.scalar(
        select(func.max(jobs.c.started_at)).where(jobs.c.kind == kind)
    )
    return started_at


def insert_job(connection: Connection, kind: JobKind, due_at: datetime) -> int:
    """Insert a queued job, and return its id."""
    statement = insert(jobs).values(kind=kind, status="queued", due_at=due_at, attempt=0, progress=0)
    job_id: int = connection.execute(statement.returning(jobs.c.id)).scalar_one()
    return job_id


def add_request(connection: Connection, job_id: int, due_at: datetime) -> None:
    """Count another request for a queued job, and set its due time."""
    statement = update(jobs).where(jobs.c.id == job_id)
    connection.execute(statement.values(due_at=due_at, request_count=jobs.c.request_count + 1))


def withdraw_request(connection: Connection, job_id: int, result: str) -> None:
    """Count one request less for a queued job. If that was the last one, the job finishes with `result`."""
    statement = update(jobs).where(jobs.c.id == job_id)
    connection.execute(statement.values(request_count=jobs.c.request_count - 1))
    connection.execute(
        statement.where(jobs.c.request_count == 0).values(status="succeeded", progress=1, result=result)
    )


def start_attempt(connection: Connection, lease: Lease, started_at: datetime, leased_until: datetime) -> None:
    """Mark a job as running under `lease`, and reset its progress."""
    connection.execute(
        update(jobs)
        .where(jobs.c.id == lease.job_id)
        .values(
            status="running",
            attempt=lease.attempt,
            started_at=started_at,
            leased_until=leased_until,
            stage=None,
            progress=0,
        )
    )


def update_leased_job(connection: Connection, lease: Lease, **column_values: object) -> bool:
    """Update a job if it is still running under `lease`, and return whether it was."""
    statement = update(jobs).where(
        jobs.c.id == lease.job_id, jobs.c.attempt == lease.attempt, jobs.c.status == "running"
    )
    return connection.execute(statement.values(column_values)).rowcount == 1


def count_released_attempt(connection: Connection, lease: Lease) -> None:
    update_leased_job(connection, lease, released_attempt_count=jobs.c.released_attempt_count + 1)


def finish_jobs(connection: Connection, kinds: Collection[JobKind], result: str) -> None:
    """Mark the queued and running jobs of `kinds` as succeeded, which ends their leases."""
    connection.execute(
        update(jobs)
        .where(_IS_UNFINISHED, jobs.c.kind.in_(kinds))
        .values(status="succeeded", stage=None, progress=1, result=result)
    )


def delete_finished_jobs_before(connection: Connection, cutoff: datetime) -> None:
    """Delete the finished jobs that started before `cutoff`, or that were due before it and never started.

    The last job of each kind that started is kept, because `find_last_start_time` reads it.
    """
    last_started_ids = select(func.max(jobs.c.id)).where(jobs.c.started_at.is_not(None)).group_by(jobs.c.kind)
    is_expired = func.coalesce(jobs.c.started_at, jobs.c.due_at) < cutoff
    connection.execute(delete(jobs).where(~_IS_UNFINISHED, is_expired, jobs.c.id.not_in(last_started_ids)))


def _deserialize_job(row: Row[Any]) -> Job:
    return Job(
        id=row.id,
        kind=row.kind,
        status=row.status,
        stage=row.stage,
        progress=row.progress,
        result=row.result,
        error=row.error,
    )
