"""Spherical k-means: clusters of full unit vectors by their cosine similarity."""

from dataclasses import dataclass

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import invert_nonzero, normalise_rows
from embexplorer.core.parallel.thread_pool import map_parallel, single_blas_thread
from embexplorer.vectors.linalg.decomposition import compute_signs

_MAX_FITTED_POINTS = 20_000  # the centroids of more points are fitted to a random sample
_MIN_RESTART_POINTS = 4000  # the restarts use a smaller sample, and only the best one is fitted further
_RESTART_POINTS_PER_CLUSTER = 200
_MAX_ITERATIONS = 50
_RESTART_COUNT = 24


@dataclass(frozen=True, eq=False)
class Clustering:
    """A partition of points into non-empty clusters, the largest first."""

    centroids: np.ndarray  # (clusters, dimensions) unit vectors
    assignments: np.ndarray  # (points,): each point's cluster
    similarities: np.ndarray  # (points,): each point's cosine with its centroid

    def __len__(self) -> int:
        return len(self.centroids)

    def rank_members(self, cluster: int) -> np.ndarray:
        """Return the points of `cluster`, the nearest to its centroid first."""
        members = np.flatnonzero(self.assignments == cluster)
        return members[np.argsort(-self.similarities[members], kind="stable")]


def cluster_vectors(points: np.ndarray, cluster_count: int, seed: int) -> Clustering:
    """Partition the unit rows of `points` into at most `cluster_count` clusters, with restarts."""
    rng = np.random.default_rng(seed)
    sample = points[sample_indices(len(points), _MAX_FITTED_POINTS, rng)]
    restart_point_count = max(_MIN_RESTART_POINTS, _RESTART_POINTS_PER_CLUSTER * cluster_count)
    restart_sample = sample[sample_indices(len(sample), restart_point_count, rng)]

    def run_restart(restart_rng: np.random.Generator) -> np.ndarray:
        initial = _choose_initial_centroids(restart_sample, cluster_count, restart_rng)
        return _fit_centroids(restart_sample, initial)

    with single_blas_thread:
        solutions = map_parallel(run_restart, rng.spawn(_RESTART_COUNT), report=True)
        centroids = max(solutions, key=lambda centroids: (centroids @ sample.T).max(axis=0).sum())
        if len(restart_sample) < len(sample):
            centroids = _fit_centroids(sample, centroids)
        cosines = points @ centroids.T
    sizes = np.bincount(cosines.argmax(axis=1))
    order = np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]
    return Clustering(centroids[order], cosines[:, order].argmax(axis=1), cosines.max(axis=1))


def sample_indices(length: int, max_count: int, rng: np.random.Generator) -> np.ndarray:
    """Return range(`length`), or an ascending random sample of `max_count` of it if it is longer."""
    if length <= max_count:
        return np.arange(length)
    return np.sort(rng.choice(length, max_count, replace=False))


def compute_silhouette(points: np.ndarray, clustering: Clustering) -> float:
    """Return the mean silhouette (Rousseeuw, 1987) of the unit rows of `points`, under cosine distance."""
    if len(clustering) < 2:
        return 0.0
    membership = np.eye(len(clustering), dtype=points.dtype)[clustering.assignments]
    # The sum of a point's distances to a cluster needs only the sum of that cluster's vectors.
    distance_sums = membership.sum(axis=0) - points @ (points.T @ membership)
    other_counts = membership.sum(axis=0) - membership
    mean_distances = distance_sums * invert_nonzero(other_counts)
    is_own = membership > 0
    own = mean_distances[is_own]
    nearest = np.where(is_own, np.inf, mean_distances).min(axis=1)
    silhouettes = (nearest - own) * invert_nonzero(np.maximum(own, nearest))
    return float(np.where(other_counts[is_own] > 0, silhouettes, 0).mean())


def project_points(points: np.ndarray) -> np.ndarray:
    """Return the (points, 2) coordinates of `points` on their first two principal components."""
    centred = points - points.mean(axis=0)
    _, eigenvectors = np.linalg.eigh((centred.T @ centred).astype(np.float64))
    axes = eigenvectors[:, :-3:-1] * compute_signs(eigenvectors[:, :-3:-1])
    return np.pad(centred @ axes.astype(points.dtype), ((0, 0), (0, 2 - axes.shape[1])))


def _fit_centroids(points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Run Lloyd's algorithm from the initial `centroids`. A cluster that becomes empty gets a zero one."""
    identity = np.eye(len(centroids), dtype=points.dtype)
    assignments = (points @ centroids.T).argmax(axis=1)
    sums = (identity[assignments].T @ points).astype(np.float64)
    for _ in range(_MAX_ITERATIONS):
        progress.check_cancelled()
        sums[np.bincount(assignments, minlength=len(sums)) == 0] = 0  # without rounding residue
        centroids = normalise_rows(sums).astype(points.dtype)
        new_assignments = (points @ centroids.T).argmax(axis=1)
        moved = np.flatnonzero(new_assignments != assignments)
        if not len(moved):
            break
        # Few points move after the first iterations, so the sums are updated instead of recomputed.
        sums += (identity[new_assignments[moved]] - identity[assignments[moved]]).T @ points[moved]
        assignments = new_assignments
    return centroids


def _choose_initial_centroids(points: np.ndarray, cluster_count: int, rng: np.random.Generator) -> np.ndarray:
    """Return up to `cluster_count` distinct `points`, each drawn by its squared distance from the earlier."""
    indices = [int(rng.integers(len(points)))]
    distances = np.full(len(points), np.inf)
    while len(indices) < cluster_count:
        distances = np.minimum(distances, 1 - points @ points[indices[-1]])
        weights = np.where(distances > 1e-5, distances, 0)
        if not weights.any():
            break
        indices.append(int(rng.choice(len(points), p=weights / weights.sum())))
    return points[indices]
