"""Interning: assigns ids to the distinct byte strings among millions of spans without creating strings."""

from collections.abc import Iterator

import numpy as np

from embexplorer.core.parallel.kernels import (
    compile_inline,
    compile_inner_loop,
    compile_kernel,
    prefetch_item,
)
from embexplorer.core.parallel.thread_pool import map_parallel, split_range
from embexplorer.corpus.tokenising.characters import Offset

SEPARATOR = "\0"  # classified as white space, so no token contains it

_CHUNK_TOKENS = 1 << 20
_LOOKUP_BATCH_SIZE = 64  # spans whose cache misses overlap
_HASH_MULTIPLIER = 0x2545F4914F6CDD1D
_BYTE_MASKS = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64).view(np.int64)
_DECODE_BATCH_SIZE = 10_000  # small, because decoding holds the GIL


def intern_spans(data: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return (ids, unique_spans) for the (n, 2) `spans` in `data`.

    Spans with equal bytes get the same id, in order of first occurrence. unique_spans[id] is the first one.
    """
    # Each chunk is interned in its own hash table, which fits in the CPU cache. The results are then merged.
    ids = np.empty(len(spans), np.int32)
    chunks = [slice(*bounds) for bounds in split_range(len(spans), _CHUNK_TOKENS)]
    chunk_spans = map_parallel(lambda chunk: _assign_ids(data, spans[chunk], ids[chunk]), chunks, report=True)
    if len(chunk_spans) == 1:
        return ids, chunk_spans[0]
    merged_spans = np.concatenate([spans[:0], *chunk_spans])
    global_ids = np.empty(len(merged_spans), np.int32)
    unique_spans = _assign_ids(data, merged_spans, global_ids)
    id_mappings = np.split(global_ids, np.cumsum(list(map(len, chunk_spans))))
    map_parallel(lambda index: remap_ids(ids[chunks[index]], id_mappings[index]), range(len(chunks)))
    return ids, unique_spans


def decode_spans(data: np.ndarray, spans: np.ndarray) -> Iterator[str]:
    """Yield the text of `spans` in `data` in batches, each joined by SEPARATOR."""
    for start, end in split_range(len(spans), _DECODE_BATCH_SIZE):
        yield _join_spans(data, spans[start:end]).tobytes().decode()


@compile_kernel
def remap_ids(ids: np.ndarray, new_ids: np.ndarray) -> None:
    """Replace each of `ids` with new_ids[id], in place."""
    for i in range(len(ids)):
        ids[i] = new_ids[np.uint32(ids[i])]


@compile_kernel
def count_ids(ids: np.ndarray, counts: np.ndarray) -> None:
    """Add the occurrences of `ids` to `counts`. Unlike np.bincount, this makes no 64-bit copy of `ids`."""
    for i in range(len(ids)):
        counts[np.uint32(ids[i])] += 1


@compile_kernel
def _assign_ids(data: np.ndarray, spans: np.ndarray, ids: np.ndarray) -> np.ndarray:
    """Fill `ids` for `spans`, and return the first span of each id."""
    unique_spans = np.empty((len(spans), 2), np.uint32)
    keys = np.empty((len(spans), 2), np.int64)  # by id
    batch_keys = np.empty((_LOOKUP_BATCH_SIZE, 2), np.int64)
    slots = np.zeros(1024, np.int32)  # open addressing; a slot holds id + 1, or 0 if it is empty
    id_count = 0
    for first in range(0, len(spans), _LOOKUP_BATCH_SIZE):
        if 4 * (id_count + _LOOKUP_BATCH_SIZE) > len(slots):
            slots = _rehash_keys(keys, id_count, 4 * len(slots))
        batch = slice(first, first + _LOOKUP_BATCH_SIZE)
        _prefetch_keys(data, spans[batch], slots, keys, batch_keys)
        id_count = _look_up_keys(
            data, spans[batch], batch_keys, slots, keys, unique_spans, id_count, ids[batch]
        )
    return unique_spans[:id_count].copy()


@compile_inner_loop
def _prefetch_keys(
    data: np.ndarray, spans: np.ndarray, slots: np.ndarray, keys: np.ndarray, batch_keys: np.ndarray
) -> None:
    """Fill `batch_keys` for `spans`, and start loading the entries of `slots` and `keys` that they probe."""
    for i in range(len(spans)):
        head, tail = _compute_key(data, np.int64(spans[i, 0]), np.int64(spans[i, 1]))
        batch_keys[i, 0] = head
        batch_keys[i, 1] = tail
        prefetch_item(slots, _compute_slot(head, tail, len(slots)))
    for i in range(len(spans)):
        prefetch_item(keys, 2 * slots[_compute_slot(batch_keys[i, 0], batch_keys[i, 1], len(slots))] - 2)


@compile_inner_loop
def _look_up_keys(
    data: np.ndarray,
    spans: np.ndarray,
    batch_keys: np.ndarray,
    slots: np.ndarray,
    keys: np.ndarray,
    unique_spans: np.ndarray,
    id_count: int,
    ids: np.ndarray,
) -> int:
    """Fill `ids` for `spans`, adding new ones to `slots`, `keys` and `unique_spans`. Return the id count."""
    for i in range(len(spans)):
        head, tail = batch_keys[i, 0], batch_keys[i, 1]
        slot = _compute_slot(head, tail, len(slots))
        while slots[slot]:
            other = np.uint32(slots[slot] - 1)
            if (keys[other, 0] ^ head) | (keys[other, 1] ^ tail) == 0 and (
                tail >= 0 or _are_bytes_equal(data, spans[i], unique_spans[other])
            ):
                break
            slot = np.uint32((slot + 1) & (len(slots) - 1))
        if not slots[slot]:
            unique_spans[id_count, 0] = spans[i, 0]
            unique_spans[id_count, 1] = spans[i, 1]
            keys[id_count, 0] = head
            keys[id_count, 1] = tail
            id_count += 1
            slots[slot] = id_count
        ids[i] = slots[slot] - 1
    return id_count


@compile_inline
def _compute_key(data: np.ndarray, start: Offset, end: Offset) -> tuple[int, int]:
    """Return the first 8 bytes of data[start:end], and the rest: exact up to 7, else a negative hash."""
    head = _read_integer(data, start, end)
    if end - start < 16:
        return head, _read_integer(data, start + 8, end)
    tail = 0
    for offset in range(start + 8, end, 8):
        tail = (tail ^ tail >> 29) * _HASH_MULTIPLIER + _read_integer(data, offset, end)
    return head, tail | -(1 << 63)


@compile_inline
def _read_integer(data: np.ndarray, start: Offset, end: Offset) -> int:
    """Return the first 8 bytes of data[start:end], padded with zeros, as a little-endian integer."""
    value = np.int64(0)
    if start + 8 <= len(data):
        for i in range(8):  # compiled to one load; a loop to `end` would be mispredicted
            value |= np.int64(data[np.uint64(start + i)]) << 8 * i
    else:
        for i in range(len(data) - start):
            value |= np.int64(data[np.uint64(start + i)]) << 8 * i
    return int(value & _BYTE_MASKS[np.uint64(min(max(end - start, 0), 8))])


@compile_inline
def _compute_slot(head: int, tail: int, slot_count: int) -> np.uint32:
    """Return the first slot to probe for the key (`head`, `tail`). `slot_count` is a power of 2."""
    key = head + tail * _HASH_MULTIPLIER
    return np.uint32(((key ^ key >> 29) * _HASH_MULTIPLIER >> 32) & (slot_count - 1))


@compile_inline
def _are_bytes_equal(data: np.ndarray, span: np.ndarray, other_span: np.ndarray) -> bool:
    """Return whether `data` has the same bytes in `span` and in `other_span`."""
    size = np.int64(span[1]) - span[0]
    if size != np.int64(other_span[1]) - other_span[0]:
        return False
    difference = 0
    for i in range(size):
        difference |= data[np.uint64(span[0] + i)] ^ data[np.uint64(other_span[0] + i)]
    return difference == 0


@compile_kernel
def _rehash_keys(keys: np.ndarray, key_count: int, slot_count: int) -> np.ndarray:
    """Return a hash table of `slot_count` slots that contains keys[:key_count]."""
    slots = np.zeros(slot_count, np.int32)
    for key_id in range(key_count):
        slot = _compute_slot(keys[key_id, 0], keys[key_id, 1], slot_count)
        while slots[slot]:
            slot = np.uint32((slot + 1) & (slot_count - 1))
        slots[slot] = key_id + 1
    return slots


@compile_kernel
def _join_spans(data: np.ndarray, spans: np.ndarray) -> np.ndarray:
    """Return the bytes of `spans`, separated by NUL bytes."""
    size = len(spans) - 1
    for span in range(len(spans)):
        size += np.int64(spans[span, 1]) - spans[span, 0]
    joined = np.zeros(size, np.uint8)
    offset = 0
    for span in range(len(spans)):
        for i in range(spans[span, 0], spans[span, 1]):
            joined[offset] = data[i]
            offset += 1
        offset += 1
    return joined
