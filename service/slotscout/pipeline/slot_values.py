"""Applies the built-in values of a text to its slots: fills requested slots, and resolves declared ones."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from slotscout.domain.parses import BuiltinEntity, BuiltinKind, Entity
from slotscout.pipeline.rule_matcher import RuleMatcher
from slotscout.pipeline.short_answers import ANSWER_CONFIDENCE, ShortAnswerMatcher
from slotscout.text.answer_words import REFUSAL_WORDS
from slotscout.text.spans import Span, SpanT, remove_overlaps
from slotscout.text.words import normalize_text
from slotscout.values.analysis import Analysis
from slotscout.values.declared_slots import resolve_slot
from slotscout.values.resolver import Resolver

# A refusal such as "not on Friday" is looked for in this many words and characters before a value.
_MAX_REFUSAL_WORDS = 3
_MAX_REFUSAL_CHARACTERS = 40
# No value overlaps more slots than this on either side of its own.
_MAX_NEIGHBORS = 8


def fill_requested_slots(
    analysis: Analysis,
    entities: list[Entity],
    requested_slots: Sequence[str],
    get_kind: Callable[[str], BuiltinKind | None],
) -> list[Entity]:
    """Return `entities` with the unfilled `requested_slots` filled from the built-in values that no entity has.

    Slots of one kind take its values in order. If there are more values than slots, none is filled.
    """
    slot_types_by_kind: dict[BuiltinKind, list[str]] = {}
    filled_types = {entity.entity for entity in entities}
    for slot_type in dict.fromkeys(requested_slots):
        if slot_type not in filled_types and (kind := get_kind(slot_type)):
            slot_types_by_kind.setdefault(kind, []).append(slot_type)
    if not slot_types_by_kind:
        return entities

    free_values = [
        value
        for value in analysis.entities
        if not _is_taken(value, entities, get_kind) and not _is_refused(analysis.text, value)
    ]
    answers: list[Entity] = []
    for kind, slot_types in slot_types_by_kind.items():
        values = [value for value in free_values if value.entity == kind]
        if kind == "money" and not values and "number" not in slot_types_by_kind:
            values = [
                value
                for value in free_values
                if value.entity == "number" and _is_bare_number(analysis, value)
            ]
        if len(values) <= len(slot_types):
            answers += map(_create_answer, slot_types, values)
    return remove_overlaps([*answers, *entities])


def _is_taken(
    value: BuiltinEntity, entities: Sequence[Entity], get_kind: Callable[[str], BuiltinKind | None]
) -> bool:
    """Return whether an entity has `value`. One that takes a fragment for another kind of value does not count."""
    return any(
        entity.end - entity.start >= value.end - value.start or get_kind(entity.entity) == value.entity
        for entity in _select_overlapping(entities, value)
    )


def _select_overlapping(spans: Sequence[SpanT], span: Span) -> Sequence[SpanT]:
    """Return those of `spans` that overlap `span`. They must be in text order, and not overlap each other."""
    first_index = bisect_right(spans, span.start, key=lambda other: other.end)
    return spans[first_index : bisect_left(spans, span.end, key=lambda other: other.start)]


def _is_bare_number(analysis: Analysis, value: Span) -> bool:
    """Return whether no noun follows `value`, as one does in "2 tickets"."""
    return analysis.sentence.is_boundary(analysis.sentence.get_token_range(value).stop)


def _is_refused(text: str, value: Span) -> bool:
    """Return whether a word such as "not" precedes `value` in its clause."""
    clause = text[max(value.start - _MAX_REFUSAL_CHARACTERS, 0) : value.start].rpartition(",")[2]
    return not REFUSAL_WORDS.isdisjoint(normalize_text(clause).split()[-_MAX_REFUSAL_WORDS:])


def _create_answer(slot_type: str, value: BuiltinEntity) -> Entity:
    resolved = value.resolved if slot_type == value.entity else None
    return Entity(value.start, value.end, slot_type, value.value, ANSWER_CONFIDENCE, resolved=resolved)


def retype_durations(
    analysis: Analysis,
    entities: list[Entity],
    intent_probabilities: NDArray[np.floating],
    matcher: ShortAnswerMatcher,
) -> list[Entity]:
    """Give a duration within a date or a time, such as "in 3 days", the intent's type for that kind of value.

    This applies only if training had no duration of that type with the intent, and exactly one such other type.
    """
    retyped_entities = []
    for entity in entities:
        if matcher.get_builtin_kind(entity.entity) == "duration":
            kinds = {value.entity for value in _select_overlapping(analysis.entities, entity)} & {
                "date",
                "time",
            }
            intent_types = matcher.list_slot_types(int(intent_probabilities.argmax())) if kinds else []
            other_types = [name for name in intent_types if matcher.get_builtin_kind(name) in kinds]
            if len(other_types) == 1 and entity.entity not in (
                *intent_types,
                *analysis.context.requested_slots,
            ):
                entity = replace(entity, entity=other_types[0], role=None, group=None)
        retyped_entities.append(entity)
    return retyped_entities


def resolve_entities(
    analysis: Analysis,
    entities: Sequence[Entity],
    resolver: Resolver,
    rule_matcher: RuleMatcher,
    *,
    should_widen: bool,
) -> list[Entity]:
    """Set `resolved` to each entity's parsed value, or else to the value that it is a synonym of.

    With `should_widen`, an entity that has only a part of its value grows to all of it, and absorbs the other
    parts that have its type. It keeps its span if an entity of another type has a part.
    """
    resolved_entities: list[Entity] = []
    for index, entity in enumerate(entities):
        if resolved_entities and entity.overlaps(resolved_entities[-1]):
            continue
        if canonical_value := rule_matcher.get_canonical_value(entity.entity, entity.value):
            resolved = resolver.resolve_text(entity.entity, canonical_value, analysis.context)
            entity = replace(entity, resolved=canonical_value if resolved is None else resolved)
        elif resolver.has_value_kind(entity.entity):
            neighbors = [
                *resolved_entities[-_MAX_NEIGHBORS:],
                *entities[index + 1 : index + 1 + _MAX_NEIGHBORS],
            ]
            entity = _resolve_declared_entity(analysis, entity, neighbors, resolver, should_widen)
            while resolved_entities and entity.overlaps(resolved_entities[-1]):
                resolved_entities.pop()
        elif should_widen and ("<" in entity.value or "|" in entity.value):
            entity = _remove_link_markup(analysis, entity)
        resolved_entities.append(entity)
    return resolved_entities


def _remove_link_markup(analysis: Analysis, entity: Entity) -> Entity:
    """Narrow an entity such as Slack's `<mailto:jo@example.com|jo@example.com>` to its address."""
    values = _select_overlapping(analysis.entities, entity)
    if not values or any(value.entity not in ("email", "url") for value in values):
        return entity
    start, end = max(values[0].start, entity.start), min(values[0].end, entity.end)
    is_link = analysis.text.endswith(("<", "<mailto:"), 0, values[0].start)
    return replace(entity, start=start, end=end, value=analysis.text[start:end]) if is_link else entity


def _resolve_declared_entity(
    analysis: Analysis,
    entity: Entity,
    neighbors: Sequence[Entity],
    resolver: Resolver,
    should_widen: bool,
) -> Entity:
    other_entities = [other for other in neighbors if not _is_same_slot(other, entity)]
    value = resolve_slot(analysis, resolver.value_kinds[entity.entity], entity, other_entities)
    if value is None:
        return replace(
            entity, resolved=resolver.resolve_foreign_text(entity.entity, entity.value, analysis.context)
        )
    if not should_widen or value.span.overlaps_any(other_entities):
        return replace(entity, resolved=value.resolved)
    parts = [value.span, *filter(value.span.overlaps, neighbors)]
    start, end = min(part.start for part in parts), max(part.end for part in parts)
    return replace(entity, start=start, end=end, value=analysis.text[start:end], resolved=value.resolved)


def _is_same_slot(first: Entity, second: Entity) -> bool:
    """Return whether two entities may be parts of one slot."""
    return first.entity == second.entity and (first.role == second.role or not (first.role and second.role))
