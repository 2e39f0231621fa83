"""Sampling units, permutation tests, false discovery rates and intervals.

Words occur in bursts, so tokens are not independent. Every interval and p-value here treats a whole document
as one observation.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import concatenate_ranges
from embexplorer.core.messages import PluralMessage
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import split_range
from embexplorer.corpus.corpus import Corpus

MIN_DOCUMENT_COUNT = 20  # with fewer documents, the sampling units are blocks of sentences
PERMUTATION_COUNT = 1000
DEFAULT_SEED = 1
SIGNIFICANCE_LEVEL = 0.05
TIE_TOLERANCE = 1e-6  # relative; a permuted statistic this close to the observed one equals it

_TARGET_BLOCK_COUNT = 100
_TAIL_PROBABILITY = 0.025  # on each side of a 95 % interval


@dataclass(frozen=True, eq=False)
class SamplingUnits:
    """Disjoint ranges of tokens in corpus order, each within one document. Every array has shape (units,)."""

    starts: np.ndarray  # token positions
    ends: np.ndarray  # exclusive
    documents: np.ndarray
    groups: np.ndarray
    is_blocks: bool  # whether the units are blocks of sentences rather than documents

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def sizes(self) -> np.ndarray:
        """The number of tokens in each unit."""
        return self.ends - self.starts

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence that says that the units are blocks, if they are."""
        if not self.is_blocks:
            return ()
        note = PluralMessage(
            "With only {count} document, the sampling units are {block_count:,} blocks of sentences, "
            "so the result describes this document alone.",
            "With only {count} documents, the sampling units are {block_count:,} blocks of sentences, "
            "so the result describes these documents alone.",
            len(np.unique(self.documents)),
            block_count=len(self),
        )
        return (note,)

    def find_units(self, token_positions: np.ndarray) -> np.ndarray:
        """Return the index of the unit that contains each of `token_positions`, or -1 if none does."""
        indices = np.searchsorted(self.starts, token_positions, side="right") - 1
        ends = np.append(self.ends, 0)  # index -1 precedes the first unit
        return np.where(token_positions < ends[indices], indices, -1)

    def count_positions(self, sorted_positions: np.ndarray) -> np.ndarray:
        """Return how many of the ascending token positions `sorted_positions` are in each unit."""
        # With equal dtypes, numpy does not copy the positions, which may be millions.
        limits = np.stack([self.starts, self.ends]).astype(sorted_positions.dtype)
        first_indices, stop_indices = np.searchsorted(sorted_positions, limits)
        return stop_indices - first_indices


class RateEstimates(NamedTuple):
    """Each group's count for each unit of size, with a 95 % interval. Every array has shape (groups,)."""

    counts: np.ndarray
    sizes: np.ndarray
    rates: np.ndarray
    low: np.ndarray  # NaN for a group with fewer than two units
    high: np.ndarray
    unit_counts: np.ndarray
    design_effects: np.ndarray  # the variance, as a multiple of that of independent events


