"""The training loop of byte-pair encoding, on the distinct words of a corpus and their counts.

A merge visits only the occurrences of its own pair, and corrects the counts of the pairs beside them.
"""

import heapq
from typing import NamedTuple

import numpy as np

from embexplorer.core.parallel.kernels import compile_inline, compile_kernel, prefetch_item
from embexplorer.corpus.token_stream import group_positions_by_word

_NONE = -1
_MIN_PAIR_COUNT = 2
_PREFETCH_DISTANCE = 12  # occurrences are far apart in memory, so each is requested this many steps early
_PAIR_BITS = 30  # a queue entry is -count << _PAIR_BITS | pair, so ties go to the lower pair index
# The columns of `slots`, which has a row for each character. A merge empties the slot of its right symbol.
_SYMBOL, _PREVIOUS, _NEXT, _PAIR, _WEIGHT = range(5)
# The columns of `pairs`. A pair's slots are listed in occurrences[_START:_STOP], from left to right.
_LEFT, _RIGHT, _COUNT, _START, _STOP = range(5)


class TrainedMerges(NamedTuple):
    """The result of `learn_merges`. Each merge creates the next unused symbol."""

    merges: np.ndarray  # (merges, 3): the left symbol, the right symbol and their count
    symbols: np.ndarray  # (characters,): the final symbol that starts at each character, or else -1


def learn_merges(
    symbols: np.ndarray, bounds: np.ndarray, counts: np.ndarray, symbol_counts: np.ndarray, merge_count: int
) -> TrainedMerges:
    """Merge the most frequent adjacent pair `merge_count` times, or until no pair occurs twice.

    Word i is symbols[bounds[i]:bounds[i + 1]], is not empty, and occurs counts[i] times. `symbol_counts` is
    the histogram of `symbols`.
    """
    length = len(symbols)
    slots = np.empty((length, 5), np.int32)
    _fill_slots(symbols, bounds, counts, slots)
    merges = np.empty((min(merge_count, length), 3), np.int64)
    # Joining two slots creates at most two pairs. Memory is only committed as it is written.
    pairs = np.empty((3 * length, 5), np.int32)
    occurrences = np.empty(3 * length, np.int32)
    slots_by_symbol, symbol_bounds = group_positions_by_word(symbols, symbol_counts)
    learned_count = _run_merges(slots, slots_by_symbol, symbol_bounds, pairs, occurrences, merges)
    return TrainedMerges(merges[:learned_count], slots[:, _SYMBOL].copy())


@compile_kernel
def _fill_slots(symbols: np.ndarray, bounds: np.ndarray, counts: np.ndarray, slots: np.ndarray) -> None:
    """Link the slots of each word, before any pair is indexed."""
    for word in range(len(counts)):
        for slot in range(bounds[word], bounds[word + 1]):
            slots[slot, _SYMBOL] = symbols[slot]
            slots[slot, _PREVIOUS] = slot - 1 if slot > bounds[word] else _NONE
            slots[slot, _NEXT] = slot + 1 if slot + 1 < bounds[word + 1] else _NONE
            slots[slot, _PAIR] = _NONE
            slots[slot, _WEIGHT] = counts[word]


@compile_kernel
def _run_merges(
    slots: np.ndarray,
    slots_by_symbol: np.ndarray,
    symbol_bounds: np.ndarray,
    pairs: np.ndarray,
    occurrences: np.ndarray,
    merges: np.ndarray,
) -> int:
    """Fill `merges` and apply them to `slots`. Return the number of merges."""
    alphabet_size = len(symbol_bounds) - 1
    latest_pairs = np.zeros(2 * (alphabet_size + len(merges)), np.int32)
    changed_slots = np.empty(len(slots), np.uint32)
    queue = [0]  # this entry has count 0, so it ends the loop
    pair_count = 0
    for symbol in range(alphabet_size):
        symbol_slots = slots_by_symbol[symbol_bounds[symbol] : symbol_bounds[symbol + 1]]
        pair_count = _index_pairs(
            slots, symbol_slots, symbol, pairs, pair_count, occurrences, latest_pairs, queue
        )
    merge_index = 0
    while merge_index < len(merges):
        entry = heapq.heappop(queue)
        count = -(entry >> _PAIR_BITS)
        pair = entry & ((1 << _PAIR_BITS) - 1)
        if count < _MIN_PAIR_COUNT:
            break
        if count != pairs[pair, _COUNT]:  # it has fallen since it was queued
            heapq.heappush(queue, -pairs[pair, _COUNT] << _PAIR_BITS | pair)
            continue
        merges[merge_index, 0] = pairs[pair, _LEFT]
        merges[merge_index, 1] = pairs[pair, _RIGHT]
        merges[merge_index, 2] = count
        symbol = alphabet_size + merge_index
        changed_count = _join_pair(slots, pairs, pair, occurrences, symbol, changed_slots)
        new_slots = changed_slots[:changed_count]
        pair_count = _index_pairs(
            slots, new_slots, symbol, pairs, pair_count, occurrences, latest_pairs, queue
        )
        merge_index += 1
    return merge_index


