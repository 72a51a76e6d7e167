"""Clusters span embeddings by average linkage, without a given number of clusters."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from slotscout_training.discovery.config import DEFAULT_DISCOVERY_CONFIG, DiscoveryConfig
from slotscout_training.discovery.vectors import (
    Indices,
    Vectors,
    find_neighbors,
    l2_normalize,
    sample_indices,
)

# Fewer points are centered less, because they are more likely to be all of one type.
_CENTERING_PRIOR_COUNT = 100
_CENTERING_RATIO = 0.7

# A cluster is a fragment of a larger one if their centroids are this similar, and if this fraction of its mentions
# has one value, or has values of the larger one.
_MIN_FRAGMENT_SIMILARITY = 0.5
_MIN_FRAGMENT_RATIO = 0.5


def cluster_vectors(vectors: Vectors, config: DiscoveryConfig = DEFAULT_DISCOVERY_CONFIG) -> list[Indices]:
    """Return the row indices of each cluster of the unit vectors `vectors` [point, dimension].

    Beyond `config.max_clustered_spans`, a point joins the cluster of its nearest neighbor if that is similar enough.
    """
    if len(vectors) < 2:
        return [np.arange(len(vectors))] if len(vectors) else []
    # What all candidates have in common says nothing about their types.
    vectors = l2_normalize(
        vectors - _CENTERING_RATIO * vectors.sum(0) / (len(vectors) + _CENTERING_PRIOR_COUNT)
    )
    sample = vectors[sample_indices(np.arange(len(vectors)), config.max_clustered_spans)]
    distances = squareform((1 - sample @ sample.T).clip(0), checks=False)
    cluster_ids = fcluster(linkage(distances, "average"), 1 - config.min_cluster_similarity, "distance")
    if len(sample) < len(vectors):
        neighbors, similarities = find_neighbors(vectors, sample, 1)
        cluster_ids = np.where(
            similarities[:, 0] >= config.min_cluster_similarity, cluster_ids[neighbors[:, 0]], 0
        )
    return [np.flatnonzero(cluster_ids == cluster_id) for cluster_id in np.unique(cluster_ids) if cluster_id]


def merge_fragments(clusters: Sequence[Indices], vectors: Vectors, values: Sequence[str]) -> list[Indices]:
    """Merge the clusters that a frequent value, or a frequent context of the same values, has split from a type."""
    merged_clusters: list[Indices] = []
    centroids: list[Vectors] = []
    value_sets: list[set[str]] = []
    for cluster in sorted(clusters, key=len, reverse=True):
        centroid = l2_normalize(vectors[cluster].mean(0))
        value_counts = Counter(values[index] for index in cluster)
        similarities = np.array([centroid @ other for other in centroids])
        min_count = _MIN_FRAGMENT_RATIO * len(cluster)
        if max(value_counts.values()) < min_count:
            similarities *= [
                sum(value_counts[value] for value in other & value_counts.keys()) >= min_count
                for other in value_sets
            ]
        if similarities.max(initial=0) >= _MIN_FRAGMENT_SIMILARITY:
            target_index = similarities.argmax()
            merged_clusters[target_index] = np.append(merged_clusters[target_index], cluster)
        else:
            merged_clusters.append(cluster)
            centroids.append(centroid)
            # The same number can be a value of any type.
            value_sets.append({value for value in value_counts if not value.isdigit()})
    return merged_clusters
