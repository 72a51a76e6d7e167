"""Schemas of `/admin/status`, `/admin/overview` and `/admin/traffic`."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field

from slotscout.api.schemas.audit import AuditEntryResponse
from slotscout.api.schemas.jobs import JobResponse
from slotscout.domain.jobs import JobState
from slotscout.domain.proposals import ProposalKind
from slotscout.domain.traffic import Activity
from slotscout.domain.utterance_search import LOW_CONFIDENCE, TrafficSummary
from slotscout.services.reports import ActivityReport


class JobStateResponse(JobResponse):
    """A job, and whether a worker is attending to it."""

    starts_in_s: float = Field(description="The time until a queued job is due.")
    stalled: bool = Field(description="True if no worker has claimed the job, or its worker has stopped.")

    @classmethod
    def from_state(cls, state: JobState) -> Self:
        job = JobResponse.from_job(state.job)
        return cls(**job.model_dump(), starts_in_s=state.starts_in_s, stalled=state.is_stalled)


class StatusResponse(BaseModel):
    """What the service and the worker are doing."""

    model_version: int | None = Field(description="The version that this replica serves.")
    jobs: list[JobStateResponse] = Field(description="The unfinished jobs, and the last one that finished.")
    open_proposals: dict[ProposalKind, int]


class OverviewResponse(BaseModel):
    """How well the stored traffic was understood, by its latest parses."""

    utterances: int = Field(description="The number of distinct texts. The other counts are of occurrences.")
    parsed: int
    out_of_scope: int
    low_confidence: int = Field(description="In scope, with a confidence below `low_confidence_threshold`.")
    with_novel_slots: int
    low_confidence_threshold: float = LOW_CONFIDENCE

    @classmethod
    def from_summary(cls, summary: TrafficSummary) -> Self:
        return cls(
            utterances=summary.utterance_count,
            parsed=summary.parsed_count,
            out_of_scope=summary.out_of_scope_count,
            low_confidence=summary.low_confidence_count,
            with_novel_slots=summary.novel_slot_count,
        )


class ActivityResponse(BaseModel):
    """The totals of the logged requests in one time step."""

    start: datetime
    requests: int
    utterances: int
    out_of_scope: int
    with_novel_slots: int
    total_latency_s: float

    @classmethod
    def from_activity(cls, start: datetime, activity: Activity) -> Self:
        return cls(
            start=start,
            requests=activity.request_count,
            utterances=activity.utterance_count,
            out_of_scope=activity.out_of_scope_count,
            with_novel_slots=activity.novel_utterance_count,
            total_latency_s=activity.total_latency_s,
        )


class TrafficResponse(BaseModel):
    """The requests of all replicas in a period that ends now."""

    step_s: float
    steps: list[ActivityResponse]
    refused: dict[int, int] = Field(
        description="The number of parse requests that got each HTTP error status."
    )
    activations: list[AuditEntryResponse]

    @classmethod
    def from_report(cls, report: ActivityReport) -> Self:
        return cls(
            step_s=report.step_duration.total_seconds(),
            steps=[
                ActivityResponse.from_activity(report.start_time + index * report.step_duration, activity)
                for index, activity in enumerate(report.steps)
            ],
            refused=dict(report.refusal_counts),
            activations=[AuditEntryResponse.from_entry(entry) for entry in report.activations],
        )
