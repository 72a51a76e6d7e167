"""Review decisions on proposals, and the labels that follow from them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self, TypeVar

from slotscout.domain.examples import Provenance
from slotscout.domain.proposals import Mention, ProposalSpan
from slotscout.text.spans import Slot, Span, remove_overlaps

ReviewStatus = Literal[
    "confirmed",  # listed by id in an approval
    "accepted",  # shown and not excluded in an approval that lists no ids
    "promoted",  # shown in a proposal that unattended mode approved
    "excluded",  # excluded from an approval
    "rejected",  # shown in a proposal that was rejected
    "suppressed",  # not shown in a rejected proposal; it keeps its value stored after the other spans have expired
]

# The statuses that make a span a slot, in descending order of precedence.
APPROVED_STATUSES: tuple[ReviewStatus, ...] = ("confirmed", "accepted", "promoted")
# The statuses that record an admin's judgment of the span or utterance itself.
ADMIN_STATUSES: tuple[ReviewStatus, ...] = ("confirmed", "accepted", "excluded", "rejected")

# Every fifth example of a decision, starting with the third, is held out for the quality gate.
VALIDATION_SLICE = slice(2, None, 5)


@dataclass(frozen=True, slots=True)
class ReviewedSpan(Span):
    """A span of an approved or rejected proposal."""

    utterance_id: int
    decision_id: int
    slot_type: str | None
    """The name under which the proposal was approved, or None if it was rejected."""
    status: ReviewStatus | None
    """None for a span that the admin did not review."""
    is_validation: bool
    is_corrected: bool = False

    @property
    def provenance(self) -> Provenance:
        """Who judged the span. One that unattended mode approved, or that was never shown, is a model's guess."""
        return "admin" if self.status in ADMIN_STATUSES else "model"

    def is_settled(self, last_decision_id: int) -> bool:
        """Return whether the span must not be proposed by a model that is trained up to `last_decision_id`.

        An approved proposal's unreviewed span can be proposed again once the model has learned that approval.
        """
        return self.slot_type is None or self.status is not None or self.decision_id > last_decision_id


@dataclass(frozen=True, slots=True)
class SpanReview(Span):
    """What a decision stores about one span of its proposal. It contains no text."""

    span_id: int
    status: ReviewStatus
    is_validation: bool
    is_corrected: bool

    @classmethod
    def from_span(cls, span: ProposalSpan, status: ReviewStatus, *, is_validation: bool = False) -> Self:
        return cls(span.start, span.end, span.id, status, is_validation, span.is_corrected)


@dataclass(frozen=True)
class Exclusions:
    """What an approval leaves out: single examples, and all spans with certain values."""

    example_ids: Sequence[int] = ()
    values: Sequence[str] = ()


_UtteranceSpanT = TypeVar("_UtteranceSpanT", ReviewedSpan, Mention)


def select_validation_span_ids(approved_spans: Sequence[ProposalSpan]) -> set[int]:
    """Return the ids of the spans of one approval that are held out from training.

    A correction is what the model most needs to learn, so another span replaces any whose utterance has one.
    """
    regular_spans = approved_spans[VALIDATION_SLICE]
    corrected_texts = {span.text for span in approved_spans if span.is_corrected}
    eligible_ids = dict.fromkeys(
        span.id for span in (*regular_spans, *reversed(approved_spans)) if span.text not in corrected_texts
    )
    return set(list(eligible_ids)[: len(regular_spans)])


def get_validation_utterance_ids(reviewed_spans: Collection[ReviewedSpan]) -> set[int]:
    """Return the ids of the held-out utterances. A correction in any approval returns one to training."""
    corrected_ids = {
        span.utterance_id for span in reviewed_spans if span.is_corrected and span.status in APPROVED_STATUSES
    }
    return {span.utterance_id for span in reviewed_spans if span.is_validation} - corrected_ids


def review_rejected_spans(spans: Collection[ProposalSpan]) -> list[SpanReview]:
    """Return the reviews of a rejected proposal: its shown spans, and one span of each value that is not shown."""
    shown_spans = [span for span in spans if span.is_shown]
    shown_values = {span.normalized_text for span in shown_spans}
    hidden_spans = {span.normalized_text: span for span in spans if span.normalized_text not in shown_values}
    return [
        *(SpanReview.from_span(span, "rejected") for span in shown_spans),
        *(SpanReview.from_span(span, "suppressed") for span in hidden_spans.values()),
    ]


def group_by_utterance(spans: Iterable[_UtteranceSpanT]) -> dict[int, list[_UtteranceSpanT]]:
    """Group spans by utterance id, preserving their order."""
    spans_by_utterance = defaultdict(list)
    for span in spans:
        spans_by_utterance[span.utterance_id].append(span)
    return dict(spans_by_utterance)


def get_approved_slots(reviewed_spans: Sequence[ReviewedSpan]) -> list[Slot]:
    """Return the approved slots of one utterance, in text order.

    Of two overlapping spans, the one whose status comes first in `APPROVED_STATUSES` is kept, because its
    boundaries were checked more closely. With equal statuses, the earlier one in `reviewed_spans` is kept.
    """
    return remove_overlaps(
        Slot(span.start, span.end, span.slot_type)
        for status in APPROVED_STATUSES
        for span in reviewed_spans
        if span.status == status and span.slot_type
    )


def get_admin_slots(reviewed_spans: Iterable[ReviewedSpan]) -> list[Slot]:
    """Return the slots of one utterance that the admin approved, in text order."""
    return get_approved_slots([span for span in reviewed_spans if span.provenance == "admin"])
