"""The undo of approvals, rejections, merges and splits of proposals."""

from sqlalchemy import Connection

from slotscout.domain.history import DECIDING_ACTIONS, HistoryEntry, UndoResult
from slotscout.domain.proposals import UNDECIDED_STATUSES, ProposalKind
from slotscout.errors import ConflictError
from slotscout.services.actions import mark_undone, record_undo
from slotscout.services.decisions import check_undecided, format_subject, get_decided_state
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage import audit, decisions, history, proposal_states, proposals


def undo_decision(
    project: Project, kind: ProposalKind, proposal_id: int, revision: int | None = None
) -> UndoResult:
    """Reopen an approved, rejected or merged proposal, unless it has changed since `revision`."""
    with project.database.write_transaction() as connection:
        get_decided_state(connection, kind, proposal_id, revision)
        entry = history.get_latest_entry(connection, DECIDING_ACTIONS, proposal_id=proposal_id)
        return reopen_proposal(connection, project.settings, entry)


def reopen_proposal(connection: Connection, settings: Settings, entry: HistoryEntry) -> UndoResult:
    """Undo the approval, rejection or merge of `entry`. Corrected boundaries remain."""
    proposal_id = entry.proposal_id
    assert proposal_id is not None
    state = proposal_states.find_proposal_state(connection, proposal_id)
    latest_entry = history.get_latest_entry(connection, DECIDING_ACTIONS, proposal_id=proposal_id)
    if state is None or state.status in UNDECIDED_STATUSES or latest_entry.id != entry.id:
        raise ConflictError(
            "changed_again",
            f"The slot type of proposal {proposal_id} has been retired since. Undo that first.",
        )
    if entry.action == "merge":
        return _revert_merge(connection, entry)

    exclusions = decisions.load_exclusions(connection, state.kind, proposal_id)
    decisions.delete_decision(connection, proposal_id)
    result = record_undo(connection, settings, entry, format_subject(state.kind, proposal_id))
    # Discovery would propose a corrected span again with its old boundaries.
    if proposals.has_corrected_span(connection, proposal_id):
        proposal_states.set_manually_edited(connection, proposal_id, is_edited=True)
    _reopen(connection, state.kind, proposal_id)
    return UndoResult(result.entry, result.job, exclusions)


def revert_split(connection: Connection, entry: HistoryEntry) -> UndoResult:
    """Move the spans of a split back, and delete the proposal that it created."""
    source_id, target_id = _get_proposal_ids(entry)
    check_undecided(connection, "slot", source_id)
    check_undecided(connection, "slot", target_id)
    _check_no_later_regrouping(entry, history.list_regroupings(connection, target_id))
    proposals.move_all_spans(connection, target_id, source_id)
    proposals.set_spans_shown(connection, entry.shown_span_ids, is_shown=False)
    proposal_states.delete_proposal(connection, target_id)
    audit.insert_entry(connection, "undo", f"the split of proposal {target_id} from {source_id}")
    return _finish_regrouping_undo(connection, entry, source_id)


def _revert_merge(connection: Connection, entry: HistoryEntry) -> UndoResult:
    source_id, target_id = _get_proposal_ids(entry)
    check_undecided(connection, "slot", target_id)
    splits = [other for other in history.list_regroupings(connection, target_id) if other.action == "split"]
    _check_no_later_regrouping(entry, splits)
    proposals.unmerge_spans(connection, source_id, target_id)
    audit.insert_entry(connection, "undo", f"the merge of proposal {source_id}")
    return _finish_regrouping_undo(connection, entry, source_id, target_id)


def _finish_regrouping_undo(connection: Connection, entry: HistoryEntry, *proposal_ids: int) -> UndoResult:
    """Reopen the proposals, and let discovery update each one that has no other edit."""
    entry = mark_undone(connection, entry)
    for proposal_id in proposal_ids:
        is_edited = bool(history.list_regroupings(connection, proposal_id))
        is_edited |= proposals.has_corrected_span(connection, proposal_id)
        proposal_states.set_manually_edited(connection, proposal_id, is_edited=is_edited)
        _reopen(connection, "slot", proposal_id)
    return UndoResult(entry)


def _reopen(connection: Connection, kind: ProposalKind, proposal_id: int) -> None:
    proposal_states.mark_open(connection, proposal_id)
    proposal_states.flag_as_handled(connection, proposal_id)
    proposal_states.replace_lost_examples(connection, kind, proposal_id)


def _check_no_later_regrouping(entry: HistoryEntry, regroupings: list[HistoryEntry]) -> None:
    if regroupings and regroupings[0].id > entry.id:
        raise ConflictError("changed_again", f"Undo this later change first: {regroupings[0].summary}")


def _get_proposal_ids(entry: HistoryEntry) -> tuple[int, int]:
    """Return the proposal that a merge or a split took spans from, and the one that received them."""
    assert entry.proposal_id is not None
    assert entry.target_id is not None
    return entry.proposal_id, entry.target_id
