"""Applies the user's rules: finds slots by regex or lookup table, and maps synonyms to canonical values."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

import regex

from slotscout.domain.parses import Entity
from slotscout.domain.rules import Rules
from slotscout.domain.synonyms import group_canonical_values
from slotscout.text.folding import FoldedText, fold_with_offsets
from slotscout.text.phrase_matcher import PhraseMatcher
from slotscout.text.spans import Slot, remove_overlaps
from slotscout.text.words import find_word_offsets, normalize_text

# A pattern that backtracks must not let one utterance stall the service.
_REGEX_TIMEOUT_S = 0.02
_MODEL_OVERRIDE_MIN_CONFIDENCE = 0.9
_MATCH_CONFIDENCE = 1.0


class RuleMatcher:
    """Matches the regexes, lookup tables and synonyms of `Rules`, ignoring case and typography."""

    def __init__(self, rules: Rules) -> None:
        self._lookup_matcher = PhraseMatcher(
            (value, slot_type) for slot_type, values in rules.lookups.items() for value in values
        )
        self._ambiguous_values = {
            (slot_type, normalize_text(value))
            for slot_type, values in rules.ambiguous_lookups.items()
            for value in values
        }
        self._patterns = [
            (slot_type, regex.compile(pattern, regex.IGNORECASE | regex.FULLCASE))
            for slot_type, patterns in rules.regexes.items()
            for pattern in patterns
        ]
        self._has_slot_rules = bool(rules.lookups or rules.ambiguous_lookups or rules.regexes)
        self._canonical_values = group_canonical_values(rules.synonyms)
        self._canonical_values_by_type = {
            slot_type: group_canonical_values(synonyms)
            for slot_type, synonyms in rules.synonyms_by_type.items()
        }

    def find_matches(self, text: str, predicted_entities: Sequence[Entity] = ()) -> list[Slot]:
        """Return the regex and lookup matches in text order.

        Of overlapping matches, the longest is kept, and of those one whose type is predicted there.
        """
        matches = [
            Slot(span.start, span.end, slot_type)
            for span, slot_types in self._lookup_matcher.find_matches(text)
            for slot_type in slot_types
        ]
        matches += self._iter_regex_matches(text)

        def get_priority(match: Slot) -> tuple[int, bool]:
            is_predicted = match.overlaps_any(
                entity for entity in predicted_entities if entity.entity == match.type
            )
            return match.end - match.start, is_predicted

        return remove_overlaps(sorted(matches, key=get_priority, reverse=True))

    def match_entities(self, text: str, predicted_entities: Sequence[Entity]) -> list[Entity]:
        """Return the matches that none of `predicted_entities` overrides, as entities.

        An ambiguous lookup value matches only where it is predicted, and keeps the confidence of that prediction.
        """
        if not self._has_slot_rules:
            return []
        entities = [
            _create_entity(match, text, predicted_entities)
            for match in self.find_matches(text, predicted_entities)
            if not any(_overrides_match(entity, match) for entity in predicted_entities)
        ]
        return remove_overlaps([*entities, *filter(self._is_ambiguous_value, predicted_entities)])

    def get_canonical_value(self, slot_type: str, value: str) -> str | None:
        """Return the value that `value` is a synonym of in `slot_type`, or None unless there is exactly one."""
        if not self._canonical_values and slot_type not in self._canonical_values_by_type:
            return None
        synonym = normalize_text(value)
        typed_values = self._canonical_values_by_type.get(slot_type, {}).get(synonym)
        canonical_values = typed_values or self._canonical_values.get(synonym, [])
        return canonical_values[0] if len(canonical_values) == 1 else None

    def _is_ambiguous_value(self, entity: Entity) -> bool:
        return (entity.entity, normalize_text(entity.value)) in self._ambiguous_values

    def _iter_regex_matches(self, text: str) -> Iterator[Slot]:
        """Yield the regex matches that neither start nor end within a word."""
        if not self._patterns:
            return
        mid_word_offsets = {
            offset for start, end in find_word_offsets(text) for offset in range(start + 1, end)
        }
        folded = fold_with_offsets(text, ignore_case=False)
        # The source text is searched too, because a pattern may name a character that folding replaces.
        variants = [folded] if folded.text == text else [folded, FoldedText(text)]
        for (slot_type, pattern), variant in product(self._patterns, variants):
            with suppress(TimeoutError):
                for match in pattern.finditer(variant.text, timeout=_REGEX_TIMEOUT_S):
                    [(start, end)] = variant.restore_offsets([match.span()])
                    slot = Slot(start, end, slot_type).strip_whitespace(text)
                    if slot and slot.start not in mid_word_offsets and slot.end not in mid_word_offsets:
                        yield slot


def _create_entity(match: Slot, text: str, predicted_entities: Sequence[Entity]) -> Entity:
    """Return `match` with the role and the group of a predicted entity of its type that it overlaps."""
    supporting_entities = (
        entity for entity in predicted_entities if entity.entity == match.type and entity.overlaps(match)
    )
    role, group = next(((entity.role, entity.group) for entity in supporting_entities), (None, None))
    return Entity(match.start, match.end, match.type, match.get_text(text), _MATCH_CONFIDENCE, role, group)


def _overrides_match(entity: Entity, match: Slot) -> bool:
    """Return whether a confident `entity` contains `match`, and is longer or has another type."""
    contains_match = entity.start <= match.start and match.end <= entity.end
    is_longer = entity.end - entity.start > match.end - match.start
    is_confident = entity.confidence >= _MODEL_OVERRIDE_MIN_CONFIDENCE
    return contains_match and is_confident and (is_longer or entity.entity != match.type)
