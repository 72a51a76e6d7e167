"""Checks of a whole dataset, for problems that no single example shows."""

import unicodedata
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

from slotscout.data.dataset import Dataset, Location
from slotscout.data.near_duplicates import check_near_duplicates
from slotscout.data.unlabeled_values import check_unlabeled_values
from slotscout.domain.examples import Example
from slotscout.domain.synonyms import assign_synonym_types, group_canonical_values, merge_synonyms
from slotscout.text.words import normalize_text

MIN_EXAMPLES_PER_LABEL = 5


class _NormalizedLabels(NamedTuple):
    """The labels of an example, in a form that does not depend on case or spacing."""

    intent: str | None
    slots: list[tuple[str, str, str | None]]
    """The normalized text, the type and the role of every slot."""


def lint_dataset(dataset: Dataset) -> None:
    """Add warnings about conflicting, missing, near-duplicate or rare labels, and conflicting or unused rules."""
    # Unlike `dataset.slot_type_counts`, this counts only the slots that are used for training.
    slot_type_counts = Counter(slot.type for example in dataset.examples for slot in example.slots)
    _check_conflicting_labels(dataset)
    check_near_duplicates(dataset)
    check_unlabeled_values(dataset)
    _check_label_names(dataset, "intent", dataset.intent_counts)
    _check_label_names(dataset, "slot type", slot_type_counts)
    _check_unused_rules(dataset, set(slot_type_counts))
    _check_synonyms(dataset)


def _check_conflicting_labels(dataset: Dataset) -> None:
    """Warn about examples that have the same input as an earlier example, but different labels."""
    first_occurrences: dict[tuple[str, tuple[str, ...]], tuple[_NormalizedLabels, Location]] = {}
    for example, location in zip(dataset.examples, dataset.locations, strict=True):
        if example.ignored_spans:  # its labels are incomplete, so they cannot be compared
            continue
        model_input = (normalize_text(example.text), example.requested_slots)
        labels = _normalize_labels(example)
        first_labels, first_location = first_occurrences.setdefault(model_input, (labels, location))
        if labels != first_labels:
            message = f"conflicting labels: {example.text!r} has different labels in {first_location}"
            dataset.add_warning(location, message)


def _normalize_labels(example: Example) -> _NormalizedLabels:
    slots = [(normalize_text(slot.get_text(example.text)), slot.type, slot.role) for slot in example.slots]
    return _NormalizedLabels(example.intent, slots)


def _check_label_names(dataset: Dataset, label_kind: str, label_counts: Counter[str]) -> None:
    """Warn about labels that differ only in case or Unicode form, and about labels with too few examples."""
    first_spellings: dict[str, str] = {}
    for name, example_count in label_counts.items():
        normalized_name = unicodedata.normalize("NFKC", name).casefold()
        first_spelling = first_spellings.setdefault(normalized_name, name)
        if name != first_spelling:
            dataset.add_warning(
                location=None,
                message=f"the {label_kind}s {first_spelling!a} and {name!a} are trained as separate labels; "
                "if they mean the same, use one spelling",
            )
        if example_count < MIN_EXAMPLES_PER_LABEL:
            dataset.add_warning(
                location=None,
                message=f"the {label_kind} {name!r} has too few examples: "
                f"{example_count}, where at least {MIN_EXAMPLES_PER_LABEL} are needed",
            )


def _check_unused_rules(dataset: Dataset, slot_types: set[str]) -> None:
    rules = dataset.rules
    rule_names = rules.regexes.keys() | rules.lookups.keys()
    for name in sorted(rule_names.difference(slot_types, rules.matched_types)):
        message = (
            f"the regex or lookup {name!r} has no effect, because no slot type has that name; "
            f"to use it, annotate {name!r} in at least {MIN_EXAMPLES_PER_LABEL} examples"
        )
        dataset.add_warning(location=None, message=message)


def _check_synonyms(dataset: Dataset) -> None:
    """Warn about synonyms that belong to no slot type, and about those with several values within one type."""
    rules = dataset.rules
    assigned_synonyms = assign_synonym_types(rules, dataset.examples)
    unassigned_synonyms = {
        canonical_value: synonyms
        for canonical_value, synonyms in rules.synonyms.items()
        if not any(canonical_value in values for values in assigned_synonyms.values())
    }
    for canonical_value in unassigned_synonyms:
        message = (
            f"the synonyms of {canonical_value!r} are not learned, because their slot type is unknown; "
            f"annotate {canonical_value!r} in an example"
        )
        dataset.add_warning(location=None, message=message)

    _check_synonym_conflicts(dataset, "declared", unassigned_synonyms)
    for slot_type, synonyms in merge_synonyms(rules.synonyms_by_type, assigned_synonyms).items():
        _check_synonym_conflicts(dataset, slot_type, synonyms)


def _check_synonym_conflicts(dataset: Dataset, scope: str, synonyms: Mapping[str, list[str]]) -> None:
    for synonym, canonical_values in group_canonical_values(synonyms).items():
        if len(canonical_values) > 1:
            spelling = next(text for text in synonyms[canonical_values[0]] if normalize_text(text) == synonym)
            message = (
                f"conflicting synonyms: the {scope} synonym {spelling!r} stands for "
                f"{' and '.join(map(repr, canonical_values))}, so it resolves to none of them"
            )
            dataset.add_warning(location=None, message=message)
