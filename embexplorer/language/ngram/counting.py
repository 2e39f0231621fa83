"""Count the n-grams of each order by a least-significant-digit radix sort, from the last token to the first.

Each pass takes the stream positions of the (n-1)-grams in sorted order, and scatters each into the bucket of
the token that precedes it. The concatenated buckets are the positions of the n-grams in sorted order.
"""

from dataclasses import dataclass, fields

import numpy as np

from embexplorer.core import progress
from embexplorer.core.arrays import compute_bounds
from embexplorer.core.cache import cache_result, evict_result
from embexplorer.core.mapped_memory import map_array, release_all_pages, release_pages, run_exclusively
from embexplorer.core.memory import require_memory
from embexplorer.core.messages import Message
from embexplorer.core.parallel.kernels import compile_kernel
from embexplorer.core.parallel.thread_pool import map_parallel, split_range, split_rows
from embexplorer.corpus.corpus import Corpus
from embexplorer.language.training_data import build_tokeniser, build_training_stream, count_values
from embexplorer.language.trie import TrieLevel

BLOCK_SIZE = 1 << 20  # tokens or n-grams per kernel call
_BYTES_PER_TOKEN = 20  # the peak memory of one pass


@dataclass(frozen=True, eq=False, repr=False)
class CountedLevel(TrieLevel):
    """A trie level with the number of occurrences of each n-gram."""

    counts: np.ndarray  # (nodes,) int32; 0 for the unigram <s>
    suffixes: np.ndarray  # (nodes,) int32: the n-gram without its first token, a node of the previous level
    first_token_bounds: np.ndarray  # (ids + 1,) int32: the nodes from entry w to entry w + 1 begin with w

    @property
    def sentence_start_node(self) -> int:
        """The first node that begins with <s>. All later nodes do too."""
        return int(self.first_token_bounds[-2])


@cache_result
def count_ngrams(corpus: Corpus, unk_below: int, order: int) -> CountedLevel:
    """Return the n-grams of length `order` in `corpus`, with words rarer than `unk_below` as <unk>."""
    return _sort_ngrams(corpus, unk_below, order)[0]


@cache_result
def _sort_ngrams(corpus: Corpus, unk_below: int, order: int) -> tuple[CountedLevel, np.ndarray]:
    """Return the n-grams of length `order`, and the stream positions at which they begin, grouped by node.

    The first position p of each node is stored as ~p. N-grams that begin with <s> have no positions, because
    no token precedes them.
    """
    stream = build_training_stream(corpus, unk_below)
    start_id = build_tokeniser(corpus, unk_below).start_id
    if order == 1:
        positions = None
        lower_level = None
    else:
        positions = _sort_ngrams(corpus, unk_below, order - 1)[1]
        lower_level = count_ngrams(corpus, unk_below, order - 1)
        evict_result(_sort_ngrams, corpus, unk_below, order - 1)  # only the highest order's are used again
    progress.start_stage(Message("Counting {order}-grams", order=order))
    with run_exclusively(_BYTES_PER_TOKEN * len(stream)):
        require_memory(
            _BYTES_PER_TOKEN * len(stream),
            Message("Counting the {order}-grams", order=order),
            Message("Choose a lower order or a smaller corpus."),
        )
        token_counts = count_values(stream, start_id + 1)
        bounds = compute_bounds(token_counts.clip(1))
        ends, bucket_positions, suffixes = _fill_buckets(stream, positions, bounds)
        del positions  # as long as the stream, so it is freed before the next allocations
        release_all_pages()
        if lower_level is None:
            level, positions = _build_unigram_level(token_counts, bounds, bucket_positions)
        else:
            level, positions = _build_higher_level(lower_level, bounds, ends, bucket_positions, suffixes)
        return CountedLevel(*map(map_array, _list_arrays(level))), map_array(positions)


def _list_arrays(level: CountedLevel) -> list[np.ndarray]:
    return [getattr(level, field.name) for field in fields(level)]


