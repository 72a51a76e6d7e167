"""The search of the stored traffic."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from slotscout.domain.parses import NovelSlot
from slotscout.text.spans import Slot

# An utterance that is in scope with a lower confidence than this counts as uncertain.
LOW_CONFIDENCE = 0.7

UtteranceOrder = Literal["newest", "priority", "count", "last_seen"]


@dataclass(frozen=True)
class UtteranceFilter:
    """The conditions that a listed utterance meets. A field that is empty or None is no condition."""

    query: str = ""
    """A part of the text, in any letter case."""
    intent: str = ""
    nearest_intent: str = ""
    is_out_of_scope: bool | None = None
    has_novel_slots: bool | None = None
    has_low_confidence: bool | None = None
    is_labeled: bool | None = None
    model_version: int | None = None
    before_id: int | None = None


@dataclass(frozen=True)
class UtteranceLabel:
    """What an admin says about a stored utterance."""

    intent: str | None
    """Without `slots`, None means that the utterance is out of scope."""
    slots: tuple[Slot, ...] | None = None
    """All of the utterance's slots, or None if they are unknown."""
    example_id: int | None = None
    """The admin example that stores the label. None for a label from the review of an intent proposal."""
    text: str | None = None
    """The text of that example, to which `slots` refer. It differs from the utterance's once it is edited."""

    @property
    def is_out_of_scope(self) -> bool:
        return self.intent is None and self.slots is None


@dataclass(frozen=True)
class UtteranceRecord:
    """A stored utterance with its counts, its latest parse and the admin's label."""

    id: int
    text: str
    occurrence_count: int
    first_seen: datetime
    last_seen: datetime
    requested_slots: tuple[str, ...]
    label: UtteranceLabel | None
    model_version: int | None
    """None if no model has parsed the text. The following fields are then empty."""
    nearest_intent: str | None
    """The predicted intent, or the first of the ranking if the text is out of scope."""
    confidence: float | None
    """The confidence of `nearest_intent`. None for a parse that an earlier release stored."""
    is_out_of_scope: bool
    slots: tuple[Slot, ...]
    novel_slots: list[NovelSlot]


@dataclass(frozen=True)
class TrafficSummary:
    """How well the stored traffic was understood. All counts but the first are of occurrences."""

    utterance_count: int
    parsed_count: int
    out_of_scope_count: int
    low_confidence_count: int
    novel_slot_count: int
