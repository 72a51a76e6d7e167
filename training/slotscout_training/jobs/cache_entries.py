"""The encodings of the entries of the prediction cache."""

from collections.abc import Sequence
from dataclasses import astuple
from typing import Any

import numpy as np
import orjson

from slotscout.domain.parses import Entity
from slotscout.inference.predictor import Prediction
from slotscout_training.discovery.analysis import Analysis
from slotscout_training.discovery.candidates import CandidateSpan

_PROBABILITY_DECIMALS = 4


def serialize_analysis(analysis: Analysis) -> bytes:
    """Encode `analysis` as one line of JSON, followed by the bytes of its span states."""
    candidate_rows = [astuple(candidate) for candidate in analysis.candidates]
    header = [analysis.scope_probability, analysis.intent_id, candidate_rows, analysis.span_states.shape]
    return orjson.dumps(header, option=orjson.OPT_APPEND_NEWLINE) + analysis.span_states.tobytes()


def deserialize_analysis(content: bytes) -> Analysis:
    header, _, states = content.partition(b"\n")
    scope_probability, intent_id, candidate_rows, shape = orjson.loads(header)
    candidates = [CandidateSpan(*row) for row in candidate_rows]
    return Analysis(scope_probability, intent_id, candidates, np.frombuffer(states, np.int8).reshape(shape))


def serialize_prediction(prediction: Prediction) -> bytes:
    """Encode `prediction` as a JSON array of the fields that postprocessing and discovery read."""
    entity_rows = [_serialize_entity(entity) for entity in prediction.entities]
    # orjson serializes only contiguous arrays.
    intent_probabilities = np.ascontiguousarray(prediction.intent_probabilities.round(_PROBABILITY_DECIMALS))
    # These are not rounded, because an out-of-scope text would lose its ranking.
    intent_confidences = np.ascontiguousarray(prediction.intent_confidences)
    novelty_features = np.ascontiguousarray(prediction.novelty_features)
    return orjson.dumps(
        [prediction.word_offsets, entity_rows, intent_probabilities, intent_confidences, novelty_features],
        option=orjson.OPT_SERIALIZE_NUMPY,
    )


def deserialize_prediction(text: str, content: bytes) -> Prediction:
    """Decode the output of `serialize_prediction`, which does not include the utterance's `text`."""
    word_offsets, entity_rows, intent_probabilities, intent_confidences, novelty_features = orjson.loads(
        content
    )
    return Prediction(
        text=text,
        word_offsets=[(start, end) for start, end in word_offsets],
        intent_probabilities=np.array(intent_probabilities, dtype=np.float32),
        intent_confidences=np.array(intent_confidences, dtype=np.float32),
        entities=[_deserialize_entity(row) for row in entity_rows],
        novelty_features=np.array(novelty_features, dtype=np.float32),
    )


def _serialize_entity(entity: Entity) -> list[Any]:
    """Return the fields of `entity` in their stored order."""
    return [
        entity.start,
        entity.end,
        entity.entity,
        entity.value,
        entity.confidence,
        entity.role,
        entity.group,
        entity.resolved,
    ]


def _deserialize_entity(row: Sequence[Any]) -> Entity:
    start, end, slot_type, value, confidence, role, group, resolved = row
    return Entity(
        start=start,
        end=end,
        entity=slot_type,
        value=value,
        confidence=confidence,
        role=role,
        group=group,
        resolved=resolved,
    )
