"""A trie over sequences of integers, such as the words of phrases or the characters of words."""

from typing import NamedTuple, Self

import numpy as np

from embexplorer.core.parallel.kernels import compile_inline, compile_kernel

ROOT = -1
NO_NODE = -2
NO_ENTRY = -1


class Trie(NamedTuple):
    """A hash table with open addressing, in which a node is the index of the slot of its incoming edge."""

    keys: np.ndarray  # (slots,) int64: the parent node and the symbol, or 0 if the slot is empty
    entries: np.ndarray  # (slots,) int32: the first entry that ends at the node, or NO_ENTRY

    @classmethod
    def from_sequences(cls, symbols: np.ndarray, bounds: np.ndarray) -> Self:
        """Build a trie whose entry i is symbols[bounds[i]:bounds[i + 1]]. Symbols are non-negative."""
        slot_count = 2 << (3 * len(symbols) // 4).bit_length()  # at most two thirds full
        trie = cls(np.zeros(slot_count, np.int64), np.full(slot_count, NO_ENTRY, np.int32))
        _insert_sequences(trie.keys, trie.entries, symbols.astype(np.int32), bounds)
        return trie

    def find_matches(self, symbols: np.ndarray, bounds: np.ndarray) -> np.ndarray:
        """Return (start, length, entry) for each occurrence of an entry, ordered by start and length.

        `symbols` is int32, and no occurrence crosses one of its ascending `bounds`.
        """
        return _find_matches(self.keys, self.entries, symbols, bounds)


@compile_kernel
def select_disjoint_matches(matches: np.ndarray, symbol_count: int) -> np.ndarray:
    """Return whether each of `matches` is selected: it is unless it overlaps an earlier selected one."""
    is_covered = np.zeros(symbol_count, np.bool_)
    is_selected = np.ones(len(matches), np.bool_)
    for match in range(len(matches)):
        start = matches[match, 0]
        end = start + matches[match, 1]
        for i in range(start, end):
            is_selected[match] &= not is_covered[i]
        if is_selected[match]:
            for i in range(start, end):
                is_covered[i] = True
    return is_selected


@compile_inline
def find_child(keys: np.ndarray, node: int, symbol: int) -> int:
    """Return the child of `node` for `symbol`, or NO_NODE."""
    slot = _find_slot(keys, _pack_edge(node, symbol))
    return slot if keys[slot] else NO_NODE


@compile_inline
def _pack_edge(node: int, symbol: int) -> int:
    return (node + 2) << 32 | symbol


@compile_inline
def _find_slot(keys: np.ndarray, key: int) -> int:
    """Return the slot that holds `key`, or else the empty slot where it belongs."""
    slot = ((key ^ key >> 29) * 0x2545F4914F6CDD1D >> 32) & (len(keys) - 1)
    while keys[slot] and keys[slot] != key:
        slot = (slot + 1) & (len(keys) - 1)
    return slot


@compile_kernel
def _insert_sequences(keys: np.ndarray, entries: np.ndarray, symbols: np.ndarray, bounds: np.ndarray) -> None:
    for entry in range(len(bounds) - 1):
        node = ROOT
        for i in range(bounds[entry], bounds[entry + 1]):
            key = _pack_edge(node, symbols[i])
            node = _find_slot(keys, key)
            keys[node] = key
        if node != ROOT and entries[node] == NO_ENTRY:
            entries[node] = entry


@compile_kernel
def _find_matches(
    keys: np.ndarray, entries: np.ndarray, symbols: np.ndarray, bounds: np.ndarray
) -> np.ndarray:
    matches = np.empty(3 * len(symbols), np.int32)
    size = 0
    for sequence in range(len(bounds) - 1):
        for start in range(bounds[sequence], bounds[sequence + 1]):
            node = ROOT
            for i in range(start, bounds[sequence + 1]):
                node = find_child(keys, node, symbols[i])
                if node == NO_NODE:
                    break
                if entries[node] != NO_ENTRY:
                    if size == len(matches):
                        matches = np.concatenate((matches, matches))
                    matches[size] = start
                    matches[size + 1] = i + 1 - start
                    matches[size + 2] = entries[node]
                    size += 3
    return matches[:size].reshape(size // 3, 3)
