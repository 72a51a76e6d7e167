"""Listing of slot types.

An approved type is one that the admin introduced, by approving a proposal or adding an example, and that the
training data lacks.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from sqlalchemy import Connection

from slotscout.domain.history import get_new_names
from slotscout.services.project import Project
from slotscout.storage import audit, decisions, examples, history, model_versions
from slotscout.storage.database import get_database_time


@dataclass(frozen=True)
class SlotType:
    """A slot type that is approved, known to the active model, or both."""

    name: str
    is_approved: bool
    is_active: bool
    """Whether the active model predicts this type."""
    is_withdrawn: bool
    """Whether the active model predicts this type although it has been renamed, retired or undone."""
    new_name: str | None
    """The type that replaces a withdrawn one."""


def list_slot_types(project: Project) -> list[SlotType]:
    with project.database.read_transaction() as connection:
        return load_slot_types(connection)


def load_slot_types(connection: Connection) -> list[SlotType]:
    """Return the approved types and the active model's types, sorted by name."""
    active_model = model_versions.find_active_version(connection)
    active_types = set(active_model.slot_types if active_model else ())
    approved_types = load_approved_types(connection)
    withdrawn_types = set()
    if active_model and active_model.training_set_id is not None:
        withdrawn_types = active_types - approved_types - examples.load_training_slot_types(connection)
    next_types = (active_types | approved_types) - withdrawn_types
    new_names = load_new_names(connection) if withdrawn_types else {}
    return [
        SlotType(
            name,
            is_approved=name in approved_types,
            is_active=name in active_types,
            is_withdrawn=name in withdrawn_types,
            new_name=new_names.get(name)
            if name in withdrawn_types and new_names.get(name) in next_types
            else None,
        )
        for name in sorted(active_types | approved_types)
    ]


def load_new_names(connection: Connection, at: datetime | None = None) -> dict[str, str]:
    """Return what each former slot type had been renamed to at a time, by default now."""
    at = at or get_database_time(connection)
    renames = [
        replace(entry, is_undone=entry.is_undone and audit.is_undone_at(connection, entry.decision_id, at))
        for entry in history.list_renames(connection)
        if entry.created_at <= at
    ]
    return get_new_names(renames)


def load_approved_types(connection: Connection) -> set[str]:
    names = decisions.load_approved_names(connection) | examples.load_admin_slot_types(connection)
    return names - examples.load_training_slot_types(connection)
