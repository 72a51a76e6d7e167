"""The steps that the review of slot proposals and of intent proposals share.

A `revision` is the one that the admin saw. If it is None, it is not checked.
"""

from collections.abc import Container, Iterable

from sqlalchemy import Connection

from slotscout.domain.history import Action, ActionResult
from slotscout.domain.proposals import UNDECIDED_STATUSES, ProposalKind, ProposalState
from slotscout.errors import ConflictError, InvalidInputError, NotFoundError
from slotscout.services.actions import record_action
from slotscout.services.project import Project
from slotscout.settings import Settings
from slotscout.storage import audit, decisions, proposal_states

_LIST_ROUTES = {"slot": "GET /admin/proposals", "intent": "GET /admin/intent-proposals"}
_AUDIT_NOUNS = {"slot": "proposal", "intent": "intent proposal"}


def load_proposal_state(project: Project, proposal_id: int) -> ProposalState:
    """Return the state of a proposal of either kind, or raise `NotFoundError`."""
    with project.database.read_transaction() as connection:
        state = proposal_states.find_proposal_state(connection, proposal_id)
    if state is None:
        raise NotFoundError(
            "unknown_proposal",
            f"There is no proposal {proposal_id}. `slotscout proposals` lists the open ones.",
        )
    return state


def get_state(connection: Connection, kind: ProposalKind, proposal_id: int) -> ProposalState:
    """Return the state of a proposal, or raise `NotFoundError` if it is unknown or of the other kind."""
    state = proposal_states.find_proposal_state(connection, proposal_id)
    if state is None:
        raise NotFoundError(
            "unknown_proposal",
            f"There is no proposal {proposal_id}. {_LIST_ROUTES[kind]} lists the open ones.",
        )
    if state.kind != kind:
        raise NotFoundError(
            "unknown_proposal",
            f"There is no {kind} proposal {proposal_id}. That id belongs to one of the {state.kind} proposals, "
            f"which {_LIST_ROUTES[state.kind]} lists.",
        )
    return state


def check_undecided(
    connection: Connection, kind: ProposalKind, proposal_id: int, revision: int | None = None
) -> None:
    """Raise `ConflictError` if a proposal has been decided, or has changed since `revision`."""
    state = get_state(connection, kind, proposal_id)
    if state.status not in UNDECIDED_STATUSES:
        raise ConflictError(
            "already_decided",
            f"Proposal {proposal_id} has already been {state.status}. Undo that to decide it again.",
        )
    _check_revision(proposal_id, state, revision)


def get_decided_state(
    connection: Connection, kind: ProposalKind, proposal_id: int, revision: int | None = None
) -> ProposalState:
    """Return a proposal's state, or raise `ConflictError` if it is undecided or has changed since `revision`."""
    state = get_state(connection, kind, proposal_id)
    if state.status in UNDECIDED_STATUSES:
        raise ConflictError("not_decided", f"Proposal {proposal_id} is open, so there is nothing to undo.")
    _check_revision(proposal_id, state, revision)
    return state


def check_example_ids(proposal_id: int, member_ids: Container[int], example_ids: Iterable[int]) -> None:
    for example_id in example_ids:
        if example_id not in member_ids:
            raise InvalidInputError("unknown_example", f"Proposal {proposal_id} has no example {example_id}.")


def check_approved_count(approved_count: int) -> None:
    if not approved_count:
        raise InvalidInputError(
            "nothing_approved", "No example would be approved. Approve at least one, or reject the proposal."
        )


def format_subject(kind: ProposalKind, proposal_id: int) -> str:
    """Return how the audit log names a proposal."""
    return f"{_AUDIT_NOUNS[kind]} {proposal_id}"


def store_decision(connection: Connection, kind: ProposalKind, proposal_id: int, name: str | None) -> int:
    """Store an approval as the slot type or intent `name`, or a rejection if it is None. Return its id."""
    subject = format_subject(kind, proposal_id)
    if name:
        proposal_states.set_status(connection, proposal_id, "approved")
        decision_id = audit.insert_entry(connection, "approve", f"{subject} as {name}", is_decision=True)
    else:
        proposal_states.set_status(connection, proposal_id, "rejected")
        decision_id = audit.insert_entry(connection, "reject", subject, is_decision=True)
    slot_type, intent = (name, None) if kind == "slot" else (None, name)
    decisions.insert_decision(connection, decision_id, proposal_id, slot_type, intent)
    return decision_id


def record_decision(
    connection: Connection, settings: Settings, kind: ProposalKind, proposal_id: int, name: str | None
) -> ActionResult:
    """Store an admin's approval or rejection as `store_decision` does, and schedule a retrain."""
    decision_id = store_decision(connection, kind, proposal_id, name)
    action: Action = "approve" if name else "reject"
    return record_action(connection, settings, action, decision_id, proposal_id=proposal_id, name=name)


def _check_revision(proposal_id: int, state: ProposalState, revision: int | None) -> None:
    if revision not in (None, state.revision):
        raise ConflictError(
            "stale_proposal",
            f"Proposal {proposal_id} has changed since it was listed: its revision is {state.revision}, not "
            f"{revision}. Nothing was decided. List the proposals again, and review it.",
        )
