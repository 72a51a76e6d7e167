"""Labeled utterances and the training data that they form."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol, Self

from slotscout.domain.rules import Rules
from slotscout.text.spans import Slot, Span

# The origin of an intent or a span: the training files, the admin, or a model. Only the first two are a person's
# labels, so only they may be exported or scored. A stored example has one provenance for all of its labels.
Provenance = Literal["file", "admin", "model"]


class UtteranceLike(Protocol):
    """The input of a prediction: a text, and the slots that the bot had just asked for."""

    @property
    def text(self) -> str: ...

    @property
    def requested_slots(self) -> Sequence[str]: ...


@dataclass(frozen=True, slots=True)
class Example:
    """An utterance with its labels."""

    text: str
    intent: str | None = None
    slots: tuple[Slot, ...] = ()
    """Non-overlapping, in text order."""
    ignored_spans: tuple[Span, ...] = ()
    """Spans whose label is unknown. They are excluded from the loss instead of being trained as "no slot"."""
    requested_slots: tuple[str, ...] = ()
    """The slots that the bot had just asked for."""

    @classmethod
    def from_partial_labels(cls, utterance: UtteranceLike, slots: Sequence[Slot]) -> Self:
        """Return an example of which only `slots`, in text order, are known. It has no intent."""
        gap_starts = [0, *(slot.end for slot in slots)]
        gap_ends = [*(slot.start for slot in slots), len(utterance.text)]
        gaps = (gap.strip_whitespace(utterance.text) for gap in map(Span, gap_starts, gap_ends))
        return cls(
            text=utterance.text,
            slots=tuple(slots),
            ignored_spans=tuple(gap for gap in gaps if gap),
            requested_slots=tuple(utterance.requested_slots),
        )


@dataclass(frozen=True, slots=True)
class AdminExample:
    """An example that an admin typed, or the label that an admin gave a stored utterance."""

    example: Example
    utterance_id: int | None = None
    """The utterance that the text comes from. Erasing it deletes the example."""
    is_intent_only: bool = False
    """Whether the slots are unknown. The example then has an utterance, which is out of scope if it has no intent."""


@dataclass(frozen=True)
class TrainingData:
    """The examples and rules from the user's training files."""

    train: Sequence[Example]
    validation: Sequence[Example]
    """Never trained on. Used to calibrate the novelty threshold and to run the quality gate."""
    rules: Rules = field(default_factory=Rules)
