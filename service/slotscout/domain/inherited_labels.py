"""The labels that an imported model has learned from reviews in another project."""

from collections.abc import Collection, Iterable

from slotscout.domain.examples import Example
from slotscout.domain.labels import Labels


def find_labels_without_examples(
    labels: Labels, examples: Collection[Example], approved_names: Iterable[str] = ()
) -> list[str]:
    """Return the intents and slot types of `labels` that neither `examples` nor `approved_names` have.

    Training a model on that data would make it forget them.
    """
    example_labels = Labels().extend_labels(examples)
    names = {*labels.intents}.difference(example_labels.intents)
    names |= {*labels.slot_types}.difference(example_labels.slot_types)
    return sorted(names.difference(approved_names))


def has_only_known_labels(example: Example, labels: Labels) -> bool:
    has_known_intent = example.intent is None or example.intent in labels.intents
    return has_known_intent and all(slot.type in labels.slot_types for slot in example.slots)
