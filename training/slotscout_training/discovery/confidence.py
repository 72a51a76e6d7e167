"""Estimates the probability that a candidate is a value of a type that the model lacks."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from slotscout_training.discovery.span_table import SpanTable
from slotscout_training.discovery.vectors import Vectors, find_neighbors, sample_indices


class Features(NamedTuple):
    """The coefficients of a logistic regression on a candidate's features."""

    log_distance: float
    """Of the mean cosine distance to the nearest spans of the labeled examples."""
    value_probability: float
    detector_confidence: float
    entity_confidence: float
    """Discounted as far as the utterance is out of scope."""
    scope_probability: float


COEFFICIENTS = Features(1.4, 9.3, 8.5, -2.5, -2.5)
INTERCEPT = -6.0

_LABELED_NEIGHBOR_COUNT = 2
_DISTANCE_SMOOTHING = 0.05
_MAX_TRAFFIC_NEIGHBOR_COUNT = 32
# With few rows, a type has few mentions, and more neighbors would be of other types.
_ROWS_PER_NEIGHBOR = 25
_MAX_REFERENCE_COUNT = 6_000


def compute_confidences(table: SpanTable) -> Vectors:
    """Return the probability for each row of `table`."""
    confidences: Vectors = expit(compute_features(table) @ np.array(COEFFICIENTS) + INTERCEPT)
    return confidences


def compute_features(table: SpanTable) -> Vectors:
    """Return the `Features` [row, feature], each averaged over the row's nearest neighbors in the traffic.

    The sources err on single mentions, but much less on all the mentions of a type.
    """
    distances = np.ones(len(table.rows))
    if len(table.labeled_vectors):
        _, similarities = find_neighbors(table.vectors, table.labeled_vectors, _LABELED_NEIGHBOR_COUNT)
        distances -= similarities.mean(axis=1)
    features = np.array(
        [
            Features(
                log_distance,
                row.candidate.value_probability,
                table.get_detector_confidence(row),
                row.candidate.entity_confidence * row.scope_probability,
                row.scope_probability,
            )
            for row, log_distance in zip(
                table.rows, np.log(distances + _DISTANCE_SMOOTHING).tolist(), strict=True
            )
        ]
    )
    neighbor_count = min(math.ceil(len(features) / _ROWS_PER_NEIGHBOR), _MAX_TRAFFIC_NEIGHBOR_COUNT)
    references = sample_indices(np.arange(len(features)), _MAX_REFERENCE_COUNT)
    indices, similarities = find_neighbors(table.vectors, table.vectors[references], neighbor_count)
    weights = similarities.clip(0)
    sums = features + np.einsum("rn,rnf->rf", weights, features[references[indices]])
    means: Vectors = sums / (1 + weights.sum(axis=1, keepdims=True))
    return means
