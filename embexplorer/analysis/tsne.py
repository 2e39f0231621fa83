"""Exact t-SNE (van der Maaten and Hinton, 2008). For a few thousand points it is faster than Barnes-Hut."""

import numpy as np

from embexplorer.core import progress
from embexplorer.core.parallel.kernels import compile_vector_kernel

MAX_POINT_COUNT = 3000
_MAX_PERPLEXITY = 30
_STEP_COUNT = 600
_EXAGGERATED_STEP_COUNT = 150
_BISECTION_STEP_COUNT = 20
_MIN_SPREAD = 1e-4  # standard deviation along each principal axis, during early exaggeration


def compute_tsne(points: np.ndarray) -> np.ndarray:
    """Embed `points` (n, dimensions) as (n, 2), deterministically, starting from the principal components."""
    point_count = len(points)
    centred = (points - points.mean(axis=0)).astype(np.float32)
    perplexity = min(_MAX_PERPLEXITY, max((point_count - 1) / 3, 1))
    affinities = _compute_affinities(centred, perplexity)
    principal_scores = np.linalg.svd(centred, full_matrices=False)[0][:, :2].T
    coordinates = 1e-4 * np.random.default_rng(0).standard_normal((2, point_count), np.float32)
    coordinates[: len(principal_scores)] += 1e-2 * principal_scores
    velocity = np.zeros_like(coordinates)
    gains = np.ones_like(coordinates)
    attraction, repulsion = np.empty((2, 2, point_count), np.float32)
    for step in range(_STEP_COUNT):
        progress.report_progress(step, _STEP_COUNT)
        is_early = step < _EXAGGERATED_STEP_COUNT
        exaggeration = 6 if is_early else 1
        momentum = 0.5 if is_early else 0.8
        similarity_sum = _compute_forces(coordinates[0], coordinates[1], affinities, attraction, repulsion)
        normaliser = similarity_sum - point_count  # excludes each point's similarity to itself
        gradient = exaggeration * attraction - repulsion / max(normaliser, 1e-9)
        gains = np.where(gradient * velocity < 0, gains + 0.2, gains * 0.8).clip(0.01)
        velocity = momentum * velocity - point_count / 6 * gains * gradient
        coordinates += velocity
        if is_early:
            coordinates = _restore_spread(coordinates)
    return coordinates.T


def _restore_spread(coordinates: np.ndarray) -> np.ndarray:
    """Centre the (2, n) `coordinates`, and stretch each principal axis to at least _MIN_SPREAD.

    Without distinct clusters, exaggerated attraction shrinks the layout exponentially. Once the points round
    to the same float32 value on an axis, every force along it is 0, and they never separate again.
    """
    centred = coordinates - coordinates.mean(axis=1, keepdims=True)
    axes, singular_values, scores = np.linalg.svd(centred, full_matrices=False)
    min_singular_value = _MIN_SPREAD * centred.shape[1] ** 0.5
    if singular_values.min() >= min_singular_value:
        return centred
    return (axes * singular_values.clip(min_singular_value)) @ scores


def _compute_affinities(points: np.ndarray, perplexity: float) -> np.ndarray:
    """Return the symmetric (n, n) joint probabilities of `points`.

    Bisection finds the precision of each point's Gaussian that gives its neighbours `perplexity`.
    """
    squared_norms = np.vecdot(points, points)
    squared_distances = squared_norms[:, None] + squared_norms - 2 * points @ points.T
    np.fill_diagonal(squared_distances, np.inf)
    neighbour_count = min(int(4 * perplexity), len(points) - 1)
    neighbours = np.argsort(squared_distances, axis=1)[:, :neighbour_count]
    excess_distances = np.take_along_axis(squared_distances, neighbours, axis=1).astype(np.float64)
    excess_distances -= excess_distances[:, :1]  # prevents underflow of every exp in a row
    log_precisions = np.zeros((len(points), 1))
    for step in range(_BISECTION_STEP_COUNT):
        progress.check_cancelled()
        probabilities = np.exp(-excess_distances * np.exp(log_precisions))
        probabilities /= probabilities.sum(axis=1, keepdims=True)
        entropies = -np.sum(probabilities * np.log(probabilities.clip(1e-300)), axis=1, keepdims=True)
        log_precisions += np.where(entropies > np.log(perplexity), 8, -8) / 2**step
    affinities = np.zeros_like(squared_distances)
    np.put_along_axis(affinities, neighbours, probabilities, axis=1)
    return (affinities + affinities.T) / np.float32(2 * len(points))


@compile_vector_kernel
def _compute_forces(
    x: np.ndarray, y: np.ndarray, affinities: np.ndarray, attraction: np.ndarray, repulsion: np.ndarray
) -> float:
    """Fill `attraction` and the unnormalised `repulsion`, both (2, n), for the points (`x`, `y`).

    Returns the sum of the Student-t similarities of all ordered pairs, including each point with itself.
    """
    similarity_sum = np.float64(0)
    one = np.float32(1)
    for i in range(len(x)):
        attraction_x = np.float32(0)
        attraction_y = np.float32(0)
        repulsion_x = np.float32(0)
        repulsion_y = np.float32(0)
        row_sum = np.float32(0)
        for j in range(len(x)):
            dx = x[i] - x[j]
            dy = y[i] - y[j]
            similarity = one / (one + dx * dx + dy * dy)
            row_sum += similarity
            attraction_x += affinities[i, j] * similarity * dx
            attraction_y += affinities[i, j] * similarity * dy
            repulsion_x += similarity * similarity * dx
            repulsion_y += similarity * similarity * dy
        attraction[0, i] = attraction_x
        attraction[1, i] = attraction_y
        repulsion[0, i] = repulsion_x
        repulsion[1, i] = repulsion_y
        similarity_sum += row_sum
    return similarity_sum
