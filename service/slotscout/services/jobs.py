"""The job queue.

A worker claims a job by taking a lease on it, and renews the lease while the job runs. If the lease expires,
another worker starts a new attempt, and updates under the old lease have no effect.

A rollback pins the active version. That cancels the queued and running training jobs, and no other is enqueued
until the admin makes a decision or starts one.
"""

from datetime import timedelta

from sqlalchemy import Connection

from slotscout.domain.history import HistoryEntry
from slotscout.domain.jobs import TRAINING_KINDS, Job, JobKind, JobState, Lease, select_next_job
from slotscout.errors import ConflictError, NotFoundError
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage import audit, jobs, model_versions
from slotscout.storage.database import get_database_time

# A job is marked failed once this many attempts have ended without a result.
MAX_ATTEMPTS = 3

_MAX_LISTED_JOBS = 50


def get_job(project: Project, job_id: int) -> Job:
    """Return a job, or raise `NotFoundError`."""
    with project.database.read_transaction() as connection:
        return _load_job(connection, job_id)


def list_recent_jobs(project: Project) -> list[Job]:
    """Return the most recent jobs, newest first."""
    with project.database.read_transaction() as connection:
        return jobs.list_jobs(connection, _MAX_LISTED_JOBS)


def list_job_states(project: Project) -> list[JobState]:
    """Return the queued and running jobs and the one that finished last, oldest first."""
    with project.database.read_transaction() as connection:
        now = get_database_time(connection)
        queue = {entry.job_id: entry for entry in jobs.load_queue(connection)}
        last_lease_end = jobs.find_last_lease_end(connection)
        return [
            JobState.from_queue(job, queue.get(job.id), last_lease_end, now)
            for job in jobs.list_current_jobs(connection)
        ]


def start_job(project: Project, kind: JobKind) -> Job:
    """Enqueue a job at the admin's request, due immediately."""
    with project.database.write_transaction() as connection:
        audit.insert_entry(connection, "start", kind)
        if kind in TRAINING_KINDS:
            model_versions.set_active_version_pinned(connection, is_pinned=False)
        return enqueue_job(connection, kind)


def schedule_retrain(connection: Connection, settings: Settings) -> Job:
    """Enqueue a retrain for a decision that the admin has just made, which ends a rollback.

    It is due after the configured delay, so that one run covers a series of decisions.
    """
    model_versions.set_active_version_pinned(connection, is_pinned=False)
    return enqueue_job(connection, "retrain", settings.retrain_delay_s)


def schedule_automatic_retrain(connection: Connection, settings: Settings) -> None:
    """Enqueue a retrain that no admin asked for, unless a rollback is in force."""
    active_model = model_versions.find_active_version(connection)
    if not (active_model and active_model.is_pinned):
        enqueue_job(connection, "retrain", settings.retrain_delay_s)


def withdraw_retrain(connection: Connection, entry: HistoryEntry) -> Job | None:
    """Withdraw the request that an action made for a retrain, which is canceled if it has no other.

    Return the job, or None if it has started or if another training run may have learned the action.
    """
    job = jobs.find_job(connection, entry.job_id) if entry.job_id else None
    if (
        job is None
        or job.status != "queued"
        or model_versions.has_version_since(connection, entry.created_at)
    ):
        return None
    jobs.withdraw_request(
        connection, job.id, "Canceled: the decisions that it was to learn have been undone."
    )
    return _load_job(connection, job.id)


def pin_active_version(connection: Connection, version: int) -> None:
    """Keep the rollback to `version`, which has just been activated, in force until the admin acts again."""
    model_versions.set_active_version_pinned(connection, is_pinned=True)
    result = f"Canceled: model version {version} was activated. Start a retrain to learn the decisions that it lacks."
    jobs.finish_jobs(connection, TRAINING_KINDS, result)


def enqueue_job(connection: Connection, kind: JobKind, delay_s: float = 0) -> Job:
    """Enqueue a job that is due in `delay_s` seconds.

    If a job of this kind is already queued, it is reused with the earlier of the two due times.
    """
    due_at = get_database_time(connection) + timedelta(seconds=delay_s)
    for entry in jobs.load_queue(connection):
        if entry.kind == kind and entry.is_queued:
            jobs.add_request(connection, entry.job_id, min(entry.due_at, due_at))
            return _load_job(connection, entry.job_id)
    return _load_job(connection, jobs.insert_job(connection, kind, due_at))


def claim_job(connection: Connection, lease_s: float) -> Lease | None:
    """Lease the next job for `lease_s` seconds, or return None if no job can start now."""
    now = get_database_time(connection)
    entry = select_next_job(jobs.load_queue(connection), now)
    if entry is None:
        return None
    if entry.counted_attempts >= MAX_ATTEMPTS:
        error = (
            f"The job's process died in each of {entry.counted_attempts} attempts. "
            "Check that the worker has enough memory, and see its log."
        )
        mark_failed(connection, Lease(entry.job_id, entry.attempt), error)
        return None
    lease = Lease(entry.job_id, entry.attempt + 1)
    jobs.start_attempt(connection, lease, started_at=now, leased_until=now + timedelta(seconds=lease_s))
    return lease


def renew_lease(connection: Connection, lease: Lease, lease_s: float) -> bool:
    """Extend a lease to `lease_s` seconds from now. Return False if the job has finished or the lease was lost."""
    leased_until = get_database_time(connection) + timedelta(seconds=lease_s)
    return jobs.update_leased_job(connection, lease, leased_until=leased_until)


def expire_lease(connection: Connection, lease: Lease) -> bool:
    """End an attempt that has no result, so that the next can start now. Return False if it has ended already."""
    return jobs.update_leased_job(connection, lease, leased_until=get_database_time(connection))


def release_lease(connection: Connection, lease: Lease) -> None:
    """Let another worker restart the job immediately. The attempt does not count toward `MAX_ATTEMPTS`."""
    if expire_lease(connection, lease):
        jobs.count_released_attempt(connection, lease)


def update_progress(connection: Connection, lease: Lease, stage: str, progress: float) -> None:
    jobs.update_leased_job(connection, lease, stage=stage, progress=round(progress, 3))


def mark_succeeded(connection: Connection, lease: Lease, result: str) -> None:
    """Record that a job succeeded, or raise `ConflictError` if the lease was lost.

    Call this in the transaction that stores the job's results, so that the error rolls them back.
    """
    if not jobs.update_leased_job(
        connection, lease, status="succeeded", stage=None, progress=1, result=result
    ):
        raise ConflictError(
            "lease_lost", f"Job {lease.job_id} was canceled, or another worker has taken it over."
        )


def mark_failed(connection: Connection, lease: Lease, error: str) -> None:
    """Record that a job failed, unless it has already finished or the lease was lost."""
    jobs.update_leased_job(connection, lease, status="failed", error=error)


def _load_job(connection: Connection, job_id: int) -> Job:
    job = jobs.find_job(connection, job_id)
    if job is None:
        raise NotFoundError(
            "unknown_job", f"There is no job {job_id}. GET /admin/jobs lists the most recent."
        )
    return job
