"""Parallel products of a CSR matrix with a dense matrix or a vector, and its transpose."""

import math
from functools import partial

import numpy as np
from scipy.sparse import csr_array

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds
from embexplorer.core.mapped_memory import release_pages
from embexplorer.core.parallel.kernels import compile_kernel, prefetch_item
from embexplorer.core.parallel.simd import (
    LANE_COUNT,
    allocate_aligned,
    create_zero_vector,
    load_vector,
    store_vector,
)
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows
from embexplorer.vectors.linalg.sparse import create_csr

BLOCK_WIDTH = 2 * LANE_COUNT  # dense columns multiplied in one pass
_PREFETCH_DISTANCE = 512  # in stored cells; prefetching nearly halves the time


def multiply_dense(matrix: csr_array, dense: np.ndarray) -> np.ndarray:
    """Return `matrix` @ `dense` in single precision. A mapped `matrix` is resident only block by block."""
    data = matrix.data.astype(np.float32, copy=False)
    width = dense.shape[1]
    product = np.empty((matrix.shape[0], math.ceil(width / BLOCK_WIDTH) * BLOCK_WIDTH), np.float32)
    block = allocate_aligned(len(dense), BLOCK_WIDTH)
    row_ranges = split_rows(matrix.indptr, 400_000)

    def multiply_rows(first_column: int, row_range: tuple[int, int]) -> None:
        _multiply_block(*row_range, matrix.indptr, matrix.indices, data, block, product, first_column)
        cells = slice(*matrix.indptr[list(row_range)])
        release_pages(data[cells])
        release_pages(matrix.indices[cells])

    for first_column in range(0, width, BLOCK_WIDTH):
        block[:, : width - first_column] = dense[:, first_column : first_column + BLOCK_WIDTH]
        map_parallel(partial(multiply_rows, first_column), row_ranges)
    return product[:, :width]


def multiply_vector(matrix: csr_array, vector: np.ndarray) -> np.ndarray:
    """Return `matrix` @ `vector` in the dtype of `matrix`."""
    product = np.empty(matrix.shape[0], matrix.dtype)

    def multiply_rows(row_range: tuple[int, int]) -> None:
        _compute_dot_products(*row_range, matrix.indptr, matrix.indices, matrix.data, vector, product)

    map_parallel(multiply_rows, split_rows(matrix.indptr, 4_000_000))
    return product


def transpose_matrix(matrix: csr_array) -> csr_array:
    """Return the transpose of `matrix` as a CSR matrix. Unlike scipy's conversion, it can be cancelled."""
    row_ranges = split_rows(matrix.indptr, 1_000_000)
    column_sizes = np.zeros(matrix.shape[1], np.int64)
    for start, stop in row_ranges:
        progress.check_cancelled()
        cells = slice(matrix.indptr[start], matrix.indptr[stop])
        column_sizes += np.bincount(matrix.indices[cells], minlength=len(column_sizes))
    bounds = compute_bounds(column_sizes)
    outputs = bounds[:-1].copy(), np.empty_like(matrix.data), np.empty_like(matrix.indices)
    for row_range in row_ranges:
        progress.check_cancelled()
        _scatter_rows(*row_range, matrix.indptr, matrix.indices, matrix.data, *outputs)
    return create_csr(*outputs[1:], bounds, matrix.shape[0])


@compile_kernel
def _scatter_rows(
    start_row: int,
    stop_row: int,
    bounds: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    next_cells: np.ndarray,
    column_data: np.ndarray,
    column_rows: np.ndarray,
) -> None:
    """Write each cell of a range of CSR rows at its column's index in `next_cells`, then advance it."""
    for row in range(start_row, stop_row):
        for cell in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            column = np.uint64(indices[cell])
            target = np.uint64(next_cells[column])
            column_data[target] = data[cell]
            column_rows[target] = row
            next_cells[column] += 1


@compile_kernel
def _compute_dot_products(
    start_row: int,
    stop_row: int,
    bounds: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    vector: np.ndarray,
    product: np.ndarray,
) -> None:
    """Set product[start_row:stop_row] to the dot products of those CSR rows with `vector`.

    It uses two scalar accumulators. SIMD is slower here, because it would need gather instructions.
    """

    def multiply_cell(cell: int) -> float:
        return data[np.uint64(cell)] * vector[np.uint32(indices[np.uint64(cell)])]

    for row in range(start_row, stop_row):
        even_sum = product.dtype.type(0)
        odd_sum = product.dtype.type(0)
        start = int(bounds[row])
        stop = int(bounds[row + 1])
        unrolled_stop = stop - (stop - start) % 8
        for offset in range(start, unrolled_stop, 8):
            prefetch_item(data, offset + _PREFETCH_DISTANCE)
            prefetch_item(indices, offset + _PREFETCH_DISTANCE)
            for i in range(4):
                even_sum += multiply_cell(offset + 2 * i)
                odd_sum += multiply_cell(offset + 2 * i + 1)
        for cell in range(unrolled_stop, stop):
            even_sum += multiply_cell(cell)
        product[row] = even_sum + odd_sum


@compile_kernel
def _multiply_block(
    start_row: int,
    stop_row: int,
    bounds: np.ndarray,
    indices: np.ndarray,
    data: np.ndarray,
    block: np.ndarray,
    product: np.ndarray,
    first_column: int,
) -> None:
    """Multiply CSR rows start_row:stop_row by `block`, into the columns of `product` from `first_column`."""
    for row in range(start_row, stop_row):
        left_sum = create_zero_vector()
        right_sum = create_zero_vector()
        for cell in range(np.uint64(bounds[row]), np.uint64(bounds[row + 1])):
            left_sum += data[cell] * load_vector(block, indices[cell] * BLOCK_WIDTH)
            right_sum += data[cell] * load_vector(block, indices[cell] * BLOCK_WIDTH + LANE_COUNT)
        store_vector(product, row * product.shape[1] + first_column, left_sum)
        store_vector(product, row * product.shape[1] + first_column + LANE_COUNT, right_sum)
