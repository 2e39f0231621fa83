"""Construction of CSR matrices, and row operations on them. scipy is imported on first use."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from embexplorer.core.mapped_memory import map_array

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def create_csr(data: np.ndarray, indices: np.ndarray, bounds: np.ndarray, width: int) -> csr_array:
    """Return a (len(bounds) - 1, `width`) matrix whose row i holds data[bounds[i]:bounds[i + 1]].

    `indices` has the column of each item of `data`. Indices are stored in 32 bits if they fit.
    """
    from scipy.sparse import csr_array

    index_dtype = np.int32 if bounds[-1] < 2**31 else np.int64
    bounds = bounds.astype(index_dtype, copy=False)
    indices = indices.astype(index_dtype, copy=False)
    return csr_array((data, indices, bounds), (len(bounds) - 1, width))


def map_csr(matrix: csr_array) -> csr_array:
    """Return `matrix` with its cells in mapped memory, if they are many."""
    return create_csr(map_array(matrix.data), map_array(matrix.indices), matrix.indptr, matrix.shape[1])


def convert_to_csr(dense: np.ndarray) -> csr_array:
    """Return the nonzero cells of the 2-D array `dense` as a CSR matrix."""
    rows, columns = np.nonzero(dense)
    bounds = np.searchsorted(rows, np.arange(len(dense) + 1))
    return create_csr(dense[rows, columns], columns, bounds, dense.shape[1])


def replace_data(matrix: csr_array, data: np.ndarray) -> csr_array:
    """Return a matrix that shares the sparsity structure of `matrix` and stores `data` in its cells."""
    return create_csr(data, matrix.indices, matrix.indptr, matrix.shape[1])


def sum_rows(matrix: csr_array, data: np.ndarray) -> np.ndarray:
    """Sum `data`, which has one value for each stored cell of `matrix`, over each row."""
    return replace_data(matrix, data) @ np.ones(matrix.shape[1], data.dtype)


def scale_rows(matrix: csr_array, factors: np.ndarray) -> csr_array:
    """Return `matrix` with row i multiplied by factors[i]."""
    cell_factors = np.repeat(factors.astype(matrix.dtype), np.diff(matrix.indptr))
    return replace_data(matrix, matrix.data * cell_factors)
