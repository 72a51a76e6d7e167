"""Conversion of parses to Rasa's formats."""

import re
from collections.abc import Sequence
from typing import Any

import orjson

from slotscout.domain.evaluation import REJECTED_INTENT
from slotscout.domain.parses import Entity, Intent, Parse

JsonObject = dict[str, Any]

_CONFIDENCE_DECIMALS = 4
_SHORTHAND = re.compile(
    r"/(?P<intent>[^\s{@]+) *(?:@(?P<confidence>\d+(?:\.\d*)?|\.\d+))? *(?P<entities>\{.*)?", re.DOTALL
)


def convert_parse(parse: Parse, *, fallback_threshold: float, fallback_margin: float) -> JsonObject:
    """Return `parse` as a response of Rasa's `/model/parse`, with slotscout's own fields added.

    The intent becomes `nlu_fallback` if the text is out of scope. As with Rasa's FallbackClassifier, it also
    does if the highest confidence is below `fallback_threshold`, or exceeds the second highest by less than
    `fallback_margin`.
    """
    intent_ranking = _merge_retrieval_intents(parse.intent_ranking)
    is_out_of_scope = parse.out_of_scope and bool(parse.text)
    if is_out_of_scope or _should_fall_back(intent_ranking, fallback_threshold, fallback_margin):
        intent_ranking.insert(0, Intent(REJECTED_INTENT, fallback_threshold))
    entities = [_convert_entity(entity) for entity in parse.entities]
    response = _build_response(parse.text, intent_ranking, entities, _select_responses(parse.intent_ranking))
    return response | {
        "out_of_scope": parse.out_of_scope,
        "builtin_entities": parse.builtin_entities,
        "novel_slots": parse.novel_slots,
        "model_version": parse.model_version,
    }


def parse_shorthand(text: str) -> JsonObject | None:
    """Return the response to a button payload such as `/inform@0.8{"city": "Oslo"}`, or None for other text.

    The model need not know the intent or the entity names.
    """
    match = _SHORTHAND.fullmatch(text)
    if match is None:
        return None
    confidence = min(float(match["confidence"] or 1), 1.0)
    intents = [Intent(match["intent"], confidence)]
    entities = _parse_shorthand_entities(match)
    response = _build_response(text, _merge_retrieval_intents(intents), entities, _select_responses(intents))
    return response | {"out_of_scope": False, "builtin_entities": [], "novel_slots": []}


def _parse_shorthand_entities(match: re.Match[str]) -> list[JsonObject]:
    """Return one entity per value in the payload's JSON object, or none if it is malformed or too deep."""
    try:
        values_by_name = orjson.loads(match["entities"] or "{}")
        # orjson reads deeper nesting than it writes. The response has each value two levels further down.
        orjson.dumps([[values_by_name]])
    except (orjson.JSONDecodeError, orjson.JSONEncodeError):
        return []
    start, end = match.span("entities")
    entities = []
    for name, value_or_list in values_by_name.items():
        values = value_or_list if isinstance(value_or_list, list) else [value_or_list]
        entities += [{"entity": name, "value": value, "start": start, "end": end} for value in values]
    return entities


def _build_response(
    text: str, intent_ranking: list[Intent], entities: list[JsonObject], selections: JsonObject
) -> JsonObject:
    response: JsonObject = {
        "text": text,
        "intent": intent_ranking[0] if intent_ranking else Intent("", 0.0),
        "intent_ranking": intent_ranking,
        "entities": entities,
    }
    if selections:
        response["response_selector"] = {"all_retrieval_intents": list(selections), **selections}
    return response


def _merge_retrieval_intents(intent_ranking: Sequence[Intent]) -> list[Intent]:
    """Sum intents such as `faq/hours` and `faq/prices` into their retrieval intent `faq`, and rank again."""
    confidences: dict[str, float] = {}
    for intent in intent_ranking:
        name, _, _ = intent.name.partition("/")
        total = round(confidences.get(name, 0) + intent.confidence, _CONFIDENCE_DECIMALS)
        confidences[name] = min(total, 1)
    intents = [Intent(name, confidence) for name, confidence in confidences.items()]
    return sorted(intents, key=lambda intent: -intent.confidence)


def _select_responses(intent_ranking: Sequence[Intent]) -> JsonObject:
    """Return the highest-ranked response of each retrieval intent, as Rasa's ResponseSelector reports it."""
    intents_by_retrieval_name: dict[str, list[Intent]] = {}
    for intent in intent_ranking:
        retrieval_name, separator, _ = intent.name.partition("/")
        if separator:
            intents_by_retrieval_name.setdefault(retrieval_name, []).append(intent)

    selections = {}
    for retrieval_name, intents in intents_by_retrieval_name.items():
        top_intent = intents[0]
        total_confidence = sum(intent.confidence for intent in intents)
        response = {
            "intent_response_key": top_intent.name,
            "utter_action": f"utter_{top_intent.name}",
            "confidence": top_intent.confidence / (total_confidence or 1),
        }
        selections[retrieval_name] = {"response": response}
    return selections


def _should_fall_back(intent_ranking: Sequence[Intent], threshold: float, margin: float) -> bool:
    if not intent_ranking:
        return False
    top_confidence = intent_ranking[0].confidence
    second_confidence = intent_ranking[1].confidence if len(intent_ranking) > 1 else 0
    return top_confidence < threshold or top_confidence - second_confidence < margin


def _convert_entity(entity: Entity) -> JsonObject:
    """Return `entity` in Rasa's format, where `value` is the resolved value and null fields are omitted."""
    fields = {
        "entity": entity.entity,
        "start": entity.start,
        "end": entity.end,
        "value": entity.value if entity.resolved is None else entity.resolved,
        "role": entity.role,
        "group": entity.group,
        "confidence": entity.confidence,
        "confidence_entity": entity.confidence,
        "extractor": "slotscout",
    }
    return {name: value for name, value in fields.items() if value is not None}
