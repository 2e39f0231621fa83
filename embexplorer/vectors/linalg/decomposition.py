"""The truncated singular value decomposition A ≈ U Σ Vᵀ of a sparse matrix."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from embexplorer.core import progress
from embexplorer.core.mapped_memory import map_array
from embexplorer.core.messages import Message

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The largest rows × columns × min(rows, columns) for which LAPACK's dense SVD takes negligible time.
_MAX_LAPACK_COST = 2e8


@dataclass(frozen=True, eq=False)
class Factors:
    """The factors U, Σ and V of a truncated SVD of a matrix A."""

    u: np.ndarray  # (rows, rank)
    singular_values: np.ndarray  # (rank,), positive and in descending order
    v: np.ndarray  # (columns, rank)
    energy: float  # the squared Frobenius norm of A: the sum of all its squared singular values

    @property
    def rank(self) -> int:
        """The number of singular values retained."""
        return len(self.singular_values)

    @property
    def energy_fractions(self) -> np.ndarray:
        """The fraction of `energy` in each dimension, with shape (rank,)."""
        return self.singular_values**2 / self.energy

    def compute_error(self, rank: int) -> float:
        """Return the Frobenius distance from A to its best approximation of rank `rank`."""
        residual = self.energy - np.sum(self.singular_values[:rank] ** 2)
        return float(np.sqrt(residual)) if residual > 1e-12 * self.energy else 0.0

    def reconstruct(self, rank: int, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """Return the submatrix at indices `rows` and `columns` of the approximation of rank `rank`."""
        return (self.u[rows, :rank] * self.singular_values[:rank]) @ self.v[columns, :rank].T


def compute_svd(matrix: csr_array, rank: int) -> Factors:
    """Return at most `rank` leading singular triplets of `matrix`, omitting zero singular values.

    Small matrices are decomposed exactly by LAPACK, and large ones by block Lanczos.
    """
    progress.start_stage(Message("Finding the main directions (SVD)"))
    if matrix.shape[0] * matrix.shape[1] * min(matrix.shape) <= _MAX_LAPACK_COST:
        u, singular_values, vt = np.linalg.svd(matrix.toarray().astype(np.float64), full_matrices=False)
        v = vt.T
    else:
        from embexplorer.vectors.linalg.lanczos import compute_lanczos_svd

        u, singular_values, v = compute_lanczos_svd(matrix, rank)
    # With single-precision input, a zero singular value is computed as rounding error.
    rank = min(rank, int(np.count_nonzero(singular_values > 2e-6 * singular_values[0])))
    signs = compute_signs(v[:, :rank])
    energy = float(np.einsum("i,i->", matrix.data, matrix.data, dtype=np.float64))
    u = map_array(u[:, :rank] * signs)
    v = map_array(v[:, :rank] * signs)
    return Factors(u, singular_values[:rank], v, energy)


def compute_signs(columns: np.ndarray) -> np.ndarray:
    """Return, for each of `columns`, the factor ±1 that makes its entry of largest magnitude positive.

    The sign of a singular vector is arbitrary. Without this convention, maps would flip between runs.
    """
    is_positive = columns.max(axis=0) >= -columns.min(axis=0) * (1 - 1e-9)
    return np.where(is_positive, 1, -1).astype(columns.dtype)
