"""Each point's nearest neighbours by cosine: exact for a few points, and from an inverted index for many."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from embexplorer.analysis.kmeans import sample_indices
from embexplorer.core.arrays import compute_bounds, normalise_rows
from embexplorer.core.parallel.kernels import compile_inline, compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, single_blas_thread, split_range

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_EXACT_POINTS = 10_000
_CELLS_PER_POINT = 12  # a point is a candidate for the members of this many nearest cells
_TRAINING_POINTS_PER_CELL = 40
_LLOYD_ITERATION_COUNT = 4
_MAX_CANDIDATES = 30_000  # bounds the work when many points are identical
_BLOCK_SIZE = 1_000_000  # cosines in one matrix product


class Neighbours(NamedTuple):
    """Two (points, k) arrays, the most similar first. A missing neighbour has the similarity -inf."""

    indices: np.ndarray
    similarities: np.ndarray

    @classmethod
    def allocate(cls, point_count: int, k: int) -> Neighbours:
        """Return `point_count` rows of `k` missing neighbours."""
        return cls(np.zeros((point_count, k), np.int32), np.full((point_count, k), -np.inf, np.float32))


def find_neighbours(points: np.ndarray, k: int, rng: np.random.Generator) -> Neighbours:
    """Return the `k` nearest other rows of each of the float32 unit rows of `points`.

    More than MAX_EXACT_POINTS are divided into k-means cells. The members of a cell are compared only with
    the points that have it among their nearest cells. The result does not depend on the number of threads.
    """
    if len(points) <= MAX_EXACT_POINTS:
        return find_exact_neighbours(points, np.arange(len(points)), k)
    centroids = _fit_centroids(points, 2 * int(len(points) ** 0.5), rng)
    nearest_cells = _search_exactly(points, centroids, _CELLS_PER_POINT).indices
    members = _group_indices(nearest_cells[:, 0], len(centroids))
    candidates = _group_indices(nearest_cells.T.ravel(), len(centroids))
    neighbours = Neighbours.allocate(len(points), k)

    def search_block(block: tuple[np.ndarray, np.ndarray]) -> None:
        rows, columns = block
        _select_largest(points[rows] @ points[columns].T, rows, rows, columns, *neighbours)

    blocks = []
    for rows, entries in zip(members, candidates, strict=True):
        columns = entries[:_MAX_CANDIDATES] % len(points)
        blocks += [(rows[start:stop], columns) for start, stop in _split_queries(len(rows), len(columns))]
    with single_blas_thread:
        map_parallel(search_block, blocks, report=True)
    return neighbours


def find_exact_neighbours(points: np.ndarray, queries: np.ndarray, k: int) -> Neighbours:
    """Return the `k` nearest other rows of `points` for each of the row indices `queries`."""
    return _search_exactly(points[queries], points, k, queries)


def find_largest_cells(matrix: csr_array, k: int) -> Neighbours:
    """Return the columns and the values of the `k` largest stored cells in each row of `matrix`."""
    cells = Neighbours.allocate(matrix.shape[0], k)
    _select_largest_cells(matrix.indptr, matrix.indices, matrix.data, *cells)
    return cells


def find_largest_columns(matrix: np.ndarray, k: int) -> Neighbours:
    """Return the columns and the values of the `k` largest cells in each row of the float32 `matrix`."""
    row_count, column_count = matrix.shape
    cells = Neighbours.allocate(row_count, k)
    _select_largest(matrix, np.arange(row_count), np.full(row_count, -1), np.arange(column_count), *cells)
    return cells


def _search_exactly(
    queries: np.ndarray, points: np.ndarray, k: int, excluded: np.ndarray | None = None
) -> Neighbours:
    """Return the `k` rows of `points` nearest to each row of `queries`, except its entry in `excluded`."""
    neighbours = Neighbours.allocate(len(queries), k)
    excluded_columns = np.full(len(queries), -1) if excluded is None else excluded
    columns = np.arange(len(points))

    def search_block(block: tuple[int, int]) -> None:
        rows = np.arange(*block)
        _select_largest(queries[rows] @ points.T, rows, excluded_columns[rows], columns, *neighbours)

    with single_blas_thread:
        map_parallel(search_block, _split_queries(len(queries), len(points)))
    return neighbours


def _split_queries(query_count: int, candidate_count: int) -> list[tuple[int, int]]:
    return split_range(query_count, max(_BLOCK_SIZE // max(candidate_count, 1), 32))


def _fit_centroids(points: np.ndarray, cell_count: int, rng: np.random.Generator) -> np.ndarray:
    """Return `cell_count` rough centroids. An index needs cells of even size, not converged clusters."""
    sample = points[sample_indices(len(points), _TRAINING_POINTS_PER_CELL * cell_count, rng)]
    centroids = sample[sample_indices(len(sample), cell_count, rng)]
    for _ in range(_LLOYD_ITERATION_COUNT):
        cells = _group_indices(_search_exactly(sample, centroids, 1).indices[:, 0], cell_count)
        centroids = normalise_rows(np.array([sample[members].sum(axis=0) for members in cells]))
    return centroids


def _group_indices(labels: np.ndarray, label_count: int) -> list[np.ndarray]:
    """Return, for each label below `label_count`, the ascending indices at which `labels` has it."""
    order = np.argsort(labels.astype(np.uint16), kind="stable")  # 16 bits select the radix sort
    return np.split(order, compute_bounds(np.bincount(labels, minlength=label_count))[1:-1])


@compile_inline
def _insert_sorted(indices: np.ndarray, values: np.ndarray, row: int, index: int, value: float) -> None:
    """Insert `index` and `value` into the descending `row`, dropping its last entry."""
    position = values.shape[1] - 1
    while position > 0 and values[row, position - 1] < value:
        values[row, position] = values[row, position - 1]
        indices[row, position] = indices[row, position - 1]
        position -= 1
    values[row, position] = value
    indices[row, position] = index


@compile_kernel
def _select_largest(
    cosines: np.ndarray,
    rows: np.ndarray,
    excluded: np.ndarray,
    columns: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
) -> None:
    """Fill `rows` of `indices` and `values` from `cosines`, (`rows`, `columns`), omitting `excluded`."""
    for i, row in enumerate(rows):
        threshold = values[row, -1]
        for j in range(len(columns)):
            if cosines[i, j] > threshold and columns[j] != excluded[i]:
                _insert_sorted(indices, values, row, columns[j], cosines[i, j])
                threshold = values[row, -1]


@compile_kernel
def _select_largest_cells(
    bounds: np.ndarray, columns: np.ndarray, data: np.ndarray, indices: np.ndarray, values: np.ndarray
) -> None:
    """Fill `indices` and `values` from the CSR matrix (`data`, `columns`, `bounds`)."""
    for row in range(len(indices)):
        for cell in range(bounds[row], bounds[row + 1]):
            if data[cell] > values[row, -1]:
                _insert_sorted(indices, values, row, columns[cell], data[cell])
