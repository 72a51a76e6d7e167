"""Deletion of expired data."""

from datetime import datetime, timedelta

from sqlalchemy import Connection

from slotscout.domain.traffic import get_epoch_minute
from slotscout.services.intent_proposals import reset_orphaned_names
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage import activity, admin_examples, audit, conversations, expiry, ingestions, jobs
from slotscout.storage.database import get_database_time

_ACTIVITY_RETENTION = timedelta(days=30)
# The database records an erasure only to reject the requests and ingestions that were in progress when it ran.
_ERASURE_RETENTION = timedelta(days=1)
# A text that more conversations than this have said is personal to none of them.
_MAX_EXPIRED_LINKS_PER_EXAMPLE = 20


def delete_expired_data(project: Project) -> None:
    """Apply the retention settings, and remove what SQLite's files still hold of the deleted rows."""
    with project.database.write_transaction() as connection:
        now = get_database_time(connection)
        _delete_expired_traffic(connection, project.settings, now)
        _delete_expired_history(connection, project.settings, now)
        # A day's erasures expire together, so that the database is vacuumed at most once a day.
        midnight = now.replace(hour=0, minute=0, second=0, microsecond=0)
        erasure_count = conversations.delete_erasures_before(connection, midnight - _ERASURE_RETENTION)
    if erasure_count:
        project.database.vacuum()
    project.database.truncate_wal()  # if a reader prevents this, the next call tries again


def _delete_expired_traffic(connection: Connection, settings: Settings, now: datetime) -> None:
    cutoff = now - timedelta(days=settings.retention_days)
    admin_examples.delete_removed_before(connection, cutoff)
    expiry.delete_utterances_before(connection, cutoff)
    expiry.delete_excess_utterances(connection, settings.max_utterances)
    reset_orphaned_names(connection)
    expiry.delete_links_before(connection, cutoff, _MAX_EXPIRED_LINKS_PER_EXAMPLE)
    activity.delete_activity_before(connection, get_epoch_minute(now - _ACTIVITY_RETENTION))


def _delete_expired_history(connection: Connection, settings: Settings, now: datetime) -> None:
    cutoff = now - timedelta(days=settings.history_retention_days)
    jobs.delete_finished_jobs_before(connection, cutoff)
    ingestions.delete_ingestions_before(connection, cutoff)
    audit.delete_non_decisions_before(connection, cutoff)
