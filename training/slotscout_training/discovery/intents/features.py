"""Combines sentence embeddings and terms into the vectors that are clustered."""

from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from slotscout_training.discovery.intents.terms import Terms
from slotscout_training.discovery.vectors import Vectors, l2_normalize

_LEXICAL_WEIGHT = 0.5
_LEXICAL_DIMENSION = 256
_MAX_VOCABULARY_SIZE = 20_000
# Terms are cut to this length, which removes most inflections.
_STEM_LENGTH = 5
_COMPONENT_COUNT = 256


def compute_features(embeddings: Vectors, terms: Sequence[Terms], example_embeddings: Vectors) -> Vectors:
    """Return a unit vector for each utterance: the principal components of its embedding and its terms.

    The lexical part has no slot values, so it brings utterances together that differ only in those.
    """
    # This removes what all requests to one bot have in common. Using the mean of `embeddings` instead would
    # break up an intent that makes up most of them.
    common_direction = l2_normalize(example_embeddings.sum(axis=0))
    residuals = embeddings - np.outer(embeddings @ common_direction, common_direction)
    features = np.hstack([l2_normalize(residuals), _LEXICAL_WEIGHT * _embed_terms(terms)])
    if len(features) <= _COMPONENT_COUNT:
        return l2_normalize(features)
    _, components = np.linalg.eigh(features.T @ features)
    return l2_normalize(features @ components[:, -_COMPONENT_COUNT:])


def _embed_terms(utterance_terms: Sequence[Terms]) -> Vectors:
    """Return a random projection of the TF-IDF vectors of the request terms, [utterance, dimension]."""
    vectorizer = TfidfVectorizer(
        analyzer=_list_stems, binary=True, max_features=_MAX_VOCABULARY_SIZE, dtype=np.float32
    )
    weights = vectorizer.fit_transform(utterance_terms)
    projection = np.random.default_rng(0).standard_normal((weights.shape[1], _LEXICAL_DIMENSION), np.float32)
    vectors: Vectors = weights @ l2_normalize(projection)
    return vectors


def _list_stems(terms: Terms) -> list[str]:
    """Return the stems of the request terms, or a placeholder if there are none."""
    return [term[:_STEM_LENGTH] for term in terms.request_terms] or [""]
