"""Schemas of `/admin/utterances`."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field, model_validator

from slotscout.api.schemas.base import StrictModel
from slotscout.api.schemas.examples import SlotCreate, SlotResponse
from slotscout.api.schemas.history import ActionResponse
from slotscout.api.schemas.ids import RowId
from slotscout.domain.parses import NovelSlot
from slotscout.domain.utterance_search import UtteranceLabel, UtteranceRecord
from slotscout.domain.validation import LabelName
from slotscout.text.spans import Slot


class StoredIntentResponse(BaseModel):
    """The intent of a stored parse."""

    name: str
    confidence: float | None = Field(description="Null for a parse that release 0.5 or earlier stored.")


class StoredEntityResponse(BaseModel):
    """A slot of a stored parse."""

    entity: str
    start: int
    end: int
    value: str
    role: str | None
    group: str | None

    @classmethod
    def from_slot(cls, slot: Slot, text: str) -> Self:
        value = slot.get_text(text)
        return cls(
            entity=slot.type, start=slot.start, end=slot.end, value=value, role=slot.role, group=slot.group
        )


class LabelResponse(BaseModel):
    """What an admin says about an utterance."""

    intent: str | None
    out_of_scope: bool
    slots: list[SlotResponse] | None = Field(description="Null if only the intent is labeled.")
    example_id: int | None = Field(description="Its id in `/admin/examples`. Null if it is from a proposal.")
    text: str | None = Field(description="The text of that example, to which `slots` refer.")

    @classmethod
    def from_label(cls, label: UtteranceLabel) -> Self:
        return cls(
            intent=label.intent,
            out_of_scope=label.is_out_of_scope,
            slots=None if label.slots is None else [SlotResponse.from_slot(slot) for slot in label.slots],
            example_id=label.example_id,
            text=label.text,
        )


class UtteranceResponse(BaseModel):
    """A distinct text of the stored traffic, with its latest parse."""

    id: int
    text: str = Field(description="The text as it is stored, with surrogates in place of identifiers.")
    count: int = Field(description="How often the text was said.")
    first_seen: datetime
    last_seen: datetime
    requested_slots: list[str]
    model_version: int | None = Field(description="Null for an ingested text that no model has parsed yet.")
    intent: StoredIntentResponse | None = Field(
        description="As in `/parse`, so its name is empty if the text is out of scope. Null without a parse."
    )
    nearest_intent: StoredIntentResponse | None = Field(description="The first intent of the ranking.")
    out_of_scope: bool
    entities: list[StoredEntityResponse]
    novel_slots: list[NovelSlot]
    label: LabelResponse | None = Field(description="Null until an admin labels the utterance.")

    @classmethod
    def from_record(cls, record: UtteranceRecord) -> Self:
        intent = nearest_intent = None
        if record.nearest_intent:
            intent = nearest_intent = StoredIntentResponse(
                name=record.nearest_intent, confidence=record.confidence
            )
        if record.model_version is not None and (record.is_out_of_scope or intent is None):
            intent = StoredIntentResponse(name="", confidence=0)
        return cls(
            id=record.id,
            text=record.text,
            count=record.occurrence_count,
            first_seen=record.first_seen,
            last_seen=record.last_seen,
            requested_slots=list(record.requested_slots),
            model_version=record.model_version,
            intent=intent,
            nearest_intent=nearest_intent,
            out_of_scope=record.is_out_of_scope,
            entities=[StoredEntityResponse.from_slot(slot, record.text) for slot in record.slots],
            novel_slots=record.novel_slots,
            label=LabelResponse.from_label(record.label) if record.label else None,
        )


class LabelCreate(StrictModel):
    """The label of one utterance: an intent, all of its slots, both, or that it is out of scope."""

    id: RowId
    intent: LabelName | None = Field(None, examples=["book_table"])
    slots: list[SlotCreate] | None = Field(
        None, description="Default: unknown. An empty list means no slots."
    )
    out_of_scope: bool = False

    @model_validator(mode="after")
    def _require_one_meaning(self) -> Self:
        if self.out_of_scope == self.to_label().is_out_of_scope:
            return self
        raise ValueError("send either `out_of_scope`, or at least one of `intent` and `slots`")

    def to_label(self) -> UtteranceLabel:
        slots = None if self.slots is None else tuple(slot.to_slot() for slot in self.slots)
        return UtteranceLabel(self.intent, slots)


class LabelUtterancesRequest(StrictModel):
    """The labels to store, as one action."""

    labels: list[LabelCreate] = Field(min_length=1, max_length=1_000)


class LabelUtterancesResponse(ActionResponse):
    """The result of labeling utterances."""

    utterances: list[UtteranceResponse]
