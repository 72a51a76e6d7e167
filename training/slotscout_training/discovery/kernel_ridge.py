"""Kernel ridge regression on unit vectors, with a Gaussian kernel."""

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve

from slotscout_training.discovery.vectors import Vectors, iter_similarities


def predict_kernel_ridge(
    vectors: Vectors, targets: NDArray[np.generic], ridges: Vectors, queries: Vectors
) -> Vectors:
    """Fit `targets` [point, ...], each with its own of `ridges`, and return the predictions [query, ...]."""
    kernel = _apply_kernel(vectors @ vectors.T) + np.diag(ridges).astype(np.float32)
    coefficients = solve(kernel, targets.astype(np.float32), assume_a="pos")
    return np.concatenate(
        [_apply_kernel(chunk) @ coefficients for chunk in iter_similarities(queries, vectors)]
    )


def _apply_kernel(similarities: Vectors) -> Vectors:
    """Return `exp(-squared distance)`."""
    return np.exp(2 * (similarities - 1))
