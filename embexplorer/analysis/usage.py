"""How far a word's mean usage vector differs between groups of documents, with a permutation test.

The squared distance of two means is too large in small groups, by their sampling variances (Green et al.,
2025). Uses in one document are correlated, so a mean's squared length is estimated from the pairs of uses in
different sampling units, which subtracts that variance.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from types import EllipsisType
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from embexplorer.analysis.statistics import PERMUTATION_COUNT, SamplingUnits, count_extreme, iter_permutations
from embexplorer.analysis.usage_vectors import UsageSpace
from embexplorer.core.arrays import compute_bounds

if TYPE_CHECKING:
    from embexplorer.analysis.usage_kernels import LabellingScorer

MIN_USES = 10  # in a group
MIN_UNITS = 3  # in a group; the jackknife needs two after leaving one out
_UPPER_QUANTILE = 0.975
_MAX_BATCH_BYTES = 1 << 24  # of one batch of permuted labels
_MAX_BATCH_SIZE = 250


class Distance(NamedTuple):
    """The squared distance between two mean usage vectors, and its corrections for sampling."""

    uncorrected: float
    first_variance: float
    second_variance: float
    margin: float  # half the width of the 95 % interval

    @property
    def value(self) -> float:
        """The corrected squared distance. It is about 0, and may be negative, if the groups do not differ."""
        return self.uncorrected - self.first_variance - self.second_variance

    @property
    def low(self) -> float:
        """The lower limit of the interval."""
        return self.value - self.margin

    @property
    def high(self) -> float:
        """The upper limit of the interval."""
        return self.value + self.margin


@dataclass(frozen=True, eq=False)
class GroupedUsage:
    """One word's usage vectors, summed within each sampling unit that has any.

    Only the groups with MIN_USES uses in MIN_UNITS units are compared. A label is an index into `compared`.
    """

    use_counts: np.ndarray  # (groups,), in every group
    unit_counts: np.ndarray  # (groups,)
    document_counts: np.ndarray  # (groups,)
    compared: np.ndarray  # the indices of the compared groups
    sums: np.ndarray  # (units of compared groups, dimensions) float32
    sizes: np.ndarray  # (those units,): the number of uses
    labels: np.ndarray  # (those units,)
    positions: np.ndarray  # (uses in compared groups,): token positions
    use_labels: np.ndarray  # (those uses,)

    @cached_property
    def means(self) -> np.ndarray:
        """The (labels, dimensions) mean usage vectors."""
        return np.array([sample.mean for sample in self._samples])

    @cached_property
    def contrasts(self) -> np.ndarray:
        """Each row of `means`, minus the mean of the uses with the other labels."""
        counts = self.use_counts[self.compared, None]
        totals = self.means * counts
        return self.means - (totals.sum(axis=0) - totals) / (counts.sum() - counts)

    @cached_property
    def distance(self) -> float:
        """The mean corrected squared distance over pairs of groups, weighted by the product of their uses."""
        return float(self._scorer.compute_distances(self.labels[None])[0])

    @property
    def pairwise_distance(self) -> float:
        """The mean cosine distance of two uses in different groups (Giulianelli et al., 2020)."""
        counts = self.use_counts[self.compared].astype(np.float64)
        totals = np.add.reduceat(self.sums[np.argsort(self.labels)], self._bounds[:-1]).astype(np.float64)
        product_sum = np.sum(totals.sum(axis=0) ** 2) - np.sum(totals**2)
        return float(1 - product_sum / (counts.sum() ** 2 - counts @ counts))

    def count_extreme_permutations(self, seed: int) -> int:
        """Return how many of PERMUTATION_COUNT shuffles of the units' labels give at least `distance`."""
        batch_size = min(max(_MAX_BATCH_BYTES // self.labels.nbytes, 1), _MAX_BATCH_SIZE)
        batches = iter_permutations(self.labels, PERMUTATION_COUNT, seed, batch_size)
        return sum(
            int(count_extreme(self._scorer.compute_distances(batch), self.distance)) for batch in batches
        )

    def measure_distance(self, label: int, reference: int | None) -> Distance:
        """Return the distance of the group `label` from the group `reference`, or from all the others."""
        from scipy.special import stdtrit

        first = self._samples[label]
        second = self._select_others(label) if reference is None else self._samples[reference]
        variances = np.array(
            [first.estimate_jackknife_variance(second), second.estimate_jackknife_variance(first)]
        )
        margin = 0.0
        if variances.any():
            # The degrees of freedom of Welch and Satterthwaite.
            freedom = variances.sum() ** 2 / np.sum(
                variances**2 / [first.unit_count - 1, second.unit_count - 1]
            )
            margin = float(stdtrit(freedom, _UPPER_QUANTILE) * np.sqrt(variances.sum()))
        return Distance(
            float(np.sum((first.mean - second.mean) ** 2)), first.variance, second.variance, margin
        )

    @cached_property
    def _scorer(self) -> "LabellingScorer":
        from embexplorer.analysis.usage_kernels import LabellingScorer

        return LabellingScorer(self.sums, self.sizes, len(self.compared))

    @cached_property
    def _bounds(self) -> list[int]:
        """The units of `_pooled_sample` with label i are from bounds[i] to bounds[i + 1]."""
        return compute_bounds(self.unit_counts[self.compared]).tolist()

    @cached_property
    def _pooled_sample(self) -> "_Sample":
        """All the units, sorted by label."""
        order = np.argsort(self.labels, kind="stable")
        sums = self.sums[order].astype(np.float64)
        return _Sample(sums, np.vecdot(sums, sums), self.sizes[order].astype(np.float64), sums.sum(axis=0))

    @cached_property
    def _samples(self) -> list["_Sample"]:
        return [self._pooled_sample.select_units(slice(*limits)) for limits in pairwise(self._bounds)]

    def _select_others(self, label: int) -> "_Sample":
        """Return the units whose label is not `label`, without copying their vectors."""
        pooled = self._pooled_sample
        rows = np.r_[: self._bounds[label], self._bounds[label + 1] : pooled.unit_count]
        total = pooled.total - self._samples[label].total
        return _Sample(pooled.sums, pooled.own_products[rows], pooled.sizes[rows], total, rows)


def group_usage(
    space: UsageSpace, positions: np.ndarray, units: SamplingUnits, group_count: int
) -> GroupedUsage:
    """Sum the usage vectors at the token `positions` by `units`, which are in `group_count` groups."""
    use_units = units.find_units(positions)
    positions = positions[use_units >= 0]
    unit_indices, bins = np.unique(use_units[use_units >= 0], return_inverse=True)
    sums, has_vector = space.sum_uses(positions, bins, len(unit_indices))
    sizes = np.bincount(bins[has_vector], minlength=len(unit_indices))
    groups = units.groups[unit_indices]
    use_counts = np.bincount(groups[bins[has_vector]], minlength=group_count)
    unit_counts = np.bincount(groups[sizes > 0], minlength=group_count)
    _, first_units = np.unique(units.documents[unit_indices[sizes > 0]], return_index=True)
    document_counts = np.bincount(groups[sizes > 0][first_units], minlength=group_count)

    is_compared = (use_counts >= MIN_USES) & (unit_counts >= MIN_UNITS)
    labels = (np.cumsum(is_compared) - 1)[groups]
    unit_mask = is_compared[groups] & (sizes > 0)
    use_mask = unit_mask[bins] & has_vector
    return GroupedUsage(
        use_counts,
        unit_counts,
        document_counts,
        np.flatnonzero(is_compared),
        sums[unit_mask],
        sizes[unit_mask],
        labels[unit_mask],
        positions[use_mask],
        labels[bins[use_mask]],
    )


@dataclass(frozen=True, eq=False)
class _Sample:
    """Some sampling units, whose vectors are the `rows` of `sums`."""

    sums: np.ndarray
    own_products: np.ndarray  # (units,): the squared norms of the vectors
    sizes: np.ndarray  # (units,)
    total: np.ndarray  # (dimensions,): the sum of the vectors
    rows: np.ndarray | EllipsisType = ...

    @property
    def unit_count(self) -> int:
        return len(self.sizes)

    @cached_property
    def mean(self) -> np.ndarray:
        return self.total / self.sizes.sum()

    @cached_property
    def variance(self) -> float:
        """The variance of `mean`, summed over the dimensions."""
        return float(self.mean @ self.mean - self._product_sum / self._pair_count)

    def select_units(self, units: slice) -> "_Sample":
        """Return the range `units` of a sample that has every row of `sums`."""
        sums = self.sums[units]
        return _Sample(sums, self.own_products[units], self.sizes[units], sums.sum(axis=0))

    def estimate_jackknife_variance(self, other: "_Sample") -> float:
        """Return the variance that this sample's units contribute to the corrected distance from `other`."""
        partial_sizes, partial_squared_norms = self._partial_statistics
        partial_products = self.total @ other.mean - (self.sums @ other.mean)[self.rows]
        estimates = partial_squared_norms - 2 * partial_products / partial_sizes
        return float((self.unit_count - 1) * estimates.var())

    @cached_property
    def _product_sum(self) -> float:
        """The sum of the dot products of the ordered pairs of uses in different units."""
        return self.total @ self.total - self.own_products.sum()

    @cached_property
    def _pair_count(self) -> float:
        return self.sizes.sum() ** 2 - self.sizes @ self.sizes

    @cached_property
    def _partial_statistics(self) -> tuple[np.ndarray, np.ndarray]:
        """The number of uses and the mean's unbiased squared norm, with each unit left out."""
        sizes = self.sizes.sum() - self.sizes
        product_sums = self._product_sum - 2 * ((self.sums @ self.total)[self.rows] - self.own_products)
        return sizes, product_sums / (self._pair_count - 2 * self.sizes * sizes)
