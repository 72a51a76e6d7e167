"""The result of parsing an utterance, and the dialogue context that a parse may use.

`Parse` and its parts are serialized directly as the HTTP response, so their field names are public.
"""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, get_args

from slotscout.text.spans import Slot, Span

ResolvedValue = str | int | float | dict[str, str | int | float | None] | None
BuiltinKind = Literal["number", "money", "date", "date_range", "time", "duration", "email", "phone", "url"]
BUILTIN_KINDS: tuple[BuiltinKind, ...] = get_args(BuiltinKind)
DateDirection = Literal["past", "future"]


@dataclass(frozen=True, slots=True)
class DialogueContext:
    """What a dialogue manager knows about an utterance besides its text."""

    requested_slots: tuple[str, ...] = ()
    """The slots that the bot has just asked for."""
    reference_time: datetime | None = None
    """The user's local time, for resolving values such as "tomorrow". Default: the current time in UTC."""
    date_direction: DateDirection | None = None
    """Whether an incomplete date such as "Friday" is the last or the next one. Default: the wording decides."""


@dataclass(frozen=True, slots=True)
class Intent:
    """A predicted intent."""

    name: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Entity(Span):
    """A predicted slot of a known type."""

    entity: str
    """The slot type."""
    value: str
    confidence: float
    role: str | None = None
    group: str | None = None
    resolved: ResolvedValue = None
    """The canonical value of a synonym, or the parsed number, amount, date, time or duration."""

    @property
    def slot(self) -> Slot:
        return Slot(self.start, self.end, self.entity, self.role, self.group)


@dataclass(frozen=True, slots=True)
class BuiltinEntity(Span):
    """A value that the grammar has found, without any annotated example."""

    entity: BuiltinKind
    value: str
    resolved: ResolvedValue
    """The parsed value, or null if the text is ambiguous or contradicts itself."""


@dataclass(frozen=True, slots=True)
class NovelSlot(Span):
    """A span that looks like a slot value but fits no known type."""

    value: str
    confidence: float
    conflicts_with: str | None = None
    """The slot type of the entity that this span overlaps. Of several entities, it is the first one's."""


@dataclass(frozen=True, slots=True)
class Parse:
    """The intent, known slots and novel slots of one utterance."""

    text: str
    model_version: int
    intent: Intent
    intent_ranking: list[Intent]
    entities: list[Entity]
    novel_slots: list[NovelSlot]
    out_of_scope: bool = False
    """Whether the text fits no intent of the model. `intent` then has an empty name and confidence 0."""
    builtin_entities: list[BuiltinEntity] = field(default_factory=list)
    """They may overlap `entities` and `novel_slots`, but not each other."""

    @property
    def slots(self) -> tuple[Slot, ...]:
        return tuple(entity.slot for entity in self.entities)
