"""AdamW for dense layers, and a sparse variant without momentum for embedding tables."""

import math

import numpy as np

from embexplorer.core.parallel.kernels import compile_vector_kernel

_BETA1 = 0.9  # the decay rate of the first moment
_BETA2 = 0.99  # the decay rate of the second moment
_SPARSE_BETA2 = 0.999  # the decay rate of the second moment of a table row
_EPSILON = 1e-12


class DenseAdam:
    """Updates the contiguous float32 array `weights` in place."""

    def __init__(self, weights: np.ndarray) -> None:
        self._weights = weights.reshape(-1)
        self._moments = np.zeros((2, weights.size), np.float32)
        self._step_count = 0

    def apply_gradient(self, gradient: np.ndarray, learning_rate: float, decay: float) -> None:
        """Take one step. `decay` is the fraction of each weight that the step removes."""
        self._step_count += 1
        bias_correction = math.sqrt(1 - _BETA2**self._step_count) / (1 - _BETA1**self._step_count)
        rate = np.float32(learning_rate * bias_correction)
        first_moments, second_moments = self._moments
        _update_dense(
            self._weights, gradient.ravel(), first_moments, second_moments, rate, np.float32(1 - decay)
        )


class SparseAdam:
    """Updates some rows of the float32 array `table` at each step, in place.

    Without momentum, a row whose gradient is zero does not move. It only misses the decay of its weights and
    of its second moment, and both are applied at its next update.
    """

    def __init__(self, table: np.ndarray) -> None:
        self._table = table
        # For each row: its second moment, and the step count and the total decay at its last update.
        self._states = np.zeros((len(table), 3))
        self._step_count = 0
        self._total_decay = 0.0

    def apply_gradient(self, ids: np.ndarray, rows: np.ndarray, learning_rate: float, decay: float) -> None:
        """Take one step. `rows` has a gradient for each of `ids`; those of a repeated id are summed."""
        self._step_count += 1
        self._total_decay += decay
        rate = learning_rate * math.sqrt(1 - _SPARSE_BETA2**self._step_count)
        row_pairs = np.sort(ids.astype(np.int64) << 32 | np.arange(len(ids)))
        _update_sparse(self._table, rows, row_pairs, self._states, self._step_count, rate, self._total_decay)


@compile_vector_kernel
def _update_dense(
    weights: np.ndarray,
    gradient: np.ndarray,
    first_moments: np.ndarray,
    second_moments: np.ndarray,
    learning_rate: np.float32,
    decay_factor: np.float32,
) -> None:
    """Apply one AdamW step to the flat array `weights`. `learning_rate` includes the bias correction."""
    for i in range(len(weights)):
        # The offset keeps the moments of a dead unit from decaying to subnormal numbers, which are slow.
        derivative = gradient[i] + np.float32(_EPSILON)
        first_moments[i] += np.float32(1 - _BETA1) * (derivative - first_moments[i])
        second_moments[i] += np.float32(1 - _BETA2) * (derivative * derivative - second_moments[i])
        weights[i] = decay_factor * weights[i] - learning_rate * first_moments[i] / (
            np.sqrt(second_moments[i]) + np.float32(1e-6)
        )


@compile_vector_kernel
def _update_sparse(
    table: np.ndarray,
    gradient: np.ndarray,
    row_pairs: np.ndarray,
    states: np.ndarray,
    step_count: int,
    learning_rate: float,
    total_decay: float,
) -> None:
    """Update the rows of `table` that have a gradient, and their `states`.

    `row_pairs` is sorted. Each entry has a row of `table` in its high 32 bits and a row of `gradient` in its
    low 32 bits.
    """
    width = table.shape[1]
    row_gradient = np.zeros(width, np.float32)
    for i in range(len(row_pairs)):
        row = np.uint64(row_pairs[i] >> 32)
        gradient_row = np.uint64(row_pairs[i] & 0xFFFFFFFF)
        for j in range(width):
            row_gradient[j] += gradient[gradient_row, j]
        if i + 1 < len(row_pairs) and row_pairs[i + 1] >> 32 == row_pairs[i] >> 32:
            continue
        squared_norm = np.float32(0)
        for j in range(width):
            squared_norm += row_gradient[j] * row_gradient[j]
        second_moment = (
            states[row, 0] * _SPARSE_BETA2 ** (step_count - states[row, 1])
            + (1 - _SPARSE_BETA2) * squared_norm / width
        )
        decay_factor = np.float32(math.exp(states[row, 2] - total_decay))
        step_size = np.float32(learning_rate / math.sqrt(second_moment + _EPSILON))
        states[row, 0] = second_moment
        states[row, 1] = step_count
        states[row, 2] = total_decay
        for j in range(width):
            table[row, j] = decay_factor * table[row, j] - step_size * row_gradient[j]
            row_gradient[j] = 0
