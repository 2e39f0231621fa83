"""Products of activations and large weight matrices, divided between threads.

A product with a few rows, as when one token is typed, is bound by reading the weights from memory. BLAS reads
them as one stream, or repacks them. The kernels here read each weight once, from four distant rows at a time,
which keeps more cache misses in flight.
"""

import numpy as np

from embexplorer.core.parallel.kernels import compile_vector_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_range

_MIN_WEIGHTS_TO_SHARE = 1 << 19  # a smaller product is finished before another thread starts
_BLOCK_COUNT = 4  # independent of the core count, so that results are too
_MAX_STREAMED_INPUTS = 6  # with more rows, arithmetic dominates, and BLAS is faster


def multiply_matrices(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return `inputs` @ `weights`, both float32."""
    if weights.size < _MIN_WEIGHTS_TO_SHARE:
        return inputs @ weights
    if len(inputs) <= _MAX_STREAMED_INPUTS and weights.flags.c_contiguous:
        return _sum_weighted_rows(inputs, weights)  # waking a second thread would take longer than it saves
    outputs = np.empty((len(inputs), weights.shape[1]), np.float32)

    def multiply_columns(columns: tuple[int, int]) -> None:
        if len(inputs) <= _MAX_STREAMED_INPUTS:
            _compute_dot_products(inputs, weights.T, *columns, outputs)
        else:
            np.matmul(inputs, weights[:, slice(*columns)], out=outputs[:, slice(*columns)])

    map_parallel(multiply_columns, split_range(weights.shape[1], -(-weights.shape[1] // _BLOCK_COUNT)))
    return outputs


@compile_vector_kernel
def _sum_weighted_rows(inputs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return `inputs` @ `weights`."""
    outputs = np.zeros((len(inputs), weights.shape[1]), np.float32)
    gap = len(weights) // 4
    for first in range(gap):
        a, b, c, d = weights[first], weights[first + gap], weights[first + 2 * gap], weights[first + 3 * gap]
        for i in range(len(inputs)):
            x, y = inputs[i, first], inputs[i, first + gap]
            z, w = inputs[i, first + 2 * gap], inputs[i, first + 3 * gap]
            for j in range(len(a)):
                outputs[i, j] += x * a[j] + y * b[j] + z * c[j] + w * d[j]
    for row in range(4 * gap, len(weights)):
        for i in range(len(inputs)):
            for j in range(weights.shape[1]):
                outputs[i, j] += inputs[i, row] * weights[row, j]
    return outputs


@compile_vector_kernel
def _compute_dot_products(
    inputs: np.ndarray, vectors: np.ndarray, start: int, stop: int, outputs: np.ndarray
) -> None:
    """Set outputs[:, start:stop] to inputs @ vectors[start:stop].T."""
    gap = -(-(stop - start) // 4)
    for first in range(start, start + gap):
        # Rows past the end repeat the last one.
        second = min(first + gap, stop - 1)
        third = min(second + gap, stop - 1)
        fourth = min(third + gap, stop - 1)
        a, b, c, d = vectors[first], vectors[second], vectors[third], vectors[fourth]
        for i in range(len(inputs)):
            sum_a = sum_b = sum_c = sum_d = np.float32(0)
            for j in range(len(a)):
                sum_a += inputs[i, j] * a[j]
                sum_b += inputs[i, j] * b[j]
                sum_c += inputs[i, j] * c[j]
                sum_d += inputs[i, j] * d[j]
            outputs[i, first] = sum_a
            outputs[i, second] = sum_b
            outputs[i, third] = sum_c
            outputs[i, fourth] = sum_d
