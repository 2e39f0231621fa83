"""The kernel of the usage test's permutations. Import it lazily, because it imports numba."""

import numpy as np

from embexplorer.core.parallel.kernels import compile_inner_loop, compile_vector_kernel
from embexplorer.core.parallel.simd import (
    LANE_COUNT,
    allocate_aligned,
    create_zero_vector,
    load_vector,
    store_vector,
)

_MAX_TOTAL_COUNT = 64  # the vectors that are accumulated in one pass, which stay in the first-level cache


class LabellingScorer:
    """Computes `GroupedUsage.distance` for any labelling of the units with `sums` and `sizes`."""

    def __init__(self, sums: np.ndarray, sizes: np.ndarray, label_count: int) -> None:
        self._sums = allocate_aligned(*sums.shape)
        self._sums[:, : sums.shape[1]] = sums
        sizes = sizes.astype(np.float64)
        # The uses, the pairs of uses within the unit, and the sum of those pairs' dot products.
        self._scalars = np.column_stack([sizes, sizes**2, np.vecdot(sums, sums)])
        self._grand_product = float(np.sum(sums.sum(axis=0, dtype=np.float64) ** 2))
        self._label_count = label_count

    def compute_distances(self, labellings: np.ndarray) -> np.ndarray:
        """Return the distance for each row of `labellings`, of shape (labellings, units)."""
        pass_size = max(_MAX_TOTAL_COUNT // self._label_count, 1)
        totals = allocate_aligned(pass_size * self._label_count, self._sums.shape[1])
        return _compute_distances(
            self._sums, self._scalars, self._grand_product, labellings, pass_size, totals
        )


@compile_vector_kernel
def _compute_distances(
    sums: np.ndarray,
    scalars: np.ndarray,
    grand_product: float,
    labellings: np.ndarray,
    pass_size: int,
    totals: np.ndarray,
) -> np.ndarray:
    """Score `pass_size` labellings in each pass over the units. `totals` has a row for each label."""
    label_count = len(totals) // pass_size
    width = sums.shape[1]
    distances = np.empty(len(labellings))
    scalar_totals = np.empty((len(totals), 3))
    for start in range(0, len(labellings), pass_size):
        count = min(pass_size, len(labellings) - start)
        for offset in range(0, totals.size, LANE_COUNT):
            store_vector(totals, offset, create_zero_vector())
        scalar_totals[:] = 0
        for unit in range(len(sums)):
            for index in range(count):
                row = index * label_count + labellings[start + index, unit]
                for column in range(0, width, LANE_COUNT):
                    total = load_vector(totals, row * width + column) + load_vector(
                        sums, unit * width + column
                    )
                    store_vector(totals, row * width + column, total)
                for column in range(3):
                    scalar_totals[np.uint64(row), column] += scalars[unit, column]
        for index in range(count):
            rows = slice(index * label_count, (index + 1) * label_count)
            distances[start + index] = _average_pairs(totals[rows], scalar_totals[rows], grand_product)
    return distances


@compile_inner_loop
def _average_pairs(totals: np.ndarray, scalar_totals: np.ndarray, grand_product: float) -> float:
    """Return the weighted mean distance of the groups, each of which has a row of both arrays."""
    use_count = 0.0
    for label in range(len(totals)):
        use_count += scalar_totals[label, 0]
    # Σ over pairs of n_g n_h (a_g + a_h − 2 mean_g · mean_h), where a is the unbiased squared norm.
    weighted_sum = -grand_product
    weight_sum = 0.0
    for label in range(len(totals)):
        product = 0.0
        for column in range(totals.shape[1]):
            product += np.float64(totals[label, column]) * totals[label, column]
        size = scalar_totals[label, 0]
        squared_norm = (product - scalar_totals[label, 2]) / (size * size - scalar_totals[label, 1])
        weighted_sum += product + size * (use_count - size) * squared_norm
        weight_sum += size * (use_count - size) / 2
    return weighted_sum / weight_sum
