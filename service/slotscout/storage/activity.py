"""Queries on per-minute request totals, summed over all replicas. Minutes are counted from the Unix epoch."""

from collections.abc import Mapping
from dataclasses import asdict, fields

from sqlalchemy import Connection, delete, func, insert, select, update

from slotscout.domain.traffic import Activity
from slotscout.storage.database import insert_or_ignore
from slotscout.storage.tables.traffic import activity, refused_requests


def add_activity(connection: Connection, minute: int, increment: Activity) -> None:
    """Add `increment` to the totals of `minute`."""
    values = asdict(increment)
    totals = {key: activity.c[key] + value for key, value in values.items()}
    result = connection.execute(update(activity).where(activity.c.minute == minute).values(totals))
    if result.rowcount == 0:
        connection.execute(insert(activity).values(minute=minute, **values))


def load_activity_series(
    connection: Connection, first_minute: int, step_minutes: int, step_count: int
) -> list[Activity]:
    """Return the totals of `step_count` consecutive intervals of `step_minutes`, starting at `first_minute`."""
    query = (
        select(
            ((activity.c.minute - first_minute) // step_minutes).label("step"),
            *(func.sum(activity.c[field.name]) for field in fields(Activity)),
        )
        .where(activity.c.minute >= first_minute)
        .group_by("step")
    )
    totals_by_step = {step: Activity(*totals) for step, *totals in connection.execute(query)}
    return [totals_by_step.get(step, Activity()) for step in range(step_count)]


def add_refusals(connection: Connection, minute: int, counts_by_status: Mapping[int, int]) -> None:
    """Add to the numbers of parse requests that got each HTTP error status in `minute`."""
    for status, count in counts_by_status.items():
        insert_or_ignore(
            connection, refused_requests, [{"minute": minute, "status": status, "request_count": 0}]
        )
        statement = update(refused_requests).filter_by(minute=minute, status=status)
        connection.execute(statement.values(request_count=refused_requests.c.request_count + count))


def count_refusals(connection: Connection, first_minute: int) -> dict[int, int]:
    """Return the number of refused requests since `first_minute`, by HTTP status."""
    status = refused_requests.c.status
    query = select(status, func.sum(refused_requests.c.request_count)).where(
        refused_requests.c.minute >= first_minute
    )
    return dict(connection.execute(query.group_by(status).order_by(status)).all())


def delete_activity_before(connection: Connection, cutoff_minute: int) -> None:
    for table in (activity, refused_requests):
        connection.execute(delete(table).where(table.c.minute < cutoff_minute))
