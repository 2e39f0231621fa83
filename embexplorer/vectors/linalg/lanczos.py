"""Truncated SVD by block Golub-Kahan bidiagonalisation.

Multiplying alternately by A and Aᵀ extends two orthonormal bases, P and Q, whose spans converge to the
leading singular vectors. The small projected matrix B = Pᵀ A Q then approximates A's leading singular values.
Only Q is stored and reorthogonalised, which suffices (Simon and Zha, 2000), and U is recovered as A V / Σ.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from embexplorer.core import progress
from embexplorer.core.arrays import invert_nonzero
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.thread_pool import map_parallel, single_blas_thread, split_range
from embexplorer.vectors.linalg.sparse import map_csr
from embexplorer.vectors.linalg.sparse_product import BLOCK_WIDTH, multiply_dense, transpose_matrix

ResultT = TypeVar("ResultT")

_TOLERANCE = 0.004  # iteration stops when no singular value changes by more than this fraction
_MIN_RETAINED_NORM = 0.5  # of a unit vector after reorthogonalisation; below this, the pass is repeated
_MAX_FULL_PASSES = 3
_CHUNK_SIZE = 2048  # rows of a basis in each parallel task


def compute_lanczos_svd(matrix: csr_array, rank: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return U (rows, rank), at least `rank` singular values and V (columns, rank), in single precision.

    There are fewer of each if `matrix` has fewer than `rank` rows or columns, or no stored cells.
    """
    if not matrix.nnz:
        return np.zeros((matrix.shape[0], 1)), np.zeros(1), np.zeros((matrix.shape[1], 1))
    matrix = matrix.astype(np.float32, copy=False)
    transposed = map_csr(transpose_matrix(matrix))
    with single_blas_thread:
        if matrix.shape[0] >= matrix.shape[1]:
            return _decompose_tall_matrix(matrix, transposed, rank)
        v, singular_values, u = _decompose_tall_matrix(transposed, matrix, rank)
        return u, singular_values, v


