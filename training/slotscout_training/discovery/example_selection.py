"""Limits a list of examples without losing a slot type."""

from collections import Counter
from collections.abc import Iterable

from slotscout.domain.examples import Example


def select_examples(examples: Iterable[Example], count_per_type: int, first_count: int = 0) -> list[Example]:
    """Return the first `first_count` examples, and each later one with a type that has under `count_per_type` slots."""
    slot_counts: Counter[str] = Counter()
    selected_examples: list[Example] = []
    for example in examples:
        has_rare_type = any(slot_counts[slot.type] < count_per_type for slot in example.slots)
        if len(selected_examples) < first_count or has_rare_type:
            selected_examples.append(example)
            slot_counts.update(slot.type for slot in example.slots)
    return selected_examples
