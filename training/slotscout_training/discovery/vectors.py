"""Operations on unit vectors."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.floating]
Indices = NDArray[np.intp]

# Lower bound of a divisor that can be zero.
EPSILON = 1e-6
# The number of rows of a similarity matrix that are in memory at a time.
_CHUNK_SIZE = 1_000


def l2_normalize(vectors: Vectors) -> Vectors:
    """Scale `vectors` to unit length along the last axis. A zero vector stays zero."""
    norms: Vectors = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(norms, EPSILON)


def iter_similarities(queries: Vectors, references: Vectors) -> Iterator[Vectors]:
    """Yield the dot products [query, reference] in consecutive chunks of rows, of which there is at least one."""
    for start in range(0, max(len(queries), 1), _CHUNK_SIZE):
        yield queries[start : start + _CHUNK_SIZE] @ references.T


def find_neighbors(queries: Vectors, references: Vectors, count: int) -> tuple[Indices, Vectors]:
    """Return the indices and the similarities [query, neighbor] of up to `count` nearest references, unordered."""
    count = min(count, len(references))
    indices, similarities = [], []
    for chunk in iter_similarities(queries, references):
        indices.append(chunk.argpartition(-count, axis=1)[:, -count:].copy())
        similarities.append(np.take_along_axis(chunk, indices[-1], axis=1))
    return np.concatenate(indices), np.concatenate(similarities)


def sample_indices(indices: Indices, max_count: int) -> Indices:
    """Return up to `max_count` of `indices`, evenly spaced."""
    count = min(len(indices), max_count)
    return indices[np.arange(count) * len(indices) // max(count, 1)]
