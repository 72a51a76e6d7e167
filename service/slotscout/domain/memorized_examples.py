"""The labels of training examples, keyed by a hash of their input, so that a bundle stores no example's text.

Texts with the same `normalize_text` share an entry. Slots are therefore stored as normalized offsets, which count
the characters of the normalized words and so do not depend on case, spacing or Unicode form.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, groupby
from typing import Final, NamedTuple
from unicodedata import category

import regex

from slotscout.domain.examples import Example
from slotscout.domain.parses import Entity, Intent
from slotscout.text.hashing import hash_text
from slotscout.text.spans import Span, remove_overlaps
from slotscout.text.words import find_word_offsets, normalize_text

_CONFIDENCE: Final = 1.0
# Skin tones and variation selectors.
_EMOJI_MODIFIER_PATTERN = regex.compile(r"[\p{Emoji_Modifier}\p{Variation_Selector}]")


class MemorizedSlot(NamedTuple):
    """A slot at normalized offsets. The field order is stored in bundles."""

    start: int
    end: int
    type: str
    role: str | None
    group: str | None


class MemorizedExample(NamedTuple):
    """The labels that a person gave a text. The field order is stored in bundles."""

    intent: str | None
    slots: tuple[MemorizedSlot, ...]
    unlabeled_types: tuple[str, ...]
    """The slot types that the text may contain without a label, such as those that were approved later."""

    @classmethod
    def from_example(cls, example: Example, unlabeled_types: Iterable[str] = ()) -> "MemorizedExample":
        offset_map = _OffsetMap(example.text)
        slots = []
        for slot in example.slots:
            span = offset_map.normalize_span(slot)
            if span.start < span.end:
                slots.append(MemorizedSlot(span.start, span.end, slot.type, slot.role, slot.group))
        return cls(example.intent, tuple(slots), tuple(sorted(unlabeled_types)))

    def correct_entities(self, text: str, predicted_entities: Iterable[Entity]) -> list[Entity]:
        """Return the slots as entities of `text`, and those of `predicted_entities` that have an unlabeled type."""
        offset_map = _OffsetMap(text)
        entities = []
        for slot in self.slots:
            span = offset_map.restore_span(Span(slot.start, slot.end))
            value = span.get_text(text)
            entities.append(
                Entity(span.start, span.end, slot.type, value, _CONFIDENCE, slot.role, slot.group)
            )
        entities += [entity for entity in predicted_entities if entity.entity in self.unlabeled_types]
        return remove_overlaps(entities)

    def correct_intent_ranking(self, predicted_ranking: list[Intent]) -> list[Intent]:
        """Return a ranking of the same length in which the example's intent, if any, has all the confidence."""
        if self.intent is None:
            return predicted_ranking
        other_intents = [
            Intent(intent.name, 0.0) for intent in predicted_ranking if intent.name != self.intent
        ]
        return [Intent(self.intent, _CONFIDENCE), *other_intents][: len(predicted_ranking)]


# The keys are results of `hash_input`.
MemorizedExamples = Mapping[str, MemorizedExample]


def hash_input(text: str, requested_slots: Sequence[str] = ()) -> str:
    """Return the key of a text with its requested slots. Keys are stored, so the algorithm must not change."""
    return hash_text("\n".join([normalize_text(text), *sorted(set(requested_slots))]))


def reduce_symbols(text: str) -> str | None:
    """Return the distinct emoji of a text, or else its distinct punctuation. None if it has a letter or a digit.

    The encoder cannot read such a text, so only an example can give it a meaning. "👍🏽👍🏽!" reduces to "👍".
    """
    if any(map(str.isalnum, text)):
        return None
    symbols = set(normalize_text(_EMOJI_MODIFIER_PATTERN.sub("", text)).split())
    emoji = {symbol for symbol in symbols if category(symbol[0]) == "So"}
    # The order of punctuation distinguishes emoticons, such as ":)" and "):".
    return (
        " ".join(sorted(emoji)) if emoji else "".join(symbol for symbol, _ in groupby("".join(text.split())))
    )


def find_memorized_example(
    examples: MemorizedExamples,
    text: str,
    requested_slots: Sequence[str],
    predicted_entities: Iterable[Entity],
) -> MemorizedExample | None:
    """Return the example that has this text and these requested slots, or None.

    An example without requested slots also applies under any request, unless it lacks a requested slot that
    `predicted_entities` fill: the request then changes what the text means.
    """
    if not examples:
        return None
    if requested_slots and (example := examples.get(hash_input(text, requested_slots))):
        return example
    example = examples.get(hash_input(text))
    if example is None and (symbols := reduce_symbols(text)):
        example = examples.get(hash_input(symbols))
        if example and example.slots:  # Their offsets would not fit `text`.
            return None
    if example is None:
        return None
    answered_types = {entity.entity for entity in predicted_entities if entity.entity in requested_slots}
    return example if answered_types <= {slot.type for slot in example.slots} else None


class _OffsetMap:
    """Converts between the offsets of a text and its normalized offsets. Word boundaries convert exactly."""

    def __init__(self, text: str) -> None:
        self._word_offsets = find_word_offsets(text)
        words = [text[start:end] for start, end in self._word_offsets]
        lengths = [len(word if word.isascii() else normalize_text(word).replace(" ", "")) for word in words]
        # The normalized offset of each word's start, followed by that of the end of the text.
        self._boundaries = [0, *accumulate(lengths)]

    def normalize_span(self, span: Span) -> Span:
        return Span(self._normalize_offset(span.start), self._normalize_offset(span.end))

    def restore_span(self, normalized_span: Span) -> Span:
        """Return the span of the text. It neither starts nor ends with the whitespace between two words."""
        first_index = bisect_right(self._boundaries, normalized_span.start) - 1
        last_index = bisect_left(self._boundaries, normalized_span.end) - 1
        return Span(
            self._restore_offset(normalized_span.start, first_index),
            self._restore_offset(normalized_span.end, last_index),
        )

    def _normalize_offset(self, offset: int) -> int:
        for index, (start, end) in enumerate(self._word_offsets):
            if offset < end:
                return min(self._boundaries[index] + max(offset - start, 0), self._boundaries[index + 1])
        return self._boundaries[-1]

    def _restore_offset(self, normalized_offset: int, word_index: int) -> int:
        start, end = self._word_offsets[word_index]
        if normalized_offset == self._boundaries[word_index + 1]:
            return end
        return min(start + normalized_offset - self._boundaries[word_index], end)
