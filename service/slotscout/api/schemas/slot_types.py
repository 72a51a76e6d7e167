"""Schemas of `/admin/types`."""

from typing import Self

from pydantic import BaseModel, Field

from slotscout.api.rasa.domain import format_domain_yaml
from slotscout.api.schemas.base import StrictModel
from slotscout.domain.slot_type_changes import ChangeKind, SlotTypeChange
from slotscout.domain.validation import LabelName
from slotscout.services.slot_types import SlotType


class RenameSlotTypeRequest(StrictModel):
    """The new name of a slot type."""

    name: LabelName
    merge: bool = Field(
        False, description="Confirms a merge into the existing type `name`. Without it, that is a 409."
    )


class SlotTypeChangeResponse(BaseModel):
    """A rename, merge or retirement that can be undone."""

    id: int
    kind: ChangeKind
    name: str = Field(description="The name of the type before the change.")
    new_name: str | None = Field(description="Null for a retirement.")

    @classmethod
    def from_change(cls, change: SlotTypeChange) -> Self:
        return cls(id=change.id, kind=change.kind, name=change.name, new_name=change.new_name)


class SlotTypeResponse(BaseModel):
    """A slot type that the active model fills or that an admin has approved."""

    name: str
    approved: bool = Field(
        description="True if an admin created the type; false if it is in the training data."
    )
    live: bool = Field(description="Whether the active model fills slots of this type.")
    withdrawn: bool = Field(
        description="True if it is live only until the next retrain, after a change or an undo."
    )
    new_name: str | None = Field(description="The type that replaces a withdrawn one.")
    domain_lines: str = Field(
        description="The YAML that a Rasa bot's domain.yml needs in order to use the type."
    )

    @classmethod
    def from_slot_type(cls, slot_type: SlotType) -> Self:
        return cls(
            name=slot_type.name,
            approved=slot_type.is_approved,
            live=slot_type.is_active,
            withdrawn=slot_type.is_withdrawn,
            new_name=slot_type.new_name,
            domain_lines=format_domain_yaml(slot_type.name),
        )
