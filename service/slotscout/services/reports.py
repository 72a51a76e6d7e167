"""Summaries of the traffic: how well it is understood, and how it varies over time."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from slotscout.domain.audit import AuditEntry
from slotscout.domain.traffic import Activity, get_epoch_minute
from slotscout.domain.utterance_search import TrafficSummary
from slotscout.services.project import Project
from slotscout.storage import activity, audit, utterance_search
from slotscout.storage.database import get_database_time

Period = Literal["hour", "day", "month"]

_STEP_COUNT = 60
_STEP_MINUTES: Mapping[Period, int] = {"hour": 1, "day": 24, "month": 720}


@dataclass(frozen=True)
class ActivityReport:
    """The requests of all replicas in a period that ends with the current minute."""

    start_time: datetime
    step_duration: timedelta
    steps: Sequence[Activity]
    refusal_counts: Mapping[int, int]
    """The number of parse requests that got each HTTP error status."""
    activations: Sequence[AuditEntry]


def summarize_traffic(project: Project) -> TrafficSummary:
    with project.database.read_transaction() as connection:
        return utterance_search.summarize_traffic(connection)


def load_activity_report(project: Project, period: Period) -> ActivityReport:
    step_minutes = _STEP_MINUTES[period]
    with project.database.read_transaction() as connection:
        first_minute = get_epoch_minute(get_database_time(connection)) + 1 - step_minutes * _STEP_COUNT
        start_time = datetime.fromtimestamp(60 * first_minute, UTC)
        return ActivityReport(
            start_time=start_time,
            step_duration=timedelta(minutes=step_minutes),
            steps=activity.load_activity_series(connection, first_minute, step_minutes, _STEP_COUNT),
            refusal_counts=activity.count_refusals(connection, first_minute),
            activations=audit.list_activations_since(connection, start_time),
        )
