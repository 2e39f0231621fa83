"""UMAP (McInnes, Healy and Melville, 2018), with a layout step that is both parallel and repeatable.

In each epoch, a point reads the previous coordinates of the others and writes only its own.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from embexplorer.analysis.neighbour_graph import Neighbours
from embexplorer.core import progress
from embexplorer.core.parallel.kernels import compile_vector_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEIGHBOUR_COUNT = 15
EPOCH_COUNT = 400
_NEGATIVE_RATE = 12  # the repulsion of a point, for each unit of its edges' weight
_NEGATIVE_COUNT = 64  # the points that share that repulsion in one epoch
_WARM_UP_FRACTION = 0.25  # repulsion grows during these epochs, so that clusters first find their order
_LEARNING_RATE = 0.4
_MOMENTUM = 0.9
_SOFTENING = 0.01  # added to squared distances, to bound the repulsion of coincident points
_INITIAL_SPREAD = 3.0  # the standard deviation of the initial coordinates
_BISECTION_STEP_COUNT = 16
_CHUNK_SIZE = 100_000  # edges


def compute_memberships(neighbours: Neighbours, column_count: int) -> csr_array:
    """Return the directed edges of `neighbours` as a (points, `column_count`) matrix of weights.

    A weight is exp(-(distance - nearest distance) / σ), where σ makes a point's k weights sum to log₂(k + 1).
    """
    from scipy.sparse import csr_array

    indices, similarities = neighbours
    excess_distances = np.nan_to_num(similarities[:, :1], neginf=0) - similarities
    target_sum = np.log2(indices.shape[1] + 1)
    log_precisions = np.zeros((len(indices), 1), np.float32)
    for step in range(_BISECTION_STEP_COUNT):
        progress.check_cancelled()
        weights = np.exp(-excess_distances * np.exp(log_precisions))
        log_precisions += np.where(weights.sum(axis=1, keepdims=True) > target_sum, 8, -8) / 2**step
    rows, ranks = np.nonzero(weights)
    progress.check_cancelled()
    return csr_array((weights[rows, ranks], (rows, indices[rows, ranks])), (len(indices), column_count))


def compute_layout(
    memberships: csr_array,
    initial: np.ndarray,
    rng: np.random.Generator,
    on_epoch: Callable[[np.ndarray], object] = lambda _: None,
) -> np.ndarray:
    """Return (points, 2) coordinates for the square matrix `memberships`, starting from `initial`.

    `on_epoch` receives the coordinates before each epoch, and must copy them if it keeps them.
    """
    graph = _compute_fuzzy_union(memberships)
    edges = graph.indptr.astype(np.uint64), graph.indices.astype(np.uint32), graph.data.astype(np.float32)
    chunks = split_rows(graph.indptr, _CHUNK_SIZE)
    point_count = len(initial)
    scaled = initial * (_INITIAL_SPREAD / max(initial.std(), 1e-9))
    coordinates = np.ascontiguousarray(scaled + rng.normal(0, 0.01, scaled.shape), np.float32)
    velocities = np.zeros_like(coordinates)
    # A point's negative samples are a random run of this order, so that they are contiguous in memory.
    shuffled_points = np.resize(rng.permutation(point_count), point_count + _NEGATIVE_COUNT)
    for epoch in range(EPOCH_COUNT):
        progress.report_progress(epoch, EPOCH_COUNT)
        on_epoch(coordinates)
        negatives = np.ascontiguousarray(coordinates.take(shuffled_points, axis=0).T)
        offsets = rng.integers(point_count, size=point_count, dtype=np.uint32)
        fraction = epoch / EPOCH_COUNT
        repulsion = _NEGATIVE_RATE * min((fraction + 0.01) / _WARM_UP_FRACTION, 1)
        rate = _LEARNING_RATE * (1 - fraction)
        arguments = *edges, coordinates, negatives, offsets, repulsion, rate, velocities
        map_parallel(partial(_update_velocities, *arguments), chunks)
        coordinates += velocities
    return coordinates


def _compute_fuzzy_union(memberships: csr_array) -> csr_array:
    """Return the symmetric matrix a + b - ab, of the weights a and b of each edge's two directions."""
    reverse = memberships.T.tocsr()
    total, product = map_parallel(lambda combine: combine(memberships, reverse), (operator.add, operator.mul))
    progress.check_cancelled()
    return total - product


@compile_vector_kernel
def _update_velocities(
    bounds: np.ndarray,
    neighbours: np.ndarray,
    weights: np.ndarray,
    coordinates: np.ndarray,
    negatives: np.ndarray,
    offsets: np.ndarray,
    repulsion: float,
    rate: float,
    velocities: np.ndarray,
    chunk: tuple[int, int],
) -> None:
    """Add the force on each point of `chunk`, divided by its total edge weight, to its decayed velocity.

    The forces are the gradient of UMAP's cross-entropy for the similarity 1 / (1 + distance²). The graph is
    the CSR matrix (`weights`, `neighbours`, `bounds`). `negatives` is (2, n), and is read from `offsets`.
    """
    one = np.float32(1)
    for point in range(*chunk):
        x = coordinates[point, 0]
        y = coordinates[point, 1]
        attraction_x = np.float32(0)
        attraction_y = np.float32(0)
        total_weight = np.float32(1e-9)
        for edge in range(bounds[point], bounds[point + 1]):
            dx = coordinates[neighbours[edge], 0] - x
            dy = coordinates[neighbours[edge], 1] - y
            strength = weights[edge] / (one + dx * dx + dy * dy)
            attraction_x += strength * dx
            attraction_y += strength * dy
            total_weight += weights[edge]
        repulsion_x = np.float32(0)
        repulsion_y = np.float32(0)
        negative_x = negatives[0, offsets[point] :]
        negative_y = negatives[1, offsets[point] :]
        for sample in range(_NEGATIVE_COUNT):
            dx = x - negative_x[sample]
            dy = y - negative_y[sample]
            squared_distance = dx * dx + dy * dy
            strength = one / ((np.float32(_SOFTENING) + squared_distance) * (one + squared_distance))
            repulsion_x += strength * dx
            repulsion_y += strength * dy
        scale = repulsion / (2 * _NEGATIVE_COUNT)  # halved, because an edge attracts from both of its ends
        force_x = attraction_x / total_weight + scale * repulsion_x
        force_y = attraction_y / total_weight + scale * repulsion_y
        velocities[point, 0] = _MOMENTUM * velocities[point, 0] + rate * force_x
        velocities[point, 1] = _MOMENTUM * velocities[point, 1] + rate * force_y
