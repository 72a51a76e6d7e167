"""Computes the two-dimensional coordinates of the console's span map."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from sklearn.manifold import TSNE

from slotscout_training.discovery.vectors import EPSILON, Vectors

# The clusters share a budget of _TARGET_POINT_COUNT points evenly, within these limits.
_TARGET_POINT_COUNT = 500
_MIN_POINTS_PER_CLUSTER = 2
MAX_POINTS_PER_CLUSTER = 12
# With fewer points in total, the map is empty.
_MIN_POINT_COUNT = 5

_MAX_PERPLEXITY = 20
_TSNE_ITERATION_COUNT = 350
_COORDINATE_DECIMALS = 3

Coordinates = tuple[float, float]


def project_to_2d(embeddings_by_cluster: Sequence[Vectors]) -> list[list[Coordinates]]:
    """Return t-SNE coordinates from 0 to 1 for the first rows of each cluster's embeddings [span, dimension]."""
    points_per_cluster = _TARGET_POINT_COUNT // max(len(embeddings_by_cluster), 1)
    points_per_cluster = min(max(points_per_cluster, _MIN_POINTS_PER_CLUSTER), MAX_POINTS_PER_CLUSTER)
    samples = [embeddings[:points_per_cluster] for embeddings in embeddings_by_cluster]
    point_count = sum(len(sample) for sample in samples)
    if point_count < _MIN_POINT_COUNT:
        return [[] for _ in samples]

    tsne = TSNE(
        perplexity=min(_MAX_PERPLEXITY, point_count / 3),
        max_iter=_TSNE_ITERATION_COUNT,
        metric="cosine",
        random_state=0,
    )
    points = tsne.fit_transform(np.concatenate(samples))  # [point, 2]
    scaled_points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), EPSILON)
    coordinates = ((x, y) for x, y in scaled_points.round(_COORDINATE_DECIMALS).tolist())
    return [list(islice(coordinates, len(sample))) for sample in samples]