@compile_inline
def _join_pair(
    slots: np.ndarray,
    pairs: np.ndarray,
    pair: int,
    occurrences: np.ndarray,
    symbol: int,
    changed_slots: np.ndarray,
) -> int:
    """Replace each occurrence of `pair` with `symbol`. Return the number of `changed_slots` written."""
    changed_count = 0
    for index in range(pairs[pair, _START], pairs[pair, _STOP]):
        prefetch_item(
            slots, slots.shape[1] * occurrences[min(index + _PREFETCH_DISTANCE, len(occurrences) - 1)]
        )
        left = occurrences[index]
        if slots[left, _PAIR] != pair:  # an overlapping pair was merged first
            continue
        previous = slots[left, _PREVIOUS]
        right = slots[left, _NEXT]
        following = slots[right, _NEXT]
        for slot in (previous, left, right):
            if slot != _NONE and slots[slot, _PAIR] != _NONE:
                pairs[slots[slot, _PAIR], _COUNT] -= slots[slot, _WEIGHT]
                slots[slot, _PAIR] = _NONE
                if slot != right:
                    changed_slots[changed_count] = slot
                    changed_count += 1
        slots[left, _SYMBOL] = symbol
        slots[left, _NEXT] = following
        slots[right, _SYMBOL] = _NONE
        if following != _NONE:
            slots[following, _PREVIOUS] = left
    return changed_count


@compile_kernel
def _index_pairs(
    slots: np.ndarray,
    new_slots: np.ndarray,
    symbol: int,
    pairs: np.ndarray,
    pair_count: int,
    occurrences: np.ndarray,
    latest_pairs: np.ndarray,
    queue: list[int],
) -> int:
    """Count, list and queue the pairs that start at `new_slots`. Return the new number of `pairs`.

    Each is new and contains `symbol`, so its other symbol and that one's side index it in `latest_pairs`.
    """
    first_pair = pair_count
    for index, slot in enumerate(new_slots):
        prefetch_item(slots, slots.shape[1] * new_slots[min(index + _PREFETCH_DISTANCE, len(new_slots) - 1)])
        if slots[slot, _NEXT] == _NONE:
            continue
        left = slots[slot, _SYMBOL]
        right = slots[slots[slot, _NEXT], _SYMBOL]
        key = 2 * right if left == symbol else 2 * left + 1
        if latest_pairs[key] <= first_pair:  # it holds a pair index plus 1
            pairs[pair_count, _LEFT] = left
            pairs[pair_count, _RIGHT] = right
            pairs[pair_count, _COUNT] = 0
            pairs[pair_count, _STOP] = 0
            pair_count += 1
            latest_pairs[key] = pair_count
        pair = latest_pairs[key] - 1
        slots[slot, _PAIR] = pair
        pairs[pair, _COUNT] += slots[slot, _WEIGHT]
        pairs[pair, _STOP] += 1
    offset = pairs[first_pair - 1, _STOP] if first_pair else 0
    for pair in range(first_pair, pair_count):
        size = pairs[pair, _STOP]
        pairs[pair, _START] = offset
        pairs[pair, _STOP] = offset
        offset += size
        if pairs[pair, _COUNT] >= _MIN_PAIR_COUNT:
            heapq.heappush(queue, -pairs[pair, _COUNT] << _PAIR_BITS | pair)
    for index, slot in enumerate(new_slots):
        prefetch_item(slots, slots.shape[1] * new_slots[min(index + _PREFETCH_DISTANCE, len(new_slots) - 1)])
        pair = slots[slot, _PAIR]
        if pair != _NONE:
            occurrences[pairs[pair, _STOP]] = slot
            pairs[pair, _STOP] += 1
    return pair_count