def _fill_buckets(
    stream: np.ndarray, positions: np.ndarray | None, bucket_bounds: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the buckets' ends, positions and suffixes. `positions` are the lower order's, or None."""
    if positions is None:
        positions = np.arange(1, len(stream) + 1, dtype=np.int32)  # the empty n-gram follows every token
        positions[0] = ~1
    bucket_ends = bucket_bounds[:-1].copy()
    bucket_positions = _allocate_zeros(bucket_bounds[-1])
    bucket_suffixes = _allocate_zeros(bucket_bounds[-1])
    node = -1
    for start, stop in split_range(len(positions), BLOCK_SIZE):
        progress.report_progress(start, 2 * len(positions))
        node = _scatter_positions(
            stream, positions[start:stop], node, bucket_ends, bucket_positions, bucket_suffixes
        )
        release_pages(positions[start:stop])
    return bucket_ends, bucket_positions, bucket_suffixes


def _allocate_zeros(size: int) -> np.ndarray:
    """Return `size` int32 zeros, filled in blocks.

    Scattered writes to np.zeros would fault in all of its pages in one kernel call, delaying cancellation.
    """
    zeros = np.empty(size, np.int32)
    map_parallel(lambda block: zeros[slice(*block)].fill(0), split_range(size, BLOCK_SIZE))
    return zeros


def _build_unigram_level(
    token_counts: np.ndarray, bucket_bounds: np.ndarray, bucket_positions: np.ndarray
) -> tuple[CountedLevel, np.ndarray]:
    """Return the unigram level and its positions.

    Every id is a node. If <unk> never occurs, its bucket holds position 0, which the next pass skips.
    """
    token_counts[-1] = 0
    bucket_positions[bucket_bounds[:-1]] ^= -1
    ids = np.arange(len(token_counts) + 1, dtype=np.int32)
    level = CountedLevel(ids[[0, -1]], ids[:-1], token_counts, np.zeros_like(token_counts), ids)
    return level, bucket_positions[: bucket_bounds[-2]]


def _build_higher_level(
    lower_level: CountedLevel,
    bucket_bounds: np.ndarray,
    bucket_ends: np.ndarray,
    bucket_positions: np.ndarray,
    bucket_suffixes: np.ndarray,
) -> tuple[CountedLevel, np.ndarray]:
    """Return the level above `lower_level` and its positions, from the filled buckets."""
    blocks = split_rows(bucket_bounds, BLOCK_SIZE)
    run_counts = np.empty(len(bucket_ends), np.int64)
    map_parallel(
        lambda block: _count_runs(*block, bucket_bounds, bucket_ends, bucket_suffixes, run_counts), blocks
    )
    first_token_bounds = compute_bounds(run_counts).astype(np.int32)
    packed_bounds = compute_bounds(bucket_ends - bucket_bounds[:-1])
    node_count = first_token_bounds[-1]
    child_bounds = np.full(len(lower_level) + 1, node_count, np.int32)
    token_ids = np.empty(node_count, np.int32)
    counts = np.empty(node_count, np.int32)
    suffixes = np.empty(node_count, np.int32)
    positions = np.empty(packed_bounds[-1], np.int32)

    def build_block(block: tuple[int, int]) -> None:
        _collect_nodes(
            *block,
            bucket_bounds,
            packed_bounds,
            bucket_positions,
            bucket_suffixes,
            first_token_bounds,
            counts,
            suffixes,
            positions,
        )
        _link_contexts(
            *block,
            lower_level.first_token_bounds,
            lower_level.child_bounds,
            lower_level.suffixes,
            first_token_bounds,
            suffixes,
            child_bounds,
        )
        nodes = slice(first_token_bounds[block[0]], first_token_bounds[block[1]])
        token_ids[nodes] = lower_level.token_ids.take(suffixes[nodes])

    map_parallel(build_block, blocks)
    level = CountedLevel(child_bounds, token_ids, counts, suffixes, first_token_bounds)
    return level, positions[: packed_bounds[-2]]


@compile_kernel
def _scatter_positions(
    stream: np.ndarray,
    positions: np.ndarray,
    node: int,
    bucket_ends: np.ndarray,
    bucket_positions: np.ndarray,
    bucket_suffixes: np.ndarray,
) -> int:
    """Append the predecessor of each of `positions`, and the node it precedes, to its token's bucket.

    `node` is the node of the entry before `positions`. Returns the node of the last entry.
    """
    for i in range(len(positions)):
        node += positions[i] < 0  # branch-free: a complemented position begins a node
        predecessor = max(positions[i], ~positions[i]) - 1
        if predecessor >= 0:
            token_id = np.uint32(stream[np.uint64(predecessor)])
            slot = np.uint64(bucket_ends[token_id])
            bucket_positions[slot] = predecessor
            bucket_suffixes[slot] = node
            bucket_ends[token_id] += 1
    return node


@compile_kernel
def _count_runs(
    start: int,
    stop: int,
    bucket_bounds: np.ndarray,
    bucket_ends: np.ndarray,
    bucket_suffixes: np.ndarray,
    run_counts: np.ndarray,
) -> None:
    """Set `run_counts` to the number of runs of equal suffixes in each of the buckets start:stop."""
    for token_id in range(start, stop):
        run_count = np.int64(bucket_ends[token_id] > bucket_bounds[token_id])
        for slot in range(bucket_bounds[token_id] + 1, bucket_ends[token_id]):
            # Branch-free, so that the loop is vectorised.
            run_count += bucket_suffixes[np.uint64(slot)] != bucket_suffixes[np.uint64(slot - 1)]
        run_counts[token_id] = run_count


@compile_kernel
def _collect_nodes(
    start: int,
    stop: int,
    bucket_bounds: np.ndarray,
    packed_bounds: np.ndarray,
    bucket_positions: np.ndarray,
    bucket_suffixes: np.ndarray,
    first_token_bounds: np.ndarray,
    counts: np.ndarray,
    suffixes: np.ndarray,
    positions: np.ndarray,
) -> None:
    """Write each run of equal suffixes in the buckets start:stop as a node, to `counts` and `suffixes`.

    Also packs the buckets into `positions` without gaps, complementing the first position of each node.
    """
    for token_id in range(start, stop):
        node = np.int64(first_token_bounds[token_id]) - 1
        suffix = -1
        count = np.int64(0)
        for i in range(packed_bounds[token_id + 1] - packed_bounds[token_id]):
            slot = np.uint64(bucket_bounds[token_id] + i)
            # Branch-free, because run lengths are unpredictable: the increment is 1 where a run begins.
            increment = np.int64(bucket_suffixes[slot] != suffix)
            node = node + increment
            suffix = bucket_suffixes[slot]
            count = count * (1 - increment) + 1
            counts[np.uint64(node)] = count
            suffixes[np.uint64(node)] = suffix
            positions[np.uint64(packed_bounds[token_id] + i)] = bucket_positions[slot] ^ -increment


@compile_kernel
def _link_contexts(
    start: int,
    stop: int,
    lower_first_token_bounds: np.ndarray,
    lower_child_bounds: np.ndarray,
    lower_suffixes: np.ndarray,
    first_token_bounds: np.ndarray,
    suffixes: np.ndarray,
    child_bounds: np.ndarray,
) -> None:
    """Set `child_bounds` for the contexts whose first token is in range(start, stop).

    The n-grams that continue "a b" are those that begin with "a" and whose suffix continues "b".
    """
    for token_id in range(start, stop):
        node = np.int64(first_token_bounds[token_id])
        for context in range(lower_first_token_bounds[token_id], lower_first_token_bounds[token_id + 1]):
            min_suffix = lower_child_bounds[np.uint32(lower_suffixes[context])]
            while node < first_token_bounds[token_id + 1] and suffixes[np.uint64(node)] < min_suffix:
                node += 1
            child_bounds[context] = node
