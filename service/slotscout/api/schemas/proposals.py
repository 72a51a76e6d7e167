"""Schemas of `/admin/proposals` and of `slotscout proposals --json`."""

from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from slotscout.api.schemas.base import StrictModel, UnicodeText
from slotscout.api.schemas.history import HistoryEntryResponse
from slotscout.api.schemas.ids import RowId
from slotscout.api.schemas.jobs import JobResponse
from slotscout.domain.history import HistoryEntry
from slotscout.domain.jobs import Job
from slotscout.domain.proposals import Proposal, ProposalSpan, ProposalStatus, TermCount
from slotscout.domain.validation import LabelName

Revision = Annotated[
    int, Field(description="Increases when the proposal changes or is reopened. Send it with a decision.")
]


class DecisionRequest(StrictModel):
    """The fields of every decision on a proposal."""

    revision: int | None = Field(
        default=None,
        description="The revision that was reviewed. If the proposal has changed since, the response is a 409 "
        "with the code `stale_proposal`.",
    )


# Not a `StrictModel`, so that a client can send back a listed example with its `text`.
class ConfirmedExample(BaseModel):
    """An example of the proposal, with the offsets of its span."""

    id: int
    start: int
    end: int


class ApproveProposalRequest(DecisionRequest):
    """The slot type that a proposal becomes, and any corrections to its examples."""

    name: LabelName = Field(
        description="A new slot type, or an existing one to extend.", examples=["seating"]
    )
    examples: list[ConfirmedExample] | None = Field(
        None,
        min_length=1,
        description="The examples to confirm, whose offsets may be corrected. Default: all that are not excluded.",
        examples=[[{"id": 41, "start": 23, "end": 33}]],
    )
    exclude: list[int] | None = Field(
        None, description="The ids of the examples to exclude.", examples=[[44]]
    )
    exclude_values: list[UnicodeText] = Field(
        [], description="Values, as in `values`, of which all spans are excluded.", examples=[["sea view"]]
    )


class MergeProposalRequest(DecisionRequest):
    """The target of a merge."""

    into: RowId = Field(description="The id of the proposal that receives the spans.")
    into_revision: int | None = Field(None, description="Like `revision`, for that proposal.")


class SplitProposalRequest(DecisionRequest):
    """The examples to split off."""

    examples: list[int] = Field([], description="The ids of the examples that start the new proposal.")
    values: list[UnicodeText] = Field([], description="Values of which all spans move to the new proposal.")

    @model_validator(mode="after")
    def _require_selection(self) -> Self:
        if not self.examples and not self.values:
            raise ValueError("send at least one of `examples` or `values`")
        return self


class DecisionResponse(BaseModel):
    """A proposal's status after a review decision."""

    id: int
    status: ProposalStatus
    job: JobResponse | None = Field(None, description="The retrain that the decision scheduled, if any.")
    history_entry: HistoryEntryResponse

    @classmethod
    def from_decision(
        cls, proposal_id: int, status: ProposalStatus, entry: HistoryEntry, job: Job | None = None
    ) -> Self:
        return cls(
            id=proposal_id,
            status=status,
            job=JobResponse.from_job(job) if job else None,
            history_entry=HistoryEntryResponse.from_entry(entry),
        )


class TermCountResponse(BaseModel):
    """A value or a context word, and the number of the proposal's spans that have it."""

    text: str
    count: int

    @classmethod
    def from_term_count(cls, term_count: TermCount) -> Self:
        return cls(text=term_count.text, count=term_count.count)


class ProposalExampleResponse(BaseModel):
    """An utterance, and the offsets of the proposal's span in it."""

    id: int
    text: str
    start: int
    end: int
    value: str = Field(description="The normalized text of the span that discovery proposed.")

    @classmethod
    def from_span(cls, span: ProposalSpan) -> Self:
        return cls(id=span.id, text=span.text, start=span.start, end=span.end, value=span.normalized_text)


class ProposalResponse(BaseModel):
    """A cluster of spans from the traffic that may be a new slot type."""

    id: int
    revision: Revision
    status: ProposalStatus
    suggested_name: str
    size: int = Field(description="The number of spans.")
    nearest_type: str | None = Field(description="The most similar existing slot type.")
    known_type: str | None = Field(
        description="The existing slot type of which the spans appear to be new values. "
        "Approving under that name extends it."
    )
    values: list[TermCountResponse] = Field(description="The most frequent values.")
    contexts: list[TermCountResponse] = Field(description="The most frequent words before the spans.")
    trend: list[int] = Field(
        description="The number of spans first seen on each of the last 14 days, today last."
    )
    examples: list[ProposalExampleResponse]

    @classmethod
    def from_proposal(cls, proposal: Proposal) -> Self:
        return cls(
            id=proposal.id,
            revision=proposal.revision,
            status=proposal.status,
            suggested_name=proposal.suggested_name,
            size=proposal.span_count,
            nearest_type=proposal.nearest_type,
            known_type=proposal.known_type,
            values=[TermCountResponse.from_term_count(term) for term in proposal.top_values],
            contexts=[TermCountResponse.from_term_count(term) for term in proposal.top_previous_words],
            trend=proposal.daily_span_counts,
            examples=[ProposalExampleResponse.from_span(span) for span in proposal.examples],
        )
