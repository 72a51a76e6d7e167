"""Schemas of `/admin/history`, and of the actions that it lists."""

from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field

from slotscout.api.schemas.jobs import JobResponse
from slotscout.domain.history import Action, ActionResult, HistoryEntry, UndoResult
from slotscout.domain.proposals import ProposalKind


class HistoryEntryResponse(BaseModel):
    """An action on proposals, examples or slot types. `POST /admin/history/{id}/undo` undoes it."""

    id: int
    at: datetime
    action: Action
    summary: str = Field(description="The action as one sentence.")
    undone: bool
    name: str | None = Field(description="The slot type or the intent.")
    proposal_id: int | None
    proposal_kind: ProposalKind | None
    example_text: str | None = Field(description="The text of one example that was added or removed.")

    @classmethod
    def from_entry(cls, entry: HistoryEntry) -> Self:
        return cls(
            id=entry.id,
            at=entry.created_at,
            action=entry.action,
            summary=entry.summary,
            undone=entry.is_undone,
            name=entry.name,
            proposal_id=entry.proposal_id,
            proposal_kind=entry.proposal_kind,
            example_text=entry.example_text,
        )


class ActionResponse(JobResponse):
    """The retrain that an action scheduled, and the action's entry in the history."""

    history_entry: HistoryEntryResponse

    @classmethod
    def from_result(cls, result: ActionResult, **fields: Any) -> Self:
        entry = HistoryEntryResponse.from_entry(result.entry)
        return cls(**JobResponse.from_job(result.job).model_dump(), history_entry=entry, **fields)


class UndoResponse(BaseModel):
    """An undone action. After an approval, `exclude` and `exclude_values` are what it had excluded."""

    history_entry: HistoryEntryResponse
    job: JobResponse | None = Field(
        description="The retrain that removes the action from the model, or the one that it no longer needs."
    )
    exclude: list[int]
    exclude_values: list[str]

    @classmethod
    def from_result(cls, result: UndoResult) -> Self:
        return cls(
            history_entry=HistoryEntryResponse.from_entry(result.entry),
            job=JobResponse.from_job(result.job) if result.job else None,
            exclude=list(result.exclusions.example_ids),
            exclude_values=list(result.exclusions.values),
        )
