"""Key words: those that are more frequent in one set of documents than in another."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from embexplorer.analysis.contingency import ContingencyTable
from embexplorer.analysis.statistics import (
    TIE_TOLERANCE,
    SamplingUnits,
    compute_p_values,
    compute_q_values,
    iter_permutations,
)
from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds, find_top_indices
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_kernel, compile_vector_kernel, prefetch_item
from embexplorer.core.parallel.thread_pool import map_parallel, split_rows
from embexplorer.corpus.corpus import Corpus
from embexplorer.corpus.vocabulary import Vocabulary

TARGET = 1  # the group indices of the sampling units
REFERENCE = 0

_MAX_BATCH_BYTES = 1 << 24  # of one batch of permuted labels
_MIN_BATCH_SIZE = 32
_MAX_BATCH_SIZE = 1024
_CHUNK_SIZE = 100_000  # counts processed by one task
_CHUNK_TOKENS = 500_000  # tokens counted between two checks for cancellation
_PREFETCH_DISTANCE = 8  # in counts


@dataclass(frozen=True, eq=False)
class UnitCounts:
    """A sparse matrix of words by sampling units. Word w has the entries from bounds[w] to bounds[w + 1]."""

    vocabulary: Vocabulary
    units: SamplingUnits
    bounds: np.ndarray
    unit_indices: np.ndarray  # ascending for each word
    counts: np.ndarray

    def sum_by_group(self, group_count: int) -> tuple[Any, Any]:
        """Return two CSR matrices of shape (words, groups): the words' counts, and their document counts."""
        from scipy.sparse import csr_array

        documents = self.units.documents[self.unit_indices]
        is_new_document = np.ones(len(documents), np.int32)
        is_new_document[1:] = documents[1:] != documents[:-1]
        is_new_document[self.bounds[:-1]] = 1
        unit_count = len(self.units)
        membership = csr_array(
            (np.ones(unit_count, np.int32), self.units.groups, np.arange(unit_count + 1)),
            (unit_count, group_count),
        )
        shape = (len(self.vocabulary), unit_count)

        def sum_values(values: np.ndarray) -> Any:
            return csr_array((values, self.unit_indices, self.bounds), shape) @ membership

        counts, document_counts = map_parallel(sum_values, (self.counts, is_new_document))
        return counts, document_counts


@dataclass(frozen=True, eq=False)
class Keyness:
    """The counts and the test of each word of `vocabulary`. Columns are indexed by TARGET and REFERENCE."""

    vocabulary: Vocabulary
    units: SamplingUnits
    counts: np.ndarray  # (words, 2)
    document_counts: np.ndarray  # (words, 2)
    extreme_counts: np.ndarray  # (words,): the permutations with at least the observed difference
    permutation_count: int
    seed: int

    @cached_property
    def token_counts(self) -> np.ndarray:
        """(2,): the sizes of the reference and of the target."""
        return np.bincount(self.units.groups, self.units.sizes, 2).astype(np.int64)

    @cached_property
    def log_likelihoods(self) -> np.ndarray:
        """The signed log-likelihood of each word."""
        return self._table.log_likelihood

    @cached_property
    def log_ratios(self) -> np.ndarray:
        """The log ratio of each word."""
        return self._table.log_ratio

    @cached_property
    def p_values(self) -> np.ndarray:
        """The two-sided permutation p-value of each word."""
        return compute_p_values(self.extreme_counts, self.permutation_count)

    @cached_property
    def q_values(self) -> np.ndarray:
        """The Benjamini-Hochberg q-value of each word."""
        return compute_q_values(self.p_values)

    @property
    def _table(self) -> ContingencyTable:
        sizes = self.token_counts
        return ContingencyTable.from_margins(
            self.counts[:, TARGET], sizes[TARGET], self.counts.sum(axis=1), sizes.sum()
        )


