"""A trie of n-grams in sorted arrays, with one level per order. A node is an n-gram's index in its level."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from embexplorer.core.parallel.kernels import compile_kernel, prefetch_item

ABSENT = -1  # the node of an n-gram that is not in the trie
_SEARCH_BATCH_SIZE = 1000  # binary searches that are grouped at a time
_MAX_STEP_COUNT = 32


@dataclass(frozen=True, eq=False, repr=False)
class TrieLevel:
    """The n-grams of one order. Each consists of a context, a node of the previous level, and a last token.

    The first level lists every token id as a child of the empty context, node 0.
    """

    child_bounds: np.ndarray  # (contexts + 1,) int32: context h has the nodes from entry h to entry h + 1
    token_ids: np.ndarray  # (nodes,) int32: the last token of each n-gram, ascending within each context

    def __len__(self) -> int:
        return len(self.token_ids)

    def get_children(self, context: int) -> slice:
        """Return the range of the nodes that continue `context`."""
        return slice(*self.child_bounds[context : context + 2].tolist())

    def find_nodes(self, contexts: np.ndarray, token_ids: np.ndarray) -> np.ndarray:
        """Return the node of each of `contexts` followed by its entry of `token_ids`, or ABSENT."""
        # In the first level, a node is its token id. A later level can have a single context too.
        if len(self.child_bounds) == 2 and len(self) and self.token_ids[-1] == len(self) - 1:
            return np.where((contexts == ABSENT) | (token_ids >= len(self)), ABSENT, token_ids)
        nodes = np.empty(len(token_ids), np.int32)
        _search_children(self.child_bounds, self.token_ids, contexts, np.ascontiguousarray(token_ids), nodes)
        return nodes

    def get_contexts(self, start: int, stop: int) -> np.ndarray:
        """Return the context of each of the nodes start:stop."""
        low, high = np.searchsorted(self.child_bounds, np.array([start, stop - 1], np.int32), side="right")
        child_counts = np.diff(self.child_bounds[low - 1 : high + 1].clip(start, stop))
        return np.repeat(np.arange(low - 1, high, dtype=np.int32), child_counts)


def iter_context_matches(
    levels: Sequence[TrieLevel], stream: np.ndarray, start_id: int
) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield (positions, contexts, nodes) for each of `levels`, for the tokens whose context is in the trie.

    `positions` index `stream`, and `nodes` are the n-grams that end there. `start_id` has only order 1.
    """
    positions = np.arange(len(stream))
    contexts = np.zeros(len(stream), np.int32)
    token_ids = stream
    for order, level in enumerate(levels, 1):
        nodes = level.find_nodes(contexts, token_ids)
        yield positions, contexts, nodes
        if order < len(levels):
            positions, contexts, token_ids = _advance_matches(stream, start_id, positions, nodes)


def find_ngram_nodes(
    levels: Sequence[TrieLevel], stream: np.ndarray, start_id: int
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Return, for each of `levels`, the context and node of the n-gram ending at each token of `stream`."""
    matches = []
    for positions, contexts, nodes in iter_context_matches(levels, stream, start_id):
        all_contexts, all_nodes = np.full((2, len(stream)), ABSENT, np.int32)
        all_contexts[positions] = contexts
        all_nodes[positions] = nodes
        matches.append((all_contexts, all_nodes))
    return matches


def get_ngrams(levels: Sequence[TrieLevel], start: int, stop: int) -> np.ndarray:
    """Return the token ids of the nodes start:stop of the last of `levels`, shape (stop - start, order)."""
    *lower_levels, top_level = levels
    last_ids = top_level.token_ids[start:stop, None]
    if not lower_levels:
        return last_ids
    contexts = top_level.get_contexts(start, stop)
    context_ids = get_ngrams(lower_levels, contexts[0], contexts[-1] + 1).take(contexts - contexts[0], 0)
    return np.hstack([context_ids, last_ids])


@compile_kernel
def _search_children(
    child_bounds: np.ndarray,
    child_ids: np.ndarray,
    contexts: np.ndarray,
    token_ids: np.ndarray,
    nodes: np.ndarray,
) -> None:
    """Set nodes[i] to the child of contexts[i] whose last token is token_ids[i], or to ABSENT.

    Binary searches with the same number of steps advance together, without branches, so that their cache
    misses overlap.
    """
    # Search j of a group finds token_ids[indices[group, j]] among sizes[group, j] nodes from lows[group, j].
    searches = np.empty((3, _MAX_STEP_COUNT + 1, _SEARCH_BATCH_SIZE), np.uint32)
    indices, lows, sizes = searches[0], searches[1], searches[2]
    group_sizes = np.zeros(_MAX_STEP_COUNT + 1, np.uint32)
    for start in range(0, len(token_ids), _SEARCH_BATCH_SIZE):
        for i in range(np.uint64(start), np.uint64(min(start + _SEARCH_BATCH_SIZE, len(token_ids)))):
            low = child_bounds[np.uint32(max(contexts[i], 0))]
            # The ids of children are distinct and ascending, so id n is among the first n + 1.
            size = min(child_bounds[np.uint32(contexts[i] + 1)] - low, token_ids[i] + 1)  # 0 for ABSENT
            # The group is the step count, ⌈log₂ size⌉, which is read from the exponent of a float.
            group: Any = np.uint32((np.float32(max(2 * size - 1, 1)).view(np.int32) >> 23) - 127)
            j = group_sizes[group]
            indices[group, j] = i
            lows[group, j] = low
            sizes[group, j] = size
            group_sizes[group] += size > 0
            nodes[i] = ABSENT
            prefetch_item(child_ids, low + (size >> 1))
        for group in range(_MAX_STEP_COUNT + 1):
            for _ in range(group if group_sizes[group] else 0):
                for j in range(group_sizes[group]):
                    half = sizes[group, j] >> 1
                    sizes[group, j] -= half
                    is_after = child_ids[np.uint32(lows[group, j] + half)] <= token_ids[indices[group, j]]
                    lows[group, j] += half & -np.int64(is_after)
            for j in range(group_sizes[group]):
                is_missing = child_ids[lows[group, j]] != token_ids[indices[group, j]]
                nodes[indices[group, j]] = np.int64(lows[group, j]) | -np.int64(is_missing)  # ABSENT is -1
            group_sizes[group] = 0


@compile_kernel
def _advance_matches(
    stream: np.ndarray, start_id: int, positions: np.ndarray, nodes: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the position, context and id of each token that continues one of `nodes` in its sentence."""
    next_positions = np.empty_like(positions)
    contexts = np.empty_like(nodes)
    token_ids = np.empty(len(nodes), np.int32)
    count = 0
    for i in range(len(nodes)):
        position = positions[i] + 1
        if position < len(stream):
            token_id = stream[np.uint64(position)]
            next_positions[np.uint64(count)] = position
            contexts[np.uint64(count)] = nodes[i]
            token_ids[np.uint64(count)] = token_id
            count += (nodes[i] != ABSENT) & (token_id != start_id)  # branch-free
    return next_positions[:count], contexts[:count], token_ids[:count]