def _decompose_tall_matrix(
    matrix: csr_array, transposed: csr_array, rank: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return U, the singular values and V of `matrix`, which has at least as many rows as columns."""
    row_count, column_count = matrix.shape
    expected_size = min(2 * rank + 4 * BLOCK_WIDTH, column_count)
    max_size = min(3 * expected_size, column_count)
    require_memory(
        4 * (max_size * column_count + (2 * rank + 5 * BLOCK_WIDTH) * row_count),  # Q, U and the blocks
        Message("This SVD"),
        Message("Use fewer dimensions or fewer words."),
    )
    left_basis = _OrthonormalBasis(row_count, 2 * BLOCK_WIDTH)
    right_basis = _OrthonormalBasis(column_count, max_size)
    projected = np.zeros((max_size, max_size))
    estimates = np.zeros(0)
    block = np.random.default_rng(0).standard_normal((column_count, BLOCK_WIDTH), np.float32)
    for start in range(0, max_size, BLOCK_WIDTH):
        progress.report_progress(start, max(expected_size, start + BLOCK_WIDTH))
        stop = min(start + BLOCK_WIDTH, max_size)
        image = multiply_dense(matrix, right_basis.extend(block[:, : stop - start]))
        left_block = left_basis.extend(image)
        previous_start = max(start - BLOCK_WIDTH, 0)
        projected[previous_start:stop, start:stop] = left_basis.compute_coordinates(image, 0)
        left_basis.retain_last(BLOCK_WIDTH)
        if stop >= rank:
            previous_estimates = estimates
            estimates = _estimate_singular_values(projected[:stop, :stop])[:rank]
            tolerances = _TOLERANCE * estimates + 1e-6 * estimates[0]
            if len(previous_estimates) and np.all(estimates - previous_estimates <= tolerances):
                break
        block = multiply_dense(transposed, left_block)
    _, singular_values, vt = np.linalg.svd(projected[:stop, :stop])
    del left_basis, left_block, image, block  # so that they do not add to the peak
    v = right_basis.combine_vectors(vt[:rank].T)
    u = multiply_dense(matrix, v)
    u *= invert_nonzero(singular_values[:rank]).astype(np.float32)
    return u, singular_values, v


def _estimate_singular_values(matrix: np.ndarray) -> np.ndarray:
    """Return the descending singular values of `matrix` to single precision, faster than its SVD does."""
    return np.sqrt(np.linalg.eigvalsh(matrix.T @ matrix)[::-1].clip(0))


class _OrthonormalBasis:
    """Up to `max_size` orthonormal vectors of length `length`, stored in chunks for parallel products."""

    def __init__(self, length: int, max_size: int) -> None:
        self._size = 0
        self._length = length
        self._chunks = [
            (slice(start, stop), np.empty((max_size, stop - start), np.float32))
            for start, stop in split_range(length, _CHUNK_SIZE)
        ]
        self._generator = np.random.default_rng(length)

    def extend(self, block: np.ndarray) -> np.ndarray:
        """Orthonormalise the columns of `block` (length, width) against the basis; append and return them."""
        size = self._size
        width = block.shape[1]
        # A small perturbation supplies the directions that a rank-deficient matrix lacks.
        noise_scale = np.float32(1e-6 * np.abs(block[:: len(block) // 500 + 1]).max() + 1e-15)
        noise = noise_scale * (self._generator.random((_CHUNK_SIZE, width), np.float32) - 0.5)
        new_vectors = np.empty(block.shape, np.float32)
        self._map_chunks(lambda rows, chunk: np.add(block[rows], noise[: chunk.shape[1]], new_vectors[rows]))
        # In exact arithmetic only the previous block needs removing. The full pass corrects rounding error.
        self._orthonormalise_block(new_vectors, max(size - BLOCK_WIDTH, 0))
        # If that pass removes most of a vector, as with a rank-deficient matrix, the rest is inaccurate too.
        for _ in range(_MAX_FULL_PASSES):
            if self._orthonormalise_block(new_vectors, 0) > _MIN_RETAINED_NORM:
                break
        self._map_chunks(lambda rows, chunk: np.copyto(chunk[size : size + width], new_vectors[rows].T))
        self._size += width
        return new_vectors

    def retain_last(self, count: int) -> None:
        """Remove all but the last `count` vectors."""
        start = max(self._size - count, 0)
        self._size -= start
        self._map_chunks(lambda _, chunk: np.copyto(chunk[: self._size], chunk[start : start + self._size]))

    def compute_coordinates(self, block: np.ndarray, start: int) -> np.ndarray:
        """Return the dot products of the basis vectors from index `start` on with the columns of `block`."""
        return np.sum(self._map_chunks(lambda rows, chunk: chunk[start : self._size] @ block[rows]), axis=0)

    def combine_vectors(self, weights: np.ndarray) -> np.ndarray:
        """Return one linear combination of the basis vectors for each column of `weights`.

        It empties the basis, freeing each chunk as the result grows.
        """
        weights = weights.astype(np.float32)
        result = np.empty((self._length, weights.shape[1]), np.float32)

        def combine_chunk(_: int) -> None:
            rows, chunk = self._chunks.pop()
            np.matmul(chunk[: self._size].T, weights, out=result[rows])

        map_parallel(combine_chunk, range(len(self._chunks)))
        return result

    def _orthonormalise_block(self, block: np.ndarray, start: int) -> float:
        """In place, project the basis vectors from index `start` on out of `block`, and whiten it.

        Returns the smallest singular value of `block` between those two steps.
        """
        coordinates = self.compute_coordinates(block, start)

        def subtract_projection(rows: slice, chunk: np.ndarray) -> np.ndarray:
            """Update one chunk of `block`, and return its term of the Gram matrix."""
            block[rows] -= chunk[start : self._size].T @ coordinates
            residual = block[rows].astype(np.float64)
            return residual.T @ residual

        gram_matrix = np.sum(self._map_chunks(subtract_projection), axis=0)
        eigenvalues, eigenvectors = np.linalg.eigh(gram_matrix)
        whitening = (eigenvectors / np.sqrt(eigenvalues.clip(eigenvalues[-1] * 1e-14))).astype(np.float32)
        self._map_chunks(lambda rows, _: np.copyto(block[rows], block[rows] @ whitening))
        return float(np.sqrt(max(eigenvalues[0], 0)))

    def _map_chunks(self, function: Callable[[slice, np.ndarray], ResultT]) -> list[ResultT]:
        """Call function(rows, chunk) on every chunk in parallel. A chunk holds one vector in each row."""
        return map_parallel(lambda item: function(*item), self._chunks)
