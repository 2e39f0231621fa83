"""Parallel copying of ranges of a token array, such as the sentences of some documents."""

import math

import numpy as np

from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_range

_CHUNK_SIZE = 20_000  # ranges copied by one task


def gather_ranges(array: np.ndarray, starts: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """Return `output`, where output[bounds[i]:bounds[i + 1]] holds the rows of `array` from starts[i] on."""
    output = np.empty((bounds[-1], *array.shape[1:]), array.dtype)
    row_size = math.prod(array.shape[1:])

    def copy_chunk(chunk: tuple[int, int]) -> None:
        first, end = chunk
        _copy_ranges(
            array.ravel(), row_size * starts[first:end], row_size * bounds[first : end + 1], output.ravel()
        )

    map_parallel(copy_chunk, split_range(len(starts), _CHUNK_SIZE))
    return output


@compile_kernel
def _copy_ranges(source: np.ndarray, starts: np.ndarray, bounds: np.ndarray, output: np.ndarray) -> None:
    for i in range(len(starts)):
        for offset in range(bounds[i + 1] - bounds[i]):
            output[np.uint64(bounds[i] + offset)] = source[np.uint64(starts[i] + offset)]