def build_sampling_units(corpus: Corpus, document_groups: np.ndarray) -> SamplingUnits:
    """Return the units of the documents whose index in `document_groups`, of shape (documents,), is >= 0."""
    documents = np.flatnonzero(document_groups >= 0)
    starts = corpus.document_bounds[documents]
    ends = corpus.document_bounds[documents + 1]
    if not 0 < len(documents) < MIN_DOCUMENT_COUNT:
        return SamplingUnits(starts, ends, documents, document_groups[documents], is_blocks=False)

    first_sentences = np.searchsorted(corpus.sentence_bounds, starts)
    sentence_counts = np.searchsorted(corpus.sentence_bounds, ends) - first_sentences
    block_size = max(sentence_counts.sum() // _TARGET_BLOCK_COUNT, 1)
    block_counts = np.maximum(sentence_counts // block_size, 1)
    owners = np.repeat(np.arange(len(documents)), block_counts)
    ordinals = concatenate_ranges(np.zeros_like(block_counts), block_counts)
    # A document's sentences are divided evenly among its blocks.
    offsets = np.stack([ordinals, ordinals + 1]) * sentence_counts[owners] // block_counts[owners]
    starts, ends = corpus.sentence_bounds[first_sentences[owners] + offsets]
    documents = documents[owners]
    return SamplingUnits(starts, ends, documents, document_groups[documents], is_blocks=True)


def iter_permutations(
    labels: np.ndarray, count: int = PERMUTATION_COUNT, seed: int = DEFAULT_SEED, batch_size: int = 250
) -> Iterator[np.ndarray]:
    """Yield `count` shuffles of `labels`, as the rows of arrays with at most `batch_size` rows."""
    generator = np.random.default_rng(seed)
    for start, stop in split_range(count, batch_size):
        progress.report_progress(start, count)
        yield _shuffle_copies(labels, generator.bit_generator.random_raw(stop - start))


@compile_kernel
def _shuffle_copies(labels: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """Return one Fisher-Yates shuffle of `labels` for each of the uint64 `seeds`.

    The draws are SplitMix64 (Steele et al., 2014), scaled without rejection. numpy's shuffles take several
    times as long, which is most of a test's time with many documents.
    """
    shuffles = np.empty((len(seeds), len(labels)), labels.dtype)
    for row, state in enumerate(seeds):
        shuffle = shuffles[row]
        for index in range(len(labels)):
            state += np.uint64(0x9E3779B97F4A7C15)
            bits = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
            bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
            other = ((bits >> np.uint64(32)) * np.uint64(index + 1)) >> np.uint64(32)
            shuffle[index] = shuffle[other]
            shuffle[other] = labels[index]
    return shuffles


def count_extreme(permuted: np.ndarray, observed: np.ndarray | float) -> np.ndarray:
    """Count, along axis 0, the `permuted` statistics that are at least `observed`."""
    return np.count_nonzero(permuted >= observed - TIE_TOLERANCE * np.abs(observed), axis=0)


def compute_p_values(extreme_counts: np.ndarray, permutation_count: int) -> np.ndarray:
    """Return permutation p-values. The observed labelling counts as one permutation, so none is 0."""
    return (1 + extreme_counts) / (1 + permutation_count)


def compute_q_values(p_values: np.ndarray) -> np.ndarray:
    """Return the Benjamini-Hochberg q-value of each of `p_values`. NaN is not a test, and stays NaN."""
    test_count = np.count_nonzero(~np.isnan(p_values))
    order = np.argsort(p_values)[:test_count]
    scaled = p_values[order] * test_count / np.arange(1, test_count + 1)
    q_values = np.full(len(p_values), np.nan)
    q_values[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return q_values


def estimate_rates(
    counts: np.ndarray, sizes: np.ndarray, groups: np.ndarray, group_count: int, is_share: bool = False
) -> RateEstimates:
    """Estimate sum(counts) / sum(sizes) in each group, from `counts`, `sizes` and `groups` of shape (units,).

    The interval is the exact Poisson one, or the binomial one if `is_share`, for the count divided by its
    design effect, and widened for few units (Korn and Graubard 1998).
    """
    from scipy.special import betaincinv, gammaincinv, ndtri, stdtrit

    def sum_by_group(values: np.ndarray) -> np.ndarray:
        return np.bincount(groups, values, group_count)

    group_counts = sum_by_group(counts)
    group_sizes = sum_by_group(sizes)
    unit_counts = sum_by_group(sizes > 0).astype(np.int64)
    upper_tail = 1 - _TAIL_PROBABILITY
    with np.errstate(divide="ignore", invalid="ignore"):
        rates = group_counts / group_sizes
        squared_residuals = sum_by_group((counts - rates[groups] * sizes) ** 2)
        variances = squared_residuals * unit_counts / (unit_counts - 1)
        independent_variances = group_counts * (1 - rates) if is_share else group_counts
        is_estimable = (independent_variances > 0) & (unit_counts > 1)
        # A group without events says nothing about their bursts, so it borrows from the other groups.
        pooled_effect = variances[is_estimable].sum() / independent_variances[is_estimable].sum()
        design_effects = np.fmax(np.where(is_estimable, variances / independent_variances, pooled_effect), 1)
        small_sample_factors = (stdtrit(unit_counts - 1, upper_tail) / ndtri(upper_tail)) ** 2
        divisors = np.where(unit_counts > 1, design_effects * small_sample_factors, np.nan)
        events = group_counts / divisors
        trials = group_sizes / divisors
        if is_share:
            low = betaincinv(events, trials - events + 1, _TAIL_PROBABILITY)
            high = np.where(events == trials, 1, betaincinv(events + 1, trials - events, upper_tail))
        else:
            low = gammaincinv(events, _TAIL_PROBABILITY) / trials
            high = gammaincinv(events + 1, upper_tail) / trials
    low = np.where(events == 0, 0, low)
    return RateEstimates(group_counts, group_sizes, rates, low, high, unit_counts, design_effects)
