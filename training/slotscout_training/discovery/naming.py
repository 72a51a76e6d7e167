"""Suggests what a cluster is: new values of a known type, or a new type with a name."""

import re
from collections.abc import Container, Sequence
from itertools import chain, count
from statistics import fmean, mode

import numpy as np

from slotscout.domain.evaluation import OUT_OF_SCOPE_INTENT_NAMES
from slotscout_training.discovery.config import MIN_SCOPE_PROBABILITY
from slotscout_training.discovery.embeddings import SpanStates, get_tagger_states
from slotscout_training.discovery.span_table import SpanRow, SpanTable
from slotscout_training.discovery.vectors import Indices, Vectors, l2_normalize, sample_indices
from slotscout_training.tagger.tagger import SpanTagger

_MAX_PROFILED_SPAN_COUNT = 200
# A catalog type's name is suggested if the spans have it with this mean probability.
_MIN_NAME_PROBABILITY = 0.13
# If the best name is taken, another one needs this fraction of its probability.
_MIN_ALTERNATIVE_RATIO = 0.4
_MIN_BUILTIN_RATIO = 0.6
# The catalog's names for the built-in kinds that have another.
_BUILTIN_NAMES = {"money": "amount_of_money", "phone": "phone_number"}
_DEFAULT_NAME = "new_type"
_MAX_NAME_PREFIX_LENGTH = 40

# A cluster is of a known type if both its catalog types and its embeddings are this similar to the type's.
_MIN_PROFILE_SIMILARITY = 0.8
_MIN_CENTROID_SIMILARITY = 0.45
# The embeddings may differ if the tagger gives both the same catalog type with this probability.
_MIN_SHARED_TYPE_PROBABILITY = 0.4
# With a higher mean confidence, the model sees a difference that the tagger does not.
_MAX_DETECTOR_CONFIDENCE = 0.25
# The model predicts a type for a cluster if it does so with this mean confidence. Without a tagger, that suffices.
_MIN_ENTITY_CONFIDENCE = 0.95


class ClusterNamer:
    """Names clusters of the rows of `table`. `intents` are those of the model."""

    def __init__(self, table: SpanTable, tagger: SpanTagger | None, intents: Sequence[str]) -> None:
        self._table = table
        self._tagger = tagger
        self._intents = intents
        indices_by_type = table.labeled_spans.group_by_type()
        self._known_types = list(indices_by_type)
        self._centroids = l2_normalize(
            np.array(
                [table.labeled_vectors[indices].mean(0) for indices in indices_by_type.values()], ndmin=2
            )
        )
        self._profiles = np.array(
            [
                self._compute_profile(table.labeled_spans.span_states, indices)
                for indices in indices_by_type.values()
            ]
        )

    def find_known_type(self, indices: Indices) -> str | None:
        """Return the known type of which the rows `indices` appear to be new values."""
        if not self._known_types:
            return None
        predicted_type = self._find_predicted_type(indices)
        if self._tagger is None:
            return predicted_type
        rows = [self._table.rows[index] for index in indices]
        if (
            not predicted_type
            and fmean(map(self._table.get_detector_confidence, rows)) > _MAX_DETECTOR_CONFIDENCE
        ):
            return None
        profile = self._compute_profile(self._table.states, indices)
        similarities = self._centroids @ l2_normalize(self._table.vectors[indices].mean(0))
        has_same_type = np.minimum(self._profiles, profile).max(axis=1) >= _MIN_SHARED_TYPE_PROBABILITY
        is_match = (has_same_type | (similarities >= _MIN_CENTROID_SIMILARITY)) & (
            np.sqrt(self._profiles) @ np.sqrt(profile) >= _MIN_PROFILE_SIMILARITY
        )
        return self._known_types[np.where(is_match, similarities, -1).argmax()] if is_match.any() else None

    def suggest_name(self, indices: Indices, used_names: Container[str]) -> str:
        """Return a name that is not in `used_names`, from the grammar, the tagger's catalog or the usual intent.

        It contains no text from the traffic: once it is approved, it is part of immutable bundles and of
        clients' programs, from which no erasure can remove it.
        """
        kinds = [self._table.rows[index].candidate.builtin_kind for index in indices]
        kind = mode(kinds)
        names = self._rank_catalog_names(indices)
        # The grammar is more reliable than the tagger, but a bare number can be of any type.
        if kind and kinds.count(kind) >= _MIN_BUILTIN_RATIO * len(kinds) and not (kind == "number" and names):
            names = [_BUILTIN_NAMES.get(kind, kind)]
        names = names or [self._create_intent_name(indices)]
        suffixed_names = (f"{names[0]}_{suffix}" for suffix in count(2))
        return next(name for name in chain(names, suffixed_names) if name not in used_names)

    def _find_predicted_type(self, indices: Indices) -> str | None:
        rows = [self._table.rows[index] for index in indices]
        slot_type = mode(row.candidate.predicted_type for row in rows)
        confidence = fmean(
            row.candidate.entity_confidence * (row.candidate.predicted_type == slot_type) for row in rows
        )
        return slot_type if confidence >= _MIN_ENTITY_CONFIDENCE and _is_in_scope(rows) else None

    def _rank_catalog_names(self, indices: Indices) -> list[str]:
        if self._tagger is None:
            return []
        profile = self._compute_profile(self._table.states, indices)
        min_probability = max(_MIN_NAME_PROBABILITY, _MIN_ALTERNATIVE_RATIO * profile.max())
        return [
            self._tagger.type_names[index]
            for index in np.argsort(-profile)
            if profile[index] >= min_probability
        ]

    def _create_intent_name(self, indices: Indices) -> str:
        rows = [self._table.rows[index] for index in indices]
        if not self._intents or not _is_in_scope(rows):
            return _DEFAULT_NAME
        intent = self._intents[mode(row.intent_id for row in rows)]
        if intent in OUT_OF_SCOPE_INTENT_NAMES:
            return _DEFAULT_NAME
        return "_".join([*re.findall(r"\w+", intent[:_MAX_NAME_PREFIX_LENGTH]), "slot"])

    def _compute_profile(self, span_states: SpanStates, indices: Indices) -> Vectors:
        """Return the mean probability of each catalog type for the spans `indices`."""
        if self._tagger is None:
            return np.empty(0)
        states = get_tagger_states(span_states[sample_indices(indices, _MAX_PROFILED_SPAN_COUNT)])
        profile: Vectors = self._tagger.predict_types(states).mean(0)
        return profile


def _is_in_scope(rows: Sequence[SpanRow]) -> bool:
    return fmean(row.scope_probability for row in rows) >= MIN_SCOPE_PROBABILITY
