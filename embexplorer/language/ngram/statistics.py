"""The count statistics from which smoothers estimate probabilities. They are cached and shared by all."""

from dataclasses import dataclass

import numpy as np

from embexplorer.core.cache import cache_result
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.ngram.counting import BLOCK_SIZE, CountedLevel, count_ngrams
from embexplorer.language.training_data import count_values

_MAX_TALLIED_COUNT = 6  # no discount is estimated from n_r for a higher r


@dataclass(frozen=True, eq=False, repr=False)
class OrderStatistics:
    """The counts of the n-grams of one order, and their totals by context."""

    order: int
    level: CountedLevel
    is_adjusted: bool  # whether `counts` holds Kneser-Ney's adjusted counts instead of raw counts
    counts: np.ndarray  # (nodes,): c(hw)
    totals: np.ndarray  # (contexts,): c(h)
    type_counts: np.ndarray  # (contexts,): T(h)
    counts_of_counts: tuple[int, ...]  # entry r is n_r, the number of n-grams with count r, for r up to 6

    @property
    def vocabulary_size(self) -> int:
        """The vocabulary size |V|."""
        return len(self.level.first_token_bounds) - 2

    def get_child_counts(self, context: int) -> np.ndarray:
        """Return c(hw) for each n-gram that continues `context`."""
        return self.counts[self.level.get_children(context)]

    def sum_by_context(self, values_by_count: np.ndarray) -> np.ndarray:
        """Return the sum of values_by_count[c(hw)] over the children of each context, shape (contexts,)."""
        return sum_by_context(self.level.child_bounds, self.counts, values_by_count)


@cache_result
def compute_statistics(corpus: Corpus, unk_below: int, order: int, is_adjusted: bool) -> OrderStatistics:
    """Return the statistics of the n-grams of length `order`, on adjusted counts if `is_adjusted`."""
    level = count_ngrams(corpus, unk_below, order)
    counts = level.counts
    if is_adjusted:
        # Each (n+1)-gram contributes one distinct predecessor to its suffix.
        counts = count_values(count_ngrams(corpus, unk_below, order + 1).suffixes, len(level))
        counts[level.sentence_start_node :] = level.counts[level.sentence_start_node :]
    totals, type_counts, counts_of_counts = compute_totals(level.child_bounds, counts)
    return OrderStatistics(order, level, is_adjusted, counts, totals, type_counts, counts_of_counts)


def compute_totals(
    child_bounds: np.ndarray, counts: np.ndarray
) -> tuple[np.ndarray, np.ndarray, tuple[int, ...]]:
    """Return c(h) and T(h) for each context of `child_bounds`, and the counts of counts n_r of `counts`."""
    totals = np.empty(len(child_bounds) - 1, np.int32)
    type_counts = np.empty(len(child_bounds) - 1, np.int32)

    def accumulate_block(block: tuple[int, int]) -> np.ndarray:
        histogram = np.zeros(_MAX_TALLIED_COUNT + 2, np.int64)
        _accumulate_totals(child_bounds, counts, *block, totals, type_counts, histogram)
        return histogram[:-1]

    histograms = map_parallel(accumulate_block, split_rows(child_bounds, BLOCK_SIZE))
    counts_of_counts = sum(histograms, np.zeros(_MAX_TALLIED_COUNT + 1, np.int64))
    return totals, type_counts, tuple(counts_of_counts.tolist())


def sum_by_context(child_bounds: np.ndarray, counts: np.ndarray, values_by_count: np.ndarray) -> np.ndarray:
    """Return the sum of values_by_count[counts[node]] over the children of each context of `child_bounds`.

    The last entry of `values_by_count` also applies to all higher counts.
    """
    sums = np.empty(len(child_bounds) - 1)
    map_parallel(
        lambda block: _sum_values(child_bounds, counts, *block, values_by_count, sums),
        split_rows(child_bounds, BLOCK_SIZE),
    )
    return sums


@compile_kernel
def _accumulate_totals(
    child_bounds: np.ndarray,
    counts: np.ndarray,
    start: int,
    stop: int,
    totals: np.ndarray,
    type_counts: np.ndarray,
    histogram: np.ndarray,
) -> None:
    """Fill `totals` and `type_counts` for the contexts start:stop, and add their counts to `histogram`."""
    for context in range(start, stop):
        total = 0
        type_count = 0
        for node in range(child_bounds[context], child_bounds[context + 1]):
            count = counts[np.uint64(node)]
            total += count
            type_count += count > 0  # branch-free
            histogram[np.uint64(min(count, len(histogram) - 1))] += 1
        totals[context] = total
        type_counts[context] = type_count


@compile_kernel
def _sum_values(
    child_bounds: np.ndarray,
    counts: np.ndarray,
    start: int,
    stop: int,
    values_by_count: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill `sums` for the contexts start:stop, as `sum_by_context` describes."""
    for context in range(start, stop):
        total = 0.0
        for node in range(child_bounds[context], child_bounds[context + 1]):
            total += values_by_count[np.uint64(min(counts[np.uint64(node)], len(values_by_count) - 1))]
        sums[context] = total
