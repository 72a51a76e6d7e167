"""Renaming, merging and retiring of approved slot types, and the undo of each."""

from dataclasses import replace

from sqlalchemy import Connection

from slotscout.domain.history import TYPE_ACTIONS, Action, ActionResult, HistoryEntry
from slotscout.domain.proposals import UNDECIDED_STATUSES
from slotscout.domain.slot_type_changes import Approval, ChangeKind, SlotTypeChange
from slotscout.errors import ConflictError, InvalidInputError, NotFoundError
from slotscout.services.actions import record_action, record_undo
from slotscout.services.project import Project
from slotscout.services.slot_types import load_approved_types
from slotscout.settings import Settings
from slotscout.storage import (
    admin_examples,
    audit,
    decisions,
    examples,
    history,
    proposal_states,
    slot_type_changes,
)


def list_changes(project: Project) -> list[SlotTypeChange]:
    """Return the changes that have not been undone, newest first."""
    with project.database.read_transaction() as connection:
        return slot_type_changes.list_changes(connection)


def rename_slot_type(
    project: Project, name: str, new_name: str, *, allow_merge: bool = False
) -> ActionResult:
    """Rename an approved type, and schedule a retrain. An existing `new_name` requires `allow_merge`."""
    with project.database.write_transaction() as connection:
        _check_approved(connection, name)
        if new_name == name:
            raise InvalidInputError("same_name", f"The type is already named {name!r}. Nothing was changed.")
        is_merge = new_name in _load_defined_types(connection)
        if is_merge and not allow_merge:
            raise ConflictError(
                "slot_type_exists",
                f'The type {new_name!r} exists. Send "merge": true to merge {name!r} into it, or use another name.',
            )
        change = _record_change(connection, "merge" if is_merge else "rename", name, new_name)
        _relabel_examples(connection, change, new_name)
        for approval in change.approvals:
            decisions.set_slot_type(connection, approval.decision_id, new_name)
            # Otherwise unattended mode could approve the same values under the old name again.
            proposal_states.flag_as_handled(connection, approval.proposal_id)
        action: Action = "merge_types" if is_merge else "rename"
        return record_action(connection, project.settings, action, change.id, name=name, new_name=new_name)


def retire_slot_type(project: Project, name: str) -> ActionResult:
    """Reopen an approved type's proposals, remove its slots from admin examples, and schedule a retrain."""
    with project.database.write_transaction() as connection:
        _check_approved(connection, name)
        change = _record_change(connection, "retire", name, new_name=None)
        _relabel_examples(connection, change, slot_type=None)
        for approval in change.approvals:
            # The undo needs the spans, so discovery must not change the proposal.
            proposal_states.mark_edited(connection, approval.proposal_id)
            decisions.delete_decision(connection, approval.proposal_id)
        return record_action(connection, project.settings, "retire", change.id, name=name)


def undo_change(project: Project, change_id: int) -> ActionResult:
    """Like `revert_change`, by the change's id. Raises `NotFoundError`."""
    with project.database.write_transaction() as connection:
        _get_undoable_change(connection, change_id)
        entry = history.get_latest_entry(connection, TYPE_ACTIONS, decision_id=change_id)
        return revert_change(connection, project.settings, entry)


def revert_change(connection: Connection, settings: Settings, entry: HistoryEntry) -> ActionResult:
    """Restore the labels that the change of `entry` affected.

    Labels that were added since keep their type, and those that were deleted or erased since stay so.
    """
    assert entry.decision_id is not None
    change = _get_undoable_change(connection, entry.decision_id)
    _relabel_examples(connection, change, change.name)
    for approval in change.approvals:
        if change.kind == "retire":
            _restore_approval(connection, approval, change.name)
        else:
            decisions.set_slot_type(connection, approval.decision_id, change.name)
    slot_type_changes.delete_change(connection, change.id)
    return record_undo(connection, settings, entry, f"the change {change.id} of {change.name}")


