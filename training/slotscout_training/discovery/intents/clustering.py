"""Clusters utterances on their nearest-neighbor graph, without a given number of clusters."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from slotscout_training.discovery.vectors import Vectors, l2_normalize

Indices = NDArray[np.intp]
Graph = sparse.csr_array

# A point has `_NEIGHBOR_COUNT_FACTOR * sqrt(point_count)` neighbors, within these limits.
_NEIGHBOR_COUNT_FACTOR = 0.25
_MIN_NEIGHBOR_COUNT = 6
_MAX_NEIGHBOR_COUNT = 25
# An edge's weight falls by a factor of e for this difference in similarity from the nearest neighbor.
_EDGE_TEMPERATURE = 0.15
_SMOOTHING_STEP_COUNT = 4
_CONNECTIVITY_WEIGHT = 0.08
# The random graph has this many more points, so that a cluster can be most of a small input without a penalty.
_PRIOR_POINT_COUNT = 1_000
_MERGE_THRESHOLD = 0.8
_CHUNK_SIZE = 512


def cluster_vectors(vectors: Vectors) -> Indices:
    """Return a cluster id for each of `vectors` [point, dimension], which must have unit length.

    Each vector is first averaged with its neighbors several times, which moves it toward its cluster's center.
    """
    graph = _build_neighbor_graph(vectors)
    smoothed_vectors = vectors
    for _ in range(_SMOOTHING_STEP_COUNT):
        smoothed_vectors = l2_normalize(smoothed_vectors + graph @ smoothed_vectors)
    return _merge_clusters(graph, smoothed_vectors)


def _build_neighbor_graph(vectors: Vectors) -> Graph:
    """Return the symmetric weighted adjacency matrix of each point's nearest neighbors."""
    point_count = len(vectors)
    neighbor_count = int(
        np.clip(_NEIGHBOR_COUNT_FACTOR * point_count**0.5, _MIN_NEIGHBOR_COUNT, _MAX_NEIGHBOR_COUNT)
    )
    neighbor_count = min(neighbor_count, point_count - 1)
    neighbors = np.empty((point_count, neighbor_count), dtype=np.intp)
    similarities = np.empty(neighbors.shape, dtype=np.float32)
    for start in range(0, point_count, _CHUNK_SIZE):
        rows = slice(start, start + _CHUNK_SIZE)
        chunk_similarities = vectors[rows] @ vectors.T
        np.fill_diagonal(chunk_similarities[:, rows], -np.inf)
        neighbors[rows] = np.argpartition(chunk_similarities, -neighbor_count)[:, -neighbor_count:]
        similarities[rows] = np.take_along_axis(chunk_similarities, neighbors[rows], axis=1)
    weights = np.exp((similarities - similarities.max(axis=1, keepdims=True)) / _EDGE_TEMPERATURE)
    row_starts = neighbor_count * np.arange(point_count + 1)
    graph = Graph((weights.ravel(), neighbors.ravel(), row_starts), shape=(point_count, point_count))
    return Graph((graph + graph.T) / 2)


def _merge_clusters(graph: Graph, vectors: Vectors) -> Indices:
    """Merge the adjacent clusters that are each other's best match, in rounds, until no score is high enough.

    A pair's score is the mean similarity of its points, plus a term for how much more edge weight connects the
    two clusters than in a random graph. That term falls as clusters grow, which keeps related intents apart.
    """
    cluster_ids = np.arange(len(vectors))
    sums, sizes = vectors, np.ones(len(vectors), dtype=np.float32)
    total_weight = graph.sum() * (1 + _PRIOR_POINT_COUNT / len(vectors))
    while True:
        edges = sparse.triu(graph, k=1, format="coo")
        degrees = graph.sum(axis=1)
        expected_weights = degrees[edges.row] * degrees[edges.col] / total_weight
        scores = _multiply_pairs(sums / sizes[:, None], edges.row, edges.col)
        scores += _CONNECTIVITY_WEIGHT * np.log(edges.data / expected_weights)
        is_eligible = scores > _MERGE_THRESHOLD
        if not is_eligible.any():
            return cluster_ids
        pairs = np.column_stack([edges.row, edges.col])[is_eligible]
        merged_ids = _merge_best_pairs(pairs[np.argsort(-scores[is_eligible], kind="stable")], len(sums))
        membership = _create_membership_matrix(merged_ids)
        graph, sums, sizes = Graph(membership @ graph @ membership.T), membership @ sums, membership @ sizes
        cluster_ids = merged_ids[cluster_ids]


def _merge_best_pairs(ranked_pairs: Indices, cluster_count: int) -> Indices:
    """Return new consecutive ids [cluster] that merge each pair that is the first one of both its clusters."""
    ranks = np.arange(len(ranked_pairs))[:, None]
    best_ranks = np.full(cluster_count, len(ranked_pairs))
    np.minimum.at(best_ranks, ranked_pairs.ravel(), ranks.repeat(2))
    target_ids, source_ids = ranked_pairs[(best_ranks[ranked_pairs] == ranks).all(axis=1)].T
    merged_ids = np.arange(cluster_count)
    merged_ids[source_ids] = target_ids
    return np.unique(merged_ids, return_inverse=True)[1]


def _multiply_pairs(
    vectors: Vectors, first_indices: NDArray[np.integer], second_indices: NDArray[np.integer]
) -> Vectors:
    """Return the dot product of each pair of `vectors`, [pair]."""
    products = np.empty(len(first_indices), dtype=np.float32)
    for start in range(0, len(products), _CHUNK_SIZE):
        pairs = slice(start, start + _CHUNK_SIZE)
        products[pairs] = np.vecdot(vectors[first_indices[pairs]], vectors[second_indices[pairs]])
    return products


def _create_membership_matrix(cluster_ids: Indices) -> Graph:
    """Return the matrix [cluster, point] that sums points by cluster."""
    return Graph((np.ones(len(cluster_ids), dtype=np.float32), (cluster_ids, np.arange(len(cluster_ids)))))
