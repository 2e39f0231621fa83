"""Enumeration of the frequent n-grams of a corpus, by extending each frequent one by a token."""

from typing import NamedTuple

import numpy as np

from embexplorer.core.arrays import compute_bounds
from embexplorer.core.parallel.kernels import compile_kernel, prefetch_item

BOUNDARY = -1  # in a symbol array: no n-gram continues into this token

_PREFETCH_DISTANCE = 16  # occurrences


class NGramGroups(NamedTuple):
    """N-grams of one length. N-gram i starts at the ascending positions[bounds[i]:bounds[i + 1]]."""

    symbols: np.ndarray  # (n-grams, length) int32
    positions: np.ndarray  # uint32
    bounds: np.ndarray  # (n-grams + 1,) int64

    def extend(self, token_symbols: np.ndarray, min_count: int) -> "NGramGroups":
        """Return the n-grams that append one of `token_symbols` and occur at least `min_count` times.

        `token_symbols` has a symbol or BOUNDARY for each token, and a final BOUNDARY.
        """
        length = self.symbols.shape[1]
        next_symbols = _gather_symbols(token_symbols, self.positions, length)
        positions, parents, symbols, counts = _split_groups(
            self.positions, self.bounds, next_symbols, next_symbols.max(initial=0) + 1, min_count
        )
        return NGramGroups(
            np.column_stack([self.symbols[parents], symbols]), positions, compute_bounds(counts)
        )


@compile_kernel
def _gather_symbols(token_symbols: np.ndarray, positions: np.ndarray, offset: int) -> np.ndarray:
    """Return token_symbols[positions + offset]."""
    symbols = np.empty(len(positions), np.int32)
    for i in range(len(positions)):
        prefetch_item(token_symbols, np.int64(positions[min(i + _PREFETCH_DISTANCE, len(positions) - 1)]))
        symbols[i] = token_symbols[np.uint64(positions[i] + offset)]
    return symbols


@compile_kernel
def _split_groups(
    positions: np.ndarray, bounds: np.ndarray, next_symbols: np.ndarray, symbol_count: int, min_count: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Sort each group of `positions` by `next_symbols`, without the subgroups smaller than `min_count`.

    Returns the sorted positions, and each subgroup's parent group, symbol and size.
    """
    new_positions = np.empty(len(positions), np.uint32)
    parents = np.empty(len(positions) // min_count, np.int32)
    symbols = np.empty_like(parents)
    sizes = np.empty_like(parents)
    # BOUNDARY indexes the extra last item.
    counts = np.zeros(symbol_count + 1, np.int64)
    write_indices = np.empty(symbol_count + 1, np.int64)
    subgroup_count = 0
    position_count = 0
    for group in range(len(bounds) - 1):
        for i in range(bounds[group], bounds[group + 1]):
            counts[next_symbols[i]] += 1
        counts[BOUNDARY] = 0
        write_indices[BOUNDARY] = -1
        for i in range(bounds[group], bounds[group + 1]):
            symbol = next_symbols[i]
            if counts[symbol] >= min_count:
                parents[subgroup_count] = group
                symbols[subgroup_count] = symbol
                sizes[subgroup_count] = counts[symbol]
                subgroup_count += 1
                write_indices[symbol] = position_count
                position_count += counts[symbol]
            elif counts[symbol]:
                write_indices[symbol] = -1
            counts[symbol] = 0  # the symbol's later occurrences in this group only write their position
            if write_indices[symbol] >= 0:
                new_positions[write_indices[symbol]] = positions[i]
                write_indices[symbol] += 1
    return (
        new_positions[:position_count],
        parents[:subgroup_count],
        symbols[:subgroup_count],
        sizes[:subgroup_count],
    )
