"""Embeds a span by its value, its meaning in context, its previous words and its sentence."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from slotscout.inference.predictor import Prediction
from slotscout.text.spans import Span
from slotscout.text.words import get_word_indices
from slotscout_training.discovery.vectors import Vectors, l2_normalize, sample_indices
from slotscout_training.tagger.tagger import TaggedText

# Quantized hidden states, [span, component, hidden]. See `extract_span_states`.
SpanStates = NDArray[np.int8]

# The weight of each component in the cosine similarity of two embeddings, in the order of `SpanStates`.
COMPONENT_WEIGHTS = (0.8, 0.7, 0.7, 0.4, 1.1)
_TAGGER_COMPONENT = 4
_PREVIOUS_WORD_COUNT = 2
_MIN_IDENTIFIER_DIGIT_COUNT = 4
_MAX_IDENTIFIER_DIGIT_COUNT = 24
_LENGTH_VECTOR_SCALE = 1

# Hidden states are stored in steps of 1 / _QUANTIZATION_SCALE.
_QUANTIZATION_SCALE = 24
_MAX_QUANTIZED_VALUE = 127

_PRINCIPAL_COMPONENT_COUNT = 96
_MAX_FITTED_SPAN_COUNT = 3_000
_CHUNK_SIZE = 5_000


def extract_span_states(
    prediction: Prediction, tagged: TaggedText | None, spans: Sequence[Span]
) -> SpanStates:
    """Return the states of `spans`. `prediction` must include hidden states.

    The components are the means of the model's frozen layer and of its last layer over the span, the frozen layer's
    means over the previous words and over the sentence, and the tagger's mean over the span, if there is one.
    """
    frozen_states, last_states = prediction.frozen_hidden_states, prediction.last_hidden_states
    hidden_size = max(frozen_states.shape[1], tagged.word_states.shape[1] if tagged else 0)
    states = np.zeros((len(spans), _TAGGER_COMPONENT + (tagged is not None), hidden_size), np.float32)
    for components, span in zip(states, spans, strict=True):
        word_indices = get_word_indices(prediction.word_offsets, span)
        sources = [
            (frozen_states, word_indices),
            (last_states, word_indices),
            (frozen_states, range(max(word_indices.start - _PREVIOUS_WORD_COUNT, 0), word_indices.start)),
            (frozen_states, range(len(frozen_states))),
            *([(tagged.word_states, get_word_indices(tagged.word_offsets, span))] if tagged else []),
        ]
        for component, (word_states, indices) in zip(components, sources, strict=True):
            if indices:
                component[: word_states.shape[1]] = word_states[indices.start : indices.stop].sum(0) / len(
                    indices
                )
        digits = span.get_text(prediction.text).replace(" ", "")
        if digits.isdigit() and len(digits) >= _MIN_IDENTIFIER_DIGIT_COUNT:
            components[0] += _create_length_vector(min(len(digits), _MAX_IDENTIFIER_DIGIT_COUNT), hidden_size)
    return (
        (states * _QUANTIZATION_SCALE)
        .round()
        .clip(-_MAX_QUANTIZED_VALUE, _MAX_QUANTIZED_VALUE)
        .astype(np.int8)
    )


@cache
def _create_length_vector(digit_count: int, size: int) -> Vectors:
    """Return a random vector for identifiers of this length, which says more about their type than their digits do."""
    return np.random.default_rng(digit_count).normal(scale=_LENGTH_VECTOR_SCALE, size=size)


def get_tagger_states(span_states: SpanStates) -> NDArray[np.float32]:
    """Return the tagger's mean word states [span, hidden]."""
    return (span_states[:, _TAGGER_COMPONENT] / _QUANTIZATION_SCALE).astype(np.float32)


class SpanEmbedder:
    """Maps span states to unit vectors, by centering each component and keeping its principal directions."""

    def __init__(self, traffic_states: SpanStates, labeled_states: SpanStates) -> None:
        """Fit the space to both sets, of which at least one must have a span."""
        samples = [
            states[sample_indices(np.arange(len(states)), _MAX_FITTED_SPAN_COUNT)]
            for states in (traffic_states, labeled_states)
            if len(states)
        ]
        # Each set has the same weight, so that a type that dominates the traffic is not at the origin.
        self._origin = np.mean([sample.mean(0, dtype=np.float32) for sample in samples], axis=0)
        components = self._normalize_components(np.concatenate(samples))
        _, eigenvectors = np.linalg.eigh(components.mT @ components)
        scales = np.sqrt(COMPONENT_WEIGHTS[: len(components)], dtype=np.float32)
        self._projections = eigenvectors[..., -_PRINCIPAL_COMPONENT_COUNT:] * scales[:, None, None]

    def embed_spans(self, span_states: SpanStates) -> Vectors:
        """Return unit vectors [span, dimension]."""
        chunks = np.split(span_states, range(_CHUNK_SIZE, len(span_states), _CHUNK_SIZE))
        return np.concatenate(
            [
                l2_normalize(np.hstack(list(self._normalize_components(chunk) @ self._projections)))
                for chunk in chunks
            ]
        )

    def _normalize_components(self, span_states: SpanStates) -> Vectors:
        """Return centered unit vectors [component, span, hidden]."""
        return np.ascontiguousarray(l2_normalize(span_states - self._origin).swapaxes(0, 1))
