"""Kernels that let the examples of a batch share the rows of their common words."""

import numpy as np

from embexplorer.core.parallel.kernels import compile_kernel, compile_vector_kernel


def sum_rows(rows: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """Return an array whose row k is the sum of the `rows` whose entry in `indices` is k."""
    sums = np.zeros((indices.max() + 1, rows.shape[1]), rows.dtype)
    scatter_rows(rows, indices.reshape(-1, 1), sums)
    return sums


@compile_kernel
def find_distinct_ids(ids: np.ndarray, id_count: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct `ids`, which are below `id_count`, and the index of each of `ids` among them."""
    distinct_ids = np.empty(len(ids), np.int32)
    indices = np.empty(len(ids), np.int32)
    indices_by_id = np.empty(id_count, np.int32)
    for word in ids:
        indices_by_id[word] = -1
    distinct_count = 0
    for i, word in enumerate(ids):
        if indices_by_id[word] < 0:
            indices_by_id[word] = distinct_count
            distinct_ids[distinct_count] = word
            distinct_count += 1
        indices[i] = indices_by_id[word]
    return distinct_ids[:distinct_count], indices


@compile_vector_kernel
def gather_rows(table: np.ndarray, indices: np.ndarray, sums: np.ndarray) -> None:
    """Add table[indices[i, k]] to sums[i], for every k."""
    for i in range(len(indices)):
        for k in range(indices.shape[1]):
            row = np.uint32(indices[i, k])
            for j in range(table.shape[1]):
                sums[i, j] += table[row, j]


@compile_vector_kernel
def scatter_rows(rows: np.ndarray, indices: np.ndarray, table: np.ndarray) -> None:
    """Add rows[i] to table[indices[i, k]], for every k. It is the transpose of `gather_rows`."""
    for i in range(len(indices)):
        for k in range(indices.shape[1]):
            row = np.uint32(indices[i, k])
            for j in range(table.shape[1]):
                table[row, j] += rows[i, j]
