"""Conversion between domain objects and the contents of JSON columns.

The keys and field orders in this module are a storage format: existing databases depend on them.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from slotscout.domain.rules import Rules
from slotscout.text.spans import Slot, Span

# The stored JSON key of each field.
_RULES_KEYS = {
    "synonyms": "synonyms",
    "synonyms_by_type": "synonyms_by_type",
    "regexes": "regexes",
    "lookups": "lookups",
    "matched_types": "matched_types",
    "value_kinds": "value_kinds",
    "rasa": "rasa",
}


def serialize_spans(spans: Iterable[Span]) -> list[list[int]]:
    """Encode each span as `[start, end]`."""
    return [[span.start, span.end] for span in spans]


def deserialize_spans(document: Iterable[Sequence[int]]) -> tuple[Span, ...]:
    return tuple(Span(start=start, end=end) for start, end in document)


def serialize_slots(slots: Iterable[Slot]) -> list[list[int | str | None]]:
    """Encode each slot as `[start, end, type, role, group]`."""
    return [[slot.start, slot.end, slot.type, slot.role, slot.group] for slot in slots]


def deserialize_slots(document: Iterable[Sequence[Any]]) -> tuple[Slot, ...]:
    return tuple(
        Slot(start=start, end=end, type=slot_type, role=role, group=group)
        for start, end, slot_type, role, group in document
    )


def serialize_rules(rules: Rules) -> dict[str, Any]:
    values = rules.model_dump()
    return {key: values[field] for field, key in _RULES_KEYS.items()}


def deserialize_rules(document: dict[str, Any]) -> Rules:
    return Rules(**{field: document[key] for field, key in _RULES_KEYS.items() if key in document})
