"""The history of what admins have done to proposals, examples and slot types. Every entry can be undone."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from slotscout.domain.decisions import Exclusions
from slotscout.domain.jobs import Job
from slotscout.domain.proposals import ProposalKind

Action = Literal[
    "approve",
    "auto_approve",  # by unattended mode
    "reject",
    "merge",
    "split",
    "rename",
    "merge_types",
    "retire",
    "add_examples",
    "label",  # stored utterances
    "edit_example",
    "delete_example",
]

# The actions that close a proposal.
DECIDING_ACTIONS: tuple[Action, ...] = ("approve", "auto_approve", "reject", "merge")
REGROUPING_ACTIONS: tuple[Action, ...] = ("merge", "split")
TYPE_ACTIONS: tuple[Action, ...] = ("rename", "merge_types", "retire")


@dataclass(frozen=True)
class HistoryEntry:
    """One action. A field that does not apply to it is None."""

    id: int
    created_at: datetime
    action: Action
    is_undone: bool
    decision_id: int | None
    """The action's first audit entry. None for a merge or a split, which affects no model."""
    job_id: int | None
    """The retrain that the action requested."""
    proposal_id: int | None
    target_id: int | None
    """The proposal that received spans."""
    name: str | None
    """The slot type or the intent."""
    new_name: str | None
    example_count: int
    shown_span_ids: Sequence[int]
    """The spans that a split began to show."""
    # The following fields are read from other tables, so they never outlive an erasure.
    proposal_kind: ProposalKind | None
    proposal_name: str | None
    target_name: str | None
    example_text: str | None
    """The text of one of the examples that the action added or removed."""

    @property
    def summary(self) -> str:
        """The action as one sentence."""
        proposal = f"the {self.proposal_kind or 'former'} proposal {self.proposal_name or self.proposal_id}"
        examples = "1 example" if self.example_count == 1 else f"{self.example_count:,} examples"
        utterances = "1 utterance" if self.example_count == 1 else f"{self.example_count:,} utterances"
        summaries: dict[Action, str] = {
            "approve": f"Approved {proposal} as {self.name}.",
            "auto_approve": f"Unattended mode approved {proposal} as {self.name}.",
            "reject": f"Rejected {proposal}.",
            "merge": f"Merged {proposal} into {self.target_name or self.target_id}.",
            "split": f"Split {examples} off {proposal}.",
            "rename": f"Renamed the slot type {self.name} to {self.new_name}.",
            "merge_types": f"Merged the slot type {self.name} into {self.new_name}.",
            "retire": f"Retired the slot type {self.name}.",
            "add_examples": f"Added {examples}.",
            "label": f"Labeled {utterances} as {self.name}." if self.name else f"Labeled {utterances}.",
            "edit_example": "Edited an example.",
            "delete_example": "Deleted an example.",
        }
        return summaries[self.action]


@dataclass(frozen=True)
class ActionResult:
    """The history entry of an action that changes what a model should learn, or of its undo."""

    entry: HistoryEntry
    job: Job
    """The retrain that learns the change. After an undo, it may be the canceled retrain of the action."""


@dataclass(frozen=True)
class UndoResult:
    """An undone action. For an approval, it has the exclusions, with which a review can continue."""

    entry: HistoryEntry
    job: Job | None = None
    exclusions: Exclusions = field(default_factory=Exclusions)


def get_new_names(renames: Sequence[HistoryEntry]) -> dict[str, str]:
    """Return what each slot type was last renamed to. `renames` is newest first, and an undone one is reversed."""
    new_names: dict[str, str] = {}
    for entry in reversed(renames):
        assert entry.name is not None
        assert entry.new_name is not None
        if entry.is_undone and entry.action == "merge_types":
            continue
        old_name, new_name = (entry.new_name, entry.name) if entry.is_undone else (entry.name, entry.new_name)
        new_names = {name: new_name if other == old_name else other for name, other in new_names.items()}
        new_names[old_name] = new_name
        new_names.pop(new_name, None)
    return new_names
