"""Schemas of `/admin/examples`."""

from typing import Self

from pydantic import BaseModel, Field

from slotscout.api.schemas.base import StrictModel, UnicodeText
from slotscout.api.schemas.history import ActionResponse
from slotscout.domain.examples import AdminExample
from slotscout.domain.validation import LabelName
from slotscout.text.spans import Slot


class SlotCreate(StrictModel):
    """A labeled span. Offsets count code points; `end` is exclusive."""

    start: int
    end: int
    type: LabelName
    role: LabelName | None = None
    group: LabelName | None = None

    def to_slot(self) -> Slot:
        return Slot(self.start, self.end, self.type, self.role, self.group)


class ExampleCreate(StrictModel):
    """An utterance with all of its slots labeled."""

    text: UnicodeText = Field(examples=["a table by the window"])
    intent: LabelName | None = Field(None, examples=["book_table"])
    slots: list[SlotCreate] = Field([], examples=[[{"start": 8, "end": 21, "type": "seating"}]])


class ExampleUpdate(StrictModel):
    """The new text and labels of an example."""

    text: UnicodeText
    intent: LabelName | None
    slots: list[SlotCreate] | None = Field(description="Null leaves the slots of a stored utterance unknown.")


class SavedExamplesResponse(ActionResponse):
    """The result of adding or editing examples."""

    warnings: list[str] = Field(description="What was stored differently, or is probably a mistake.")


class CreateExamplesRequest(StrictModel):
    """The training examples to add."""

    examples: list[ExampleCreate] = Field(min_length=1, max_length=1_000)


class SlotResponse(BaseModel):
    """A labeled span of a stored example."""

    start: int
    end: int
    type: str
    role: str | None = None
    group: str | None = None

    @classmethod
    def from_slot(cls, slot: Slot) -> Self:
        return cls(start=slot.start, end=slot.end, type=slot.type, role=slot.role, group=slot.group)


class AdminExampleResponse(BaseModel):
    """A training example that an admin created."""

    id: int
    text: str
    intent: str | None
    slots: list[SlotResponse]
    utterance_id: int | None = Field(description="The stored utterance that was labeled, if any.")
    intent_only: bool = Field(
        description="True if the slots are unknown. A null intent then means out of scope."
    )

    @classmethod
    def from_example(cls, example_id: int, admin_example: AdminExample) -> Self:
        return cls(
            id=example_id,
            text=admin_example.example.text,
            intent=admin_example.example.intent,
            slots=[SlotResponse.from_slot(slot) for slot in admin_example.example.slots],
            utterance_id=admin_example.utterance_id,
            intent_only=admin_example.is_intent_only,
        )