def count_words(corpus: Corpus, units: SamplingUnits, min_count: int) -> UnitCounts:
    """Count in each of `units` the words, other than stop words, that occur `min_count` times in them all."""
    progress.start_stage(Message("Counting words"))
    filtered = corpus.filter_vocabulary(min_count)
    capacity_bounds = compute_bounds(np.minimum(filtered.vocabulary.counts, len(units)))
    next_entries = capacity_bounds[:-1].copy()
    entries = np.empty(capacity_bounds[-1], np.int32), np.empty(capacity_bounds[-1], np.int32)
    for start, stop in split_rows(compute_bounds(units.sizes), _CHUNK_TOKENS):
        progress.report_progress(start, len(units))
        _append_counts(
            corpus.ids, filtered.new_ids, units.starts, units.ends, start, stop, next_entries, *entries
        )
    retained_ids, *matrix = _remove_gaps(capacity_bounds, next_entries, *entries, min_count)
    vocabulary = filtered.vocabulary
    if len(retained_ids) < len(vocabulary):
        vocabulary = vocabulary.select_words(retained_ids)
    return UnitCounts(vocabulary, units, *matrix)


def compute_keyness(unit_counts: UnitCounts, permutation_count: int, seed: int) -> Keyness:
    """Test every word of `unit_counts`, whose units are in the groups TARGET and REFERENCE.

    The statistic is Pearson's chi-squared, recomputed for `permutation_count` shuffles of the units' groups.
    """
    units = unit_counts.units
    counts, document_counts = (matrix.toarray() for matrix in unit_counts.sum_by_group(2))
    totals = counts.sum(axis=1).astype(float)
    sizes = units.sizes
    labels = units.groups.astype(np.uint8)

    def get_coefficients(target_sizes: Any) -> tuple[Any, Any]:
        """Return (share, scale): |count - share * total| * scale is proportional to √chi-squared."""
        shares = target_sizes / sizes.sum()
        return shares, 1 / np.sqrt(shares * (1 - shares))

    share, scale = get_coefficients(labels @ sizes)
    # The absolute tolerance makes a difference of 0 tie with itself despite rounding.
    thresholds = np.abs(counts[:, TARGET] - share * totals) * scale * (1 - TIE_TOLERANCE) - TIE_TOLERANCE
    extreme_counts = np.zeros(len(totals), np.int64)
    matrix = (unit_counts.bounds, unit_counts.unit_indices, unit_counts.counts)
    word_ranges = split_rows(unit_counts.bounds + 16 * np.arange(len(totals) + 1), _CHUNK_SIZE)

    def process_batch(batch: np.ndarray) -> None:
        unit_labels = np.ascontiguousarray(batch.T)
        shares, scales = get_coefficients(np.einsum("pu,u->p", batch, sizes))
        arguments = (*matrix, unit_labels, shares, scales, totals, thresholds)
        map_parallel(lambda words: _count_extreme(*words, *arguments, extreme_counts), word_ranges)

    progress.start_stage(Message("Shuffling documents"))
    # A multiple of the smallest size, so that the kernel's vector loops have no remainder.
    batch_size = int(np.clip(_MAX_BATCH_BYTES // len(units), _MIN_BATCH_SIZE, _MAX_BATCH_SIZE))
    for batch in iter_permutations(
        labels, permutation_count, seed, batch_size - batch_size % _MIN_BATCH_SIZE
    ):
        process_batch(batch)
    return Keyness(
        unit_counts.vocabulary, units, counts, document_counts, extreme_counts, permutation_count, seed
    )


def rank_group_words(unit_counts: UnitCounts, group_count: int, k: int) -> list[tuple[str, ...]]:
    """Return the `k` words with the highest log-likelihood in each group against all the others.

    In a group of several documents, a word that only one of them uses is left out.
    """
    units = unit_counts.units
    counts, document_counts = (matrix.tocsc() for matrix in unit_counts.sum_by_group(group_count))
    totals = counts.sum(axis=1)
    sizes = np.bincount(units.groups, units.sizes, group_count)
    _, first_units = np.unique(units.documents, return_index=True)
    min_document_counts = np.bincount(units.groups[first_units], minlength=group_count).clip(1, 2)
    rankings = []
    for group in range(group_count):
        progress.report_progress(group, group_count)
        entries = slice(*counts.indptr[group : group + 2])
        word_ids = counts.indices[entries]
        table = ContingencyTable.from_margins(
            counts.data[entries], sizes[group], totals[word_ids], sizes.sum()
        )
        scores = table.log_likelihood
        is_eligible = (scores > 0) & (document_counts.data[entries] >= min_document_counts[group])
        best_indices = find_top_indices(np.where(is_eligible, scores, -np.inf), k)
        rankings.append(unit_counts.vocabulary.get_words(word_ids[best_indices]))
    return rankings


@compile_kernel
def _append_counts(
    ids: np.ndarray,
    new_ids: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    start_unit: int,
    stop_unit: int,
    next_entries: np.ndarray,
    unit_indices: np.ndarray,
    counts: np.ndarray,
) -> None:
    """Write each word's count in each of a range of units at its index in `next_entries`, and advance it."""
    dense_counts = np.zeros(len(new_ids), np.int32)
    distinct_ids = np.empty(len(new_ids) + 1, np.uint32)
    for unit in range(start_unit, stop_unit):
        distinct_count = 0
        for position in range(starts[unit], ends[unit]):
            word_id = np.uint32(ids[np.uint64(position)])
            distinct_ids[np.uint64(distinct_count)] = word_id
            distinct_count += dense_counts[word_id] == 0  # branch-free: the next write overwrites a repeat
            dense_counts[word_id] += 1
        for word_id in distinct_ids[:distinct_count]:
            word = new_ids[word_id]
            if word >= 0:
                unit_indices[next_entries[word]] = unit
                counts[next_entries[word]] = dense_counts[word_id]
                next_entries[word] += 1
            dense_counts[word_id] = 0


@compile_kernel
def _remove_gaps(
    capacity_bounds: np.ndarray,
    next_entries: np.ndarray,
    unit_indices: np.ndarray,
    counts: np.ndarray,
    min_count: int,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the ids of the words that reach `min_count`, and the three arrays of their UnitCounts.

    Word w has the entries from capacity_bounds[w] to next_entries[w].
    """
    word_count = len(next_entries)
    retained_ids = np.empty(word_count, np.int64)
    bounds = np.zeros(word_count + 1, np.int64)
    retained_count = 0
    for word in range(word_count):
        end = bounds[retained_count]
        total = 0
        for entry in range(capacity_bounds[word], next_entries[word]):
            unit_indices[end] = unit_indices[entry]
            counts[end] = counts[entry]
            total += counts[entry]
            end += 1
        if total >= min_count:
            retained_ids[retained_count] = word
            retained_count += 1
            bounds[retained_count] = end
    size = bounds[retained_count]
    return retained_ids[:retained_count], bounds[: retained_count + 1], unit_indices[:size], counts[:size]


@compile_vector_kernel
def _count_extreme(
    start_word: int,
    stop_word: int,
    bounds: np.ndarray,
    unit_indices: np.ndarray,
    counts: np.ndarray,
    labels: np.ndarray,
    shares: np.ndarray,
    scales: np.ndarray,
    totals: np.ndarray,
    thresholds: np.ndarray,
    extreme_counts: np.ndarray,
) -> None:
    """Add to `extreme_counts` the permutations in which each word's statistic reaches its threshold.

    `labels` has shape (units, permutations), and is 1 for the target.
    """
    permutation_count = labels.shape[1]
    target_counts = np.empty(permutation_count, np.int32)
    for word in range(start_word, stop_word):
        target_counts[:] = 0
        for entry in range(bounds[word], bounds[word + 1]):
            upcoming = unit_indices[min(entry + _PREFETCH_DISTANCE, len(unit_indices) - 1)]
            prefetch_item(labels, upcoming * permutation_count)
            unit_labels = labels[unit_indices[entry]]
            count = counts[entry]
            for i in range(permutation_count):
                target_counts[i] += count * unit_labels[i]
        total = totals[word]
        threshold = thresholds[word]
        extreme_count = 0
        for i in range(permutation_count):
            extreme_count += abs(target_counts[i] - shares[i] * total) * scales[i] >= threshold
        extreme_counts[word] += extreme_count