def _check_approved(connection: Connection, name: str) -> None:
    if name in examples.load_training_slot_types(connection):
        raise ConflictError(
            "taught_by_files", f"{name!r} comes from the training files. Change it there, and train again."
        )
    if name not in load_approved_types(connection):
        raise NotFoundError(
            "unknown_slot_type", f"There is no approved type {name!r}. GET /admin/types lists them."
        )


def _load_defined_types(connection: Connection) -> set[str]:
    """Return the approved types, and those that the examples or the rules of the training data define."""
    return {
        *load_approved_types(connection),
        *examples.load_training_slot_types(connection),
        *examples.load_training_data(connection).rules.matched_types,
    }


def _record_change(
    connection: Connection, kind: ChangeKind, name: str, new_name: str | None
) -> SlotTypeChange:
    """Store the current labels of the type `name`, with an audit entry that revokes the earliest of them."""
    approvals = decisions.load_approvals(connection, name)
    slots_by_example_id = {
        example_id: slots
        for example_id, example in examples.load_admin_examples(connection).items()
        if (slots := [slot for slot in example.slots if slot.type == name])
    }
    change_id = audit.insert_entry(
        connection,
        "rename" if new_name else "retire",
        f"{name} to {new_name}" if new_name else name,
        is_decision=True,
        revoked_decision_id=min([*slots_by_example_id, *(approval.decision_id for approval in approvals)]),
    )
    change = SlotTypeChange(change_id, kind, name, new_name, approvals, slots_by_example_id)
    slot_type_changes.insert_change(connection, change)
    return change


def _relabel_examples(connection: Connection, change: SlotTypeChange, slot_type: str | None) -> None:
    """Give the admin examples' slots that `change` recorded the type `slot_type`, or remove them if it is None."""
    for example_id, example in examples.load_admin_examples(connection).items():
        recorded_slots = change.slots_by_example_id.get(example_id)
        if not recorded_slots:
            continue
        slots = [slot for slot in example.slots if not slot.overlaps_any(recorded_slots)]
        if slot_type:
            slots += [replace(slot, type=slot_type) for slot in recorded_slots]
        slots.sort(key=lambda slot: slot.start)
        admin_examples.set_slots(connection, example_id, slots)


def _get_undoable_change(connection: Connection, change_id: int) -> SlotTypeChange:
    """Return a change, or raise if it is unknown or its undo would overwrite a later change or merge two types."""
    changes_by_id = {change.id: change for change in slot_type_changes.list_changes(connection)}
    change = changes_by_id.get(change_id)
    if change is None:
        raise NotFoundError(
            "unknown_type_change",
            f"There is no change {change_id} to undo. GET /admin/types/changes lists them.",
        )
    for other_change in changes_by_id.values():
        if other_change.id > change_id and other_change.name == change.new_name:
            raise ConflictError(
                "changed_again",
                f"{change.new_name!r} has been changed since. Undo that change ({other_change.id}) first.",
            )
    if change.name in load_approved_types(connection):
        raise ConflictError(
            "slot_type_exists", f"Another type is now named {change.name!r}. Rename that type first."
        )
    return change


def _restore_approval(connection: Connection, approval: Approval, slot_type: str) -> None:
    """Approve a reopened proposal again, under its original decision id, which determines its precedence."""
    state = proposal_states.find_proposal_state(connection, approval.proposal_id)
    if state is None:
        return
    if state.status not in UNDECIDED_STATUSES:
        raise ConflictError(
            "already_decided",
            f"Proposal {approval.proposal_id} has been {state.status} since {slot_type!r} was retired. "
            "Undo that first.",
        )
    proposal_states.set_status(connection, approval.proposal_id, "approved")
    decisions.insert_decision(connection, approval.decision_id, approval.proposal_id, slot_type)
    decisions.save_span_reviews(connection, approval.proposal_id, approval.span_reviews)
