"""Small array operations that several layers use."""

import numpy as np

from embexplorer.core.errors import UserError
from embexplorer.core.messages import Message


def create_limit_slice(k: int) -> slice:
    """Return the slice of the first `k` results, or of all if `k` is 0. A negative `k` raises UserError."""
    if k < 0:
        raise UserError(Message("k must be >= 0, got {k}.", k=k))
    return slice(k or None)


def find_top_indices(scores: np.ndarray, k: int) -> np.ndarray:
    """Return the indices of the `k` highest `scores`, descending, with ties in index order.

    k = 0 returns all. Scores of minus infinity and NaN are excluded.
    """
    threshold = -np.inf
    if 0 < k < len(scores):
        threshold = -np.partition(-scores, k - 1)[k - 1]
    candidates = np.flatnonzero(scores >= threshold if threshold > -np.inf else scores > -np.inf)
    return candidates[np.argsort(-scores[candidates], kind="stable")][create_limit_slice(k)]


def compute_bounds(sizes: np.ndarray) -> np.ndarray:
    """Return the offsets of consecutive segments with these `sizes`: [2, 0, 3] -> [0, 2, 2, 5]."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def concatenate_ranges(starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Concatenate range(start, end) for each pair: [5, 0], [7, 1] -> [5, 6, 0]."""
    sizes = ends.astype(np.int64) - starts
    bounds = compute_bounds(sizes)
    return np.arange(bounds[-1]) + np.repeat(starts - bounds[:-1], sizes)


def invert_nonzero(values: np.ndarray) -> np.ndarray:
    """Return 1 / `values`, with 0 where a value is 0."""
    result = np.zeros(values.shape, np.result_type(values, 1.0))
    return np.divide(1, values, out=result, where=values != 0)


def normalise_rows(rows: np.ndarray) -> np.ndarray:
    """Scale `rows` to unit Euclidean length. A row of zeros is unchanged."""
    return rows * invert_nonzero(np.linalg.norm(rows, axis=-1, keepdims=True))


def take_clipped(values: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return values.take(indices, mode="clip") for `indices` >= 0, without a mispredicted branch for each."""
    return values.take(np.minimum(indices, len(values) - 1))
