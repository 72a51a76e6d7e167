"""Decides which parts of an utterance are sensitive because of their slot type."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from slotscout.domain.examples import Example
from slotscout.text.identifiers import ValueSpans
from slotscout.text.masking import mask_text
from slotscout.text.spans import Slot, Span
from slotscout.text.words import normalize_text

# Matches the normalized name of a slot type that holds a credential, such as `card_pin` or `newPassword`.
_SECRET_NAME_PATTERN = re.compile(
    r"\b(?:m?pin|cv[vc]|t?otp|secret|pwd|passwd)(?:code|number|s)?\b"
    r"|pass[\W_]*(?:wor[dt]|code|phrase)|kennwort|(?:security|verification)[\W_]*(?:code|answer)"
)
# With the words of the slot type's name, these introduce an answer: "sure, my PIN is ...".
_INTRODUCTION_WORDS = frozenset(
    ("sure", "ok", "okay", "yes", "yeah", "my", "the", "new", "it", "its", "s", "is", ",", "'", "\u2019", ":")
)


@dataclass(frozen=True)
class MaskingPolicy:
    """What is replaced in a text before it is stored, in addition to the identifiers in it."""

    find_value_spans: Callable[[str], ValueSpans]
    """Returns the dates, times and amounts of a text, which are kept."""
    patterns: Sequence[re.Pattern[str]] = ()
    sensitive_slot_types: frozenset[str] = frozenset()

    def is_sensitive_type(self, slot_type: str) -> bool:
        """Return whether `slot_type` is listed in any letter case, or is named like a PIN or a password."""
        return _is_secret_name(slot_type) or any(
            slot_type.casefold() == listed_type.casefold() for listed_type in self.sensitive_slot_types
        )

    def mask_utterance(
        self,
        text: str,
        slots: Iterable[Slot] = (),
        requested_slots: Iterable[str] = (),
        novel_slots: Iterable[Span] = (),
    ) -> str:
        """Return `text` with surrogates at the same offsets.

        A model can miss all or part of a value. So a novel slot that overlaps a sensitive slot is replaced too,
        and so is the whole answer if a sensitive type was requested.
        """
        sensitive_slots = [slot for slot in slots if self.is_sensitive_type(slot.type)]
        spans = [*sensitive_slots, *(span for span in novel_slots if span.overlaps_any(sensitive_slots))]
        if requested_type := next(filter(self.is_sensitive_type, requested_slots), None):
            spans.append(_find_answer(text, requested_type))
        return mask_text(text, self.patterns, spans, self.find_value_spans(text))

    def mask_example(self, example: Example) -> Example:
        """Return `example` with surrogates. A requested value that is labeled needs no more than its slot replaced."""
        labeled_types = {slot.type for slot in example.slots}
        unlabeled_requests = [name for name in example.requested_slots if name not in labeled_types]
        return replace(example, text=self.mask_utterance(example.text, example.slots, unlabeled_requests))


@lru_cache(maxsize=1_024)
def _is_secret_name(slot_type: str) -> bool:
    return _SECRET_NAME_PATTERN.search(normalize_text(slot_type)) is not None


def _find_answer(text: str, slot_type: str) -> Span:
    """Return the part of `text` after its introduction, or all of it if it has no other word."""
    introduction_words = _INTRODUCTION_WORDS.union(normalize_text(slot_type).split())
    for token in re.finditer(r"\S+", text):
        if not introduction_words.issuperset(normalize_text(token[0]).split()):
            return Span(token.start(), len(text))
    return Span(0, len(text))
