"""Selects the regexes and lookup values that are precise enough to fill slots without the network, and value kinds."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import get_args

from slotscout.domain.examples import Example, TrainingData
from slotscout.domain.rules import Rules, ValueKind
from slotscout.domain.synonyms import assign_synonym_types, merge_synonyms
from slotscout.pipeline.rule_matcher import RuleMatcher
from slotscout.settings import Settings
from slotscout.text.spans import Slot, Span
from slotscout.text.tokenizer import Tokenizer
from slotscout.text.words import normalize_text
from slotscout.values.analysis import Analysis
from slotscout.values.declared_slots import resolve_slot
from slotscout.values.grammar import load_grammar
from slotscout.values.resolver import select_locale
from slotscout_training.model.everyday_words import EverydayWordFinder
from slotscout_training.model.network import SlotNetwork

_MIN_PRECISION = 0.8
_MIN_VALUE_RATIO = 0.9
_VALUE_KINDS: tuple[ValueKind, ...] = get_args(ValueKind)
# Order numbers and postal codes are no quantities.
_CODE_PATTERN = re.compile(r"\d{4}|^0\d")


def select_rules(training_data: TrainingData, network: SlotNetwork, tokenizer: Tokenizer) -> Rules:
    """Return the rules of `training_data` as the bundle of `network` stores them.

    Synonyms that were declared without a slot type join the lookup tables of their types. A rule is kept only if
    it is named after a type of `network`, or defines one of the matched types. For a type of `network`, imprecise
    regexes are dropped, and ambiguous values move to `ambiguous_lookups`.
    """
    rules, examples, slot_types = training_data.rules, training_data.train, network.labels.slot_types
    assigned_synonyms = assign_synonym_types(rules, [*examples, *training_data.validation])
    lookups = {}
    for slot_type in dict.fromkeys((*slot_types, *rules.matched_types)):
        synonyms = [text for texts in assigned_synonyms.get(slot_type, {}).values() for text in texts]
        if values := [*rules.lookups.get(slot_type, ()), *synonyms]:
            lookups[slot_type] = list(dict.fromkeys(values))

    ambiguous_lookups = {}
    if learned_types := [slot_type for slot_type in slot_types if slot_type in lookups]:
        finder = EverydayWordFinder(network, tokenizer, examples)
        for slot_type in learned_types:
            values = lookups[slot_type]
            ambiguous_values = finder.find_everyday_words(slot_type, values)
            ambiguous_values |= _find_unlabeled_values(slot_type, values, examples)
            lookups[slot_type] = [value for value in values if normalize_text(value) not in ambiguous_values]
            ambiguous_lookups[slot_type] = [
                value for value in values if normalize_text(value) in ambiguous_values
            ]

    return rules.model_copy(
        update={
            "synonyms_by_type": merge_synonyms(rules.synonyms_by_type, assigned_synonyms),
            "regexes": _select_regexes(rules, examples, slot_types),
            "lookups": lookups,
            "ambiguous_lookups": ambiguous_lookups,
        }
    )


def add_value_kinds(
    rules: Rules, examples: Sequence[Example], slot_types: Collection[str], settings: Settings
) -> Rules:
    """Return `rules` with a value kind for each of `slot_types` whose slots are nearly all built-in values of it."""
    if not slot_types:
        return rules
    grammar = load_grammar(select_locale(rules, settings))
    slots_by_type: dict[str, list[tuple[Analysis, Slot]]] = defaultdict(list)
    for example in examples:
        if slots := [slot for slot in example.slots if slot.type in slot_types]:
            analysis = Analysis(grammar, example.text)
            for slot in slots:
                slots_by_type[slot.type].append((analysis, slot))
    value_kinds = {name: kind for name, slots in slots_by_type.items() if (kind := _infer_value_kind(slots))}
    return rules.model_copy(update={"value_kinds": value_kinds | rules.value_kinds})


def _infer_value_kind(slots: Sequence[tuple[Analysis, Slot]]) -> ValueKind | None:
    """Return the commonest kind of built-in entity among `slots`, if nearly all of them are whole values of it."""
    kind_counts = Counter(
        entity.entity for analysis, slot in slots for entity in analysis.entities if entity.overlaps(slot)
    )
    kind = max(_VALUE_KINDS, key=kind_counts.__getitem__)
    value_count = 0
    for analysis, slot in slots:
        value = resolve_slot(analysis, kind, slot)
        is_code = kind == "number" and _CODE_PATTERN.search(slot.get_text(analysis.text))
        value_count += value is not None and value.span == Span(slot.start, slot.end) and not is_code
    return kind if kind_counts[kind] and value_count >= _MIN_VALUE_RATIO * len(slots) else None


def describe_dropped_rules(declared_rules: Rules, selected_rules: Rules) -> Iterator[str]:
    """Yield a message for each rule of a slot type that `select_rules` dropped or restricted.

    `lint_dataset` reports the rules that belong to no slot type.
    """
    for slot_type, kept_patterns in selected_rules.regexes.items():
        for pattern in declared_rules.regexes[slot_type]:
            if pattern not in kept_patterns:
                yield (
                    f"the regex `{pattern}` is not used, because over {1 - _MIN_PRECISION:.0%} of its matches "
                    f"in the examples are not annotated as {slot_type!r}"
                )
    for slot_type, values in selected_rules.ambiguous_lookups.items():
        if values:
            yield (
                f"these values of {slot_type!r} have other meanings, so they fill the slot only where the model "
                f"recognizes them in context: {', '.join(map(repr, values))}"
            )


def _select_regexes(
    rules: Rules, examples: Sequence[Example], slot_types: Collection[str]
) -> dict[str, list[str]]:
    regexes = {}
    for name, patterns in rules.regexes.items():
        if name in slot_types:
            regexes[name] = [pattern for pattern in patterns if _is_precise_regex(name, pattern, examples)]
        elif name in rules.matched_types:
            regexes[name] = patterns
    return regexes


def _is_precise_regex(slot_type: str, pattern: str, examples: Sequence[Example]) -> bool:
    """Return whether enough matches overlap a gold slot of `slot_type`. A regex that never matches passes."""
    matcher = RuleMatcher(Rules(regexes={slot_type: [pattern]}))
    match_count = correct_count = 0
    for example in examples:
        for match in matcher.find_matches(example.text):
            if not match.overlaps_any(example.ignored_spans):
                match_count += 1
                correct_count += match.overlaps_any(slot for slot in example.slots if slot.type == slot_type)
    return correct_count >= _MIN_PRECISION * match_count


def _find_unlabeled_values(slot_type: str, values: list[str], examples: Sequence[Example]) -> set[str]:
    """Return the normalized `values` that `examples` too often use outside any slot.

    A value within a slot of another type counts neither way, because a confident prediction overrides its match.
    """
    matcher = RuleMatcher(Rules(lookups={slot_type: values}))
    labeled_counts: Counter[str] = Counter()
    unlabeled_counts: Counter[str] = Counter()
    for example in examples:
        for match in matcher.find_matches(example.text):
            value = normalize_text(match.get_text(example.text))
            labeled_counts[value] += match.overlaps_any(
                slot for slot in example.slots if slot.type == slot_type
            )
            unlabeled_counts[value] += not match.overlaps_any((*example.slots, *example.ignored_spans))
    return {
        value
        for value, labeled_count in labeled_counts.items()
        if labeled_count < _MIN_PRECISION * (labeled_count + unlabeled_counts[value])
    }
