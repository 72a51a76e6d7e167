"""Recognizes a cluster that expresses an existing intent in new words.

A cluster of a related new intent, such as sending an email when reading one is known, is just as close to that
intent's centroid. The test is therefore whether the intent has examples in the middle of the cluster.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from slotscout_training.discovery.vectors import Vectors

# The model predicts the intent for this fraction of the members.
_MIN_AGREEMENT_RATIO = 0.75
# The intent has this fraction of the labeled examples that are nearest to the cluster.
_NEIGHBOR_COUNT = 10
_MIN_NEIGHBOR_RATIO = 0.6
# The members are this many times as similar to the intent's nearest examples as to each other.
_NEAREST_EXAMPLE_COUNT = 3
_MIN_SIMILARITY_RATIO = 1.15


def find_existing_intent(
    embeddings: Vectors,
    nearest_intents: Sequence[str | None],
    example_embeddings: Vectors,
    example_intents: Sequence[str | None],
) -> str | None:
    """Return the existing intent of the cluster with `embeddings` [member, dimension], or None."""
    member_count = len(embeddings)
    [(intent, prediction_count)] = Counter(nearest_intents).most_common(1)
    if (
        intent is None
        or prediction_count < _MIN_AGREEMENT_RATIO * member_count
        or intent not in example_intents
    ):
        return None
    mean_embedding = embeddings.mean(axis=0)
    similarities = example_embeddings @ mean_embedding
    has_intent = np.array([example_intent == intent for example_intent in example_intents])
    neighbors = np.argsort(-similarities)[: min(_NEIGHBOR_COUNT, has_intent.sum())]
    example_similarity = np.sort(similarities[has_intent])[-_NEAREST_EXAMPLE_COUNT:].mean()
    # The mean over all pairs of different members.
    member_similarity = (member_count * mean_embedding @ mean_embedding - 1) / (member_count - 1)
    is_nearest = has_intent[neighbors].mean() >= _MIN_NEIGHBOR_RATIO
    return intent if is_nearest and example_similarity >= _MIN_SIMILARITY_RATIO * member_similarity else None
